/* The audit of who holds what: counts, groups and, after rm_collect, that nothing is left which nobody can reach. */
#include "model.h"

static size_t holds_on(const census *c, rm_handle handle)
{
    size_t count = 0;
    for (const entry *e = c->entries; e < c->entries + c->count; e++) {
        for (size_t i = 0; i < e->hold_count; i++)
            count += rm_handle_equal(e->holds[i].handle, handle);
    }
    return count;
}

static void check_counts(game *g, const census *c, const entry *e)
{
    size_t references = 0, memberships = 0;
    for (const player *p = g->players; p < g->players + g->player_count; p++) {
        references += references_to(p, e->item.handle);
        memberships += memberships_of(p, e->item.handle);
    }
    EXPECT(e->references == references && e->group_holders == memberships);
    EXPECT(e->resource_holders == holds_on(c, e->item.handle));
    EXPECT(rm_refcount(g->rm, e->item.handle) == references + memberships + e->resource_holders + e->old_holders);
    EXPECT(!e->cached || !(references + memberships));
    if (e->cached && e->resource_holders)
        saw(SAW_RING);
}

static void check_item(census *c, item it)
{
    item found = entry_of(c, it.handle)->item;
    EXPECT(same_subject(found.subject, it.subject) && found.unique == it.unique && found.adopted == it.adopted);
}

static void unreach(census *c)
{
    for (entry *e = c->entries; e < c->entries + c->count; e++)
        e->reached = false;
}

static void count_progress(census *c, entry *e, rm_progress *progress)
{
    if (e->reached)
        return;
    e->reached = true;
    progress->total++;
    progress->ready += e->status == RM_OK;
    /* The dependencies of data that a failed reload has left don't count. */
    for (size_t i = 0; i < e->hold_count && !e->has_message; i++) {
        if (e->holds[i].kind <= RM_HOLD_OPTIONAL)
            count_progress(c, entry_of(c, e->holds[i].handle), progress);
    }
}

/* A link to what has dependencies of its own stops counting once that has reloaded. */
static bool reaches_a_link(const census *c)
{
    for (const entry *e = c->entries; e < c->entries + c->count; e++) {
        for (size_t i = 0; e->reached && e->status == RM_OK && i < e->shown->recipe.need_count; i++) {
            if (e->shown->recipe.needs[i].kind == RM_DEPEND_LINK)
                return true;
        }
    }
    return false;
}

static void check_group(game *g, census *c, const group_model *group)
{
    rm_progress expected = {0}, progress = rm_group_progress(g->rm, group->handle);
    rm_result first_failure = RM_OK;
    unreach(c);
    for (const item *member = group->members; member < group->members + group->count; member++) {
        check_item(c, *member);
        count_progress(c, entry_of(c, member->handle), &expected);
        if (first_failure == RM_OK)
            first_failure = entry_of(c, member->handle)->status;
    }
    EXPECT_RESULT(rm_group_wait(g->rm, group->handle, 0), first_failure);
    EXPECT(progress.fraction == 1 && progress.total == progress.ready + progress.failed);
    /* An optional dependency that closed a cycle doesn't count. */
    if (g->features.cycles || reaches_a_link(c))
        EXPECT(progress.total >= group->count && progress.total <= expected.total);
    else
        EXPECT(progress.total == expected.total && progress.ready == expected.ready);
}

void audit_holds(game *g, census *c)
{
    for (const player *p = g->players; p < g->players + g->player_count; p++) {
        for (size_t i = 0; i < p->held_count; i++)
            check_item(c, p->held[i]);
        for (const bank_model *bank = p->banks; bank < p->banks + BANKS; bank++) {
            for (size_t i = 0; i < bank->count; i++)
                check_group(g, c, &bank->groups[i]);
        }
    }
    for (const entry *e = c->entries; e < c->entries + c->count; e++) {
        note_audited(e->item);
        check_counts(g, c, e);
    }
}

/* ---- Garbage ---- */

static void reach_entry(game *g, census *c, entry *e);

static void reach_thing(game *g, census *c, const thing *t)
{
    if (!t || t->reached == g->audits)
        return;
    EXPECT(t->game == g);
    ((thing *)t)->reached = g->audits;
    for (size_t i = 0; i < t->recipe.need_count; i++) {
        if (t->recipe.needs[i].kind != RM_DEPEND_INPUT)
            reach_entry(g, c, entry_of(c, t->handles[i]));
        reach_thing(g, c, t->used[i]);
    }
}

static void reach_entry(game *g, census *c, entry *e)
{
    if (e->reached)
        return;
    e->reached = true;
    for (size_t i = 0; i < e->hold_count; i++)
        reach_entry(g, c, entry_of(c, e->holds[i].handle));
    if (e->status == RM_OK)
        reach_thing(g, c, e->shown);
}

/* What an alias holds is not in its thing. */
static void reach_pinned(game *g, census *c, const pin_model *pin)
{
    reach_thing(g, c, pin->thing);
    for (entry *e = c->entries; is_alias(pin->item.subject) && e < c->entries + c->count; e++) {
        if (rm_handle_equal(e->item.handle, pin->item.handle))
            reach_entry(g, c, e);
    }
}

static bool is_current(const census *c, const thing *t)
{
    for (const entry *e = c->entries; e < c->entries + c->count; e++) {
        if (e->shown == t && e->status == RM_OK && e->bytes)
            return true;
    }
    return false;
}

/* Takes the holds of data that was replaced, but is still in use, off the entries' counts. */
static void explain_old_holders(game *g, census *c)
{
    RMI_EACH (link, &g->things) {
        const thing *t = RMI_ITEM(link, thing, link);
        if (is_current(c, t))
            continue;
        saw(SAW_OLD_DATA);
        for (size_t i = 0; i < t->recipe.need_count; i++)
            EXPECT(t->recipe.needs[i].kind == RM_DEPEND_INPUT || entry_of(c, t->handles[i])->old_holders-- > 0);
    }
}

void audit_garbage(game *g, census *c)
{
    if (g->features.odd_copies)
        return;
    explain_old_holders(g, c);
    unreach(c);
    for (entry *e = c->entries; e < c->entries + c->count; e++) {
        /* An alias has no thing, so the ledger doesn't know of its old versions. */
        EXPECT(!e->old_holders || g->features.aliases);
        if (e->references || e->group_holders || e->old_holders)
            reach_entry(g, c, e);
    }
    for (const player *p = g->players; p < g->players + g->player_count; p++) {
        for (size_t i = 0; i < PINS; i++)
            reach_pinned(g, c, &p->pins[i]);
    }
    for (const entry *e = c->entries; e < c->entries + c->count; e++) {
        note_audited(e->item);
        EXPECT(e->reached && !e->cached);
    }
    RMI_EACH (link, &g->things)
        EXPECT(RMI_ITEM(link, thing, link)->reached == g->audits);
}
