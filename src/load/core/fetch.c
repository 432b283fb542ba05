/* The loads that wait for a download, and waking the thread that polls for it. */
#include "base/error.h"
#include "load/core/core.h"

#include <string.h>

uint64_t rmi_next_poll_us(rmi_loads *loads)
{
    return loads->cancels.length ? 0 : rmi_vfs_next_poll(loads->vfs);
}

/* If it can't be started, updates and waits do the polling, as with no workers. So that is nobody's error. */
static void start_io_thread(rmi_loads *loads)
{
    rmi_kept_error error;
    rmi_keep_error(&error);
    loads->has_io_thread = rmi_thread_start(&loads->io_thread, "resmgr I/O", loads->serve_io, loads) == RM_OK;
    rmi_restore_error(&error);
}

void rmi_poll_soon(rmi_loads *loads)
{
    if (!loads->has_io_thread && loads->config.workers && rmi_next_poll_us(loads) != RMI_NO_DEADLINE &&
        !rmi_atomic_load_relaxed(&loads->stopping))
        start_io_thread(loads);
    if (loads->has_io_thread)
        rmi_condition_signal(&loads->io);
    else
        rmi_wake_waiters(loads);
}

/* True if it was the last to wait for its download. */
static bool unpark(rm_load *load)
{
    rmi_loads *loads = load->loads;
    rm_load *previous = load->previous_fetching, *next = load->next_fetching;
    if (next)
        next->previous_fetching = previous;
    if (previous)
        previous->next_fetching = next;
    else if (next)
        rmi_map_put(&loads->store->allocator, &loads->fetching, load->attempt.fetch_id, next);
    else
        rmi_map_remove(&loads->fetching, load->attempt.fetch_id);
    return !previous && !next;
}

void rmi_fetch_leave(rm_load *load)
{
    if (!unpark(load))
        return;
    rmi_text_append(&load->loads->cancels, load->attempt.fetch_name, strlen(load->attempt.fetch_name) + 1);
    rmi_poll_soon(load->loads);
}

void rmi_fetch_ask_again(rm_load *load)
{
    unpark(load);
    rmi_enqueue(load, RMI_ANY_LANE);
}

void rmi_fetch_resume(rmi_loads *loads, rm_load *first)
{
    for (rm_load *load = first; load; load = load->next_fetching)
        rmi_enqueue(load, RMI_ANY_LANE);
    loads->arrivals++;
}
