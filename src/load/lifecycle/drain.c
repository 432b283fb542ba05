/* Draining the work lists: released resources, unblocked loads and priorities. */
#include "load/lifecycle/lifecycle.h"

void rmi_loads_tidy(rmi_loads *loads)
{
    rmi_gather_touched(loads->store);
    for (;;) {
        rmi_link *link = rmi_list_pop(&loads->unblocked);
        if (link) {
            rmi_load_proceed(RMI_ITEM(link, rm_load, link));
            continue;
        }
        rmi_resource *unwanted = rmi_review_touched(loads->store);
        if (!unwanted)
            break;
        /* One that is running finds out when its step ends. */
        if (rmi_resource_load(unwanted)->state != RMI_LOAD_RUNNING)
            rmi_load_cancel(rmi_resource_load(unwanted));
    }
    rmi_priorities_review(loads);
}
