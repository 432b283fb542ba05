/* The loads that wait for a download, and waking the thread that polls for it. */
#include "base/error.h"
#include "load/core/core.h"

#include <string.h>

uint64_t rmi_next_poll_us(rmi_scheduler *scheduler)
{
    return scheduler->io.cancels.length ? 0 : rmi_vfs_next_poll(scheduler->vfs);
}

/* If it can't be started, updates and waits do the polling, as with no workers. So that is nobody's error. */
static void start_io_thread(rmi_scheduler *scheduler)
{
    rmi_kept_error error;
    rmi_keep_error(&error);
    scheduler->io.has_thread =
        rmi_thread_start(&scheduler->io.thread, "resmgr I/O", scheduler->io.serve, scheduler) == RM_OK;
    rmi_restore_error(&error);
}

void rmi_poll_soon(rmi_scheduler *scheduler)
{
    if (!scheduler->io.has_thread && scheduler->config.workers && rmi_next_poll_us(scheduler) != RMI_NO_DEADLINE &&
        !rmi_atomic_load_relaxed(&scheduler->stopping))
        start_io_thread(scheduler);
    if (scheduler->io.has_thread)
        rmi_condition_signal(&scheduler->io.wake);
    else
        rmi_wake_waiters(scheduler);
}

/* True if it was the last to wait for its download. */
static bool unpark(rm_load *load)
{
    rmi_scheduler *scheduler = load->scheduler;
    rm_load *previous = load->fetch.previous, *next = load->fetch.next;
    if (next)
        next->fetch.previous = previous;
    if (previous)
        previous->fetch.next = next;
    else if (next)
        rmi_map_put(&scheduler->store->allocator, &scheduler->io.fetching, load->attempt.download.id, next);
    else
        rmi_map_remove(&scheduler->io.fetching, load->attempt.download.id);
    return !previous && !next;
}

void rmi_fetch_leave(rm_load *load)
{
    if (!unpark(load))
        return;
    rmi_text_append(&load->scheduler->io.cancels, load->attempt.download.name, strlen(load->attempt.download.name) + 1);
    rmi_poll_soon(load->scheduler);
}

void rmi_fetch_ask_again(rm_load *load)
{
    unpark(load);
    rmi_enqueue(load, RMI_ANY_LANE);
}

void rmi_fetch_resume(rmi_scheduler *scheduler, rm_load *first)
{
    for (rm_load *load = first; load; load = load->fetch.next)
        rmi_enqueue(load, RMI_ANY_LANE);
    scheduler->io.arrivals++;
}
