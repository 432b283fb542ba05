/* Polling the sources for changes and downloads: on the I/O thread or, without one, in updates and waits. */
#include "base/error.h"
#include "load/threads/threads.h"

#include <string.h>

#define LONGEST_POLL_US 5000 /* how long a poll may keep its thread from other news */

static rm_id id_of(const char *name)
{
    return rmi_name_id(name, strlen(name));
}

/* Queues the loads that wait for a download, so that they open the file again. */
static void resume_fetchers(rmi_scheduler *scheduler, rm_id id)
{
    for (rm_load *load; (load = rmi_map_get(&scheduler->io.fetching, id)) != NULL;)
        rmi_enqueue(load, RMI_ANY_LANE);
    scheduler->io.arrivals++;
}

static void apply_downloads(rmi_scheduler *scheduler, const rmi_changes *changes)
{
    for (size_t i = 0; i < changes->list.count; i++) {
        const rmi_change *change = &changes->list.items[i];
        if (change->kind == RM_CHANGE_ARRIVED)
            resume_fetchers(scheduler, id_of(change->name));
        /* A stream that waits for a download opens its file again, since it may now come from elsewhere. */
        if (change->kind == RM_CHANGE_FILE || change->kind == RM_CHANGE_ANY)
            scheduler->io.arrivals++;
        /* Only one of the loads shows the bytes, so that a file counts once. */
        rm_load *load =
            change->kind == RM_CHANGE_PROGRESS ? rmi_map_get(&scheduler->io.fetching, id_of(change->name)) : NULL;
        if (load) {
            load->links->draft->downloaded = change->done;
            load->links->draft->download_size = change->total;
            rmi_resource_changed(load->resource);
        }
    }
    if (!changes->lost)
        return;
    /* Removing an entry may move a later one into its place. */
    const rmi_map *fetching = &scheduler->io.fetching;
    for (size_t i = 0; i < fetching->capacity; i++) {
        while (fetching->entries[i].value)
            resume_fetchers(scheduler, fetching->entries[i].key);
    }
    scheduler->io.arrivals++;
}

/* Tells the sources of the downloads that lost their last load. Whoever asks for one meanwhile opens it again. */
static void send_cancels(rmi_scheduler *scheduler)
{
    rmi_text names = scheduler->io.cancels;
    scheduler->io.cancels = rmi_text_growing(&scheduler->store->allocator);
    for (size_t at = 0; !names.cut && at < names.length; at += strlen(names.chars + at) + 1) {
        if (rmi_map_get(&scheduler->io.fetching, id_of(names.chars + at)))
            continue;
        rmi_scheduler_unlock(scheduler);
        rmi_vfs_cancel(scheduler->vfs, names.chars + at);
        rmi_scheduler_lock(scheduler);
        resume_fetchers(scheduler, id_of(names.chars + at));
    }
    rmi_text_free(&names);
}

static bool poll_if_due(rmi_scheduler *scheduler, uint32_t wait_us)
{
    uint64_t due_us = rmi_next_poll_us(scheduler);
    if (scheduler->io.polling || due_us == RMI_NO_DEADLINE || due_us > rmi_now_us())
        return false;
    scheduler->io.polling = true;
    send_cancels(scheduler);
    rmi_changes changes = {0};
    rmi_scheduler_unlock(scheduler);
    rmi_vfs_poll(scheduler->vfs, wait_us, &changes);
    rmi_scheduler_lock(scheduler);
    apply_downloads(scheduler, &changes);
    rmi_changes_queue(scheduler, &changes);
    scheduler->io.polling = false;
    rmi_wake_waiters(scheduler);
    return true;
}

static bool check_changes(rmi_scheduler *scheduler)
{
    if (scheduler->io.polling || !rmi_has_changes(scheduler))
        return false;
    scheduler->io.polling = true;
    rmi_changes_step(scheduler);
    scheduler->io.polling = false;
    rmi_wake_waiters(scheduler);
    return true;
}

void rmi_serve_io(void *argument)
{
    rmi_scheduler *scheduler = argument;
    rmi_scheduler_lock(scheduler);
    while (!rmi_atomic_load_relaxed(&scheduler->stopping)) {
        bool polled = poll_if_due(scheduler, rmi_has_changes(scheduler) ? 0 : LONGEST_POLL_US);
        if (check_changes(scheduler))
            rmi_scheduler_yield(scheduler);
        else if (!polled)
            rmi_scheduler_sleep(scheduler, &scheduler->io.wake,
                                scheduler->io.polling ? rmi_now_us() + LONGEST_POLL_US : rmi_next_poll_us(scheduler));
    }
    rmi_scheduler_unlock(scheduler);
}

bool rmi_poll_here(rmi_scheduler *scheduler, uint32_t wait_us)
{
    return !scheduler->io.has_thread && poll_if_due(scheduler, wait_us);
}

bool rmi_check_changes_here(rmi_scheduler *scheduler)
{
    return !scheduler->io.has_thread && check_changes(scheduler);
}

void rmi_poll_or_sleep(rmi_scheduler *scheduler, uint64_t deadline_us)
{
    uint64_t now_us = rmi_now_us();
    uint64_t left_us = deadline_us > now_us ? deadline_us - now_us : 0;
    if (rmi_check_changes_here(scheduler) || rmi_poll_here(scheduler, left_us < LONGEST_POLL_US ? (uint32_t)left_us : LONGEST_POLL_US))
        return;
    if (!scheduler->io.has_thread && !scheduler->io.polling && rmi_next_poll_us(scheduler) < deadline_us)
        deadline_us = rmi_next_poll_us(scheduler);
    scheduler->wakes.sleeping_waiters++;
    rmi_scheduler_sleep(scheduler, &scheduler->wakes.progress, deadline_us);
    scheduler->wakes.sleeping_waiters--;
}

rm_result rmi_scheduler_open(rmi_scheduler *scheduler, const rm_file_request *request, rm_stream **stream)
{
    for (;;) {
        uint64_t news = scheduler->io.arrivals;
        rmi_origin origin;
        rmi_scheduler_unlock(scheduler);
        rm_result result = rmi_vfs_open(scheduler->vfs, request, stream, &origin);
        rmi_scheduler_lock(scheduler);
        if (result != RM_PENDING)
            return result;
        rmi_poll_soon(scheduler);
        if (rmi_in_callback(scheduler, RMI_LOAD_CALLBACK))
            return rm_fail(RM_ERR_WRONG_THREAD, "it must be downloaded, and a callback can't wait; use rm_load_read");
        while (scheduler->io.arrivals == news)
            rmi_poll_or_sleep(scheduler, RMI_NO_DEADLINE);
    }
}
