/* Reloads. Those that start together, or come to depend on each other, form a batch, which is shown all at once. */
#include "load/load.h"

struct rmi_batch {
    rmi_link link; /* among the finished ones */
    rmi_link loads;
    size_t count, unfinished;
};

/* Frees a batch that is empty, and lists one that is finished. */
static void review(rmi_loads *loads, rmi_batch *batch)
{
    rmi_list_remove(&batch->link);
    if (batch == loads->gathering)
        return;
    if (!batch->count)
        RMI_DELETE(&loads->store->allocator, batch);
    else if (!batch->unfinished)
        rmi_list_append(&loads->finished_batches, &batch->link);
}

static void enter(rmi_batch *batch, rm_load *load)
{
    load->batch = batch;
    rmi_list_append(&batch->loads, &load->in_batch);
    batch->count++;
    batch->unfinished += load->state != RMI_LOAD_STAGED;
}

static void merge(rmi_loads *loads, rmi_batch *a, rmi_batch *b)
{
    if (!a || !b || a == b)
        return;
    rmi_batch *larger = a->count >= b->count ? a : b;
    rmi_batch *smaller = larger == a ? b : a;
    while (!rmi_list_empty(&smaller->loads))
        enter(larger, RMI_ITEM(smaller->loads.next, rm_load, in_batch));
    smaller->count = 0;
    if (loads->gathering == smaller)
        loads->gathering = larger;
    review(loads, smaller);
    review(loads, larger);
}

void rmi_batch_merge(rm_load *a, rm_load *b)
{
    merge(a->loads, a->batch, b->batch);
}

void rmi_batch_count(rm_load *load, bool finished)
{
    load->batch->unfinished += finished ? SIZE_MAX : 1;
    review(load->loads, load->batch);
}

void rmi_batch_leave(rm_load *load)
{
    rmi_batch *batch = load->batch;
    if (!batch)
        return;
    load->batch = NULL;
    rmi_list_remove(&load->in_batch);
    batch->count--;
    batch->unfinished--;
    review(load->loads, batch);
}

static bool has_gathering_batch(rmi_loads *loads)
{
    if (!loads->gathering && (loads->gathering = RMI_NEW(&loads->store->allocator, rmi_batch)) != NULL)
        rmi_list_init(&loads->gathering->loads);
    return loads->gathering != NULL;
}

/* Only notes what is to happen, and changes no edges, so that callers can be walking over some. */
static bool gather(rmi_loads *loads, rmi_resource *resource, bool own_change)
{
    rm_load *load = rmi_resource_load(resource);
    /* What is only cached isn't worth a load. It is hidden, and the next acquire loads it anew. */
    if (!load && ((resource->record->flags & RMI_ADOPTED) || rmi_resource_hide(loads->store, resource)))
        return true;
    bool shown = rmi_resource_status(resource) == RM_OK;
    if (shown && !has_gathering_batch(loads))
        return false;
    if (!load) {
        load = rmi_load_create(loads, resource);
        if (!load)
            return false;
        if (shown)
            enter(loads->gathering, load);
        else
            rmi_resource_set_status(loads->store, resource, RM_PENDING);
        load->is_reload = true;
    }
    merge(loads, loads->gathering, load->batch);
    load->own_change |= own_change;
    if (!load->gathered.next)
        rmi_list_append(&loads->gathered, &load->gathered);
    return true;
}

bool rmi_reload_add(rmi_loads *loads, rmi_resource *resource)
{
    return gather(loads, resource, true);
}

/* The resource that would have to follow an edge's target into a reload; NULL if none. */
static rmi_resource *follower(const rmi_edge *edge)
{
    rmi_resource *holder = rmi_edge_binds(edge) && edge->settled ? rmi_edge_holder(edge) : NULL;
    return holder && !(holder->record->flags & RMI_UNIQUE) ? holder : NULL;
}

bool rmi_reload_outdated_holders(rmi_loads *loads, rmi_resource *resource)
{
    bool gathered = true;
    const rmi_links *links = resource->record->links;
    RMI_EACH (link, &links->holders) {
        rmi_edge *edge = RMI_ITEM(link, rmi_edge, link);
        rmi_resource *holder = edge->tried ? NULL : follower(edge);
        edge->tried = false;
        if (!holder || edge->version == links->current)
            continue;
        /* A holder that is loading will see the new version, unless its draft has taken the old one. */
        bool by_draft = edge->from == holder->record->links->draft;
        if (by_draft || !rmi_resource_load(holder))
            gathered &= gather(loads, holder, by_draft);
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
    merge(load->loads, load->loads->gathering, load->batch);
    load->awaited += !edge->awaited;
    edge->awaited = true;
    rmi_claims_notify(load);
    return true;
}

static bool gather_dependants(rmi_loads *loads)
{
    bool gathered = true;
    RMI_EACH (link, &loads->gathered) {
        const rm_load *load = RMI_ITEM(link, rm_load, gathered);
        if (!load->batch)
            continue;
        RMI_EACH (holder_link, &load->links->holders) {
            rmi_edge *edge = RMI_ITEM(holder_link, rmi_edge, link);
            rmi_resource *holder = follower(edge);
            if (!holder || extend_wait(holder, edge))
                continue;
            /* A first load follows too if it has taken staged data, which now will never be shown. */
            if (rmi_resource_status(holder) == RM_OK || (edge->version && edge->version == load->links->draft))
                gathered &= gather(loads, holder, false);
        }
    }
    return gathered;
}

bool rmi_reload_start(rmi_loads *loads)
{
    bool gathered = gather_dependants(loads);
    /* All are reset before any begins, so that each finds its dependencies loading. */
    RMI_EACH (link, &loads->gathered) {
        rm_load *load = RMI_ITEM(link, rm_load, gathered);
        if (load->state == RMI_LOAD_RUNNING)
            load->outdated = true;
        else
            rmi_load_reset(load);
    }
    for (rmi_link *link; (link = rmi_list_pop(&loads->gathered)) != NULL;) {
        rm_load *load = RMI_ITEM(link, rm_load, gathered);
        if (load->state != RMI_LOAD_RUNNING)
            rmi_load_begin(load);
    }
    rmi_batch *batch = loads->gathering;
    loads->gathering = NULL;
    if (batch)
        review(loads, batch);
    return gathered;
}

bool rmi_loads_commit(rmi_loads *loads)
{
    rmi_loads_tidy(loads);
    if (rmi_list_empty(&loads->finished_batches))
        return false;
    rmi_batch *batch = RMI_ITEM(loads->finished_batches.next, rmi_batch, link);
    rmi_resource *shown = NULL;
    RMI_EACH (link, &batch->loads)
        rmi_load_show(RMI_ITEM(link, rm_load, in_batch));
    /* The last load to go takes the batch with it. */
    for (size_t left = batch->count; left > 0; left--) {
        rm_load *load = RMI_ITEM(batch->loads.previous, rm_load, in_batch);
        load->links->next_listed = shown;
        shown = load->resource;
        rmi_load_destroy(load);
    }

    bool gathered = true;
    for (rmi_resource *resource = shown; resource; resource = resource->record->links->next_listed) {
        gathered &= rmi_reload_outdated_holders(loads, resource);
        rmi_touch(loads->store, resource);
    }
    if (!rmi_reload_start(loads) || !gathered)
        rmi_notice(loads, "out of memory: some dependants of a reloaded resource were not reloaded");
    rmi_loads_tidy(loads);
    return true;
}
