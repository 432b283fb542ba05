/* Reloads. Those that start together, or come to depend on each other, form a batch, which is shown all at once. */
#include "load/lifecycle/lifecycle.h"

static bool has_gathering_batch(rmi_scheduler *scheduler)
{
    if (!scheduler->batches.gathering &&
        (scheduler->batches.gathering = RMI_NEW(&scheduler->store->allocator, rmi_batch)) != NULL)
        rmi_list_init(&scheduler->batches.gathering->loads);
    return scheduler->batches.gathering != NULL;
}

/* Only notes what is to happen, and changes no edges, so that callers can be walking over some. */
static bool gather(rmi_scheduler *scheduler, rmi_resource *resource, bool own_change)
{
    rm_load *load = rmi_resource_load(resource);
    /* What is only cached isn't worth a load. It is hidden, and the next acquire loads it anew. */
    if (!load && ((resource->record->flags & RMI_ADOPTED) || rmi_resource_hide(scheduler->store, resource)))
        return true;
    bool shown = rmi_resource_status(resource) == RM_OK;
    if (shown && !has_gathering_batch(scheduler))
        return false;
    if (!load) {
        load = rmi_load_create(scheduler, resource);
        if (!load)
            return false;
        if (shown)
            rmi_batch_enter(scheduler->batches.gathering, load);
        else
            rmi_resource_set_status(scheduler->store, resource, RM_PENDING);
        load->reload.is_reload = true;
    }
    rmi_batches_merge(scheduler, scheduler->batches.gathering, load->reload.batch);
    load->reload.own_change |= own_change;
    if (!load->reload.gathered.next)
        rmi_list_append(&scheduler->batches.gathered, &load->reload.gathered);
    return true;
}

bool rmi_reload_add(rmi_scheduler *scheduler, rmi_resource *resource)
{
    return gather(scheduler, resource, true);
}

/* The resource that would have to follow an edge's target into a reload; NULL if none. */
static rmi_resource *follower(const rmi_edge *edge)
{
    rmi_resource *holder = rmi_edge_binds(edge) && edge->settled ? rmi_edge_holder(edge) : NULL;
    return holder && !(holder->record->flags & RMI_UNIQUE) ? holder : NULL;
}

bool rmi_reload_outdated_holders(rmi_scheduler *scheduler, rmi_resource *resource)
{
    bool gathered = true;
    const rmi_resource_links *links = resource->record->links;
    RMI_EACH (link, &links->holders) {
        rmi_edge *edge = RMI_ITEM(link, rmi_edge, link);
        rmi_resource *holder = edge->tried ? NULL : follower(edge);
        edge->tried = false;
        if (!holder || edge->version == links->current)
            continue;
        /* A holder that is loading will see the new version, unless its draft has taken the old one. */
        bool by_draft = edge->from == holder->record->links->draft;
        if (by_draft || !rmi_resource_load(holder))
            gathered &= gather(scheduler, holder, by_draft);
    }
    return gathered;
}

/* A dependant whose reload is still waiting for those of its dependencies need only wait for one more. To start it
 * over, with its own dependants, would make reloading its dependencies one by one quadratic. */
static bool extend_wait(rmi_resource *holder, rmi_edge *edge)
{
    rm_load *load = rmi_resource_load(holder);
    if (!load || load->phase != RMI_PHASE_ORDER || load->state != RMI_LOAD_WAITING || edge->tried)
        return false;
    rmi_batches_merge(load->scheduler, load->scheduler->batches.gathering, load->reload.batch);
    load->await.count += !edge->awaited;
    load->await.first = rmi_load_edges(load);
    edge->awaited = true;
    rmi_mark_awaited(rmi_resource_load(edge->target));
    rmi_claims_notify(load);
    return true;
}

static bool gather_dependants(rmi_scheduler *scheduler)
{
    bool gathered = true;
    RMI_EACH (link, &scheduler->batches.gathered) {
        const rm_load *load = RMI_ITEM(link, rm_load, reload.gathered);
        if (!load->reload.batch)
            continue;
        RMI_EACH (holder_link, &load->links->holders) {
            rmi_edge *edge = RMI_ITEM(holder_link, rmi_edge, link);
            rmi_resource *holder = follower(edge);
            if (!holder || extend_wait(holder, edge))
                continue;
            /* A first load follows too if it has taken staged data, which now will never be shown. */
            if (rmi_resource_status(holder) == RM_OK || (edge->version && edge->version == load->links->draft))
                gathered &= gather(scheduler, holder, false);
        }
    }
    return gathered;
}

bool rmi_reload_start(rmi_scheduler *scheduler)
{
    bool gathered = gather_dependants(scheduler);
    /* All are reset before any begins, so that each finds its dependencies loading. */
    RMI_EACH (link, &scheduler->batches.gathered) {
        rm_load *load = RMI_ITEM(link, rm_load, reload.gathered);
        if (load->state == RMI_LOAD_RUNNING)
            load->reload.outdated = true;
        else
            rmi_load_reset(load);
    }
    for (rmi_link *link; (link = rmi_list_pop(&scheduler->batches.gathered)) != NULL;) {
        rm_load *load = RMI_ITEM(link, rm_load, reload.gathered);
        if (load->state != RMI_LOAD_RUNNING)
            rmi_load_begin(load);
    }
    rmi_batch *batch = scheduler->batches.gathering;
    scheduler->batches.gathering = NULL;
    if (batch)
        rmi_batch_review(scheduler, batch);
    return gathered;
}
