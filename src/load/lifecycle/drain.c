/* Draining the work lists: released resources, unblocked loads and priorities. */
#include "load/lifecycle/lifecycle.h"

void rmi_scheduler_drain(rmi_scheduler *scheduler)
{
    rmi_gather_touched(scheduler->store);
    for (;;) {
        rmi_link *link = rmi_list_pop(&scheduler->queues.unblocked);
        if (link) {
            rmi_load_proceed(RMI_ITEM(link, rm_load, queue.link));
            continue;
        }
        rmi_resource *unwanted = rmi_review_touched(scheduler->store);
        if (!unwanted)
            break;
        /* One that is running finds out when its step ends. */
        if (rmi_resource_load(unwanted)->state != RMI_LOAD_RUNNING)
            rmi_load_cancel(rmi_resource_load(unwanted));
    }
    while (rmi_priority_recompute_one(scheduler))
        continue;
}
