/* resmgr package: writes a manifest and all that it needs into a pack. */
#include "cli/content.h"

#include "base/os/file.h"

/* The library protects the archives that it takes files from. One that is only named here would be lost too. */
static rm_result check_not_mounted(cli *tool, const char *output)
{
    rmi_file_status old, input;
    if (cli_flag(tool, "force") || rmi_path_status(output, true, &old) != RM_OK)
        return RM_OK;
    const char *path = cli_operand(tool, 0);
    for (size_t i = 0; path; path = cli_value_at(tool, "with", i++))
        if (rmi_path_status(path, true, &input) == RM_OK && input.identity == old.identity)
            return rm_fail(RM_ERR_EXISTS, "\"%s\" is an input, and the package would replace it; --force allows that",
                           output);
    return RM_OK;
}

static rm_result package(cli *tool, rm_manager *rm)
{
    const char *name = cli_operand(tool, 1), *output = cli_value(tool, "output");
    rm_mount_desc mount = cli_mount_desc(tool);
    rm_package_desc desc = {.dot_files = cli_flag(tool, "dot-files"),
                            .force = cli_flag(tool, "force"),
                            .progress = cli_catalog_progress,
                            .user = tool};
    /* The library finds a link's target from the mount's path, which says nothing of a root. */
    rmi_file_status input;
    if (cli_value(tool, "root") && rmi_path_status(cli_operand(tool, 0), true, &input) == RM_OK &&
        input.kind == RMI_FILE_FOLDER)
        return cli_misuse(tool, "--root is for an archive; name the subfolder itself");
    if (cli_check_pack_name(tool, output) != RM_OK || check_not_mounted(tool, output) != RM_OK ||
        !rm_mount_path(rm, cli_operand(tool, 0), &mount).bits || rm_package_ex(rm, name, output, &desc) != RM_OK)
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
    .options = {{"output", 'o', "FILE", "the pack to write", true},
                {"force", 'f', NULL, "even if FILE is part of the input"},
                {"dot-files", 0, NULL, "let manifests name files that start with a dot, such as .env"},
                CLI_TRUSTED_OPTION,
                CLI_ARCHIVE_OPTIONS,
                CLI_WITH_OPTION,
                CLI_REPOSITORY_OPTIONS},
    .run = run,
};
