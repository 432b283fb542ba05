/* Batches: reloads whose new data becomes visible in one step, once all of them have finished ("are staged"). Every
 * function needs the lock, and may run on any thread. */
#include "load/core/core.h"

void rmi_batch_check_finished(rmi_scheduler *scheduler, rmi_batch *batch)
{
    rmi_list_remove(&batch->link);
    const rmi_batches *batches = &scheduler->batches;
    if (batch == batches->gathering || batch == batches->open[RMI_BY_POLL] || batch == batches->open[RMI_BY_CALL])
        return;
    if (!batch->count)
        RMI_DELETE(&scheduler->store->allocator, batch);
    else if (!batch->unfinished)
        rmi_list_append(&scheduler->batches.finished, &batch->link);
}

void rmi_batch_enter(rmi_batch *batch, rm_load *load)
{
    load->reload.batch = batch;
    rmi_list_append(&batch->loads, &load->reload.in_batch);
    batch->count++;
    batch->unfinished += load->state != RMI_LOAD_STAGED;
}

void rmi_batches_merge(rmi_scheduler *scheduler, rmi_batch *a, rmi_batch *b)
{
    if (!a || !b || a == b)
        return;
    rmi_batch *larger = a->count >= b->count ? a : b;
    rmi_batch *smaller = larger == a ? b : a;
    while (!rmi_list_empty(&smaller->loads))
        rmi_batch_enter(larger, RMI_ITEM(smaller->loads.next, rm_load, reload.in_batch));
    smaller->count = 0;
    if (scheduler->batches.gathering == smaller)
        scheduler->batches.gathering = larger;
    for (int cause = 0; cause < RMI_CAUSES; cause++) {
        if (scheduler->batches.open[cause] == smaller)
            scheduler->batches.open[cause] = larger;
    }
    rmi_batch_check_finished(scheduler, smaller);
    rmi_batch_check_finished(scheduler, larger);
}

void rmi_batch_set_staged(rm_load *load, bool staged)
{
    if (staged)
        load->reload.batch->unfinished--;
    else
        load->reload.batch->unfinished++;
    rmi_batch_check_finished(load->scheduler, load->reload.batch);
}

void rmi_batch_leave(rm_load *load)
{
    rmi_batch *batch = load->reload.batch;
    if (!batch)
        return;
    RMI_ASSERT(load->state != RMI_LOAD_STAGED);
    load->reload.batch = NULL;
    rmi_list_remove(&load->reload.in_batch);
    batch->count--;
    batch->unfinished--;
    rmi_batch_check_finished(load->scheduler, batch);
}

void rmi_batch_close(rmi_scheduler *scheduler, rmi_batch **open)
{
    rmi_batch *batch = *open;
    *open = NULL;
    if (batch)
        rmi_batch_check_finished(scheduler, batch);
}
