/* The cache policy: which unreferenced resources go next, and taking them out. load/upkeep/evict.c drives it. */
#ifndef RMI_STORE_CACHE_H
#define RMI_STORE_CACHE_H

#include "store/orphans.h"

/* ---- Keep-alive times. In each, 0 is the default. ---- */

void rmi_cache_set_default_keep(rmi_store *store, uint32_t keep_ms);
/* For one resource that is referenced or held. Fails with RM_ERR_NO_MEMORY. */
rm_result rmi_cache_set_keep(rmi_store *store, rmi_resource *resource, uint32_t keep_ms);

/* Caches a ready resource that was just found unwanted, and may be on an LRU list still. */
void rmi_cache_admit(rmi_store *store, rmi_resource *resource);
/* In an update: starts the keep-alive time of what was released or spared before it began. */
void rmi_cache_start_ageing(rmi_store *store, size_t *budget);
/* Treats the resources on the RMI_LRU_LEFTOVER or RMI_LRU_SPARED lists as just released. */
void rmi_cache_refresh(rmi_store *store, rmi_lru_kind kind, size_t *budget);

/* ---- Candidates. Neither search takes longer for there being more resources. ---- */

/* Which resources an eviction may choose from. */
typedef struct rmi_cache_filter {
    rm_type type;                  /* 0: any */
    const rm_allocator *allocator; /* only types that use it; NULL: any */
    bool dependants;               /* only types with dependencies */
    bool young;                    /* also those that haven't outlived retire_updates yet */
    bool young_unless_finalized;   /* the same, for types that have nothing on a device */
} rmi_cache_filter;

/* Copies out resources whose keep-alive time is up, and returns how many. Each spends a unit, so `out` needs room for
 * as many as the budget has. A cycle is given as its last member to expire. */
size_t rmi_cache_expired(rmi_store *store, rmi_resource **out, size_t *budget);
/* Copies out up to capacity of the least recently used, in that order, and returns how many. */
size_t rmi_cache_oldest(rmi_store *store, const rmi_cache_filter *filter, rmi_resource **out, size_t capacity);

/* ---- Evicting ---- */

/* Keeps a vetoed resource, with all of its cycle, as if it had just been released. */
void rmi_cache_spare(rmi_store *store, rmi_resource *resource);
/* Closes a resource to the hit path, so that it can be evicted. False if it turns out to be in use: it then leaves its
 * LRU list, and its cycle is revived. */
bool rmi_cache_close(rmi_store *store, rmi_resource *resource);
/* Destroys a closed resource. The dependencies that only it held become leftovers. */
void rmi_cache_evict(rmi_store *store, rmi_resource *resource);

#endif
