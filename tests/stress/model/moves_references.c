/* Moves that take and drop references. */
#include "model.h"

subject pick_subject(player *p)
{
    static const uint8_t forms[] = {PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, VARIANT, PIECE, VIRTUAL, VIRTUAL, MADE};
    subject s = {forms[pick(p, COUNT_OF(forms))]};
    s.file = (uint8_t)pick(p, FILES);
    if (is_alias(s) && !p->game->features.aliases)
        s.form = PLAIN;
    return s;
}

bool pick_item(player *p, item *out)
{
    const bank_model *bank = &p->banks[pick(p, BANKS)];
    const group_model *group = bank->count ? &bank->groups[pick(p, bank->count)] : NULL;
    if (group && group->count && (!p->held_count || one_in(p, 3)))
        *out = group->members[pick(p, group->count)];
    else if (p->held_count)
        *out = p->held[pick(p, p->held_count)];
    else
        return false;
    return true;
}

static size_t count_among(const item *items, size_t count, rm_handle handle)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += rm_handle_equal(items[i].handle, handle);
    return found;
}

size_t references_to(const player *p, rm_handle handle)
{
    return count_among(p->held, p->held_count, handle);
}

size_t memberships_of(const player *p, rm_handle handle)
{
    size_t found = 0;
    for (const bank_model *bank = p->banks; bank < p->banks + BANKS; bank++) {
        for (size_t i = 0; i < bank->count; i++)
            found += count_among(bank->groups[i].members, bank->groups[i].count, handle);
    }
    return found;
}

/* Equal requests give one handle, and all others another. */
static void check_identity(const item *items, size_t count, item given)
{
    for (const item *it = items; it < items + count; it++) {
        bool same = same_subject(it->subject, given.subject) && !it->unique && !given.unique;
        EXPECT(rm_handle_equal(it->handle, given.handle) == (same && given.subject.form != NAMELESS));
    }
}

item check_given(player *p, rm_handle handle, subject s, bool unique)
{
    EXPECT_REFUSAL(handle.bits, RM_OK);
    item it = {handle, s, unique, s.form >= MADE && identify(p->game, handle).adopted};
    note_item(p, "got", it);
    check_identity(p->held, p->held_count, it);
    for (const bank_model *bank = p->banks; bank < p->banks + BANKS; bank++) {
        for (size_t i = 0; i < bank->count; i++)
            check_identity(bank->groups[i].members, bank->groups[i].count, it);
    }
    return it;
}

void release_held(player *p, size_t place)
{
    item it = p->held[place];
    note_item(p, "release", it);
    p->held[place] = p->held[--p->held_count];
    p->past[pick(p, COUNT_OF(p->past))] = it;
    EXPECT_OK(one_in(p, 8) ? rm_release_at(p->rm, it.handle, __FILE__, __LINE__) : rm_release(p->rm, it.handle));
}

static item hold(player *p, item it)
{
    if (p->held_count == HELD)
        release_held(p, pick(p, HELD));
    return p->held[p->held_count++] = it;
}

static item hold_acquired(player *p, rm_handle handle, subject s, bool unique, bool async)
{
    game *g = p->game;
    item it =
        hold(p, check_given(p, one_in(p, 8) ? rm_taken_at(p->rm, handle, __FILE__, __LINE__) : handle, s, unique));
    if (async || !is_solo(g))
        return it;
    EXPECT(rm_status(p->rm, handle) != RM_PENDING || !is_still(g));
    if (is_calm(g, s)) {
        EXPECT_OK(rm_status(p->rm, handle));
        EXPECT(((const thing *)rm_get(p->rm, handle))->recipe.serial == serial_shown(g, s));
    }
    return it;
}

