/* The lock. Wake-ups and warnings are queued while it is held, and sent when it is released. */
#include "base/error.h"
#include "base/os/inlining.h"
#include "load/core/core.h"

#include <string.h>

#define MOST_YIELDS 200 /* a blocked thread that the system doesn't run must not hold the work up */

void rmi_scheduler_lock(rmi_scheduler *scheduler)
{
    rmi_atomic_fetch_add(&scheduler->locks_asked, 1);
    rmi_lock(&scheduler->store->mutex);
    rmi_atomic_store_relaxed(&scheduler->locks_got, rmi_atomic_load_relaxed(&scheduler->locks_got) + 1);
}

void rmi_wake_waiters(rmi_scheduler *scheduler)
{
    if (scheduler->wakes.sleeping_waiters)
        rmi_condition_broadcast(&scheduler->wakes.progress);
}

/* A queued warning is two strings: the message, and a missing name or "". */
void rmi_warn_of_failure(rmi_scheduler *scheduler, const char *message, const char *missing_name)
{
    if (scheduler->log->least > RM_LOG_WARNING)
        return;
    rmi_text_append(&scheduler->wakes.warnings, message, strlen(message) + 1);
    rmi_text_append(&scheduler->wakes.warnings, missing_name ? missing_name : "",
                    missing_name ? strlen(missing_name) + 1 : 1);
}

void rmi_warn(rmi_scheduler *scheduler, const char *message)
{
    rmi_warn_of_failure(scheduler, message, NULL);
}

static void log_warnings(rmi_scheduler *scheduler, rmi_text *warnings)
{
    for (size_t at = 0; !warnings->cut && at < warnings->length;) {
        const char *message = warnings->chars + at, *missing_name = message + strlen(message) + 1;
        at = (size_t)(missing_name - warnings->chars) + strlen(missing_name) + 1;
        char buffer[RMI_MESSAGE_SIZE];
        rmi_text hint = rmi_text_fixed(buffer, sizeof buffer);
        if (missing_name[0])
            rmi_vfs_append_log_hint(scheduler->vfs, missing_name, &hint);
        if (buffer[0])
            rmi_logf(scheduler->log, RM_LOG_WARNING, "%s%s", message, buffer);
        else
            rmi_log_line(scheduler->log, RM_LOG_WARNING, message);
    }
    if (warnings->cut)
        rmi_logf(scheduler->log, RM_LOG_WARNING, "out of memory: some warnings were lost");
    rmi_text_free(warnings);
}

static bool has_something_to_send(const rmi_scheduler *scheduler)
{
    return scheduler->wakes.new_work || scheduler->wakes.resumed || scheduler->store->newly_dead ||
           scheduler->wakes.warnings.length;
}

static RMI_OUT_OF_LINE void unlock_and_send(rmi_scheduler *scheduler)
{
    size_t new_work = scheduler->wakes.new_work + scheduler->wakes.resumed + scheduler->store->newly_dead;
    scheduler->wakes.new_work = scheduler->wakes.resumed = scheduler->store->newly_dead = 0;
    size_t workers = new_work < scheduler->wakes.idle_workers ? new_work : scheduler->wakes.idle_workers;
    bool stopping = rmi_atomic_load_relaxed(&scheduler->stopping);
    rmi_text notices = scheduler->wakes.warnings;
    if (notices.length)
        scheduler->wakes.warnings = rmi_text_growing(&scheduler->store->allocator);
    rmi_unlock(&scheduler->store->mutex);

    while (workers-- > 0)
        rmi_condition_signal(&scheduler->wakes.work);
    while (scheduler->config.wake && !stopping && new_work-- > 0)
        scheduler->config.wake(scheduler->config.user);
    if (notices.length)
        log_warnings(scheduler, &notices);
}

void rmi_scheduler_unlock(rmi_scheduler *scheduler)
{
    if (rmi_tracing(&scheduler->tracer))
        rmi_trace_memory(scheduler);
    if (has_something_to_send(scheduler))
        unlock_and_send(scheduler);
    else
        rmi_unlock(&scheduler->store->mutex);
}

/* Mutexes are not fair: a thread that unlocks and locks at once nearly always gets the lock again. */
void rmi_scheduler_yield(rmi_scheduler *scheduler)
{
    uint32_t got = rmi_atomic_load_relaxed(&scheduler->locks_got);
    uint32_t blocked = rmi_atomic_load_relaxed(&scheduler->locks_asked) - got;
    rmi_scheduler_unlock(scheduler);
    for (int i = 0; i < MOST_YIELDS && rmi_atomic_load_relaxed(&scheduler->locks_got) - got < blocked; i++)
        rmi_thread_yield();
    rmi_scheduler_lock(scheduler);
}

void rmi_scheduler_sleep(rmi_scheduler *scheduler, rmi_condition *condition, uint64_t deadline_us)
{
    if (!has_something_to_send(scheduler)) {
        rmi_condition_wait(condition, &scheduler->store->mutex, deadline_us);
        return;
    }
    /* Wake-ups and warnings are sent on unlock, so unlock now instead of sleeping. To the caller it is a spurious
     * wake-up. */
    rmi_scheduler_unlock(scheduler);
    rmi_scheduler_lock(scheduler);
}

void rmi_wake_stalled(rmi_scheduler *scheduler)
{
    if (!scheduler->wakes.stalled)
        return;
    /* Resend two wake-ups at a time. That soon has all threads working again, without waking them all for nothing. */
    size_t count = scheduler->wakes.stalled < 2 ? scheduler->wakes.stalled : 2;
    scheduler->wakes.stalled -= count;
    scheduler->wakes.resumed += count;
}
