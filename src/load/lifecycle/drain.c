/* Draining the worklists: unblocked loads, released resources and dirty priorities. Whatever fills one of them leaves
 * the work to a drain, so nothing recurses, and each drain does one slice. */
#include "load/lifecycle/lifecycle.h"

#define LOADS_PER_SLICE 128

static rm_load *first_in_list(const rmi_link *list)
{
    return rmi_list_empty(list) ? NULL : RMI_ITEM(list->next, rm_load, queue.link);
}

/* The list is in the order in which the holds end. */
static rm_load *first_no_longer_held(const rmi_scheduler *scheduler)
{
    rm_load *load = first_in_list(&scheduler->queues.held);
    return load && !rmi_load_is_held(load) ? load : NULL;
}

bool rmi_scheduler_has_loads_to_drain(const rmi_scheduler *scheduler)
{
    return !rmi_list_empty(&scheduler->queues.unblocked) || first_no_longer_held(scheduler) ||
           !rmi_list_empty(&scheduler->dirty_priorities);
}

/* False if there was nothing to do. */
static bool drain_one(rmi_scheduler *scheduler, size_t *review_budget)
{
    rm_load *load = first_in_list(&scheduler->queues.unblocked);
    if (load) {
        rmi_load_proceed(load);
        return true;
    }
    rmi_resource *unwanted = rmi_review_touched(scheduler->store, review_budget);
    if (unwanted) {
        /* One that is running finds out when its step ends. */
        if (rmi_resource_load(unwanted)->state != RMI_LOAD_RUNNING)
            rmi_load_cancel(rmi_resource_load(unwanted));
        return true;
    }
    load = first_no_longer_held(scheduler);
    if (load)
        rmi_load_unblock(load);
    return load || rmi_priority_recompute_one(scheduler);
}

bool rmi_scheduler_drain(rmi_scheduler *scheduler)
{
    RMI_ASSERT_SCHEDULER_LOCKED(scheduler);
    if (scheduler->store->inputs.out_of_memory)
        rmi_warn(scheduler, "out of memory: some resources are not reloaded when their files change");
    scheduler->store->inputs.out_of_memory = false;
    size_t review_budget = RMI_SLICE;
    for (int i = 0; i < LOADS_PER_SLICE; i++) {
        if (!drain_one(scheduler, &review_budget))
            return rmi_review_is_behind(scheduler->store);
    }
    /* The caller may not come back for the rest. */
    scheduler->wakes.new_work++;
    rmi_wake_waiters(scheduler);
    return true;
}

/* The first round finishes any backlog, and the second takes the releases that came after it. */
static void drain_twice(rmi_scheduler *scheduler, bool may_unlock)
{
    for (int round = 0; round < 2; round++) {
        while (rmi_scheduler_drain(scheduler)) {
            if (may_unlock)
                rmi_scheduler_yield(scheduler);
        }
    }
}

void rmi_scheduler_drain_all(rmi_scheduler *scheduler)
{
    drain_twice(scheduler, false);
}

void rmi_scheduler_catch_up(rmi_scheduler *scheduler, size_t search_slices)
{
    drain_twice(scheduler, true);
    while (rmi_store_find_orphans(scheduler->store, RMI_QUICK_SEARCH))
        rmi_scheduler_yield(scheduler);
    for (; search_slices > 0 && rmi_store_find_orphans(scheduler->store, RMI_LONG_SEARCH); search_slices--)
        rmi_scheduler_yield(scheduler);
}

void rmi_reload_slices_done(rmi_scheduler *scheduler, rmi_cause cause)
{
    rmi_batch_close(scheduler, &scheduler->batches.open[cause]);
    scheduler->batches.is_large[cause] = false;
    scheduler->batches.ended++;
    rmi_scheduler_drain(scheduler);
}
