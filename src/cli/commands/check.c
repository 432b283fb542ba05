/* resmgr check: loads everything in a folder or an archive, and reports what would fail in a game. */
#include "cli/commands/check_manifests.h"

#include "base/os/file.h"
#include "base/os/thread.h"
#include "base/text.h"
#include "pipeline/inputs.h"

#include <string.h>

#define WINDOW 16 /* loads under way: enough to keep the workers busy, and few enough to bound the memory */

typedef struct checker {
    cli *tool;
    rm_manager *rm;
    rmi_input_rules rules;
    cli_manifest_checker manifests;
    bool reads_xml;
    uintptr_t main_thread;
    bool muted; /* the log is dropped while it would repeat problems, such as failed loads */
    bool is_folder;
    rmi_map damaged; /* the ids of an archive's entries that have been reported */
    rmi_map cooked;  /* the id of each cooked entry -> the name of the type that reads it, or "" */
    size_t foreign;  /* those in a format that only the game can load */
    char foreign_example[RM_MAX_NAME + 1];
    rm_handle window[WINDOW];
    size_t files, seen, started, settled, loaded;
    rm_result result; /* a failure that ends the whole command */
} checker;

static void log_unless_muted(rm_log_level level, const char *message, void *user)
{
    const checker *c = user;
    if (rmi_thread_id() == c->main_thread && !c->muted)
        cli_log(level, message, c->tool);
}

static bool report_problem(const char *name, rm_result result, const char *message, void *tool)
{
    cli_problem(tool, name, result, message);
    return true;
}

/* ---- One file ---- */

static void note_foreign(checker *c, const char *name)
{
    if (c->foreign++ == 0)
        (void)snprintf(c->foreign_example, sizeof c->foreign_example, "%s", name);
}

