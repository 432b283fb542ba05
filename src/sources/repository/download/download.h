/* Bringing one file into the cache, through mirrors, redirects, retries and resuming. One thread at a time drives all
 * the downloads of a downloader. */
#ifndef RMI_SOURCES_DOWNLOAD_H
#define RMI_SOURCES_DOWNLOAD_H

#include "base/array.h"
#include "sources/http/http.h"
#include "sources/repository/cache/disk_cache.h"

/* What the downloads of one repository share. */
typedef struct rmi_downloader {
    rm_allocator allocator;
    rmi_http http;
    rmi_disk_cache cache;
    rmi_strings sites; /* the repository's URL, then its mirrors; each ends in '/' */
    size_t preferred;  /* the site that served the last file: a dead one delays one download, not each */
    char *hosts;       /* where a URL may lead */
    uint32_t attempts, retry_ms;
} rmi_downloader;

typedef struct rmi_download_desc {
    const char *name;   /* empty for the index */
    const char *urls;   /* the name's own, which are tried first; or NULL */
    bool only_urls;     /* the sites are known not to have it */
    const char *sha256; /* what the index promises; or NULL */
    uint64_t size;      /* likewise */
    uint64_t max_bytes;
    bool may_be_absent; /* one "not found" is believed, once the other places have each had a chance */
    const rmi_download_record
        *copy; /* a cached version, which is kept if the server says that it is current; or NULL */
    /* Optional: has the last word on a complete file, before it goes into the cache. */
    rm_result (*accept)(rmi_file file, uint64_t size, void *context);
    void *context;
} rmi_download_desc;

/* One place where the file may be. */
typedef struct rmi_download_place {
    char *url;
    char *given; /* the name's own URL that it was made from; NULL for a site */
    size_t site;
    uint32_t failures;
    uint64_t not_before_us;
    rm_result result; /* of its last failure */
    char reason[320];
} rmi_download_place;

typedef struct rmi_download {
    rmi_downloader *with;
    rmi_download_desc desc; /* of its pointers, only the callback's are used after the start */
    rmi_disk_cache_key key;
    rmi_download_record record; /* what the file will be */
    bool promised;              /* the record's size and hash are the index's */
    bool conditional;           /* the record is a cached version's */
    RMI_ARRAY(rmi_download_place) places;

    /* The attempt under way. */
    rmi_download_place *place; /* NULL between attempts */
    rmi_url url;
    uint32_t redirects;
    rmi_request request;
    uint64_t offset;   /* where it asked to start */
    rm_result refusal; /* why its body was turned down; the message is in reason */
    char reason[sizeof(((rmi_download_place *)0)->reason)];
    bool receiving;

    /* What has come so far, in this attempt and earlier ones. */
    bool has_part;
    rmi_part_file part;
    rmi_sha256 hash;
    const rmi_download_place *part_from; /* who sent it, and under which ETag */
    rmi_validators part_validators;

    uint64_t furthest, total; /* bytes; total is 0 while unknown */
    uint64_t started_us;      /* by the http clock */
    bool answered;            /* a server has begun to send the file */
    bool stored;              /* new data went into the cache */
} rmi_download;

rmi_download *rmi_download_start(rmi_downloader *with, const rmi_download_desc *desc);
/* Call it after each rmi_http_run. RM_OK once the cache has the file, and RM_PENDING until then. */
rm_result rmi_download_step(rmi_download *download);
/* When, by rmi_now_us, it will try again; 0 unless it is pausing, which it does only once every place has failed. */
uint64_t rmi_download_paused_until(const rmi_download *download);
/* At any moment. What has come of a promised file stays on disk, to be resumed. NULL is ignored. */
void rmi_download_free(rmi_download *download);

/* ---- download_body.c: the bytes on their way into the part file ---- */

/* Opens the part if need be, and sets download->offset to where this attempt can carry on. */
rm_result rmi_body_prepare(rmi_download *download);
/* For rmi_request_desc. A failure is left in download->refusal. */
bool rmi_body_receive(const void *data, size_t size, void *download);
/* The body has ended well: verifies it, and moves it into the cache. */
rm_result rmi_body_finish(rmi_download *download);
/* Forgets what has come. */
void rmi_body_discard(rmi_download *download);

#endif
