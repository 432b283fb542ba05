/* Moves on a resource that is held: looking at it, waiting for it, editing, pinning and reloading it. */
#include "model.h"

void stir(game *g, size_t file)
{
    pthread_mutex_lock(&g->changing);
    for (size_t i = 0; i < FILES; i++)
        g->stirred[i] |= i == file || file == FILES;
    pthread_mutex_unlock(&g->changing);
}

/* Off the main thread, updates may pass at any time, so only a pin keeps data alive. NULL unless it is ready. */
static pin_model pin_item(player *p, item it)
{
    const void *data;
    pin_model pinned = {rm_pin_data(p->rm, it.handle, &data), it};
    if (!pinned.pin) {
        EXPECT(rm_last_result() != RM_OK && rm_last_result() != RM_ERR_STALE && !data);
        return pinned;
    }
    pinned.thing = data;
    pinned.id = pinned.thing->id;
    EXPECT(pinned.thing->game == p->game);
    EXPECT(it.subject.form == VIRTUAL || pinned.thing->recipe.file == it.subject.file);
    return pinned;
}

static bool look(player *p)
{
    game *g = p->game;
    item it;
    if (!pick_item(p, &it))
        return false;
    note_item(p, "look at", it);
    kind k = kind_of(it.subject), other = (kind)pick(p, KINDS);
    EXPECT(rm_type_of(p->rm, it.handle) == g->types[k] &&
           strcasecmp(rm_name(p->rm, it.handle), name_of(it.subject)) == 0);
    EXPECT(rm_refcount(p->rm, it.handle) >= references_to(p, it.handle) + memberships_of(p, it.handle));
    EXPECT(rm_revision(p->rm, it.handle) > 0 && rm_status(p->rm, it.handle) != RM_ERR_STALE);
    const thing *shown = rm_get(p->rm, it.handle), *shown_as = rm_get_as(p->rm, it.handle, g->types[other]);
    EXPECT(derives_from(k, other) ? shown_as == shown || !is_still(g) : !shown_as);
    pin_model pinned = pin_item(p, it);
    if (is_still(g) && (pinned.pin || !g->features.stand_ins)) {
        const thing *placeholder = &placeholders[rm_status(p->rm, it.handle) != RM_PENDING];
        EXPECT(shown == (pinned.pin ? pinned.thing : g->has_placeholders[k] ? placeholder : NULL));
    }
    EXPECT(p->number > 0 || !shown || shown == &placeholders[0] || shown == &placeholders[1] ||
           (shown->game == g && (!shown->disposed || g->rendering)));
    rm_unpin(pinned.pin);
    return true;
}

static bool wait_for(player *p)
{
    static const uint32_t timeouts[] = {0, 1, RM_FOREVER};
    item it;
    if (!pick_item(p, &it))
        return false;
    uint32_t timeout_us = timeouts[pick(p, COUNT_OF(timeouts))];
    /* Even a microsecond is time for one step or, now and then, for two. */
    if (timeout_us == 1 && is_still(p->game))
        timeout_us = 0;
    note_item(p, timeout_us ? "wait for" : "poll", it);
    rm_result result = rm_wait(p->rm, it.handle, timeout_us);
    EXPECT(result != RM_PENDING && result != RM_ERR_STALE && (result != RM_ERR_TIMEOUT || timeout_us != RM_FOREVER));
    if (is_still(p->game))
        EXPECT_RESULT(rm_status(p->rm, it.handle), result == RM_ERR_TIMEOUT ? RM_PENDING : result);
    return true;
}

static bool set_priority(player *p)
{
    item it;
    if (!pick_item(p, &it))
        return false;
    note_item(p, "set the priority of", it);
    EXPECT_OK(rm_set_priority(p->rm, it.handle, (int)pick(p, 9) - 4));
    return true;
}

/* Two loads above all others: the higher starts first, and of equals the one that was asked for first. */
static bool race_priorities(player *p)
{
    game *g = p->game;
    if (!is_still(g) || g->features.downloads || !winning_recipe(g, 0).serial)
        return false;
    int priorities[2];
    rm_handle racers[2];
    for (size_t i = 0; i < 2; i++) {
        priorities[i] = 100 + (int)pick(p, 3);
        racers[i] = rm_acquire_ex(p->rm, &(rm_request){g->types[NODE], file_name(0), i ? "racer=1" : "racer=0",
                                                       .priority = priorities[i], .async = true, .unique = true});
    }
    size_t changed = pick(p, 2);
    priorities[changed] = 100 + (int)pick(p, 3);
    EXPECT_OK(rm_set_priority(p->rm, racers[changed], priorities[changed]));
    for (g->first_racer = 0; !g->first_racer && rm_work(p->rm);)
        continue;
    EXPECT(!g->first_racer || g->first_racer == (priorities[1] > priorities[0] ? '1' : '0'));
    for (size_t i = 0; i < 2; i++)
        EXPECT_OK(rm_release(p->rm, racers[i]));
    return g->first_racer;
}

