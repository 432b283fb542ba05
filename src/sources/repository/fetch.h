/* Fetches: the requests that an open could not answer at once, and the queues that they wait in.
 *
 * An open adds a fetch to one of three queues. The driver takes it from there, works on it, and settles it with an
 * outcome. Once that has been reported, the load opens the name again, which takes the outcome and forgets the fetch.
 *
 * Every function here needs the repository's lock. */
#ifndef RMI_SOURCES_FETCH_H
#define RMI_SOURCES_FETCH_H

#include "base/heap.h"
#include "base/map.h"
#include "sources/repository/cache/cached_file.h"
#include "sources/repository/holds.h"

#include <resmgr/source.h>

/* An outcome that nobody comes back for, because the load was released or another mount had the file by then, is
 * forgotten after this long. */
#define RMI_OUTCOME_LIFE_US 60000000u

typedef struct rmi_fetch_outcome {
    rm_result result;  /* RM_OK: use what the cache has */
    bool downloaded;   /* the cached copy is fresh from a server */
    uint64_t verified; /* the rmi_hex_prefix of the hash that the copy was just found to have; or 0 */
} rmi_fetch_outcome;

/* It is freed once it is neither wanted nor with the driver. */
typedef struct rmi_fetch {
    /* These never change. */
    char *name;
    char *urls; /* or NULL */
    rm_id id;   /* of the name */
    uint64_t asked_us;

    /* Under the lock. */
    struct rmi_fetch *next_with_id; /* the same name with other URLs has a fetch of its own */
    rmi_heap_node place;            /* its rank is the priority, negated */
    rmi_heap *queue;                /* the one that it is in; or NULL */
    bool wanted;                    /* it is in the map */
    bool with_driver;               /* it is queued or running, or its arrival has yet to be reported */
    rmi_hold hold;
    bool settled; /* the next four are set */
    rmi_fetch_outcome outcome;
    char *message; /* of a failure; NULL if there was no memory for it */
    uint64_t settled_us;
    rmi_link settled_link;

    /* Only the driver uses these. */
    struct rmi_download *download;
    rmi_cached_file *verifying;
    bool optional; /* it has an answer even without the server: a cached copy, or "not found" */
    bool has_copy; /* that answer is the cached copy */
    uint64_t reported_bytes;
    uint32_t failed_tries;  /* downloads that did not match the index */
    rm_result last_failure; /* of the last of those */
    uint64_t failed_hash;   /* the rmi_hex_prefix of the hash that it expected */
} rmi_fetch;

typedef struct rmi_fetches {
    const rm_allocator *allocator;
    rmi_holds *holds;
    rmi_map by_id;
    uint64_t added;         /* so far; it keeps fetches of equal priority in order */
    rmi_heap checks;        /* optional fetches, which must not wait behind downloads */
    rmi_heap downloads;     /* fetches that need a server */
    rmi_heap verifications; /* large cached files, to be hashed a slice at a time */
    rmi_heap arrived;       /* settled, and yet to be reported */
    rmi_link settled;       /* settled and still wanted, oldest first */
} rmi_fetches;

void rmi_fetches_init(rmi_fetches *fetches, const rm_allocator *allocator, rmi_holds *holds);
/* None may be running. */
void rmi_fetches_free(rmi_fetches *fetches);

/* ---- For opens. id is the rm_hash_name of the request's name ---- */

/* Makes sure that an unsettled fetch exists for the request, adding it to `queue` if need be. RM_PENDING, unless there
 * is no memory. */
rm_result rmi_fetch_request(rmi_fetches *fetches, const rm_file_request *request, rm_id id, rmi_heap *queue);
/* False if the request has no fetch. Otherwise *outcome is its outcome, with RM_PENDING if it has not settled. A
 * failure sets the last error. An outcome is given out only once, so that asking again after a failure tries again. */
bool rmi_fetch_take_outcome(rmi_fetches *fetches, const rm_file_request *request, rm_id id, rmi_fetch_outcome *outcome);
/* Forgets the fetches of a name, whatever their URLs. */
void rmi_fetch_cancel(rmi_fetches *fetches, const char *name, rm_id id);

/* ---- For the driver ---- */

void rmi_fetch_push(rmi_heap *queue, rmi_fetch *fetch);
/* NULL if the queue is empty. */
rmi_fetch *rmi_fetch_pop(rmi_heap *queue);
/* Takes over the message, and queues the fetch to be reported. */
void rmi_fetch_settle(rmi_fetches *fetches, rmi_fetch *fetch, rmi_fetch_outcome outcome, char *message);
/* The driver is done with it, and it may be freed. */
void rmi_fetch_release(rmi_fetches *fetches, rmi_fetch *fetch);
/* Forgets a bounded number of old outcomes. Returns when the next will be old, or RMI_NO_DEADLINE. */
uint64_t rmi_fetches_expire(rmi_fetches *fetches, uint64_t now_us);

#endif
