/* Reviewing the resources whose references or holds have changed. */
#include "store/cache.h"
#include "store/graph.h"

static void review_wanted(rmi_store *store, rmi_resource *resource, uint64_t state)
{
    rmi_orphans_revive(store, resource);
    rmi_cache_leave(store, resource);
    rmi_set_counted(store, resource, true);
    /* Only what both holds and is held can be in a ring. */
    rmi_resource_links *links = resource->record->links;
    if (!(state & RMI_REFS) && (links->stand_in || links->had_edges))
        rmi_list_append(&store->suspects, &links->suspect);
}

rmi_resource *rmi_review_touched(rmi_store *store)
{
    while (store->touched.first) {
        rmi_resource *resource = rmi_resource_at(store, store->touched.first - 1);
        store->touched.first = resource->next_touched;
        uint64_t state = rmi_atomic_fetch_and(&resource->slot.state, ~RMI_TOUCHED);
        if (state & RMI_WANTED) {
            review_wanted(store, resource, state);
            continue;
        }
        rmi_orphans_revive(store, resource);
        rmi_set_counted(store, resource, false);
        if (rmi_resource_load(resource))
            return resource;
        if (rmi_state_status(state) == RM_OK)
            rmi_cache_enter(store, resource, RMI_LRU_FRESH);
        else
            rmi_resource_destroy(store, resource);
    }
    return NULL;
}
