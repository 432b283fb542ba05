/* resmgr publish: lays out a folder as a repository. */
#include "cli/cli.h"

#include "base/os/file.h"

typedef struct tally {
    cli *tool;
    size_t files, manifests, left_out;
    uint64_t bytes;
} tally;

static void log_line(rm_log_level level, const char *message, void *user)
{
    cli_log(level, message, ((tally *)user)->tool);
}

static void count_file(const rm_repository_file *file, void *user)
{
    tally *totals = user;
    totals->files++;
    totals->manifests += file->manifest;
    totals->bytes += file->size;
}

static void count_left_out(const char *name, void *user)
{
    (void)name;
    ((tally *)user)->left_out++;
}

static void report_problem(const char *name, rm_result result, const char *message, void *user)
{
    cli_problem(((tally *)user)->tool, name, result, message);
}

static bool show_progress(uint64_t done, uint64_t total, void *user)
{
    return cli_progress(((tally *)user)->tool, done, total) == RM_OK;
}

static rm_result publish_with_key(cli *tool, const char *private_key)
{
    const char *site = cli_value(tool, "output");
    tally totals = {.tool = tool};
    rm_publish_desc desc = {.log = log_line,
                            .on_file = count_file,
                            .dot_files = cli_flag(tool, "dot-files"),
                            .user = &totals,
                            .trusted = cli_flag(tool, "trusted"),
                            .force = cli_flag(tool, "force"),
                            .progress = show_progress,
                            .on_left_out = count_left_out,
                            .on_problem = report_problem,
                            .private_key = private_key};
    rm_result result = cli_check_folder(tool, cli_operand(tool, 0));
    if (result == RM_OK)
        result = rm_publish(cli_operand(tool, 0), site, &desc);
    if (tool->problems > 0 && result != RM_ERR_CANCELLED) {
        cli_say(tool, "%s: not published, because of %zu problem%s", site, tool->problems, cli_plural(tool->problems));
        return RM_OK;
    }
    if (result != RM_OK)
        return result;
    char size[CLI_SIZE_TEXT];
    cli_say(tool, "%s: %zu file%s (%zu manifest%s), %s%s", site, totals.files, cli_plural(totals.files),
            totals.manifests, cli_plural(totals.manifests), cli_size_text(totals.bytes, size),
            private_key ? ", signed" : "");
    rmi_json_string(&tool->json, "output", site);
    rmi_json_number(&tool->json, "files", totals.files);
    rmi_json_number(&tool->json, "manifests", totals.manifests);
    rmi_json_number(&tool->json, "bytes", totals.bytes);
    rmi_json_bool(&tool->json, "signed", private_key != NULL);
    cli_report_left_out(tool, totals.left_out);
    return RM_OK;
}

static rm_result publish(cli *tool)
{
    char *key = NULL;
    size_t size = 0;
    const char *path = cli_value(tool, "sign");
    if (path && rmi_read_whole_file(&tool->allocator, path, CLI_LARGEST_KEY_FILE, &key, &size) != RM_OK)
        return rm_last_result();
    rm_result result = publish_with_key(tool, key);
    rmi_free(&tool->allocator, key, size + 1);
    return result;
}

const cli_command cli_publish = {
    .name = "publish",
    .operands = "FOLDER",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Lay out a folder as a repository, for any web server",
    .details = "Manifests go to their places. Publishing again writes only what changed, and deletes what was\n"
               "withdrawn. Players can use the site meanwhile, and after a failure.",
    .options =
        {
            {"output", 'o', "SITE", "the folder to serve", true},
            {"sign", 0, "PRIVATE_KEY", "sign the index with this PEM file's P-256 key"},
            CLI_TRUSTED_OPTION,
            CLI_DOT_FILES_OPTION,
            {"force", 'f', NULL, "replace files in SITE that no publish put there, or stop signing it"},
        },
    .run = publish,
};
