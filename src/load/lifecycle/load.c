/* Creating, resetting and destroying a load, and the questions that others ask of it. */
#include "load/lifecycle/lifecycle.h"
#include "store/detail_plan.h"

#include <string.h>

static size_t params_size(const rm_load *load)
{
    return load->request.params ? strlen(load->request.params) + 2 : 0;
}

static bool split_params(const rm_allocator *allocator, rm_load *load)
{
    const char *params = load->request.params;
    if (!params)
        return true;
    load->params = rmi_alloc_zeroed(allocator, 1, params_size(load));
    for (size_t i = 0; load->params && params[i]; i++)
        load->params[i] = (char)(params[i] == ';' ? '\0' : params[i]);
    return load->params != NULL;
}

rm_load *rmi_load_create(rmi_scheduler *scheduler, rmi_resource *resource)
{
    rmi_store *store = scheduler->store;
    rmi_resource_links *links = rmi_resource_expand(store, resource);
    rm_load *load = links ? RMI_NEW(&store->allocator, rm_load) : NULL;
    if (!load)
        return NULL;
    load->request = rmi_resource_request(resource);
    if (!rmi_event_make(scheduler, resource, &load->event) || !split_params(&store->allocator, load)) {
        rmi_event_free(scheduler, load->event);
        RMI_DELETE(&store->allocator, load);
        return NULL;
    }
    load->scheduler = scheduler;
    load->resource = resource;
    load->links = links;
    load->type = rmi_resource_type(store, resource);
    load->request.unique = (rmi_record_of(resource)->flags & RMI_UNIQUE) != 0;
    load->adopted = (rmi_record_of(resource)->flags & RMI_ADOPTED) != 0;
    load->queue.node.order = scheduler->queues.requests++;
    rmi_list_init(&load->claims);
    links->load = load;
    rmi_resource_note_priority(resource, rmi_load_priority(load));
    return load;
}

/* A queued load may have a file open. Closing it would call its source, which is not allowed under the lock. So the
 * draft takes the file, and closes it when it is freed. */
static void leave_file_to_draft(rm_load *load)
{
    if (load->file.stream) {
        rmi_load_product(load)->leftover = load->file.contents;
        rmi_load_product(load)->leftover.stream = load->file.stream;
    }
    rmi_room_release(load);
    load->file = (rmi_held_file){0};
}

void rmi_release_unkept_dependencies(rmi_store *store, rmi_version *version, rmi_inputs *inputs)
{
    for (rmi_edge *edge = version->edges; edge; edge = edge->next) {
        if (edge->target && rmi_edge_is_only(edge, RM_DEPEND_INPUT)) {
            if (inputs)
                rmi_watch_dependency(store, inputs, edge->target);
            rmi_edge_drop(store, edge);
        } else if (rmi_edge_is_only(edge, RM_DEPEND_LINK)) {
            rmi_edge_drop_version(store, edge);
        }
    }
}

static void drop_draft(rm_load *load)
{
    rmi_version *draft = load->links->draft;
    if (!draft)
        return;
    leave_file_to_draft(load);
    load->links->draft = NULL;
    for (rmi_edge *edge = draft->edges; edge; edge = edge->next) {
        if (edge->target && edge->target != load->resource && rmi_resource_load(edge->target))
            rmi_priority_mark_dirty(rmi_resource_load(edge->target));
    }
    /* Staged data lives on, though it is never shown, if another load was built on it. */
    if (draft->builders)
        rmi_release_unkept_dependencies(load->scheduler->store, draft, NULL);
    rmi_version_disown(load->scheduler->store, draft);
}

void rmi_load_reset(rm_load *load)
{
    rmi_store *store = load->scheduler->store;
    rmi_load_change_state(load, RMI_LOAD_NEW);
    drop_draft(load);
    rmi_map_free(&store->allocator, &load->edges);
    rmi_inputs_release(store, load->inputs);
    rmi_inputs_release(store, load->await.cycle);
    rmi_free_string(&store->allocator, load->attempt.message);
    rmi_free_string(&store->allocator, load->attempt.missing_name);
    load->inputs = load->await.cycle = NULL;
    load->await.failed_edge = NULL;
    load->own_file.is_noted = false;
    load->reload.outdated = false;
    load->attempt = (rmi_attempt){0};
}

void rmi_load_destroy(rm_load *load)
{
    rmi_store *store = load->scheduler->store;
    rmi_load_reset(load);
    rmi_batch_leave(load);
    rmi_claims_end(load);
    rmi_list_remove(&load->priority.dirty);
    load->links->load = NULL;
    rmi_detail_load_ended(store, load->links);
    rmi_event_free(load->scheduler, load->event);
    rmi_free(&store->allocator, load->params, params_size(load));
    rmi_free(&store->allocator, load->saved.bytes, load->saved.size + 1);
    RMI_ARRAY_FREE(&store->allocator, &load->temporaries);
    RMI_DELETE(&store->allocator, load);
}

bool rmi_load_cancel(rm_load *load)
{
    /* Something that was made from the staged data watches it. That watch must come to stand for the new files. */
    if (load->state == RMI_LOAD_STAGED && load->links->watch)
        return false;
    /* It is hidden first, since data whose reload was cancelled is stale, and must not be acquired again. */
    if (!rmi_resource_hide(load->scheduler->store, load->resource))
        return false;
    rmi_load_destroy(load);
    return true;
}

bool rmi_load_list_own_file(rm_load *load)
{
    rmi_read read;
    if (!load->own_file.is_noted || !rmi_resource_own_read(load->resource, &read))
        return true;
    read.origin = load->own_file.origin;
    load->own_file.is_noted = !rmi_inputs_add(load->scheduler->store, load->inputs, read);
    return !load->own_file.is_noted;
}

bool rmi_is_loading(const rmi_resource *resource)
{
    const rm_load *load = rmi_resource_load(resource);
    return load && load->state != RMI_LOAD_STAGED;
}

rmi_version *rmi_latest_version(rmi_resource *resource)
{
    const rm_load *load = rmi_resource_load(resource);
    return load && load->state == RMI_LOAD_STAGED ? load->links->draft : rmi_current_of(resource);
}

void rmi_load_unblock(rm_load *load)
{
    if (load->state != RMI_LOAD_UNBLOCKED)
        rmi_load_change_state(load, RMI_LOAD_UNBLOCKED);
}

void rmi_load_stop_awaiting(rm_load *load, rmi_edge *edge)
{
    edge->awaited = false;
    if (--load->await.count == 0 || load->await.failed_edge)
        rmi_load_unblock(load);
}
