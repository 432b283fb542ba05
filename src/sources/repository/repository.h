/* A mounted repository, as its own files see it.
 *
 * Any thread may open a name. If the cache cannot serve it at once, that leaves a fetch and answers RM_PENDING. The
 * rest is the work of the driver: whichever one thread is inside poll, or inside rm_refresh_repository. It checks the
 * index, turns fetches into downloads, and leaves each outcome in its fetch for the next open to take. */
#ifndef RMI_SOURCES_REPOSITORY_H
#define RMI_SOURCES_REPOSITORY_H

#include "base/heap.h"
#include "base/list.h"
#include "base/map.h"
#include "base/os/thread.h"
#include "sources/repository/download/download.h"
#include "sources/repository/site_index.h"

#include <resmgr/source.h>

/* An index that listings can go on reading while a newer one arrives. */
typedef struct rmi_shared_index {
    rmi_site_index index;
    size_t users; /* under the repository's lock */
} rmi_shared_index;

/* A name that somebody waits for. It is freed once it is neither in the map nor with the driver. */
typedef struct rmi_fetch {
    char *name;
    char *urls; /* or NULL */
    uint64_t id;

    /* Under the lock. */
    rmi_heap_node place; /* the rank is its priority, negated */
    rmi_heap *queue;     /* that it is in, or NULL */
    bool wanted;         /* it is in the map */
    bool in_hand;        /* it is queued or running, or its arrival is still to be reported */
    bool settled;        /* the next four are set */
    bool downloaded;     /* its data is fresh from a server */
    uint64_t settled_us;
    rm_result result;
    char *message; /* NULL if there was no memory for it */

    /* The driver's. */
    rmi_download *download;
    bool optional;     /* there is an answer without the server: a cached copy, or "not found" */
    bool has_copy;     /* it is the first of those */
    bool second_try;   /* the index has been checked again for it */
    uint64_t reported; /* bytes */
} rmi_fetch;

/* Keeps sweeps away from a file that is open, or about to be. It is under the repository's lock. */
typedef struct rmi_disk_cache_hold {
    rmi_link link;
    uint64_t id; /* as a fetch of that name has */
    bool spared; /* a sweep would have removed the file */
} rmi_disk_cache_hold;

typedef struct rmi_repository {
    rm_manager *rm;
    rmi_downloader downloader; /* its allocator and cache never change; the rest is the driver's */
    uint64_t max_file_bytes, patience_us, revalidate_us;
    uint32_t connections;
    bool offline, fallback, watch;
    char at[RM_MAX_NAME + 2]; /* the mount point: empty, or ending in '/' */

    /* Under the lock of the manager's list of repositories. */
    struct rmi_repository_list *list;
    struct rmi_repository *next;
    rm_mount mount;
    size_t users;

    /* Under this lock. */
    rmi_mutex lock;
    rmi_condition changed; /* the driver has left */
    bool driving;
    uint64_t fetch_count;                 /* so far, to keep those of one priority in order */
    rmi_map fetches;                      /* by id */
    rmi_heap checks;                      /* optional ones, which don't wait behind downloads */
    rmi_heap queue;                       /* the others */
    rmi_heap arrived;                     /* settled, and to be reported */
    rmi_shared_index *index;              /* NULL if the site has none, or none has come yet */
    uint64_t index_asked, index_answered; /* requests for a check, counted; and how many of them have been met */
    uint64_t index_checked_us;
    rm_result index_result; /* of the last check; RM_PENDING before the first */
    char index_message[1024];
    bool index_changed;       /* to be reported */
    uint64_t silent_until_us; /* the server is not answering, so nothing optional waits for it */
    uint64_t doubted_ms;      /* what a server vouched for until then has to be revalidated */
    bool trim_wanted;
    rmi_link holds;

    /* The driver's. */
    RMI_ARRAY(rmi_fetch *) running;
    rmi_download *index_download;
    uint64_t index_serving; /* index_asked when that began */
    rmi_shared_index *incoming;
    char index_sha256[RMI_SHA256_HEX];
    uint64_t cache_bytes; /* as of the last sweep, and what was downloaded since */
    bool trimmed;
} rmi_repository;

