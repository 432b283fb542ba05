/* Keeping each resource's place in its pool's sums and queues. */
#include "store/detail.h"

#define SPARE_SHARE 16 /* at most this fraction of a budget is kept free for new resources */

static size_t minus(size_t a, size_t b)
{
    return a > b ? a - b : 0;
}

size_t rmi_pool_ceiling(const rmi_pool *pool)
{
    if (!pool->budget)
        return SIZE_MAX / 2;
    /* With the room that any move leaves, this is enough for as many new resources as there are already. */
    size_t spare = minus(pool->last_bytes, pool->largest_last);
    return pool->budget - (spare < pool->budget / SPARE_SHARE ? spare : pool->budget / SPARE_SHARE);
}

size_t rmi_pool_available(const rmi_pool *pool)
{
    return minus(rmi_pool_ceiling(pool), minus(pool->bytes_by_state[RMI_CHARGE_LIVE], pool->shown_bytes));
}

bool rmi_pool_is_short(const rmi_pool *pool)
{
    return pool->wished_bytes + pool->largest_last > rmi_pool_available(pool);
}

/* ---- The queues ---- */

void rmi_detail_dequeue(rmi_detail *detail)
{
    if (detail->queued == RMI_GROW)
        rmi_heap_remove(&detail->pool->to_grow, &detail->in_grow);
    rmi_list_remove(&detail->in_shrink);
    detail->queued = RMI_NO_MOVE;
}

void rmi_detail_set_target(rmi_detail *detail, uint32_t level)
{
    rmi_detail_dequeue(detail);
    detail->target = level;
    /* The end of a load queues it again. */
    if (level == detail->shown || rmi_resource_load(detail->resource))
        return;
    detail->queued = level < detail->shown ? RMI_GROW : RMI_SHRINK;
    detail->in_grow = (rmi_heap_node){.rank = -(int64_t)detail->importance, .order = detail->order};
    if (detail->queued == RMI_GROW)
        rmi_heap_insert(&detail->pool->to_grow, &detail->in_grow);
    else
        rmi_list_append(&detail->pool->to_shrink, &detail->in_shrink);
}

static void leave_wishes(rmi_pool *pool, rmi_heap_node *node)
{
    if (pool->plan.at == node)
        pool->plan.at = rmi_heap_next(node);
    if (pool->plan.first == node)
        pool->plan.first = rmi_heap_next(node);
    rmi_heap_remove(&pool->wishes, node);
}

void rmi_detail_withdraw(const rmi_resource_links *links)
{
    rmi_detail *detail = links->detail;
    rmi_pool *pool = detail ? detail->pool : NULL;
    if (!pool)
        return;
    rmi_detail_dequeue(detail);
    if (detail->wanted < detail->last)
        leave_wishes(pool, &detail->in_wishes);
    pool->shown_bytes -= detail->shown_bytes;
    pool->wished_bytes -= detail->wished_bytes;
    pool->last_bytes -= detail->last_bytes;
    if (!pool->last_bytes)
        pool->largest_last = 0;
    pool->plan.due = true;
    detail->pool = NULL;
}

static void enter_pool(rmi_detail *detail, const rmi_charges *charges)
{
    rmi_pool *pool = detail->pool = charges->level_pool;
    detail->bytes = charges->level_bytes;
    detail->shown = charges->level;
    detail->last = charges->level_count - 1;
    detail->wanted = detail->wish < detail->last ? detail->wish : detail->last;
    if (detail->failed == RMI_GROW && detail->wanted < detail->shown)
        detail->wanted = detail->shown;
    pool->shown_bytes += detail->shown_bytes = charges->bytes[pool->index];
    pool->wished_bytes += detail->wished_bytes = detail->bytes[detail->wanted];
    pool->last_bytes += detail->last_bytes = detail->bytes[detail->last];
    if (detail->last_bytes > pool->largest_last)
        pool->largest_last = detail->last_bytes;
    if (detail->wanted < detail->last) {
        detail->in_wishes = (rmi_heap_node){.rank = -(int64_t)detail->importance, .order = detail->order};
        rmi_heap_insert(&pool->wishes, &detail->in_wishes);
    }
    pool->plan.due = true;
    /* In a pool that is short, it keeps its target until the next plan. */
    uint32_t kept = detail->target < detail->last ? detail->target : detail->last;
    bool is_put_off = kept > detail->wanted && (pool->plan.was_short || rmi_pool_is_short(pool));
    pool->plan.is_awaited |= is_put_off;
    rmi_detail_set_target(detail, is_put_off ? kept : detail->wanted);
}

