/* Moves on banks and groups. Each player has banks of its own. */
#include "model.h"

/* Leaves room for all that one move may add. */
#define MOST_MEMBERS 24

static const char *const group_names[GROUPS] = {"forest", "caves", "town"};

const char *bank_name(const player *p, size_t place)
{
    static const char *const names[PLAYERS][BANKS] = {{"0a", "0b"}, {"1a", "1b"}, {"2a", "2b"}, {"3a", "3b"}};
    return names[p->number][place];
}

static bool takes(const bank_model *bank, subject s)
{
    return bank->takes == KINDS || derives_from(kind_of(s), bank->takes);
}

/* A group, and its bank. NULL if the dice find none. */
static group_model *pick_group(player *p, bank_model **bank)
{
    *bank = &p->banks[pick(p, BANKS)];
    return (*bank)->count ? &(*bank)->groups[pick(p, (*bank)->count)] : NULL;
}

static size_t place_in(const group_model *group, rm_handle handle)
{
    size_t place = 0;
    while (place < group->count && !rm_handle_equal(group->members[place].handle, handle))
        place++;
    return place;
}

static bool has_shared(const group_model *group, subject s)
{
    for (const item *member = group->members; member < group->members + group->count; member++) {
        if (same_subject(member->subject, s) && !member->unique)
            return true;
    }
    return false;
}

static void join(group_model *group, item it)
{
    if (place_in(group, it.handle) == group->count)
        group->members[group->count++] = it;
}

static void leave(player *p, group_model *group, size_t place)
{
    p->past[pick(p, COUNT_OF(p->past))] = group->members[place];
    group->members[place] = group->members[--group->count];
}

static bool check_members(player *p, const group_model *group)
{
    rm_handle handles[MEMBERS];
    EXPECT(rm_group_handles(p->rm, group->handle, handles, MEMBERS) == group->count);
    for (size_t i = 0; i < group->count; i++)
        EXPECT(rm_handle_equal(handles[i], group->members[i].handle));
    return true;
}

/* For members whose handles the manager chose. */
static void learn_new_members(player *p, group_model *group)
{
    rm_handle handles[MEMBERS];
    size_t count = rm_group_handles(p->rm, group->handle, handles, MEMBERS);
    EXPECT(count >= group->count && count <= MEMBERS);
    for (size_t i = group->count; i < count; i++)
        join(group, check_given(p, handles[i], identify(p->game, handles[i]).subject, false));
    check_members(p, group);
}

/* ---- Making and destroying ---- */

static bool create_bank(player *p)
{
    static const kind choices[] = {KINDS, KINDS, KINDS, NODE, GPU};
    size_t place = pick(p, BANKS);
    bank_model *bank = &p->banks[place];
    kind k = choices[pick(p, COUNT_OF(choices))];
    EXPECT(rm_bank_find(p->rm, bank_name(p, place)).bits == bank->handle.bits);
    rm_bank made = rm_bank_create(p->rm, bank_name(p, place), k == KINDS ? RM_ANY_TYPE : p->game->types[k]);
    EXPECT_REFUSAL(made.bits, bank->handle.bits ? RM_ERR_EXISTS : RM_OK);
    if (made.bits)
        *bank = (bank_model){made, k};
    return made.bits;
}

void destroy_bank_at(player *p, size_t place)
{
    bank_model *bank = &p->banks[place];
    EXPECT_RESULT(rm_bank_destroy(p->rm, bank->handle), bank->handle.bits ? RM_OK : RM_ERR_STALE);
    EXPECT_RESULT(rm_bank_destroy(p->rm, bank->handle), RM_ERR_STALE);
    for (size_t i = 0; i < bank->count; i++)
        EXPECT_RESULT(rm_group_wait(p->rm, bank->groups[i].handle, 0), RM_ERR_STALE);
    bank->handle.bits = 0;
    bank->count = 0;
}

static bool destroy_bank(player *p)
{
    size_t place = pick(p, BANKS);
    bool exists = p->banks[place].handle.bits;
    destroy_bank_at(p, place);
    return exists;
}

static bool create_group(player *p)
{
    bank_model *bank = &p->banks[pick(p, BANKS)];
    size_t name = pick(p, GROUPS);
    rm_group tenant = {0};
    for (size_t i = 0; i < bank->count; i++)
        tenant = bank->groups[i].name == name ? bank->groups[i].handle : tenant;
    EXPECT(rm_group_find(p->rm, bank->handle, group_names[name]).bits == tenant.bits);
    rm_group made = rm_group_create(p->rm, bank->handle, group_names[name]);
    EXPECT_REFUSAL(made.bits, !bank->handle.bits ? RM_ERR_STALE : tenant.bits ? RM_ERR_EXISTS : RM_OK);
    if (made.bits)
        bank->groups[bank->count++] = (group_model){made, name};
    return made.bits;
}