static void settle_oldest(checker *c)
{
    rm_handle handle = c->window[c->settled++ % WINDOW];
    rm_result status = rm_wait(c->rm, handle, RM_FOREVER);
    if (status == RM_OK)
        c->loaded++;
    else
        cli_problem(c->tool, rm_name(c->rm, handle), status, rm_message(c->rm, handle));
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

/* This reveals names that differ only in letter case, and files that can't be read. */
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

/* Whether it passed the check that pack makes too, for a Git LFS pointer or an HTML page. */
static bool has_right_content(checker *c, const char *name)
{
    size_t problems = c->tool->problems;
    c->muted = false;
    if (!rmi_is_private_name(name))
        (void)rmi_input_check_content(&c->rules, c->rm, name);
    c->muted = true;
    return c->tool->problems == problems;
}

static rm_result check_file(checker *c, const char *name)
{
    bool readable = c->is_folder ? opens(c, name) : !rmi_map_get(&c->damaged, rm_hash_name(name));
    if (!readable || !has_right_content(c, name))
        return RM_OK;
    const char *cooked_type = rmi_map_get(&c->cooked, rm_hash_name(name));
    if (cooked_type) {
        rm_type type = rm_find_type(c->rm, cooked_type);
        if (type)
            start_loading(c, type, name);
        else
            note_foreign(c, name);
        return RM_OK;
    }
    if (c->reads_xml && rmi_ends_with(name, ".xml") && !rmi_is_os_metadata_file(name)) {
        size_t problems = c->tool->problems;
        bool is_manifest;
        rm_result result = cli_check_xml(&c->manifests, name, &is_manifest);
        c->loaded += is_manifest && c->tool->problems == problems;
        return result;
    }
    rm_type type = rm_type_for_name(c->rm, name);
    if (type)
        start_loading(c, type, name);
    return RM_OK;
}

static bool visit_file(const rm_entry *entry, void *user)
{
    checker *c = user;
    c->result = check_file(c, entry->name);
    if (c->result == RM_OK)
        c->result = cli_progress(c->tool, ++c->seen, c->files);
    return c->result == RM_OK;
}

/* ---- The whole ---- */

static const char *type_of_format(const char *format)
{
    static const char *const readers[][2] = {{"image", "image"}, {"ktx2", "rm.texture"}};
    for (size_t i = 0; i < sizeof readers / sizeof *readers; i++) {
        if (strcmp(format, readers[i][0]) == 0)
            return readers[i][1];
    }
    return "";
}

static bool note_entry(const rm_archive_entry *entry, void *user)
{
    checker *c = user;
    rm_id id = rm_hash_name(entry->name);
    c->result = cli_progress(c->tool, 0, 1);
    if (entry->cooked && !rmi_map_put(&c->tool->allocator, &c->cooked, id, (void *)type_of_format(entry->cooked)))
        c->result = RM_ERR_NO_MEMORY;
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

static rm_result report_unshipped(const char *name, rmi_unshipped why, void *context)
{
    checker *c = context;
    rm_result result = rmi_explain_unshipped(why);
    if (why == RMI_UNSHIPPED_OUTSIDE_LINK)
        cli_problem(c->tool, name, result, rm_last_message());
    else if (why != RMI_UNSHIPPED_DOT_LINK) /* a game loads that; only shipping it needs a flag */
        rm_log(c->rm, RM_LOG_WARNING, "\"%s\" is left out: %s", name, rm_last_message());
    return RM_OK;
}

static rm_result check_unshipped(checker *c, const char *path)
{
    char folder[RMI_PATH_SIZE];
    const char *root = cli_value(c->tool, "root");
    rmi_input_rules rules = c->rules;
    rules.folder = folder;
    rm_result result = rmi_join_path(folder, path, root ? root : "");
    return result == RM_OK ? rmi_list_unshipped(&rules, report_unshipped, c) : result;
}

static rm_result open_content(checker *c, const char *path)
{
    rmi_file_status status;
    rm_mount_desc mount = cli_mount_desc(c->tool);
    if (cli_register_types(c->rm) != RM_OK || rmi_path_status(path, true, &status) != RM_OK ||
        !rm_mount_path(c->rm, path, &mount).bits)
        return rm_last_result();
    c->is_folder = status.kind == RMI_FILE_FOLDER;
    c->reads_xml = rm_find_type(c->rm, "manifest") != 0;
    c->manifests.rm = c->rm;
    c->rules = (rmi_input_rules){.trusted = mount.trusted, .on_problem = report_problem, .user = c->tool};
    c->muted = true; /* report_unshipped judges the links that the listing would warn of */
    rm_result result = rm_list(c->rm, NULL, count_file, c);
    c->muted = false;
    return result;
}

static rm_result check_all(checker *c, const char *path)
{
    rm_result result = open_content(c, path);
    if (result == RM_OK && c->is_folder)
        result = check_unshipped(c, path);
    c->muted = true;
    if (result == RM_OK && !c->is_folder)
        result = cli_list_archive(c->tool, c->rm, true, note_entry, c);
    if (result == RM_OK && c->result == RM_OK)
        result = rm_list(c->rm, NULL, visit_file, c);
    if (result != RM_OK || c->result != RM_OK)
        return result == RM_OK ? c->result : result;
    while (c->settled < c->started)
        settle_oldest(c);
    cli_check_manifest_cycles(&c->manifests);
    return RM_OK;
}

static rm_result run(cli *tool)
{
    const char *path = cli_operand(tool, 0);
    checker c = {.tool = tool, .manifests.tool = tool, .main_thread = rmi_thread_id()};
    c.rm = rm_create(
        &(rm_config){.workers = rmi_has_threads() ? RM_WORKERS_AUTO : 0, .log = log_unless_muted, .user = &c});
    if (!c.rm)
        return rm_last_result();
    rm_result result = check_all(&c, path);
    if (result == RM_OK) {
        cli_say(tool, "%s: %zu file%s, %zu loaded, %zu problem%s", path, c.files, cli_plural(c.files), c.loaded,
                tool->problems, cli_plural(tool->problems));
        rmi_json_number(&tool->json, "files", c.files);
        rmi_json_number(&tool->json, "loaded", c.loaded);
        rmi_json_number(&tool->json, "not_loaded", c.foreign);
    }
    if (result == RM_OK && c.foreign > 0) {
        rm_fail(RM_ERR_UNSUPPORTED,
                "could not load %zu file%s cooked to the game's own formats, such as \"%s\"; only the checksums were "
                "checked",
                c.foreign, cli_plural(c.foreign), c.foreign_example);
        cli_log(RM_LOG_WARNING, rm_last_message(), tool);
    }
    rmi_map_free(&tool->allocator, &c.damaged);
    rmi_map_free(&tool->allocator, &c.cooked);
    cli_manifest_checker_free(&c.manifests);
    return cli_close_manager(c.rm, result);
}

const cli_command cli_check = {
    .name = "check",
    .operands = "FOLDER_OR_ARCHIVE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Load everything, and report what is broken",
    .details = "It decodes images, sounds, texts and XML. It also reports a manifest's missing files, broken links,\n"
               "Git LFS pointers, HTML pages under an asset's name, and names that differ only in letter case.",
    .options = {CLI_TRUSTED_OPTION, CLI_ARCHIVE_OPTIONS},
    .run = run,
};
