/* Finding memory for loads whose type's allocator had none, by evicting on the main thread. */
#include "load/upkeep/evict.h"
#include "store/review.h"

static rm_load *first_starved(rmi_scheduler *scheduler)
{
    rmi_link *starved = &scheduler->queues.starved;
    return rmi_list_empty(starved) ? NULL : RMI_ITEM(starved->next, rm_load, queue.link);
}

/* A wait can't let updates pass, so it also takes what was only just released, unless a device may still be using it.
 */
static rmi_cache_filter own_allocator(const rm_load *load, bool in_wait)
{
    return (rmi_cache_filter){.allocator = rmi_type_allocator(load->type, load->request.unique),
                              .young_unless_finalized = in_wait};
}

/* Evicts one batch towards the shortfall. False if there was no candidate. Unlocks. */
static bool evict_some(rmi_scheduler *scheduler, const rmi_cache_filter *filter)
{
    size_t *shortfall = &scheduler->eviction.shortfall;
    rmi_eviction eviction = {RM_EVICT_NO_MEMORY, *shortfall};
    bool found = rmi_evict_finish(scheduler, &eviction) || rmi_evict_oldest(scheduler, filter, &eviction);
    *shortfall = found && eviction.bytes < *shortfall ? *shortfall - eviction.bytes : 0;
    return found;
}

/* Begins to evict for a load. False if there is no candidate, and the lock was then held throughout. */
static bool evict_for(rm_load *load, bool in_wait)
{
    rmi_scheduler *scheduler = load->scheduler;
    rmi_cache_filter filter = own_allocator(load, in_wait);
    scheduler->eviction.shortfall = load->attempt.memory.wanted;
    if (evict_some(scheduler, &filter))
        return true;
    /* The memory may be held by cached dependants of other types. */
    filter = (rmi_cache_filter){.dependants = true, .young_unless_finalized = in_wait};
    return rmi_evict_oldest(scheduler, &filter, &(rmi_eviction){RM_EVICT_NO_MEMORY, 1});
}

/* Whether a later update could evict or free something that this one may not. */
static bool has_hope(const rm_load *load)
{
    rmi_store *store = load->scheduler->store;
    rmi_cache_filter own = own_allocator(load, false), dependants = {.dependants = true, .young = true};
    own.young = true;
    rmi_resource *one;
    return !load->attempt.memory.was_vetoed &&
           (!rmi_list_empty(&store->retired) || rmi_cache_oldest(store, &own, &one, 1) ||
            rmi_cache_oldest(store, &dependants, &one, 1));
}

/* One step of freeing, on any lane that this thread serves. */
static bool free_here(rmi_scheduler *scheduler)
{
    for (uint32_t lane = 0; lane < RMI_LANES; lane++) {
        if (rmi_scheduler_on_lane(scheduler, lane) && rmi_scheduler_free_step(scheduler, lane))
            return true;
    }
    return false;
}

/* Once what was evicted has been freed: tries the load again, evicts more for it, or gives up. False if it must wait.
 */
static bool judge(rm_load *load, bool in_wait)
{
    rmi_scheduler *scheduler = load->scheduler;
    if (load->attempt.memory.frees_seen != scheduler->store->frees) {
        load->attempt.error = RM_OK;
        rmi_enqueue(load, RMI_ANY_LANE);
        return true;
    }
    if (evict_for(load, in_wait))
        return true;
    if (!in_wait && has_hope(load))
        return false;
    rmi_load_end_in_failure(load);
    rmi_scheduler_drain(scheduler);
    return true;
}

static bool relieve(rm_load *load, bool in_wait)
{
    rmi_scheduler *scheduler = load->scheduler;
    if (scheduler->eviction.shortfall > 0 || scheduler->store->cycles.evicting) {
        rmi_cache_filter filter = own_allocator(load, in_wait);
        evict_some(scheduler, &filter);
        return true;
    }
    return scheduler->store->dying ? in_wait && free_here(scheduler) : judge(load, in_wait);
}

bool rmi_scheduler_relieve_starved(rmi_scheduler *scheduler, bool in_wait)
{
    rmi_store *store = scheduler->store;
    if (!first_starved(scheduler)) {
        scheduler->eviction.shortfall = 0;
        return false;
    }
    rmi_scheduler_drain(scheduler);
    if (rmi_review_is_behind(store) || rmi_store_find_orphans(store, RMI_LONG_SEARCH) || !first_starved(scheduler))
        return true;
    uint64_t order = first_starved(scheduler)->queue.node.order, vetoes = store->cache.vetoes;
    bool worked = relieve(first_starved(scheduler), in_wait);
    /* The hook ran without the lock, so the load may have been cancelled. */
    rm_load *load = first_starved(scheduler);
    if (load && load->queue.node.order == order && store->cache.vetoes != vetoes)
        load->attempt.memory.was_vetoed = true;
    return worked;
}
