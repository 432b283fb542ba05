/* The queues of steps, the room for reads, and waking the threads that serve them. */
#include "load/load.h"

#include <string.h>

RMI_THREAD_LOCAL const rm_manager *rmi_in_callback;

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

void rmi_wake_waiters(rmi_loads *loads)
{
    if (loads->sleeping_waiters)
        rmi_condition_broadcast(&loads->progress);
}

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

rm_load *rmi_next_load(rmi_loads *loads, uint32_t lane)
{
    rmi_loads_tidy(loads);
    rmi_heap_node *first =
        lane == RMI_ANY_LANE && loads->holding.first ? loads->holding.first : loads->queued[lane].first;
    if (!first)
        return NULL;
    rm_load *load = RMI_ITEM(first, rm_load, place);
    if (!rmi_must_wait_for_room(load))
        return load;
    loads->stalled += rmi_loads_offloaded(loads);
    return NULL;
}

bool rmi_loads_step(rmi_loads *loads, uint32_t lane)
{
    rm_load *load = rmi_next_load(loads, lane);
    if (load)
        rmi_load_run(load, false);
    return load != NULL;
}

void rmi_notice(rmi_loads *loads, const char *message)
{
    if (loads->log->least <= RM_LOG_WARNING)
        rmi_text_append(&loads->notices, message, strlen(message) + 1);
}

void rmi_loads_unlock(rmi_loads *loads)
{
    if (rmi_tracing(&loads->tracer))
        rmi_trace_memory(loads);
    size_t new_work = loads->new_work + loads->resumed + loads->store->newly_dead;
    loads->new_work = loads->resumed = loads->store->newly_dead = 0;
    size_t workers = new_work < loads->idle_workers ? new_work : loads->idle_workers;
    bool stopping = rmi_atomic_load_relaxed(&loads->stopping);
    rmi_text notices = loads->notices;
    if (notices.length)
        loads->notices = rmi_text_growing(&loads->store->allocator);
    rmi_unlock(&loads->store->mutex);

    while (workers-- > 0)
        rmi_condition_signal(&loads->work);
    while (loads->config.wake && !stopping && new_work-- > 0)
        loads->config.wake(loads->config.user);
    if (!notices.length)
        return;
    for (size_t at = 0; !notices.cut && at < notices.length; at += strlen(notices.chars + at) + 1)
        rmi_logf(loads->log, RM_LOG_WARNING, "%s", notices.chars + at);
    if (notices.cut)
        rmi_logf(loads->log, RM_LOG_WARNING, "out of memory: some warnings were lost");
    rmi_text_free(&notices);
}

void rmi_loads_sleep(rmi_loads *loads, rmi_condition *condition, uint64_t deadline_us)
{
    if (!loads->new_work && !loads->resumed && !loads->store->newly_dead && !loads->notices.length) {
        rmi_condition_wait(condition, &loads->store->mutex, deadline_us);
        return;
    }
    /* Nobody may sleep on what others are yet to be told. To the caller this is a spurious wake-up. */
    rmi_loads_unlock(loads);
    rmi_loads_lock(loads);
}
