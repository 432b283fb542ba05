/* Making, finding and destroying banks and groups. */
#include "bank/bank.h"
#include "bank/member.h"

void rmi_banks_init(rmi_banks *banks, rmi_store *store)
{
    banks->store = store;
    rmi_list_init(&banks->list);
    rmi_list_init(&banks->recorders);
    rmi_list_init(&banks->prioritizing);
    /* Saved banks bring own ids from other runs, so each manager starts its sequence at a random place. */
    banks->own_ids = rmi_mix(rmi_mix((uint64_t)rmi_wall_ms()) ^ rmi_now_us()) ^ rmi_mix((uintptr_t)banks);
}

void rmi_banks_free(rmi_banks *banks)
{
    while (!rmi_list_empty(&banks->list))
        rmi_bank_destroy(banks, RMI_ITEM(banks->list.next, rmi_bank, link));
    rmi_big_map_free(&banks->store->allocator, &banks->banks_by_id);
    rmi_big_map_free(&banks->store->allocator, &banks->banks_by_handle);
    rmi_big_map_free(&banks->store->allocator, &banks->groups_by_handle);
    banks->freed = true;
}

/* A handle is reused only after four billion others. */
static uint32_t next_handle(rmi_banks *banks)
{
    uint32_t bits;
    do
        bits = ++banks->last_handle;
    while (!bits || rmi_big_map_get(&banks->banks_by_handle, bits) || rmi_big_map_get(&banks->groups_by_handle, bits));
    return bits;
}

static bool parse_name(rmi_name *name, const char *text, const char *of)
{
    rm_result result = rmi_name_parse_as_spelt(name, text);
    if (result != RM_OK)
        rm_fail(result, "the name of a %s: %s", of, rm_last_message());
    return result == RM_OK;
}

/* Goes on with a destroyed group, and frees it once nothing is left of it. */
static void release_some(rmi_store *store, rmi_root *root, size_t *budget)
{
    rmi_group *group = RMI_ITEM(root, rmi_group, root);
    rmi_group_release_members(store, group, budget);
    rmi_tally_free(store, &group->tally, budget);
    rmi_merge_freed_blocks(&store->allocator);
    if (!rmi_list_empty(&group->members) || !rmi_list_empty(&group->tally.entries))
        return;
    rmi_spend(store, budget);
    rmi_list_remove(&root->abandoned);
    rmi_big_map_free(&store->allocator, &group->members_by_id);
    rmi_big_map_free(&store->allocator, &group->by_decomposed_id);
    rmi_free_string(&store->allocator, group->name);
    RMI_DELETE(&store->allocator, group);
}

static void destroy_group(rmi_banks *banks, rmi_group *group, size_t *budget)
{
    rmi_group_set_recording(banks, group, false);
    rmi_list_remove(&group->link);
    rmi_list_remove(&group->prioritizing);
    rmi_big_map_remove(&group->bank->groups_by_id, group->id);
    rmi_big_map_remove(&banks->groups_by_handle, group->handle.bits);
    group->bank = NULL;
    group->root.release_some = release_some;
    rmi_list_append(&banks->store->review.abandoned, &group->root.abandoned);
    release_some(banks->store, &group->root, budget);
}

/* ---- Banks ---- */

rmi_bank *rmi_bank_create(rmi_banks *banks, const char *name, rm_type type)
{
    const rm_allocator *allocator = &banks->store->allocator;
    rmi_name parsed;
    if (!parse_name(&parsed, name, "bank") || (type != RM_ANY_TYPE && !rmi_type_check(banks->store, type)))
        return NULL;
    if (banks->freed) {
        rm_fail(RM_ERR_CANCELLED, "bank \"%s\" can't be made while the manager is destroyed", parsed.chars);
        return NULL;
    }
    const rmi_bank *existing = rmi_big_map_get(&banks->banks_by_id, parsed.id);
    if (existing) {
        rm_fail(RM_ERR_EXISTS, "there is a bank \"%s\" already", existing->name);
        return NULL;
    }
    rmi_bank *bank = RMI_NEW(allocator, rmi_bank);
    if (!bank)
        return NULL;
    *bank = (rmi_bank){.handle = {next_handle(banks)}, .id = parsed.id, .type = type};
    bank->name = rmi_copy_string(allocator, parsed.chars);
    rmi_list_init(&bank->groups);
    rmi_list_append(&banks->list, &bank->link);
    if (bank->name && rmi_big_map_put(allocator, &banks->banks_by_id, bank->id, bank) &&
        rmi_big_map_put(allocator, &banks->banks_by_handle, bank->handle.bits, bank))
        return bank;
    rmi_bank_destroy(banks, bank);
    return NULL;
}

