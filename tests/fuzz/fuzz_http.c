/* The head of an HTTP response, URLs, and lists of allowed hosts. Only text is parsed: no request is ever made.
 * An input's first line is a list of hosts, and the others are a head, whose Location is the URL. */
#include "fuzz.h"

#include "sources/http/http.h"

#include <stdlib.h>
#include <string.h>

#define BASE "http://site.invalid/maps/a.xml"

/* Each line gets a block of its own size, so that a read beyond it shows. */
static void read_head(const uint8_t *data, size_t size, rmi_response *response)
{
    for (size_t at = 0, length; at < size; at += length + 1) {
        const uint8_t *end = memchr(data + at, '\n', size - at);
        length = end ? (size_t)(end - data) - at : size - at;
        char *line = malloc(length ? length : 1);
        FUZZ_CHECK(line);
        rmi_response_read_header(response, memcpy(line, data + at, length), length);
        free(line);
    }
    /* These two go back into a request. */
    FUZZ_CHECK(!strpbrk(response->validators.etag, "\r\n") && !strpbrk(response->validators.modified, "\r\n"));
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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static rmi_response response;
    response = (rmi_response){0};
    read_head(data, size, &response);
    char *hosts = strndup((const char *)data, size);
    FUZZ_CHECK(hosts);
    hosts[strcspn(hosts, "\n")] = '\0';
    check_url(response.location, hosts);
    check_name_in_url(hosts);
    free(hosts);
    return 0;
}

void fuzz_make_seeds(void)
{
    fuzz_add_seed_text("site.invalid\nHTTP/1.1 206 Partial\nContent-Length: 900\nContent-Range: bytes 100-999/1000\n"
                       "ETag: \"5f-3\"\nLast-Modified: Thu, 01 Jan 1970 00:00:00 GMT\nLocation: ../a b.png?c#d");
    fuzz_add_seed_text(
        "*.b.invalid:8443; c.invalid\nTransfer-Encoding: chunked\nLocation: https://a.B.invalid:8443/%41");
    fuzz_add_seed_text("[2001:db8::1]:80;*\nLocation: http://[2001:db8::1]/");
    fuzz_add_seed_text("c.invalid\nLocation: //user:word@c.invalid/");
}
