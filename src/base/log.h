/* Where log lines go. */
#ifndef RMI_BASE_LOG_H
#define RMI_BASE_LOG_H

#include <resmgr/manager.h>

#include <stdarg.h>
#include <stdio.h>

typedef struct rmi_log {
    void (*write)(rm_log_level level, const char *message, void *user); /* NULL: warnings and errors to stderr */
    void *user;
    rm_log_level least; /* lower levels are dropped before they are formatted */
} rmi_log;

/* "debug", "info", "warning" or "error". */
const char *rmi_log_level_name(rm_log_level level);

/* Writes and flushes one line: a short prefix, then the message with its control characters or markup escaped.
 * False if that failed. Unless the line is very long it is one write, so lines of several threads do not mix. */
bool rmi_log_print(FILE *stream, const char *prefix, const char *message, bool html);
/* The same, as a line on stderr that names the library and the level. */
bool rmi_log_to_console(rm_log_level level, const char *message);

/* None of these touches the last error. */
void rmi_log_line(const rmi_log *log, rm_log_level level, const char *message);
void rmi_logf(const rmi_log *log, rm_log_level level, const char *format, ...) RM_PRINTF(3, 4);
void rmi_vlogf(const rmi_log *log, rm_log_level level, const char *format, va_list arguments) RM_PRINTF(3, 0);

/* An rm_config.log that discards every line. */
void rmi_log_nothing(rm_log_level level, const char *message, void *user);

#endif
