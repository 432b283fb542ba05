/* The lines in which unreferenced resources age. */
#include "store/cache.h"
#include "store/graph.h"

/* Ages are differences of 32-bit milliseconds, so a keep-alive time and one step of the clock must fit them together.
 */
#define LONGEST_MS (UINT32_MAX / 2)

static rmi_slot_list *line_at(rmi_store *store, rmi_resource *resource, rmi_lru_kind kind)
{
    if (kind < RMI_LRU_LISTS)
        return &rmi_resource_type(store, resource)->lru[kind];
    return kind == RMI_LRU_FRESH ? &store->fresh : &store->spared;
}

static rmi_resource *numbered(rmi_store *store, uint32_t number)
{
    return number ? rmi_resource_at(store, number - 1) : NULL;
}

static rmi_keep *keep_of(const rmi_resource *resource)
{
    return resource->record->links ? resource->record->links->keep : NULL;
}

static uint32_t now_ms(const rmi_store *store)
{
    return (uint32_t)(store->clock_us / 1000);
}

/* A keep-alive time in milliseconds, with its special values spelled out. */
static int64_t keep_time(uint32_t keep_ms)
{
    if (keep_ms == RM_KEEP_NONE)
        return 0;
    if (keep_ms == RM_FOREVER)
        return INT64_MAX / 2;
    return keep_ms < LONGEST_MS ? keep_ms : LONGEST_MS;
}

static int64_t usual_keep_time(const rmi_store *store, const rmi_type *type)
{
    return keep_time(type->desc.keep_ms ? type->desc.keep_ms : store->keep_ms);
}

void rmi_cache_leave(rmi_store *store, rmi_resource *resource)
{
    rmi_lru_kind kind = (rmi_lru_kind)resource->record->lru;
    if (kind == RMI_LRU_NONE)
        return;
    rmi_slot_list *line = line_at(store, resource, kind);
    *(resource->older ? &numbered(store, resource->older)->newer : &line->first) = resource->newer;
    *(resource->newer ? &numbered(store, resource->newer)->older : &line->last) = resource->older;
    if (kind == RMI_LRU_OWN)
        rmi_heap_remove(&store->expiries, &keep_of(resource)->expiry);
    resource->record->lru = RMI_LRU_NONE;
}

static void set_expiry(rmi_store *store, rmi_keep *keep)
{
    keep->expiry.rank = (int64_t)(store->clock_us / 1000) + keep_time(keep->keep_ms);
    rmi_heap_insert(&store->expiries, &keep->expiry);
}

void rmi_cache_enter(rmi_store *store, rmi_resource *resource, rmi_lru_kind kind)
{
    rmi_cache_leave(store, resource);
    rmi_slot_list *line = line_at(store, resource, kind);
    uint32_t number = resource->record->index + 1;
    resource->older = line->last;
    resource->newer = 0;
    *(line->last ? &numbered(store, line->last)->newer : &line->first) = number;
    line->last = number;
    resource->record->lru = (uint8_t)kind;
    if (kind == RMI_LRU_OWN)
        set_expiry(store, keep_of(resource));
}

void rmi_cache_stamp(rmi_store *store, rmi_lru_kind kind, bool in_update)
{
    const rmi_slot_list *line = kind == RMI_LRU_FRESH ? &store->fresh : &store->spared;
    while (line->first) {
        rmi_resource *resource = numbered(store, line->first);
        resource->released_update = (uint16_t)(store->updates + !in_update);
        resource->released_ms = now_ms(store);
        resource->released_order = store->releases++;
        store->early_releases += !in_update;
        /* A ring goes as one, so a member that nobody can ask for must not hurry the others. */
        if (!(resource->record->flags & (RMI_INDEXED | RMI_ORPHANED)))
            rmi_cache_enter(store, resource, RMI_LRU_BRIEF);
        else
            rmi_cache_enter(store, resource, keep_of(resource) ? RMI_LRU_OWN : RMI_LRU_USUAL);
    }
}

