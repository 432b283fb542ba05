/* Starting reloads. A round gathers the resources that have changed and all their dependants, and then starts them.
 *
 * Those that still show old data join a batch, which is shown in one step. A large change takes many rounds, and a new
 * batch begins whenever one is full. But batches whose loads depend on each other merge, so a resource is always shown
 * together with its dependants. */
#include "load/lifecycle/lifecycle.h"
#include "store/detail_plan.h"
#include "store/observer.h"

#define FULL_BATCH 512

static bool has_gathering_batch(rmi_scheduler *scheduler)
{
    rmi_batches *batches = &scheduler->batches;
    if (batches->gathering)
        return true;
    batches->gathering = RMI_NEW(&scheduler->store->allocator, rmi_batch);
    if (!batches->gathering)
        return false;
    rmi_list_init(&batches->gathering->loads);
    if (batches->slice)
        *batches->slice = batches->gathering;
    return true;
}

/* Merges a load's batch with the round's. If the change is being handled in slices, the load is held until the last
 * one, since a later slice may reload more of its dependencies. */
static void join_round(rm_load *load)
{
    rmi_batches *batches = &load->scheduler->batches;
    rmi_batches_merge(load->scheduler, batches->gathering, load->reload.batch);
    if (batches->slice)
        load->reload.held_until = batches->ended + 1;
}

void rmi_reload_add_inputs(rmi_scheduler *scheduler, rmi_inputs *inputs)
{
    rmi_batches *batches = &scheduler->batches;
    if (!inputs->users || inputs->round == batches->round + 1)
        return;
    inputs->users++;
    inputs->stale = true;
    inputs->round = batches->round + 1;
    inputs->next_stale = batches->stale;
    batches->stale = inputs;
}

/* The failures that may be due to a resource are retried when it reloads. */
static void add_watchers(rmi_scheduler *scheduler, rmi_resource *resource)
{
    rmi_inputs *watch = rmi_watch_detach(scheduler->store, resource);
    if (!watch)
        return;
    rmi_reload_add_inputs(scheduler, watch);
    rmi_inputs_release(scheduler->store, watch);
}

/* A reload that has read nothing yet, and whose dependants have been gathered already. */
static bool is_awaiting_order(const rm_load *load)
{
    return load->phase == RMI_PHASE_ORDER &&
           (load->state == RMI_LOAD_WAITING || load->state == RMI_LOAD_HELD || load->state == RMI_LOAD_UNBLOCKED);
}

static rm_load *create_reload(rmi_scheduler *scheduler, rmi_resource *resource)
{
    rm_load *load = rmi_load_create(scheduler, resource);
    if (!load)
        return NULL;
    load->reload.is_reload = true;
    if (rmi_resource_status(resource) == RM_OK)
        rmi_batch_enter(scheduler->batches.gathering, load);
    else
        rmi_resource_set_status(scheduler->store, resource, RM_PENDING);
    return load;
}

/* Only notes what is to happen, and changes no edges, so that the caller may be walking over some. */
static bool gather(rmi_scheduler *scheduler, rmi_resource *resource, bool own_change)
{
    RMI_ASSERT_SCHEDULER_LOCKED(scheduler);
    rm_load *load = rmi_resource_load(resource);
    if (!load && (rmi_record_of(resource)->flags & RMI_ADOPTED))
        return true;
    /* A move whose dependants lead back to it is still that move. If it were forgotten, it would be planned for ever.
     */
    if (load && !load->reload.gathered.next)
        rmi_move_forget(load->links);
    add_watchers(scheduler, resource);
    /* What is only cached isn't worth a load. It is hidden, and the next acquire loads it anew. */
    if (!load && rmi_resource_hide(scheduler->store, resource))
        return true;
    bool must_start = !load || !own_change || !is_awaiting_order(load);
    if ((rmi_resource_status(resource) == RM_OK && !has_gathering_batch(scheduler)) ||
        (!load && (load = create_reload(scheduler, resource)) == NULL)) {
        scheduler->batches.out_of_memory = true;
        return false;
    }
    join_round(load);
    load->reload.own_change |= own_change;
    if (must_start && !load->reload.gathered.next)
        rmi_list_append(&scheduler->batches.gathered, &load->reload.gathered);
    return true;
}

bool rmi_reload_add(rmi_scheduler *scheduler, rmi_resource *resource)
{
    return gather(scheduler, resource, true);
}

bool rmi_will_read_again(const rmi_resource *resource)
{
    const rm_load *load = rmi_resource_load(resource);
    return load && (load->phase != RMI_PHASE_ORDER || load->reload.own_change);
}

/* Whether these inputs belong to a resource's current data or its load in progress, and not to an earlier load. */
static bool are_in_force(const rmi_inputs *inputs, const rmi_resource *owner)
{
    if (rmi_will_read_again(owner))
        return rmi_resource_load(owner)->inputs == inputs;
    return !(rmi_record_of(owner)->flags & RMI_UNIQUE) && rmi_resource_inputs(owner) == inputs;
}

static void gather_stale_inputs(rmi_scheduler *scheduler)
{
    for (rmi_inputs *inputs; (inputs = scheduler->batches.stale) != NULL;) {
        scheduler->batches.stale = inputs->next_stale;
        RMI_EACH (link, &inputs->included_by)
            rmi_reload_add_inputs(scheduler, RMI_ITEM(link, rmi_inclusion, link)->outer);
        rmi_resource *owner = rmi_resource_find(scheduler->store, inputs->handle);
        if (owner && are_in_force(inputs, owner))
            gather(scheduler, owner, true);
        rmi_inputs_release(scheduler->store, inputs);
    }
}

