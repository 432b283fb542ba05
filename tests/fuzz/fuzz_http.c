/* URLs, lists of allowed hosts, and the value of a Content-Range header. Only text is parsed: no request is ever made.
 * An input's three lines are those three. */
#include "fuzz.h"

#include "sources/http/response.h"

#include <stdlib.h>
#include <string.h>

#define FOLDER "http://site.invalid/maps/"
#define BASE FOLDER "a.xml"

static void check_range(char *value)
{
    static rmi_response response;
    rmi_response_parse_range(&response, value);
    FUZZ_CHECK(response.range_start != RMI_UNKNOWN_SIZE || response.range_total == RMI_UNKNOWN_SIZE);
}

/* The host that is checked is the one that libcurl will find in the text that it is given. */
static void check_url(const char *text, const char *hosts)
{
    static rmi_url url, again;
    if (rmi_url_parse(&url, text, BASE) != RM_OK)
        return;
    FUZZ_CHECK(strncmp(url.text, url.secure ? "https://" : "http://", url.secure ? 8 : 7) == 0);
    if (rmi_url_parse(&again, url.text, NULL) == RM_OK)
        FUZZ_CHECK(strcmp(again.host, url.host) == 0 && strcmp(again.port, url.port) == 0);
    if (rmi_url_in_folder(&url, FOLDER))
        FUZZ_CHECK(strcasecmp(url.host, "site.invalid") == 0 && strstr(url.text, "/maps/"));
    if (rmi_url_is_loopback(&url))
        FUZZ_CHECK(strcasestr(url.host, "localhost") || strspn(url.host, "0123456789.[:]") == strlen(url.host));
    FUZZ_CHECK(!rmi_url_allowed(&url, ""));
    if (rmi_hosts_check(hosts) == RM_OK && rmi_url_allowed(&url, hosts) && !strchr(hosts, '*'))
        FUZZ_CHECK(strcasestr(hosts, url.host));
}

/* No file's name takes its URL to another host, or gives it a query. */
static void check_name_in_url(const char *name)
{
    static char chars[RMI_URL_SIZE];
    static rmi_url url;
    rmi_text text = rmi_text_fixed(chars, sizeof chars);
    rmi_text_printf(&text, "http://site.invalid/");
    rmi_url_append_name(&text, name);
    if (!text.cut && rmi_url_parse(&url, chars, NULL) == RM_OK)
        FUZZ_CHECK(strcmp(url.host, "site.invalid") == 0 && !strpbrk(url.text, "?#"));
}

/* Each line gets a block of its own size, so that a read beyond it shows. */
static char *take_line(const uint8_t **data, size_t *size)
{
    const uint8_t *end = memchr(*data, '\n', *size);
    size_t length = end ? (size_t)(end - *data) : *size;
    char *line = strndup((const char *)*data, length);
    FUZZ_CHECK(line);
    *data += end ? length + 1 : length;
    *size -= end ? length + 1 : length;
    return line;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *url = take_line(&data, &size);
    char *hosts = take_line(&data, &size);
    char *range = take_line(&data, &size);
    check_url(url, hosts);
    check_name_in_url(url);
    check_range(range);
    free(url);
    free(hosts);
    free(range);
    return 0;
}

void fuzz_make_seeds(void)
{
    fuzz_add_seed_text("../a b.png?c#d\nsite.invalid\nbytes 100-999/1000");
    fuzz_add_seed_text("https://a.B.invalid:8443/%41\n*.b.invalid:8443; c.invalid\nbytes 1-2/*");
    fuzz_add_seed_text("http://[2001:db8::1]/\n[2001:db8::1]:80;*");
    fuzz_add_seed_text("//user:word@c.invalid/\nc.invalid");
    fuzz_add_seed_text("b/%2e.%2fc");
    fuzz_add_seed_text("http://127.1/");
}
