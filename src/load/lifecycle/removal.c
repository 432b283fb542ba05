/* Taking cached resources out, all under the lock. upkeep/evict.c chooses them, except when the handle table is full.
 */
#include "load/lifecycle/lifecycle.h"
#include "store/cache.h"
#include "store/review.h"

#define FREED_WHEN_FULL 16

static void remove_closed(rmi_scheduler *scheduler, rmi_resource *resource, rm_evict_reason reason)
{
    rmi_store *store = scheduler->store;
    if (rmi_resource_status(resource) == RM_OK) {
        RMI_COUNT(store, rmi_resource_type(store, resource), evictions, 1);
        rmi_event_emit(scheduler, resource, RM_EVENT_EVICTED, RM_OK);
        if (rmi_tracing(&scheduler->tracer))
            rmi_trace_eviction(scheduler, resource, reason);
    }
    rmi_cache_evict(store, resource);
}

/* Evicts a cached resource that is in no cycle, unless it turns out to be in use. */
void rmi_remove_cached(rmi_scheduler *scheduler, rmi_resource *resource, rm_evict_reason reason)
{
    RMI_ASSERT(!rmi_cycle_of(resource));
    if (rmi_cache_close(scheduler->store, resource))
        remove_closed(scheduler, resource, reason);
}

/* Letting go of a member's dependencies is most of the work, so it counts against the budget too. */
static void remove_member(rmi_scheduler *scheduler, rmi_resource *member, size_t *budget)
{
    uint64_t before = scheduler->store->work_done;
    remove_closed(scheduler, member, rmi_cycle_of(member)->reason);
    uint64_t work = scheduler->store->work_done - before;
    *budget -= work < *budget ? (size_t)work : *budget;
}

/* Goes on with the cycle that is being evicted, if there is one, without asking the hook any more. */
void rmi_remove_cycle(rmi_scheduler *scheduler, size_t *budget)
{
    rmi_store *store = scheduler->store;
    for (rmi_cycle *cycle; (cycle = store->cycles.evicting) != NULL && rmi_spend(store, budget);) {
        if (cycle->phase == RMI_CYCLE_ASKING)
            rmi_cycle_set_phase(store, cycle, RMI_CYCLE_CLOSING);
        rmi_resource *member = rmi_cycle_next(cycle);
        if (!member)
            rmi_cycle_set_phase(store, cycle, RMI_CYCLE_DESTROYING);
        else if (cycle->phase == RMI_CYCLE_CLOSING)
            rmi_cache_close(store, member);
        else
            remove_member(scheduler, member, budget);
    }
}

/* False if nothing is cached that may go. */
static bool remove_oldest(rmi_scheduler *scheduler)
{
    rmi_store *store = scheduler->store;
    rmi_resource *oldest;
    if (store->cycles.evicting) {
        rmi_remove_cycle(scheduler, &(size_t){RMI_SLICE});
    } else if (!rmi_cache_oldest(store, &(rmi_cache_filter){.young_unless_finalized = true}, &oldest, 1)) {
        return false;
    } else if (!rmi_cycle_of(oldest)) {
        rmi_remove_cached(scheduler, oldest, RM_EVICT_NO_MEMORY);
    } else {
        rmi_cycle_of(oldest)->reason = RM_EVICT_NO_MEMORY;
        rmi_cycle_set_phase(store, rmi_cycle_of(oldest), RMI_CYCLE_CLOSING);
    }
    return true;
}

/* Evicts the least recently used if the manager is full, on any thread. The caller is in the middle of a request, so
 * this can't let go of the lock to ask the eviction hook. */
void rmi_make_room_for_resource(rmi_scheduler *scheduler)
{
    rmi_store *store = scheduler->store;
    if (store->resource_count < RMI_MAX_RESOURCES)
        return;
    while (store->resource_count > RMI_MAX_RESOURCES - FREED_WHEN_FULL && remove_oldest(scheduler))
        continue;
    if (store->resource_count < RMI_MAX_RESOURCES)
        return;
    /* Nothing was cached, but some may have been released since the last review. */
    rmi_scheduler_drain_all(scheduler);
    while (rmi_store_find_orphans(store, RMI_LONG_SEARCH))
        continue;
    while (store->resource_count >= RMI_MAX_RESOURCES && remove_oldest(scheduler))
        continue;
}
