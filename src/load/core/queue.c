/* Queueing a load's next step, and picking the step to run. */
#include "load/core/core.h"

void rmi_enqueue(rm_load *load, uint32_t lane)
{
    load->queue.lane = lane;
    load->queue.since_us = rmi_tracing(&load->scheduler->tracer) ? rmi_now_us() : 0;
    rmi_load_change_state(load, RMI_LOAD_QUEUED);
    if (lane == RMI_ANY_LANE)
        load->scheduler->wakes.new_work++;
}

/* The loop is bounded: each deferred load has run a step since the last call, so the list is no longer than one update
 * or pump has time for. */
void rmi_scheduler_begin_turn(rmi_scheduler *scheduler, uint32_t lane, uint64_t deadline_us)
{
    scheduler->queues.deadline_us[lane] = deadline_us;
    rmi_link *deferred = &scheduler->queues.deferred[lane];
    while (!rmi_list_empty(deferred))
        rmi_enqueue(RMI_ITEM(deferred->next, rm_load, queue.link), lane);
}

void rmi_mark_awaited(rm_load *load)
{
    if (load->room.awaited)
        return;
    load->room.awaited = true;
    if (load->state == RMI_LOAD_QUEUED && load->queue.heap == &load->scheduler->queues.finalized) {
        rmi_load_change_state(load, RMI_LOAD_QUEUED);
        rmi_wake_stalled(load->scheduler);
    }
}

static rm_load *first_in(const rmi_heap *heap)
{
    return heap->first ? RMI_ITEM(heap->first, rm_load, queue.node) : NULL;
}

/* Among equal priorities an open file goes first, since finishing it makes room. */
static bool goes_before(const rm_load *a, const rm_load *b)
{
    if (rmi_load_priority(a) != rmi_load_priority(b))
        return rmi_load_priority(a) > rmi_load_priority(b);
    return a->room.has_file != b->room.has_file ? a->room.has_file : a->queue.node.order < b->queue.node.order;
}

rm_load *rmi_first_runnable(rmi_scheduler *scheduler, uint32_t lane)
{
    RMI_ASSERT_SCHEDULER_LOCKED(scheduler);
    const rmi_queues *queues = &scheduler->queues;
    if (lane != RMI_ANY_LANE)
        return first_in(&queues->queued[lane]);
    const rmi_heap *heaps[] = {&queues->with_file, &queues->queued[lane], &queues->finalized,
                               &queues->finalized_awaited};
    rm_load *best = NULL, *without_room = NULL;
    bool held_back = false;
    for (size_t i = 0; i < sizeof heaps / sizeof *heaps; i++) {
        rm_load *load = first_in(heaps[i]);
        if (!load)
            continue;
        if (!rmi_must_wait_for_room(load)) {
            best = !best || goes_before(load, best) ? load : best;
            continue;
        }
        held_back = true;
        if (load->attempt.room_wanted && (!without_room || goes_before(load, without_room)) &&
            !rmi_backlog_blocks(load))
            without_room = load;
    }
    /* Later loads don't start ahead of a large read that waits for room, or it might never get any. */
    if (best && without_room && !best->room.has_file && goes_before(without_room, best))
        best = NULL;
    /* The caller was woken for work that a limit holds back, so that wake-up must be sent again later. */
    if (!best && held_back && rmi_scheduler_has_workers(scheduler))
        scheduler->wakes.stalled++;
    return best;
}
