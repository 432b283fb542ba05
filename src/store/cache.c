/* Ageing cached resources, choosing those to evict, and evicting them. */
#include "store/cache.h"
#include "store/compact.h"
#include "store/cycle_search.h"
#include "store/holds.h"
#include "store/inputs.h"
#include "store/resource.h"

#define DEFAULT_KEEP_MS 10000

static rmi_keep *keep_of(const rmi_resource *resource)
{
    return rmi_links_if_any(resource) ? rmi_links_of(resource)->keep : NULL;
}

static rmi_resource *first_on(rmi_store *store, const rmi_type *type, rmi_lru_kind kind)
{
    return rmi_resource_numbered(store, type->lru[kind].first);
}

/* ---- Keep-alive times ---- */

void rmi_cache_set_default_keep(rmi_store *store, uint32_t keep_ms)
{
    store->cache.keep_ms = keep_ms ? keep_ms : DEFAULT_KEEP_MS;
}

rm_result rmi_cache_set_keep(rmi_store *store, rmi_resource *resource, uint32_t keep_ms)
{
    rmi_resource_links *links = rmi_resource_expand(store, resource);
    if (!links)
        return RM_ERR_NO_MEMORY;
    rmi_keep *keep = keep_ms ? RMI_NEW(&store->allocator, rmi_keep) : NULL;
    if (keep_ms && !keep)
        return RM_ERR_NO_MEMORY;
    if (keep)
        *keep = (rmi_keep){.resource = resource, .keep_ms = keep_ms};
    rmi_touch(store, resource);
    rmi_lru_leave(store, resource);
    RMI_DELETE(&store->allocator, links->keep);
    links->keep = keep;
    return RM_OK;
}

static rmi_lru_kind list_to_age_on(const rmi_resource *resource)
{
    if (!(rmi_record_of(resource)->flags & RMI_INDEXED) && !rmi_cycle_of(resource))
        return RMI_LRU_BRIEF;
    return keep_of(resource) ? RMI_LRU_OWN : RMI_LRU_USUAL;
}

void rmi_cache_admit(rmi_store *store, rmi_resource *resource)
{
    /* If its keep-alive time starts with this update, and it would overtake no other, it skips RMI_LRU_FRESH. */
    const rmi_slot_list *lists = rmi_resource_type(store, resource)->lru;
    bool ages_now = store->review.predates_update && !lists[RMI_LRU_FRESH].first && !lists[RMI_LRU_FRESH_BRIEF].first &&
                    !lists[RMI_LRU_SPARED].first;
    if (ages_now && rmi_record_of(resource)->lru != RMI_LRU_NONE && rmi_is_compact(resource))
        rmi_lru_move(store, resource, list_to_age_on(resource));
    else
        rmi_lru_enter(store, resource, ages_now ? list_to_age_on(resource) : RMI_LRU_FRESH);
}

static void start_ageing(rmi_store *store, rmi_lru_kind kind, size_t *budget)
{
    for (rm_type id = 1; store->cache.counts[kind] && id <= store->type_count; id++) {
        for (rmi_resource *resource; (resource = first_on(store, rmi_type_at(store, id), kind)) != NULL;) {
            if (rmi_updates_since(store, rmi_last_use_of(resource)) == 0 || !rmi_spend(store, budget))
                break;
            rmi_record_of(resource)->released_ms = rmi_cache_now_ms(store);
            rmi_lru_move(store, resource, list_to_age_on(resource));
        }
    }
}

void rmi_cache_start_ageing(rmi_store *store, size_t *budget)
{
    start_ageing(store, RMI_LRU_SPARED, budget);
    start_ageing(store, RMI_LRU_FRESH_BRIEF, budget);
    start_ageing(store, RMI_LRU_FRESH, budget);
}

