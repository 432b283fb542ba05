/* Evicting, on the main thread: by age, by budget, on request, and for loads that have run out of memory. */
#include "load/upkeep/upkeep.h"
#include "store/cache.h"

#include <string.h>

#define CANDIDATES 32 /* looked at in one step */

typedef struct eviction {
    rm_evict_reason reason; /* 0: the hook isn't asked */
    size_t goal;            /* bytes */
    size_t bytes, count;    /* freed so far */
} eviction;

static void evict_one(rmi_scheduler *scheduler, rmi_resource *candidate, eviction *e)
{
    rmi_store *store = scheduler->store;
    size_t bytes_before = store->stats.bytes;
    for (rmi_resource *resource = rmi_cache_condemn(store, candidate), *next; resource; resource = next) {
        next = rmi_cache_newer(store, resource);
        if (rmi_resource_status(resource) == RM_OK) {
            RMI_COUNT(store, rmi_resource_type(store, resource), evictions, 1);
            rmi_event_emit(scheduler, resource, RM_EVENT_EVICTED, RM_OK);
            if (rmi_tracing(&scheduler->tracer))
                rmi_trace_eviction(scheduler, resource, e->reason);
        }
        rmi_resource_destroy(store, resource);
        e->count++;
    }
    e->bytes += bytes_before - store->stats.bytes;
}

/* The hook runs without the lock, so another thread may destroy a candidate meanwhile. It is given copies of the names.
 */
static void ask_hook(rmi_scheduler *scheduler, rm_eviction *candidates, size_t count, rm_evict_reason reason)
{
    rm_eviction_hook hook = scheduler->eviction.hook;
    void *user = scheduler->eviction.user;
    if (!hook || !count || !reason)
        return;
    char names[CANDIDATES * (RM_MAX_NAME + 1)], *next = names;
    for (size_t i = 0; i < count; i++) {
        size_t size = strlen(candidates[i].name) + 1;
        candidates[i].name = memcpy(next, candidates[i].name, size);
        next += size;
    }
    rmi_callback callback;
    rmi_callback_begin(scheduler, &callback, RMI_LOAD_CALLBACK);
    hook(candidates, count, reason, user);
    rmi_callback_end(scheduler, &callback);
    for (size_t i = 0; i < count; i++)
        candidates[i].name = NULL;
}

/* NULL if it was acquired while the hook ran, or has gone with its ring. */
static rmi_resource *still_in_line(rmi_store *store, const rm_eviction *candidate)
{
    rmi_resource *resource = rmi_resource_find(store, candidate->handle);
    return resource && resource->record->lru < RMI_LRU_LISTS ? resource : NULL;
}

static rm_eviction candidate_for(rmi_store *store, rmi_resource *resource)
{
    return (rm_eviction){rmi_resource_handle(resource), rmi_atomic_load_relaxed(&resource->type),
                         resource->record->name, rmi_resource_bytes(resource), rmi_cache_idle_ms(store, resource)};
}

/* These vetoes come first, or an earlier candidate would take the vetoed one along. */
static void spare_rings(rmi_store *store, const rm_eviction *candidates, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        rmi_resource *resource = candidates[i].veto ? still_in_line(store, &candidates[i]) : NULL;
        if (resource && (resource->record->flags & RMI_ORPHANED))
            rmi_cache_spare(store, resource);
    }
}

static bool is_among(rmi_resource *resource, const rm_eviction *candidates, size_t count)
{
    while (count && !rm_handle_equal(candidates[count - 1].handle, rmi_resource_handle(resource)))
        count--;
    return count > 0;
}

/* A ring goes as one, so the hook is shown the members that it has not seen yet. Says whether the ring may still go.
 * While one member stays in line, the ring has not changed. */
static bool ask_about_ring(rmi_scheduler *scheduler, rmi_resource *first, const rm_eviction *seen, size_t seen_count,
                           rm_evict_reason reason)
{
    rmi_store *store = scheduler->store;
    rm_eviction witness = candidate_for(store, first), others[CANDIDATES];
    for (rmi_resource *member = rmi_orphans_next(first); member != first;) {
        size_t count = 0;
        for (; member != first && count < CANDIDATES; member = rmi_orphans_next(member)) {
            if (!is_among(member, seen, seen_count))
                others[count++] = candidate_for(store, member);
        }
        ask_hook(scheduler, others, count, reason);
        spare_rings(store, others, count);
        if (!still_in_line(store, &witness))
            return false;
    }
    return true;
}

/* Evicts candidates until the goal is met, and says whether there were any. */
static bool evict_among(rmi_scheduler *scheduler, rmi_resource **resources, size_t count, eviction *e)
{
    rmi_store *store = scheduler->store;
    rm_eviction candidates[CANDIDATES];
    for (size_t i = 0; i < count; i++)
        candidates[i] = candidate_for(store, resources[i]);
    ask_hook(scheduler, candidates, count, e->reason);
    spare_rings(store, candidates, count);
    for (size_t i = 0; i < count && e->bytes < e->goal; i++) {
        rmi_resource *resource = still_in_line(store, &candidates[i]);
        if (!resource)
            continue;
        if (candidates[i].veto)
            rmi_cache_spare(store, resource);
        else if (!(resource->record->flags & RMI_ORPHANED) ||
                 ((e->reason != RM_EVICT_AGE || rmi_cache_ring_expires(store, resource)) &&
                  ask_about_ring(scheduler, resource, candidates, count, e->reason)))
            evict_one(scheduler, resource, e);
    }
    return count > 0;
}