static inline const rm_allocator *rmi_repository_allocator(const rmi_repository *repository)
{
    return &repository->downloader.allocator;
}

/* ---- repository_mount.c ---- */

/* Gives up one use of the repository. It is the source's destroy. */
void rmi_repository_release(void *user);
/* Has the driver take a turn soon, and keeps the last error. */
void rmi_repository_wake(rmi_repository *repository);
/* The repository behind a mount, to be released. */
rmi_repository *rmi_repository_of(rm_manager *rm, rm_mount mount);

/* ---- repository_open.c ---- */

/* What the index and the cache say of a name. */
typedef struct rmi_survey {
    rmi_disk_cache_key key;
    bool has_index, listed;
    uint64_t size; /* these two if it is listed, or has a copy */
    char sha256[RMI_SHA256_HEX];
    char path[RM_MAX_NAME + 1]; /* as the index spells it, or else as it was asked for */
    bool has_copy;              /* the cache has a version that the index does not contradict */
    bool current;               /* and the index or a server vouches for it */
    bool unreadable;            /* it has a record that cannot be read */
    rmi_download_record record;
} rmi_survey;

rm_result rmi_repository_survey(rmi_repository *repository, const char *name, rmi_survey *survey);
/* Fills in find, open, read, close and cancel. */
void rmi_repository_describe_files(rm_source_desc *source);

/* Under the lock. */
void rmi_fetch_push(rmi_heap *queue, rmi_fetch *fetch);
rmi_fetch *rmi_fetch_pop(rmi_heap *queue);
/* Under the lock: the driver is done with it. */
void rmi_fetch_let_go(rmi_repository *repository, rmi_fetch *fetch);

/* ---- repository_index.c ---- */

/* Takes up the index that an earlier run cached. Fails only without memory. */
rm_result rmi_repository_index_restore(rmi_repository *repository);
/* For the driver: starts or carries on a check that was asked for. */
void rmi_repository_index_step(rmi_repository *repository);
/* Under the lock: asks for a check, unless one is under way or the last is younger than age_us. */
void rmi_repository_index_ask(rmi_repository *repository, uint64_t age_us);
/* NULL if there is none. */
rmi_shared_index *rmi_repository_index_acquire(rmi_repository *repository);
void rmi_repository_index_release(rmi_repository *repository, rmi_shared_index *shared);

/* These two under the lock. */
static inline bool rmi_repository_index_awaited(const rmi_repository *repository)
{
    return repository->index_answered < repository->index_asked;
}

static inline bool rmi_server_silent(const rmi_repository *repository)
{
    return rmi_now_us() < repository->silent_until_us;
}

/* ---- repository_fetch.c, for the driver ---- */

/* Carries on the check of the index and each download, and starts what can start. */
void rmi_fetches_step(rmi_repository *repository);
/* Under the lock: a queue whose first fetch can start now, or NULL. */
rmi_heap *rmi_ready_queue(rmi_repository *repository);
void rmi_fetches_end(rmi_repository *repository);
/* Whether the server has had its chance to answer: it is then taken to be silent for a while. */
bool rmi_repository_out_of_patience(rmi_repository *repository, const rmi_download *download);
void rmi_repository_set_silent(rmi_repository *repository, bool silent);

/* ---- repository_driver.c ---- */

uint32_t rmi_repository_poll(const rm_source_poll *poll, void *user);
/* Ends all downloads and fetches, once no other thread uses the repository. */
void rmi_repository_stop(rmi_repository *repository);

/* ---- repository_list.c ---- */

rm_result rmi_repository_list_names(const char *folder, bool (*visit)(const char *name, uint64_t size, void *context),
                                    void *context, void *repository);

#endif
