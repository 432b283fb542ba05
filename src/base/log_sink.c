/* The console, text-file and HTML sinks. */
#include <resmgr/log.h>

#include "base/alloc.h"
#include "base/log.h"
#include "base/os/file.h"
#include "base/os/thread.h"

#define MS_A_DAY INT64_C(86400000)

struct rm_log_sink {
    rm_log_sink_desc desc; /* its path is a copy */
    FILE *file;            /* NULL for the console */
    rmi_mutex mutex;       /* keeps lines whole and in the order of their times, and guards `failed` */
    bool failed;
};

/* HTML lets a page end without closing its body, so the page is complete after every line and can be appended to. */
static const char page_head[] =
    "<!DOCTYPE html>\n"
    "<html lang=\"en\">\n"
    "<meta charset=\"utf-8\">\n"
    "<meta name=\"color-scheme\" content=\"light dark\">\n"
    "<title>Resource log</title>\n"
    "<style>\n"
    "p { font: 13px/1.5 monospace; margin: 0; padding: 0 1ch 0 35ch; text-indent: -34ch; }\n"
    "p { white-space: pre-wrap; overflow-wrap: anywhere; }\n"
    "time, .debug { color: gray; }\n"
    ".warning { background: #fb03; }\n"
    ".error { background: #f003; }\n"
    "</style>\n"
    "<body>\n";

static int days_in_month(int year, int month)
{
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return days[month - 1] + (month == 2 && leap);
}

/* In UTC. gmtime is not thread-safe, and its safe forms differ between platforms. */
static void format_now(char *out, size_t capacity)
{
    int64_t now_ms = rmi_wall_ms();
    if (now_ms < 0)
        now_ms = 0;
    int ms = (int)(now_ms % MS_A_DAY);
    int day = (int)(now_ms / MS_A_DAY);
    int year = 1970;
    int month = 1;
    while (day >= days_in_month(year, month)) {
        day -= days_in_month(year, month);
        year += month / 12;
        month = month % 12 + 1;
    }
    snprintf(out, capacity, "%d-%02d-%02dT%02d:%02d:%02d.%03dZ", year, month, day + 1, ms / 3600000, ms / 60000 % 60,
             ms / 1000 % 60, ms % 1000);
}

static bool write_line(const rm_log_sink *sink, rm_log_level level, const char *message)
{
    if (!sink->file)
        return rmi_log_to_console(level, message);
    const char *level_name = rmi_log_level_name(level);
    char time[80];
    char prefix[160];
    format_now(time, sizeof time);
    bool html = sink->desc.kind == RM_LOG_SINK_HTML;
    if (html)
        snprintf(prefix, sizeof prefix, "<p class=\"%s\"><time>%s</time> <b>%-8s</b> ", level_name, time, level_name);
    else
        snprintf(prefix, sizeof prefix, "%s %-7s ", time, level_name);
    return rmi_log_print(sink->file, prefix, message, html);
}

void rm_log_to_sink(rm_log_level level, const char *message, void *sink)
{
    for (rm_log_sink *each = sink; each && message; each = each->desc.next) {
        if (level < each->desc.level)
            continue;
        rmi_lock(&each->mutex);
        each->failed |= !write_line(each, level, message);
        rmi_unlock(&each->mutex);
    }
}

static rm_result open_file(rm_log_sink *sink, const char *path)
{
    sink->desc.path = rmi_copy_string(&sink->desc.allocator, path);
    if (!sink->desc.path)
        return RM_ERR_NO_MEMORY;
    rm_result result = rmi_open_for_writing(path, sink->desc.append, &sink->file);
    if (result != RM_OK || sink->desc.kind != RM_LOG_SINK_HTML)
        return result;
    bool has_head = fseek(sink->file, 0, SEEK_END) == 0 && ftell(sink->file) != 0;
    if (!has_head && (fputs(page_head, sink->file) < 0 || fflush(sink->file) != 0))
        return rm_fail(RM_ERR_IO, "cannot write the log \"%s\"; is the disk full?", path);
    return RM_OK;
}

static rm_result check_desc(const rm_log_sink_desc *desc)
{
    if (desc->kind != RM_LOG_SINK_CONSOLE && desc->kind != RM_LOG_SINK_TEXT && desc->kind != RM_LOG_SINK_HTML)
        return rm_fail(RM_ERR_ARGUMENT, "%d is no kind of log sink", (int)desc->kind);
    if (desc->kind == RM_LOG_SINK_CONSOLE && desc->path)
        return rm_fail(RM_ERR_ARGUMENT, "the log \"%s\" needs a kind: RM_LOG_SINK_TEXT or RM_LOG_SINK_HTML",
                       desc->path);
    if (desc->kind != RM_LOG_SINK_CONSOLE && !desc->path)
        return rm_fail(RM_ERR_ARGUMENT, "a text or HTML log needs a path");
    return RM_OK;
}

static void free_sink(rm_log_sink *sink)
{
    rm_allocator allocator = sink->desc.allocator;
    rmi_free_string(&allocator, (char *)sink->desc.path);
    RMI_DELETE(&allocator, sink);
}

rm_log_sink *rm_log_sink_create(const rm_log_sink_desc *desc)
{
    rm_log_sink_desc settings = desc ? *desc : (rm_log_sink_desc){0};
    if (check_desc(&settings) != RM_OK)
        return NULL;
    settings.allocator = rmi_allocator_or_default(&settings.allocator);
    rm_log_sink *sink = RMI_NEW(&settings.allocator, rm_log_sink);
    if (!sink)
        return NULL;
    sink->desc = settings;
    if (settings.path && open_file(sink, settings.path) != RM_OK) {
        if (sink->file)
            fclose(sink->file);
        free_sink(sink);
        return NULL;
    }
    rmi_mutex_init(&sink->mutex);
    return sink;
}

rm_result rm_log_sink_destroy(rm_log_sink *sink)
{
    if (!sink)
        return RM_OK;
    rm_result result = RM_OK;
    if ((sink->file && fclose(sink->file) != 0) || sink->failed)
        result = rm_fail(RM_ERR_IO, "some lines could not be written to the log \"%s\"; is the disk full?",
                         sink->desc.path ? sink->desc.path : "stderr");
    rmi_mutex_destroy(&sink->mutex);
    free_sink(sink);
    return result;
}
