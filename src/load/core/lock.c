/* Unlocking, which also sends the wake-ups and log lines that were queued under the lock. */
#include "load/core/core.h"

#include <string.h>

RMI_THREAD_LOCAL const rm_manager *rmi_in_callback;

void rmi_wake_waiters(rmi_loads *loads)
{
    if (loads->sleeping_waiters)
        rmi_condition_broadcast(&loads->progress);
}

void rmi_notice(rmi_loads *loads, const char *message)
{
    if (loads->log->least <= RM_LOG_WARNING)
        rmi_text_append(&loads->notices, message, strlen(message) + 1);
}

void rmi_loads_unlock(rmi_loads *loads)
{
    if (rmi_tracing(&loads->tracer))
        rmi_trace_memory(loads);
    size_t new_work = loads->new_work + loads->resumed + loads->store->newly_dead;
    loads->new_work = loads->resumed = loads->store->newly_dead = 0;
    size_t workers = new_work < loads->idle_workers ? new_work : loads->idle_workers;
    bool stopping = rmi_atomic_load_relaxed(&loads->stopping);
    rmi_text notices = loads->notices;
    if (notices.length)
        loads->notices = rmi_text_growing(&loads->store->allocator);
    rmi_unlock(&loads->store->mutex);

    while (workers-- > 0)
        rmi_condition_signal(&loads->work);
    while (loads->config.wake && !stopping && new_work-- > 0)
        loads->config.wake(loads->config.user);
    if (!notices.length)
        return;
    for (size_t at = 0; !notices.cut && at < notices.length; at += strlen(notices.chars + at) + 1)
        rmi_logf(loads->log, RM_LOG_WARNING, "%s", notices.chars + at);
    if (notices.cut)
        rmi_logf(loads->log, RM_LOG_WARNING, "out of memory: some warnings were lost");
    rmi_text_free(&notices);
}

void rmi_loads_sleep(rmi_loads *loads, rmi_condition *condition, uint64_t deadline_us)
{
    if (!loads->new_work && !loads->resumed && !loads->store->newly_dead && !loads->notices.length) {
        rmi_condition_wait(condition, &loads->store->mutex, deadline_us);
        return;
    }
    /* Nobody may sleep on what others are yet to be told. To the caller this is a spurious wake-up. */
    rmi_loads_unlock(loads);
    rmi_loads_lock(loads);
}