void rmi_cache_refresh(rmi_store *store, rmi_lru_kind kind, size_t *budget)
{
    for (rm_type id = 1; store->cache.counts[kind] && id <= store->type_count; id++) {
        rmi_resource *resource;
        while ((resource = first_on(store, rmi_type_at(store, id), kind)) != NULL && rmi_spend(store, budget)) {
            rmi_set_last_use(resource, rmi_use_now(store));
            rmi_lru_enter(store, resource, RMI_LRU_FRESH);
        }
    }
}

/* ---- Candidates ---- */

/* Whether a resource whose time is up may go. If the rest of its cycle has time left, it moves to RMI_LRU_OVERDUE. */
static bool may_expire(rmi_store *store, rmi_resource *resource)
{
    rmi_cycle *cycle = rmi_cycle_of(resource);
    if (!cycle || cycle->phase != RMI_CYCLE_CACHED || cycle->overdue + 1 == cycle->members)
        return true;
    cycle->overdue++;
    rmi_lru_move(store, resource, RMI_LRU_OVERDUE);
    return false;
}

/* An LRU list has one keep-alive time, so the search stops at the first resource with time left. */
static size_t take_expired(rmi_store *store, rmi_resource *resource, int64_t keep_time, rmi_resource **out,
                           size_t *budget)
{
    size_t count = 0;
    for (rmi_resource *newer; resource && !rmi_is_young(store, resource) &&
                              rmi_cache_idle_ms(store, resource) >= keep_time && rmi_spend(store, budget);
         resource = newer) {
        newer = rmi_resource_numbered(store, rmi_record_of(resource)->newer);
        if (may_expire(store, resource))
            out[count++] = resource;
    }
    return count;
}

static size_t take_own_expired(rmi_store *store, rmi_resource **out, size_t *budget)
{
    size_t count = 0;
    for (rmi_heap_node *node = store->cache.expiries.first, *next; node; node = next) {
        rmi_resource *resource = RMI_ITEM(node, rmi_keep, expiry)->resource;
        if (node->rank > (int64_t)(store->cache.clock_us / 1000) || rmi_is_young(store, resource) ||
            !rmi_spend(store, budget))
            break;
        next = rmi_heap_next(node);
        if (may_expire(store, resource))
            out[count++] = resource;
    }
    return count;
}

size_t rmi_cache_expired(rmi_store *store, rmi_resource **out, size_t *budget)
{
    size_t count = take_own_expired(store, out, budget);
    for (rm_type id = 1; id <= store->type_count; id++) {
        const rmi_type *type = rmi_type_at(store, id);
        int64_t keep_time = rmi_keep_time(type->desc.keep_ms ? type->desc.keep_ms : store->cache.keep_ms);
        count += take_expired(store, first_on(store, type, RMI_LRU_BRIEF), 0, out + count, budget);
        count += take_expired(store, first_on(store, type, RMI_LRU_USUAL), keep_time, out + count, budget);
    }
    return count;
}

static bool same_allocator(const rm_allocator *a, const rm_allocator *b)
{
    return a->alloc == b->alloc && a->user == b->user;
}

static bool admits(const rmi_cache_filter *filter, const rmi_type *type, rmi_lru_kind kind)
{
    if (kind == RMI_LRU_SPARED || (filter->type && filter->type != type->id) ||
        (filter->dependants && !type->has_dependencies))
        return false;
    bool has_copies = kind == RMI_LRU_BRIEF || kind == RMI_LRU_FRESH_BRIEF || kind == RMI_LRU_LEFTOVER;
    return !filter->allocator || same_allocator(filter->allocator, &type->desc.allocator) ||
           (has_copies && same_allocator(filter->allocator, &type->desc.unique_allocator));
}

/* Merges a list, from this resource on, into the sorted candidates. Returns how many there are then. */
static size_t merge_list(rmi_store *store, rmi_resource *resource, bool young, rmi_resource **out, size_t count,
                         size_t capacity)
{
    for (; resource && (young || !rmi_is_young(store, resource));
         resource = rmi_resource_numbered(store, rmi_record_of(resource)->newer)) {
        size_t at = count;
        for (; at > 0 && rmi_is_older(store, resource, out[at - 1]); at--) {
            if (at < capacity)
                out[at] = out[at - 1];
        }
        if (at == capacity)
            break;
        out[at] = resource;
        if (count < capacity)
            count++;
    }
    return count;
}

