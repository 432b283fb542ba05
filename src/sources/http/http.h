/* Single GET requests, many at once, over libcurl's multi interface. Nothing here follows a redirect or tries again.
 * One thread at a time makes these calls, except rmi_http_wake. */
#ifndef RMI_SOURCES_HTTP_H
#define RMI_SOURCES_HTTP_H

#include "sources/http/url.h"
#include "sources/repository/cache/record.h"

#define RMI_UNKNOWN_SIZE UINT64_MAX

typedef struct rmi_http {
    void *multi;
    char *ca_file, *proxy; /* borrowed; NULL: libcurl's default */
    uint64_t timeout_us;
    size_t active;
    /* Counts only the time in which requests were looked after, so that a game which stops updating for a while does
     * not find them all timed out. */
    uint64_t clock_us;
    uint64_t last_run_us;
} rmi_http;

typedef struct rmi_response {
    int status;                        /* 0 until the headers are in */
    uint64_t length;                   /* of the body, or RMI_UNKNOWN_SIZE */
    uint64_t range_start, range_total; /* of a 206, or RMI_UNKNOWN_SIZE */
    bool framed;                       /* the end of the body can be told from a cut connection */
    uint64_t retry_after_s;
    rmi_validators validators;
    char location[RMI_URL_SIZE];
} rmi_response;

/* Takes one line of a response's head, without its line end. What it can't use is passed over. */
void rmi_response_read_header(rmi_response *response, const char *line, size_t length);

typedef struct rmi_request_desc {
    const char *url;
    uint64_t offset;              /* not 0: asks for the rest from here */
    const char *if_range;         /* the ETag that the rest must have; or NULL */
    const rmi_validators *unless; /* asks for a 304 if the file is still this version; or NULL */
    bool volatile_text;           /* may come compressed, and not from a proxy's cache */
    /* The body of a 200 or a 206. Returning false ends the request. */
    bool (*receive)(const void *data, size_t size, void *context);
    void *context;
} rmi_request_desc;

typedef enum rmi_request_state {
    RMI_REQUEST_RUNNING = 1,
    RMI_REQUEST_COMPLETE, /* with any status */
    RMI_REQUEST_BROKEN,   /* it may go better another time */
    RMI_REQUEST_REFUSED   /* it will not: the server's certificate is bad */
} rmi_request_state;

/* It must stay where it is until it is ended. */
typedef struct rmi_request {
    rmi_response response;
    char error[256]; /* why it is broken or refused */
    rmi_request_state state;
    void *easy; /* NULL unless it has started */
    void *headers;
    bool (*receive)(const void *data, size_t size, void *context);
    void *context;
    uint64_t sent;                             /* the body's bytes as they came, before any compression was undone */
    uint64_t received, received_mark, mark_us; /* the body's bytes; and how many there were when it last made headway */
} rmi_request;

rm_result rmi_http_init(rmi_http *http);
/* After every request has been ended. A zeroed one is ignored. */
void rmi_http_free(rmi_http *http);
/* Moves all requests on, after waiting up to wait_us for any to be ready. */
void rmi_http_run(rmi_http *http, uint32_t wait_us);
/* Cuts that wait short, from any thread. */
void rmi_http_wake(rmi_http *http);

rm_result rmi_request_start(rmi_http *http, rmi_request *request, const rmi_request_desc *desc);
/* Its state, which is RMI_REQUEST_BROKEN once the server has stalled. */
rmi_request_state rmi_request_check(rmi_http *http, rmi_request *request);
/* Running or not; the response and the error stay. One that has not started is ignored. */
void rmi_request_end(rmi_http *http, rmi_request *request);

#endif
