/* Unlocking, which also sends the wake-ups and log lines that were queued under the lock. */
#include "load/core/core.h"

#include <string.h>

RMI_THREAD_LOCAL const rm_manager *rmi_in_callback;

void rmi_wake_waiters(rmi_scheduler *scheduler)
{
    if (scheduler->wakes.sleeping_waiters)
        rmi_condition_broadcast(&scheduler->wakes.progress);
}

void rmi_warn(rmi_scheduler *scheduler, const char *message)
{
    if (scheduler->log->least <= RM_LOG_WARNING)
        rmi_text_append(&scheduler->wakes.warnings, message, strlen(message) + 1);
}

void rmi_scheduler_unlock(rmi_scheduler *scheduler)
{
    if (rmi_tracing(&scheduler->tracer))
        rmi_trace_memory(scheduler);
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
    if (!notices.length)
        return;
    for (size_t at = 0; !notices.cut && at < notices.length; at += strlen(notices.chars + at) + 1)
        rmi_logf(scheduler->log, RM_LOG_WARNING, "%s", notices.chars + at);
    if (notices.cut)
        rmi_logf(scheduler->log, RM_LOG_WARNING, "out of memory: some warnings were lost");
    rmi_text_free(&notices);
}

void rmi_scheduler_sleep(rmi_scheduler *scheduler, rmi_condition *condition, uint64_t deadline_us)
{
    if (!scheduler->wakes.new_work && !scheduler->wakes.resumed && !scheduler->store->newly_dead &&
        !scheduler->wakes.warnings.length) {
        rmi_condition_wait(condition, &scheduler->store->mutex, deadline_us);
        return;
    }
    /* Nobody may sleep on what others are yet to be told. To the caller this is a spurious wake-up. */
    rmi_scheduler_unlock(scheduler);
    rmi_scheduler_lock(scheduler);
}