static bool destroy_group(player *p)
{
    bank_model *bank;
    group_model *group = pick_group(p, &bank);
    if (!group)
        return false;
    EXPECT_OK(rm_group_destroy(p->rm, group->handle));
    EXPECT_RESULT(rm_group_destroy(p->rm, group->handle), RM_ERR_STALE);
    memmove(group, group + 1, (size_t)(&bank->groups[--bank->count] - group) * sizeof *group);
    return true;
}

void check_bank(player *p, size_t place)
{
    const bank_model *bank = &p->banks[place];
    rm_bank_info info = rm_bank_get_info(p->rm, bank->handle);
    EXPECT(strcmp(info.name, bank_name(p, place)) == 0 && info.id == rm_hash_name(info.name));
    EXPECT(info.type == (bank->takes == KINDS ? RM_ANY_TYPE : p->game->types[bank->takes]));
    rm_group groups[GROUPS];
    EXPECT(rm_bank_groups(p->rm, bank->handle, groups, GROUPS) == bank->count && info.groups == bank->count);
    for (size_t i = 0; i < bank->count; i++) {
        const group_model *group = &bank->groups[i];
        rm_group_info about = rm_group_get_info(p->rm, groups[i]);
        EXPECT(groups[i].bits == group->handle.bits && strcmp(about.name, group_names[group->name]) == 0);
        EXPECT(about.bank.bits == bank->handle.bits && about.members == group->count);
        EXPECT(about.priority == group->priority && !about.recording && check_members(p, group));
    }
}

static bool list_banks(player *p)
{
    rm_bank all[PLAYERS * BANKS];
    size_t count = rm_banks(p->rm, all, COUNT_OF(all)), own = 0, found = 0;
    for (size_t place = 0; place < BANKS; place++) {
        for (size_t i = 0; i < count; i++)
            found += all[i].bits == p->banks[place].handle.bits;
        own += p->banks[place].handle.bits != 0;
        if (p->banks[place].handle.bits)
            check_bank(p, place);
    }
    EXPECT(found == own && (count == own || !is_solo(p->game)));
    return own > 0;
}

/* ---- Members ---- */

static bool add_members(player *p)
{
    bank_model *bank;
    group_model *group = pick_group(p, &bank);
    item items[3];
    rm_handle handles[3];
    size_t count = 1 + pick(p, 3);
    bool taken = true;
    for (size_t i = 0; i < count; i++) {
        if (!group || group->count > MOST_MEMBERS || !pick_item(p, &items[i]))
            return false;
        note_item(p, "add", items[i]);
        handles[i] = items[i].handle;
        taken &= takes(bank, items[i].subject);
    }
    EXPECT_RESULT(count == 1 ? rm_group_add(p->rm, group->handle, handles[0])
                             : rm_group_add_many(p->rm, group->handle, handles, count),
                  taken ? RM_OK : RM_ERR_ARGUMENT);
    for (size_t i = 0; taken && i < count; i++)
        join(group, items[i]);
    return check_members(p, group) && taken;
}

static bool load_member(player *p)
{
    bank_model *bank;
    group_model *group = pick_group(p, &bank);
    if (!group || group->count > MOST_MEMBERS)
        return false;
    subject s = pick_subject(p);
    char name[NAME_SIZE];
    rm_request request = request_for(p->game, s, pick(p, 24), name);
    request.unique = !is_alias(s) && one_in(p, 5);
    rm_handle handle = s.form == PLAIN && !request.unique ? rm_group_load(p->rm, group->handle, request.type, name)
                                                          : rm_group_load_ex(p->rm, group->handle, &request);
    EXPECT_REFUSAL(handle.bits, takes(bank, s) ? RM_OK : RM_ERR_ARGUMENT);
    if (handle.bits)
        join(group, check_given(p, handle, s, request.unique));
    return check_members(p, group) && handle.bits;
}

static bool load_glob(player *p)
{
    bank_model *bank;
    group_model *group = pick_group(p, &bank);
    if (!group || group->count > MOST_MEMBERS)
        return false;
    bool any = one_in(p, 3), allowed = any || takes(bank, (subject){PLAIN, NODE});
    subject expected[FILES];
    size_t count = 0, before = group->count;
    for (uint8_t file = 0; allowed && file < FILES; file++) {
        subject s = {PLAIN, file};
        if (winning_recipe(p->game, file).serial && (any ? takes(bank, s) : kind_of(s) == NODE) &&
            !has_shared(group, s))
            expected[count++] = s;
    }
    EXPECT_RESULT(
        rm_group_load_glob(p->rm, group->handle, any ? RM_ANY_TYPE : p->game->types[NODE], any ? "*" : "*.node"),
        allowed ? RM_OK : RM_ERR_ARGUMENT);
    learn_new_members(p, group);
    EXPECT(group->count == before + count);
    for (size_t i = 0; i < count; i++)
        EXPECT(same_subject(group->members[before + i].subject, expected[i]));
    return count > 0;
}