item acquire_item(player *p, subject s, bool unique, bool async)
{
    char name[NAME_SIZE];
    rm_request request = request_for(p->game, s, one_in(p, 2) ? 0 : pick(p, 24), name);
    request.unique = unique && (!is_alias(s) || p->game->features.odd_copies);
    request.async = async;
    request.priority = one_in(p, 4) ? (int)pick(p, 7) - 3 : 0;
    note(p, "ask for %s%s", name, async ? "" : ", and wait");
    rm_handle handle;
    if (request.unique || request.priority || request.params || request.mimetype || request.part)
        handle = rm_acquire_ex(p->rm, &request);
    else
        handle = async ? rm_acquire_async(p->rm, request.type, name) : rm_acquire(p->rm, request.type, name);
    return hold_acquired(p, handle, s, request.unique, async);
}

static bool acquire(player *p)
{
    return acquire_item(p, pick_subject(p), false, false).handle.bits;
}

static bool acquire_async(player *p)
{
    return acquire_item(p, pick_subject(p), false, true).handle.bits;
}

static bool acquire_unique(player *p)
{
    bool async = one_in(p, 2);
    return acquire_item(p, pick_subject(p), true, async).unique;
}

static bool acquire_by_id(player *p)
{
    subject s = pick_subject(p);
    if (s.form == VARIANT || s.form == PIECE)
        s.form = PLAIN;
    char name[NAME_SIZE];
    rm_request request = request_for(p->game, s, pick(p, 8), name);
    rm_id id = rm_intern(p->rm, name);
    EXPECT(id && id == rm_hash_name(name_of(s)));
    EXPECT_REFUSAL(rm_acquire_id(p->rm, request.type, id + 1).bits, RM_ERR_NOT_FOUND);
    return hold_acquired(p, rm_acquire_id(p->rm, request.type, id), s, false, false).handle.bits;
}

static bool acquire_with_stand_in(player *p)
{
    item stand_in;
    subject s = pick_subject(p);
    if (!p->game->features.stand_ins || !pick_item(p, &stand_in))
        return false;
    while (!derives_from(kind_of(stand_in.subject), kind_of(s)) && !one_in(p, 16))
        s = pick_subject(p);
    char name[NAME_SIZE];
    rm_request request = request_for(p->game, s, 0, name);
    request.async = true;
    request.unique = !is_alias(s) && one_in(p, 3);
    request.placeholder = stand_in.handle;
    note_item(p, "offer", stand_in);
    rm_handle handle = rm_acquire_ex(p->rm, &request);
    if (!derives_from(kind_of(stand_in.subject), kind_of(s))) {
        EXPECT_REFUSAL(handle.bits, RM_ERR_ARGUMENT);
        return false;
    }
    if (request.unique && is_still(p->game) && rm_status(p->rm, stand_in.handle) == RM_OK) {
        EXPECT(rm_status(p->rm, handle) == RM_PENDING && rm_get(p->rm, handle) == rm_get(p->rm, stand_in.handle));
        saw(SAW_STAND_IN);
    }
    return hold_acquired(p, handle, s, request.unique, true).handle.bits;
}

static bool acquire_wrongly(player *p)
{
    rm_type node = p->game->types[NODE];
    EXPECT_REFUSAL(rm_acquire(p->rm, node, "../a.node").bits, RM_ERR_NAME);
    EXPECT_REFUSAL(rm_acquire_async(p->rm, 200, "a.node").bits, RM_ERR_ARGUMENT);
    EXPECT_REFUSAL(rm_acquire_ex(p->rm, NULL).bits, RM_ERR_ARGUMENT);
    EXPECT_OK(rm_release(p->rm, rm_null_handle()));
    return true;
}