/* The audit finds a mark that reaches shared data. */
static bool edit(player *p)
{
    item it;
    if (!pick_item(p, &it))
        return false;
    note_item(p, "edit", it);
    pin_model pinned = pin_item(p, it);
    thing *t = rm_edit(p->rm, it.handle);
    if (!it.unique && !it.adopted)
        EXPECT_REFUSAL(t, RM_ERR_ARGUMENT);
    else if (is_still(p->game))
        EXPECT(t == pinned.thing);
    bool edits = t && t == pinned.thing;
    if (edits)
        t->mark = 1 + (uint32_t)pick(p, 1000);
    rm_unpin(pinned.pin);
    return edits;
}

static bool pin(player *p)
{
    pin_model *place = &p->pins[pick(p, PINS)];
    item it;
    if (place->pin || !pick_item(p, &it))
        return false;
    note_item(p, "pin", it);
    *place = pin_item(p, it);
    return place->pin != NULL;
}

static bool unpin(player *p)
{
    pin_model *place = &p->pins[pick(p, PINS)];
    if (!place->pin)
        return false;
    note(p, "unpin thing %d", (int)place->id);
    EXPECT(place->thing->game == p->game && place->thing->id == place->id);
    EXPECT(!place->thing->disposed || place->thing->lost);
    rm_unpin(place->pin);
    *place = (pin_model){0};
    return true;
}

static bool reload(player *p)
{
    item it;
    if (!pick_item(p, &it))
        return false;
    note_item(p, "reload", it);
    if (it.unique)
        p->game->copies_stirred = true;
    else
        stir(p->game, it.subject.file);
    EXPECT_RESULT(rm_reload(p->rm, it.handle), it.adopted ? RM_ERR_UNSUPPORTED : RM_OK);
    return true;
}

static bool reload_type(player *p)
{
    size_t k = pick(p, KINDS + 1);
    note(p, "reload type %zu", k);
    stir(p->game, FILES);
    EXPECT_OK(rm_reload_type(p->rm, k == KINDS ? RM_ANY_TYPE : p->game->types[k]));
    return true;
}

static bool is_of_lost_kind(kind k, kind lost)
{
    return lost == KINDS ? is_finalized(k) : k == lost;
}

void lose_device_of(game *g, kind lost)
{
    stir(g, FILES);
    g->copies_stirred = true;
    EXPECT_OK(rm_device_lost(g->rm, lost == KINDS ? RM_ANY_TYPE : g->types[lost]));
    pthread_mutex_lock(&g->ledger);
    RMI_EACH (link, &g->things) {
        thing *t = RMI_ITEM(link, thing, link);
        if (!is_of_lost_kind(t->kind, lost))
            continue;
        EXPECT(t->disposed == t->finalized);
        t->lost |= !t->finalized; /* adopted data has no callback to say so */
        saw(SAW_LOST_DATA);
    }
    pthread_mutex_unlock(&g->ledger);
}

static bool lose_device(player *p)
{
    static const kind choices[] = {GPU, TEXTURE, KINDS};
    game *g = p->game;
    kind lost = g->rendering ? GPU : choices[pick(p, COUNT_OF(choices))];
    note(p, "lose the device of type %d", (int)lost);
    if (g->rendering)
        EXPECT_RESULT(rm_device_lost(p->rm, g->types[TEXTURE]), RM_ERR_WRONG_THREAD);
    lose_device_of(g, lost);
    for (kind k = NODE; k < KINDS; k++)
        g->has_placeholders[k] &= !is_of_lost_kind(k, lost);
    return true;
}

static bool set_placeholders(player *p)
{
    kind k = (kind)pick(p, KINDS);
    bool on = !one_in(p, 4) && !(k == TEXTURE && p->game->has_renderer); /* which may clear them at any time */
    p->game->has_placeholders[k] = on;
    EXPECT_OK(
        rm_set_placeholders(p->rm, p->game->types[k], on ? &placeholders[0] : NULL, on ? &placeholders[1] : NULL));
    return true;
}

const move data_moves[] = {
    MOVE(look, 8, 0),
    MOVE(wait_for, 5, 0),
    MOVE(set_priority, 3, 0),
    MOVE(race_priorities, 1, 0),
    MOVE(edit, 3, 0),
    MOVE(pin, 3, 0),
    MOVE(unpin, 4, ESSENTIAL),
    MOVE(reload, 4, 0),
    MOVE(reload_type, 1, 0),
    MOVE(lose_device, 1, MAIN_ONLY),
    MOVE(set_placeholders, 2, MAIN_ONLY),
    {0},
};
