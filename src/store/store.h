/* The state of the store: all that is known about types and resources. The store never loads, and never runs a
 * callback.
 *
 * One mutex guards the store, the banks and the scheduler. Every function in this folder needs it, unless its comment
 * says otherwise. record.h has a diagram of what a resource is made of. */
#ifndef RMI_STORE_STORE_H
#define RMI_STORE_STORE_H

#include "base/assert.h"
#include "base/big_map.h"
#include "base/heap.h"
#include "base/os/thread.h"
#include "handle/slots.h"
#include "store/readers.h"

#include <resmgr/cache.h>
#include <resmgr/pool.h>
#include <resmgr/type.h>

#define RMI_MAX_RESOURCES 1000000

/* A lane is a set of threads that may run a step. Lane 0 is the main thread, and the next ones are the host's queues.
 */
#define RMI_MAIN_LANE 0u
#define RMI_QUEUES 8u
#define RMI_ANY_LANE RMI_QUEUES
#define RMI_LANES (RMI_QUEUES + 1)

typedef struct rmi_type rmi_type;
typedef struct rmi_resource rmi_resource;
typedef struct rmi_record rmi_record;
typedef struct rmi_version rmi_version;
typedef struct rmi_edge rmi_edge;
typedef struct rmi_dead_data rmi_dead_data;
typedef struct rmi_cycle rmi_cycle;
typedef struct rmi_pool rmi_pool;
typedef struct rmi_charges rmi_charges;
typedef struct rmi_detail rmi_detail;
typedef struct rmi_wish_cache rmi_wish_cache;
typedef struct rmi_observer rmi_observer;
typedef struct rmi_inputs rmi_inputs;
typedef struct rmi_name_index rmi_name_index;
typedef struct rmi_search_entry rmi_search_entry;

/* A list of resources that is linked through their slots. Each number is a slot's index + 1, or 0 for none. */
typedef struct rmi_slot_list {
    uint32_t first, last;
} rmi_slot_list;

/* Each type has these LRU lists for its unreferenced resources, with the least recently used first. */
typedef enum rmi_lru_kind {
    RMI_LRU_USUAL,       /* kept for the type's keep-alive time */
    RMI_LRU_OWN,         /* kept for a time of its own, so it is also in the store's `expiries` */
    RMI_LRU_BRIEF,       /* nobody can ask for it again, so it goes as soon as it may */
    RMI_LRU_OVERDUE,     /* its time is up, but another member of its cycle has time left */
    RMI_LRU_LEFTOVER,    /* its last holder was just evicted, so it is next if more has to go */
    RMI_LRU_FRESH,       /* just released: its keep-alive time starts with the next update */
    RMI_LRU_FRESH_BRIEF, /* the same for one that will be RMI_LRU_BRIEF */
    RMI_LRU_SPARED,      /* the eviction hook vetoed it, so it is no candidate until the next update or trim */
    RMI_LRU_LISTS,
    RMI_LRU_NONE = RMI_LRU_LISTS
} rmi_lru_kind;

/* How far cached_holders.c has looked for the cached resources that keep one type or pool over its budget. */
typedef struct rmi_holder_scan {
    rmi_link *passed;    /* the last of the store's cache.holders that was of no use; NULL at the start */
    size_t passed_count; /* since the start */
    uint64_t started_at; /* the update in which it last began at the start */
} rmi_holder_scan;

typedef enum rmi_search_kind { RMI_QUICK_SEARCH, RMI_LONG_SEARCH, RMI_SEARCH_KINDS } rmi_search_kind;

/* What may be in an orphaned cycle. */
typedef struct rmi_suspects {
    rmi_link resources, versions;
} rmi_suspects;

/* The state of one search for orphaned cycles; cycle_search.c explains it. */
typedef struct rmi_cycle_search {
    rmi_suspects batch, next_batch;
    RMI_ARRAY(rmi_search_entry *) blocks; /* the entries, in blocks so that growing copies none */
    uint32_t start, count; /* entries from `start` on belong to the search under way; equal if there is none */
    uint32_t at;           /* the entry that is being worked on */
    rmi_cycle *forming;    /* the cycle that it has found, while the members join it */
    bool met_old_version;
} rmi_cycle_search;

