/* resmgr publish and resmgr empty-cache: the two ends of a repository. */
#include "cli/cli.h"

typedef struct tally {
    cli *tool;
    size_t files, manifests;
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

static rm_result publish(cli *tool)
{
    const char *site = cli_value(tool, "output");
    tally totals = {.tool = tool};
    rm_publish_desc desc = {
        .log = log_line, .on_file = count_file, .dot_files = cli_value(tool, "dot-files") != NULL, .user = &totals};
    rm_result result = cli_check_folder(tool, cli_operand(tool, 0));
    if (result == RM_OK)
        result = rm_publish(cli_operand(tool, 0), site, &desc);
    if (result != RM_OK)
        return result;
    char size[CLI_SIZE_TEXT];
    cli_say(tool, "%s: %zu file%s (%zu manifest%s), %s", site, totals.files, cli_plural(totals.files), totals.manifests,
            cli_plural(totals.manifests), cli_size_text(totals.bytes, size));
    rmi_json_string(&tool->json, "output", site);
    rmi_json_number(&tool->json, "files", totals.files);
    rmi_json_number(&tool->json, "manifests", totals.manifests);
    rmi_json_number(&tool->json, "bytes", totals.bytes);
    return RM_OK;
}

const cli_command cli_publish = {
    .name = "publish",
    .operands = "FOLDER",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Lay out a folder as a repository, for any web server",
    .details = "Manifests go to their places. Publishing again writes only what changed, and deletes nothing.",
    .options =
        {
            {"output", 'o', "SITE", "the folder to serve", true},
            {"dot-files", 0, NULL, "take names that start with a dot too, such as .git"},
        },
    .run = publish,
};

static rm_result empty_cache(cli *tool)
{
    const char *folder = cli_operand(tool, 0);
    uint64_t freed;
    rm_result result = rm_empty_download_cache(folder, &freed);
    if (result != RM_OK)
        return result;
    char size[CLI_SIZE_TEXT];
    cli_say(tool, "%s: %s freed", folder, cli_size_text(freed, size));
    rmi_json_number(&tool->json, "freed_bytes", freed);
    return RM_OK;
}

const cli_command cli_empty_cache = {
    .name = "empty-cache",
    .operands = "FOLDER",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Delete the downloads in a cache",
    .details = "Other files in FOLDER stay. It is safe while a game is using the cache.",
    .run = empty_cache,
};
