/* Concurrent GET requests over libcurl's multi interface. Redirects and retries are left to the caller.
 * Only one thread at a time may call these functions, except rmi_http_wake. */
#ifndef RMI_SOURCES_HTTP_H
#define RMI_SOURCES_HTTP_H

#include "sources/http/response.h"

typedef struct rmi_http {
    void *multi;
    char *ca_file, *proxy; /* borrowed; NULL: libcurl's default */
    rmi_text roots;        /* what rmi_roots_for_unchecked_tls gave, from the first https request on */
    uint64_t timeout_us;
    size_t active;         /* requests that have been started and not ended */
    bool abandoned_lookup; /* a request was ended during its DNS look-up, whose thread may still be running */
    uint64_t stalled_us;   /* when a request last timed out, by rmi_now_us; or 0 */
    /* The clock for timeouts. It advances only while rmi_http_run is being called, so a game that stops updating for a
     * while does not come back to find all its requests timed out. */
    uint64_t clock_us;
    uint64_t last_run_us;
} rmi_http;

/* What proxies and CDNs may answer from their caches. */
typedef enum rmi_freshness {
    RMI_FRESHNESS_ANY = 0,
    RMI_FRESHNESS_REVALIDATED, /* Cache-Control: max-age=0 */
    RMI_FRESHNESS_FROM_ORIGIN  /* Cache-Control: no-cache */
} rmi_freshness;

typedef struct rmi_request_desc {
    const char *url;
    uint64_t offset;              /* if not 0, asks for the rest of the file from here */
    const char *if_range;         /* the ETag that the rest must have; or NULL */
    const rmi_validators *unless; /* asks for a 304 if the file is still this version; or NULL */
    rmi_freshness freshness;
    bool compress;    /* invites the server to compress the body. Some do so uninvited */
    bool keep_coding; /* delivers the body as it is sent, without undoing its Content-Encoding */
    /* Takes the body of a 200 or a 206. Returning false ends the request. */
    bool (*receive)(const void *data, size_t size, void *context);
    void *context;
} rmi_request_desc;

typedef enum rmi_request_state {
    RMI_REQUEST_RUNNING = 1,
    RMI_REQUEST_COMPLETE,    /* with any status */
    RMI_REQUEST_BROKEN,      /* there was no connection, or it was cut */
    RMI_REQUEST_TIMED_OUT,   /* the server stalled */
    RMI_REQUEST_UNDECODABLE, /* the body's Content-Encoding is unknown, or its data is damaged */
    RMI_REQUEST_UNTRUSTED    /* the server's certificate is bad */
} rmi_request_state;

/* It must not move between rmi_request_start and rmi_request_end. */
typedef struct rmi_request {
    rmi_response response;
    char error[256]; /* why it failed */
    rmi_request_state state;
    void *easy; /* NULL before the start and after the end */
    void *headers;
    bool (*receive)(const void *data, size_t size, void *context);
    void *context;
    uint64_t sent, received; /* the body's bytes, before and after decoding */
    uint64_t progress_bytes; /* `received` when the timeout was last restarted */
    uint64_t progress_us;    /* and the time of that, by clock_us */
} rmi_request;

rm_result rmi_http_init(rmi_http *http, const rm_allocator *allocator);
/* Every request must have been ended. A zeroed struct is ignored. */
void rmi_http_free(rmi_http *http);
/* Waits up to wait_us for network activity, then advances all requests without blocking. */
void rmi_http_run(rmi_http *http, uint32_t wait_us);
/* Cuts that wait short, from any thread. */
void rmi_http_wake(rmi_http *http);

rm_result rmi_request_start(rmi_http *http, rmi_request *request, const rmi_request_desc *desc);
/* Applies the timeout, and returns the request's state. */
rmi_request_state rmi_request_check(rmi_http *http, rmi_request *request);
/* Ends a request, running or not. Its response and error stay readable. One that has not started is ignored. */
void rmi_request_end(rmi_http *http, rmi_request *request);

#endif