/* What was lined up between two updates, for a trim say, has the earlier one's time, but ages from the later. */
static void restart_early_ages(rmi_store *store, const rmi_slot_list *line)
{
    for (rmi_resource *resource = numbered(store, line->last);
         resource && store->releases - resource->released_order <= store->early_releases;
         resource = numbered(store, resource->older)) {
        resource->released_ms = now_ms(store);
        if (resource->record->lru != RMI_LRU_OWN)
            continue;
        rmi_heap_remove(&store->expiries, &keep_of(resource)->expiry);
        set_expiry(store, keep_of(resource));
    }
}

void rmi_cache_tick(rmi_store *store, uint64_t elapsed_us)
{
    const uint64_t longest_us = (uint64_t)LONGEST_MS * 1000;
    store->clock_us += elapsed_us < longest_us ? elapsed_us : longest_us;
    store->updates++;
    for (rm_type id = 1; store->early_releases && id <= store->type_count; id++) {
        for (int kind = 0; kind < RMI_LRU_LISTS; kind++)
            restart_early_ages(store, &rmi_type_at(store, id)->lru[kind]);
    }
    store->early_releases = 0;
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
    rmi_cache_leave(store, resource);
    rmi_touch(store, resource);
    RMI_DELETE(&store->allocator, links->keep);
    links->keep = keep;
    return RM_OK;
}

uint32_t rmi_cache_idle_ms(const rmi_store *store, const rmi_resource *resource)
{
    return now_ms(store) - resource->released_ms;
}

static bool is_young(const rmi_store *store, const rmi_resource *resource)
{
    /* The 1 is for a release that counts from the update to come. */
    return (uint16_t)(store->updates + 1 - resource->released_update) <= store->retire_updates;
}

static size_t take_expired(rmi_store *store, const rmi_slot_list *line, int64_t keep, rmi_resource **out,
                           size_t capacity)
{
    size_t count = 0;
    for (rmi_resource *resource = numbered(store, line->first);
         resource && count < capacity && !is_young(store, resource) && rmi_cache_idle_ms(store, resource) >= keep;
         resource = numbered(store, resource->newer))
        out[count++] = resource;
    return count;
}

static size_t take_own_expired(rmi_store *store, rmi_resource **out, size_t capacity)
{
    size_t count = 0;
    while (count < capacity && store->expiries.first &&
           store->expiries.first->rank <= (int64_t)(store->clock_us / 1000)) {
        rmi_keep *keep = RMI_ITEM(store->expiries.first, rmi_keep, expiry);
        if (is_young(store, keep->resource))
            break;
        rmi_heap_remove(&store->expiries, &keep->expiry);
        out[count++] = keep->resource;
    }
    /* They are only candidates, so they go back. */
    for (size_t i = 0; i < count; i++)
        rmi_heap_insert(&store->expiries, &keep_of(out[i])->expiry);
    return count;
}

size_t rmi_cache_expired(rmi_store *store, rmi_resource **out, size_t capacity)
{
    size_t count = take_own_expired(store, out, capacity);
    for (rm_type id = 1; id <= store->type_count; id++) {
        const rmi_type *type = rmi_type_at(store, id);
        int64_t keep = usual_keep_time(store, type);
        count += take_expired(store, &type->lru[RMI_LRU_BRIEF], 0, out + count, capacity - count);
        count += take_expired(store, &type->lru[RMI_LRU_USUAL], keep, out + count, capacity - count);
    }
    return count;
}

static bool same_allocator(const rm_allocator *a, const rm_allocator *b)
{
    return a->alloc == b->alloc && a->user == b->user;
}

static bool admits(const rmi_cache_filter *filter, const rmi_type *type, rmi_lru_kind kind)
{
    if ((filter->type && filter->type != type->id) || (filter->dependants && !type->has_dependencies))
        return false;
    return !filter->allocator || same_allocator(filter->allocator, &type->desc.allocator) ||
           (kind == RMI_LRU_BRIEF && same_allocator(filter->allocator, &type->desc.unique_allocator));
}

