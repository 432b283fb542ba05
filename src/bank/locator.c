/* Making locators, and searching the banks with them. */
#include "bank/locator.h"

#include <inttypes.h>
#include <string.h>

rm_id rmi_locator_id(rmi_resource *resource)
{
    rm_id id = rmi_atomic_load_relaxed(&resource->hash);
    return id || !rmi_links_if_any(resource) ? id : rmi_links_of(resource)->own_id;
}

rm_id rmi_new_own_id(rmi_banks *banks)
{
    rm_id id;
    do
        id = rmi_mix(++banks->own_ids);
    while (!id);
    return id;
}

/* A type's number depends on the order of registration, so a locator has the id of its name. */
static rm_id type_id(rmi_banks *banks, rm_type type)
{
    const char *name = rmi_type_at(banks->store, type)->desc.name;
    return rmi_name_id(name, strlen(name));
}

rm_locator rmi_locator_of(rmi_banks *banks, const rmi_group *group, rmi_resource *resource)
{
    return (rm_locator){.bank = group->bank->id,
                        .type = type_id(banks, rmi_resource_type_id(resource)),
                        .group = group->id,
                        .resource = rmi_locator_id(resource)};
}

/* type 0 and id 0 match anything. */
static rmi_resource *locate_in_group(const rmi_group *group, rm_type type, rm_id id)
{
    if (id) {
        const rmi_member *member = rmi_big_map_get(&group->members_by_id, id);
        if (!member)
            member = rmi_big_map_get(&group->by_decomposed_id, id);
        while (member && type && rmi_resource_type_id(member->edge.target) != type)
            member = member->same_id;
        return member ? member->edge.target : NULL;
    }
    RMI_EACH (link, &group->members) {
        if (!type || rmi_resource_type_id(rmi_member_resource(link)) == type)
            return rmi_member_resource(link);
    }
    return NULL;
}

static rmi_resource *locate_in_bank(const rmi_bank *bank, rm_type type, const rm_locator *locator, bool hinted)
{
    if (bank->unfinished)
        return NULL;
    if (hinted) {
        const rmi_group *group = rmi_big_map_get(&bank->groups_by_id, locator->group);
        return group ? locate_in_group(group, type, locator->resource) : NULL;
    }
    RMI_EACH (link, &bank->groups) {
        rmi_resource *found = locate_in_group(RMI_ITEM(link, rmi_group, link), type, locator->resource);
        if (found)
            return found;
    }
    return NULL;
}

static rmi_resource *locate_in_banks(rmi_banks *banks, rm_type type, const rm_locator *locator, bool hinted)
{
    if (locator->bank) {
        const rmi_bank *bank = rmi_big_map_get(&banks->banks_by_id, locator->bank);
        return bank ? locate_in_bank(bank, type, locator, hinted) : NULL;
    }
    RMI_EACH (link, &banks->list) {
        rmi_resource *found = locate_in_bank(RMI_ITEM(link, rmi_bank, link), type, locator, hinted);
        if (found)
            return found;
    }
    return NULL;
}

static rm_type type_with_id(rmi_banks *banks, rm_id id)
{
    for (rm_type type = 1; rmi_type_at(banks->store, type); type++) {
        if (type_id(banks, type) == id)
            return type;
    }
    return 0;
}

rmi_resource *rmi_locate(rmi_banks *banks, rm_locator locator)
{
    rm_type type = locator.type ? type_with_id(banks, locator.type) : 0;
    if (locator.type && !type) {
        rm_fail(RM_ERR_NOT_FOUND, "the locator's type, %016" PRIx64 ", is not registered", locator.type);
        return NULL;
    }
    rmi_resource *found = locate_in_banks(banks, type, &locator, true);
    if (!found)
        found = locate_in_banks(banks, type, &locator, false);
    if (!found && locator.bank && !rmi_big_map_get(&banks->banks_by_id, locator.bank))
        rm_fail(RM_ERR_NOT_FOUND, "the locator's bank, %016" PRIx64 ", doesn't exist; load it first", locator.bank);
    else if (!found)
        rm_fail(RM_ERR_NOT_FOUND, "no member matches the locator of resource %016" PRIx64, locator.resource);
    return found;
}