/* The resource that has to follow an edge's target into a reload; NULL if none does. */
static rmi_resource *follower(const rmi_edge *edge)
{
    rmi_resource *holder = rmi_edge_follows(edge) && edge->settled ? rmi_edge_holder(edge) : NULL;
    return holder && !(rmi_record_of(holder)->flags & RMI_UNIQUE) ? holder : NULL;
}

static bool waits_for_any(const rmi_version *version)
{
    const rmi_edge *edge = version->edges;
    while (edge && !rmi_edge_binds(edge))
        edge = edge->next;
    return edge != NULL;
}

/* The target of a LINK may have come to depend on its holder, which nothing reloads. Binding edges must form no cycle,
 * so the link counts as soft from now on. */
static void unbind_link(rmi_edge *edge)
{
    rmi_resource *holder =
        rmi_edge_binds(edge) && rmi_edge_is_only(edge, RM_DEPEND_LINK) ? rmi_edge_holder(edge) : NULL;
    if (!holder || edge->from != rmi_current_of(holder))
        return;
    edge->skipped = true;
    rmi_resource_changed(holder);
}

void rmi_reload_add_outdated_holders(rmi_scheduler *scheduler, rmi_resource *resource)
{
    const rmi_resource_links *links = rmi_links_of(resource);
    bool may_close_cycle = !rmi_list_empty(&links->holders) && waits_for_any(links->current);
    RMI_EACH (link, &links->holders) {
        rmi_edge *edge = RMI_ITEM(link, rmi_edge, link);
        if (may_close_cycle)
            unbind_link(edge);
        rmi_resource *holder = edge->tried ? NULL : follower(edge);
        edge->tried = false;
        if (!holder || edge->version == links->current)
            continue;
        /* A holder that is loading will see the new version, unless its draft has taken the old one. */
        bool by_draft = rmi_edge_is_from_draft(edge);
        if (by_draft || !rmi_resource_load(holder))
            gather(scheduler, holder, by_draft);
    }
}

/* A dependant that is still waiting for the reloads of its dependencies need only wait for one more. Starting it over,
 * with its own dependants, would make it quadratic to reload its dependencies one by one. */
static bool extend_wait(rmi_resource *holder, rmi_edge *edge)
{
    rm_load *load = rmi_resource_load(holder);
    if (!load || !is_awaiting_order(load) || edge->tried)
        return false;
    join_round(load);
    if (load->state != RMI_LOAD_WAITING)
        rmi_load_change_state(load, RMI_LOAD_WAITING);
    load->await.count += !edge->awaited;
    load->await.first = rmi_load_edges(load);
    edge->awaited = true;
    rmi_mark_awaited(rmi_resource_load(edge->target));
    rmi_claims_notify(load);
    return true;
}

static void gather_dependants(rmi_scheduler *scheduler, const rm_load *load)
{
    RMI_EACH (link, &load->links->holders) {
        rmi_edge *edge = RMI_ITEM(link, rmi_edge, link);
        rmi_resource *holder = follower(edge);
        if (!holder || extend_wait(holder, edge))
            continue;
        /* A first load follows too if it has taken staged data, which now will never be shown. */
        if (rmi_resource_status(holder) == RM_OK || (edge->version && edge->version == load->links->draft))
            gather(scheduler, holder, false);
    }
}

bool rmi_reload_start(rmi_scheduler *scheduler)
{
    rmi_batches *batches = &scheduler->batches;
    gather_stale_inputs(scheduler);
    /* The list grows as it is walked. */
    RMI_EACH (link, &batches->gathered) {
        const rm_load *load = RMI_ITEM(link, rm_load, reload.gathered);
        if (load->reload.batch)
            gather_dependants(scheduler, load);
        gather_stale_inputs(scheduler);
    }
    /* All are reset before any begins, so that each finds its dependencies loading. */
    RMI_EACH (link, &batches->gathered) {
        rm_load *load = RMI_ITEM(link, rm_load, reload.gathered);
        if (load->state == RMI_LOAD_RUNNING)
            load->reload.outdated = true;
        else
            rmi_load_reset(load);
    }
    for (rmi_link *link; (link = rmi_list_pop(&batches->gathered)) != NULL;) {
        rm_load *load = RMI_ITEM(link, rm_load, reload.gathered);
        if (load->state != RMI_LOAD_RUNNING)
            rmi_load_begin(load);
    }
    rmi_batch *batch = batches->gathering;
    batches->gathering = NULL;
    if (batch)
        rmi_batch_check_finished(scheduler, batch);
    batches->round++;
    bool had_memory = !batches->out_of_memory;
    batches->out_of_memory = false;
    return had_memory;
}

/* ---- Changes in slices ---- */

void rmi_reload_slice_begin(rmi_scheduler *scheduler, rmi_cause cause)
{
    rmi_batches *batches = &scheduler->batches;
    RMI_ASSERT(!batches->gathering && !batches->slice);
    batches->slice = &batches->open[cause];
    batches->gathering = *batches->slice;
}

bool rmi_reload_slice_end(rmi_scheduler *scheduler)
{
    bool had_memory = rmi_reload_start(scheduler);
    rmi_batch **open = scheduler->batches.slice;
    scheduler->batches.slice = NULL;
    /* Batches that share a dependant merge. If a large change kept grouping unrelated reloads, they would grow
     * without bound. */
    bool *is_large = &scheduler->batches.is_large[open - scheduler->batches.open];
    *is_large |= *open && (*open)->count >= FULL_BATCH;
    if (*is_large)
        rmi_batch_close(scheduler, open);
    return had_memory;
}
