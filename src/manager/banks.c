/* The public calls that make, find, list and destroy banks and groups, and those on locators. */
#include "manager/banks.h"
#include "bank/locator.h"
#include "bank/member.h"
#include "bank/survivors.h"

#include <string.h>

static rmi_bank *lock_bank(rm_manager *rm, rm_bank bank)
{
    if (!rmi_manager_lock(rm))
        return NULL;
    rmi_bank *found = rmi_bank_check(&rm->banks, bank);
    if (!found)
        rmi_manager_unlock(rm);
    return found;
}

rmi_group *rmi_manager_lock_group(rm_manager *rm, rm_group group)
{
    if (!rmi_manager_lock(rm))
        return NULL;
    rmi_group *found = rmi_group_check(&rm->banks, group);
    if (!found)
        rmi_manager_unlock(rm);
    return found;
}

/* Each of these two unlocks, and returns the handle of what was made or found, or the null one. */
static rm_bank unlock_with_bank(rm_manager *rm, const rmi_bank *bank)
{
    rm_bank handle = bank ? bank->handle : (rm_bank){0};
    rmi_manager_unlock(rm);
    return handle;
}

static rm_group unlock_with_group(rm_manager *rm, const rmi_group *group)
{
    rm_group handle = group ? group->handle : (rm_group){0};
    rmi_manager_unlock(rm);
    return handle;
}

rm_bank rm_bank_create(rm_manager *rm, const char *name, rm_type type)
{
    return rmi_manager_lock(rm) ? unlock_with_bank(rm, rmi_bank_create(&rm->banks, name, type)) : (rm_bank){0};
}

rm_bank rm_bank_find(rm_manager *rm, const char *name)
{
    return rmi_manager_lock(rm) ? unlock_with_bank(rm, rmi_bank_find(&rm->banks, name)) : (rm_bank){0};
}

rm_group rm_group_create(rm_manager *rm, rm_bank bank, const char *name)
{
    rmi_bank *found = lock_bank(rm, bank);
    return found ? unlock_with_group(rm, rmi_group_create(&rm->banks, found, name)) : (rm_group){0};
}

rm_group rm_group_find(rm_manager *rm, rm_bank bank, const char *name)
{
    rmi_bank *found = lock_bank(rm, bank);
    return found ? unlock_with_group(rm, rmi_group_find(found, name)) : (rm_group){0};
}

/* ---- Destroying ---- */

/* Destroys one group of a bank or, if `only` is NULL, the bank. Then it unlocks, and logs what outlives them. */
static rm_result destroy_and_unlock(rm_manager *rm, rmi_bank *bank, rmi_group *only)
{
    rmi_text lines = rmi_text_growing(&rm->store.allocator);
    if (rm->log.write && rm->log.least <= RM_LOG_INFO)
        rmi_report_survivors(&rm->store, bank, only, &lines);
    if (only)
        rmi_group_destroy(&rm->banks, only);
    else
        rmi_bank_destroy(&rm->banks, bank);
    rmi_manager_unlock(rm);
    for (size_t at = 0; !lines.cut && at < lines.length; at += strlen(lines.chars + at) + 1)
        rmi_logf(&rm->log, RM_LOG_INFO, "%s", lines.chars + at);
    rmi_text_free(&lines);
    return RM_OK;
}

rm_result rm_bank_destroy(rm_manager *rm, rm_bank bank)
{
    rmi_bank *found = lock_bank(rm, bank);
    return found ? destroy_and_unlock(rm, found, NULL) : rm_last_result();
}

rm_result rm_group_destroy(rm_manager *rm, rm_group group)
{
    rmi_group *found = rmi_manager_lock_group(rm, group);
    return found ? destroy_and_unlock(rm, found->bank, found) : rm_last_result();
}

