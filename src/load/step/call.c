/* Turning what a loader or hook returns into the outcome of its step. It runs without the lock. */
#include "base/error.h"
#include "load/step/step.h"

bool rmi_check_load(const rm_load *load)
{
    if (!load)
        rm_fail(RM_ERR_ARGUMENT, "the load is NULL");
    return load != NULL;
}

static void set_message(rm_load *load, const char *message)
{
    const rm_allocator *allocator = &load->scheduler->store->allocator;
    rmi_free_string(allocator, load->attempt.message);
    load->attempt.message = message ? rmi_copy_string(allocator, message) : NULL;
    rmi_free_string(allocator, load->attempt.missing_name);
    load->attempt.missing_name = NULL;
}

/* A miss's hint is left until someone reads the resource's message. */
static void take_last_message(rm_load *load)
{
    set_message(load, rmi_message_without_hint());
    if (rmi_last_missing_name())
        load->attempt.missing_name = rmi_copy_string(&load->scheduler->store->allocator, rmi_last_missing_name());
}

rmi_outcome rmi_fail_with_last_error(rm_load *load)
{
    if (load->attempt.error == RM_OK) {
        load->attempt.error = rm_last_result();
        take_last_message(load);
    }
    return RMI_STEP_FAILED;
}

void rmi_call_begin(rm_load *load)
{
    set_message(load, NULL);
    load->attempt.declared_new = false;
    load->attempt.download.name = NULL;
    load->attempt.memory.wanted = 0;
    rmi_forget_error();
}

static rmi_outcome pending_outcome(rm_load *load)
{
    if (load->attempt.finalizing)
        return RMI_STEP_LATER;
    if (load->attempt.download.name)
        return RMI_STEP_FETCH;
    if (load->attempt.declared_new)
        return RMI_STEP_AGAIN;
    rm_fail(RM_ERR_ARGUMENT, "its loader returned RM_PENDING with no new dependency or pending side file to wait for");
    return rmi_fail_with_last_error(load);
}

rmi_outcome rmi_call_end(rm_load *load, rm_result result)
{
    /* A finalize that returns RM_OK must get its dispose, even if one of its calls to the library failed. */
    if (result == RM_OK && load->attempt.finalizing) {
        load->attempt.error = RM_OK;
        return RMI_STEP_FINALIZED;
    }
    if (load->attempt.error != RM_OK)
        return RMI_STEP_FAILED;
    if (result == RM_OK)
        return RMI_STEP_MADE;
    if (result == RM_PENDING)
        return pending_outcome(load);
    if (!rmi_is_result(result)) {
        rm_fail(RM_ERR_ARGUMENT, "its callback returned %d, which is no rm_result", (int)result);
        return rmi_fail_with_last_error(load);
    }
    load->attempt.error = result;
    /* A callback that returns the result of a failed call gets that call's message too. */
    if (!load->attempt.message && rm_last_result() == result)
        take_last_message(load);
    return RMI_STEP_FAILED;
}

bool rm_load_cancelled(rm_load *load)
{
    if (!rmi_check_load(load))
        return false;
    rmi_scheduler *scheduler = load->scheduler;
    rmi_scheduler_lock(scheduler);
    rmi_scheduler_drain(scheduler);
    load->attempt.saw_cancel |=
        load->reload.outdated || !rmi_resource_wanted(load->resource) || rmi_atomic_load_relaxed(&scheduler->stopping);
    rmi_scheduler_unlock(scheduler);
    return load->attempt.saw_cancel;
}

rm_result rm_load_fail(rm_load *load, rm_result result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (format)
        rmi_vfail(result, format, arguments);
    va_end(arguments);
    if (format && load && load->attempt.error == RM_OK)
        take_last_message(load);
    return result;
}
