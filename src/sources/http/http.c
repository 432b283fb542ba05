/* Everything that is asked of libcurl's easy and multi interfaces. */
#include "sources/http/http.h"

#include "base/lines.h"
#include "base/os/thread.h"

#include <curl/curl.h>

#include <stdio.h>
#include <string.h>

#define HEADWAY_BYTES 1024      /* what a server must send in each timeout */
#define ERROR_PAGE_BYTES 65536  /* how much of an unwanted body is read, to keep the connection */
#define LONGEST_TICK_US 250000u /* how far one run can move the clock */
#define RECEIVE_BUFFER_BYTES 65536L

_Static_assert(sizeof((rmi_request *)0)->error >= CURL_ERROR_SIZE, "libcurl writes its message there");

rm_result rmi_http_init(rmi_http *http)
{
    /* libcurl counts these calls, so a host that uses it too is not disturbed. */
    CURLcode code = curl_global_init(CURL_GLOBAL_DEFAULT);
    if (code != CURLE_OK)
        return rm_fail(RM_ERR_NETWORK, "libcurl could not start: %s", curl_easy_strerror(code));
    http->multi = curl_multi_init();
    if (!http->multi) {
        curl_global_cleanup();
        return rm_fail(RM_ERR_NO_MEMORY, "libcurl is out of memory");
    }
    http->last_run_us = rmi_now_us();
    return RM_OK;
}

void rmi_http_free(rmi_http *http)
{
    if (!http->multi)
        return;
    curl_multi_cleanup(http->multi);
    curl_global_cleanup();
}

/* ---- The response ---- */

static bool is_wanted(const rmi_response *response)
{
    return response->status == 200 || response->status == 206;
}

/* "bytes 100-999/1000" */
static void parse_range(char *value, rmi_response *response)
{
    char *dash = strchr(value, '-');
    char *slash = strchr(value, '/');
    if (rmi_compare_folded_n(value, "bytes ", 6) != 0 || !dash || !slash)
        return;
    *dash = '\0';
    uint64_t start, total;
    if (rmi_field_number(value + 6, &start) && rmi_field_number(slash + 1, &total)) {
        response->range_start = start;
        response->range_total = total;
    }
}

/* If the line is that header, copies its value. */
static bool take_header(const char *line, size_t length, const char *name, char *out, size_t capacity)
{
    size_t at = strlen(name);
    if (length < at || rmi_compare_folded_n(line, name, at) != 0)
        return false;
    while (at < length && (line[at] == ' ' || line[at] == '\t'))
        at++;
    return rmi_copy_printable(out, capacity, line + at, length - at);
}

static void end_headers(rmi_request *request)
{
    rmi_response *response = &request->response;
    long status = 0, version = 0;
    curl_off_t retry_after = 0;
    curl_easy_getinfo(request->easy, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(request->easy, CURLINFO_HTTP_VERSION, &version);
    curl_easy_getinfo(request->easy, CURLINFO_RETRY_AFTER, &retry_after);
    response->status = status >= 200 ? (int)status : 0;
    response->retry_after_s = retry_after > 0 ? (uint64_t)retry_after : 0;
    if (response->framed) /* chunks override a length */
        response->length = RMI_UNKNOWN_SIZE;
    response->framed |= response->length != RMI_UNKNOWN_SIZE || version >= CURL_HTTP_VERSION_2_0;
}

static void reset_response(rmi_response *response)
{
    memset(response, 0, sizeof *response);
    response->length = response->range_start = response->range_total = RMI_UNKNOWN_SIZE;
}

void rmi_response_read_header(rmi_response *response, const char *line, size_t length)
{
    char value[128];
    uint64_t number;
    if (take_header(line, length, "HTTP/", value, sizeof value))
        reset_response(response);
    else if (take_header(line, length, "Content-Length:", value, sizeof value) && rmi_field_number(value, &number))
        response->length = number;
    else if (take_header(line, length, "Content-Range:", value, sizeof value))
        parse_range(value, response);
    else if (take_header(line, length, "Transfer-Encoding:", value, sizeof value))
        response->framed = rmi_compare_folded(value, "chunked") == 0;
    take_header(line, length, "ETag:", response->validators.etag, sizeof response->validators.etag);
    take_header(line, length, "Last-Modified:", response->validators.modified, sizeof response->validators.modified);
    take_header(line, length, "Location:", response->location, sizeof response->location);
}

static size_t on_header(char *line, size_t one, size_t size, void *context)
{
    (void)one;
    rmi_request *request = context;
    if (request->response.status != 0) /* a trailer */
        return size;
    size_t length = size;
    while (length > 0 && (unsigned char)line[length - 1] <= ' ')
        length--;
    if (length == 0)
        end_headers(request);
    else
        rmi_response_read_header(&request->response, line, length);
    return size;
}

static size_t on_body(char *data, size_t one, size_t size, void *context)
{
    (void)one;
    rmi_request *request = context;
    curl_off_t sent = 0;
    curl_easy_getinfo(request->easy, CURLINFO_SIZE_DOWNLOAD_T, &sent);
    request->sent = (uint64_t)sent;
    request->received += size;
    if (!is_wanted(&request->response))
        return request->received <= ERROR_PAGE_BYTES ? size : 0;
    return size == 0 || request->receive(data, size, request->context) ? size : 0;
}

static void finish(rmi_request *request, CURLcode code)
{
    if (code == CURLE_OK || (request->response.status != 0 && !is_wanted(&request->response))) {
        request->state = RMI_REQUEST_COMPLETE;
        return;
    }
    if (!request->error[0])
        (void)snprintf(request->error, sizeof request->error, "%s", curl_easy_strerror(code));
    bool untrusted = code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE;
    request->state = untrusted ? RMI_REQUEST_REFUSED : RMI_REQUEST_BROKEN;
}

/* ---- The request ---- */

static bool add_header(rmi_request *request, const char *name, const char *value)
{
    if (!value || !*value)
        return true;
    char line[64 + sizeof(rmi_validators)];
    (void)snprintf(line, sizeof line, "%s: %s", name, value);
    struct curl_slist *headers = curl_slist_append(request->headers, line);
    if (headers)
        request->headers = headers;
    return headers != NULL;
}

static bool add_headers(rmi_request *request, const rmi_request_desc *desc)
{
    char range[32] = "";
    if (desc->offset > 0)
        (void)snprintf(range, sizeof range, "bytes=%llu-", (unsigned long long)desc->offset);
    const rmi_validators *unless = desc->unless;
    return add_header(request, "Range", range) && add_header(request, "If-Range", desc->if_range) &&
           add_header(request, "Cache-Control", desc->volatile_text ? "max-age=0" : NULL) &&
           (!unless || (unless->etag[0] ? add_header(request, "If-None-Match", unless->etag)
                                        : add_header(request, "If-Modified-Since", unless->modified)));
}

/* Only options that copy a string can fail. Certificates are verified, and redirects left alone, by default. */
static bool set_options(const rmi_http *http, rmi_request *request, const rmi_request_desc *desc)
{
    CURL *easy = request->easy;
    curl_easy_setopt(easy, CURLOPT_PRIVATE, (void *)request);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, request->error);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, (void *)request);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, (void *)request);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, (struct curl_slist *)request->headers);
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, RECEIVE_BUFFER_BYTES);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
#if LIBCURL_VERSION_NUM >= 0x075700
    /* Or ending a request would wait for a slow lookup of its host's name. */
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
#endif
    if (http->ca_file)
        curl_easy_setopt(easy, CURLOPT_CAPATH, (char *)NULL);
    return curl_easy_setopt(easy, CURLOPT_URL, desc->url) == CURLE_OK &&
           curl_easy_setopt(easy, CURLOPT_USERAGENT, "libresmgr") == CURLE_OK &&
           (!desc->volatile_text || curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "") == CURLE_OK) &&
           (!http->ca_file || curl_easy_setopt(easy, CURLOPT_CAINFO, http->ca_file) == CURLE_OK) &&
           (!http->proxy || curl_easy_setopt(easy, CURLOPT_PROXY, http->proxy) == CURLE_OK);
}

