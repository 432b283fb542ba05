/* An update's work on levels of detail: planning, and starting the moves as reloads. */
#include "load/upkeep/upkeep.h"
#include "store/detail_plan.h"

/* A game may change its wishes in every frame, so an update plans only this much, and the next one goes on. */
#define PLANNING_AN_UPDATE 4096

static void start_move(rmi_scheduler *scheduler, rmi_resource *resource)
{
    rmi_store *store = scheduler->store;
    rmi_resource_links *links = rmi_links_of(resource);
    /* One that has just been released is left for its review, which caches it or queues it again. */
    if (!rmi_still_wanted(store, resource)) {
        rmi_move_forget(links);
        rmi_detail_withdraw(links);
        return;
    }
    rmi_reload_add(scheduler, resource);
    if (!rmi_reload_start(scheduler))
        rmi_warn(scheduler, "out of memory: a resource was not moved to another level of detail");
    if (!links->load)
        rmi_detail_load_ended(store, links);
}

bool rmi_scheduler_move_step(rmi_scheduler *scheduler)
{
    rmi_store *store = scheduler->store;
    if (scheduler->planning.update != store->updates) {
        scheduler->planning.update = store->updates;
        scheduler->planning.spent = 0;
    }
    bool worked = false;
    for (uint32_t i = 0; i < store->pool_count; i++) {
        size_t allowed = scheduler->planning.spent < PLANNING_AN_UPDATE ? RMI_SLICE : 0, budget = allowed;
        rmi_pool_plan(store, store->pools[i], &budget);
        scheduler->planning.spent += allowed - budget;
        if (allowed && !budget) {
            worked = true;
            continue;
        }
        rmi_resource *resource = rmi_move_begin(store, store->pools[i], &(size_t){RMI_SLICE});
        if (resource)
            start_move(scheduler, resource);
        worked |= resource != NULL;
    }
    return worked;
}
