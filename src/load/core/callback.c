/* Knowing which of the host's callbacks a call comes from, so that one which would deadlock can be refused.
 *
 * A thread-local flag is not enough. In a fiber job system a loader may be suspended, its thread may run other jobs
 * meanwhile, and it may return on another thread. So the scheduler lists the callbacks under way, and the thread-local
 * hint only says when that list is worth a look. */
#include "base/os/inlining.h"
#include "load/core/core.h"

/* With a job system, a call from further below a callback than this is taken to come from another fiber's stack. */
#define DEEPEST_CALLBACK_STACK ((uintptr_t)128 * 1024)

RMI_THREAD_LOCAL const rm_manager *rmi_callback_hint;

/* Both are out of line, or a compiler could carry one thread's address of the hint across the callback. */
RMI_OUT_OF_LINE void rmi_callback_begin(rmi_scheduler *scheduler, rmi_callback *callback, rmi_callback_kind kind)
{
    *callback = (rmi_callback){
        .kind = kind, .thread = rmi_thread_id(), .stack = rmi_stack_position(), .outer = rmi_callback_hint};
    rmi_list_append(&scheduler->callbacks, &callback->link);
    if (kind == RMI_LOAD_CALLBACK)
        rmi_callback_hint = scheduler->manager;
    rmi_scheduler_unlock(scheduler);
}

RMI_OUT_OF_LINE void rmi_callback_end(rmi_scheduler *scheduler, rmi_callback *callback)
{
    rmi_scheduler_lock(scheduler);
    rmi_list_remove(&callback->link);
    if (callback->thread == rmi_thread_id())
        rmi_callback_hint = callback->outer;
    rmi_wake_stalled(scheduler);
}

static bool is_on_this_stack(const rmi_scheduler *scheduler, const rmi_callback *callback)
{
    const uintptr_t slack = 4096; /* for the frames that read the two positions */
    return !scheduler->config.wake || callback->stack + slack - rmi_stack_position() <= DEEPEST_CALLBACK_STACK;
}

bool rmi_in_callback(rmi_scheduler *scheduler, rmi_callback_kind kind)
{
    RMI_ASSERT_SCHEDULER_LOCKED(scheduler);
    bool thread_has_any = false;
    RMI_EACH (link, &scheduler->callbacks) {
        const rmi_callback *callback = RMI_ITEM(link, rmi_callback, link);
        if (callback->thread != rmi_thread_id())
            continue;
        if (callback->kind == kind && is_on_this_stack(scheduler, callback))
            return true;
        thread_has_any |= callback->kind == RMI_LOAD_CALLBACK;
    }
    /* The callback that set the hint has returned on another thread. */
    if (!thread_has_any && rmi_callback_hint == scheduler->manager)
        rmi_callback_hint = NULL;
    return false;
}
