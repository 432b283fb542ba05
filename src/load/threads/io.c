/* Polling the sources for changes and downloads: on the I/O thread or, without one, in updates and waits. */
#include "base/error.h"
#include "load/threads/threads.h"

#include <string.h>

#define CANCELS_PER_POLL 64
#define LONGEST_POLL_US 5000 /* how long a poll may block, and so delay other news */

static rm_id id_of(const char *name)
{
    return rmi_name_id(name, strlen(name));
}

/* Queues the loads that wait for a download, so that they open the file again. */
static void resume_fetchers(rmi_scheduler *scheduler, rm_id id)
{
    for (rm_load *load; (load = rmi_big_map_get(&scheduler->io.fetching, id)) != NULL;)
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
            change->kind == RM_CHANGE_PROGRESS ? rmi_big_map_get(&scheduler->io.fetching, id_of(change->name)) : NULL;
        if (load) {
            rmi_load_product(load)->downloaded = change->done;
            rmi_load_product(load)->download_size = change->total;
            rmi_resource_changed(load->resource);
        }
    }
    if (!changes->lost)
        return;
    while (!rmi_list_empty(&scheduler->io.fetchers))
        rmi_enqueue(RMI_ITEM(scheduler->io.fetchers.next, rm_load, queue.link), RMI_ANY_LANE);
    scheduler->io.arrivals++;
}

/* Takes the latest name off the list of cancels. */
static void pop_cancel(rmi_text *cancels, char name[RM_MAX_NAME + 1])
{
    size_t start = cancels->length - 1;
    while (start > 0 && cancels->chars[start - 1])
        start--;
    memcpy(name, cancels->chars + start, cancels->length - start);
    cancels->length = start;
}

/* Tells the sources of some downloads that no load waits for any more. Unlocks. */
static void send_cancels(rmi_scheduler *scheduler)
{
    rmi_text *cancels = &scheduler->io.cancels;
    for (int i = 0; i < CANCELS_PER_POLL && cancels->length && !cancels->cut; i++) {
        char name[RM_MAX_NAME + 1];
        pop_cancel(cancels, name);
        if (rmi_big_map_get(&scheduler->io.fetching, id_of(name)))
            continue;
        rmi_scheduler_unlock(scheduler);
        rmi_vfs_cancel(scheduler->vfs, name);
        rmi_scheduler_lock(scheduler);
        /* A load that has asked for it meanwhile must start the download again. */
        resume_fetchers(scheduler, id_of(name));
    }
    /* If memory ran out, the downloads simply go on. */
    if (cancels->cut || !cancels->length) {
        rmi_text_free(cancels);
        *cancels = rmi_text_growing(&scheduler->store->allocator);
    }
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
    if (rmi_check_changes_here(scheduler) ||
        rmi_poll_here(scheduler, left_us < LONGEST_POLL_US ? (uint32_t)left_us : LONGEST_POLL_US))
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
        rmi_scheduler_unlock(scheduler);
        rm_result result = rmi_vfs_open(scheduler->vfs, request, stream, NULL);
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
