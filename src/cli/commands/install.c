/* resmgr install and uninstall: put resources into the user's folder, and take them out. */
#include "cli/content.h"

static void report_file(const char *name, rm_install_action action, void *user)
{
    static const char *const actions[] = {[RM_INSTALL_WRITTEN] = "written",
                                          [RM_INSTALL_UNCHANGED] = "unchanged",
                                          [RM_INSTALL_REMOVED] = "removed",
                                          [RM_INSTALL_KEPT] = "kept"};
    cli *tool = user;
    cli_say(tool, "%-9s  %s", actions[action], name);
    rmi_json_object(&tool->json, NULL);
    rmi_json_string(&tool->json, "name", name);
    rmi_json_string(&tool->json, "action", actions[action]);
    rmi_json_end(&tool->json);
}

static rm_install_desc shared_options(cli *tool)
{
    return (rm_install_desc){.folder = cli_value(tool, "user"),
                             .force = cli_flag(tool, "force"),
                             .on_file = report_file,
                             .progress = cli_catalog_progress,
                             .user = tool};
}

static rm_result install(cli *tool, rm_manager *rm)
{
    rm_install_desc desc = shared_options(tool);
    desc.trusted = cli_flag(tool, "trusted");
    desc.encoding = cli_value(tool, "encoding");
    if (cli_number(tool, "max-bytes", 1, INT64_MAX, &desc.max_bytes) != RM_OK)
        return rm_last_result();
    const char *what = cli_operand(tool, 0);
    rmi_json_array(&tool->json, "files");
    rm_result result = cli_value(tool, "repository") ? rm_install(rm, what, &desc) : rm_install_file(rm, what, &desc);
    rmi_json_end(&tool->json);
    if (result == RM_ERR_EXISTS)
        return rm_fail(result, "%s; --force replaces a file", rm_last_message());
    if (result == RM_ERR_DEPENDENCY && !cli_value(tool, "with"))
        return rm_fail(result, "%s; if the game has it, name the game's files with --with", rm_last_message());
    return result;
}

static rm_result run_install(cli *tool)
{
    return cli_with_content(tool, install);
}

const cli_command cli_install = {
    .name = "install",
    .operands = "FILE_OR_NAME",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Put a manifest, a package or a download into its place in the user's folder",
    .details = "The operand is a manifest, folder, pack or zip on disk or, with --repository, a name there.\n"
               "What it needs comes too, and either all is installed or nothing.",
    .options = {{"user", 'u', "FOLDER", "the user's folder", true},
                {"force", 'f', NULL, "replace files that differ, and do without missing ones"},
                {"max-bytes", 0, "N", "the most that the files may add up to; the default is 16 GiB"},
                {"trusted", 0, NULL,
                 "the source is your own: a manifest may take any file near it, and links may leave"},
                {"encoding", 0, "NAME", "of a zip's names that are not UTF-8, such as CP932"},
                CLI_WITH_OPTION,
                CLI_REPOSITORY_OPTIONS},
    .run = run_install,
};

static rm_result uninstall(cli *tool, rm_manager *rm)
{
    rm_install_desc desc = shared_options(tool);
    rmi_json_array(&tool->json, "files");
    rm_result result = rm_uninstall(rm, cli_operand(tool, 0), &desc);
    rmi_json_end(&tool->json);
    return result;
}

static rm_result run_uninstall(cli *tool)
{
    return cli_with_content(tool, uninstall);
}

const cli_command cli_uninstall = {
    .name = "uninstall",
    .operands = "NAME",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Remove a resource from the user's folder, with what came only for its sake",
    .details = "A file that came with it, and that you have changed since, is kept.",
    .options = {{"user", 'u', "FOLDER", "the user's folder", true},
                {"force", 'f', NULL, "even if another resource needs it, or cannot be read"}},
    .run = run_uninstall,
};
