/* Running one step of a load outside the lock, and acting on how it ended. */
#include "load/step/step.h"

#include <resmgr/serial.h>

#define LONGEST_PAUSE_US UINT64_C(1024)
#define MOST_DOUBLINGS 7

static rmi_outcome make_from_save(rm_load *load)
{
    const rm_type_desc *desc = &load->type->desc;
    rm_reader reader = rm_reader_over((rm_bytes){load->saved.bytes, load->saved.size});
    rmi_span span;
    rmi_span_begin(&span, load, RMI_TRACE_DECODE);
    rmi_call_begin(load);
    rm_result result = desc->restore ? desc->restore(load, &reader, desc->user)
                                     : rm_load_fail(load, RM_ERR_UNSUPPORTED, "its type has no restore hook");
    rmi_span_end(&span, 0);
    return rmi_call_end(load, result == RM_OK ? rm_reader_status(&reader) : result);
}

static rmi_outcome make(rm_load *load)
{
    switch (load->attempt.maker) {
    case RMI_FROM_VIRTUAL:
        return rmi_make_from_virtual(load);
    case RMI_FROM_CONTAINER:
        return rmi_make_from_container(load);
    case RMI_FROM_ORIGINAL:
        return rmi_make_from_original(load);
    case RMI_FROM_NOTHING:
        return rmi_make_from_nothing(load);
    case RMI_FROM_SAVE:
        return make_from_save(load);
    default:
        return rmi_make_from_file(load);
    }
}

/* Whether this thread may run the unload of what the loader made. */
static bool may_unload(rm_load *load)
{
    return !rmi_load_product(load)->loaded.unloader.main_thread ||
           rmi_scheduler_on_lane(load->scheduler, RMI_MAIN_LANE);
}

static rmi_outcome finalize(rm_load *load)
{
    const rm_type_desc *desc = &load->type->desc;
    rmi_product *product = rmi_load_product(load);
    bool loader_made_parts = load->attempt.finalizing ? load->attempt.loader_made_parts : product->parts.count > 0;
    load->attempt.loader_made_parts = loader_made_parts;
    load->attempt.finalizing = true;
    rmi_span span;
    rmi_span_begin(&span, load, RMI_TRACE_FINALIZE);
    rmi_call_begin(load);
    rm_result result =
        load->attempt.maker == RMI_FROM_ORIGINAL ? rmi_clone_original(load) : desc->finalize(load, desc->user);
    rmi_span_end(&span, 0);
    rmi_outcome outcome = rmi_call_end(load, result);
    if (outcome == RMI_STEP_FINALIZED)
        product->unfinished = (rmi_finalize_state){0};
    else if (outcome == RMI_STEP_FAILED)
        rmi_product_cancel_finalize(product, false);
    /* The loader's parts point into its data, which then has to stay. */
    if (outcome == RMI_STEP_FINALIZED && product->final.data && !loader_made_parts && may_unload(load))
        rmi_product_free_uploaded(load->scheduler, product);
    return outcome;
}

/* How long after the start of a finalize that returned RM_PENDING a wait may call it again. The pause grows, so that
 * one which needs a few calls is done at once, and one which waits for a device doesn't spin. */
static uint64_t next_pause_us(rm_load *load)
{
    if (load->attempt.pauses < MOST_DOUBLINGS)
        load->attempt.pauses++;
    return LONGEST_PAUSE_US >> (MOST_DOUBLINGS - load->attempt.pauses);
}

/* Runs without the lock. */
static rmi_outcome run_step(rm_load *load)
{
    uint64_t start_us = rmi_now_us();
    rmi_outcome outcome = load->phase == RMI_PHASE_MAKE ? make(load) : finalize(load);
    if (outcome != RMI_STEP_HAND_OVER)
        rmi_close_file(load);
    while (load->temporaries.count)
        rmi_file_data_free(load->scheduler, &load->temporaries.items[--load->temporaries.count]);
    if (outcome == RMI_STEP_FAILED && may_unload(load))
        rmi_product_empty(load->scheduler, rmi_load_product(load));
    else
        load->attempt.memory.wanted = 0;

    if (outcome == RMI_STEP_LATER)
        load->queue.retry_us = start_us + next_pause_us(load);
    uint64_t spent_us = load->attempt.spent_us + (rmi_now_us() - start_us);
    load->attempt.spent_us = spent_us < UINT32_MAX ? (uint32_t)spent_us : UINT32_MAX;
    return outcome;
}

/* Parks a load until its allocator may have memory. It will start over, but keeps its dependencies: if they were
 * evicted to make room for it, it would only load them again. */
static void starve(rm_load *load)
{
    rmi_version *draft = load->links->draft;
    rmi_version_clear_parts(load->scheduler->store, draft);
    for (rmi_edge *edge = draft->edges; edge; edge = edge->next)
        edge->declared = false;
    load->attempt.finalizing = false;
    load->phase = RMI_PHASE_MAKE;
    rmi_load_change_state(load, RMI_LOAD_STARVED);
}

static void park_for_download(rm_load *load)
{
    rmi_scheduler *scheduler = load->scheduler;
    rmi_poll_soon(scheduler);
    /* Its file may be among those that arrived while it ran, or its priority may have risen. */
    if (load->attempt.download.arrivals_seen != scheduler->io.arrivals ||
        rmi_load_priority(load) > load->attempt.download.priority) {
        rmi_enqueue(load, RMI_ANY_LANE);
    } else if (rmi_fetch_join(load)) {
        rmi_load_change_state(load, RMI_LOAD_FETCHING);
    } else {
        load->attempt.error = RM_ERR_NO_MEMORY;
        rmi_load_end_in_failure(load);
    }
}

