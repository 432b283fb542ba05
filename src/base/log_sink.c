/* The console, text-file and HTML sinks. */
#include <resmgr/log.h>

#include "base/alloc.h"
#include "base/log.h"
#include "base/os/file.h"
#include "base/os/thread.h"
#include "base/os/utc.h"
#include "base/text.h"

#include <string.h>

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

static bool write_line(const rm_log_sink *sink, rm_log_level level, const char *message)
{
    if (!sink->file)
        return rmi_log_to_console(level, message);
    const char *level_name = rmi_log_level_name(level);
    char time[RMI_UTC_SIZE];
    char prefix[160];
    rmi_format_utc(rmi_wall_ms(), time);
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

/* Renames log.txt to log.previous.txt, so that restarting a game doesn't wipe the log of the run that crashed. Returns
 * whether the path can now be emptied without loss. */
static bool rename_old_log(const char *path)
{
    rmi_file_status status;
    if (rmi_path_status(path, true, &status) != RM_OK || status.kind != RMI_FILE_REGULAR || status.size == 0)
        return true;
    /* A link, such as /dev/stdout, leads to a file that is not ours to rename. */
    if (rmi_path_status(path, false, &status) != RM_OK || status.kind == RMI_FILE_LINK)
        return false;
    const char *name = path + rmi_folder_length(path), *extension = strrchr(name, '.');
    if (!extension || extension == name)
        extension = name + strlen(name);
    char previous[RMI_PATH_SIZE];
    rmi_text text = rmi_text_fixed(previous, sizeof previous);
    rmi_text_printf(&text, "%.*s.previous%s", (int)(extension - path), path, extension);
    return !text.cut && rmi_rename_file(path, previous) == RM_OK;
}

static rm_result open_log_file(rm_log_sink *sink, const char *path)
{
    sink->desc.path = rmi_copy_string(&sink->desc.allocator, path);
    if (!sink->desc.path)
        return RM_ERR_NO_MEMORY;
    bool append = sink->desc.append || !rename_old_log(path);
    rm_result result = rmi_open_for_writing(path, append, &sink->file);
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
    if (settings.path && open_log_file(sink, settings.path) != RM_OK) {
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
