/* Putting resources on the LRU lists, and taking them off. */
#include "store/lru.h"
#include "store/detail.h"

rmi_last_use rmi_use_now(rmi_store *store)
{
    uint64_t update = store->review.predates_update ? store->updates : store->updates + 1;
    return (rmi_last_use){(uint16_t)update, rmi_cache_now_ms(store), store->cache.releases++};
}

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

static void unlink_from_list(rmi_store *store, rmi_resource *resource)
{
    rmi_lru_kind kind = (rmi_lru_kind)resource->record->lru;
    rmi_slot_list *list = &rmi_resource_type(store, resource)->lru[kind];
    *(resource->older ? &rmi_resource_numbered(store, resource->older)->newer : &list->first) = resource->newer;
    *(resource->newer ? &rmi_resource_numbered(store, resource->newer)->older : &list->last) = resource->older;
    if (kind == RMI_LRU_OWN)
        rmi_heap_remove(&store->cache.expiries, &rmi_links_of(resource)->keep->expiry);
    store->cache.counts[kind]--;
    resource->record->lru = RMI_LRU_NONE;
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
    const rmi_resource *first = rmi_resource_numbered(store, list->first);
    bool at_front = kind == RMI_LRU_LEFTOVER && first && !rmi_is_older(store, first, resource);
    resource->older = at_front ? 0 : list->last;
    resource->newer = at_front ? list->first : 0;
    uint32_t number = resource->record->index + 1;
    *(resource->older ? &rmi_resource_numbered(store, resource->older)->newer : &list->first) = number;
    *(resource->newer ? &rmi_resource_numbered(store, resource->newer)->older : &list->last) = number;
    if (kind == RMI_LRU_OWN)
        set_expiry(store, rmi_links_of(resource)->keep);
    store->cache.counts[kind]++;
    resource->record->lru = (uint8_t)kind;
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
    if (resource->record->lru == RMI_LRU_NONE)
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
    return !(resource->record->flags & RMI_INDEXED) && !(links && links->cycle);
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

void rmi_lru_move(rmi_store *store, rmi_resource *resource, rmi_lru_kind kind)
{
    RMI_ASSERT(resource->record->lru != RMI_LRU_NONE);
    unlink_from_list(store, resource);
    link_into_list(store, resource, kind);
}