rmi_bank *rmi_bank_find(rmi_banks *banks, const char *name)
{
    rmi_name parsed;
    if (!parse_name(&parsed, name, "bank"))
        return NULL;
    rmi_bank *bank = rmi_big_map_get(&banks->banks_by_id, parsed.id);
    if (bank && !bank->unfinished && rmi_compare_folded(bank->name, parsed.chars) == 0)
        return bank;
    rm_fail(RM_ERR_NOT_FOUND, "there is no bank \"%s\"", parsed.chars);
    return NULL;
}

rmi_bank *rmi_bank_check(rmi_banks *banks, rm_bank handle)
{
    rmi_bank *bank = rmi_big_map_get(&banks->banks_by_handle, handle.bits);
    if (!bank)
        rm_fail(RM_ERR_STALE, "the bank %s", handle.bits ? "has been destroyed, or is another manager's" : "is null");
    return bank;
}

void rmi_bank_destroy(rmi_banks *banks, rmi_bank *bank)
{
    const rm_allocator *allocator = &banks->store->allocator;
    size_t budget = 4 * banks->store->small;
    for (rmi_link *link; (link = rmi_list_pop(&bank->groups)) != NULL;)
        destroy_group(banks, RMI_ITEM(link, rmi_group, link), &budget);
    rmi_list_remove(&bank->link);
    rmi_big_map_remove(&banks->banks_by_id, bank->id);
    rmi_big_map_remove(&banks->banks_by_handle, bank->handle.bits);
    rmi_big_map_free(allocator, &bank->groups_by_id);
    rmi_free_string(allocator, bank->name);
    RMI_DELETE(allocator, bank);
}

/* ---- Groups ---- */

rmi_group *rmi_group_create(rmi_banks *banks, rmi_bank *bank, const char *name)
{
    const rm_allocator *allocator = &banks->store->allocator;
    rmi_name parsed;
    if (!parse_name(&parsed, name, "group"))
        return NULL;
    const rmi_group *existing = rmi_big_map_get(&bank->groups_by_id, parsed.id);
    if (existing) {
        rm_fail(RM_ERR_EXISTS, "bank \"%s\" has a group \"%s\" already", bank->name, existing->name);
        return NULL;
    }
    rmi_group *group = RMI_NEW(allocator, rmi_group);
    if (!group)
        return NULL;
    *group = (rmi_group){.bank = bank, .handle = {next_handle(banks)}, .id = parsed.id};
    group->name = rmi_copy_string(allocator, parsed.chars);
    rmi_list_init(&group->members);
    rmi_list_init(&group->changes);
    rmi_list_init(&group->prioritized);
    rmi_list_init(&group->due);
    rmi_list_init(&group->unprioritized);
    rmi_list_init(&group->untallied);
    rmi_tally_init(&group->tally);
    rmi_list_append(&bank->groups, &group->link);
    if (group->name && rmi_big_map_put(allocator, &bank->groups_by_id, group->id, group) &&
        rmi_big_map_put(allocator, &banks->groups_by_handle, group->handle.bits, group))
        return group;
    rmi_group_destroy(banks, group);
    return NULL;
}

rmi_group *rmi_group_find(rmi_bank *bank, const char *name)
{
    rmi_name parsed;
    if (!parse_name(&parsed, name, "group"))
        return NULL;
    rmi_group *group = rmi_big_map_get(&bank->groups_by_id, parsed.id);
    if (group && rmi_compare_folded(group->name, parsed.chars) == 0)
        return group;
    rm_fail(RM_ERR_NOT_FOUND, "bank \"%s\" has no group \"%s\"", bank->name, parsed.chars);
    return NULL;
}

rmi_group *rmi_group_check(rmi_banks *banks, rm_group handle)
{
    rmi_group *group = rmi_big_map_get(&banks->groups_by_handle, handle.bits);
    if (!group)
        rm_fail(RM_ERR_STALE, "the group %s", handle.bits ? "has been destroyed, or is another manager's" : "is null");
    return group;
}

void rmi_group_destroy(rmi_banks *banks, rmi_group *group)
{
    destroy_group(banks, group, &(size_t){4 * banks->store->small});
}

void rmi_group_set_recording(rmi_banks *banks, rmi_group *group, bool on)
{
    if (on == (group->recorder.next != NULL))
        return;
    if (on)
        rmi_list_append(&banks->recorders, &group->recorder);
    else
        rmi_list_remove(&group->recorder);
    rmi_atomic_store_relaxed(&banks->recording, !rmi_list_empty(&banks->recorders));
}
