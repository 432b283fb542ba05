/* The status and headers of an HTTP response, reduced to what a download needs. */
#ifndef RMI_SOURCES_RESPONSE_H
#define RMI_SOURCES_RESPONSE_H

#include "sources/http/url.h"

#define RMI_UNKNOWN_SIZE UINT64_MAX

/* The ETag and Last-Modified headers, by which a server tells a file's versions apart. Either may be empty. */
typedef struct rmi_validators {
    char etag[256];
    char modified[64];
} rmi_validators;

typedef struct rmi_response {
    int status;                        /* 0 until the headers have arrived */
    uint64_t length;                   /* of the body as it is sent, or RMI_UNKNOWN_SIZE */
    uint64_t range_start, range_total; /* from Content-Range; each may be RMI_UNKNOWN_SIZE */
    bool framed;                       /* it has a length or chunks, so a cut connection can be told from its end */
    bool typed, html;                  /* it has a Content-Type; and that is text/html */
    char coding[64];                   /* the Content-Encoding, such as "gzip"; empty if there is none */
    uint64_t retry_after_s;
    rmi_validators validators;
    char location[RMI_URL_SIZE];
} rmi_response;

/* Fills in a response from a libcurl easy handle. A header that is malformed or too long counts as absent. */
void rmi_response_read(rmi_response *response, void *easy);
/* Sets range_start and range_total from a value such as "bytes 100-999/1000", which it cuts up in place. */
void rmi_response_parse_range(rmi_response *response, char *value);

/* Whether the body is the file, or the rest of it, and not an error page. */
static inline bool rmi_response_has_file(const rmi_response *response)
{
    return response->status == 200 || response->status == 206;
}

#endif