void rmi_detail_refresh(rmi_store *store, const rmi_resource *resource)
{
    rmi_version *current = rmi_current_of(resource);
    const rmi_resource_links *links = rmi_links_if_any(resource);
    const rmi_record *record = rmi_record_of(resource);
    if (current)
        rmi_charges_set_state(store, current, record->lru == RMI_LRU_NONE ? RMI_CHARGE_LIVE : RMI_CHARGE_CACHED);
    rmi_detail *detail = links ? links->detail : NULL;
    if (!detail)
        return;
    rmi_detail_withdraw(links);
    if (current && current->charges && current->charges->level_pool && record->lru == RMI_LRU_NONE &&
        detail->failed != RMI_SHRINK)
        enter_pool(detail, current->charges);
}

/* ---- Records and wishes ---- */

rmi_detail *rmi_detail_of(rmi_store *store, rmi_resource *resource)
{
    rmi_resource_links *links = rmi_links_of(resource);
    if (!links->detail && (links->detail = RMI_NEW(&store->allocator, rmi_detail)) != NULL)
        *links->detail =
            (rmi_detail){.resource = resource, .wish = UINT32_MAX, .target = UINT32_MAX, .order = store->details++};
    return links->detail;
}

void rmi_detail_free(rmi_store *store, rmi_resource_links *links)
{
    if (!links->detail)
        return;
    RMI_ASSERT(!links->detail->pool && !links->detail->previous && !links->detail->move.kind);
    RMI_ATOMIC(uint64_t) *cached = rmi_cached_wish(store, links->resource->index);
    if (cached)
        rmi_atomic_store_relaxed(cached, 0);
    RMI_DELETE(&store->allocator, links->detail);
}

/* NULL without memory, and each wish then takes the lock. */
static RMI_ATOMIC(uint64_t) * make_cached_wish(rmi_store *store, uint32_t index)
{
    rmi_wish_cache *cache = rmi_atomic_load_relaxed(&store->wish_cache);
    if (!cache && (cache = RMI_NEW(&store->allocator, rmi_wish_cache)) != NULL)
        rmi_atomic_store_release(&store->wish_cache, cache);
    if (cache && !rmi_cached_wish(store, index)) {
        RMI_ATOMIC(uint64_t) *page = rmi_alloc_zeroed(&store->allocator, RMI_CHUNK_SLOTS, sizeof *page);
        rmi_atomic_store_release(&cache->pages[index / RMI_CHUNK_SLOTS], page);
    }
    return rmi_cached_wish(store, index);
}

void rmi_wish_cache_free(rmi_store *store)
{
    rmi_wish_cache *cache = rmi_atomic_load_relaxed(&store->wish_cache);
    for (size_t page = 0; cache && page < RMI_MAX_CHUNKS; page++)
        rmi_free(&store->allocator, (void *)rmi_atomic_load_relaxed(&cache->pages[page]),
                 RMI_CHUNK_SLOTS * sizeof(RMI_ATOMIC(uint64_t)));
    RMI_DELETE(&store->allocator, cache);
}

void rmi_detail_set_wish(rmi_store *store, rmi_detail *detail, uint32_t level, int importance)
{
    const rmi_resource_links *links = rmi_links_of(detail->resource);
    if (level != detail->wish || importance != detail->importance) {
        rmi_detail_withdraw(links);
        if (level != detail->wish)
            detail->failed = RMI_NO_MOVE;
        detail->wish = level;
        detail->importance = importance;
        rmi_detail_refresh(store, detail->resource);
    }
    /* One that is still loading may turn out to be an alias, whose wishes go to its target. */
    uint32_t index = detail->resource->index;
    RMI_ATOMIC(uint64_t) *cached = links->current ? make_cached_wish(store, index) : rmi_cached_wish(store, index);
    if (cached)
        rmi_atomic_store_relaxed(
            cached, links->current ? rmi_wish_word(rmi_resource_handle(detail->resource), level, importance) : 0);
}
