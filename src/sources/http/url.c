/* Parsing URLs, escaping names, and matching hosts. */
#include "sources/http/url.h"

#include "base/text.h"
#include "sources/repository/cache/record.h"

#include <curl/curl.h>

#include <string.h>

#ifndef CURLU_ALLOW_SPACE /* before libcurl 7.78, which allowed them unasked */
#define CURLU_ALLOW_SPACE 0
#endif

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

/* The length of "host" in "host" or "host:port". The colons of "[::1]" start no port. */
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
        /* "*example.org" would let in "badexample.org". */
        size_t start = item[0] == '*' && (host == 1 || item[1] == '.') ? 1 : 0;
        if (host == 0 || strcspn(item + start, item[0] == '[' ? "*/@, " : "*/@, :") < host - start)
            return rm_fail(
                RM_ERR_ARGUMENT,
                "allowed_hosts: \"%.*s\" is not a host; write \"example.org;*.example.net;example.com:8080\"",
                (int)length, item);
    }
    return RM_OK;
}
