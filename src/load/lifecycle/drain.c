/* Draining the work lists: released resources, unblocked loads and priorities. */
#include "load/lifecycle/lifecycle.h"

void rmi_scheduler_drain(rmi_scheduler *scheduler)
{
    size_t budget = RMI_SLICE;
    for (;;) {
        rmi_link *link = rmi_list_pop(&scheduler->queues.unblocked);
        if (link) {
            rmi_load_proceed(RMI_ITEM(link, rm_load, queue.link));
            continue;
        }
        rmi_resource *unwanted = rmi_review_touched(scheduler->store, &budget);
        if (!unwanted)
            break;
        /* One that is running finds out when its step ends. */
        if (rmi_resource_load(unwanted)->state != RMI_LOAD_RUNNING)
            rmi_load_cancel(rmi_resource_load(unwanted));
    }
    while (rmi_priority_recompute_one(scheduler))
        continue;
}

/* The first round finishes any backlog, and the second takes the releases that came after it. */
static void drain_twice(rmi_scheduler *scheduler, bool may_unlock)
{
    for (int round = 0; round < 2; round++) {
        for (rmi_scheduler_drain(scheduler); rmi_review_is_behind(scheduler->store); rmi_scheduler_drain(scheduler)) {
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
