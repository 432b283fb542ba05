/* Edges, and the review of resources whose references or holds have changed. */
#include "store/graph.h"
#include "store/cache.h"

bool rmi_edge_hold(rmi_store *store, rmi_edge *edge, rmi_resource *target)
{
    rmi_resource_links *links = rmi_resource_expand(store, target);
    if (!links)
        return false;
    rmi_orphans_revive(store, target); /* before the edge, which the caller has yet to fill in, is among the holders */
    edge->target = target;
    rmi_list_append(&links->holders, &edge->link);
    if (links->holds++ == 0)
        rmi_atomic_fetch_or(&target->slot.state, RMI_HELD);
    rmi_cache_leave(store, target);
    rmi_set_counted(store, target, true);
    return true;
}

void rmi_edge_let_go(rmi_store *store, rmi_edge *edge)
{
    rmi_resource *target = edge->target;
    if (!target)
        return;
    edge->target = NULL;
    rmi_list_remove(&edge->link);
    if (--target->record->links->holds == 0)
        rmi_atomic_fetch_and(&target->slot.state, ~RMI_HELD);
    if (!rmi_resource_references(target))
        rmi_touch(store, target);
}

void rmi_edge_drop(rmi_store *store, rmi_edge *edge)
{
    rmi_edge_let_go(store, edge);
    if (!edge->version)
        return;
    edge->version->builders--;
    rmi_version_release(store, edge->version);
    edge->version = NULL;
}

rmi_edge *rmi_edge_add(rmi_store *store, rmi_version *from, rmi_resource *target, rmi_edge_kind kind)
{
    rmi_edge *edge = RMI_NEW(&store->allocator, rmi_edge);
    if (!edge || !rmi_edge_hold(store, edge, target)) {
        RMI_DELETE(&store->allocator, edge);
        return NULL;
    }
    edge->kind = (uint8_t)kind;
    edge->from = from;
    *(from->edges ? &from->last_edge->next : &from->edges) = edge;
    from->last_edge = edge;
    from->type->has_dependencies = true;
    from->owner->record->links->had_edges = true;
    return edge;
}

void rmi_edge_settle(rmi_edge *edge, rmi_version *version)
{
    if (edge->settled)
        return;
    edge->settled = true;
    edge->version = version;
    if (version) {
        version->users++;
        version->builders++;
    }
}

void rmi_set_counted(rmi_store *store, rmi_resource *resource, bool counted)
{
    if (counted == ((resource->record->flags & RMI_COUNTED) != 0))
        return;
    resource->record->flags ^= RMI_COUNTED;
    RMI_COUNT(store, rmi_resource_type(store, resource), referenced, counted ? 1 : SIZE_MAX);
}

/* Appends a chain of stacked resources, whose last one ends it. */
static void append_touched(rmi_store *store, uint32_t first, uint32_t last)
{
    if (store->touched.first)
        rmi_resource_at(store, store->touched.last - 1)->next_touched = first;
    else
        store->touched.first = first;
    store->touched.last = last;
}

void rmi_touch(rmi_store *store, rmi_resource *resource)
{
    if (rmi_atomic_fetch_or(&resource->slot.state, RMI_TOUCHED) & RMI_TOUCHED)
        return;
    resource->next_touched = 0;
    append_touched(store, resource->record->index + 1, resource->record->index + 1);
}

void rmi_gather_touched(rmi_store *store)
{
    if (!rmi_atomic_load_relaxed(&store->stack))
        return;
    /* Turned around, the stack is in the order of release. */
    uint32_t top = rmi_atomic_exchange(&store->stack, 0);
    uint32_t turned = 0;
    for (uint32_t number = top, below; number; number = below) {
        rmi_resource *resource = rmi_resource_at(store, number - 1);
        below = resource->next_touched;
        resource->next_touched = turned;
        turned = number;
    }
    append_touched(store, turned, top);
}