static bool adopt(player *p)
{
    game *g = p->game;
    subject s = one_in(p, 3) ? (subject){NAMELESS, (uint8_t)pick(p, PART)} : (subject){MADE, (uint8_t)pick(p, FILES)};
    thing *t = make_thing_to_adopt(g, s.file);
    note(p, "adopt \"%s\"", name_of(s));
    rm_handle handle =
        rm_adopt(p->rm, g->types[kind_of(s)], s.form == MADE ? name_of(s) : NULL, t, t->bytes, free_adopted_thing, g);
    if (!handle.bits) {
        EXPECT(rm_last_result() == RM_ERR_EXISTS && s.form == MADE);
        free_adopted_thing(t, g);
        return false;
    }
    EXPECT(!references_to(p, handle) && !memberships_of(p, handle) && (!is_solo(g) || rm_get(p->rm, handle) == t));
    EXPECT(hold(p, check_given(p, handle, s, false)).adopted);
    return true;
}

static bool retain(player *p)
{
    item it;
    if (!pick_item(p, &it))
        return false;
    note_item(p, "retain", it);
    EXPECT_OK(rm_retain(p->rm, it.handle));
    return hold(p, it).handle.bits;
}

static bool release(player *p)
{
    if (!p->held_count)
        return false;
    release_held(p, pick(p, p->held_count));
    return true;
}

/* Among several players, it could take another's reference to what is shared. */
static bool release_once_too_often(player *p)
{
    item it = p->past[pick(p, COUNT_OF(p->past))];
    if (one_in(p, 2))
        pick_item(p, &it);
    if (!it.handle.bits || references_to(p, it.handle) || !(it.unique || is_solo(p->game)))
        return false;
    note_item(p, "release again", it);
    EXPECT_RESULT(rm_release(p->rm, it.handle), RM_ERR_STALE);
    return true;
}

static bool retain_what_was_released(player *p)
{
    item it = p->past[pick(p, COUNT_OF(p->past))];
    if (!it.handle.bits)
        return false;
    note_item(p, "retain again", it);
    bool held = rm_refcount(p->rm, it.handle) > 0;
    rm_result result = rm_retain(p->rm, it.handle);
    EXPECT((result == RM_OK) == held || !is_still(p->game));
    if (result == RM_OK)
        hold(p, it);
    else
        EXPECT(result == RM_ERR_STALE && !references_to(p, it.handle) && !memberships_of(p, it.handle));
    return true;
}

static bool use_what_has_gone(player *p)
{
    rm_manager *rm = p->rm;
    rm_handle gone = p->past[pick(p, COUNT_OF(p->past))].handle;
    if (!gone.bits || rm_why(rm, gone, NULL, 0) > 0)
        return false;
    EXPECT(!rm_get(rm, gone) && !rm_edit(rm, gone) && !rm_type_of(rm, gone) && !*rm_name(rm, gone));
    EXPECT(!rm_refcount(rm, gone) && !rm_revision(rm, gone) && !*rm_message(rm, gone));
    rm_result results[] = {rm_status(rm, gone),     rm_retain(rm, gone),          rm_release(rm, gone),
                           rm_wait(rm, gone, 1),    rm_set_priority(rm, gone, 1), rm_reload(rm, gone),
                           rm_keep_for(rm, gone, 1)};
    for (size_t i = 0; i < COUNT_OF(results); i++)
        EXPECT_RESULT(results[i], RM_ERR_STALE);
    EXPECT_REFUSAL(rm_pin_data(rm, gone, NULL), RM_ERR_STALE);
    return true;
}

const move reference_moves[] = {
    MOVE(acquire, 10, 0),
    MOVE(acquire_async, 16, ESSENTIAL),
    MOVE(acquire_unique, 5, 0),
    MOVE(acquire_by_id, 3, 0),
    MOVE(acquire_with_stand_in, 6, 0),
    MOVE(acquire_wrongly, 1, 0),
    MOVE(adopt, 3, 0),
    MOVE(retain, 3, 0),
    MOVE(release, 40, ESSENTIAL),
    MOVE(release_once_too_often, 2, 0),
    MOVE(retain_what_was_released, 3, 0),
    MOVE(use_what_has_gone, 2, 0),
    {0},
};
