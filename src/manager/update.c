/* The calls through which a host lends its threads: the update, the queues and rm_work. */
#include "manager/group_loading.h"
#include "store/inputs.h"

#define POLLS_PER_UPDATE 4

enum {
    REVIEW,
    STORE_UPKEEP,
    CHECK_CHANGES,
    PRIORITIZE,
    SEND_EVENT,
    RUN_MAIN_STEP,
    COMMIT_RELOADS,
    EVICT,
    MOVE,
    FREE_ON_MAIN,
    RELIEVE,
    RUN_OTHER_STEP,
    FREE_OTHER,
    STEP_KINDS
};

/* A poll is short, and leaves the next one due if there is more. A source may always ask for that, hence the limit. */
static bool poll_again(rm_manager *rm)
{
    if (rm->polls >= POLLS_PER_UPDATE || !rmi_poll_here(&rm->scheduler, 0))
        return false;
    rm->polls++;
    return true;
}

static bool run_update_step(rm_manager *rm, uint32_t kind)
{
    rmi_scheduler *scheduler = &rm->scheduler;
    switch (kind) {
    case REVIEW:
        rmi_scheduler_drain(scheduler);
        return rmi_review_owes_update(scheduler->store) || rmi_scheduler_has_loads_to_drain(scheduler);
    case STORE_UPKEEP:
        return rmi_store_upkeep(scheduler->store) || rmi_inputs_free_some(scheduler->store);
    case CHECK_CHANGES:
        return rmi_check_changes_here(scheduler) || poll_again(rm);
    case PRIORITIZE:
        return rmi_groups_prioritize(rm);
    case SEND_EVENT:
        return rmi_scheduler_send_event(scheduler);
    case RUN_MAIN_STEP:
        return rmi_scheduler_step(scheduler, RMI_MAIN_LANE);
    case COMMIT_RELOADS:
        return rmi_scheduler_commit(scheduler);
    case EVICT:
        return rmi_scheduler_evict_step(scheduler);
    case MOVE:
        return rmi_scheduler_move_step(scheduler);
    case FREE_ON_MAIN:
        return rmi_scheduler_free_step(scheduler, RMI_MAIN_LANE);
    case RELIEVE:
        return rmi_scheduler_relieve_starved(scheduler, false);
    case RUN_OTHER_STEP:
        return !rmi_scheduler_has_workers(scheduler) && rmi_scheduler_step(scheduler, RMI_ANY_LANE);
    default:
        return !rmi_scheduler_has_workers(scheduler) && rmi_scheduler_free_step(scheduler, RMI_ANY_LANE);
    }
}

static uint64_t deadline_after(uint32_t time_us)
{
    return time_us == RM_FOREVER ? RMI_NO_DEADLINE : rmi_now_us() + time_us;
}

/* How far the cache's clock has moved since the last update. A game may set its clock back, which counts as no time. */
static uint64_t read_clock(rm_manager *rm)
{
    const rm_config *config = &rm->scheduler.config;
    uint64_t now_us = config->now_us ? config->now_us(config->user) : rmi_now_us();
    uint64_t elapsed_us = rm->has_clock && now_us > rm->clock_us ? now_us - rm->clock_us : 0;
    rm->has_clock = true;
    rm->clock_us = now_us;
    return elapsed_us;
}

static void begin_update(rm_manager *rm, uint64_t elapsed_us)
{
    rmi_store_begin_update(&rm->store, elapsed_us);
    rmi_scheduler_drain(&rm->scheduler);
    rmi_store_upkeep(&rm->store);
    rm->polls = 0;
    poll_again(rm);
}

rm_result rm_update(rm_manager *rm, uint32_t time_us)
{
    rm_result result = rmi_check_outermost(rm, "rm_update");
    if (result != RM_OK)
        return result;
    uint64_t deadline_us = deadline_after(time_us);
    uint64_t elapsed_us = read_clock(rm);
    rmi_manager_lock(rm);
    begin_update(rm, elapsed_us);
    rmi_scheduler_begin_turn(&rm->scheduler, RMI_MAIN_LANE, deadline_us);
    /* The kinds of step take turns, also across updates, so that none starves. */
    uint32_t idle_kinds = 0;
    while (idle_kinds < STEP_KINDS) {
        uint32_t kind = rm->turn;
        rm->turn = (kind + 1) % STEP_KINDS;
        if (!run_update_step(rm, kind))
            idle_kinds++;
        else if (rmi_now_us() < deadline_us)
            idle_kinds = 0;
        else
            break;
    }
    rmi_store_end_update(&rm->store);
    bool is_idle = idle_kinds == STEP_KINDS && !rm->store.stats.pending;
    rmi_manager_unlock(rm);
    if (is_idle)
        rmi_buffers_idle(&rm->scheduler);
    return RM_OK;
}

bool rm_work(rm_manager *rm)
{
    if (!rmi_manager_lock(rm))
        return false;
    rmi_scheduler *scheduler = &rm->scheduler;
    bool worked = false;
    if (rmi_callback_hint == rm && rmi_in_callback(scheduler, RMI_LOAD_CALLBACK)) {
        /* A job system may get here from a loader that waits for jobs of its own. The wake that this call answers is
         * sent again when a callback returns. */
        scheduler->wakes.stalled++;
        rm_fail(RM_ERR_WRONG_THREAD, "rm_work is not allowed inside a loader, finalize, dispose or unload callback");
    } else {
        worked = rmi_scheduler_work(scheduler, RMI_ANY_LANE);
    }
    rmi_manager_unlock(rm);
    return worked;
}

rm_queue rm_queue_create(rm_manager *rm)
{
    rm_queue queue = {RM_NO_QUEUE};
    if (!rmi_manager_lock(rm))
        return queue;
    if (rm->scheduler.queues.count < RMI_QUEUES)
        queue.bits = rm->scheduler.queues.count++;
    else
        rm_fail(RM_ERR_LIMIT, "a manager has %u queues at most, besides the main thread's", RMI_QUEUES - 1);
    rmi_manager_unlock(rm);
    return queue;
}

static void pump(rmi_scheduler *scheduler, uint32_t lane, uint64_t deadline_us)
{
    rmi_atomic_store_relaxed(&scheduler->queues.threads[lane], rmi_thread_id());
    rmi_scheduler_begin_turn(scheduler, lane, deadline_us);
    while (rmi_scheduler_work(scheduler, lane) && rmi_now_us() < deadline_us)
        continue;
}

rm_result rm_queue_pump(rm_manager *rm, rm_queue queue, uint32_t time_us)
{
    rm_result result = rmi_check_may_block(rm, "rm_queue_pump");
    if (result != RM_OK)
        return result;
    uint64_t deadline_us = deadline_after(time_us);
    rmi_manager_lock(rm);
    if (queue.bits == RMI_MAIN_LANE || queue.bits >= rm->scheduler.queues.count)
        result = rm_fail(RM_ERR_ARGUMENT, "the queue is not one from rm_queue_create; rm_update pumps the main one");
    else
        pump(&rm->scheduler, queue.bits, deadline_us);
    rmi_manager_unlock(rm);
    return result;
}