static bool remove_member(player *p)
{
    bank_model *bank;
    group_model *group = pick_group(p, &bank);
    item it;
    if (!group || !pick_item(p, &it))
        return false;
    if (group->count && !one_in(p, 4))
        it = group->members[pick(p, group->count)];
    note_item(p, "remove", it);
    size_t place = place_in(group, it.handle);
    bool is_member = place < group->count;
    EXPECT_RESULT(rm_group_remove(p->rm, group->handle, it.handle), is_member ? RM_OK : RM_ERR_NOT_FOUND);
    if (is_member)
        leave(p, group, place);
    return check_members(p, group) && is_member;
}

static bool move_member(player *p)
{
    bank_model *bank;
    group_model *from = pick_group(p, &bank), *to = pick_group(p, &bank);
    if (!from || !to || !from->count || to->count > MOST_MEMBERS)
        return false;
    size_t place = pick(p, from->count);
    item it = from->members[place];
    note_item(p, "move", it);
    bool taken = takes(bank, it.subject);
    EXPECT_RESULT(rm_group_move(p->rm, from->handle, to->handle, it.handle), taken ? RM_OK : RM_ERR_ARGUMENT);
    if (taken && from != to) {
        join(to, it);
        leave(p, from, place);
    }
    return check_members(p, from) && check_members(p, to) && taken && from != to;
}

/* The group gains what the other players acquire meanwhile too. */
static bool record(player *p)
{
    bank_model *bank;
    group_model *group = pick_group(p, &bank);
    if (!group || group->count > MOST_MEMBERS)
        return false;
    group_model expected = *group;
    EXPECT_OK(rm_group_set_recording(p->rm, group->handle, true));
    for (size_t count = 1 + pick(p, 3); count > 0; count--) {
        bool unique = one_in(p, 3), async = one_in(p, 2);
        item it = acquire_item(p, pick_subject(p), unique, async);
        bool left_out = it.adopted || !takes(bank, it.subject) || (it.unique && !can_clone(kind_of(it.subject)));
        if (!left_out && !has_shared(&expected, it.subject))
            expected.members[expected.count++] = (item){.subject = it.subject};
    }
    EXPECT_OK(rm_group_set_recording(p->rm, group->handle, false));
    learn_new_members(p, group);
    EXPECT(group->count == expected.count || !is_solo(p->game));
    for (size_t i = 0; i < expected.count; i++) {
        subject s = expected.members[i].subject;
        EXPECT(is_solo(p->game) ? same_subject(group->members[i].subject, s)
                                : expected.members[i].unique || has_shared(group, s));
    }
    return true;
}

/* ---- Following and finding ---- */

static bool follow_group(player *p)
{
    bank_model *bank;
    group_model *group = pick_group(p, &bank);
    if (!group)
        return false;
    group->priority = (int)pick(p, 5) - 2;
    EXPECT_OK(rm_group_set_priority(p->rm, group->handle, group->priority));
    rm_progress before = rm_group_progress(p->rm, group->handle);
    EXPECT(before.total >= group->count && before.ready + before.failed <= before.total);
    EXPECT(before.fraction >= 0 && (before.fraction == 1) == (before.ready + before.failed == before.total));
    if (one_in(p, 2))
        return true;
    rm_result result = rm_group_wait(p->rm, group->handle, RM_FOREVER), first_failure = RM_OK;
    EXPECT(result != RM_PENDING && result != RM_ERR_TIMEOUT && result != RM_ERR_STALE);
    for (size_t i = 0; i < group->count && first_failure == RM_OK; i++)
        first_failure = rm_status(p->rm, group->members[i].handle);
    EXPECT(result == first_failure || !is_still(p->game));
    return true;
}

static bool locate(player *p)
{
    bank_model *bank;
    group_model *group = pick_group(p, &bank);
    item it;
    if (!group || !pick_item(p, &it))
        return false;
    rm_locator locator = rm_locator_of(p->rm, group->handle, it.handle);
    bool is_member = place_in(group, it.handle) < group->count;
    EXPECT_REFUSAL(locator.resource, is_member ? RM_OK : RM_ERR_NOT_FOUND);
    if (!is_member)
        return false;
    EXPECT(it.unique || it.subject.form != PLAIN || locator.resource == rm_hash_name(name_of(it.subject)));
    rm_handle found = rm_locate(p->rm, locator);
    /* A copy that was restored twice from one file has one id. */
    EXPECT(rm_handle_equal(found, it.handle) ||
           ((it.unique || it.adopted) && same_subject(identify(p->game, found).subject, it.subject)));
    locator.group++;
    EXPECT(memberships_of(p, rm_locate(p->rm, locator)) > 0);
    return true;
}

const move bank_moves[] = {
    MOVE(create_bank, 5, 0),   MOVE(destroy_bank, 1, 0),
    MOVE(create_group, 8, 0),  MOVE(destroy_group, 2, 0),
    MOVE(list_banks, 1, 0),    MOVE(add_members, 4, 0),
    MOVE(load_member, 6, 0),   MOVE(load_glob, 1, LOCKED),
    MOVE(remove_member, 8, 0), MOVE(move_member, 3, 0),
    MOVE(record, 2, 0),        MOVE(follow_group, 3, 0),
    MOVE(locate, 3, 0),        {0},
};
