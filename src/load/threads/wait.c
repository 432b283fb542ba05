/* Waiting for loads. A waiting thread works, but only on what it waits for.
 *
 * It claims each of those loads and, when it runs out of steps, the dependencies that they wait for. A load tells its
 * claims when its state changes, so a waiter never searches the graph twice, however long it waits. */
#include "load/threads/threads.h"

#define GREEDY_NAP_US 1000 /* a waiter with no memory for claims is not told of progress, so it polls this often */
#define LOOKS_PER_SLICE 256

typedef enum progress { NO_PROGRESS, LOOKED, RAN_STEP } progress;

static bool can_run_here(rm_load *load)
{
    return (load->state == RMI_LOAD_QUEUED || load->state == RMI_LOAD_DEFERRED) &&
           rmi_scheduler_on_lane(load->scheduler, load->queue.lane);
}

/* Moves a claim to the list or heap for its load's current state. */
static void sort_claim(rmi_waiter *waiter, rmi_claim *claim)
{
    rm_load *load = claim->load;
    claim->next_edge = load->state == RMI_LOAD_WAITING ? load->await.first : NULL;
    rmi_list_append(claim->next_edge ? &waiter->expanding : &waiter->quiet, &claim->of_waiter);
    if (!can_run_here(load))
        return;
    bool deferred = load->state == RMI_LOAD_DEFERRED;
    claim->node.rank = deferred ? (int64_t)load->queue.retry_us : load->queue.node.rank;
    claim->node.order = load->queue.node.order;
    claim->heap = deferred ? &waiter->paused : &waiter->runnable;
    rmi_heap_insert(claim->heap, &claim->node);
}

/* Claims the next dependency of a claimed load. */
static void expand_claim(rmi_waiter *waiter, rmi_claim *claim)
{
    rm_load *load = claim->load;
    /* A load that has stopped waiting may have freed its edges. */
    rmi_edge *edge = load->state == RMI_LOAD_WAITING ? claim->next_edge : NULL;
    if (!edge) {
        rmi_list_append(&waiter->quiet, &claim->of_waiter);
        return;
    }
    claim->next_edge = edge->next;
    if (edge->awaited)
        rmi_claim_add(waiter, rmi_resource_load(edge->target), false);
    else if (edge == load->await.first)
        load->await.first = edge->next; /* spares the next wait this edge */
}

static void sort_changed_claims(rmi_waiter *waiter)
{
    while (!rmi_list_empty(&waiter->changed))
        sort_claim(waiter, RMI_ITEM(waiter->changed.next, rmi_claim, of_waiter));
}

/* Goes one slice further down the graph. False if all of it is claimed. */
static bool expand_claims(rmi_waiter *waiter)
{
    int looks = 0;
    for (; looks < LOOKS_PER_SLICE && !rmi_list_empty(&waiter->expanding); looks++) {
        expand_claim(waiter, RMI_ITEM(waiter->expanding.next, rmi_claim, of_waiter));
        sort_changed_claims(waiter);
    }
    return looks > 0;
}

/* The first claim of a heap whose load this thread can still run; else NULL. */
static rmi_claim *first_claim(rmi_heap *heap)
{
    while (heap->first) {
        rmi_claim *claim = RMI_ITEM(heap->first, rmi_claim, node);
        if (can_run_here(claim->load))
            return claim;
        rmi_claim_leave_heap(claim);
    }
    return NULL;
}

/* The limits may be used up by loads that only an update would finish, so a waiter may exceed them, for one load at a
 * time. This gives that load while it has its file open or is queued for its finalize; else NULL. */
static rm_load *exempt_load(rmi_waiter *waiter)
{
    if (rm_handle_is_null(waiter->exempt))
        return NULL;
    rmi_resource *resource = rmi_resource_find(waiter->scheduler->store, waiter->exempt);
    rm_load *load = resource ? rmi_resource_load(resource) : NULL;
    bool takes_room = load && (load->room.has_file || (load->room.in_backlog && load->state == RMI_LOAD_QUEUED));
    return takes_room ? load : NULL;
}

static bool run_queued(rmi_waiter *waiter)
{
    rmi_claim *claim = first_claim(&waiter->runnable);
    if (!claim)
        return false;
    rm_load *load = claim->load, *exempt = exempt_load(waiter);
    if (!exempt) {
        exempt = load;
        waiter->exempt = rmi_resource_handle(load->resource);
    } else if (rmi_must_wait_for_room(load)) {
        /* The exempt one goes first then, whatever its priority, since it may be that no other thread can run it. */
        load = exempt;
        if (!can_run_here(load))
            return false;
    }
    if (load->queue.lane == RMI_ANY_LANE && waiter->scheduler->wakes.new_work)
        waiter->scheduler->wakes.new_work--;
    waiter->ran_paused = false;
    rmi_load_run(load, RMI_NO_DEADLINE, load == exempt);
    return true;
}

static bool run_paused(rmi_waiter *waiter)
{
    rmi_claim *claim = first_claim(&waiter->paused);
    if (!claim || claim->load->queue.retry_us > rmi_now_us())
        return false;
    waiter->ran_paused = true;
    rmi_load_run(claim->load, RMI_NO_DEADLINE, false);
    return true;
}

