/* The heart of the model: what a load must come to, given the files, the mounts and the choices as they are now. */
#include "model.h"

static bool outranks(const layer *a, const layer *b)
{
    return a->priority != b->priority ? a->priority > b->priority : a->order > b->order;
}

size_t layers_with(const game *g, size_t file, const layer *out[LAYERS])
{
    size_t count = 0;
    for (const layer *l = g->layers; l < g->layers + LAYERS; l++) {
        if (!l->mount.bits || !l->files[file].serial)
            continue;
        size_t at = count++;
        for (; at > 0 && outranks(l, out[at - 1]); at--)
            out[at] = out[at - 1];
        out[at] = l;
    }
    return count;
}

recipe winning_recipe(const game *g, size_t file)
{
    const layer *layers[LAYERS];
    return layers_with(g, file, layers) ? layers[0]->files[file] : (recipe){0};
}

static outlook outlook_of_file(const game *g, size_t file)
{
    outlook o = {winning_recipe(g, file)};
    const recipe *r = &o.recipe;
    o.side_serial = r->reads_side_file ? winning_recipe(g, r->side_file).serial : 0;
    o.need_count = r->need_count;
    memcpy(o.needs, r->needs, sizeof o.needs);
    if (!r->serial || (r->reads_side_file && !o.side_serial))
        o.faults[o.fault_count++] = RM_ERR_NOT_FOUND;
    if (g->features.scarce)
        o.faults[o.fault_count++] = RM_ERR_NO_MEMORY;
    if (r->flaw != FLAWLESS)
        o.faults[o.fault_count++] = r->flaw == FAILS_TO_FINALIZE ? RM_ERR_IO : RM_ERR_CORRUPT;
    return o;
}

static subject target_of(const game *g, subject s)
{
    for (size_t i = RM_PREFER_PLAYER; i <= RM_PREFER_MOVIEPACK; i++) {
        if (g->choices[i][s.file].form != NAMELESS)
            return g->choices[i][s.file];
    }
    return (subject){has_default(s) ? PLAIN : NAMELESS, s.file};
}

outlook outlook_of(const game *g, subject s)
{
    if (s.form == PLAIN || s.form == VARIANT)
        return outlook_of_file(g, s.file);
    subject base = s.form == VIRTUAL ? target_of(g, s) : (subject){s.form == PIECE ? PLAIN : NAMELESS, s.file};
    bool missing = base.form == NAMELESS || (s.form == PIECE && !winning_recipe(g, s.file).has_part);
    return (outlook){.needs = {{base, RM_DEPEND_HARD}},
                     .need_count = base.form != NAMELESS,
                     .faults = {RM_ERR_NOT_FOUND},
                     .fault_count = missing};
}

/* For a set of the subjects that have names. */
static uint64_t bit_of(subject s)
{
    return UINT64_C(1) << (s.form * FILES + s.file);
}

static bool is_sound_below(const game *g, subject s, uint64_t above)
{
    outlook o = outlook_of(g, s);
    bool sound = !o.fault_count && !(above & bit_of(s));
    for (size_t i = 0; sound && i < o.need_count; i++)
        sound = !is_hard(o.needs[i]) || is_sound_below(g, o.needs[i].subject, above | bit_of(s));
    return sound;
}

bool is_sound(const game *g, subject s)
{
    return is_sound_below(g, s, 0);
}

static void add_hard_needs(const game *g, subject s, uint64_t *set)
{
    outlook o = outlook_of(g, s);
    for (const need *n = o.needs; n < o.needs + o.need_count; n++) {
        if (is_hard(*n) && !(*set & bit_of(n->subject))) {
            *set |= bit_of(n->subject);
            add_hard_needs(g, n->subject, set);
        }
    }
}

/* With several causes, any may come to light first. */
bool may_fail_with(const game *g, subject s, rm_result result)
{
    outlook o = outlook_of(g, s);
    uint64_t needed = 0;
    add_hard_needs(g, s, &needed);
    bool may = result == RM_ERR_CYCLE && (needed & bit_of(s));
    /* A container that could not be reloaded has the parts of an older file. */
    may |= result == RM_ERR_NOT_FOUND && s.form == PIECE && !is_sound(g, o.needs[0].subject);
    for (size_t i = 0; i < o.fault_count; i++)
        may |= result == o.faults[i];
    for (size_t i = 0; i < o.need_count; i++)
        may |= result == RM_ERR_DEPENDENCY && is_hard(o.needs[i]) && !is_sound(g, o.needs[i].subject);
    return may;
}

static bool is_calm_below(const game *g, subject s, uint64_t above)
{
    outlook o = outlook_of(g, s);
    bool calm = !o.fault_count && !(above & bit_of(s)) && !g->stirred[s.file] &&
                !(o.recipe.reads_side_file && g->stirred[o.recipe.side_file]);
    for (size_t i = 0; calm && i < o.need_count; i++)
        calm = o.needs[i].kind == RM_DEPEND_SOFT || is_calm_below(g, o.needs[i].subject, above | bit_of(s));
    return calm;
}

bool is_calm(const game *g, subject s)
{
    return s.form != NAMELESS && is_calm_below(g, s, 0);
}

uint32_t serial_shown(const game *g, subject s)
{
    while (s.form == VIRTUAL)
        s = target_of(g, s);
    return winning_recipe(g, s.file).serial;
}