void rmi_close_banks(rm_manager *rm)
{
    RMI_EACH (link, &rm->banks.list) {
        const rmi_bank *bank = RMI_ITEM(link, rmi_bank, link);
        size_t groups = bank->groups_by_id.count, members = 0;
        RMI_EACH (group, &bank->groups)
            members += RMI_ITEM(group, rmi_group, link)->member_count;
        rmi_logf(&rm->log, RM_LOG_WARNING, "bank \"%s\" was never destroyed: it has %zu member%s in %zu group%s",
                 bank->name, members, members == 1 ? "" : "s", groups, groups == 1 ? "" : "s");
    }
    rmi_manager_lock(rm);
    rmi_banks_free(&rm->banks);
    rmi_manager_unlock(rm);
}

/* ---- Listing ---- */

size_t rm_banks(rm_manager *rm, rm_bank *out, size_t capacity)
{
    if (!rmi_manager_lock(rm))
        return 0;
    size_t count = 0;
    RMI_EACH (link, &rm->banks.list) {
        const rmi_bank *bank = RMI_ITEM(link, rmi_bank, link);
        if (bank->unfinished)
            continue;
        if (out && count < capacity)
            out[count] = bank->handle;
        count++;
    }
    rmi_manager_unlock(rm);
    return count;
}

size_t rm_bank_groups(rm_manager *rm, rm_bank bank, rm_group *out, size_t capacity)
{
    rmi_bank *found = lock_bank(rm, bank);
    if (!found)
        return 0;
    size_t count = found->groups_by_id.count;
    const rmi_link *link = found->groups.next;
    for (size_t i = 0; out && i < count && i < capacity; i++, link = link->next)
        out[i] = RMI_ITEM(link, rmi_group, link)->handle;
    rmi_manager_unlock(rm);
    return count;
}

size_t rm_group_handles(rm_manager *rm, rm_group group, rm_handle *out, size_t capacity)
{
    const rmi_group *found = rmi_manager_lock_group(rm, group);
    if (!found)
        return 0;
    size_t count = found->member_count;
    const rmi_link *link = found->members.next;
    for (size_t i = 0; out && i < count && i < capacity; i++, link = link->next)
        out[i] = rmi_resource_handle(rmi_member_resource(link));
    rmi_manager_unlock(rm);
    return count;
}

rm_bank_info rm_bank_get_info(rm_manager *rm, rm_bank bank)
{
    const rmi_bank *found = lock_bank(rm, bank);
    if (!found)
        return (rm_bank_info){0};
    rm_bank_info info = {found->name, found->id, found->type, found->groups_by_id.count};
    rmi_manager_unlock(rm);
    return info;
}

rm_group_info rm_group_get_info(rm_manager *rm, rm_group group)
{
    const rmi_group *found = rmi_manager_lock_group(rm, group);
    if (!found)
        return (rm_group_info){0};
    rm_group_info info = {.name = found->name,
                          .id = found->id,
                          .bank = found->bank->handle,
                          .members = found->member_count,
                          .priority = found->priority,
                          .recording = found->recorder.next != NULL};
    rmi_manager_unlock(rm);
    return info;
}

/* ---- Locators ---- */

/* A zeroed locator would match every member. */
static const rm_locator matches_nothing = {.type = UINT64_MAX};

rm_locator rm_locator_of(rm_manager *rm, rm_group group, rm_handle handle)
{
    const rmi_group *found = rmi_manager_lock_group(rm, group);
    if (!found)
        return matches_nothing;
    const rmi_member *member = rmi_group_check_member(&rm->banks, found, handle);
    rm_locator locator = member ? rmi_locator_of(&rm->banks, found, member->edge.target) : matches_nothing;
    rmi_manager_unlock(rm);
    return locator;
}

rm_handle rm_locate(rm_manager *rm, rm_locator locator)
{
    if (!rmi_manager_lock(rm))
        return rm_null_handle();
    rmi_resource *resource = rmi_locate(&rm->banks, locator);
    rm_handle handle = resource ? rmi_resource_handle(resource) : rm_null_handle();
    rmi_manager_unlock(rm);
    return handle;
}
