/* Choosing what to evict, on the main thread: by age, by budget and on request. The host's hook may veto. */
#include "load/upkeep/evict.h"
#include "store/cached_holders.h"
#include "store/detail_plan.h"
#include "store/review.h"
#include "store/version.h"

#include <string.h>

#define CANDIDATES 32 /* looked at in one step */

/* What the store has, to tell afterwards what an eviction freed. The lock is held in between. */
typedef struct level {
    size_t bytes, count;
} level;

static level level_of(const rmi_store *store)
{
    return (level){store->stats.bytes, store->resource_count};
}

static void count_freed(rmi_eviction *eviction, const rmi_store *store, level before)
{
    eviction->bytes += before.bytes - store->stats.bytes;
    eviction->count += before.count - store->resource_count;
}

/* ---- The hook ---- */

static rm_eviction candidate_for(rmi_store *store, rmi_resource *resource)
{
    return (rm_eviction){rmi_resource_handle(resource), rmi_resource_type_id(resource), rmi_resource_name(resource),
                         rmi_resource_bytes(resource), rmi_cache_idle_ms(store, resource)};
}

/* NULL if it was acquired or evicted while the hook ran, or was spared along with its cycle. */
static rmi_resource *still_cached(rmi_store *store, const rm_eviction *candidate)
{
    rmi_resource *resource = rmi_resource_find(store, candidate->handle);
    if (!resource || rmi_record_of(resource)->lru == RMI_LRU_NONE || rmi_record_of(resource)->lru == RMI_LRU_SPARED)
        return NULL;
    return rmi_is_being_destroyed(resource) ? NULL : resource;
}

/* Shows candidates to the hook, and spares each cycle that has a vetoed member. That comes first, or evicting an
 * earlier member would take the vetoed one along. Unlocks. */
static void ask_hook(rmi_scheduler *scheduler, rm_eviction *candidates, size_t count, rm_evict_reason reason)
{
    rm_eviction_hook hook = scheduler->eviction.hook;
    void *user = scheduler->eviction.user;
    if (!hook || !count || !reason)
        return;
    /* Another thread may destroy a candidate while the hook runs, so the names are copied. */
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
    for (size_t i = 0; i < count; i++) {
        candidates[i].name = NULL;
        rmi_resource *vetoed = candidates[i].veto ? still_cached(scheduler->store, &candidates[i]) : NULL;
        if (vetoed && rmi_cycle_of(vetoed))
            rmi_cache_spare(scheduler->store, vetoed);
    }
}

/* ---- Cycles ---- */

/* Does a slice of the work on the cycle that is being evicted. Unlocks. */
static void continue_cycle(rmi_scheduler *scheduler, rmi_eviction *eviction)
{
    rmi_store *store = scheduler->store;
    rmi_cycle *cycle = store->cycles.evicting;
    if (cycle->phase == RMI_CYCLE_ASKING && scheduler->eviction.hook && cycle->reason && eviction->reason) {
        rm_eviction members[CANDIDATES];
        size_t count = 0;
        for (rmi_resource *member; count < CANDIDATES && (member = rmi_cycle_next(cycle)) != NULL;)
            members[count++] = candidate_for(store, member);
        ask_hook(scheduler, members, count, cycle->reason);
        if (count == CANDIDATES)
            return;
    }
    level before = level_of(store);
    rmi_remove_cycle(scheduler, &(size_t){store->small});
    count_freed(eviction, store, before);
}

/* The hook has seen the candidates already, and is shown the other members. Unlocks. */
static void begin_cycle(rmi_scheduler *scheduler, rmi_cycle *cycle, const rm_eviction *seen, size_t seen_count,
                        rmi_eviction *eviction)
{
    rmi_store *store = scheduler->store;
    if (cycle->phase != RMI_CYCLE_CACHED) {
        rmi_cycles_continue(store, &(size_t){RMI_SLICE});
        return;
    }
    if (eviction->reason == RM_EVICT_AGE && cycle->overdue + 1 < cycle->members)
        return;
    cycle->reason = eviction->reason;
    rmi_cycle_set_phase(store, cycle, RMI_CYCLE_ASKING);
    for (size_t i = 0; i < seen_count; i++) {
        const rmi_resource *member = still_cached(store, &seen[i]);
        if (member && rmi_cycle_of(member) == cycle)
            rmi_cycle_pass(cycle, member);
    }
    continue_cycle(scheduler, eviction);
}