static bool evict_oldest(rmi_scheduler *scheduler, const rmi_cache_filter *filter, eviction *e)
{
    rmi_resource *resources[CANDIDATES];
    return evict_among(scheduler, resources, rmi_cache_oldest(scheduler->store, filter, resources, CANDIDATES), e);
}

static bool evict_over_budget(rmi_scheduler *scheduler, rm_type type, size_t bytes, size_t budget)
{
    eviction e = {RM_EVICT_BUDGET, bytes - budget};
    return budget && bytes > budget && evict_oldest(scheduler, &(rmi_cache_filter){.type = type}, &e);
}

bool rmi_scheduler_evict_step(rmi_scheduler *scheduler)
{
    rmi_store *store = scheduler->store;
    rmi_resource *expired[CANDIDATES];
    if (evict_among(scheduler, expired, rmi_cache_expired(store, expired, CANDIDATES),
                    &(eviction){RM_EVICT_AGE, SIZE_MAX}))
        return true;
    for (rm_type id = 1; id <= store->type_count; id++) {
        const rmi_type *type = rmi_type_at(store, id);
        if (evict_over_budget(scheduler, id, type->stats.bytes, type->desc.budget))
            return true;
    }
    return evict_over_budget(scheduler, 0, store->stats.bytes, store->budget);
}

/* Lines up all that has just become unreferenced. */
static void catch_up(rmi_scheduler *scheduler)
{
    rmi_scheduler_drain(scheduler);
    rmi_orphans_find(scheduler->store);
    rmi_cache_stamp(scheduler->store, RMI_LRU_FRESH, false);
}

/* Evicts at once until the goal is met, going on with what the evicted ones held. */
static void evict_now(rmi_scheduler *scheduler, const rmi_cache_filter *filter, eviction *e)
{
    do
        catch_up(scheduler);
    while (e->bytes < e->goal && evict_oldest(scheduler, filter, e));
}

static void evict_on_request(rmi_scheduler *scheduler, eviction *e)
{
    rmi_cache_stamp(scheduler->store, RMI_LRU_SPARED, false);
    for (bool freed = true; freed;) {
        freed = false;
        evict_now(scheduler, &(rmi_cache_filter){.young = true}, e);
        /* An unload may release what its data had acquired, which can then go too. */
        while (rmi_scheduler_free_step(scheduler, RMI_MAIN_LANE) ||
               (!rmi_scheduler_has_workers(scheduler) && rmi_scheduler_free_step(scheduler, RMI_ANY_LANE)))
            freed = true;
    }
    rmi_buffers_free(scheduler);
}

size_t rmi_scheduler_collect(rmi_scheduler *scheduler)
{
    eviction e = {.goal = SIZE_MAX};
    evict_on_request(scheduler, &e);
    return e.count;
}

size_t rmi_scheduler_trim(rmi_scheduler *scheduler, size_t bytes)
{
    eviction e = {RM_EVICT_TRIM, bytes};
    evict_on_request(scheduler, &e);
    return e.bytes;
}

/* Evicts for a starved load, and says whether anything went. A wait can't let updates pass, so it also takes what was
 * only just released, unless a device may still be using it. */
static bool evict_for(rm_load *load, bool in_wait)
{
    rmi_scheduler *scheduler = load->scheduler;
    rmi_cache_filter filter = {.allocator = rmi_type_allocator(load->type, load->request.unique),
                               .young_unless_finalized = in_wait};
    eviction e = {RM_EVICT_NO_MEMORY, load->attempt.memory.wanted};
    evict_now(scheduler, &filter, &e);
    if (e.count)
        return true;
    /* The memory may be held by cached dependants of other types. */
    filter = (rmi_cache_filter){.dependants = true, .young_unless_finalized = in_wait};
    e.goal = 1;
    evict_now(scheduler, &filter, &e);
    return e.count > 0;
}

/* Whether a later update could evict or free something that this one may not. */
static bool has_hope(rm_load *load)
{
    rmi_store *store = load->scheduler->store;
    rmi_cache_filter own = {.allocator = rmi_type_allocator(load->type, load->request.unique), .young = true};
    rmi_cache_filter dependants = {.dependants = true, .young = true};
    rmi_resource *one;
    return !load->attempt.memory.was_vetoed &&
           (!rmi_list_empty(&store->retired) || rmi_cache_oldest(store, &own, &one, 1) ||
            rmi_cache_oldest(store, &dependants, &one, 1));
}

static rm_load *first_starved(rmi_scheduler *scheduler)
{
    return rmi_list_empty(&scheduler->queues.starved) ? NULL
                                                      : RMI_ITEM(scheduler->queues.starved.next, rm_load, queue.link);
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

bool rmi_scheduler_relieve_starved(rmi_scheduler *scheduler, bool in_wait)
{
    rmi_store *store = scheduler->store;
    if (!first_starved(scheduler))
        return false;
    catch_up(scheduler);
    rm_load *load = first_starved(scheduler);
    if (!load)
        return true;
    /* What has been evicted must be freed before anything can be judged. */
    if (store->dying)
        return in_wait && free_here(scheduler);
    if (load->attempt.memory.frees_seen != store->frees) {
        load->attempt.error = RM_OK;
        rmi_enqueue(load, RMI_ANY_LANE);
        return true;
    }

    uint64_t order = load->queue.node.order;
    uint32_t spared = store->spared.last;
    if (evict_for(load, in_wait))
        return true;
    /* The hook ran without the lock, so the load may have been cancelled. */
    load = first_starved(scheduler);
    if (!load || load->queue.node.order != order)
        return true;
    load->attempt.memory.was_vetoed |= store->spared.last != spared;
    if (!in_wait && has_hope(load))
        return false;
    rmi_load_end_in_failure(load);
    rmi_scheduler_drain(scheduler);
    return true;
}
