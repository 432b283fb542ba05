/* The queues of steps, the room for reads, and waking the threads that serve them. */
#include "load/core/core.h"

rmi_heap *rmi_heap_of(rm_load *load)
{
    return load->lane == RMI_ANY_LANE && load->file.admitted ? &load->loads->holding : &load->loads->queued[load->lane];
}

void rmi_enqueue(rm_load *load, uint32_t lane)
{
    load->state = RMI_LOAD_QUEUED;
    load->lane = lane;
    load->queued_us = rmi_tracing(&load->loads->tracer) ? rmi_now_us() : 0;
    rmi_heap_insert(rmi_heap_of(load), &load->place);
    load->loads->new_work += lane == RMI_ANY_LANE;
    rmi_claims_notify(load);
}

void rmi_loads_resume_deferred(rmi_loads *loads, uint32_t lane)
{
    for (rmi_link *link; (link = rmi_list_pop(&loads->deferred[lane])) != NULL;)
        rmi_enqueue(RMI_ITEM(link, rm_load, link), lane);
}

bool rmi_has_room(const rmi_loads *loads, size_t bytes)
{
    size_t limit = loads->config.limits.bytes_in_flight;
    return !loads->bytes_in_flight || (loads->bytes_in_flight < limit && bytes <= limit - loads->bytes_in_flight);
}

bool rmi_must_wait_for_room(const rm_load *load)
{
    const rmi_loads *loads = load->loads;
    if (load->phase != RMI_PHASE_MAKE || load->attempt.maker != RMI_FROM_FILE || load->file.admitted)
        return false;
    return loads->open_files >= loads->config.limits.open_files || !rmi_has_room(loads, load->attempt.room_wanted);
}

void rmi_wake_stalled(rmi_loads *loads)
{
    /* Two for each step that ends: the threads are back at work in a few rounds, and never all woken for nothing. */
    size_t count = loads->stalled < 2 ? loads->stalled : 2;
    loads->stalled -= count;
    loads->resumed += count;
}

void rmi_give_back_room(rm_load *load)
{
    rmi_loads *loads = load->loads;
    if (!load->file.admitted)
        return;
    loads->open_files--;
    loads->bytes_in_flight -= load->file.reserved;
    load->file.admitted = false;
    load->file.reserved = 0;
    rmi_wake_stalled(loads);
    if (loads->cramped_waiters)
        rmi_wake_waiters(loads);
}
