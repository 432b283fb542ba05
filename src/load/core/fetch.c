/* The loads that wait for a download, and waking the thread that polls for it. */
#include "base/error.h"
#include "load/core/core.h"

#include <string.h>

uint64_t rmi_next_poll_us(rmi_scheduler *scheduler)
{
    return scheduler->io.cancels.length ? 0 : rmi_vfs_next_poll(scheduler->vfs);
}

/* If it can't be started, updates and waits poll instead, as they do with no workers. So the caller sees no error. */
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

bool rmi_fetch_join(rm_load *load)
{
    rmi_scheduler *scheduler = load->scheduler;
    rm_load *first = rmi_big_map_get(&scheduler->io.fetching, load->attempt.download.id);
    if (!rmi_big_map_put(&scheduler->store->allocator, &scheduler->io.fetching, load->attempt.download.id, load))
        return false;
    load->fetch.previous = NULL;
    load->fetch.next = first;
    if (first)
        first->fetch.previous = load;
    return true;
}

void rmi_fetch_leave(rm_load *load, bool cancel)
{
    rmi_scheduler *scheduler = load->scheduler;
    rm_load *previous = load->fetch.previous, *next = load->fetch.next;
    if (next)
        next->fetch.previous = previous;
    if (previous)
        previous->fetch.next = next;
    else if (next)
        rmi_big_map_put(&scheduler->store->allocator, &scheduler->io.fetching, load->attempt.download.id, next);
    else
        rmi_big_map_remove(&scheduler->io.fetching, load->attempt.download.id);
    if (previous || next || !cancel)
        return;
    rmi_text_append(&scheduler->io.cancels, load->attempt.download.name, strlen(load->attempt.download.name) + 1);
    rmi_poll_soon(scheduler);
}
