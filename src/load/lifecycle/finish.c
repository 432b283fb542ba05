/* Parking a load until its dependencies have settled, and settling it in turn. */
#include "base/error.h"
#include "load/lifecycle/lifecycle.h"

/* Ends a load whose outcome is in place. */
static void end(rm_load *load)
{
    rmi_store *store = load->scheduler->store;
    rmi_resource *resource = load->resource;
    rmi_load_destroy(load);
    rmi_wake_dependants(resource);
    if (!rmi_resource_references(resource))
        rmi_touch(store, resource);
}

/* Leaves the resource with what the load has read, for the next change to be compared with. */
static void keep_trail(rm_load *load, rmi_trail *cause)
{
    rmi_store *store = load->scheduler->store;
    rmi_trail *trail = load->trail;
    load->links->untried = !trail && load->attempt.error == RM_ERR_NO_MEMORY;
    if (load->links->untried)
        return;
    rmi_trail_release(store, load->links->trail);
    load->links->trail = NULL;
    load->resource->record->origin = load->attempt.origin;
    load->resource->record->load_us = load->attempt.spent_us;
    if (!trail || (trail->result == RM_OK && trail->reads.count <= 1 && load->attempt.maker != RMI_FROM_VIRTUAL))
        return;
    rmi_trail_close(store, trail, cause);
    load->links->trail = trail;
    load->trail = NULL;
}

static void count_outcome(rm_load *load)
{
    if (load->reload.is_reload)
        RMI_COUNT(load->scheduler->store, load->type, reloads, 1);
    else
        RMI_COUNT(load->scheduler->store, load->type, loads, 1);
    if (rmi_tracing(&load->scheduler->tracer))
        rmi_trace_outcome(load);
}

void rmi_load_show(rm_load *load)
{
    rmi_store *store = load->scheduler->store;
    rmi_resource_links *links = load->links;
    rm_event_kind kind = links->current ? RM_EVENT_RELOADED : RM_EVENT_READY;
    if (!links->current && rmi_tracing(&load->scheduler->tracer))
        rmi_atomic_fetch_or(&load->resource->slot.state, RMI_UNUSED);
    rmi_version_retire(store, links->current);
    links->current = links->draft;
    links->draft = NULL;
    keep_trail(load, NULL);
    rmi_resource_set_status(store, load->resource, RM_OK);
    count_outcome(load);
    if (rmi_resource_wanted(load->resource))
        rmi_event_post(load->scheduler, &load->event, kind, RM_OK);
}

void rmi_load_complete(rm_load *load)
{
    rmi_scheduler *scheduler = load->scheduler;
    rmi_resource *resource = load->resource;
    if (load->reload.batch) {
        rmi_load_change_state(load, RMI_LOAD_STAGED);
        rmi_wake_dependants(resource);
        return;
    }
    rmi_load_show(load);
    end(load);
    /* Those that did without it, while it was a failure, can have it now. */
    bool gathered = rmi_reload_outdated_holders(scheduler, resource);
    if (!rmi_reload_start(scheduler) || !gathered)
        rmi_warn(scheduler, "out of memory: the dependants of a recovered resource were not reloaded");
    rmi_resource_compact(scheduler->store, resource);
}

/* Adds to a failure's trail all that was read for the dependencies that it may have failed over. Without memory it adds
 * less, and the failure then waits for rm_reload or a change to what it has. */
static void watch_dependencies(rm_load *load, bool only_used)
{
    rmi_store *store = load->scheduler->store;
    RMI_ARRAY(const rmi_version *) versions = {0};
    uint64_t mark = ++store->marks;
    bool going = RMI_PUSH(&store->allocator, &versions, load->links->draft);
    for (size_t at = 0; going && at < versions.count; at++) {
        for (const rmi_edge *edge = versions.items[at]->edges; going && edge; edge = edge->next) {
            if (!rmi_edge_binds(edge) || (at == 0 && only_used && !edge->used))
                continue;
            rmi_resource_links *links = edge->target->record->links;
            /* One that has never settled has no record of its files, and can't be to blame. */
            if (links->mark == mark || (!edge->settled && rmi_resource_status(edge->target) == RM_PENDING))
                continue;
            links->mark = mark;
            const rmi_version *latest = rmi_latest_version(edge->target);
            going = (latest == links->current ? rmi_trail_add_resource(store, load->trail, edge->target)
                                              : rmi_trail_add_all(store, load->trail, links->load->trail)) &&
                    (!latest || RMI_PUSH(&store->allocator, &versions, latest));
        }
    }
    RMI_ARRAY_FREE(&store->allocator, &versions);
}

