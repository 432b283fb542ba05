/* Formats log lines and hands them to the host's callback, or to stderr. */
#include "base/log.h"

#include "base/error.h"
#include "base/text.h"
#include "base/utf8.h"

#include <string.h>

#define LONGEST_ESCAPE 16 /* with room to end the line after it */

const char *rmi_log_level_name(rm_log_level level)
{
    static const char *const names[] = {"debug", "info", "warning"};
    if (level >= RM_LOG_ERROR)
        return "error";
    return names[level <= RM_LOG_DEBUG ? 0 : level - RM_LOG_DEBUG];
}

static const char *entity_of(unsigned char c)
{
    switch (c) {
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '&':
        return "&amp;";
    case '"':
        return "&quot;";
    default:
        return NULL;
    }
}

/* Appends the character at `next`, and returns how many bytes it had. */
static size_t append_escaped(rmi_text *line, const unsigned char *next, const unsigned char *end, bool html)
{
    size_t length = rmi_utf8_length(next, (size_t)(end - next));
    const char *entity = html ? entity_of(next[0]) : NULL;
    if (entity) {
        rmi_text_append(line, entity, strlen(entity));
    } else if (next[0] == '\n') {
        /* The rest is indented, so that it cannot be mistaken for a log entry of its own. */
        rmi_text_printf(line, "%s", next[1] ? "\n    " : "");
    } else if (length == 0 || (next[0] < 0x20 && next[0] != '\t') || next[0] == 0x7F) {
        /* A byte that is not UTF-8 may be a control character too: a lone 0x9B starts an escape sequence. */
        rmi_text_printf(line, "\\x%02X", next[0]);
    } else if (next[0] == 0xC2 && next[1] < 0xA0) {
        rmi_text_printf(line, "\\u%04X", next[1]); /* the C1 control characters, which terminals obey too */
    } else {
        rmi_text_append(line, (const char *)next, length);
    }
    return length ? length : 1;
}

bool rmi_log_print(FILE *stream, const char *prefix, const char *message, bool html)
{
    char buffer[RMI_MESSAGE_SIZE];
    rmi_text line = rmi_text_fixed(buffer, sizeof buffer);
    rmi_text_append(&line, prefix, strlen(prefix));
    bool written = true;
    const unsigned char *next = (const unsigned char *)message, *end = next + strlen(message);
    while (next < end) {
        if (line.length > sizeof buffer - LONGEST_ESCAPE) {
            written &= fputs(buffer, stream) >= 0;
            line = rmi_text_fixed(buffer, sizeof buffer);
        }
        next += append_escaped(&line, next, end, html);
    }
    rmi_text_printf(&line, "%s\n", html ? "</p>" : "");
    written &= fputs(buffer, stream) >= 0;
    return fflush(stream) == 0 && written;
}

bool rmi_log_to_console(rm_log_level level, const char *message)
{
    char prefix[32];
    snprintf(prefix, sizeof prefix, "resmgr: %s: ", rmi_log_level_name(level));
    return rmi_log_print(stderr, prefix, message, false);
}

static bool is_logged(const rmi_log *log, rm_log_level level)
{
    return level >= log->least && (log->write || level >= RM_LOG_WARNING);
}

void rmi_log_line(const rmi_log *log, rm_log_level level, const char *message)
{
    if (!is_logged(log, level))
        return;
    if (log->write)
        log->write(level, message, log->user);
    else
        rmi_log_to_console(level, message);
}

void rmi_vlogf(const rmi_log *log, rm_log_level level, const char *format, va_list arguments)
{
    if (!is_logged(log, level))
        return;
    char message[RMI_MESSAGE_SIZE];
    rmi_format_message(message, sizeof message, format, arguments);
    rmi_log_line(log, level, message);
}

void rmi_logf(const rmi_log *log, rm_log_level level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    rmi_vlogf(log, level, format, arguments);
    va_end(arguments);
}

void rmi_log_nothing(rm_log_level level, const char *message, void *user)
{
    (void)level, (void)message, (void)user;
}
