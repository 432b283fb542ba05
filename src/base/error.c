/* The names of results, and the last error of each thread. */
#include "base/error.h"

#include "base/os/thread.h"
#include "base/text.h"

#include <string.h>

/* Per thread and of fixed size, so that reporting a failure needs no manager and cannot itself fail. */
static RMI_THREAD_LOCAL rm_result last_result;
static RMI_THREAD_LOCAL char last_message[RMI_MESSAGE_SIZE];

#define NAME(enumerator) [enumerator] = #enumerator
static const char *const names[] = {
    NAME(RM_OK),
    NAME(RM_PENDING),
    NAME(RM_ERR_ARGUMENT),
    NAME(RM_ERR_NAME),
    NAME(RM_ERR_STALE),
    NAME(RM_ERR_NOT_FOUND),
    NAME(RM_ERR_AMBIGUOUS),
    NAME(RM_ERR_EXISTS),
    NAME(RM_ERR_IO),
    NAME(RM_ERR_CORRUPT),
    NAME(RM_ERR_NO_LOADER),
    NAME(RM_ERR_UNSUPPORTED),
    NAME(RM_ERR_DEPENDENCY),
    NAME(RM_ERR_CYCLE),
    NAME(RM_ERR_NO_MEMORY),
    NAME(RM_ERR_LIMIT),
    NAME(RM_ERR_NETWORK),
    NAME(RM_ERR_CANCELLED),
    NAME(RM_ERR_TIMEOUT),
    NAME(RM_ERR_WRONG_THREAD),
    NAME(RM_ERR_DEVICE_LOST),
};
#undef NAME
_Static_assert(sizeof names / sizeof *names == RMI_LAST_RESULT + 1, "RMI_LAST_RESULT must name the last rm_result");

bool rmi_is_result(rm_result result)
{
    return (size_t)result < sizeof names / sizeof *names;
}

const char *rm_result_name(rm_result result)
{
    return rmi_is_result(result) ? names[result] : "an unknown rm_result";
}

rm_result rm_last_result(void)
{
    return last_result;
}

const char *rm_last_message(void)
{
    return last_message;
}

void rmi_forget_error(void)
{
    last_result = RM_OK;
    last_message[0] = '\0';
}

rm_result rmi_vfail(rm_result result, const char *format, va_list arguments)
{
    char message[RMI_MESSAGE_SIZE]; /* formatted aside, since an argument may be the last message */
    size_t length = rmi_format_message(message, sizeof message, format, arguments);
    memcpy(last_message, message, length + 1);
    last_result = result;
    return result;
}

rm_result rm_fail(rm_result result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    rmi_vfail(result, format, arguments);
    va_end(arguments);
    return result;
}

void rmi_keep_error(rmi_kept_error *kept)
{
    kept->result = last_result;
    memcpy(kept->message, last_message, strlen(last_message) + 1);
}

rm_result rmi_restore_error(const rmi_kept_error *kept)
{
    return rm_fail(kept->result, "%s", kept->message);
}
