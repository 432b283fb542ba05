/* The table of cached files that a trim must leave alone. */
#include "sources/repository/holds.h"

#include "base/assert.h"

void rmi_holds_init(rmi_holds *holds)
{
    for (size_t i = 0; i < RMI_HOLD_BUCKETS; i++)
        rmi_list_init(&holds->buckets[i]);
}

void rmi_hold_begin(rmi_holds *holds, rmi_hold *hold, uint64_t id)
{
    RMI_ASSERT(!hold->link.next);
    *hold = (rmi_hold){.id = id};
    rmi_list_append(&holds->buckets[id % RMI_HOLD_BUCKETS], &hold->link);
}

void rmi_hold_end(rmi_holds *holds, rmi_hold *hold)
{
    rmi_list_remove(&hold->link);
    if (!hold->spared)
        return;
    RMI_ASSERT(holds->spared > 0);
    hold->spared = false;
    holds->spared--;
    holds->spared_ended = true;
}

bool rmi_holds_spare(rmi_holds *holds, uint64_t id)
{
    RMI_EACH (link, &holds->buckets[id % RMI_HOLD_BUCKETS]) {
        rmi_hold *hold = RMI_ITEM(link, rmi_hold, link);
        if (hold->id != id)
            continue;
        if (!hold->spared)
            holds->spared++;
        hold->spared = true;
        return true;
    }
    return false;
}
