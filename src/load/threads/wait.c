/* A waiting thread works, but only on what it waits for.
 *
 * It lays a claim on each of those loads, and on their dependencies as they are declared. A load tells its claims when
 * its state changes, so a waiter never searches the graph twice, however long it waits. */
#include "load/threads/threads.h"

#define GREEDY_NAP_US 1000

static bool can_run_here(rm_load *load)
{
    return (load->state == RMI_LOAD_QUEUED || load->state == RMI_LOAD_DEFERRED) &&
           rmi_scheduler_on_lane(load->scheduler, load->queue.lane);
}

static void look_at_changes(rmi_waiter *w)
{
    for (rmi_link *link; (link = rmi_list_pop(&w->changed)) != NULL;) {
        rmi_claim *claim = RMI_ITEM(link, rmi_claim, of_waiter);
        rm_load *load = claim->load;
        rmi_list_append(&w->quiet, link);
        if (can_run_here(load)) {
            /* A finalize that asks for call after call goes last, since it may be waiting for one of the others. */
            bool deferred = load->state == RMI_LOAD_DEFERRED;
            claim->place.rank = deferred ? INT64_MAX : load->queue.node.rank;
            claim->place.order = deferred ? w->scheduler->queues.requests++ : load->queue.node.order;
            claim->runnable = true;
            rmi_heap_insert(&w->runnable, &claim->place);
        }
        for (rmi_edge *edge = load->await.count ? rmi_load_edges(load) : NULL; edge; edge = edge->next) {
            if (edge->awaited)
                rmi_claim_lay(w, rmi_resource_load(edge->target), false);
        }
    }
}

/* The room for reads may be taken by loads that only an update would finish, so a waiter reads without asking. But it
 * has one such file at a time: this gives the load that has it, or NULL. */
static rm_load *squeezed_in(rmi_waiter *w)
{
    rmi_resource *last = rmi_resource_find(w->scheduler->store, w->squeezed);
    rm_load *load = last ? rmi_resource_load(last) : NULL;
    return load && load->file.admitted ? load : NULL;
}

static bool run_claimed(rmi_waiter *w)
{
    look_at_changes(w);
    while (w->runnable.first) {
        rmi_claim *claim = RMI_ITEM(w->runnable.first, rmi_claim, place);
        rm_load *load = claim->load, *squeezed = squeezed_in(w);
        bool urgent = !squeezed;
        if (can_run_here(load) && !urgent && rmi_must_wait_for_room(load)) {
            /* That one goes first then, whatever its rank, since it may be that no other thread can run it. */
            load = squeezed;
            if (!can_run_here(load))
                return false;
        } else {
            rmi_claim_leave_runnable(claim);
        }
        if (!can_run_here(load))
            continue;
        if (urgent)
            w->squeezed = rmi_resource_handle(load->resource);
        w->scheduler->wakes.new_work -= load->queue.lane == RMI_ANY_LANE && w->scheduler->wakes.new_work;
        rmi_load_run(load, urgent);
        return true;
    }
    return false;
}

static bool run_any(rmi_scheduler *scheduler)
{
    for (uint32_t lane = 0; lane < RMI_LANES; lane++) {
        if (!rmi_scheduler_on_lane(scheduler, lane))
            continue;
        if (rmi_scheduler_step(scheduler, lane))
            return true;
        if (lane < RMI_QUEUES)
            rmi_scheduler_resume_deferred(scheduler, lane);
    }
    return false;
}

static bool work(rmi_waiter *w)
{
    rmi_scheduler *scheduler = w->scheduler;
    /* Downloads go on between steps too, or a long queue would hold them up. */
    rmi_poll_here(scheduler, 0);
    rmi_scheduler_drain(scheduler);
    return run_claimed(w) || (w->greedy && run_any(scheduler)) ||
           (rmi_scheduler_on_lane(scheduler, RMI_MAIN_LANE) && rmi_scheduler_relieve_starved(scheduler, true));
}

static void idle(rmi_waiter *w, uint64_t deadline_us)
{
    rmi_scheduler *scheduler = w->scheduler;
    if (w->greedy && deadline_us > rmi_now_us() + GREEDY_NAP_US)
        deadline_us = rmi_now_us() + GREEDY_NAP_US;
    bool cramped = w->runnable.first != NULL;
    scheduler->wakes.waiters_for_room += cramped;
    rmi_poll_or_sleep(scheduler, deadline_us);
    scheduler->wakes.waiters_for_room -= cramped;
}

/* Whether any of the resources is pending. If there is a waiter, it claims those that are. */
static bool any_pending(rmi_scheduler *scheduler, const rm_handle *handles, size_t count, rmi_waiter *w)
{
    bool found = false;
    for (size_t i = 0; i < count; i++) {
        rmi_resource *resource = rmi_resource_find(scheduler->store, handles[i]);
        if (!resource || rmi_resource_status(resource) != RM_PENDING || !rmi_resource_load(resource))
            continue;
        found = true;
        if (w)
            rmi_claim_lay(w, rmi_resource_load(resource), true);
    }
    return found;
}

rm_result rmi_scheduler_wait(rmi_scheduler *scheduler, const rm_handle *handles, size_t count, uint32_t timeout_us)
{
    uint64_t deadline_us = timeout_us == RM_FOREVER ? RMI_NO_DEADLINE : rmi_now_us() + timeout_us;
    rmi_trace_event traced = {0};
    if (timeout_us && rmi_tracing(&scheduler->tracer))
        traced = rmi_trace_wait_begin(scheduler, handles, count);
    rmi_waiter w = {.scheduler = scheduler};
    rmi_list_init(&w.changed);
    rmi_list_init(&w.quiet);
    /* However short its time, a wait that doesn't just poll gets one step done. */
    for (bool has_time = timeout_us > 0; has_time && (w.roots || any_pending(scheduler, handles, count, &w));) {
        if (!work(&w) && (w.roots || w.greedy))
            idle(&w, deadline_us);
        has_time = deadline_us == RMI_NO_DEADLINE || rmi_now_us() < deadline_us;
    }
    for (rmi_link *link; (link = rmi_list_pop(&w.changed)) != NULL || (link = rmi_list_pop(&w.quiet)) != NULL;)
        rmi_claim_drop(RMI_ITEM(link, rmi_claim, of_waiter));
    rmi_trace_wait_end(scheduler, traced);
    return any_pending(scheduler, handles, count, NULL) ? RM_ERR_TIMEOUT : RM_OK;
}
