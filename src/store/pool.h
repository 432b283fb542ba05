/* Pools, and what each version is charged to them. detail.h shares a pool's budget among levels of detail. */
#ifndef RMI_STORE_POOL_H
#define RMI_STORE_POOL_H

#include "store/graph.h"

/* What is to become of the memory that a version is charged for. */
typedef enum rmi_charge_state {
    RMI_CHARGE_LIVE,    /* it stays */
    RMI_CHARGE_CACHED,  /* its resource is on an LRU list, so it can be had by evicting that */
    RMI_CHARGE_PASSING, /* it is retired or dead, or is a draft that will replace other data */
    RMI_CHARGE_STATES
} rmi_charge_state;

/* A version's, made with its first charge. */
struct rmi_charges {
    rmi_charge_state state;
    uint32_t pool_count;  /* it has no charge in the pools from this one on */
    rmi_pool *level_pool; /* NULL if it has no levels of detail */
    size_t *level_bytes;
    uint32_t level_count, level;
    size_t bytes[]; /* by pool, from 0 */
};

/* detail_plan.c: a pass over a pool's wishes, in the order of importance, that gives each its target. */
typedef struct rmi_plan {
    uint64_t number;
    bool running, due;
    bool is_awaited;           /* a wish has been put off for it */
    bool was_short;            /* some targets may be coarser than their wishes */
    size_t available;          /* what it began with */
    size_t left, headroom;     /* bytes yet to be shared out, and how many of those must stay free for moves */
    rmi_heap_node *first, *at; /* the first wish of the importance at hand, and the next to look at */
    bool raised;               /* this round over them has granted something */
} rmi_plan;

struct rmi_pool {
    uint32_t index;
    char *name;
    size_t budget, peak_bytes;
    size_t bytes, bytes_by_state[RMI_CHARGE_STATES];
    rmi_holder_scan holder_scan;

    /* The resources whose level of detail it manages. */
    size_t shown_bytes, wished_bytes, last_bytes; /* sums over them: now, as wished, and at their last levels */
    size_t largest_last;
    rmi_heap wishes;    /* of those that want more than their last level, the most important first */
    rmi_heap to_grow;   /* those whose target is finer than what they show, in the same order */
    rmi_link to_shrink; /* those whose target is coarser */
    rmi_plan plan;
    size_t moves;           /* under way */
    size_t reserved;        /* for the moves whose loaders have yet to choose */
    size_t room_wanted;     /* by the next to grow, which is waiting */
    uint64_t waiting_since; /* the update in which that began */
    size_t retry_below;     /* one gave up for want of room, and is tried again once `bytes` is below this; else 0 */
};

/* Each sets the last error if it returns NULL. */
rmi_pool *rmi_pool_add(rmi_store *store, const char *name, size_t budget);
rmi_pool *rmi_pool_find(rmi_store *store, const char *name);
rmi_pool *rmi_pool_check(rmi_store *store, rm_pool handle);
void rmi_pools_free(rmi_store *store);

static inline size_t rmi_charge_of(const rmi_version *version, const rmi_pool *pool)
{
    return version && version->charges && pool->index < version->charges->pool_count
               ? version->charges->bytes[pool->index]
               : 0;
}

/* Sets what a draft or a current version takes of a pool. False without memory. */
bool rmi_version_charge(rmi_store *store, rmi_version *version, rmi_pool *pool, size_t bytes);
/* Gives a draft its levels, and charges it for one. False without memory. */
bool rmi_version_set_levels(rmi_store *store, rmi_version *version, rmi_pool *pool, const size_t *bytes, uint32_t count,
                            uint32_t level);
/* These two do nothing to a version that has no charges. The second gives them all back. */
void rmi_charges_set_state(rmi_store *store, rmi_version *version, rmi_charge_state state);
void rmi_charges_free(rmi_store *store, rmi_version *version);

#endif
