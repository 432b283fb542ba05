/* Parsing URLs, escaping names, and matching hosts. */
#include "sources/http/url.h"

#include <curl/curl.h>

#include <string.h>

bool rmi_copy_printable(char *out, size_t capacity, const char *text, size_t length)
{
    out[0] = '\0';
    if (length >= capacity)
        return false;
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)text[i] < 0x20 || text[i] == 0x7F)
            return false;
    memcpy(out, text, length);
    out[length] = '\0';
    return true;
}

/* ---- Parsing and escaping ---- */

static CURLUcode get_part(CURLU *parsed, CURLUPart which, unsigned flags, char *out, size_t capacity)
{
    char *part = NULL;
    CURLUcode code = curl_url_get(parsed, which, &part, flags);
    if (code == CURLUE_OK && !rmi_copy_printable(out, capacity, part, strlen(part)))
        code = CURLUE_MALFORMED_INPUT;
    curl_free(part);
    return code;
}

static rm_result read_parts(CURLU *parsed, rmi_url *url, const char *text, const char *base)
{
    /* Servers and people do write spaces and non-ASCII letters in URLs. */
    const unsigned lenient = CURLU_URLENCODE | CURLU_ALLOW_SPACE;
    char scheme[8], user[1];
    CURLUcode code = base ? curl_url_set(parsed, CURLUPART_URL, base, 0) : CURLUE_OK;
    if (code == CURLUE_OK)
        code = curl_url_set(parsed, CURLUPART_URL, text, lenient);
    if (code == CURLUE_OK && get_part(parsed, CURLUPART_USER, 0, user, sizeof user) != CURLUE_NO_USER)
        return rm_fail(RM_ERR_ARGUMENT, "a URL may not hold a user name or a password");
    if (code == CURLUE_OK)
        code = get_part(parsed, CURLUPART_SCHEME, 0, scheme, sizeof scheme);
    if (code == CURLUE_OK)
        code = get_part(parsed, CURLUPART_HOST, 0, url->host, sizeof url->host);
    if (code == CURLUE_OK)
        code = get_part(parsed, CURLUPART_PORT, CURLU_DEFAULT_PORT, url->port, sizeof url->port);
    if (code == CURLUE_OK)
        code = get_part(parsed, CURLUPART_URL, 0, url->text, sizeof url->text);
    if (code == CURLUE_OUT_OF_MEMORY)
        return rm_fail(RM_ERR_NO_MEMORY, "libcurl is out of memory");

    url->secure = code == CURLUE_OK && strcmp(scheme, "https") == 0;
    if (code != CURLUE_OK || (!url->secure && strcmp(scheme, "http") != 0))
        return rm_fail(RM_ERR_ARGUMENT, "\"%.200s\" is not an http or https URL", text);
    return RM_OK;
}

rm_result rmi_url_parse(rmi_url *url, const char *text, const char *base)
{
    CURLU *parsed = curl_url();
    if (!parsed)
        return rm_fail(RM_ERR_NO_MEMORY, "libcurl is out of memory");
    rm_result result = read_parts(parsed, url, text, base);
    curl_url_cleanup(parsed);
    return result;
}

void rmi_url_append_name(rmi_text *text, const char *name)
{
    for (; *name; name++) {
        char c = rmi_lower(*name);
        if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || strchr("-._~/", c))
            rmi_text_append(text, name, 1);
        else
            rmi_text_printf(text, "%%%02X", (unsigned char)*name);
    }
}

/* ---- Where a URL leads ---- */

/* libcurl has normalised numeric addresses, and resolves "localhost" and the names under it by itself. */
bool rmi_url_is_loopback(const rmi_url *url)
{
    const char *host = url->host;
    bool ipv4_loopback = rmi_starts_with(host, "127.") && strspn(host, "0123456789.") == strlen(host);
    return ipv4_loopback || strcmp(host, "[::1]") == 0 || rmi_compare_folded(host, "localhost") == 0 ||
           rmi_ends_with(host, ".localhost");
}

/* libcurl removes plain ".." segments, but a server also obeys "%2e%2e/" and "..%2f". So this looks for two dots at the
 * start of a segment, however they and the separator are written. */
static bool may_climb(const char *path)
{
    size_t dots = 0;
    bool at_segment_start = true;
    for (const char *c = path; *c && *c != '?' && *c != '#'; c++) {
        bool dot = *c == '.' || rmi_starts_with(c, "%2e");
        bool separator = *c == '/' || *c == '\\' || rmi_starts_with(c, "%2f") || rmi_starts_with(c, "%5c");
        dots = dot && at_segment_start ? dots + 1 : 0;
        if (dots == 2)
            return true;
        at_segment_start = separator || dots > 0;
        if (*c == '%' && (dot || separator))
            c += 2;
    }
    return false;
}

/* Where the path starts in a normalised URL. */
static const char *path_of(const char *url)
{
    return strchr(strstr(url, "://") + 3, '/');
}

bool rmi_url_in_folder(const rmi_url *url, const char *folder)
{
    rmi_url site = {0};
    if (rmi_url_parse(&site, folder, NULL) != RM_OK || rmi_compare_folded(url->host, site.host) != 0)
        return false;
    bool upgraded = url->secure && strcmp(url->port, "443") == 0 && strcmp(site.port, "80") == 0;
    if (!upgraded && (url->secure != site.secure || strcmp(url->port, site.port) != 0))
        return false;
    const char *path = path_of(url->text), *top = path_of(folder);
    return strncmp(path, top, strlen(top)) == 0 && !may_climb(path + strlen(top));
}

/* The length of the host in "host" or "host:port". The colons inside "[::1]" do not start a port. */
static size_t host_length(const char *item, size_t length)
{
    size_t end = length;
    while (end > 0 && item[end - 1] >= '0' && item[end - 1] <= '9')
        end--;
    return end > 0 && end < length && item[end - 1] == ':' ? end - 1 : length;
}

static bool matches(const rmi_url *url, const char *item, size_t length)
{
    size_t host = host_length(item, length);
    if (host < length &&
        (strlen(url->port) != length - host - 1 || strncmp(url->port, item + host + 1, length - host - 1) != 0))
        return false;
    size_t actual = strlen(url->host);
    if (item[0] != '*')
        return actual == host && rmi_compare_folded_n(url->host, item, host) == 0;
    size_t suffix = host - 1;
    return actual > suffix && rmi_compare_folded_n(url->host + actual - suffix, item + 1, suffix) == 0;
}

bool rmi_url_allowed(const rmi_url *url, const char *hosts)
{
    const char *item;
    size_t length;
    while (rmi_next_item(&hosts, ";", &item, &length))
        if (matches(url, item, length))
            return true;
    return false;
}

rm_result rmi_hosts_check(const char *hosts)
{
    const char *item;
    size_t length;
    while (rmi_next_item(&hosts, ";", &item, &length)) {
        size_t host = host_length(item, length);
        /* A wildcard needs its dot, or "*example.org" would match "badexample.org". */
        size_t start = item[0] == '*' && (host == 1 || item[1] == '.') ? 1 : 0;
        if (host == 0 || strcspn(item + start, item[0] == '[' ? "*/@, " : "*/@, :") < host - start)
            return rm_fail(
                RM_ERR_ARGUMENT,
                "allowed_hosts: \"%.*s\" is not a host; write \"example.org;*.example.net;example.com:8080\"",
                (int)length, item);
    }
    return RM_OK;
}