typedef struct rmi_store {
    /* What the hit path reads. None of it changes often. The stack does, so it has a cache line to itself. */
    rmi_slots slots;
    RMI_ATOMIC(rmi_name_index *) index;
    RMI_ATOMIC(rmi_type *) types[RM_MAX_TYPES + 1]; /* from 1; each is set once, with release order */
    RMI_ATOMIC(rmi_wish_cache *) wish_cache;        /* set once */
    char before_stack[RMI_CACHE_LINE];
    RMI_ATOMIC(uint32_t) stack; /* resources that gained a first reference or lost the last, as index + 1 */
    char after_stack[RMI_CACHE_LINE];

    rmi_mutex mutex;
    struct rmi_vfs *vfs; /* only for the hints in messages */
    rm_allocator allocator;
    uint32_t type_count;
    size_t resource_count;
    rm_stats stats;
    rmi_big_map interned; /* id -> the name's text */
    uint64_t marks;       /* the last value given to any load's mark */
    uint64_t work_done;   /* units of sliced work so far, to bound a step made of several jobs, and for tests */
    rmi_readers readers;
    struct {
        rmi_link unused;    /* sets that are yet to be freed */
        size_t watches;     /* how many resources have one */
        uint64_t closed;    /* counts the sets whose load has ended */
        bool out_of_memory; /* a watch is incomplete, and the scheduler has not said so yet */
    } inputs;
    size_t small; /* cycles and groups of about this size are dealt with in one piece; RMI_SLICE, unless a test lowers
                     it */

    struct { /* name_index.c */
        size_t count;
        rmi_name_index *next; /* the larger table that is being prepared, or NULL */
        uint32_t cleared;     /* its entries below this have been zeroed */
        uint32_t copied;      /* it has the resources whose slots are below this */
    } names;

    struct {                  /* holds.c and review.c */
        rmi_slot_list queue;  /* resources to review, oldest first */
        uint32_t unsorted;    /* taken off the stack, and still newest first */
        rmi_slot_list sorted; /* the part of those that has been reversed so far */
        rmi_link abandoned;   /* destroyed groups that still have members to release */
        bool behind;          /* the last slice ran out of budget */
        bool predates_update; /* what is being reviewed was released before the current update began */
    } review;

    struct { /* orphans.c and cycle_search.c */
        rmi_cycle_search searches[RMI_SEARCH_KINDS];
        size_t search_debt;  /* steps of long searches that later updates have yet to pay for */
        rmi_link unfinished; /* cycles whose members are being cached or revived */
        rmi_cycle *evicting; /* the one that is being evicted, or NULL */
    } cycles;

    struct { /* lru.c and cache.c */
        size_t budget;
        uint32_t keep_ms;
        uint64_t clock_us; /* never runs backwards */
        uint32_t releases; /* numbers the releases, for their order */
        uint64_t vetoes;
        size_t counts[RMI_LRU_LISTS]; /* of resources in each kind of list, over all types */
        rmi_heap expiries;
        rmi_link holders; /* cached resources' versions with dependencies or charges, least recently used first */
    } cache;

    rmi_pool *pools[RM_MAX_POOLS];
    uint32_t pool_count;
    uint64_t details; /* numbers the rmi_details */

    uint32_t retire_updates;
    uint64_t updates;         /* calls of rm_update so far */
    rmi_link retired;         /* replaced versions, oldest first */
    rmi_link unused;          /* versions that have lost their last user, but still hold their dependencies */
    rmi_link dead[RMI_LANES]; /* versions that are ready to be freed, by the lane that must free them */
    rmi_link dead_embedded;   /* the files of destroyed resources, which any lane may free */
    uint32_t dead_compact;    /* the same for compact resources, which are still in their slots, as index + 1 */
    rmi_dead_data *dead_data; /* the same for those whose slots were needed */
    size_t dying;             /* all data that is unused or dead, and not freed yet */
    size_t newly_dead;        /* listed for RMI_ANY_LANE since the scheduler last woke threads */
    uint64_t frees;           /* of data that was once shown */
} rmi_store;

/* Work that grows with the number of resources is done in slices. A function that takes a `budget` spends a unit on
 * each resource or edge, stops at zero, and goes on from there in its next call. This is the budget of one slice. */
#define RMI_SLICE 256

/* Takes one unit from a budget. False if none is left. */
static inline bool rmi_spend(rmi_store *store, size_t *budget)
{
    if (*budget == 0)
        return false;
    --*budget;
    store->work_done++;
    return true;
}

#endif
