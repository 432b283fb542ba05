/* Moves that lend the manager a thread, let time pass, and steer the cache. */
#include "model.h"

static uint32_t pick_keep_ms(player *p)
{
    static const uint32_t times[] = {0, RM_KEEP_NONE, 5, 40, 1000, RM_FOREVER};
    return times[pick(p, COUNT_OF(times))];
}

static bool update(player *p)
{
    game *g = p->game;
    g->now_us += 1000 * pick(p, 20);
    g->reacts = one_in(p, 2);
    for (size_t steps = pick(p, 8); steps > 0; steps--)
        EXPECT_OK(rm_update(p->rm, 0));
    /* Moves inside on_event could keep an update busy for ever. */
    g->reacts = false;
    if (one_in(p, 3))
        EXPECT_OK(rm_update(p->rm, RM_FOREVER));
    return true;
}

static bool work(player *p)
{
    bool worked = false;
    for (size_t steps = 1 + pick(p, 6); steps > 0; steps--)
        worked |= rm_work(p->rm);
    return worked;
}

static bool pump_queue(player *p)
{
    if (p->game->rendering)
        return false;
    EXPECT_OK(rm_queue_pump(p->rm, p->game->queue, one_in(p, 2) ? 0 : RM_FOREVER));
    return true;
}

static void *update_as_main(void *user)
{
    player *p = user;
    EXPECT_RESULT(rm_update(p->rm, 0), RM_ERR_WRONG_THREAD);
    EXPECT_OK(rm_set_main_thread(p->rm));
    is_main_thread = true;
    EXPECT_OK(rm_update(p->rm, RM_FOREVER));
    return NULL;
}

static bool lend_main_to_another_thread(player *p)
{
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, update_as_main, p) == 0 && pthread_join(thread, NULL) == 0);
    EXPECT_RESULT(rm_set_eviction_hook(p->rm, NULL, NULL), RM_ERR_WRONG_THREAD);
    EXPECT_OK(rm_set_main_thread(p->rm));
    return true;
}

static bool update_where_it_is_forbidden(player *p)
{
    EXPECT(rm_on_main_thread(p->rm) == (p->number == 0));
    if (p->number == 0 && !p->nested)
        return false;
    EXPECT_RESULT(rm_update(p->rm, 0), RM_ERR_WRONG_THREAD);
    EXPECT_REFUSAL(rm_destroy(p->rm), RM_ERR_WRONG_THREAD);
    return true;
}

static bool set_budget(player *p)
{
    size_t k = one_in(p, 2) ? KINDS : pick(p, KINDS);
    size_t bytes = p->game->budgets[k] = one_in(p, 2) ? 0 : 1 + pick(p, k == KINDS ? 20000 : 4000);
    note(p, "budget of type %zu: %zu", k, bytes);
    EXPECT_OK(rm_set_budget(p->rm, k == KINDS ? RM_ANY_TYPE : p->game->types[k], bytes));
    return true;
}

static bool set_keep_time(player *p)
{
    size_t k = pick(p, KINDS + 1);
    uint32_t keep_ms = p->game->keep_ms[k] = pick_keep_ms(p);
    note(p, "keep type %zu: %u", k, (unsigned)keep_ms);
    EXPECT_OK(rm_set_keep_ms(p->rm, k == KINDS ? RM_ANY_TYPE : p->game->types[k], keep_ms));
    return true;
}

static bool keep_one(player *p)
{
    item it;
    uint32_t keep_ms = pick_keep_ms(p);
    if (!pick_item(p, &it) || (keep_ms == RM_FOREVER && p->number > 0))
        return false;
    note_item(p, "keep", it);
    if (p->number == 0)
        history_of(p->game, it.handle)->kept_for_ever = keep_ms == RM_FOREVER;
    EXPECT_OK(rm_keep_for(p->rm, it.handle, keep_ms));
    return true;
}

static bool has_budget(const game *g)
{
    bool found = false;
    for (size_t k = 0; k <= KINDS; k++)
        found |= g->budgets[k] > 0;
    for (size_t pool = 0; pool < POOLS; pool++)
        found |= g->pool_budgets[pool] > 0;
    return found;
}

/* What is released stays for retire_updates whatever the budgets, and without those for its keep-alive time. */
static bool release_and_come_back(player *p)
{
    game *g = p->game;
    size_t place = p->held_count ? pick(p, p->held_count) : 0;
    item it = p->held[place];
    if (!is_solo(g) || !p->held_count || it.unique || !is_calm(g, it.subject) || rm_status(p->rm, it.handle) != RM_OK)
        return false;
    uint32_t keep_ms = 1 + (uint32_t)pick(p, 60);
    history_of(g, it.handle)->kept_for_ever = false;
    EXPECT_OK(rm_keep_for(p->rm, it.handle, keep_ms));
    release_held(p, place);
    size_t updates = pick(p, 6), idle_ms = 0;
    for (size_t i = 0; i < updates; i++) {
        size_t step_ms = pick(p, 20);
        idle_ms += i > 0 ? step_ms : 0; /* age counts from the first update */
        g->now_us += 1000 * step_ms;
        EXPECT_OK(rm_update(p->rm, RM_FOREVER));
    }
    note(p, "%zu updates, %zu of %u ms", updates, idle_ms, (unsigned)keep_ms);
    rm_handle again = acquire_item(p, it.subject, false, true).handle;
    if (updates <= g->config.retire_updates || (idle_ms < keep_ms && !has_budget(g))) {
        EXPECT(rm_handle_equal(again, it.handle) && rm_status(p->rm, again) == RM_OK);
        saw(SAW_CACHE_KEEP);
    }
    return true;
}

static bool collect(player *p)
{
    p->game->hook_bypassed = true;
    return rm_collect(p->rm) > 0;
}

static bool trim(player *p)
{
    size_t before = rm_get_stats(p->rm, RM_ANY_TYPE).bytes, freed = rm_trim(p->rm, pick(p, 3000));
    EXPECT(!is_still(p->game) || rm_get_stats(p->rm, RM_ANY_TYPE).bytes <= before - freed);
    return freed > 0;
}

static bool set_eviction_hook(player *p)
{
    game *g = p->game;
    bool on = !one_in(p, 4);
    g->hook_bypassed |= on != g->has_hook;
    g->has_hook = on;
    EXPECT_OK(rm_set_eviction_hook(p->rm, on ? on_eviction : NULL, g));
    return true;
}

const move frame_moves[] = {
    MOVE(update, 24, OUTERMOST | ESSENTIAL),
    MOVE(work, 8, 0),
    MOVE(pump_queue, 6, MAIN_ONLY),
    MOVE(lend_main_to_another_thread, 1, OUTERMOST),
    MOVE(update_where_it_is_forbidden, 1, 0),
    MOVE(set_budget, 2, MAIN_ONLY),
    MOVE(set_keep_time, 2, MAIN_ONLY),
    MOVE(keep_one, 3, 0),
    MOVE(release_and_come_back, 4, OUTERMOST),
    MOVE(collect, 1, MAIN_ONLY),
    MOVE(trim, 2, MAIN_ONLY),
    MOVE(set_eviction_hook, 2, MAIN_ONLY),
    {0},
};
