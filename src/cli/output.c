/* Prints a command's results, problems and warnings, or keeps them for the JSON. */
#include "cli/cli.h"

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

void cli_say(cli *tool, const char *format, ...)
{
    if (tool->quiet)
        return;
    char line[RMI_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    rmi_format_message(line, sizeof line, format, arguments);
    va_end(arguments);
    cli_hide_progress(tool);
    rmi_log_print(stdout, "", line, false);
}

static void free_note(cli *tool, cli_note *note)
{
    rmi_free_string(&tool->allocator, note->name);
    rmi_free_string(&tool->allocator, note->message);
}

/* False if it has to be printed instead. */
static bool keep_note(cli *tool, const char *name, rm_result result, const char *message)
{
    if (!tool->json.sink)
        return false;
    cli_note note = {name ? rmi_copy_string(&tool->allocator, name) : NULL, result,
                     rmi_copy_string(&tool->allocator, message)};
    if ((note.name || !name) && note.message && RMI_PUSH(&tool->allocator, &tool->notes, note))
        return true;
    free_note(tool, &note);
    return false;
}

void cli_problem(cli *tool, const char *name, rm_result result, const char *message)
{
    tool->problems++;
    if (keep_note(tool, name, result, message))
        return;
    char line[RM_MAX_NAME + RMI_MESSAGE_SIZE + 2];
    snprintf(line, sizeof line, "%s: %s", name, message);
    cli_hide_progress(tool);
    rmi_log_print(stderr, "", line, false);
}

void cli_log(rm_log_level level, const char *message, void *tool)
{
    if (level < RM_LOG_WARNING || keep_note(tool, NULL, RM_OK, message))
        return;
    cli_hide_progress(tool);
    rmi_log_to_console(RM_LOG_WARNING, message);
}

void cli_flush_notes(cli *tool)
{
    rmi_json_array(&tool->json, "problems");
    for (size_t i = 0; i < tool->notes.count; i++) {
        const cli_note *note = &tool->notes.items[i];
        if (!note->name)
            continue;
        rmi_json_object(&tool->json, NULL);
        rmi_json_string(&tool->json, "name", note->name);
        rmi_json_string(&tool->json, "result", rm_result_name(note->result));
        rmi_json_string(&tool->json, "message", note->message);
        rmi_json_end(&tool->json);
    }
    rmi_json_end(&tool->json);
    rmi_json_array(&tool->json, "warnings");
    for (size_t i = 0; i < tool->notes.count; i++) {
        if (!tool->notes.items[i].name)
            rmi_json_string(&tool->json, NULL, tool->notes.items[i].message);
        free_note(tool, &tool->notes.items[i]);
    }
    rmi_json_end(&tool->json);
    RMI_ARRAY_FREE(&tool->allocator, &tool->notes);
}

void cli_report_left_out(cli *tool, size_t count)
{
    if (count > 0)
        cli_say(tool, "left out %zu private file%s (dot files, OS metadata, backups); --dot-files takes them", count,
                cli_plural(count));
    rmi_json_number(&tool->json, "left_out_files", count);
}

rm_manager *cli_manager(cli *tool)
{
    return rm_create(&(rm_config){.log = cli_log, .user = tool});
}

rm_result cli_register_types(rm_manager *rm)
{
    rm_result result = rm_register_builtin_types(rm);
    if (result != RM_OK)
        return result;
    result = rm_register_mp3(rm);
    return result == RM_ERR_UNSUPPORTED ? RM_OK : result;
}

rm_result cli_close_manager(rm_manager *rm, rm_result result)
{
    rmi_kept_error error;
    rmi_keep_error(&error);
    rm_destroy(rm);
    rmi_restore_error(&error);
    return result;
}

const char *cli_size_text(uint64_t bytes, char text[CLI_SIZE_TEXT])
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double size = (double)bytes;
    size_t unit = 0;
    for (; size >= 1024; unit++)
        size /= 1024;
    snprintf(text, CLI_SIZE_TEXT, "%.*f %s", unit > 0, size, units[unit]);
    return text;
}

const char *cli_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
