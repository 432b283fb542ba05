/* The audit of statuses, data and events.
 *
 * A reload that fails leaves the old data, so what a resource shows depends on its past. The rule is therefore local:
 * one with no message shows its winning file, built on what its dependencies show, and only one that is not sound has a
 * message. From the leaves up, that fixes the data of everything that is sound. */
#include "model.h"

static void check_failure(game *g, census *c, const entry *e)
{
    EXPECT(e->has_message && !e->bytes && e->hold_count <= 1);
    if (e->item.adopted)
        EXPECT(e->status == RM_ERR_DEVICE_LOST || (e->status == RM_ERR_NO_MEMORY && g->features.scarce));
    else if (!e->item.unique)
        EXPECT(may_fail_with(g, e->item.subject, e->status));
    if (e->status == RM_ERR_CYCLE || e->status == RM_ERR_DEPENDENCY)
        saw(e->status == RM_ERR_CYCLE ? SAW_CYCLE : SAW_FAILED_DEPENDENCY);

    /* It holds nothing but its stand-in. */
    const entry *stand_in = e->hold_count ? entry_of(c, e->holds[0].handle) : NULL;
    EXPECT(!stand_in || e->holds[0].kind == RM_HOLD_STAND_IN);
    if (stand_in && stand_in->status == RM_OK)
        EXPECT(e->shown == stand_in->shown);
    else
        EXPECT(e->shown == (g->has_placeholders[kind_of(e->item.subject)] ? &placeholders[1] : NULL));
}

static void check_use(const game *g, const need *n, const thing *used, const entry *dependency)
{
    const thing *shown = dependency->status == RM_OK ? dependency->shown : NULL;
    /* An optional dependency that once closed a cycle is not followed. Nor is one whose data has gone for good. */
    if (n->kind == RM_DEPEND_SOFT || n->kind == RM_DEPEND_LINK || (n->kind == RM_DEPEND_OPTIONAL && g->features.cycles))
        return;
    EXPECT(used == shown || (used && used->lost && !shown));
}

static void check_up_to_date(game *g, census *c, const entry *e)
{
    subject s = e->item.subject;
    outlook o = outlook_of(g, s);
    const thing *t = e->shown;
    const rm_hold *hold = e->holds;
    for (size_t i = 0; i < o.need_count; i++) {
        const need *n = &o.needs[i];
        if (n->kind == RM_DEPEND_INPUT) {
            EXPECT(!is_sound(g, n->subject) || t->input_serials[i] == serial_shown(g, n->subject));
            saw(SAW_INPUT);
            continue;
        }
        EXPECT(hold < e->holds + e->hold_count);
        const entry *dependency = entry_of(c, hold->handle);
        EXPECT(same_subject(dependency->item.subject, n->subject) && !dependency->item.unique);
        EXPECT((int)hold->kind == (is_hard(*n) ? RM_HOLD_HARD : n->kind));
        if (is_alias(s)) {
            EXPECT(dependency->status == RM_OK && t == dependency->shown);
        } else {
            EXPECT(rm_handle_equal(t->handles[i], hold->handle));
            check_use(g, n, t->used[i], dependency);
        }
        hold++;
    }
    EXPECT(hold == e->holds + e->hold_count);
    if (is_alias(s))
        return;
    const layer *layers[LAYERS];
    EXPECT(layers_with(g, s.file, layers) && e->mount.bits == layers[0]->mount.bits);
    EXPECT(t->recipe.serial == o.recipe.serial && t->side_serial == o.side_serial);
    EXPECT(t->variant == (s.form == VARIANT) && t->finalized == is_finalized(kind_of(s)) && t->mark == 0);
}

static void check_ready(game *g, census *c, const entry *e)
{
    EXPECT(e->shown && e->shown->game == g && !e->shown->disposed);
    EXPECT(e->bytes == e->shown->bytes || (is_alias(e->item.subject) && !e->bytes));
    if (e->item.unique || e->item.adopted)
        return;
    if (e->has_message) {
        EXPECT(!is_sound(g, e->item.subject));
        saw(SAW_FAILED_RELOAD);
    } else {
        check_up_to_date(g, c, e);
    }
}

/* A load can end just as nobody wants it: on another thread, or with its last dependency. It then has no event, and the
 * next acquire is a hit. */
static void check_last_event(const game *g, const entry *e, const history *h)
{
    if (e->item.adopted && e->status == RM_OK)
        return;
    if (e->has_message)
        EXPECT(h->last_event == RM_EVENT_FAILED);
    else if (e->item.unique || (is_still(g) && !e->hold_count))
        EXPECT(h->last_event == RM_EVENT_READY || h->last_event == RM_EVENT_RELOADED);
    /* A failure can turn out later to be on a cycle. */
    if (e->status != RM_OK && e->status != RM_ERR_CYCLE)
        EXPECT_RESULT(h->last_result, e->status);
}

/* Nothing reloads without a reason. */
static void check_change(const game *g, const entry *e, history *h)
{
    uint64_t id = e->status == RM_OK ? e->shown->id : 0;
    uint32_t revision = rm_revision(g->rm, e->item.handle);
    bool calm = e->item.unique ? !g->copies_stirred : is_calm(g, e->item.subject) && !g->features.cycles;
    if (h->thing_id && calm) {
        EXPECT(id == h->thing_id && revision == h->revision);
        saw(SAW_CALM);
    }
    EXPECT(id == h->thing_id ? revision >= h->revision : revision > h->revision);
    h->thing_id = id;
    h->revision = revision;
}

void audit_contents(game *g, census *c)
{
    for (const entry *e = c->entries; e < c->entries + c->count; e++) {
        note_audited(e->item);
        if (!e->references && !e->group_holders && !e->resource_holders && !e->old_holders) {
            /* A failure is never cached, and what is cached looks stale. */
            EXPECT(e->cached && e->status == RM_OK && !e->shown);
            EXPECT_RESULT(rm_status(g->rm, e->item.handle), RM_ERR_STALE);
            history_of(g, e->item.handle)->thing_id = 0;
            history_of(g, e->item.handle)->revision = 0;
            continue;
        }
        EXPECT(e->status != RM_PENDING && rm_status(g->rm, e->item.handle) == e->status);
        EXPECT(e->has_message == (*rm_message(g->rm, e->item.handle) != '\0'));
        if (e->status == RM_OK)
            check_ready(g, c, e);
        else
            check_failure(g, c, e);
        history *h = history_of(g, e->item.handle);
        check_last_event(g, e, h);
        check_change(g, e, h);
    }
}
