/* Planning levels of detail.
 *
 * While all wishes fit, each target is simply its wish. Otherwise a plan goes through the wishes by importance. Every
 * resource always gets its coarsest level, and those of one importance are raised in rounds, a level at a time, for as
 * long as there is room. The same wishes give the same plan, so nothing moves while the game stands still.
 *
 * Old and new data both live during a move, also in one that shrinks. So a plan leaves headroom, shrinks go first, and
 * a move starts only when its new level fits beside all that the pool has. */
#include "store/detail_plan.h"
#include "store/version.h"

#define MOST_MOVES 16    /* under way in one pool */
#define HEADROOM_SHARE 8 /* a plan keeps at most this fraction of the budget free for later shrinks */
#define PATIENCE 8       /* updates, after retire_updates, that a growth waits for cached resources to be evicted */
#define REST_UPDATES 60  /* after a resource has shrunk this soon after growing, */
#define FREE_REVERSALS 2 /* more often than this in a row, it waits as long before it grows again */

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* ---- The plan ---- */

static void begin_plan(rmi_pool *pool, size_t available)
{
    bool is_short = rmi_pool_is_short(pool);
    pool->retry_below = 0;
    pool->plan = (rmi_plan){.number = pool->plan.number + 1,
                            .running = true,
                            .was_short = is_short,
                            .available = available,
                            .left = available > pool->last_bytes ? available - pool->last_bytes : 0,
                            .headroom = pool->largest_last,
                            .first = pool->wishes.first,
                            .at = pool->wishes.first};
}

/* Grants a resource its next finer level, or else fixes its target. False once that is done. */
static bool grant_more(rmi_pool *pool, rmi_detail *detail)
{
    rmi_plan *plan = &pool->plan;
    if (detail->plan != plan->number) {
        detail->plan = plan->number;
        detail->granted = detail->last;
        detail->is_final = false;
    }
    if (detail->is_final)
        return false;
    uint32_t now = detail->granted;
    if (plan->was_short && now > detail->wanted && now <= detail->last) {
        size_t extra = detail->bytes[now - 1] - detail->bytes[now];
        size_t headroom = larger(plan->headroom, now <= detail->shown ? detail->shown_bytes : 0);
        if (extra <= plan->left && headroom <= plan->left - extra) {
            size_t most = pool->budget / HEADROOM_SHARE;
            plan->left -= extra;
            plan->headroom = larger(headroom, detail->bytes[now] < most ? detail->bytes[now] : most);
            detail->granted--;
            return true;
        }
    }
    detail->is_final = true;
    now = now < detail->last ? now : detail->last;
    rmi_detail_set_target(detail, plan->was_short && now > detail->wanted ? now : detail->wanted);
    return false;
}

static void continue_plan(rmi_pool *pool)
{
    rmi_plan *plan = &pool->plan;
    if (plan->at && plan->first && plan->at->rank == plan->first->rank) {
        rmi_heap_node *node = plan->at;
        plan->at = rmi_heap_next(node);
        bool is_alone = node == plan->first && (!plan->at || plan->at->rank != node->rank);
        bool raised = grant_more(pool, RMI_ITEM(node, rmi_detail, in_wishes));
        while (raised && is_alone)
            raised = grant_more(pool, RMI_ITEM(node, rmi_detail, in_wishes));
        plan->raised |= raised;
        return;
    }
    /* A round is over: the same importance gets another, or the next gets its first. */
    if (plan->raised)
        plan->at = plan->first;
    else
        plan->first = plan->at;
    plan->raised = false;
    plan->running = plan->at != NULL;
}

void rmi_pool_plan(rmi_store *store, rmi_pool *pool, size_t *budget)
{
    rmi_plan *plan = &pool->plan;
    if (!plan->running) {
        size_t available = rmi_pool_available(pool);
        bool has_changed = plan->due || available != plan->available;
        if (plan->is_awaited || pool->bytes < pool->retry_below ||
            (has_changed && (plan->was_short || rmi_pool_is_short(pool))))
            begin_plan(pool, available);
    }
    while (plan->running && rmi_spend(store, budget))
        continue_plan(pool);
}

bool rmi_pool_needs_room(const rmi_pool *pool)
{
    size_t staying = pool->bytes_by_state[RMI_CHARGE_LIVE] + pool->bytes_by_state[RMI_CHARGE_CACHED];
    size_t growth = pool->wished_bytes > pool->shown_bytes ? pool->wished_bytes - pool->shown_bytes : 0;
    return pool->budget && staying + larger(growth + pool->largest_last, pool->room_wanted) > rmi_pool_ceiling(pool);
}

/* ---- Moves ---- */

/* The finest level from `level` on that fits under a ceiling; `count` if none does. */
static uint32_t finest_that_fits(const rmi_pool *pool, size_t ceiling, const size_t *bytes, uint32_t level,
                                 uint32_t count)
{
    size_t taken = pool->bytes + pool->reserved;
    while (level < count && (taken > ceiling || bytes[level] > ceiling - taken))
        level++;
    return level;
}

/* Whether room will come free with no further move. */
static bool is_settling(const rmi_pool *pool)
{
    return pool->moves > 0 || pool->bytes_by_state[RMI_CHARGE_PASSING] > 0;
}

