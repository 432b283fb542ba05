/* Levels of detail: each resource's wish, the target that its pool can afford, and the move that takes it there.
 *
 * This file keeps the pool's sums and queues in step with the resources. detail_plan.h decides on targets and moves. */
#ifndef RMI_STORE_DETAIL_H
#define RMI_STORE_DETAIL_H

#include "store/pool.h"

typedef enum rmi_move { RMI_NO_MOVE, RMI_GROW, RMI_SHRINK } rmi_move;

struct rmi_detail {
    rmi_resource *resource;
    uint32_t wish; /* as the game gave it; UINT32_MAX until then */
    int importance;
    uint64_t order; /* among equally important ones, the older goes first */

    /* While its pool manages it: it shows data with levels, is in use, and can be moved. Else `pool` is NULL. */
    rmi_pool *pool;
    const size_t *bytes;                          /* its current version's, by level */
    uint32_t shown, wanted, last;                 /* levels */
    size_t shown_bytes, wished_bytes, last_bytes; /* what it adds to the pool's sums */
    uint32_t target;
    rmi_heap_node in_wishes; /* if wanted < last */
    rmi_move queued;         /* which of the pool's queues it is in */
    rmi_heap_node in_grow;
    rmi_link in_shrink;

    /* In the plan with this number, it has been granted this level so far. */
    uint64_t plan;
    uint32_t granted;
    bool is_final;

    struct {
        rmi_move kind; /* RMI_NO_MOVE once the load has ended, or has become an ordinary reload */
        rmi_pool *pool;
        uint32_t level;
        size_t reserved;
    } move;
    rmi_version *previous; /* pinned for the load that has asked for it */
    rmi_move failed;       /* the direction that is not tried again */
    uint64_t grown_at;     /* the update in which it last began to grow */
    uint64_t rests_until;  /* it doesn't grow before this update */
    uint8_t reversals;     /* shrinks that came soon after a growth, in a row */
};

/* The wishes that were last given, by slot, so that repeating one needs no lock. Each page is set once. */
struct rmi_wish_cache {
    RMI_ATOMIC(RMI_ATOMIC(uint64_t) *) pages[RMI_MAX_CHUNKS];
};

/* Never 0. */
static inline uint64_t rmi_wish_word(rm_handle handle, uint32_t level, int importance)
{
    uint64_t clamped = level < RM_MAX_DETAIL_LEVELS ? level : RM_MAX_DETAIL_LEVELS;
    return (uint64_t)rm_handle_magic(handle) << 48 | clamped << 32 | (uint32_t)importance;
}

/* NULL if its page doesn't exist. Needs no lock. */
static inline RMI_ATOMIC(uint64_t) * rmi_cached_wish(rmi_store *store, uint32_t index)
{
    rmi_wish_cache *cache = rmi_atomic_load_acquire(&store->wish_cache);
    RMI_ATOMIC(uint64_t) *page = cache ? rmi_atomic_load_acquire(&cache->pages[index / RMI_CHUNK_SLOTS]) : NULL;
    return page ? &page[index % RMI_CHUNK_SLOTS] : NULL;
}

/* The record of a resource with links, which is made if need be. NULL without memory. */
rmi_detail *rmi_detail_of(rmi_store *store, rmi_resource *resource);
/* For a resource that is being destroyed, and has no version any more. */
void rmi_detail_free(rmi_store *store, rmi_resource_links *links);
void rmi_wish_cache_free(rmi_store *store);

void rmi_detail_set_wish(rmi_store *store, rmi_detail *detail, uint32_t level, int importance);
/* Takes a resource with links out of its pool's sums and queues, before its current version goes. */
void rmi_detail_withdraw(const rmi_resource_links *links);
/* Brings them up to date, after a change of its current version, its charges, its load, or whether it is cached. */
void rmi_detail_refresh(rmi_store *store, const rmi_resource *resource);
/* Sets the target of a managed resource, and queues it for a move if it needs one. */
void rmi_detail_set_target(rmi_detail *detail, uint32_t level);
void rmi_detail_dequeue(rmi_detail *detail);

/* The bytes that moves may fill: the budget, less some room for the last levels of resources that are yet to come. */
size_t rmi_pool_ceiling(const rmi_pool *pool);
/* The part of that ceiling which is left for the resources with levels of detail. */
size_t rmi_pool_available(const rmi_pool *pool);
/* Whether that is too little for all their wishes. */
bool rmi_pool_is_short(const rmi_pool *pool);

#endif