/* Writes the failure into the trail, and logs it unless it only follows from another. */
static void record_failure(rm_load *load, rm_result result, const rmi_trail *cause)
{
    rmi_store *store = load->scheduler->store;
    char buffer[RMI_MESSAGE_SIZE];
    rmi_text text = rmi_text_fixed(buffer, sizeof buffer);
    rmi_resource_describe(store, load->resource, &text);
    if (load->attempt.message && !load->await.failed_edge && !load->await.cycle) {
        rmi_text_printf(&text, ": %s", load->attempt.message);
    } else if (load->await.failed_edge && !cause) {
        rmi_text_printf(&text, ": needs ");
        rmi_resource_explain(store, load->await.failed_edge->target, &text);
    } else if (!cause) {
        rmi_text_printf(&text, ": %s", result == RM_ERR_NO_MEMORY ? "out of memory" : rm_result_name(result));
    }
    if (!cause)
        rmi_warn(load->scheduler, buffer);
    if (!load->trail)
        return;
    load->trail->result = result;
    load->trail->text = rmi_copy_string(&store->allocator, buffer);
    if (load->links->draft && load->links->draft->edges)
        watch_dependencies(load, cause != NULL);
}

/* That a copy is cloned from a twin is the library's own affair, so it fails as its loader would have. */
static rm_result result_of_failed_edge(const rm_load *load)
{
    rm_result cause = rmi_resource_status(load->await.failed_edge->target);
    bool of_twin = load->attempt.maker == RMI_FROM_ORIGINAL && load->await.failed_edge == load->attempt.original.edge;
    return of_twin && cause > RM_PENDING && cause != RM_ERR_CYCLE ? cause : RM_ERR_DEPENDENCY;
}

/* Whether it may be failing over a dependency's data that is on its way out. The sweep which found that data stale has
 * passed, and a failure holds nothing, so nothing would have it try again. */
static bool has_outdated_dependency(const rm_load *load)
{
    for (const rmi_edge *edge = load->links->draft ? load->links->draft->edges : NULL; edge; edge = edge->next) {
        if (rmi_edge_binds(edge) && edge->settled && (edge->used || !load->await.failed_edge) &&
            (rmi_is_loading(edge->target) || edge->version != rmi_latest_version(edge->target)))
            return true;
    }
    return false;
}

void rmi_load_end_in_failure(rm_load *load)
{
    if (load->attempt.error != RM_ERR_CYCLE && load->attempt.error != RM_ERR_NO_MEMORY &&
        has_outdated_dependency(load)) {
        rmi_load_reset(load);
        rmi_load_begin(load);
        return;
    }
    rm_result result = load->attempt.error;
    rmi_trail *cause = NULL;
    if (load->await.cycle) {
        result = RM_ERR_CYCLE;
        cause = load->await.cycle;
    } else if (load->await.failed_edge) {
        result = result_of_failed_edge(load);
        cause = rmi_resource_failure(load->await.failed_edge->target);
    }
    record_failure(load, result, cause);
    keep_trail(load, cause);
    if (!load->links->current)
        rmi_resource_set_status(load->scheduler->store, load->resource, result);
    for (rmi_edge *edge = load->links->current ? load->links->current->edges : NULL; edge; edge = edge->next)
        edge->tried |= edge->target && rmi_latest_version(edge->target) != edge->target->record->links->current;
    count_outcome(load);
    rmi_event_post(load->scheduler, &load->event, RM_EVENT_FAILED, result);
    end(load);
}

static bool has_changed_dependency(const rm_load *load)
{
    for (const rmi_edge *edge = rmi_load_edges(load); edge; edge = edge->next) {
        if (rmi_edge_binds(edge) && edge->version != rmi_latest_version(edge->target))
            return true;
    }
    return false;
}

static void finish(rm_load *load)
{
    rmi_version *draft = load->links->draft;
    if (load->attempt.alias) {
        draft->shows = load->attempt.alias->version;
        rmi_resource_use(load->attempt.alias->target);
        if (load->attempt.maker != RMI_FROM_CONTAINER)
            draft->final.data = rmi_version_data(draft->shows);
    }
    if (rmi_load_needs_finalize(load))
        rmi_enqueue(load, load->type->desc.queue.bits);
    else
        rmi_load_complete(load);
}

void rmi_load_proceed(rm_load *load)
{
    if (load->await.cycle || load->await.failed_edge || load->attempt.error) {
        rmi_load_end_in_failure(load);
    } else if (load->phase == RMI_PHASE_FINISH) {
        finish(load);
    } else if (load->phase == RMI_PHASE_ORDER && !load->reload.own_change && !has_changed_dependency(load)) {
        end(load);
    } else {
        /* Sweeps now count on it to read its files, so it must, even if it starts over and no dependency changes. */
        load->reload.own_change = true;
        load->phase = RMI_PHASE_MAKE;
        rmi_enqueue(load, RMI_ANY_LANE);
    }
}
