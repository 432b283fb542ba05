/* Reviewing released resources, and the rest of the store's share of an update. */
#include "store/review.h"
#include "base/os/inlining.h"
#include "store/cache.h"
#include "store/cycle_search.h"
#include "store/detail.h"
#include "store/holds.h"
#include "store/resource.h"
#include "store/version.h"

/* A game that moves through one huge graph causes a long search with every move. So searching is rate-limited by a
 * token bucket, which each update refills and which holds enough to search the largest graph in one go. */
#define SEARCH_STEPS_AN_UPDATE 4096
#define MOST_SEARCH_STEPS_SAVED ((size_t)8 * RMI_MAX_RESOURCES)

/* ---- The review ---- */

static void take_stack(rmi_store *store)
{
    if (!store->review.unsorted && rmi_atomic_load_relaxed(&store->stack))
        store->review.sorted.last = store->review.unsorted = rmi_atomic_exchange(&store->stack, 0);
}

/* The stack has the latest release first. It is reversed before it joins the queue, to keep the LRU order. */
static void reverse_stack(rmi_store *store, size_t *budget)
{
    if (!store->review.unsorted)
        return;
    while (store->review.unsorted && rmi_spend(store, budget)) {
        uint32_t number = store->review.unsorted;
        rmi_resource *resource = rmi_resource_numbered(store, number);
        rmi_lru_prefetch(store, resource);
        store->review.unsorted = resource->next_touched;
        resource->next_touched = store->review.sorted.first;
        store->review.sorted.first = number;
    }
    if (store->review.unsorted)
        return;
    rmi_touch_list(store, store->review.sorted);
    store->review.sorted = (rmi_slot_list){0};
}

static void cache_released(rmi_store *store, rmi_resource *resource)
{
    if (!rmi_is_compact(resource))
        rmi_resource_shrink(store, resource); /* it may have lost a holder, a pin or an observer */
    rmi_cache_admit(store, resource);
}

/* False if it is unwanted and has a load. */
static bool review(rmi_store *store, rmi_resource *resource)
{
    RMI_ASSERT(!rmi_is_being_destroyed(resource));
    uint64_t state = rmi_atomic_fetch_and(&resource->slot.state, ~RMI_TOUCHED);
    /* A hit on a cached resource, released since, often changes nothing but its place in the cache. */
    if (!(state & RMI_WANTED) && rmi_record_of(resource)->lru != RMI_LRU_NONE && rmi_is_compact(resource)) {
        rmi_set_last_use(resource, rmi_use_now(store));
        rmi_cache_admit(store, resource);
        return true;
    }
    rmi_disturb(store, resource);
    rmi_lru_leave(store, resource);
    rmi_set_counted(store, resource, (state & RMI_WANTED) != 0);
    /* It left its pool if a move found it unwanted. */
    const rmi_resource_links *links = rmi_links_if_any(resource);
    if (links && links->detail && !links->detail->pool)
        rmi_detail_refresh(store, resource);
    if (state & RMI_REFS)
        return true;
    rmi_set_last_use(resource, rmi_use_now(store));
    if (state & RMI_HELD)
        rmi_suspect(store, resource);
    else if (rmi_resource_load(resource))
        return false;
    else if (rmi_state_status(state) == RM_OK)
        cache_released(store, resource);
    else
        rmi_resource_destroy(store, resource);
    return true;
}

static bool has_backlog(const rmi_store *store)
{
    return store->review.queue.first || store->review.unsorted || !rmi_list_empty(&store->review.abandoned) ||
           !rmi_list_empty(&store->unused);
}

bool rmi_store_has_touched(rmi_store *store)
{
    return has_backlog(store) || rmi_atomic_load_relaxed(&store->stack);
}

/* Brings more resources into the empty queue. */
static void refill_queue(rmi_store *store, size_t *budget)
{
    if (store->review.unsorted) {
        reverse_stack(store, budget);
    } else if (!rmi_list_empty(&store->unused)) {
        rmi_versions_release_unused(store, budget);
    } else {
        rmi_root *root = RMI_ITEM(store->review.abandoned.next, rmi_root, abandoned);
        root->release_some(store, root, budget);
    }
}

static RMI_OUT_OF_LINE rmi_resource *review_some(rmi_store *store, size_t *budget)
{
    if (!store->review.predates_update && !store->review.behind)
        take_stack(store);
    rmi_resource *unwanted = NULL;
    while (*budget && !unwanted) {
        if (!has_backlog(store)) {
            if (!store->review.predates_update)
                break;
            store->review.predates_update = false;
            rmi_admit_suspects(store);
            take_stack(store);
        } else if (!store->review.queue.first) {
            refill_queue(store, budget);
        } else {
            rmi_spend(store, budget);
            rmi_resource *resource = rmi_resource_numbered(store, store->review.queue.first);
            store->review.queue.first = resource->next_touched;
            if (!review(store, resource))
                unwanted = resource;
        }
    }
    store->review.behind = *budget == 0 || (unwanted && store->review.behind);
    return unwanted;
}

/* Every step of a load comes here, and mostly finds nothing to review. */
rmi_resource *rmi_review_touched(rmi_store *store, size_t *budget)
{
    RMI_ASSERT_LOCKED(&store->mutex);
    if (store->review.predates_update || rmi_store_has_touched(store))
        return review_some(store, budget);
    store->review.behind = *budget == 0;
    return NULL;
}

/* ---- Updates ---- */

void rmi_store_begin_update(rmi_store *store, uint64_t elapsed_us)
{
    const uint64_t longest_us = (uint64_t)RMI_LONGEST_MS * 1000;
    store->cache.clock_us += elapsed_us < longest_us ? elapsed_us : longest_us;
    store->updates++;
    store->cycles.search_debt -=
        store->cycles.search_debt < SEARCH_STEPS_AN_UPDATE ? store->cycles.search_debt : SEARCH_STEPS_AN_UPDATE;
    take_stack(store);
    rmi_admit_suspects(store);
    store->review.predates_update = true;
    rmi_versions_expire(store, false, &(size_t){RMI_SLICE});
}

void rmi_store_end_update(rmi_store *store)
{
    store->review.predates_update = false;
}

bool rmi_review_owes_update(const rmi_store *store)
{
    return store->review.predates_update;
}

bool rmi_store_find_orphans(rmi_store *store, rmi_search_kind kind)
{
    size_t budget = RMI_SLICE;
    rmi_admit_suspects(store);
    rmi_search_for_cycles(store, RMI_QUICK_SEARCH, &budget);
    if (kind == RMI_LONG_SEARCH)
        rmi_search_for_cycles(store, RMI_LONG_SEARCH, &budget);
    rmi_cycles_continue(store, &budget);
    return budget == 0;
}

bool rmi_store_upkeep(rmi_store *store)
{
    /* Each job has a budget of its own, so that none can starve another. */
    size_t expiry = RMI_SLICE, quick = RMI_SLICE, cycles = store->small, search = store->small, ageing = RMI_SLICE;
    rmi_versions_expire(store, false, &expiry);
    rmi_search_for_cycles(store, RMI_QUICK_SEARCH, &quick);
    if (store->cycles.search_debt < MOST_SEARCH_STEPS_SAVED) {
        rmi_search_for_cycles(store, RMI_LONG_SEARCH, &search);
        store->cycles.search_debt += store->small - search;
    }
    rmi_cycles_continue(store, &cycles);
    rmi_cache_start_ageing(store, &ageing);
    return !expiry || !quick || !search || !cycles || !ageing;
}
