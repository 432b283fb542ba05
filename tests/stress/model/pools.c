/* Pools and levels of detail: what loaders charge, the moves that steer them, and their audit. */
#include "model.h"

#define LEVELS 4

static const size_t level_bytes[LEVELS] = {1600, 400, 100, 25};

/* Finalized data has a pool of its own, since a lost device takes its charge before the ledger hears of it. */
static size_t pool_of(const thing *t)
{
    return is_finalized(t->kind);
}

void charge_thing(rm_load *load, thing *t)
{
    rm_pool pool = t->game->pools[pool_of(t)];
    if (t->recipe.serial % 4 == 0) {
        rm_load_charge(load, pool, t->charge = t->recipe.padding);
        return;
    }
    t->level = rm_load_choose_detail(load, pool, level_bytes, LEVELS);
    t->charge = level_bytes[t->level];
    uint32_t level;
    const thing *previous = rm_load_previous(load, &level);
    if (!previous)
        return;
    EXPECT(previous->game == t->game && !previous->disposed && previous->level == level && level != t->level);
    saw(SAW_MOVE);
}

/* ---- Moves ---- */

static bool want_detail(player *p)
{
    game *g = p->game;
    item it;
    if (!pick_item(p, &it) || is_alias(it.subject))
        return false;
    uint32_t level = (uint32_t)pick(p, LEVELS + 1);
    note_item(p, "wish", it);
    note(p, "for level %u", (unsigned)level);
    g->wished[it.subject.file] = true;
    stir(g, it.subject.file);
    EXPECT_OK(rm_want_detail(p->rm, it.handle, level, (int)pick(p, 3)));
    EXPECT(rm_detail(p->rm, it.handle) < LEVELS);
    return true;
}

static bool set_pool_budget(player *p)
{
    game *g = p->game;
    size_t pool = pick(p, POOLS), bytes = g->pool_budgets[pool] = one_in(p, 2) ? 0 : 1 + pick(p, 5000);
    note(p, "budget of pool %zu: %zu", pool, bytes);
    EXPECT_OK(rm_pool_set_budget(p->rm, g->pools[pool], bytes));
    return true;
}

const move pool_moves[] = {
    MOVE(want_detail, 8, 0),
    MOVE(set_pool_budget, 2, MAIN_ONLY),
    {0},
};

/* ---- The audit ---- */

static bool check_resource(const rm_resource_info *info, void *user)
{
    game *g = user;
    const entry *e = entry_of(&g->census, info->handle);
    note_audited(e->item);
    for (size_t pool = 0; pool < POOLS; pool++) {
        size_t budget = g->pool_budgets[pool];
        bool is_over = budget && rm_pool_get_stats(g->rm, g->pools[pool]).bytes > budget;
        if (!info->pool_bytes[pool])
            continue;
        EXPECT(!is_over || !info->cached);
        if (info->cached || !info->detail_levels || has_failed_to_move(g, info->handle))
            continue;
        EXPECT(budget ? info->detail >= info->wanted_detail : info->detail == info->wanted_detail);
        EXPECT(!is_over || info->detail == LEVELS - 1);
        if (info->detail > info->wanted_detail)
            saw(SAW_SHORT_POOL);
    }
    if (e->status == RM_OK && e->shown && !is_alias(e->item.subject))
        EXPECT(info->pool_bytes[pool_of(e->shown)] == e->shown->charge && info->detail == e->shown->level);
    return true;
}

void audit_pools(game *g)
{
    size_t charged[POOLS] = {0};
    RMI_EACH (link, &g->things) {
        const thing *t = RMI_ITEM(link, thing, link);
        charged[pool_of(t)] += t->charge;
    }
    EXPECT(rm_pool_get_stats(g->rm, g->pools[0]).bytes == charged[0]);
    EXPECT(rm_pool_get_stats(g->rm, g->pools[1]).bytes <= charged[1]);
    EXPECT_OK(rm_inspect(g->rm, RM_ANY_TYPE, check_resource, g));
}

/* What has a wish may move whenever anything else in its pool changes. */
void stir_wished(game *g)
{
    for (size_t file = 0; file < FILES; file++) {
        if (g->wished[file])
            stir(g, file);
    }
}
