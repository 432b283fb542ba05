/* resmgr verify: reads every file of an archive, and checks it against its checksums. */
#include "cli/cli.h"

#include "base/os/file.h"

#include <inttypes.h>

typedef struct verifier {
    cli *tool;
    uint64_t archive_size;
    uint64_t files, bytes, stored_bytes;
    rm_result result;
} verifier;

static bool note_entry(const rm_archive_entry *entry, void *user)
{
    verifier *v = user;
    v->files++;
    v->bytes += entry->size;
    v->stored_bytes += entry->stored_size;
    if (entry->result != RM_OK)
        cli_problem(v->tool, entry->name, entry->result, entry->message);
    v->result = cli_progress(v->tool, v->stored_bytes, v->archive_size);
    return v->result == RM_OK;
}

static rm_result run(cli *tool)
{
    const char *path = cli_operand(tool, 0);
    rmi_file_status status;
    rm_manager *rm = rmi_path_status(path, true, &status) == RM_OK ? cli_manager(tool) : NULL;
    if (!rm)
        return rm_last_result();
    verifier v = {.tool = tool, .archive_size = status.size};
    rm_result result = cli_list_archive(tool, rm, true, note_entry, &v);
    if (result == RM_OK)
        result = v.result;
    if (result == RM_OK) {
        char size[CLI_SIZE_TEXT];
        cli_say(tool, "%s: %" PRIu64 " file%s, %s, %zu problem%s", path, v.files, cli_plural(v.files),
                cli_size_text(v.bytes, size), tool->problems, cli_plural(tool->problems));
        rmi_json_number(&tool->json, "files", v.files);
        rmi_json_number(&tool->json, "bytes", v.bytes);
    }
    return cli_close_manager(rm, result);
}

const cli_command cli_verify = {
    .name = "verify",
    .operands = "ARCHIVE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Check every byte of a zip or a pack against its checksums",
    .options = {CLI_ARCHIVE_OPTIONS},
    .run = run,
};