static bool has_unfinished(const rmi_store *store)
{
    return store->cycles.evicting || !rmi_list_empty(&store->unused);
}

bool rmi_evict_finish(rmi_scheduler *scheduler, rmi_eviction *eviction)
{
    rmi_store *store = scheduler->store;
    if (!has_unfinished(store))
        return false;
    level before = level_of(store);
    rmi_versions_release_unused(store, &(size_t){RMI_SLICE});
    count_freed(eviction, store, before);
    if (store->cycles.evicting)
        continue_cycle(scheduler, eviction);
    return true;
}

/* ---- One batch of candidates ---- */

static bool has_dependencies(const rmi_resource *resource)
{
    const rmi_version *current = rmi_current_of(resource);
    return current && current->edges;
}

/* Evicts candidates until the goal is met, or a slice of work is done. Unlocks. */
static void evict_among(rmi_scheduler *scheduler, rmi_resource **resources, size_t count, rmi_eviction *eviction)
{
    rmi_store *store = scheduler->store;
    rm_eviction candidates[CANDIDATES];
    for (size_t i = 0; i < count; i++)
        candidates[i] = candidate_for(store, resources[i]);
    ask_hook(scheduler, candidates, count, eviction->reason);
    uint64_t work_limit = store->work_done + RMI_SLICE;
    for (size_t i = 0; i < count && eviction->bytes < eviction->goal; i++) {
        if (store->cycles.evicting || store->work_done >= work_limit)
            return;
        rmi_resource *resource = still_cached(store, &candidates[i]);
        if (!resource)
            continue;
        if (candidates[i].veto) {
            rmi_cache_spare(store, resource);
            continue;
        }
        bool leaves_others = has_dependencies(resource);
        if (rmi_cycle_of(resource)) {
            begin_cycle(scheduler, rmi_cycle_of(resource), candidates, count, eviction);
        } else {
            level before = level_of(store);
            rmi_remove_cached(scheduler, resource, eviction->reason);
            count_freed(eviction, store, before);
        }
        /* What it held is older than the other candidates, and may be enough by itself. */
        if (leaves_others && eviction->goal != SIZE_MAX)
            return;
    }
}

bool rmi_evict_oldest(rmi_scheduler *scheduler, const rmi_cache_filter *filter, rmi_eviction *eviction)
{
    rmi_resource *resources[CANDIDATES];
    size_t count = rmi_cache_oldest(scheduler->store, filter, resources, CANDIDATES);
    evict_among(scheduler, resources, count, eviction);
    return count > 0;
}

/* ---- In an update ---- */

static bool evict_expired(rmi_scheduler *scheduler)
{
    rmi_resource *resources[CANDIDATES];
    size_t budget = CANDIDATES;
    size_t count = rmi_cache_expired(scheduler->store, resources, &budget);
    evict_among(scheduler, resources, count, &(rmi_eviction){RM_EVICT_AGE, SIZE_MAX});
    return budget < CANDIDATES;
}

/* type is NULL for the manager's budget. */
static bool evict_over_budget(rmi_scheduler *scheduler, rmi_type *type)
{
    rmi_store *store = scheduler->store;
    size_t bytes = type ? type->stats.bytes : store->stats.bytes;
    size_t limit = type ? type->desc.budget : store->cache.budget;
    if (!limit || bytes <= limit)
        return false;
    rmi_store_find_orphans(store, RMI_QUICK_SEARCH); /* the last eviction may have left a cycle behind */
    rmi_resource *resources[CANDIDATES];
    size_t count = rmi_cache_oldest(store, &(rmi_cache_filter){.type = type ? type->id : 0}, resources, CANDIDATES);
    size_t budget = RMI_SLICE;
    rmi_resource *holder = type ? rmi_cached_holder_of(store, type, count ? resources[0] : NULL, &budget) : NULL;
    if (holder) {
        resources[0] = holder;
        count = 1;
    }
    evict_among(scheduler, resources, count, &(rmi_eviction){RM_EVICT_BUDGET, bytes - limit});
    return count > 0 || budget == 0;
}

