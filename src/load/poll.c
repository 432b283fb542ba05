/* Polling the sources for changes and downloads: on the I/O thread or, without one, in updates and waits. */
#include "base/error.h"
#include "load/load.h"

#include <string.h>

#define LONGEST_POLL_US 5000 /* how long a poll may keep its thread from other news */

static void fail_to_park(rm_load *load)
{
    load->attempt.error = RM_ERR_NO_MEMORY;
    rmi_load_fail(load);
}

void rmi_fetch_park(rm_load *load)
{
    rmi_loads *loads = load->loads;
    rmi_poll_soon(loads);
    /* Its file may be among those that arrived while it ran, or its priority may have risen. */
    if (load->attempt.arrivals_seen != loads->arrivals || rmi_load_priority(load) > load->attempt.priority) {
        rmi_enqueue(load, RMI_ANY_LANE);
        return;
    }
    load->next_fetching = rmi_map_get(&loads->fetching, load->attempt.fetch_id);
    if (!rmi_map_put(&loads->store->allocator, &loads->fetching, load->attempt.fetch_id, load)) {
        fail_to_park(load);
        return;
    }
    load->state = RMI_LOAD_FETCHING;
    load->previous_fetching = NULL;
    if (load->next_fetching)
        load->next_fetching->previous_fetching = load;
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

static void resume_fetchers(rmi_loads *loads, rm_load *first)
{
    for (rm_load *load = first; load; load = load->next_fetching)
        rmi_enqueue(load, RMI_ANY_LANE);
    loads->arrivals++;
}

static rm_id id_of(const char *name)
{
    return rmi_name_id(name, strlen(name));
}

static void apply_downloads(rmi_loads *loads, const rmi_changes *changes)
{
    for (size_t i = 0; i < changes->list.count; i++) {
        const rmi_change *change = &changes->list.items[i];
        if (change->kind == RM_CHANGE_ARRIVED)
            resume_fetchers(loads, rmi_map_remove(&loads->fetching, id_of(change->name)));
        /* Only one of the loads shows the bytes, so that a file counts once. */
        rm_load *load = change->kind == RM_CHANGE_PROGRESS ? rmi_map_get(&loads->fetching, id_of(change->name)) : NULL;
        if (load) {
            load->links->draft->downloaded = change->done;
            load->links->draft->download_size = change->total;
        }
    }
    if (!changes->lost)
        return;
    for (size_t i = 0; i < loads->fetching.capacity; i++)
        resume_fetchers(loads, loads->fetching.entries[i].value);
    loads->arrivals++;
    rmi_map_free(&loads->store->allocator, &loads->fetching);
}

/* Tells the sources of the downloads that lost their last load. Whoever asks for one meanwhile opens it again. */
static void send_cancels(rmi_loads *loads)
{
    rmi_text names = loads->cancels;
    loads->cancels = rmi_text_growing(&loads->store->allocator);
    for (size_t at = 0; !names.cut && at < names.length; at += strlen(names.chars + at) + 1) {
        if (rmi_map_get(&loads->fetching, id_of(names.chars + at)))
            continue;
        rmi_loads_unlock(loads);
        rmi_vfs_cancel(loads->vfs, names.chars + at);
        rmi_loads_lock(loads);
        resume_fetchers(loads, rmi_map_remove(&loads->fetching, id_of(names.chars + at)));
    }
    rmi_text_free(&names);
}

static uint64_t next_poll_us(rmi_loads *loads)
{
    return loads->cancels.length ? 0 : rmi_vfs_next_poll(loads->vfs);
}

static bool poll_if_due(rmi_loads *loads, uint32_t wait_us)
{
    uint64_t due_us = next_poll_us(loads);
    if (loads->polling || due_us == RMI_NO_DEADLINE || due_us > rmi_now_us())
        return false;
    loads->polling = true;
    send_cancels(loads);
    rmi_changes changes = {0};
    rmi_loads_unlock(loads);
    rmi_vfs_poll(loads->vfs, wait_us, &changes);
    rmi_loads_lock(loads);
    apply_downloads(loads, &changes);
    if (rmi_sweep_files(loads, &changes) != RM_OK)
        rmi_notice(loads, rm_last_message());
    rmi_changes_free(loads->vfs, &changes);
    loads->polling = false;
    rmi_wake_waiters(loads);
    return true;
}

static void serve_io(void *argument)
{
    rmi_loads *loads = argument;
    rmi_loads_lock(loads);
    while (!rmi_atomic_load_relaxed(&loads->stopping)) {
        if (!poll_if_due(loads, LONGEST_POLL_US))
            rmi_loads_sleep(loads, &loads->io, loads->polling ? rmi_now_us() + LONGEST_POLL_US : next_poll_us(loads));
    }
    rmi_loads_unlock(loads);
}

/* If it can't be started, updates and waits do the polling, as with no workers. So that is nobody's error. */
static void start_io_thread(rmi_loads *loads)
{
    rmi_kept_error error;
    rmi_keep_error(&error);
    loads->has_io_thread = rmi_thread_start(&loads->io_thread, "resmgr I/O", serve_io, loads) == RM_OK;
    rmi_restore_error(&error);
}

void rmi_poll_soon(rmi_loads *loads)
{
    if (!loads->has_io_thread && loads->config.workers && next_poll_us(loads) != RMI_NO_DEADLINE &&
        !rmi_atomic_load_relaxed(&loads->stopping))
        start_io_thread(loads);
    if (loads->has_io_thread)
        rmi_condition_signal(&loads->io);
    else
        rmi_wake_waiters(loads);
}

bool rmi_poll_here(rmi_loads *loads, uint32_t wait_us)
{
    return !loads->has_io_thread && poll_if_due(loads, wait_us);
}

void rmi_poll_or_sleep(rmi_loads *loads, uint64_t deadline_us)
{
    uint64_t now_us = rmi_now_us();
    uint64_t left_us = deadline_us > now_us ? deadline_us - now_us : 0;
    if (rmi_poll_here(loads, left_us < LONGEST_POLL_US ? (uint32_t)left_us : LONGEST_POLL_US))
        return;
    if (!loads->has_io_thread && !loads->polling && next_poll_us(loads) < deadline_us)
        deadline_us = next_poll_us(loads);
    loads->sleeping_waiters++;
    rmi_loads_sleep(loads, &loads->progress, deadline_us);
    loads->sleeping_waiters--;
}

rm_result rmi_loads_open(rmi_loads *loads, const rm_file_request *request, rm_stream **stream)
{
    for (;;) {
        /* A sweep follows each change of the mounts, which may have taken the download's source away. */
        uint64_t news = loads->arrivals + loads->sweeps;
        rmi_origin origin;
        rmi_loads_unlock(loads);
        rm_result result = rmi_vfs_open(loads->vfs, request, stream, &origin);
        rmi_loads_lock(loads);
        if (result != RM_PENDING)
            return result;
        rmi_poll_soon(loads);
        if (rmi_in_callback == loads->manager)
            return rm_fail(RM_ERR_WRONG_THREAD, "it must be downloaded, and a callback can't wait; use rm_load_read");
        while (loads->arrivals + loads->sweeps == news)
            rmi_poll_or_sleep(loads, RMI_NO_DEADLINE);
    }
}
