/* resmgr package: writes a manifest and all that it needs into a pack. */
#include "cli/content.h"

static rm_result package(cli *tool, rm_manager *rm)
{
    const char *name = cli_operand(tool, 1), *output = cli_value(tool, "output");
    if (cli_check_pack_name(tool, output) != RM_OK || !rm_mount_path(rm, cli_operand(tool, 0), NULL).bits ||
        rm_package(rm, name, output) != RM_OK)
        return rm_last_result();
    cli_say(tool, "%s: %s, with all that it needs", output, name);
    rmi_json_string(&tool->json, "package", output);
    return RM_OK;
}

static rm_result run(cli *tool)
{
    return cli_with_content(tool, package);
}

const cli_command cli_package = {
    .name = "package",
    .operands = "FOLDER_OR_ARCHIVE NAME",
    .least_operands = 2,
    .most_operands = 2,
    .summary = "Pack one XML resource with all that it needs",
    .details = "NAME is the manifest's path inside the folder or archive, as `resmgr catalog` shows it.",
    .options = {{"output", 'o', "FILE", "the pack to write", true}, CLI_WITH_OPTION, CLI_REPOSITORY_OPTIONS},
    .run = run,
};
