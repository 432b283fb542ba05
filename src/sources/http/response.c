/* Reading a response's status and headers from libcurl. */
#include "sources/http/response.h"

#include "common/lines.h"

#include <curl/curl.h>

#include <string.h>

void rmi_response_parse_range(rmi_response *response, char *value)
{
    response->range_start = response->range_total = RMI_UNKNOWN_SIZE;
    char *dash = strchr(value, '-');
    const char *slash = strchr(value, '/');
    if (!rmi_starts_with(value, "bytes ") || !dash || !slash)
        return;
    *dash = '\0';
    uint64_t start, total = RMI_UNKNOWN_SIZE;
    if (rmi_field_number(value + strlen("bytes "), &start) &&
        (strcmp(slash + 1, "*") == 0 || rmi_field_number(slash + 1, &total))) {
        response->range_start = start;
        response->range_total = total;
    }
}

/* Leaves out empty if there is no such header. Trailers and a proxy's own headers don't count. */
static void copy_header(CURL *easy, const char *name, char *out, size_t capacity)
{
    struct curl_header *header;
    out[0] = '\0';
    if (curl_easy_header(easy, name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK)
        (void)rmi_copy_printable(out, capacity, header->value, strlen(header->value));
}

void rmi_response_read(rmi_response *response, void *easy)
{
    long status = 0;
    curl_off_t length = -1, retry_after = 0;
    curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    curl_easy_getinfo(easy, CURLINFO_RETRY_AFTER, &retry_after);
    response->status = status >= 200 ? (int)status : 0; /* a 1xx is not the final response */
    response->retry_after_s = retry_after > 0 ? (uint64_t)retry_after : 0;

    char value[256];
    copy_header(easy, "Transfer-Encoding", value, sizeof value);
    bool chunked = rmi_ends_with(value, "chunked");
    response->length = length >= 0 && !chunked ? (uint64_t)length : RMI_UNKNOWN_SIZE;
    response->framed = length >= 0 || chunked;

    copy_header(easy, "Content-Range", value, sizeof value);
    rmi_response_parse_range(response, value);
    copy_header(easy, "Content-Type", value, sizeof value);
    response->typed = value[0] != '\0';
    response->html = rmi_starts_with(value, "text/html");
    copy_header(easy, "Content-Encoding", response->coding, sizeof response->coding);
    if (rmi_compare_folded(response->coding, "identity") == 0)
        response->coding[0] = '\0';

    copy_header(easy, "ETag", response->validators.etag, sizeof response->validators.etag);
    copy_header(easy, "Last-Modified", response->validators.modified, sizeof response->validators.modified);
    copy_header(easy, "Location", response->location, sizeof response->location);
}
