/* The cache policy: which unreferenced resources go next. */
#ifndef RMI_STORE_CACHE_H
#define RMI_STORE_CACHE_H

#include "store/resource.h"

/* Which resources an eviction may choose from. */
typedef struct rmi_cache_filter {
    rm_type type;                  /* 0: any */
    const rm_allocator *allocator; /* only types that use it; NULL: any */
    bool dependants;               /* only types with dependencies */
    bool young;                    /* also those that haven't outlived retire_updates yet */
    bool young_unless_finalized;   /* the same, for types that have nothing on a device */
} rmi_cache_filter;

/* Puts a resource at the end of RMI_LRU_FRESH or RMI_LRU_SPARED, from wherever it was. */
void rmi_cache_enter(rmi_store *store, rmi_resource *resource, rmi_lru_kind kind);
/* Takes it out of its line, if it is in one. */
void rmi_cache_leave(rmi_store *store, rmi_resource *resource);
/* Starts the age of all in one of those two lines. Outside an update, they count as released in the next one. */
void rmi_cache_stamp(rmi_store *store, rmi_lru_kind kind, bool in_update);
/* Begins an update, some time after the last. */
void rmi_cache_tick(rmi_store *store, uint64_t elapsed_us);
rm_result rmi_cache_set_keep(rmi_store *store, rmi_resource *resource, uint32_t keep_ms);
uint32_t rmi_cache_idle_ms(const rmi_store *store, const rmi_resource *resource);

/* Each copies out up to capacity candidates, and returns how many: those whose time is up, or the least recently used.
 * Neither takes longer for there being more resources. */
size_t rmi_cache_expired(rmi_store *store, rmi_resource **out, size_t capacity);
size_t rmi_cache_oldest(rmi_store *store, const rmi_cache_filter *filter, rmi_resource **out, size_t capacity);

/* Closes a candidate, and all of its ring, to new references, and returns them chained through `newer`, for the caller
 * to destroy. NULL if one of them is in use after all. Either way the candidate has left its line. */
rmi_resource *rmi_cache_condemn(rmi_store *store, rmi_resource *resource);
/* Puts a vetoed resource, and all of its ring, in RMI_LRU_SPARED. */
void rmi_cache_spare(rmi_store *store, rmi_resource *resource);
/* Moves the members of an adrift ring whose time is up to RMI_LRU_OVERDUE, and says whether that is all of them. */
bool rmi_cache_ring_expires(rmi_store *store, rmi_resource *resource);

static inline rmi_resource *rmi_cache_newer(rmi_store *store, const rmi_resource *resource)
{
    return resource->newer ? rmi_resource_at(store, resource->newer - 1) : NULL;
}

#endif
