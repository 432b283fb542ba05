/* The steps of an eviction that starved.c shares. */
#ifndef RMI_LOAD_EVICT_H
#define RMI_LOAD_EVICT_H

#include "load/upkeep/upkeep.h"
#include "store/cache.h"

typedef struct rmi_eviction {
    rm_evict_reason reason; /* 0: the hook isn't asked */
    size_t goal;            /* bytes */
    size_t bytes, count;    /* freed so far */
} rmi_eviction;

/* Does a slice of what an earlier step began, such as evicting a large cycle, and says whether there was any. Nothing
 * else should be chosen until there is none. Unlocks. */
bool rmi_evict_finish(rmi_scheduler *scheduler, rmi_eviction *eviction);
/* Evicts some of the least recently used, up to the goal. False if there are none. Unlocks. */
bool rmi_evict_oldest(rmi_scheduler *scheduler, const rmi_cache_filter *filter, rmi_eviction *eviction);

#endif
