/* The last error of each thread. rm_fail sets it. */
#ifndef RMI_BASE_ERROR_H
#define RMI_BASE_ERROR_H

#include <resmgr/basics.h>

#include <stdarg.h>

#define RMI_LAST_RESULT RM_ERR_DEVICE_LOST

/* Whether a number, such as one that a callback returned, is one of the enumerators. */
bool rmi_is_result(rm_result result);

#define RMI_MESSAGE_SIZE 4096 /* the NUL included; a longer message is cut */

/* Clears it, so that what a callback leaves there is known to be its own. */
void rmi_forget_error(void);
rm_result rmi_vfail(rm_result result, const char *format, va_list arguments) RM_PRINTF(2, 0);

/* The last error, put aside while cleaning up, which may set another. */
typedef struct rmi_kept_error {
    rm_result result;
    char message[RMI_MESSAGE_SIZE];
} rmi_kept_error;

void rmi_keep_error(rmi_kept_error *kept);
/* Makes it the last error again, and returns its result. */
rm_result rmi_restore_error(const rmi_kept_error *kept);

#endif