static bool evict_from_pool(rmi_scheduler *scheduler, rmi_pool *pool)
{
    if (!rmi_pool_needs_room(pool))
        return false;
    rmi_store_find_orphans(scheduler->store, RMI_QUICK_SEARCH);
    size_t budget = RMI_SLICE;
    rmi_resource *user = rmi_cached_user_of(scheduler->store, pool, &budget);
    if (user)
        evict_among(scheduler, &user, 1, &(rmi_eviction){RM_EVICT_BUDGET, SIZE_MAX});
    return user || budget == 0;
}

bool rmi_scheduler_evict_step(rmi_scheduler *scheduler)
{
    rmi_store *store = scheduler->store;
    if (rmi_evict_finish(scheduler, &(rmi_eviction){RM_EVICT_BUDGET}) || evict_expired(scheduler))
        return true;
    for (rm_type id = 1; id <= store->type_count; id++) {
        if (evict_over_budget(scheduler, rmi_type_at(store, id)))
            return true;
    }
    for (uint32_t i = 0; i < store->pool_count; i++) {
        if (evict_from_pool(scheduler, store->pools[i]))
            return true;
    }
    if (evict_over_budget(scheduler, NULL))
        return true;
    /* No budget needs the leftovers, so they stay for their keep-alive time. A starved load still may. */
    size_t budget = RMI_SLICE;
    if (rmi_list_empty(&scheduler->queues.starved))
        rmi_cache_refresh(store, RMI_LRU_LEFTOVER, &budget);
    return budget == 0;
}

/* ---- On request ---- */

static void refresh_all(rmi_scheduler *scheduler, rmi_lru_kind kind)
{
    while (scheduler->store->cache.counts[kind] > 0) {
        rmi_cache_refresh(scheduler->store, kind, &(size_t){RMI_SLICE});
        rmi_scheduler_yield(scheduler);
    }
}

/* Evicts until the goal is met, going on with what the evicted ones held. */
static void evict_now(rmi_scheduler *scheduler, rmi_eviction *eviction)
{
    for (;; rmi_scheduler_yield(scheduler)) {
        if (rmi_evict_finish(scheduler, eviction))
            continue;
        rmi_scheduler_catch_up(scheduler, SIZE_MAX);
        if (eviction->bytes >= eviction->goal ||
            !rmi_evict_oldest(scheduler, &(rmi_cache_filter){.young = true}, eviction))
            return;
    }
}

static void evict_on_request(rmi_scheduler *scheduler, rmi_eviction *eviction)
{
    rmi_scheduler_catch_up(scheduler, SIZE_MAX);
    refresh_all(scheduler, RMI_LRU_SPARED);
    for (bool freed = true; freed;) {
        freed = false;
        evict_now(scheduler, eviction);
        /* An unload may release what its data had acquired, which can then go too. */
        while (rmi_scheduler_free_step(scheduler, RMI_MAIN_LANE) ||
               (!rmi_scheduler_has_workers(scheduler) && rmi_scheduler_free_step(scheduler, RMI_ANY_LANE)))
            freed = true;
    }
    refresh_all(scheduler, RMI_LRU_LEFTOVER);
    rmi_buffers_free(scheduler);
}

size_t rmi_scheduler_collect(rmi_scheduler *scheduler)
{
    rmi_eviction eviction = {.goal = SIZE_MAX};
    evict_on_request(scheduler, &eviction);
    return eviction.count;
}

size_t rmi_scheduler_trim(rmi_scheduler *scheduler, size_t bytes)
{
    rmi_eviction eviction = {RM_EVICT_TRIM, bytes};
    evict_on_request(scheduler, &eviction);
    return eviction.bytes;
}