/* Merges one line into the sorted candidates, and returns their new count. */
static size_t merge_line(rmi_store *store, const rmi_slot_list *line, bool young, rmi_resource **out, size_t count,
                         size_t capacity)
{
    for (rmi_resource *resource = numbered(store, line->first); resource && (young || !is_young(store, resource));
         resource = numbered(store, resource->newer)) {
        size_t at = count;
        for (; at > 0 && store->releases - resource->released_order > store->releases - out[at - 1]->released_order;
             at--) {
            if (at < capacity)
                out[at] = out[at - 1];
        }
        if (at == capacity)
            break;
        out[at] = resource;
        count += count < capacity;
    }
    return count;
}

size_t rmi_cache_oldest(rmi_store *store, const rmi_cache_filter *filter, rmi_resource **out, size_t capacity)
{
    size_t count = 0;
    for (rm_type id = 1; id <= store->type_count; id++) {
        const rmi_type *type = rmi_type_at(store, id);
        bool young = filter->young || (filter->young_unless_finalized && !type->desc.finalize);
        for (int kind = 0; kind < RMI_LRU_LISTS; kind++) {
            if (admits(filter, type, (rmi_lru_kind)kind))
                count = merge_line(store, &type->lru[kind], young, out, count, capacity);
        }
    }
    return count;
}

/* Closes a resource that has no reference and awaits no review. STACKED then keeps it from being touched. */
static bool close_resource(rmi_resource *resource)
{
    uint64_t state = rmi_resource_state(resource);
    do {
        if (state & (RMI_REFS | RMI_TOUCHED))
            return false;
    } while (!rmi_atomic_compare_swap(&resource->slot.state, &state, (state & ~RMI_OPEN) | RMI_TOUCHED));
    return true;
}

static void reopen(rmi_resource *resource)
{
    rmi_atomic_fetch_and(&resource->slot.state, ~RMI_TOUCHED);
    if (rmi_resource_status(resource) == RM_OK)
        rmi_atomic_fetch_or(&resource->slot.state, RMI_OPEN);
}

void rmi_cache_spare(rmi_store *store, rmi_resource *resource)
{
    rmi_resource *member = resource;
    do
        rmi_cache_enter(store, member, RMI_LRU_SPARED);
    while ((resource->record->flags & RMI_ORPHANED) && (member = rmi_orphans_next(member)) != resource);
}

static bool has_time_left(rmi_store *store, rmi_resource *resource)
{
    rmi_lru_kind kind = (rmi_lru_kind)resource->record->lru;
    int64_t keep = kind == RMI_LRU_OWN ? keep_time(keep_of(resource)->keep_ms)
                                       : usual_keep_time(store, rmi_resource_type(store, resource));
    return kind != RMI_LRU_OVERDUE && rmi_cache_idle_ms(store, resource) < keep;
}

bool rmi_cache_ring_expires(rmi_store *store, rmi_resource *resource)
{
    bool expires = true;
    rmi_resource *member = resource;
    do {
        if (has_time_left(store, member))
            expires = false;
        else if (member->record->lru != RMI_LRU_OVERDUE)
            rmi_cache_enter(store, member, RMI_LRU_OVERDUE);
    } while ((member = rmi_orphans_next(member)) != resource);
    return expires;
}

rmi_resource *rmi_cache_condemn(rmi_store *store, rmi_resource *resource)
{
    rmi_cache_leave(store, resource);
    resource->newer = 0;
    if (rmi_resource_load(resource) && !(resource->record->flags & RMI_ORPHANED))
        return NULL;
    rmi_resource *first = resource->record->flags & RMI_ORPHANED ? rmi_orphans_take(store, resource) : resource;
    rmi_resource *busy = first;
    while (busy && close_resource(busy))
        busy = rmi_cache_newer(store, busy);
    if (!busy)
        return first;
    /* The busy one is stacked, or will be when it is released, and its review puts them back in line. */
    for (rmi_resource *closed = first; closed != busy; closed = rmi_cache_newer(store, closed))
        reopen(closed);
    rmi_orphans_revive(store, resource);
    return NULL;
}
