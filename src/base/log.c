/* Formats log lines and hands them to the host's callback, or to stderr. */
#include "base/log.h"

#include "base/error.h"
#include "base/text.h"

#include <stdio.h>

const char *rmi_log_level_name(rm_log_level level)
{
    static const char *const names[] = {"debug", "info", "warning"};
    if (level >= RM_LOG_ERROR)
        return "error";
    return names[level <= RM_LOG_DEBUG ? 0 : level - RM_LOG_DEBUG];
}

void rmi_vlogf(const rmi_log *log, rm_log_level level, const char *format, va_list arguments)
{
    if (level < log->least || (!log->write && level < RM_LOG_WARNING))
        return;
    char message[RMI_MESSAGE_SIZE];
    rmi_format_message(message, sizeof message, format, arguments);
    if (log->write)
        log->write(level, message, log->user);
    else
        (void)fprintf(stderr, "resmgr: %s: %s\n", rmi_log_level_name(level), message);
}

void rmi_logf(const rmi_log *log, rm_log_level level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    rmi_vlogf(log, level, format, arguments);
    va_end(arguments);
}
