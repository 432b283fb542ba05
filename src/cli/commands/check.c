/* resmgr check: loads everything in a folder or an archive, and reports what a game would stumble over. */
#include "cli/cli.h"

#include "base/map.h"
#include "base/os/file.h"
#include "base/os/thread.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

#define WINDOW 16 /* loads under way: enough to keep the workers busy, and few enough to bound the memory */

typedef struct checker {
    cli *tool;
    rm_manager *rm;
    rm_type blob, manifest; /* the latter is 0 in a build without XML */
    uintptr_t logging_thread;
    bool loading; /* failed loads are logged too, and would be reported twice */
    bool is_folder;
    rmi_map damaged; /* the ids of names that have been reported */
    rm_handle window[WINDOW];
    size_t files, seen, started, settled, loaded;
    rm_result result; /* of what ends the whole command */
} checker;

static void log_unless_loading(rm_log_level level, const char *message, void *user)
{
    const checker *c = user;
    if (rmi_thread_id() == c->logging_thread && !c->loading)
        cli_log(level, message, c->tool);
}

static rm_type type_of(const checker *c, const char *name)
{
    return rmi_ends_with(name, ".xml") && !rmi_is_os_metadata_file(name) ? c->manifest : rm_type_for_name(c->rm, name);
}

/* ---- Manifests ---- */

static void report_missing(checker *c, const char *name, const rm_manifest_file *file)
{
    const char *excuse = !*file->path                ? "a virtual with no default"
                         : file->optional            ? "optional, and missing"
                         : strstr(file->name, "://") ? "missing, and left to be downloaded"
                                                     : NULL;
    if (excuse) {
        rm_fail(RM_ERR_NOT_FOUND, "%s: line %lu: \"%s\" is %s", name, (unsigned long)file->element->line,
                *file->path ? file->path : file->name, excuse);
        cli_log(RM_LOG_WARNING, rm_last_message(), c->tool);
    } else {
        rm_fail(RM_ERR_DEPENDENCY, "it needs \"%s\": %s", file->path, rm_last_message());
        cli_problem(c->tool, name, RM_ERR_DEPENDENCY, rm_last_message());
    }
}

/* Every file is loaded anyway, as the type of its extension. A manifest may expect more of it. */
static void report_if_unfit(checker *c, const char *name, const rm_manifest_file *file)
{
    rm_stream *stream = *file->sha256 ? rm_manifest_open_file(c->rm, file) : NULL;
    if (*file->sha256 && !stream)
        cli_problem(c->tool, name, rm_last_result(), rm_last_message());
    rm_stream_close(stream);

    rm_type type = *file->type ? rm_find_type(c->rm, file->type) : 0;
    if (!type || type == c->blob || type == type_of(c, file->path) || file->mode == RM_FILE_STREAM)
        return;
    rm_handle handle =
        rm_acquire_ex(c->rm, &(rm_request){.type = type, .name = file->path, .mimetype = file->mimetype});
    if (rm_status(c->rm, handle) != RM_OK)
        cli_problem(c->tool, name, RM_ERR_DEPENDENCY, rm_message(c->rm, handle));
    rm_release(c->rm, handle);
}

/* Loading one stops at its first missing file, skips lazy files, and can't succeed with types that only the game has.
 * So its files are checked one by one instead. Other XML is fine if it is well-formed. */
static void check_manifest(checker *c, const char *name)
{
    rm_handle blob = rm_acquire(c->rm, c->blob, name);
    const rm_bytes *bytes = rm_get(c->rm, blob);
    const rm_manifest *manifest = bytes ? rm_manifest_parse(*bytes, &(rm_xml_desc){.name = name}) : NULL;
    for (size_t i = 0; manifest && i < manifest->file_count; i++) {
        const rm_manifest_file *file = &manifest->files[i];
        if (*file->path && rm_mounts_of(c->rm, file->path, NULL, 0) > 0)
            report_if_unfit(c, name, file);
        else
            report_missing(c, name, file);
    }
    rm_manifest_free(manifest);
    rm_release(c->rm, blob);
}

/* ---- Loading ---- */

static void settle_oldest(checker *c)
{
    rm_handle handle = c->window[c->settled++ % WINDOW];
    rm_result status = rm_wait(c->rm, handle, RM_FOREVER);
    const char *name = rm_name(c->rm, handle);
    size_t problems = c->tool->problems;
    bool is_xml = rm_type_of(c->rm, handle) == c->manifest;
    if (is_xml)
        check_manifest(c, name);
    bool excused = is_xml && (status == RM_ERR_NO_LOADER || status == RM_ERR_DEPENDENCY);
    if (status == RM_OK)
        c->loaded++;
    else if (!excused && c->tool->problems == problems)
        cli_problem(c->tool, name, status, rm_message(c->rm, handle));
    rm_release(c->rm, handle);
    rm_collect(c->rm);
}