static rmi_resource *begin(rmi_store *store, rmi_detail *detail, uint32_t level)
{
    rmi_pool *pool = detail->pool;
    detail->move.kind = detail->queued;
    detail->move.pool = pool;
    detail->move.level = level;
    pool->reserved += detail->move.reserved = detail->bytes[level];
    pool->moves++;
    if (detail->queued == RMI_GROW) {
        detail->grown_at = store->updates;
    } else if (!detail->grown_at || store->updates - detail->grown_at > REST_UPDATES) {
        detail->reversals = 0;
    } else if (detail->reversals < FREE_REVERSALS) {
        detail->reversals++;
    } else {
        detail->rests_until = store->updates + REST_UPDATES;
    }
    rmi_detail_dequeue(detail);
    return detail->resource;
}

static rmi_resource *begin_shrink(rmi_store *store, rmi_pool *pool)
{
    rmi_detail *detail = RMI_ITEM(pool->to_shrink.next, rmi_detail, in_shrink);
    /* A shrink may use half of the room that is kept for new resources. A pool that is over its budget still needs room
     * to shrink, so it may go up to its earlier peak. */
    size_t ceiling = rmi_pool_ceiling(pool);
    if (pool->budget)
        ceiling = pool->bytes > pool->budget ? pool->peak_bytes : ceiling + (pool->budget - ceiling) / 2;
    uint32_t level = finest_that_fits(pool, ceiling, detail->bytes, detail->target, detail->last + 1);
    if (level != detail->target && is_settling(pool))
        return NULL;
    return begin(store, detail, level < detail->last ? level : detail->last);
}

/* Whether a growth that doesn't fit now has a reason to wait. */
static bool may_find_room(const rmi_store *store, const rmi_pool *pool)
{
    bool may_evict = pool->bytes_by_state[RMI_CHARGE_CACHED] > 0 || pool->plan.running;
    return is_settling(pool) || !rmi_list_empty(&pool->to_shrink) ||
           (may_evict && store->updates - pool->waiting_since <= store->retire_updates + PATIENCE);
}

static void give_up(rmi_pool *pool, rmi_detail *detail, size_t retry_below)
{
    rmi_detail_dequeue(detail);
    pool->retry_below = larger(pool->retry_below, retry_below);
}

/* The most important goes first, and the others wait behind it. */
static rmi_resource *begin_growth(rmi_store *store, rmi_pool *pool, size_t *budget)
{
    for (rmi_heap_node *node = pool->to_grow.first, *next; node && rmi_spend(store, budget); node = next) {
        next = rmi_heap_next(node);
        rmi_detail *detail = RMI_ITEM(node, rmi_detail, in_grow);
        if (pool->plan.running && (detail->plan != pool->plan.number || !detail->is_final) &&
            detail->plan + 1 != pool->plan.number)
            return NULL;
        if (store->updates < detail->rests_until)
            continue;
        uint32_t level = finest_that_fits(pool, rmi_pool_ceiling(pool), detail->bytes, detail->target, detail->shown);
        if (level != detail->target) {
            if (!pool->room_wanted || is_settling(pool))
                pool->waiting_since = store->updates;
            pool->room_wanted = detail->bytes[detail->target];
            if (may_find_room(store, pool))
                return NULL;
        }
        pool->room_wanted = 0;
        if (level < detail->shown)
            return begin(store, detail, level);
        give_up(pool, detail, pool->bytes);
    }
    pool->room_wanted = 0;
    return NULL;
}

rmi_resource *rmi_move_begin(rmi_store *store, rmi_pool *pool, size_t *budget)
{
    if (pool->moves >= MOST_MOVES || !rmi_spend(store, budget))
        return NULL;
    return rmi_list_empty(&pool->to_shrink) ? begin_growth(store, pool, budget) : begin_shrink(store, pool);
}

void rmi_move_unreserve(rmi_detail *detail)
{
    if (!detail->move.kind)
        return;
    detail->move.pool->reserved -= detail->move.reserved;
    detail->move.reserved = 0;
}

uint32_t rmi_detail_choose(const rmi_resource_links *links, const rmi_pool *pool, const size_t *bytes, uint32_t count)
{
    const rmi_detail *detail = links->detail;
    const rmi_charges *shown = links->current ? links->current->charges : NULL;
    uint32_t last = count - 1;
    if (!shown || !shown->level_pool)
        return last;
    if (detail->move.kind && detail->move.pool == pool && detail->move.level < count &&
        bytes[detail->move.level] <= detail->move.reserved)
        return detail->move.level;
    /* An ordinary reload keeps its level if there is room for both copies. Otherwise it grows again afterwards. */
    uint32_t level = detail->move.kind ? detail->move.level : shown->level;
    if (level < detail->wish)
        level = detail->wish;
    return finest_that_fits(pool, rmi_pool_ceiling(pool), bytes, level < last ? level : last, last);
}

void rmi_move_forget(const rmi_resource_links *links)
{
    rmi_detail *detail = links->detail;
    if (!detail || !detail->move.kind)
        return;
    rmi_move_unreserve(detail);
    detail->move.pool->moves--;
    detail->move.kind = RMI_NO_MOVE;
}

void rmi_detail_shown(rmi_store *store, const rmi_resource_links *links)
{
    rmi_move_forget(links);
    if (links->detail)
        links->detail->failed = RMI_NO_MOVE;
    rmi_detail_refresh(store, links->resource);
}

void rmi_detail_load_ended(rmi_store *store, const rmi_resource_links *links)
{
    rmi_detail *detail = links->detail;
    if (!detail)
        return;
    if (detail->move.kind)
        detail->failed = detail->move.kind;
    rmi_move_forget(links);
    if (detail->previous)
        rmi_version_release(store, detail->previous);
    detail->previous = NULL;
    rmi_detail_refresh(store, links->resource);
}
