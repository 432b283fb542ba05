/* The last error of each thread. rm_fail sets it. */
#ifndef RMI_BASE_ERROR_H
#define RMI_BASE_ERROR_H

#include <resmgr/basics.h>

#include <stdarg.h>

#define RMI_LAST_RESULT RM_ERR_DEVICE_LOST

/* Whether a number, such as one that a callback returned, is one of the enumerators. */
bool rmi_is_result(rm_result result);

#define RMI_MESSAGE_SIZE 4096 /* the NUL included; a longer message is cut */

/* Clears the last error, so that whatever is there after a callback is known to be the callback's own. */
void rmi_forget_error(void);
rm_result rmi_vfail(rm_result result, const char *format, va_list arguments) RM_PRINTF(2, 0);
/* rm_fail for a message that is ready. It may not be the last message. */
rm_result rmi_fail_with(rm_result result, const char *message);
/* rm_fail that puts some context in front of the last message. A deferred hint stays deferred. */
rm_result rmi_fail_within(rm_result result, const char *format, ...) RM_PRINTF(2, 3);
/* The same with the context `words "name": `. It formats nothing, since it is on the path of every miss. */
rm_result rmi_fail_about(rm_result result, const char *words, const char *name);

/* vsnprintf for messages: what does not fit is cut between two UTF-8 characters. Returns the length written. */
size_t rmi_format_message(char *buffer, size_t capacity, const char *format, va_list arguments) RM_PRINTF(3, 0);

/* ---- Deferred hints ----
 *
 * The message for a missing file ends in a hint that is costly to work out. rm_last_message does that when it is first
 * called, by calling the sources. So code that holds a lock, or only passes a message on, uses the calls below. */

typedef void rmi_hint_writer(uint64_t owner, const char *missing_name, char *out, size_t capacity);

/* Attaches a hint to the last error. The name has at most RM_MAX_NAME bytes, and is copied. */
void rmi_defer_hint(rmi_hint_writer *write, uint64_t owner, const char *missing_name);
/* The last message, without a hint that is still deferred. */
const char *rmi_message_without_hint(void);
/* The name that such a hint is for; NULL if there is none. */
const char *rmi_last_missing_name(void);

/* ---- Keeping the last error while cleaning up, which may set another ---- */

typedef struct rmi_kept_error {
    rm_result result;
    rmi_hint_writer *write_hint; /* NULL unless a hint is deferred */
    uint64_t hint_owner;
    char missing_name[RM_MAX_NAME + 1];
    char message[RMI_MESSAGE_SIZE];
} rmi_kept_error;

void rmi_keep_error(rmi_kept_error *kept);
/* Makes it the last error again, and returns its result. */
rm_result rmi_restore_error(const rmi_kept_error *kept);

#endif