rm_result rmi_request_start(rmi_http *http, rmi_request *request, const rmi_request_desc *desc)
{
    memset(request, 0, sizeof *request);
    reset_response(&request->response);
    request->state = RMI_REQUEST_RUNNING;
    request->receive = desc->receive;
    request->context = desc->context;
    request->mark_us = http->clock_us;
    request->easy = curl_easy_init();
    if (request->easy) {
        if (http->active++ == 0)
            http->last_run_us = rmi_now_us();
        if (add_headers(request, desc) && set_options(http, request, desc) &&
            curl_multi_add_handle(http->multi, request->easy) == CURLM_OK)
            return RM_OK;
    }
    rmi_request_end(http, request);
    return rm_fail(RM_ERR_NO_MEMORY, "libcurl could not set up a request");
}

rmi_request_state rmi_request_check(rmi_http *http, rmi_request *request)
{
    if (request->received - request->received_mark >= HEADWAY_BYTES) {
        request->received_mark = request->received;
        request->mark_us = http->clock_us;
    }
    if (request->state == RMI_REQUEST_RUNNING && http->clock_us - request->mark_us > http->timeout_us) {
        (void)snprintf(request->error, sizeof request->error, "timed out after %llu ms without headway",
                       (unsigned long long)(http->timeout_us / 1000));
        finish(request, CURLE_OPERATION_TIMEDOUT);
    }
    return request->state;
}

void rmi_request_end(rmi_http *http, rmi_request *request)
{
    if (!request->easy)
        return;
    curl_easy_setopt(request->easy, CURLOPT_ERRORBUFFER, (char *)NULL);
    curl_multi_remove_handle(http->multi, request->easy);
    curl_easy_cleanup(request->easy);
    curl_slist_free_all(request->headers);
    request->easy = request->headers = NULL;
    http->active--;
}

void rmi_http_run(rmi_http *http, uint32_t wait_us)
{
    if (http->active == 0)
        return;
    /* If either call fails, the requests make no headway, and time out. */
    int count;
    if (wait_us > 0)
        curl_multi_poll(http->multi, NULL, 0, (int)((wait_us + 999) / 1000), NULL);
    uint64_t now = rmi_now_us();
    http->clock_us += now - http->last_run_us < LONGEST_TICK_US ? now - http->last_run_us : LONGEST_TICK_US;
    http->last_run_us = now;
    curl_multi_perform(http->multi, &count);

    for (CURLMsg *message; (message = curl_multi_info_read(http->multi, &count)) != NULL;) {
        char *request = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &request);
        if (message->msg == CURLMSG_DONE)
            finish((void *)request, message->data.result);
    }
}

void rmi_http_wake(rmi_http *http)
{
    curl_multi_wakeup(http->multi);
}
