/* How a load ends: its data is shown or staged, or its failure is recorded. */
#include "base/error.h"
#include "load/lifecycle/lifecycle.h"
#include "store/observer.h"

#include <string.h>

/* Destroys a load whose outcome is in place, and moves its dependants on. */
static void end(rm_load *load)
{
    rmi_store *store = load->scheduler->store;
    rmi_resource *resource = load->resource;
    rmi_load_destroy(load);
    rmi_wake_dependants(resource);
    if (!rmi_resource_references(resource))
        rmi_touch(store, resource);
}

/* Whether the resource's record is enough to say what the load has read. */
static bool read_only_its_file(const rm_load *load)
{
    const rmi_inputs *inputs = load->inputs;
    if (inputs->failure.result != RM_OK || load->attempt.has_input_edges)
        return false;
    switch (load->attempt.maker) {
    case RMI_FROM_FILE:
        return !inputs->first || !inputs->first->next;
    case RMI_FROM_NOTHING: /* its record would say that it had missed the file of its name */
        return false;
    default:
        return !inputs->first;
    }
}

/* Leaves the resource with what the load has read, for later changes to be compared with. */
static void keep_inputs(rm_load *load, rmi_inputs *cause)
{
    rmi_store *store = load->scheduler->store;
    load->links->untried = !load->inputs && load->attempt.error == RM_ERR_NO_MEMORY;
    if (load->links->untried)
        return;
    rmi_inputs_release(store, load->links->inputs);
    load->links->inputs = NULL;
    rmi_record_of(load->resource)->origin = load->attempt.origin;
    rmi_record_of(load->resource)->load_us = load->attempt.spent_us;
    if (!load->inputs || read_only_its_file(load))
        return;
    store->inputs.out_of_memory |= !rmi_load_list_own_file(load);
    rmi_inputs_close(store, load->inputs, cause);
    load->links->inputs = load->inputs;
    load->inputs = NULL;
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

/* Whether a dependency is reloading, or has reloaded, since it settled. */
static bool has_moved_on(const rmi_edge *edge)
{
    return rmi_is_loading(edge->target) || edge->version != rmi_latest_version(edge->target);
}

/* Whether an RM_DEPEND_INPUT has reloaded, or is reloading, since this load used it. Other kinds of dependency reload
 * their holder when their new data is shown, but an INPUT's edge is gone by then. */
static bool has_outdated_input(const rm_load *load)
{
    for (const rmi_edge *edge = load->attempt.has_input_edges ? load->links->draft->edges : NULL; edge;
         edge = edge->next) {
        if (edge->target && rmi_edge_is_only(edge, RM_DEPEND_INPUT) && has_moved_on(edge))
            return !load->request.unique;
    }
    return false;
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
    links->reload_failed = false;
    keep_inputs(load, NULL);
    rmi_release_unkept_dependencies(store, links->current, load->request.unique ? NULL : links->inputs);
    rmi_resource_set_status(store, load->resource, RM_OK);
    count_outcome(load);
    if (rmi_resource_wanted(load->resource))
        rmi_event_post(load->scheduler, &load->event, kind, RM_OK);
}

void rmi_load_complete(rm_load *load)
{
    rmi_scheduler *scheduler = load->scheduler;
    rmi_resource *resource = load->resource;
    if (has_outdated_input(load)) {
        rmi_load_reset(load);
        rmi_load_begin(load);
        return;
    }
    rmi_version_fold(scheduler->store, load->links->draft);
    if (load->reload.batch) {
        rmi_load_change_state(load, RMI_LOAD_STAGED);
        rmi_wake_dependants(resource);
        return;
    }
    rmi_load_show(load);
    end(load);
    /* Holders that loaded without it, as a failed optional dependency, can use it now. */
    rmi_reload_add_outdated_holders(scheduler, resource);
    if (!rmi_reload_start(scheduler))
        rmi_warn(scheduler, "out of memory: the dependants of a recovered resource were not reloaded");
    rmi_resource_shrink(scheduler->store, resource);
}

/* Arranges for a failed load to be retried when a dependency that may have caused the failure changes. If the cause is
 * known, only the dependencies whose data the loader used are watched. */
static void watch_dependencies(rm_load *load, bool has_cause)
{
    rmi_inputs *failure = rmi_resource_failure(load->resource);
    for (const rmi_edge *edge = failure && load->links->draft ? load->links->draft->edges : NULL; edge;
         edge = edge->next) {
        /* One that has never settled can't be to blame. */
        if (rmi_edge_follows(edge) && edge->target != load->resource && (edge->used || !has_cause) &&
            (edge->settled || rmi_resource_status(edge->target) != RM_PENDING))
            rmi_watch_dependency(load->scheduler->store, failure, edge->target);
    }
}

/* Writes the failure into the load's inputs, and logs it unless it only follows from another. */
static void record_failure(rm_load *load, rm_result result, const rmi_inputs *cause)
{
    rmi_store *store = load->scheduler->store;
    char buffer[RMI_MESSAGE_SIZE];
    rmi_text text = rmi_text_fixed(buffer, sizeof buffer);
    rmi_resource_describe(store, load->resource, &text);
    const char *missing_name = NULL;
    if (load->attempt.message && !load->await.failed_edge && !load->await.cycle) {
        rmi_text_append(&text, ": ", 2);
        rmi_text_append(&text, load->attempt.message, strlen(load->attempt.message));
        missing_name = load->attempt.missing_name;
    } else if (load->await.failed_edge && !cause) {
        rmi_text_printf(&text, ": needs ");
        rmi_resource_explain(store, load->await.failed_edge->target, &text);
    } else if (!cause) {
        rmi_text_printf(&text, ": %s", result == RM_ERR_NO_MEMORY ? "out of memory" : rm_result_name(result));
    }
    if (!cause)
        rmi_warn_of_failure(load->scheduler, buffer, missing_name);
    if (!load->inputs)
        return;
    load->inputs->failure.result = result;
    load->inputs->failure.text = rmi_copy_string(&store->allocator, buffer);
    load->inputs->failure.missing_name = missing_name ? rmi_copy_string(&store->allocator, missing_name) : NULL;
}

/* If a unique copy's original fails, the copy reports that error, and not RM_ERR_DEPENDENCY. */
static rm_result result_of_failed_edge(const rm_load *load)
{
    rm_result cause = rmi_resource_status(load->await.failed_edge->target);
    bool is_original =
        load->attempt.maker == RMI_FROM_ORIGINAL && load->await.failed_edge == load->attempt.original.edge;
    return is_original && cause > RM_PENDING && cause != RM_ERR_CYCLE ? cause : RM_ERR_DEPENDENCY;
}

/* Whether the failure may be due to something that has changed during the load. No later event would retry it. */
static bool is_failure_outdated(const rm_load *load)
{
    if (load->await.cycle)
        return load->await.cycle->stale;
    if (load->attempt.error == RM_ERR_CYCLE || load->attempt.error == RM_ERR_NO_MEMORY)
        return false;
    for (const rmi_edge *edge = load->links->draft ? load->links->draft->edges : NULL; edge; edge = edge->next) {
        bool may_be_to_blame = rmi_edge_follows(edge) && edge->settled && (edge->used || !load->await.failed_edge);
        if ((may_be_to_blame || edge == load->await.failed_edge) && has_moved_on(edge))
            return true;
    }
    return false;
}

/* A reload that failed has seen its dependencies' staged data, so showing that data must not reload it again. */
static void mark_staged_dependencies_tried(rm_load *load)
{
    for (rmi_edge *edge = load->links->current ? load->links->current->edges : NULL; edge; edge = edge->next)
        edge->tried |= edge->target && rmi_latest_version(edge->target) != rmi_current_of(edge->target);
}

void rmi_load_end_in_failure(rm_load *load)
{
    if (is_failure_outdated(load)) {
        rmi_load_reset(load);
        rmi_load_begin(load);
        return;
    }
    rm_result result = load->attempt.error;
    rmi_inputs *cause = NULL;
    if (load->await.cycle) {
        result = RM_ERR_CYCLE;
        cause = load->await.cycle;
    } else if (load->await.failed_edge) {
        result = result_of_failed_edge(load);
        cause = rmi_resource_failure(load->await.failed_edge->target);
    }
    record_failure(load, result, cause);
    keep_inputs(load, cause);
    watch_dependencies(load, cause != NULL);
    if (!load->links->current)
        rmi_resource_set_status(load->scheduler->store, load->resource, result);
    load->links->reload_failed = load->links->current != NULL;
    rmi_resource_changed(load->resource);
    mark_staged_dependencies_tried(load);
    count_outcome(load);
    rmi_event_post(load->scheduler, &load->event, RM_EVENT_FAILED, result);
    end(load);
}

static bool has_changed_dependency(const rm_load *load)
{
    for (const rmi_edge *edge = rmi_load_edges(load); edge; edge = edge->next) {
        if (rmi_edge_follows(edge) && edge->version != rmi_latest_version(edge->target))
            return true;
    }
    return false;
}

static void finish(rm_load *load)
{
    rmi_product *product = rmi_load_product(load);
    if (load->attempt.alias) {
        product->shows = load->attempt.alias->version;
        rmi_resource_use(load->attempt.alias->target);
        if (load->attempt.maker != RMI_FROM_CONTAINER)
            product->final.data = rmi_version_data(product->shows);
    }
    if (rmi_load_needs_finalize(load))
        rmi_enqueue(load, load->type->desc.queue.bits);
    else
        rmi_load_complete(load);
}

void rmi_load_proceed(rm_load *load)
{
    RMI_ASSERT(load->state == RMI_LOAD_UNBLOCKED);
    if (load->await.cycle || load->await.failed_edge || load->attempt.error) {
        rmi_load_end_in_failure(load);
    } else if (load->phase == RMI_PHASE_FINISH) {
        finish(load);
    } else if (load->phase == RMI_PHASE_ORDER && rmi_load_is_held(load)) {
        rmi_load_change_state(load, RMI_LOAD_HELD);
    } else if (load->phase == RMI_PHASE_ORDER && !load->reload.own_change && !has_changed_dependency(load)) {
        rmi_store *store = load->scheduler->store;
        rmi_resource *resource = load->resource;
        end(load);
        rmi_resource_shrink(store, resource);
    } else {
        /* From now on changes to its files count on it to read them. So it must, even if it starts over and then finds
         * that no dependency has changed. */
        load->reload.own_change = true;
        load->phase = RMI_PHASE_MAKE;
        rmi_enqueue(load, RMI_ANY_LANE);
    }
}
