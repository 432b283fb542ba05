/* Polling the sources for changes and downloads: on the I/O thread or, without one, in updates and waits. */
#include "base/error.h"
#include "load/threads/threads.h"

#include <string.h>

#define LONGEST_POLL_US 5000 /* how long a poll may keep its thread from other news */

static rm_id id_of(const char *name)
{
    return rmi_name_id(name, strlen(name));
}

static void apply_downloads(rmi_loads *loads, const rmi_changes *changes)
{
    for (size_t i = 0; i < changes->list.count; i++) {
        const rmi_change *change = &changes->list.items[i];
        if (change->kind == RM_CHANGE_ARRIVED)
            rmi_fetch_resume(loads, rmi_map_remove(&loads->fetching, id_of(change->name)));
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
        rmi_fetch_resume(loads, loads->fetching.entries[i].value);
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
        rmi_fetch_resume(loads, rmi_map_remove(&loads->fetching, id_of(names.chars + at)));
    }
    rmi_text_free(&names);
}

static bool poll_if_due(rmi_loads *loads, uint32_t wait_us)
{
    uint64_t due_us = rmi_next_poll_us(loads);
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

void rmi_serve_io(void *argument)
{
    rmi_loads *loads = argument;
    rmi_loads_lock(loads);
    while (!rmi_atomic_load_relaxed(&loads->stopping)) {
        if (!poll_if_due(loads, LONGEST_POLL_US))
            rmi_loads_sleep(loads, &loads->io,
                            loads->polling ? rmi_now_us() + LONGEST_POLL_US : rmi_next_poll_us(loads));
    }
    rmi_loads_unlock(loads);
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
    if (!loads->has_io_thread && !loads->polling && rmi_next_poll_us(loads) < deadline_us)
        deadline_us = rmi_next_poll_us(loads);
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
