/* What the catalog's commands share: the mounts that their options name, and their reports. */
#include "cli/content.h"

/* Without the newest index, the cached one still serves. */
static rm_result mount_repository(cli *tool, rm_manager *rm)
{
    rm_repository_desc desc = {.url = cli_value(tool, "repository"),
                               .cache_dir = cli_value(tool, "cache"),
                               .offline = cli_value(tool, "offline") != NULL};
    if (!desc.url && !desc.cache_dir && !desc.offline)
        return RM_OK;
    if (!desc.url || !desc.cache_dir)
        return cli_misuse(tool, "a repository needs both --repository URL and --cache FOLDER");
    rm_mount mount = rm_mount_repository(rm, &desc);
    if (!mount.bits)
        return rm_last_result();
    if (!desc.offline && rm_refresh_repository(rm, mount, RM_FOREVER) != RM_OK)
        cli_problem(tool, desc.url, rm_last_result(), rm_last_message());
    return RM_OK;
}

rm_result cli_with_content(cli *tool, rm_result (*work)(cli *tool, rm_manager *rm))
{
    const char *user = cli_value(tool, "user");
    rm_manager *rm = !user || cli_check_folder(tool, user) == RM_OK ? cli_manager(tool) : NULL;
    if (!rm)
        return rm_last_result();
    rm_result result = mount_repository(tool, rm);
    const char *path;
    for (size_t i = 0; result == RM_OK && (path = cli_value_at(tool, "with", i)) != NULL; i++)
        result = rm_mount_path(rm, path, NULL).bits ? RM_OK : rm_last_result();
    return cli_close_manager(rm, result == RM_OK ? work(tool, rm) : result);
}

static void report_file(const char *name, rm_install_action action, void *user)
{
    cli *tool = user;
    const char *done = action == RM_INSTALL_WRITTEN   ? "written"
                       : action == RM_INSTALL_REMOVED ? "removed"
                                                      : "unchanged";
    cli_say(tool, "%-9s  %s", done, name);
    rmi_json_object(&tool->json, NULL);
    rmi_json_string(&tool->json, "name", name);
    rmi_json_string(&tool->json, "action", done);
    rmi_json_end(&tool->json);
}

rm_install_desc cli_install_desc(cli *tool)
{
    return (rm_install_desc){.folder = cli_value(tool, "user"),
                             .force = cli_value(tool, "force") != NULL,
                             .on_file = report_file,
                             .user = tool};
}
