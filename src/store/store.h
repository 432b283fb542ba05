/* The store: what is known of every type and resource. It never loads, and never runs a callback.
 *
 * One mutex guards the store, the banks and the scheduler. Every function of this folder needs it, unless it says
 * otherwise; hit.h has those that do without. */
#ifndef RMI_STORE_STORE_H
#define RMI_STORE_STORE_H

#include "base/heap.h"
#include "base/map.h"
#include "base/os/thread.h"
#include "handle/slots.h"

#include <resmgr/cache.h>
#include <resmgr/type.h>

#define RMI_MAX_RESOURCES 1000000
#define RMI_MAX_UNLOADERS 8

/* A lane is a set of threads that may run a step. Lane 0 is the main thread, and the next ones the host's queues. */
#define RMI_MAIN_LANE 0u
#define RMI_QUEUES 8u
#define RMI_ANY_LANE RMI_QUEUES
#define RMI_LANES (RMI_QUEUES + 1)

typedef struct rmi_resource rmi_resource;
typedef struct rmi_record rmi_record;
typedef struct rmi_version rmi_version;
typedef struct rmi_edge rmi_edge;
typedef struct rmi_trail rmi_trail;
typedef struct rmi_name_index rmi_name_index;

typedef struct rmi_unloader {
    void (*unload)(void *data, void *user);
    void *user;
    bool main_thread;
} rmi_unloader;

/* Unreferenced resources, oldest first, linked through their slots by index + 1. */
typedef struct rmi_slot_list {
    uint32_t first, last;
} rmi_slot_list;

/* Which line a resource stands in. All in one line age alike, so only its first needs a look. */
typedef enum rmi_lru_kind {
    RMI_LRU_USUAL,   /* its type's: kept for the type's time */
    RMI_LRU_OWN,     /* its type's: kept for a time of its own, and so also in the store's expiries */
    RMI_LRU_BRIEF,   /* its type's: nobody can ask for it again, so it goes as soon as it may */
    RMI_LRU_OVERDUE, /* its type's: its time is up, but not that of another in its ring */
    RMI_LRU_LISTS,
    RMI_LRU_FRESH = RMI_LRU_LISTS, /* the store's: its age doesn't count yet */
    RMI_LRU_SPARED,                /* the store's: vetoed, and out of reach until the eviction at hand is over */
    RMI_LRU_NONE
} rmi_lru_kind;

typedef struct rmi_type {
    rm_type id;
    rm_type_desc desc; /* with its own name, and its allocators filled in; only budget and keep_ms ever change */
    bool own_allocator, own_unique_allocator;
    bool has_dependencies; /* one of its resources has had some */
    const void *loading_placeholder, *failed_placeholder;
    rmi_slot_pool pool;
    rmi_slot_list lru[RMI_LRU_LISTS];
    rmi_link finalized; /* the versions that await dispose */
    rm_stats stats;
    rmi_unloader unloaders[RMI_MAX_UNLOADERS]; /* those that its plain resources name */
    uint8_t unloader_count;
} rmi_type;

typedef struct rmi_orphans_step rmi_orphans_step;

typedef struct rmi_store {
    /* What the hit path reads. None of it changes often, and the stack, which does, has a cache line of its own. */
    rmi_slots slots;
    RMI_ATOMIC(rmi_name_index *) index;
    RMI_ATOMIC(rmi_type *) types[RM_MAX_TYPES + 1]; /* from 1; each is set once, with release */
    char before_stack[RMI_SLOT_SIZE];
    RMI_ATOMIC(uint32_t) stack; /* resources whose references rose from or fell to zero, as index + 1 */
    char after_stack[RMI_SLOT_SIZE];

    rmi_mutex mutex;
    rm_allocator allocator;
    uint32_t type_count;
    size_t resource_count, indexed_count;
    rm_stats stats;
    rmi_map interned; /* id -> the name's text */

    rmi_slot_list touched;     /* resources to review, linked through next_touched */
    rmi_link suspects;         /* resources that may be held only by a ring */
    rmi_link suspect_versions; /* the same for versions that were replaced */
    rmi_link worklist;         /* in place of recursion; empty between calls */
    RMI_ARRAY(rmi_orphans_step) ring_search;
    uint64_t ring_pause;     /* updates until the next search */
    uint64_t marks;          /* the last value given to any resource's mark */
    uint64_t status_changes; /* how often any resource was given a status, even the same one by a reload */
    rmi_link trails;         /* each after its cause */
    rmi_map watches;         /* a choice's id -> one of the rmi_watch on it */

    size_t budget;
    uint32_t keep_ms, retire_updates;
    uint64_t updates;        /* calls of rm_update so far */
    uint64_t clock_us;       /* the cache's time, which never runs backwards */
    uint32_t releases;       /* numbers the resources as they start to age */
    uint32_t early_releases; /* the last of those, numbered since the last update and not in it */
    rmi_slot_list fresh, spared;
    rmi_heap expiries;

    rmi_link retired;         /* replaced versions, oldest first */
    rmi_link dead[RMI_LANES]; /* versions that nothing uses, by the lane that must free them */
    rmi_record *dead_compact; /* the same for plain resources, which any lane may free */
    size_t dying;             /* dead data that is not freed yet, whether listed or not */
    size_t newly_dead;        /* listed for any lane since the scheduler last looked */
    uint64_t frees;           /* of data that was once shown */
} rmi_store;

/* The store starts zeroed, and is empty of resources when it is freed. Neither needs the lock. */
void rmi_store_init(rmi_store *store, const rm_allocator *allocator, const rm_config *config);
void rmi_store_free(rmi_store *store);

/* As rm_set_keep_ms. */
rm_result rmi_store_set_keep(rmi_store *store, rm_type type, uint32_t keep_ms);

rm_type rmi_type_add(rmi_store *store, const rm_type_desc *desc);
/* 0 if there is none. Needs no lock, and sets no error. */
rm_type rmi_type_find(rmi_store *store, const char *name);

/* NULL for a type that doesn't exist. Needs no lock. */
static inline rmi_type *rmi_type_at(rmi_store *store, rm_type type)
{
    return type <= RM_MAX_TYPES ? rmi_atomic_load_acquire(&store->types[type]) : NULL;
}

/* The same, but NULL sets the last error. */
rmi_type *rmi_type_check(rmi_store *store, rm_type type);
/* Whether a type is `base` or derives from it. Needs no lock. */
bool rmi_type_is(rmi_store *store, rm_type type, rm_type base);

/* Where rm_load_alloc takes a resource's memory. */
static inline const rm_allocator *rmi_type_allocator(const rmi_type *type, bool unique)
{
    return unique ? &type->desc.unique_allocator : &type->desc.allocator;
}

/* Changes one figure of a type's statistics and of the totals alike. */
#define RMI_COUNT(store, type, figure, change) ((type)->stats.figure += (change), (store)->stats.figure += (change))

rm_id rmi_intern(rmi_store *store, const char *name);
/* The text that was interned, URLs included; it lives as long as the store. Fails with RM_ERR_NOT_FOUND. */
const char *rmi_interned_name(rmi_store *store, rm_id id);

#endif
