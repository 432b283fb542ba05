/* Attaching edges to their targets, and detaching them. */
#include "store/holds.h"
#include "store/compact.h"
#include "store/cycle_search.h"
#include "store/observer.h"

void rmi_touch_list(rmi_store *store, rmi_slot_list list)
{
    rmi_slot_list *queue = &store->review.queue;
    if (queue->first)
        rmi_resource_numbered(store, queue->last)->next_touched = list.first;
    else
        queue->first = list.first;
    queue->last = list.last;
}

void rmi_touch(rmi_store *store, rmi_resource *resource)
{
    RMI_ASSERT_LOCKED(&store->mutex);
    rmi_disturb(store, resource);
    if (rmi_is_being_destroyed(resource) || (rmi_atomic_fetch_or(&resource->slot.state, RMI_TOUCHED) & RMI_TOUCHED))
        return;
    resource->next_touched = 0;
    rmi_touch_list(store, (rmi_slot_list){resource->index + 1, resource->index + 1});
}

bool rmi_edge_hold(rmi_store *store, rmi_edge *edge, rmi_resource *target)
{
    RMI_ASSERT_LOCKED(&store->mutex);
    RMI_ASSERT(!edge->target && !rmi_is_being_destroyed(target));
    if (!rmi_resource_expand_for_holder(store, target, edge))
        return false;
    rmi_disturb(store, target);
    rmi_lru_leave(store, target); /* first, since a lean version's link serves both */
    if (rmi_record_of(target)->holds++ == 0) {
        rmi_list_init(rmi_holders_of(target));
        rmi_atomic_fetch_or(&target->slot.state, RMI_HELD);
    }
    edge->target = target;
    rmi_list_append(rmi_holders_of(target), &edge->link);
    rmi_set_counted(store, target, true);
    return true;
}

uint64_t rmi_edge_unlink(rmi_store *store, rmi_edge *edge)
{
    RMI_ASSERT_LOCKED(&store->mutex);
    rmi_resource *target = edge->target;
    RMI_ASSERT(rmi_holds_on(target) > 0 && (rmi_resource_state(target) & RMI_HELD));
    rmi_disturb(store, target);
    edge->target = NULL;
    rmi_list_remove(&edge->link);
    RMI_ASSERT((rmi_holds_on(target) == 1) == rmi_list_empty(rmi_holders_of(target)));
    if (--rmi_record_of(target)->holds == 0) {
        rmi_atomic_fetch_and(&target->slot.state, ~RMI_HELD);
        if (rmi_lean_version(target))
            rmi_lean_version(target)->link = (rmi_link){0};
    }
    return rmi_resource_state(target);
}

void rmi_edge_let_go(rmi_store *store, rmi_edge *edge)
{
    rmi_resource *target = edge->target;
    if (!target)
        return;
    if (!(rmi_edge_unlink(store, edge) & RMI_REFS))
        rmi_touch(store, target);
    if (rmi_edge_is_dependency(edge) && edge->from->owner)
        rmi_resource_changed(edge->from->owner);
}

rmi_edge *rmi_edge_add(rmi_store *store, rmi_version *from, rmi_resource *target, rmi_edge_kind kind)
{
    RMI_ASSERT(from->owner && rmi_links_of(from->owner)->draft == from);
    rmi_edge *edge = RMI_NEW(&store->allocator, rmi_edge);
    if (!edge || !rmi_edge_hold(store, edge, target)) {
        RMI_DELETE(&store->allocator, edge);
        return NULL;
    }
    edge->kind = (uint8_t)kind;
    edge->from = from;
    *(from->edges ? &from->product->last_edge->next : &from->edges) = edge;
    from->product->last_edge = edge;
    rmi_type_at(store, from->type)->has_dependencies = true;
    rmi_links_of(from->owner)->had_edges = true;
    rmi_resource_changed(from->owner);
    return edge;
}

void rmi_edge_settle(rmi_edge *edge, rmi_version *version)
{
    if (edge->settled)
        return;
    RMI_ASSERT(!edge->version && (!version || version->users > 0));
    edge->settled = true;
    edge->version = version;
    if (version) {
        version->users++;
        version->builders++;
    }
}

bool rmi_still_wanted(rmi_store *store, rmi_resource *resource)
{
    if (rmi_holds_on(resource) && !rmi_list_empty(&store->review.abandoned)) {
        const rmi_link *holders = rmi_holders_of(resource);
        for (rmi_link *link = holders->next, *next; link != holders; link = next) {
            next = link->next;
            if (rmi_edge_is_abandoned(RMI_ITEM(link, rmi_edge, link)))
                rmi_edge_let_go(store, RMI_ITEM(link, rmi_edge, link));
        }
    }
    return rmi_resource_wanted(resource);
}
