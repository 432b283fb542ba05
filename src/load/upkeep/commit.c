/* Showing a finished batch of reloads, all in one step. */
#include "load/upkeep/upkeep.h"

bool rmi_scheduler_commit(rmi_scheduler *scheduler)
{
    if (rmi_list_empty(&scheduler->batches.finished))
        return false;
    /* This cancels the reloads that nobody wants any more. */
    rmi_scheduler_drain(scheduler);
    if (rmi_list_empty(&scheduler->batches.finished))
        return true;
    rmi_batch *batch = RMI_ITEM(scheduler->batches.finished.next, rmi_batch, link);
    RMI_ASSERT(batch->unfinished == 0);
    RMI_EACH (link, &batch->loads)
        rmi_load_show(RMI_ITEM(link, rm_load, reload.in_batch));
    /* The last load to go takes the batch with it. */
    rmi_resource *shown = NULL;
    for (size_t left = batch->count; left > 0; left--) {
        rm_load *load = RMI_ITEM(batch->loads.previous, rm_load, reload.in_batch);
        load->links->next_listed = shown;
        shown = load->resource;
        rmi_load_destroy(load);
    }
    for (rmi_resource *resource; (resource = shown) != NULL;) {
        shown = rmi_links_of(resource)->next_listed;
        rmi_reload_add_outdated_holders(scheduler, resource);
        rmi_touch(scheduler->store, resource);
        rmi_resource_shrink(scheduler->store, resource);
    }
    if (!rmi_reload_start(scheduler))
        rmi_warn(scheduler, "out of memory: some dependants of a reloaded resource were not reloaded");
    rmi_scheduler_drain(scheduler);
    return true;
}
