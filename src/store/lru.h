/* The LRU lists that cached resources wait on, and the record of when each was last in use. */
#ifndef RMI_STORE_LRU_H
#define RMI_STORE_LRU_H

#include "store/graph.h"

/* Ages are differences of 32-bit milliseconds, so a keep-alive time and one step of the clock must fit 32 bits
 * together. */
#define RMI_LONGEST_MS (UINT32_MAX / 2)

/* When a resource was last in use: a copy of its `released` fields. */
typedef struct rmi_last_use {
    uint16_t update;
    uint32_t ms, order;
} rmi_last_use;

static inline rmi_last_use rmi_last_use_of(const rmi_resource *resource)
{
    const rmi_record *record = rmi_record_of(resource);
    return (rmi_last_use){record->released_update, record->released_ms, record->released_order};
}

static inline void rmi_set_last_use(rmi_resource *resource, rmi_last_use use)
{
    rmi_record *record = rmi_record_of(resource);
    record->released_update = use.update;
    record->released_ms = use.ms;
    record->released_order = use.order;
}

static inline uint32_t rmi_cache_now_ms(const rmi_store *store)
{
    return (uint32_t)(store->cache.clock_us / 1000);
}

static inline uint32_t rmi_cache_idle_ms(const rmi_store *store, const rmi_resource *resource)
{
    return rmi_cache_now_ms(store) - rmi_record_of(resource)->released_ms;
}

/* How many updates have begun since a use. A use counts towards the update that follows it. */
static inline uint16_t rmi_updates_since(const rmi_store *store, rmi_last_use use)
{
    return (uint16_t)(store->updates + 1 - use.update);
}

/* Whether it has not outlived retire_updates yet, so that a GPU may still be reading it. */
static inline bool rmi_is_young(const rmi_store *store, const rmi_resource *resource)
{
    return rmi_updates_since(store, rmi_last_use_of(resource)) <= store->retire_updates;
}

static inline bool rmi_is_older(const rmi_store *store, const rmi_resource *a, const rmi_resource *b)
{
    return store->cache.releases - rmi_record_of(a)->released_order >
           store->cache.releases - rmi_record_of(b)->released_order;
}

/* A use that ends now. */
static inline rmi_last_use rmi_use_now(rmi_store *store)
{
    uint64_t update = store->review.predates_update ? store->updates : store->updates + 1;
    return (rmi_last_use){(uint16_t)update, rmi_cache_now_ms(store), store->cache.releases++};
}

rmi_last_use rmi_later_use(const rmi_store *store, rmi_last_use a, rmi_last_use b);
/* A keep-alive setting in milliseconds, with RM_KEEP_NONE and RM_FOREVER turned into numbers. */
int64_t rmi_keep_time(uint32_t keep_ms);

/* Takes a current version off the store's cache.holders, if it is there. Its owner is not both lean and held. */
void rmi_leave_cached_holders(rmi_store *store, rmi_version *version);
/* Starts to fetch what taking a resource off its list will write to. */
void rmi_lru_prefetch(rmi_store *store, const rmi_resource *resource);
/* Takes a resource off its list, if it is on one. */
void rmi_lru_leave(rmi_store *store, rmi_resource *resource);
/* Puts it on a list, from wherever it was. For RMI_LRU_FRESH, this picks RMI_LRU_FRESH_BRIEF where that applies. */
void rmi_lru_enter(rmi_store *store, rmi_resource *resource, rmi_lru_kind kind);
/* The same for one that is on a list already, and keeps its place among the cached holders. */
void rmi_lru_move(rmi_store *store, rmi_resource *resource, rmi_lru_kind kind);

#endif