static void start_loading(checker *c, rm_type type, const char *name)
{
    if (c->started - c->settled == WINDOW)
        settle_oldest(c);
    rm_handle handle = rm_acquire_async(c->rm, type, name);
    if (handle.bits)
        c->window[c->started++ % WINDOW] = handle;
    else
        cli_problem(c->tool, name, rm_last_result(), rm_last_message());
}

/* It shows names that differ only in case, and files that can't be read. */
static bool opens(checker *c, const char *name)
{
    rm_stream *stream = rm_stream_open(c->rm, name);
    if (!stream) {
        cli_problem(c->tool, name, rm_last_result(), rm_last_message());
        return false;
    }
    rm_stream_close(stream);
    return true;
}

static bool check_file(const rm_entry *entry, void *user)
{
    checker *c = user;
    bool readable = c->is_folder ? opens(c, entry->name) : !rmi_map_get(&c->damaged, rm_hash_name(entry->name));
    rm_type type = readable ? type_of(c, entry->name) : 0;
    if (type)
        start_loading(c, type, entry->name);
    c->result = cli_progress(c->tool, ++c->seen, c->files);
    return c->result == RM_OK;
}

/* ---- The whole ---- */

static bool note_entry(const rm_archive_entry *entry, void *user)
{
    checker *c = user;
    rm_id id = rm_hash_name(entry->name);
    c->result = cli_progress(c->tool, 0, 1);
    if (entry->result != RM_OK && !rmi_map_get(&c->damaged, id)) {
        cli_problem(c->tool, entry->name, entry->result, entry->message);
        if (!rmi_map_put(&c->tool->allocator, &c->damaged, id, c))
            c->result = RM_ERR_NO_MEMORY;
    }
    return c->result == RM_OK;
}

static bool count_file(const rm_entry *entry, void *user)
{
    (void)entry;
    ((checker *)user)->files++;
    return true;
}

static rm_result register_types(checker *c)
{
    if (rm_register_builtin_types(c->rm) != RM_OK)
        return rm_last_result();
    c->blob = rm_find_type(c->rm, "blob");
    c->manifest = rm_find_type(c->rm, "manifest");
    return RM_OK;
}

static rm_result check_all(checker *c, const char *path)
{
    rmi_file_status status;
    if (register_types(c) != RM_OK || rmi_path_status(path, true, &status) != RM_OK ||
        !rm_mount_path(c->rm, path, NULL).bits)
        return rm_last_result();
    c->is_folder = status.kind == RMI_FILE_FOLDER;
    rm_result result = rm_list(c->rm, NULL, count_file, c);
    if (result == RM_OK && c->is_folder)
        cli_warn_of_unreachable(c->rm, path);
    c->loading = true;
    if (result == RM_OK && !c->is_folder)
        result = rm_verify_archive(c->rm, path, note_entry, c);
    if (result == RM_OK && c->result == RM_OK)
        result = rm_list(c->rm, NULL, check_file, c);
    while (result == RM_OK && c->result == RM_OK && c->settled < c->started)
        settle_oldest(c);
    return result == RM_OK ? c->result : result;
}

static rm_result run(cli *tool)
{
    const char *path = cli_operand(tool, 0);
    checker c = {.tool = tool, .logging_thread = rmi_thread_id()};
    c.rm = rm_create(
        &(rm_config){.workers = rmi_has_threads() ? RM_WORKERS_AUTO : 0, .log = log_unless_loading, .user = &c});
    if (!c.rm)
        return rm_last_result();
    rm_result result = check_all(&c, path);
    if (result == RM_OK) {
        cli_say(tool, "%s: %zu file%s, %zu loaded, %zu problem%s", path, c.files, cli_plural(c.files), c.loaded,
                tool->problems, cli_plural(tool->problems));
        rmi_json_number(&tool->json, "files", c.files);
        rmi_json_number(&tool->json, "loaded", c.loaded);
    }
    rmi_map_free(&tool->allocator, &c.damaged);
    return cli_close_manager(c.rm, result);
}

const cli_command cli_check = {
    .name = "check",
    .operands = "FOLDER_OR_ARCHIVE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Load everything, and report what is broken",
    .details = "Images, sounds, texts and XML are decoded. It also reports the files that a manifest needs and lacks,\n"
               "and names that differ only in letter case.",
    .run = run,
};