/* Deferred finalizes take turns with the other steps, since either may be waiting for the other. */
static bool run_claimed(rmi_waiter *waiter)
{
    sort_changed_claims(waiter);
    return waiter->ran_paused ? run_queued(waiter) || run_paused(waiter) : run_paused(waiter) || run_queued(waiter);
}

static bool run_any(rmi_scheduler *scheduler)
{
    for (uint32_t lane = 0; lane < RMI_LANES; lane++) {
        if (!rmi_scheduler_on_lane(scheduler, lane))
            continue;
        if (rmi_scheduler_step(scheduler, lane))
            return true;
        if (lane < RMI_QUEUES)
            rmi_scheduler_begin_turn(scheduler, lane, RMI_NO_DEADLINE);
    }
    return false;
}

static progress work(rmi_waiter *waiter)
{
    rmi_scheduler *scheduler = waiter->scheduler;
    /* Downloads go on between steps too, or a long queue would hold them up. */
    rmi_poll_here(scheduler, 0);
    rmi_check_changes_here(scheduler);
    rmi_scheduler_drain(scheduler);
    if (run_claimed(waiter))
        return RAN_STEP;
    if (expand_claims(waiter) || rmi_scheduler_has_loads_to_drain(scheduler))
        return LOOKED;
    bool ran = (waiter->greedy && run_any(scheduler)) ||
               (rmi_scheduler_on_lane(scheduler, RMI_MAIN_LANE) && rmi_scheduler_relieve_starved(scheduler, true));
    return ran ? RAN_STEP : NO_PROGRESS;
}

static uint64_t earlier(uint64_t a_us, uint64_t b_us)
{
    return a_us < b_us ? a_us : b_us;
}

static void sleep_until_news(rmi_waiter *waiter, uint64_t deadline_us)
{
    rmi_scheduler *scheduler = waiter->scheduler;
    if (waiter->greedy)
        deadline_us = earlier(deadline_us, rmi_now_us() + GREEDY_NAP_US);
    const rmi_claim *paused = first_claim(&waiter->paused);
    if (paused)
        deadline_us = earlier(deadline_us, paused->load->queue.retry_us);
    bool waits_for_room = waiter->runnable.first != NULL;
    scheduler->wakes.waiters_for_room += waits_for_room;
    rmi_poll_or_sleep(scheduler, deadline_us);
    scheduler->wakes.waiters_for_room -= waits_for_room;
}

/* Whether any of the resources is pending. If there is a waiter, it claims those that are. */
static bool any_pending(rmi_scheduler *scheduler, const rm_handle *handles, size_t count, rmi_waiter *waiter)
{
    bool found = false;
    for (size_t i = 0; i < count; i++) {
        rmi_resource *resource = rmi_resource_find(scheduler->store, handles[i]);
        if (!resource || rmi_resource_status(resource) != RM_PENDING || !rmi_resource_load(resource))
            continue;
        found = true;
        if (waiter)
            rmi_claim_add(waiter, rmi_resource_load(resource), true);
    }
    return found;
}

static void drop_claims(rmi_link *list)
{
    while (!rmi_list_empty(list))
        rmi_claim_drop(RMI_ITEM(list->next, rmi_claim, of_waiter));
}

/* False if the time ran out. */
static bool wait_until(rmi_scheduler *scheduler, const rm_handle *handles, size_t count, uint64_t deadline_us)
{
    rmi_waiter waiter = {.scheduler = scheduler};
    rmi_list_init(&waiter.changed);
    rmi_list_init(&waiter.expanding);
    rmi_list_init(&waiter.quiet);
    /* With no workers a wait gets one step done however short its time, or a loop of short waits might never end. */
    bool may_stop = scheduler->config.workers > 0;
    bool timed_out = false;
    while (!timed_out && (waiter.roots || any_pending(scheduler, handles, count, &waiter))) {
        progress made = work(&waiter);
        if (made == LOOKED)
            rmi_scheduler_yield(scheduler);
        else if (made == NO_PROGRESS && (waiter.roots || waiter.greedy))
            sleep_until_news(&waiter, deadline_us);
        may_stop |= made != LOOKED;
        timed_out = may_stop && deadline_us != RMI_NO_DEADLINE && rmi_now_us() >= deadline_us;
    }
    drop_claims(&waiter.changed);
    drop_claims(&waiter.expanding);
    drop_claims(&waiter.quiet);
    return !timed_out;
}

rm_result rmi_scheduler_wait(rmi_scheduler *scheduler, const rm_handle *handles, size_t count, uint32_t timeout_us)
{
    RMI_ASSERT_SCHEDULER_LOCKED(scheduler);
    bool settled = false;
    if (timeout_us) {
        rmi_trace_event traced = {0};
        if (rmi_tracing(&scheduler->tracer))
            traced = rmi_trace_wait_begin(scheduler, handles, count);
        settled = wait_until(scheduler, handles, count,
                             timeout_us == RM_FOREVER ? RMI_NO_DEADLINE : rmi_now_us() + timeout_us);
        rmi_trace_wait_end(scheduler, traced);
    }
    return !settled && any_pending(scheduler, handles, count, NULL) ? RM_ERR_TIMEOUT : RM_OK;
}
