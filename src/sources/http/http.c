/* Setting up, running and timing out requests with libcurl. */
#include "sources/http/http.h"

#include "base/assert.h"
#include "base/os/network.h"
#include "base/os/thread.h"
#include "sources/http/url.h"

#include <curl/curl.h>

#include <stdio.h>
#include <string.h>

#define PROGRESS_BYTES 1024     /* a server that sends less than this in one timeout has stalled */
#define ERROR_PAGE_BYTES 65536  /* an error page up to this size is read, so that the connection can be reused */
#define LONGEST_TICK_US 250000u /* the most that one rmi_http_run adds to the clock */
#define RECEIVE_BUFFER_BYTES 65536L

_Static_assert(sizeof((rmi_request *)0)->error >= CURL_ERROR_SIZE, "libcurl writes its message there");

rm_result rmi_http_init(rmi_http *http, const rm_allocator *allocator)
{
    http->roots = rmi_text_growing(allocator);
    /* libcurl counts these calls, so a host that also uses libcurl is not disturbed. */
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
    RMI_ASSERT(http->active == 0);
    curl_multi_cleanup(http->multi);
    rmi_text_free(&http->roots);
    /* An abandoned look-up still needs libcurl's global state, and nothing tells when its thread has ended. */
    if (!http->abandoned_lookup)
        curl_global_cleanup();
}

/* ---- The response ---- */

static size_t on_body(char *data, size_t one, size_t size, void *context)
{
    (void)one;
    rmi_request *request = context;
    if (request->response.status == 0)
        rmi_response_read(&request->response, request->easy);
    curl_off_t sent = 0;
    curl_easy_getinfo(request->easy, CURLINFO_SIZE_DOWNLOAD_T, &sent);
    request->sent = (uint64_t)sent;
    request->received += size;
    if (!rmi_response_has_file(&request->response))
        return request->received <= ERROR_PAGE_BYTES ? size : 0;
    return size == 0 || request->receive(data, size, request->context) ? size : 0;
}

static rmi_request_state state_after(CURLcode code)
{
    switch (code) {
    case CURLE_OK:
        return RMI_REQUEST_COMPLETE;
    case CURLE_OPERATION_TIMEDOUT:
        return RMI_REQUEST_TIMED_OUT;
    case CURLE_BAD_CONTENT_ENCODING:
        return RMI_REQUEST_UNDECODABLE;
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
        return RMI_REQUEST_UNTRUSTED;
    default:
        return RMI_REQUEST_BROKEN;
    }
}

static void finish(rmi_request *request, CURLcode code)
{
    rmi_response *response = &request->response;
    if (response->status == 0)
        rmi_response_read(response, request->easy);
    /* Only the status of an error or a redirect matters, not whether its page arrived. */
    request->state =
        response->status != 0 && !rmi_response_has_file(response) ? RMI_REQUEST_COMPLETE : state_after(code);
    if (!request->error[0])
        (void)snprintf(request->error, sizeof request->error, "%s", curl_easy_strerror(code));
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
    const char *const cache_control[] = {
        [RMI_FRESHNESS_REVALIDATED] = "max-age=0", [RMI_FRESHNESS_FROM_ORIGIN] = "no-cache"};
    return add_header(request, "Range", range) && add_header(request, "If-Range", desc->if_range) &&
           add_header(request, "Cache-Control", cache_control[desc->freshness]) &&
           (!unless || (unless->etag[0] ? add_header(request, "If-None-Match", unless->etag)
                                        : add_header(request, "If-Modified-Since", unless->modified)));
}

/* A stall often means that the network has changed, as after a switch of Wi-Fi. The idle connections are then dead too,
 * and a request that reused one would only time out again. */
static void avoid_stale_connections(const rmi_http *http, CURL *easy)
{
    if (http->stalled_us == 0)
        return;
    long seconds = (long)((rmi_now_us() - http->stalled_us) / 1000000);
    if (seconds == 0)
        curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, 1L);
    else
        curl_easy_setopt(easy, CURLOPT_MAXLIFETIME_CONN, seconds);
}

/* Given the roots, libcurl checks the chain and the host's name itself. With none in the text, it trusts nothing. */
static bool set_roots_where_tls_is_unchecked(rmi_http *http, CURL *easy)
{
    if (http->roots.length == 0) {
        if (!rmi_roots_for_unchecked_tls(&http->roots))
            return true;
        rmi_text_append(&http->roots, "\n", 1);
    }
    if (http->roots.cut) {
        rmi_text_free(&http->roots); /* so that the next request gathers them again */
        return false;
    }
    struct curl_blob roots = {http->roots.chars, http->roots.length, CURL_BLOB_NOCOPY};
    return curl_easy_setopt(easy, CURLOPT_CAINFO_BLOB, &roots) == CURLE_OK;
}

