/* A group's members: an array for their order, and one map that serves both membership and locators. */
#include "bank/bank.h"

#include <limits.h>

bool rmi_bank_takes(rmi_banks *banks, const rmi_bank *bank, rm_type type)
{
    return bank->type == RM_ANY_TYPE || rmi_type_is(banks->store, type, bank->type);
}

rm_result rmi_bank_check_takes(rmi_banks *banks, const rmi_bank *bank, rm_type type)
{
    const rmi_type *given = rmi_type_check(banks->store, type);
    if (!given)
        return RM_ERR_ARGUMENT;
    if (rmi_bank_takes(banks, bank, type))
        return RM_OK;
    return rm_fail(RM_ERR_ARGUMENT, "bank \"%s\" is for the type %s, not %s; one made with RM_ANY_TYPE takes both",
                   bank->name, rmi_type_at(banks->store, bank->type)->desc.name, given->desc.name);
}

static rmi_member *find_member(const rmi_group *group, rmi_resource *resource)
{
    rmi_member *member = rmi_map_get(&group->members_by_id, rmi_locator_id(resource));
    while (member && member->edge.target != resource)
        member = member->twin;
    return member;
}

static bool index_member(const rm_allocator *allocator, rmi_group *group, rmi_member *member)
{
    rm_id id = rmi_locator_id(member->edge.target);
    rmi_member *last = rmi_map_get(&group->members_by_id, id);
    if (!last)
        return rmi_map_put(allocator, &group->members_by_id, id, member);
    while (last->twin)
        last = last->twin;
    last->twin = member;
    return true;
}

static void unindex_member(const rm_allocator *allocator, rmi_group *group, const rmi_member *member)
{
    rm_id id = rmi_locator_id(member->edge.target);
    rmi_member *before = rmi_map_get(&group->members_by_id, id);
    if (before != member) {
        while (before->twin != member)
            before = before->twin;
        before->twin = member->twin;
    } else if (member->twin) {
        rmi_map_put(allocator, &group->members_by_id, id, member->twin);
    } else {
        rmi_map_remove(&group->members_by_id, id);
    }
}

static void free_member(rmi_store *store, rmi_member *member)
{
    rmi_edge_let_go(store, &member->edge);
    RMI_DELETE(&store->allocator, member);
}

rm_result rmi_group_add(rmi_banks *banks, rmi_group *group, rmi_resource *resource)
{
    rmi_store *store = banks->store;
    if (find_member(group, resource))
        return RM_OK;
    if (rmi_bank_check_takes(banks, group->bank, rmi_atomic_load_relaxed(&resource->type)) != RM_OK)
        return RM_ERR_ARGUMENT;
    bool has_room = RMI_RESERVE(&store->allocator, &group->members, group->members.count + 1);
    rmi_member *member = has_room ? RMI_NEW(&store->allocator, rmi_member) : NULL;
    if (!member)
        return RM_ERR_NO_MEMORY;
    *member = (rmi_member){.edge = {.kind = RMI_EDGE_GROUP, .group = group}, .place = group->members.count};
    bool held = rmi_edge_hold(store, &member->edge, resource);
    if (held && !rmi_locator_id(resource))
        resource->record->links->own_id = rmi_new_own_id(banks);
    if (!held || !index_member(&store->allocator, group, member)) {
        free_member(store, member);
        return RM_ERR_NO_MEMORY;
    }
    group->members.items[group->members.count++] = member;
    group->bar = (rmi_bar){0};
    return RM_OK;
}

rmi_member *rmi_group_check_member(rmi_banks *banks, const rmi_group *group, rm_handle handle)
{
    rmi_resource *resource = rmi_resource_check(banks->store, handle);
    rmi_member *member = resource ? find_member(group, resource) : NULL;
    if (resource && !member) {
        char buffer[2 * RM_MAX_NAME];
        rmi_text text = rmi_text_fixed(buffer, sizeof buffer);
        rmi_resource_describe(banks->store, resource, &text);
        rm_fail(RM_ERR_NOT_FOUND, "%s is not in group \"%s\" of bank \"%s\"", buffer, group->name, group->bank->name);
    }
    return member;
}

void rmi_group_remove(rmi_banks *banks, rmi_group *group, rmi_member *member)
{
    rmi_member *last = group->members.items[--group->members.count];
    group->members.items[member->place] = last;
    last->place = member->place;
    unindex_member(&banks->store->allocator, group, member);
    free_member(banks->store, member);
    /* Or the bar would take the loss for a member that is pending again. */
    group->bar.settled_members -= group->bar.settled_members > 0;
    group->bar.answer = (rm_progress){0};
}

void rmi_group_roll_back(rmi_banks *banks, rmi_group *group, const rmi_checkpoint *checkpoint)
{
    while (group->members.count > checkpoint->members)
        rmi_group_remove(banks, group, group->members.items[group->members.count - 1]);
    group->bar = checkpoint->bar;
}

void rmi_group_free_members(rmi_banks *banks, rmi_group *group)
{
    for (size_t i = 0; i < group->members.count; i++)
        free_member(banks->store, group->members.items[i]);
    RMI_ARRAY_FREE(&banks->store->allocator, &group->members);
    rmi_map_free(&banks->store->allocator, &group->members_by_id);
}

int rmi_groups_priority(const rmi_resource *resource)
{
    int highest = INT_MIN;
    RMI_EACH (link, &resource->record->links->holders) {
        const rmi_edge *edge = RMI_ITEM(link, rmi_edge, link);
        if (edge->kind == RMI_EDGE_GROUP && rmi_edge_group(edge)->priority > highest)
            highest = rmi_edge_group(edge)->priority;
    }
    return highest;
}
