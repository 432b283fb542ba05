/* Losing a device: disposing of finalized data at once, and loading it again on the same handles. */
#include "load/upkeep/upkeep.h"
#include "store/lru.h"
#include "store/pool.h"

/* Whether a version's data is gone, or lies in another's that is. */
static bool is_lost(const rmi_version *version)
{
    while (version && !version->lost)
        version = rmi_version_shows(version);
    return version != NULL;
}

/* The mark goes on the version. False if the resource is compact, and there is no memory to give it one. */
static bool mark_adopted_lost(rmi_store *store, rmi_resource *resource)
{
    (void)rmi_resource_expand(store, resource);
    rmi_version *current = rmi_current_of(resource);
    if (current)
        current->lost = true;
    return current != NULL;
}

static void mark_out_of_memory(rmi_scheduler *scheduler, rmi_resource *resource)
{
    rmi_resource_set_status(scheduler->store, resource, RM_ERR_NO_MEMORY);
    rmi_event_emit(scheduler, resource, RM_EVENT_FAILED, RM_ERR_NO_MEMORY);
}

/* For a lean resource that has no memory for links: it keeps its version, but no longer shows it. */
static void withdraw(rmi_scheduler *scheduler, rmi_resource *resource)
{
    rmi_lru_leave(scheduler->store, resource);
    rmi_version *version = rmi_lean_version(resource);
    rmi_charges_free(scheduler->store, version);
    version->withdrawn = true;
    mark_out_of_memory(scheduler, resource);
}

/* Takes the lost data from a resource, and loads it again. A reload that was under way becomes a first load. */
static void lose(rmi_scheduler *scheduler, rmi_resource *resource)
{
    rm_load *load = rmi_resource_load(resource);
    if (!load && rmi_resource_hide(scheduler->store, resource))
        return;
    rmi_resource_links *links = rmi_resource_expand(scheduler->store, resource);
    if (!links) {
        withdraw(scheduler, resource);
        return;
    }
    if (load && load->state != RMI_LOAD_RUNNING)
        rmi_load_change_state(load, RMI_LOAD_NEW);
    if (load)
        rmi_batch_leave(load);
    rmi_version_retire(scheduler->store, links->current);
    links->current = NULL;
    if (rmi_record_of(resource)->flags & RMI_ADOPTED) {
        rmi_resource_set_status(scheduler->store, resource, RM_ERR_DEVICE_LOST);
        rmi_event_emit(scheduler, resource, RM_EVENT_FAILED, RM_ERR_DEVICE_LOST);
        return;
    }
    rmi_resource_set_status(scheduler->store, resource, RM_PENDING);
    if (!rmi_reload_add(scheduler, resource))
        mark_out_of_memory(scheduler, resource);
}

/* Whether a load has made anything on the lost device, or has used a dependency's lost data. A running load is on
 * another thread than the device's, so it has made nothing there. */
static bool has_lost_work(const rm_load *load, const bool types[RM_MAX_TYPES + 1])
{
    const rmi_version *draft = load ? load->links->draft : NULL;
    if (!draft)
        return false;
    for (const rmi_edge *edge = draft->edges; edge; edge = edge->next) {
        if (is_lost(edge->version))
            return true;
    }
    return load->state != RMI_LOAD_RUNNING && (is_lost(draft) || (types[load->type->id] && load->attempt.finalizing));
}

static void mark_lost(rmi_scheduler *scheduler, rmi_type *type)
{
    rmi_store *store = scheduler->store;
    type->loading_placeholder = type->failed_placeholder = NULL;
    RMI_EACH (link, &type->finalized)
        RMI_ITEM(link, rmi_version, finalized)->lost = true;
    rmi_resource *resource;
    for (uint32_t cursor = 0; (resource = rmi_resource_next_of_type(store, type->id, &cursor)) != NULL;) {
        if (rmi_resource_status(resource) != RM_OK)
            rmi_resource_show(store, resource);
        else if ((rmi_record_of(resource)->flags & RMI_ADOPTED) && !mark_adopted_lost(store, resource))
            rmi_warn(scheduler, "out of memory: an adopted resource still shows its lost data");
    }
}

void rmi_scheduler_lose_device(rmi_scheduler *scheduler, const bool types[RM_MAX_TYPES + 1])
{
    rmi_store *store = scheduler->store;
    rmi_scheduler_drain(scheduler);
    for (rm_type id = 1; id <= store->type_count; id++) {
        if (types[id])
            mark_lost(scheduler, rmi_type_at(store, id));
    }
    /* This is one piece, however much is resident: no load may go on from lost data meanwhile. */
    rmi_resource *resource;
    for (uint32_t cursor = 0; (resource = rmi_resource_next(store, &cursor)) != NULL;) {
        if (is_lost(rmi_current_of(resource)))
            lose(scheduler, resource);
        else if (has_lost_work(rmi_resource_load(resource), types))
            rmi_reload_add(scheduler, resource);
    }
    rmi_reload_start(scheduler);
    rmi_scheduler_drain(scheduler);

    for (rm_type id = 1; id <= store->type_count; id++) {
        rmi_link *finalized = &rmi_type_at(store, id)->finalized;
        while (types[id] && !rmi_list_empty(finalized))
            rmi_version_dispose(scheduler, RMI_ITEM(finalized->previous, rmi_version, finalized));
    }
}