size_t rmi_cache_oldest(rmi_store *store, const rmi_cache_filter *filter, rmi_resource **out, size_t capacity)
{
    size_t count = 0;
    for (rm_type id = 1; id <= store->type_count; id++) {
        const rmi_type *type = rmi_type_at(store, id);
        bool young = filter->young || (filter->young_unless_finalized && !type->desc.finalize);
        for (rmi_lru_kind kind = 0; kind < RMI_LRU_LISTS; kind++) {
            if (type->lru[kind].first && admits(filter, type, kind))
                count = merge_list(store, first_on(store, type, kind), young, out, count, capacity);
        }
    }
    return count;
}

/* ---- Evicting ---- */

void rmi_cache_spare(rmi_store *store, rmi_resource *resource)
{
    store->cache.vetoes++;
    if (rmi_cycle_of(resource)) {
        rmi_cycle_spare(store, rmi_cycle_of(resource));
        return;
    }
    rmi_set_last_use(resource, rmi_use_now(store));
    rmi_record_of(resource)->released_update = (uint16_t)(store->updates + 1);
    rmi_lru_enter(store, resource, RMI_LRU_SPARED);
}

bool rmi_cache_close(rmi_store *store, rmi_resource *resource)
{
    uint64_t state = rmi_resource_state(resource);
    uint64_t signs_of_use = RMI_REFS | RMI_TOUCHED | (rmi_cycle_of(resource) ? 0 : RMI_HELD);
    while (!(state & signs_of_use) && !rmi_resource_load(resource)) {
        if (rmi_atomic_compare_swap(&resource->slot.state, &state, state & ~RMI_OPEN))
            return true;
    }
    /* It is queued for review, or will be when that use ends, and is then cached again. */
    rmi_disturb(store, resource);
    rmi_lru_leave(store, resource);
    return false;
}

/* Releases a dependency of a resource that is being evicted. Unlike other releases, this one is no sign of use: the
 * dependency stays as old as its holder, so that it goes before anything else has to. */
static void leave_over(rmi_store *store, rmi_resource *holder, rmi_edge *edge)
{
    rmi_resource *target = edge->target;
    uint64_t state = rmi_edge_unlink(store, edge);
    if (rmi_is_being_destroyed(target) || (state & (RMI_REFS | RMI_TOUCHED)))
        return;
    rmi_set_last_use(target, rmi_later_use(store, rmi_last_use_of(target), rmi_last_use_of(holder)));
    if (state & RMI_HELD) {
        rmi_suspect(store, target);
    } else if (rmi_state_status(state) != RM_OK || rmi_resource_load(target)) {
        rmi_touch(store, target);
    } else {
        rmi_set_counted(store, target, false);
        rmi_lru_enter(store, target, RMI_LRU_LEFTOVER);
        rmi_link *place = &rmi_current_of(target)->link, *holders_place = &edge->from->link;
        if (place->next && holders_place->next && !rmi_is_young(store, target))
            rmi_list_insert_after(holders_place, place);
    }
}

void rmi_cache_evict(rmi_store *store, rmi_resource *resource)
{
    RMI_ASSERT(!(rmi_resource_state(resource) & (RMI_REFS | RMI_OPEN | RMI_TOUCHED)));
    rmi_watch_take_over(store, resource);
    const rmi_version *version = rmi_current_of(resource);
    /* Pinned data outlives its resource, and keeps its dependencies. */
    for (rmi_edge *edge = version && !rmi_version_is_pinned(version) ? version->edges : NULL; edge; edge = edge->next) {
        store->work_done++;
        if (edge->target)
            leave_over(store, resource, edge);
    }
    rmi_resource_destroy(store, resource);
}