static bool set_trust(rmi_http *http, CURL *easy, const rmi_url *url)
{
    /* Schannel refuses a certificate whose revocation it cannot check, as with any private CA. And on Windows, other
     * TLS libraries look at the system's certificates only if they are asked to. */
    long options = CURLSSLOPT_REVOKE_BEST_EFFORT | (http->ca_file ? 0 : CURLSSLOPT_NATIVE_CA);
    curl_easy_setopt(easy, CURLOPT_SSL_OPTIONS, options);
    if (!http->ca_file)
        return !url->secure || set_roots_where_tls_is_unchecked(http, easy);
    curl_easy_setopt(easy, CURLOPT_CAPATH, (char *)NULL);
    return curl_easy_setopt(easy, CURLOPT_CAINFO, http->ca_file) == CURLE_OK;
}

static bool set_proxy(const rmi_http *http, CURL *easy, const rmi_url *url)
{
    if (http->proxy) /* the environment's no_proxy would overrule the game */
        return curl_easy_setopt(easy, CURLOPT_PROXY, http->proxy) == CURLE_OK &&
               curl_easy_setopt(easy, CURLOPT_NOPROXY, "") == CURLE_OK;
    char proxy[RMI_PROXY_SIZE];
    return !rmi_system_proxy(url->host, url->secure, rmi_url_is_loopback(url), proxy) ||
           curl_easy_setopt(easy, CURLOPT_PROXY, proxy) == CURLE_OK;
}

/* Only options that copy a string can fail. By default libcurl verifies certificates and follows no redirect. */
static bool set_options(rmi_http *http, rmi_request *request, const rmi_request_desc *desc)
{
    CURL *easy = request->easy;
    curl_easy_setopt(easy, CURLOPT_PRIVATE, (void *)request);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, request->error);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, (void *)request);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, (struct curl_slist *)request->headers);
    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, RECEIVE_BUFFER_BYTES);
    curl_easy_setopt(easy, CURLOPT_HTTP_CONTENT_DECODING, desc->keep_coding ? 0L : 1L);
    /* HTTP/2 puts all requests on one connection. There a large file starves the others into a timeout, and a retry
     * after a stall reuses the dead connection. */
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    /* Leaves the host's signal handlers alone. Before libcurl 7.88 that let a TLS reset raise SIGPIPE, which is why the
     * build asks for that version. */
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    /* Without this, ending a request blocks until its DNS look-up returns, which can take many seconds. */
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
    avoid_stale_connections(http, easy);
    rmi_url url = {0};
    return curl_easy_setopt(easy, CURLOPT_URL, desc->url) == CURLE_OK &&
           curl_easy_setopt(easy, CURLOPT_USERAGENT, "libresmgr") == CURLE_OK &&
           curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, desc->compress ? "" : "identity") == CURLE_OK &&
           rmi_url_parse(&url, desc->url, NULL) == RM_OK && set_trust(http, easy, &url) && set_proxy(http, easy, &url);
}

rm_result rmi_request_start(rmi_http *http, rmi_request *request, const rmi_request_desc *desc)
{
    memset(request, 0, sizeof *request);
    request->state = RMI_REQUEST_RUNNING;
    request->receive = desc->receive;
    request->context = desc->context;
    request->progress_us = http->clock_us;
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
    if (request->received - request->progress_bytes >= PROGRESS_BYTES) {
        request->progress_bytes = request->received;
        request->progress_us = http->clock_us;
    }
    if (request->state == RMI_REQUEST_RUNNING && http->clock_us - request->progress_us > http->timeout_us) {
        (void)snprintf(request->error, sizeof request->error, "timed out after %llu ms without progress",
                       (unsigned long long)(http->timeout_us / 1000));
        finish(request, CURLE_OPERATION_TIMEDOUT);
        http->stalled_us = rmi_now_us();
    }
    return request->state;
}

void rmi_request_end(rmi_http *http, rmi_request *request)
{
    if (!request->easy)
        return;
    bool unfinished = request->state == RMI_REQUEST_RUNNING || request->state == RMI_REQUEST_TIMED_OUT;
    curl_off_t lookup_us = 0; /* stays 0 until the look-up has returned */
    curl_easy_getinfo(request->easy, CURLINFO_NAMELOOKUP_TIME_T, &lookup_us);
    http->abandoned_lookup |= unfinished && lookup_us == 0;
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
    /* If either call fails, the requests make no progress and time out. */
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
