/* The audit after a round, and its part on the statistics and the cache. */
#include "model.h"

#define HOUR_US UINT64_C(3600000000)

static size_t bytes_in_ledger(game *g)
{
    size_t bytes = 0;
    RMI_EACH (link, &g->things)
        bytes += RMI_ITEM(link, thing, link)->bytes;
    return bytes;
}

/* k may be KINDS, for all. */
static void check_statistics(game *g, const census *c, kind k)
{
    rm_stats stats = rm_get_stats(g->rm, k == KINDS ? RM_ANY_TYPE : g->types[k]), counted = {0};
    bool has_cached = false;
    for (const entry *e = c->entries; e < c->entries + c->count; e++) {
        if (k != KINDS && kind_of(e->item.subject) != k)
            continue;
        counted.resident += e->status == RM_OK;
        counted.failed += e->status != RM_OK;
        counted.referenced += !e->cached;
        has_cached |= e->cached;
    }
    EXPECT(stats.resident == counted.resident && stats.failed == counted.failed && stats.pending == 0);
    EXPECT(stats.referenced == counted.referenced && stats.peak_bytes >= stats.bytes);
    EXPECT(!g->budgets[k] || stats.bytes <= g->budgets[k] || !has_cached);
    if (k != KINDS)
        return;
    EXPECT(stats.bytes == bytes_in_ledger(g) && stats.evictions == g->evictions);
    EXPECT(g->outcomes <= stats.loads + stats.reloads); /* a load that ends as nobody wants it has no event */
}

static void forget_the_departed(game *g, const census *c)
{
    size_t kept = 0;
    for (size_t i = 0; i < g->history_count; i++) {
        bool present = false;
        for (const entry *e = c->entries; e < c->entries + c->count; e++)
            present |= rm_handle_equal(e->item.handle, g->histories[i].handle);
        g->histories[i].approved = false;
        if (present)
            g->histories[kept++] = g->histories[i];
    }
    g->history_count = kept;
}

static void audit_at_rest(game *g)
{
    bring_to_rest(g);
    g->audits++;
    take_census(g, &g->census);
    audit_holds(g, &g->census);
    audit_contents(g, &g->census);
    audit_pools(g);
    for (kind k = NODE; k <= KINDS; k++)
        check_statistics(g, &g->census, k);
    forget_the_departed(g, &g->census);
    memset(g->stirred, 0, sizeof g->stirred);
    g->copies_stirred = g->hook_bypassed = false;
    stir_wished(g);
}

static bool is_kept_for_ever(game *g, const entry *e)
{
    uint32_t keep_ms = g->keep_ms[kind_of(e->item.subject)];
    return history_of(g, e->item.handle)->kept_for_ever || (keep_ms ? keep_ms : g->keep_ms[KINDS]) == RM_FOREVER;
}

/* What an evicted resource held only then starts to age. A ring stays if any of its members does. */
static void let_ages_pass(game *g)
{
    for (uint64_t evictions = UINT64_MAX; evictions != g->evictions;) {
        evictions = g->evictions;
        g->now_us += HOUR_US;
        bring_to_rest(g);
    }
    audit_at_rest(g);
    bool ring_stays = false, ring_is_kept = false;
    for (const entry *e = g->census.entries; e < g->census.entries + g->census.count; e++) {
        bool in_ring = e->cached && (e->resource_holders || e->old_holders);
        note_audited(e->item);
        EXPECT(!e->cached || in_ring || is_kept_for_ever(g, e));
        ring_stays |= in_ring;
        ring_is_kept |= in_ring && is_kept_for_ever(g, e);
    }
    EXPECT(ring_is_kept || !ring_stays);
}

static void collect(game *g)
{
    size_t before = g->census.count, collected = rm_collect(g->rm);
    g->hook_bypassed = true;
    audit_at_rest(g);
    EXPECT(collected <= before - g->census.count);
    audit_garbage(g, &g->census);
}

void audit(game *g)
{
    player *p = &g->players[0];
    note(p, "audit");
    audit_at_rest(g);
    size_t sequel = pick(p, 6);
    if (sequel == 0) {
        note(p, "audit after ages");
        let_ages_pass(g);
    } else if (sequel == 1) {
        note(p, "audit after rm_collect");
        collect(g);
    }
}
