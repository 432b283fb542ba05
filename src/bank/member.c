/* Adding members to a group, removing them, and keeping them sorted by state. */
#include "bank/member.h"
#include "bank/locator.h"
#include "base/compose.h"
#include "store/compact.h"
#include "store/holds.h"
#include "store/resource.h"

#include <limits.h>
#include <string.h>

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

/* ---- The map by id, which serves both membership and locators ---- */

static rmi_member *find_member(const rmi_group *group, rmi_resource *resource)
{
    rmi_member *member = rmi_big_map_get(&group->members_by_id, rmi_locator_id(resource));
    while (member && member->edge.target != resource)
        member = member->same_id;
    return member;
}

/* A resource's name is composed, but a locator may hold rm_hash_name of the decomposed spelling. 0 if that is the same,
 * or the resource has an id of its own. */
static rm_id decomposed_id(rmi_resource *resource)
{
    char buffer[RM_MAX_NAME + 1];
    const char *name = rmi_resource_name(resource), *decomposed = rmi_decomposed(name, buffer);
    rm_id hash = rmi_atomic_load_relaxed(&resource->hash);
    if (decomposed == name || !hash)
        return 0;
    return hash ^ rmi_name_id(name, strlen(name)) ^ rmi_name_id(decomposed, strlen(decomposed)); /* keeps the variant */
}

static bool index_first_member(const rm_allocator *allocator, rmi_group *group, rmi_member *member)
{
    rm_id id = rmi_locator_id(member->edge.target), other_id = decomposed_id(member->edge.target);
    if (!rmi_big_map_put(allocator, &group->members_by_id, id, member))
        return false;
    if (!other_id || rmi_big_map_put(allocator, &group->by_decomposed_id, other_id, member))
        return true;
    rmi_big_map_remove(&group->members_by_id, id);
    return false;
}

static bool index_member(const rm_allocator *allocator, rmi_group *group, rmi_member *member)
{
    rm_id id = rmi_locator_id(member->edge.target);
    rmi_member *last = rmi_big_map_get(&group->members_by_id, id);
    if (!last)
        return index_first_member(allocator, group, member);
    while (last->same_id)
        last = last->same_id;
    last->same_id = member;
    return true;
}

static void unindex_member(const rm_allocator *allocator, rmi_group *group, const rmi_member *member)
{
    rm_id id = rmi_locator_id(member->edge.target);
    rmi_member *before = rmi_big_map_get(&group->members_by_id, id);
    if (before != member) {
        while (before->same_id != member)
            before = before->same_id;
        before->same_id = member->same_id;
        return;
    }
    rm_id other_id = decomposed_id(member->edge.target);
    bool has_other_id = other_id && rmi_big_map_get(&group->by_decomposed_id, other_id) == member;
    if (member->same_id) {
        rmi_big_map_put(allocator, &group->members_by_id, id, member->same_id);
        if (has_other_id)
            rmi_big_map_put(allocator, &group->by_decomposed_id, other_id, member->same_id);
    } else {
        rmi_big_map_remove(&group->members_by_id, id);
        if (has_other_id)
            rmi_big_map_remove(&group->by_decomposed_id, other_id);
    }
}

/* ---- Sorting by state ---- */

static void dequeue(rmi_member *member)
{
    if (!member->queue)
        return;
    rmi_heap_remove(&member->queue->heap, &member->in_queue);
    member->queue->count--;
    member->queue = NULL;
}

static void enqueue(rmi_member *member, rmi_member_queue *queue, int64_t rank, uint64_t order)
{
    dequeue(member);
    member->queue = queue;
    member->in_queue.rank = rank;
    member->in_queue.order = order;
    rmi_heap_insert(&queue->heap, &member->in_queue);
    queue->count++;
}

void rmi_member_refresh(rmi_group *group, rmi_member *member)
{
    bool is_loading = rmi_resource_load(member->edge.target) != NULL;
    rm_result status = rmi_resource_status(member->edge.target);
    rmi_list_remove(&member->observer.link);
    if (status > RM_PENDING)
        enqueue(member, &group->failed, 0, member->place);
    else if (status == RM_PENDING && is_loading)
        enqueue(member, &group->pending, -(int64_t)rmi_links_of(member->edge.target)->priority, member->place);
    else
        dequeue(member);
    if (!is_loading)
        rmi_list_remove(&member->loading);
    else if (!member->loading.next || member->observer.priority_was_set)
        rmi_list_append(&group->unprioritized, &member->loading);
    member->observer.priority_was_set = false;
}

