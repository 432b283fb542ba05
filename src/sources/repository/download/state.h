/* The state of a download, which the files of this folder share. download.h has the calls. */
#ifndef RMI_SOURCES_DOWNLOAD_STATE_H
#define RMI_SOURCES_DOWNLOAD_STATE_H

#include "base/array.h"
#include "sources/http/http.h"
#include "sources/repository/cache/part_file.h"
#include "sources/repository/download/line_ends.h"
#include "sources/repository/download/servers.h"

#define RMI_REASON_SIZE 512
#define RMI_HASH_STEP_BYTES ((uint64_t)128 << 10) /* hashed in one step: about half a millisecond */

/* What all downloads of one repository share. */
typedef struct rmi_downloader {
    rm_allocator allocator;
    rmi_http http;
    rmi_disk_cache cache;
    rmi_servers servers;
    rmi_strings sites;    /* the repository's URL, then its mirrors; each ends in '/' */
    size_t preferred;     /* the site that served the last file, so that a dead one delays only one download */
    char *allowed_hosts;  /* as in rm_repository_desc */
    char *redirect_hosts; /* those, and the hosts of the sites */
    bool allow_http;
    uint64_t completed; /* downloads that have succeeded */
} rmi_downloader;

/* The strings and `copy` are only read during rmi_download_start. */
typedef struct rmi_download_desc {
    const char *name; /* relative to the site */
    bool is_index;    /* it is cached under the empty name, and may come compressed */
    const char *urls; /* the name's own URLs, which are tried before the sites; or NULL */
    bool only_urls;   /* the sites are not to be asked */
    uint64_t max_bytes;
    uint64_t asked_us;  /* when it began to wait for its turn, by rmi_now_us */
    bool may_be_absent; /* one "not found" is believed, once each of the other places has had an attempt */

    /* For a file that the index lists. */
    const char *sha256; /* NULL for any other file */
    uint64_t size;
    const char *by_hash_path; /* where in a site its immutable copy would be */
    bool prefer_by_hash;      /* the index says that the site has such copies */
    rm_result first_try;      /* RM_OK, or how the first try failed: this one then bypasses the CDN's cache */

    /* For any other file: a cached version, which is kept if its server says that it is still current. Or NULL. */
    const rmi_download_record *copy;
    rmi_disk_cache_key copy_key;

    /* Optional: checks the complete file before it goes into the cache. It is called again while it returns
     * RM_PENDING. */
    rm_result (*accept)(rmi_file file, uint64_t size, void *context);
    void *context;
} rmi_download_desc;

/* A way to ask a site for a file. */
typedef enum rmi_route {
    RMI_ROUTE_END = 0,
    RMI_ROUTE_NAME,
    RMI_ROUTE_NAME_AND_QUERY, /* "name?sha256=...", a URL under which a CDN has no old version cached */
    RMI_ROUTE_HASH
} rmi_route;

/* A site, or one of the name's own URLs. */
typedef struct rmi_place {
    char *base;
    bool own;
    size_t site;            /* its position in `sites`, unless it is an own URL */
    const rmi_route *route; /* the current one, in a list that ends with RMI_ROUTE_END */
    bool keep_coding;       /* as in rmi_request_desc */
    bool tried_other_coding;
    bool given_up;
    uint32_t failures;
    uint64_t completed_before; /* the downloader's count at the last failure */
    uint64_t not_before_us;
    rm_result result; /* of its last failure; RM_OK before the first */
    char reason[300 + RMI_REASON_SIZE];
} rmi_place;

typedef enum rmi_attempt_phase {
    RMI_ATTEMPT_NONE = 0,
    RMI_ATTEMPT_PREPARING, /* hashing what an earlier download left, to resume it */
    RMI_ATTEMPT_REQUESTING,
    RMI_ATTEMPT_ACCEPTING /* the body is complete, and desc.accept is at work */
} rmi_attempt_phase;

/* One try at one place, with its redirects. */
typedef struct rmi_download_attempt {
    rmi_attempt_phase phase;
    rmi_place *place;
    rmi_url url;
    uint32_t redirects;
    rmi_request request;
    uint64_t started_us;     /* of the request, by rmi_now_us */
    uint64_t progress_bytes; /* the request's, when it was last looked at */
    uint64_t offset;         /* where it asked to start */
    bool conditional;        /* it asked for a 304 */
    bool receiving;          /* the headers were accepted, and the body is going into the part */
    rm_result refusal;       /* why the body was refused while it came in; `reason` has the message */
    char reason[RMI_REASON_SIZE];
    /* For explaining a body that fails its hash. */
    rmi_line_ends line_ends;
    const char *wrong_content; /* from rmi_wrong_content; or NULL */
} rmi_download_attempt;

/* What has arrived so far, in this attempt and earlier ones. */
typedef struct rmi_download_body {
    bool has_part;
    rmi_part_file part;
    rmi_sha256 hash; /* of the part's first `hashed` bytes */
    uint64_t hashed;
    const rmi_place *from; /* who sent it */
    rmi_validators validators;
    bool decoded; /* it came with a Content-Encoding, so its offsets are not the server's */
} rmi_download_body;

typedef struct rmi_download {
    rmi_downloader *downloader;
    rmi_download_desc desc;
    char name[RM_MAX_NAME + 1];
    char by_hash_path[128];
    rmi_disk_cache_key key;     /* of the site's copy */
    rmi_download_record record; /* what the file will be; until it is stored, that of desc.copy if there is one */
    bool listed;                /* the record's size and hash are the index's */
    bool has_copy;
    RMI_ARRAY(rmi_place) places;
    rmi_download_attempt attempt;
    rmi_download_body body;

    /* For the owner to read. */
    uint64_t furthest, total; /* bytes; total is 0 while it is unknown */
    uint64_t started_us;      /* by the http clock */
    bool answered;            /* a server has begun to send the file */
    bool got_page;            /* a server sent a web page in its place */
    bool stored;              /* new data went into the cache */
} rmi_download;

#endif
