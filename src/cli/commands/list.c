/* resmgr list: shows what an archive holds, from its index. */
#include "cli/cli.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct listing {
    cli *tool;
    uint64_t files, bytes;
    rm_result result;
} listing;

static bool show_entry(const rm_archive_entry *entry, void *user)
{
    listing *l = user;
    cli *tool = l->tool;
    if (l->files++ == 0)
        cli_say(tool, "%12s %12s  %-7s %-6s %s", "Size", "Stored", "Codec", "Cooked", "Name");
    l->bytes += entry->size;
    cli_say(tool, "%12" PRIu64 " %12" PRIu64 "  %-7s %-6s %s", entry->size, entry->stored_size, entry->codec,
            entry->cooked ? entry->cooked : "-", entry->name);

    char checksum[17]; /* a string, since JSON parsers round large numbers */
    snprintf(checksum, sizeof checksum, "%08" PRIx64, entry->checksum);
    rmi_json_object(&tool->json, NULL);
    rmi_json_string(&tool->json, "name", entry->name);
    rmi_json_number(&tool->json, "size", entry->size);
    rmi_json_number(&tool->json, "stored_size", entry->stored_size);
    rmi_json_string(&tool->json, "codec", entry->codec);
    rmi_json_string(&tool->json, "cooked", entry->cooked);
    rmi_json_string(&tool->json, "checksum", checksum);
    rmi_json_end(&tool->json);
    if (entry->result != RM_OK)
        cli_problem(tool, entry->name, entry->result, entry->message);
    l->result = cli_progress(tool, 0, 0);
    return l->result == RM_OK;
}

static rm_result run(cli *tool)
{
    rm_manager *rm = cli_manager(tool);
    if (!rm)
        return rm_last_result();
    listing l = {.tool = tool};
    rmi_json_array(&tool->json, "entries");
    rm_result result = cli_list_archive(tool, rm, false, show_entry, &l);
    rmi_json_end(&tool->json);
    if (result == RM_OK)
        result = l.result;
    if (result == RM_OK) {
        char size[CLI_SIZE_TEXT];
        cli_say(tool, "%" PRIu64 " file%s, %s", l.files, cli_plural(l.files), cli_size_text(l.bytes, size));
        rmi_json_number(&tool->json, "files", l.files);
        rmi_json_number(&tool->json, "bytes", l.bytes);
    }
    return cli_close_manager(rm, result);
}

const cli_command cli_list = {
    .name = "list",
    .operands = "ARCHIVE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "List the files of a zip or a pack, in the order stored",
    .options = {CLI_ARCHIVE_OPTIONS},
    .run = run,
};
