/* The state of a mounted repository, which the files of this folder share.
 *
 * Any thread may open a name (open.c). If the cache cannot answer at once, the open leaves a fetch (fetch.c) and
 * returns RM_PENDING. Everything else is done by the driver (driver.c), which is whichever one thread is inside the
 * source's poll or inside rm_refresh_repository. It checks the index (index_check.c), runs the fetches (fetch_run.c)
 * and trims the cache (upkeep.c), each in short steps. */
#ifndef RMI_SOURCES_REPOSITORY_H
#define RMI_SOURCES_REPOSITORY_H

#include "base/os/thread.h"
#include "sources/repository/cache/trim.h"
#include "sources/repository/download/download.h"
#include "sources/repository/fetch.h"
#include "sources/repository/index_table.h"

#define RMI_VERIFIED_FILES 256

/* The site's index, and the checks for a newer one. */
typedef struct rmi_index_check {
    /* Under the repository's lock. */
    rmi_index_table *current; /* NULL if the site has none, or none has arrived yet */
    uint64_t asked, answered; /* requests for a check, counted; and how many of them have been met */
    uint64_t refresh_ticket;  /* the value of `asked` that rm_refresh_repository waits for; 0 if there is none */
    uint64_t checked_us;      /* when the last check ended */
    bool in_doubt;            /* the site may have an index after all, so the next open asks again */
    uint32_t futile_rechecks; /* checks caused by a bad file since the index last changed */
    rm_result result;         /* of the last check; RM_PENDING before the first */
    char message[1024];
    struct {
        uint64_t ticket; /* 0 unless the last rm_refresh_repository timed out */
        uint32_t timeout_us;
        uint64_t at_us;
    } timed_out;
    bool report_due; /* the manager is to be told that any file may have changed */

    /* Only the driver uses these. */
    rmi_download *download;
    uint64_t serving;          /* the value of `asked` when that download began */
    rmi_index_table *incoming; /* the index that is being built from it */
    bool incoming_complete;
    char sha256[RMI_SHA256_HEX]; /* of `current`; empty if there is none */
    uint64_t serial;             /* of `current`, if the repository is signed */
    bool unreported;             /* `current` has changed since the manager was last told */
} rmi_index_check;

/* When to trim the cache. Sizes are footprints. Only the driver uses this. */
typedef struct rmi_cache_upkeep {
    rmi_trim trim;
    bool trimmed;           /* a trim has run to its end */
    bool downloaded;        /* this mount has added something */
    uint64_t measured;      /* what the last trim left in the folder */
    uint64_t added;         /* by this mount, since the latest trim began */
    uint64_t added_earlier; /* between the last trim's beginning and that of the one under way */
} rmi_cache_upkeep;

typedef struct rmi_repository {
    /* These never change after mounting. */
    rm_manager *rm;
    uint64_t max_file_bytes, patience_us, revalidate_us;
    bool offline, watch;
    bool is_signed; /* it serves only what an index lists that public_key has signed */
    rmi_public_key public_key;
    bool fallback;                                   /* it ranks below all local mounts */
    char at[RM_MAX_NAME + 2], root[RM_MAX_NAME + 2]; /* of the mount: each is composed, and empty or ending in '/' */

    rmi_downloader downloader; /* any thread may read its allocator, cache and settings; the rest is the driver's */
    rmi_index_check index;

    /* Under the registry's lock. */
    struct rmi_repository_registry *registry;
    struct rmi_repository *next;
    rm_mount mount;
    size_t users;

    /* Under this lock, which is never held while the manager is called or a file is read. */
    rmi_mutex lock;
    rmi_condition driver_left;
    bool driving;
    rmi_fetches fetches;
    rmi_holds holds;
    uint64_t silent_until_us; /* the server is not answering, so until then no optional fetch waits for it */
    uint64_t refreshed_ms;    /* an unlisted copy that was last confirmed before this time must be revalidated */
    rmi_map opened_by_url;    /* name id -> rm_file_info of the copy from the name's own URL that was opened last */
    /* The rmi_file_status.stamp that a large file had after it was verified, by its name id. While the stamp stays
     * the same, the file is not hashed again. Two files may evict each other. */
    uint64_t verified_stamps[RMI_VERIFIED_FILES];

    /* Only the driver uses these. */
    RMI_ARRAY(rmi_fetch *) running; /* the fetches that have a download */
    rmi_cache_upkeep upkeep;
} rmi_repository;

static inline const rm_allocator *rmi_repository_allocator(const rmi_repository *repository)
{
    return &repository->downloader.allocator;
}

/* Needs the lock. */
static inline bool rmi_server_silent(const rmi_repository *repository)
{
    return rmi_now_us() < repository->silent_until_us;
}

#endif
