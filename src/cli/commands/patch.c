/* resmgr diff and resmgr patch: make a patch between two packs, and apply it. */
#include "cli/cli.h"

#include "base/os/file.h"

static bool show_progress(uint64_t done, uint64_t total, void *tool)
{
    return cli_progress(tool, done, total) == RM_OK;
}

static uint64_t size_of(const char *path)
{
    rmi_file_status status;
    return rmi_path_status(path, true, &status) == RM_OK ? status.size : 0;
}

static void report(cli *tool, const char *patch, const char *pack)
{
    char patch_size[CLI_SIZE_TEXT], pack_size[CLI_SIZE_TEXT];
    cli_say(tool, "%s: a pack of %s from a patch of %s", cli_value(tool, "output"),
            cli_size_text(size_of(pack), pack_size), cli_size_text(size_of(patch), patch_size));
    rmi_json_string(&tool->json, "output", cli_value(tool, "output"));
    rmi_json_number(&tool->json, "patch_bytes", size_of(patch));
    rmi_json_number(&tool->json, "pack_bytes", size_of(pack));
}

static rm_result diff(cli *tool)
{
    const char *new_pack = cli_operand(tool, 1), *patch = cli_value(tool, "output");
    rm_patch_desc desc = {.progress = show_progress, .user = tool, .portable = cli_flag(tool, "portable")};
    rm_result result = rm_patch_create(cli_operand(tool, 0), new_pack, patch, &desc);
    if (result == RM_OK)
        report(tool, patch, new_pack);
    return result;
}

static rm_result apply(cli *tool)
{
    const char *patch = cli_operand(tool, 1), *new_pack = cli_value(tool, "output");
    rm_patch_desc desc = {.progress = show_progress, .user = tool};
    rm_result result = cli_number(tool, "max-pack-bytes", 1, INT64_MAX, &desc.max_pack_bytes);
    if (result == RM_OK)
        result = rm_patch_apply(cli_operand(tool, 0), patch, new_pack, &desc);
    if (result == RM_OK)
        report(tool, patch, new_pack);
    return result;
}

const cli_command cli_diff = {
    .name = "diff",
    .operands = "OLD NEW",
    .least_operands = 2,
    .most_operands = 2,
    .summary = "Write the patch that turns one pack into another",
    .details = "Applying a usual patch needs the same versions of LZ4 and Zstandard as making it.",
    .options =
        {
            {"output", 'o', "PATCH", "the patch to write, such as update.rmpatch", true},
            {"portable", 0, NULL, "write a larger patch that works with any versions of those"},
        },
    .run = diff,
};

const cli_command cli_patch = {
    .name = "patch",
    .operands = "OLD PATCH",
    .least_operands = 2,
    .most_operands = 2,
    .summary = "Apply a patch to a pack",
    .details = "FILE may be OLD itself. If this fails or is interrupted, the old file stays as it was.",
    .options =
        {
            {"output", 'o', "FILE", "the new pack", true},
            {"max-pack-bytes", 0, "BYTES", "refuse a larger result; the default is twice the inputs, plus 4 GiB"},
        },
    .run = apply,
};