static void act_on_outcome(rm_load *load, rmi_outcome outcome)
{
    switch (outcome) {
    case RMI_STEP_MADE:
        load->phase = RMI_PHASE_FINISH;
        rmi_load_park(load);
        break;
    case RMI_STEP_AGAIN:
        rmi_load_park(load);
        break;
    case RMI_STEP_FINALIZED:
        rmi_load_complete(load);
        break;
    case RMI_STEP_LATER:
        rmi_load_change_state(load, RMI_LOAD_DEFERRED);
        break;
    case RMI_STEP_HAND_OVER:
        rmi_enqueue(load, load->attempt.next_lane);
        break;
    case RMI_STEP_REQUEUE:
        rmi_enqueue(load, RMI_ANY_LANE);
        break;
    case RMI_STEP_FETCH:
        park_for_download(load);
        break;
    default:
        if (load->attempt.memory.wanted && load->attempt.error == RM_ERR_NO_MEMORY)
            starve(load);
        else
            rmi_load_end_in_failure(load);
    }
}

/* Whether nothing is left to do but show the data. That is then worth caching even if nobody wants it any more. */
static bool is_finished(const rm_load *load, rmi_outcome outcome)
{
    return !load->reload.batch &&
           (outcome == RMI_STEP_FINALIZED ||
            (outcome == RMI_STEP_MADE && !load->type->desc.finalize && !load->links->draft->edges));
}

static void end_step(rm_load *load, rmi_outcome outcome)
{
    rmi_scheduler *scheduler = load->scheduler;
    rmi_version *draft = load->links->draft;
    if (outcome != RMI_STEP_HAND_OVER)
        rmi_room_release(load);
    /* If the draft is dropped now, being on this list makes its dispose or cancel run on the right thread. */
    if (outcome == RMI_STEP_FINALIZED || draft->product->unfinished.cancel)
        rmi_list_append(&load->type->finalized, draft->finalized);
    else if (draft->has_finalize)
        rmi_list_remove(draft->finalized);
    rmi_version_count(scheduler->store, draft);

    bool must_restart = load->reload.outdated || load->attempt.saw_cancel || outcome == RMI_STEP_OUTDATED;
    if (rmi_atomic_load_relaxed(&scheduler->stopping) ||
        ((must_restart || !is_finished(load, outcome)) && rmi_load_cancel(load)))
        return;
    if (must_restart) {
        rmi_load_reset(load);
        rmi_load_begin(load);
    } else {
        act_on_outcome(load, outcome);
    }
}

static bool prepare(rm_load *load)
{
    rmi_scheduler *scheduler = load->scheduler;
    if (!load->links->draft)
        load->links->draft = rmi_draft_create(scheduler->store, load->resource);
    if (!load->inputs)
        load->inputs = rmi_inputs_create(scheduler->store, rmi_resource_handle(load->resource));
    if (!load->links->draft || !load->inputs)
        return false;
    rmi_room_admit(load);
    load->urls = load->links->urls;
    load->attempt.memory.frees_seen = scheduler->store->frees;
    load->attempt.download.arrivals_seen = scheduler->io.arrivals;
    load->attempt.download.priority = rmi_load_priority(load);
    return true;
}

void rmi_load_run(rm_load *load, uint64_t deadline_us, bool needs_no_room)
{
    rmi_scheduler *scheduler = load->scheduler;
    rmi_load_change_state(load, RMI_LOAD_RUNNING);
    if (!prepare(load)) {
        load->attempt.error = RM_ERR_NO_MEMORY;
        rmi_load_end_in_failure(load);
    } else if (!rmi_load_cancel(load)) {
        load->needs_no_room = needs_no_room;
        load->deadline_us = deadline_us;
        if (rmi_tracing(&scheduler->tracer))
            rmi_trace_dequeued(load);
        rmi_read_ahead_for(load);
        /* The step will begin by opening its file. Recording that now saves taking the lock again. */
        if (load->room.has_file && !load->file.stream && load->attempt.maker == RMI_FROM_FILE)
            rmi_opening_begin(load, load->request.name, rmi_resource_name_id(load->resource));
        rmi_callback callback;
        rmi_callback_begin(scheduler, &callback, RMI_LOAD_CALLBACK);
        rmi_outcome outcome = run_step(load);
        rmi_callback_end(scheduler, &callback);
        end_step(load, outcome);
    }
    rmi_scheduler_drain(scheduler);
}

bool rmi_scheduler_step(rmi_scheduler *scheduler, uint32_t lane)
{
    rmi_scheduler_drain(scheduler);
    rm_load *load = rmi_first_runnable(scheduler, lane);
    if (!load)
        return false;
    /* No worker need be woken for what this thread takes. A job system still gets one rm_config.wake for each job. */
    if (scheduler->config.workers && lane == RMI_ANY_LANE && scheduler->wakes.new_work)
        scheduler->wakes.new_work--;
    rmi_load_run(load, lane == RMI_ANY_LANE ? RMI_NO_DEADLINE : scheduler->queues.deadline_us[lane], false);
    return true;
}

static bool step_or_free(rmi_scheduler *scheduler, uint32_t lane)
{
    bool *freed_last = &scheduler->queues.freed_last[lane];
    *freed_last = !*freed_last;
    /* A step begins with a drain, which may find more data to free. */
    return (*freed_last && rmi_scheduler_free_step(scheduler, lane)) || rmi_scheduler_step(scheduler, lane) ||
           rmi_scheduler_free_step(scheduler, lane);
}

bool rmi_scheduler_work(rmi_scheduler *scheduler, uint32_t lane)
{
    if (step_or_free(scheduler, lane))
        return true;
    if (lane != RMI_ANY_LANE || !rmi_scheduler_has_loads_to_drain(scheduler))
        return false;
    rmi_scheduler_yield(scheduler);
    return true;
}
