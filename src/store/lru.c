/* Putting resources on the LRU lists, and taking them off. */
#include "store/lru.h"
#include "base/os/inlining.h"
#include "store/detail.h"

rmi_last_use rmi_later_use(const rmi_store *store, rmi_last_use a, rmi_last_use b)
{
    /* A very old use may look recent in a field that has wrapped around, so each field is compared by itself. */
    uint32_t now_ms = rmi_cache_now_ms(store), releases = store->cache.releases;
    return (rmi_last_use){
        .update = rmi_updates_since(store, a) < rmi_updates_since(store, b) ? a.update : b.update,
        .ms = now_ms - a.ms < now_ms - b.ms ? a.ms : b.ms,
        .order = releases - a.order < releases - b.order ? a.order : b.order,
    };
}

int64_t rmi_keep_time(uint32_t keep_ms)
{
    if (keep_ms == RM_KEEP_NONE)
        return 0;
    if (keep_ms == RM_FOREVER)
        return INT64_MAX / 2;
    return keep_ms < RMI_LONGEST_MS ? keep_ms : RMI_LONGEST_MS;
}

/* The field that leads forward from a place on a list, or back. Number 0 is the list's own end. */
static uint32_t *link_after(rmi_store *store, rmi_slot_list *list, uint32_t number)
{
    return number ? &rmi_record_at(store, number - 1)->newer : &list->first;
}

static uint32_t *link_before(rmi_store *store, rmi_slot_list *list, uint32_t number)
{
    return number ? &rmi_record_at(store, number - 1)->older : &list->last;
}

void rmi_lru_prefetch(rmi_store *store, const rmi_resource *resource)
{
    const rmi_record *record = rmi_record_of(resource);
    if (record->lru != RMI_LRU_NONE && record->older)
        RMI_PREFETCH(&rmi_record_at(store, record->older - 1)->newer);
    if (record->lru != RMI_LRU_NONE && record->newer)
        RMI_PREFETCH(&rmi_record_at(store, record->newer - 1)->older);
}

static void unlink_from_list(rmi_store *store, rmi_resource *resource)
{
    rmi_record *record = rmi_record_of(resource);
    rmi_lru_kind kind = (rmi_lru_kind)record->lru;
    rmi_slot_list *list = &rmi_resource_type(store, resource)->lru[kind];
    *link_after(store, list, record->older) = record->newer;
    *link_before(store, list, record->newer) = record->older;
    if (kind == RMI_LRU_OWN)
        rmi_heap_remove(&store->cache.expiries, &rmi_links_of(resource)->keep->expiry);
    store->cache.counts[kind]--;
    record->lru = RMI_LRU_NONE;
}

static void set_expiry(rmi_store *store, rmi_keep *keep)
{
    keep->expiry.rank = (int64_t)(store->cache.clock_us / 1000) + rmi_keep_time(keep->keep_ms);
    rmi_heap_insert(&store->cache.expiries, &keep->expiry);
}

static void link_into_list(rmi_store *store, rmi_resource *resource, rmi_lru_kind kind)
{
    rmi_slot_list *list = &rmi_resource_type(store, resource)->lru[kind];
    /* Leftovers come in no order. Most are as old as the holder that was just evicted, and so belong at the front. */
    bool at_front = kind == RMI_LRU_LEFTOVER && list->first &&
                    !rmi_is_older(store, rmi_resource_numbered(store, list->first), resource);
    rmi_record *record = rmi_record_of(resource);
    record->older = at_front ? 0 : list->last;
    record->newer = at_front ? list->first : 0;
    *link_after(store, list, record->older) = *link_before(store, list, record->newer) = resource->index + 1;
    if (kind == RMI_LRU_OWN)
        set_expiry(store, rmi_links_of(resource)->keep);
    store->cache.counts[kind]++;
    record->lru = kind & 0xF;
}

/* Moves a scan back by one if it ends at a resource that is leaving. */
static void step_back(rmi_store *store, rmi_holder_scan *scan, const rmi_link *leaving)
{
    if (scan->passed != leaving)
        return;
    scan->passed = leaving->previous == &store->cache.holders ? NULL : leaving->previous;
    if (scan->passed)
        RMI_ITEM(scan->passed, rmi_version, link)->ends_holder_scan = true;
}

void rmi_leave_cached_holders(rmi_store *store, rmi_version *version)
{
    for (rm_type id = 1; version->ends_holder_scan && id <= store->type_count; id++)
        step_back(store, &rmi_type_at(store, id)->holder_scan, &version->link);
    for (uint32_t i = 0; version->ends_holder_scan && i < store->pool_count; i++)
        step_back(store, &store->pools[i]->holder_scan, &version->link);
    version->ends_holder_scan = false;
    rmi_list_remove(&version->link);
}

void rmi_lru_leave(rmi_store *store, rmi_resource *resource)
{
    if (rmi_record_of(resource)->lru == RMI_LRU_NONE)
        return;
    unlink_from_list(store, resource);
    rmi_version *current = rmi_current_of(resource);
    if (!current)
        return;
    rmi_leave_cached_holders(store, current);
    rmi_detail_refresh(store, resource);
}

/* A cycle is evicted as a whole, so a member that nobody can ask for must not hurry the others. */
static bool is_brief(const rmi_resource *resource)
{
    const rmi_resource_links *links = rmi_links_if_any(resource);
    return !(rmi_record_of(resource)->flags & RMI_INDEXED) && !(links && links->cycle);
}

void rmi_lru_enter(rmi_store *store, rmi_resource *resource, rmi_lru_kind kind)
{
    RMI_ASSERT(!rmi_holds_on(resource) || rmi_links_of(resource)->cycle);
    rmi_lru_leave(store, resource);
    link_into_list(store, resource, kind == RMI_LRU_FRESH && is_brief(resource) ? RMI_LRU_FRESH_BRIEF : kind);
    rmi_version *current = rmi_current_of(resource);
    if (!current)
        return;
    if (current->edges || current->charges)
        rmi_list_append(&store->cache.holders, &current->link);
    rmi_detail_refresh(store, resource);
}

RMI_FLATTENED void rmi_lru_move(rmi_store *store, rmi_resource *resource, rmi_lru_kind kind)
{
    RMI_ASSERT(rmi_record_of(resource)->lru != RMI_LRU_NONE);
    unlink_from_list(store, resource);
    link_into_list(store, resource, kind);
}