void rmi_group_refresh(rmi_store *store, rmi_group *group, size_t *budget)
{
    while (!rmi_list_empty(&group->changes) && rmi_spend(store, budget))
        rmi_member_refresh(group, RMI_ITEM(group->changes.next, rmi_member, observer.link));
}

void rmi_group_rotate_pending(rmi_group *group, size_t count)
{
    const rmi_heap *heap = &group->pending.heap;
    for (; count > 0 && heap->first; count--)
        enqueue(RMI_ITEM(heap->first, rmi_member, in_queue), &group->pending, INT64_MAX, heap->last->order + 1);
}

/* ---- Adding and removing ---- */

static void free_member(rmi_store *store, rmi_member *member)
{
    rmi_observer_detach(&member->observer);
    rmi_edge_let_go(store, &member->edge);
    RMI_DELETE(&store->allocator, member);
}

rm_result rmi_group_add(rmi_banks *banks, rmi_group *group, rmi_resource *resource, rmi_addition *addition)
{
    rmi_store *store = banks->store;
    if (find_member(group, resource))
        return RM_OK;
    if (rmi_bank_check_takes(banks, group->bank, rmi_resource_type_id(resource)) != RM_OK)
        return RM_ERR_ARGUMENT;
    rmi_member *member = RMI_NEW(&store->allocator, rmi_member);
    if (!member)
        return RM_ERR_NO_MEMORY;
    member->edge = (rmi_edge){.kind = RMI_EDGE_GROUP, .root = &group->root};
    bool needs_id = !rmi_locator_id(resource);
    bool held = (!needs_id || rmi_resource_expand(store, resource)) && rmi_edge_hold(store, &member->edge, resource);
    if (held && needs_id)
        rmi_links_of(resource)->own_id = rmi_new_own_id(banks);
    if (!held || !index_member(&store->allocator, group, member)) {
        free_member(store, member);
        return RM_ERR_NO_MEMORY;
    }
    member->place = (uint32_t)group->member_count++;
    rmi_list_append(&group->members, &member->link);
    rmi_list_append(&group->untallied, &member->untallied);
    rmi_observer_attach(&member->observer, resource, &group->changes);
    member->observer.follows_priority = true;
    rmi_member_refresh(group, member);
    group->bar = (rmi_bar){0};
    if (addition) {
        member->added_by = addition->number;
        addition->count++;
    }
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
    rmi_member *last = RMI_ITEM(group->members.previous, rmi_member, link);
    if (last != member) {
        rmi_list_insert_after(&member->link, &last->link);
        last->place = member->place;
        rmi_member_refresh(group, last);
    }
    group->member_count--;
    rmi_list_remove(&member->link);
    rmi_list_remove(&member->loading);
    dequeue(member);
    if (member->untallied.next)
        rmi_list_remove(&member->untallied);
    else
        rmi_tally_remove(&group->tally, member->edge.target);
    unindex_member(&banks->store->allocator, group, member);
    free_member(banks->store, member);
    /* Lower the count, or progress would mistake the removal for a reload and reset. */
    if (group->bar.settled_members > 0)
        group->bar.settled_members--;
}

rmi_addition rmi_addition_begin(rmi_banks *banks, const rmi_group *group)
{
    if (++banks->additions == 0)
        banks->additions = 1;
    return (rmi_addition){.number = banks->additions, .bar = group->bar};
}

void rmi_addition_roll_back(rmi_banks *banks, rmi_group *group, const rmi_addition *addition)
{
    size_t left = addition->count;
    for (rmi_link *link = group->members.previous, *before; left > 0 && link != &group->members; link = before) {
        before = link->previous;
        if (RMI_ITEM(link, rmi_member, link)->added_by == addition->number) {
            rmi_group_remove(banks, group, RMI_ITEM(link, rmi_member, link));
            left--;
        }
    }
    group->bar = addition->bar;
}

void rmi_group_release_members(rmi_store *store, rmi_group *group, size_t *budget)
{
    while (!rmi_list_empty(&group->members) && rmi_spend(store, budget))
        free_member(store, RMI_ITEM(rmi_list_pop(&group->members), rmi_member, link));
}

int rmi_groups_priority(const rmi_resource *resource)
{
    int highest = INT_MIN;
    RMI_EACH_HOLDER (link, resource) {
        const rmi_edge *edge = RMI_ITEM(link, rmi_edge, link);
        if (edge->kind == RMI_EDGE_GROUP && !rmi_edge_is_abandoned(edge) && rmi_edge_group(edge)->priority > highest)
            highest = rmi_edge_group(edge)->priority;
    }
    return highest;
}
