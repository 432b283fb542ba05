/* Moves that save a bank, and make it again from its file. */
#include "model.h"

static bool is_saved_whole(item it)
{
    return it.unique || it.adopted;
}

static bool explains_refusal(player *p, const bank_model *bank, rm_result result)
{
    bool explained = false;
    for (const group_model *group = bank->groups; group < bank->groups + bank->count; group++) {
        for (const item *it = group->members; it < group->members + group->count; it++) {
            if (is_saved_whole(*it) && !has_hooks_to_save(kind_of(it->subject)))
                explained |= result == RM_ERR_UNSUPPORTED;
            /* What has failed with DEPENDENCY can turn out later to be on a cycle. */
            explained |= is_saved_whole(*it) && rm_status(p->rm, it->handle) > RM_PENDING;
        }
    }
    return explained;
}

static saved_member remember(player *p, const group_model *group, item it)
{
    saved_member saved = {rm_locator_of(p->rm, group->handle, it.handle)};
    EXPECT(!is_saved_whole(it) || has_hooks_to_save(kind_of(it.subject)));
    if (is_saved_whole(it) && is_solo(p->game)) {
        const thing *t = rm_get(p->rm, it.handle);
        EXPECT_OK(rm_status(p->rm, it.handle));
        saved.serial = t->recipe.serial;
        saved.mark = t->mark;
    }
    return saved;
}

static bool save_bank(player *p)
{
    size_t place = pick(p, BANKS);
    const bank_model *bank = &p->banks[place];
    if (!bank->count)
        return false;
    rm_result result = rm_bank_save(p->rm, bank->handle, p->path);
    note(p, "save bank %zu: %s", place, rm_result_name(result));
    if (result != RM_OK) {
        EXPECT(explains_refusal(p, bank, result));
        return false;
    }
    p->saved = *bank;
    p->saved_place = place;
    for (size_t i = 0; i < bank->count; i++) {
        for (size_t at = 0; at < bank->groups[i].count; at++)
            p->saved_members[i][at] = remember(p, &bank->groups[i], bank->groups[i].members[at]);
    }
    return true;
}

static bool has_adopted_name(const bank_model *bank)
{
    bool found = false;
    for (const group_model *group = bank->groups; group < bank->groups + bank->count; group++) {
        for (const item *it = group->members; it < group->members + group->count; it++)
            found |= it->adopted && it->subject.form == MADE;
    }
    return found;
}

static void check_revived(player *p, const group_model *group, item *it, rm_handle handle, const saved_member *saved)
{
    item found = identify(p->game, handle);
    note_item(p, "revived", found);
    EXPECT(same_subject(found.subject, it->subject) && found.unique == it->unique);
    /* A name that was saved as a request may stand for adopted data by now. */
    EXPECT(found.adopted == it->adopted || (found.adopted && found.subject.form == MADE));
    rm_locator locator = rm_locator_of(p->rm, group->handle, handle);
    EXPECT(memcmp(&locator, &saved->locator, sizeof locator) == 0);
    *it = found;
    if (!saved->serial || p->game->features.scarce || one_in(p, 2))
        return;
    EXPECT_OK(rm_wait(p->rm, handle, RM_FOREVER));
    const thing *t = rm_get(p->rm, handle);
    EXPECT(t->recipe.serial == saved->serial && t->mark == saved->mark);
}

static bool load_bank(player *p)
{
    bank_model *bank = &p->banks[p->saved_place];
    if (!p->saved.handle.bits)
        return false;
    if (!one_in(p, 4))
        destroy_bank_at(p, p->saved_place);
    rm_bank loaded = rm_bank_load(p->rm, p->path);
    if (bank->handle.bits || !loaded.bits) {
        EXPECT_REFUSAL(loaded.bits, RM_ERR_EXISTS);
        EXPECT(bank->handle.bits || has_adopted_name(&p->saved));
        return false;
    }
    *bank = p->saved;
    bank->handle = loaded;
    rm_group groups[GROUPS];
    EXPECT(rm_bank_groups(p->rm, loaded, groups, GROUPS) == bank->count);
    for (size_t i = 0; i < bank->count; i++) {
        group_model *group = &bank->groups[i];
        group->handle = groups[i];
        rm_handle handles[MEMBERS];
        EXPECT(rm_group_handles(p->rm, group->handle, handles, MEMBERS) == group->count);
        for (size_t at = 0; at < group->count; at++)
            check_revived(p, group, &group->members[at], handles[at], &p->saved_members[i][at]);
    }
    check_bank(p, p->saved_place);
    return true;
}

static bool cross_off(const char *name, void *user)
{
    bool *expected = user;
    size_t file = (size_t)((name[0] | 0x20) - 'a');
    if (!strchr(name, '/')) {
        EXPECT(expected[file]);
        expected[file] = false;
    }
    return true;
}

static bool list_saved_files(player *p)
{
    if (!p->saved.handle.bits)
        return false;
    bool expected[FILES] = {false};
    for (const group_model *group = p->saved.groups; group < p->saved.groups + p->saved.count; group++) {
        for (const item *it = group->members; it < group->members + group->count; it++) {
            subject s = it->subject;
            expected[s.file] |= !is_saved_whole(*it) && (s.form == VIRTUAL ? has_default(s) : s.form != MADE);
        }
    }
    EXPECT_OK(rm_list_bank_files(p->path, NULL, cross_off, expected));
    EXPECT(!memchr(expected, true, FILES));
    return true;
}

const move saving_moves[] = {
    MOVE(save_bank, 2, 0),
    MOVE(load_bank, 3, 0),
    MOVE(list_saved_files, 1, 0),
    {0},
};
