/* Beginning a load, and parking it until its dependencies have settled. */
#include "load/lifecycle/lifecycle.h"

/* Records the version that a dependency has settled on. An RM_DEPEND_LINK records none, unless its loader asks for the
 * data. */
static void accept_dependency(rm_load *load, rmi_edge *edge)
{
    if (load->phase == RMI_PHASE_ORDER)
        return;
    rmi_version *latest = rmi_latest_version(edge->target);
    rmi_edge_settle(edge, rmi_edge_is_only(edge, RM_DEPEND_LINK) ? NULL : latest);
    if (edge->kind == RMI_EDGE_HARD && !latest && !edge->version && !load->await.failed_edge)
        load->await.failed_edge = edge;
}

void rmi_load_park(rm_load *load)
{
    rmi_load_change_state(load, RMI_LOAD_WAITING);
    for (rmi_edge *edge = rmi_load_edges(load); edge; edge = edge->next) {
        if (load->phase == RMI_PHASE_ORDER ? !rmi_edge_follows(edge) : !rmi_edge_binds(edge))
            continue;
        rm_load *dependency = rmi_resource_load(edge->target);
        if (dependency)
            rmi_batches_merge(load->scheduler, load->reload.batch, dependency->reload.batch);
        if (edge->settled && load->phase != RMI_PHASE_ORDER)
            continue;
        edge->tried = false;
        edge->awaited = rmi_is_loading(edge->target);
        load->await.count += edge->awaited;
        if (edge->awaited)
            rmi_mark_awaited(dependency);
        else
            accept_dependency(load, edge);
    }
    if (load->await.failed_edge)
        rmi_join_cycle(load, rmi_resource_inputs(load->await.failed_edge->target));
    if (load->await.failed_edge || !load->await.count) {
        rmi_load_unblock(load);
        return;
    }
    rmi_claims_notify(load);
    rmi_break_cycles(load);
}

void rmi_wake_dependants(rmi_resource *resource)
{
    RMI_EACH (link, &rmi_links_of(resource)->holders) {
        rmi_edge *edge = RMI_ITEM(link, rmi_edge, link);
        if (!edge->awaited)
            continue;
        rm_load *dependant = rmi_resource_load(rmi_edge_holder(edge));
        accept_dependency(dependant, edge);
        rmi_load_stop_awaiting(dependant, edge);
    }
}

static rmi_maker maker_of(const rm_load *load)
{
    rmi_virtual_name pieces;
    if (load->saved.bytes)
        return RMI_FROM_SAVE;
    if (load->links->embedded)
        return RMI_FROM_BYTES;
    /* A reload of a unique copy reads the file, since the original may be as old as the copy. */
    if (load->request.unique && load->type->desc.clone && !load->reload.is_reload)
        return RMI_FROM_ORIGINAL;
    if (rmi_name_split_virtual(load->request.name, &pieces))
        return RMI_FROM_VIRTUAL;
    return load->request.part ? RMI_FROM_CONTAINER : RMI_FROM_FILE;
}

void rmi_load_begin(rm_load *load)
{
    load->attempt.maker = maker_of(load);
    if (load->attempt.maker == RMI_FROM_FILE)
        load->attempt.loader = rmi_fileless_loader(load->scheduler, &load->request);
    if (load->attempt.loader)
        load->attempt.maker = RMI_FROM_NOTHING;
    load->phase = load->reload.batch ? RMI_PHASE_ORDER : RMI_PHASE_MAKE;
    if (load->reload.batch)
        rmi_load_park(load);
    else
        rmi_enqueue(load, RMI_ANY_LANE);
}
