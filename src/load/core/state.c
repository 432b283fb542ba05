/* A load's state machine: the legal changes, and the container that goes with each state. */
#include "load/core/core.h"

#define TO(state) (1u << RMI_LOAD_##state)

/* docs/architecture.md has the same table. Besides these, a reset takes a load from any state to NEW. */
static const unsigned legal_changes[RMI_LOAD_STATES] = {
    [RMI_LOAD_NEW] = TO(QUEUED) | TO(WAITING),
    [RMI_LOAD_QUEUED] = TO(RUNNING) | TO(QUEUED),
    [RMI_LOAD_RUNNING] = TO(QUEUED) | TO(WAITING) | TO(FETCHING) | TO(STARVED) | TO(DEFERRED) | TO(STAGED),
    [RMI_LOAD_WAITING] = TO(UNBLOCKED),
    [RMI_LOAD_UNBLOCKED] = TO(QUEUED) | TO(HELD) | TO(WAITING) | TO(STAGED),
    [RMI_LOAD_HELD] = TO(UNBLOCKED) | TO(WAITING),
    [RMI_LOAD_FETCHING] = TO(QUEUED),
    [RMI_LOAD_STARVED] = TO(QUEUED),
    [RMI_LOAD_DEFERRED] = TO(QUEUED) | TO(RUNNING),
    [RMI_LOAD_STAGED] = 0,
};

static void stop_awaiting_all(rm_load *load)
{
    for (rmi_edge *edge = load->await.first; edge && load->await.count; edge = edge->next) {
        load->await.count -= edge->awaited;
        edge->awaited = false;
    }
    RMI_ASSERT(load->await.count == 0);
}

static void leave_container(rm_load *load, rmi_load_state next)
{
    switch (load->state) {
    case RMI_LOAD_QUEUED:
        rmi_heap_remove(load->queue.heap, &load->queue.node);
        break;
    case RMI_LOAD_WAITING:
        stop_awaiting_all(load);
        break;
    case RMI_LOAD_FETCHING:
        rmi_list_remove(&load->queue.link);
        rmi_fetch_leave(load, next == RMI_LOAD_NEW);
        break;
    case RMI_LOAD_STAGED:
        rmi_batch_set_staged(load, false);
        break;
    default:
        rmi_list_remove(&load->queue.link);
    }
}

static rmi_heap *heap_for(rm_load *load)
{
    rmi_queues *queues = &load->scheduler->queues;
    if (load->queue.lane == RMI_ANY_LANE && load->room.has_file)
        return &queues->with_file;
    if (load->queue.lane == RMI_ANY_LANE && rmi_adds_to_backlog(load))
        return load->room.awaited ? &queues->finalized_awaited : &queues->finalized;
    return &queues->queued[load->queue.lane];
}

/* A drain may take many slices, so a load that outranks the first goes in front of it. */
static void list_unblocked(rm_load *load)
{
    rmi_link *list = &load->scheduler->queues.unblocked;
    bool is_urgent =
        !rmi_list_empty(list) && rmi_load_priority(load) > rmi_load_priority(RMI_ITEM(list->next, rm_load, queue.link));
    rmi_list_append(is_urgent ? list->next : list, &load->queue.link);
}

static void enter_container(rm_load *load)
{
    rmi_queues *queues = &load->scheduler->queues;
    switch (load->state) {
    case RMI_LOAD_QUEUED:
        load->queue.heap = heap_for(load);
        rmi_heap_insert(load->queue.heap, &load->queue.node);
        rmi_claims_notify(load);
        break;
    case RMI_LOAD_WAITING:
        load->await.first = rmi_load_edges(load);
        break;
    case RMI_LOAD_UNBLOCKED:
        list_unblocked(load);
        break;
    case RMI_LOAD_HELD:
        rmi_list_append(&queues->held, &load->queue.link);
        break;
    case RMI_LOAD_FETCHING:
        rmi_list_append(&load->scheduler->io.fetchers, &load->queue.link);
        break;
    case RMI_LOAD_STARVED:
        rmi_list_append(&queues->starved, &load->queue.link);
        rmi_wake_waiters(load->scheduler);
        break;
    case RMI_LOAD_DEFERRED:
        rmi_list_append(&queues->deferred[load->queue.lane], &load->queue.link);
        rmi_claims_notify(load);
        break;
    case RMI_LOAD_STAGED:
        rmi_batch_set_staged(load, true);
        rmi_claims_end(load);
        break;
    default:
        break;
    }
}

void rmi_load_change_state(rm_load *load, rmi_load_state state)
{
    RMI_ASSERT_SCHEDULER_LOCKED(load->scheduler);
    RMI_ASSERT(state == RMI_LOAD_NEW || (legal_changes[load->state] >> state & 1));
    leave_container(load, state);
    load->state = state;
    enter_container(load);
    rmi_room_count_backlog(load);
}
