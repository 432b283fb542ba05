/* Showing a finished batch of reloads. */
#include "load/upkeep/upkeep.h"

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
