/* The queues of steps, the room for reads, and waking the threads that serve them. */
#include "load/core/core.h"

rmi_heap *rmi_heap_of(rm_load *load)
{
    return load->queue.lane == RMI_ANY_LANE && load->file.admitted ? &load->scheduler->queues.holding
                                                                   : &load->scheduler->queues.queued[load->queue.lane];
}

void rmi_enqueue(rm_load *load, uint32_t lane)
{
    load->state = RMI_LOAD_QUEUED;
    load->queue.lane = lane;
    load->queue.since_us = rmi_tracing(&load->scheduler->tracer) ? rmi_now_us() : 0;
    rmi_heap_insert(rmi_heap_of(load), &load->queue.node);
    load->scheduler->wakes.new_work += lane == RMI_ANY_LANE;
    rmi_claims_notify(load);
}

void rmi_scheduler_resume_deferred(rmi_scheduler *scheduler, uint32_t lane)
{
    for (rmi_link *link; (link = rmi_list_pop(&scheduler->queues.deferred[lane])) != NULL;)
        rmi_enqueue(RMI_ITEM(link, rm_load, queue.link), lane);
}

bool rmi_has_room(const rmi_scheduler *scheduler, size_t bytes)
{
    size_t limit = scheduler->config.limits.bytes_in_flight;
    return !scheduler->room.bytes_in_flight ||
           (scheduler->room.bytes_in_flight < limit && bytes <= limit - scheduler->room.bytes_in_flight);
}

bool rmi_must_wait_for_room(const rm_load *load)
{
    const rmi_scheduler *scheduler = load->scheduler;
    if (load->phase != RMI_PHASE_MAKE || load->attempt.maker != RMI_FROM_FILE || load->file.admitted)
        return false;
    return scheduler->room.open_files >= scheduler->config.limits.open_files ||
           !rmi_has_room(scheduler, load->attempt.room_wanted);
}

void rmi_room_release(rm_load *load)
{
    rmi_scheduler *scheduler = load->scheduler;
    if (!load->file.admitted)
        return;
    scheduler->room.open_files--;
    scheduler->room.bytes_in_flight -= load->file.reserved;
    load->file.admitted = false;
    load->file.reserved = 0;
    rmi_wake_stalled(scheduler);
    if (scheduler->wakes.waiters_for_room)
        rmi_wake_waiters(scheduler);
}
