/* What the catalog's commands share: the mounts that their options name. */
#include "cli/content.h"

#include "base/os/file.h"

#define POLL_US 50000

/* Waits in short steps, so that a signal is noticed. If the index can't be fetched, the cached one still serves. */
static rm_result refresh_index(cli *tool, rm_manager *rm, rm_mount mount, const char *url)
{
    rm_result result;
    while ((result = rm_refresh_repository(rm, mount, POLL_US)) == RM_ERR_TIMEOUT)
        if (cli_progress(tool, 0, 0) != RM_OK)
            return rm_last_result();
    if (result != RM_OK)
        cli_problem(tool, url, result, rm_last_message());
    return RM_OK;
}

static rm_result mount_with_key(cli *tool, rm_manager *rm, const char *public_key)
{
    rm_repository_desc desc = {.url = cli_value(tool, "repository"),
                               .cache_dir = cli_value(tool, "cache"),
                               .offline = cli_flag(tool, "offline"),
                               .allow_http = cli_flag(tool, "allow-http"),
                               .public_key = public_key};
    if (!desc.url && !desc.cache_dir && !desc.offline && !public_key)
        return RM_OK;
    if (!desc.url || !desc.cache_dir)
        return cli_misuse(tool, "a repository needs both --repository URL and --cache FOLDER");
    rm_mount mount = rm_mount_repository(rm, &desc);
    if (!mount.bits)
        return rm_last_result();
    return desc.offline ? RM_OK : refresh_index(tool, rm, mount, desc.url);
}

static rm_result mount_repository(cli *tool, rm_manager *rm)
{
    char *key = NULL;
    size_t size = 0;
    const char *path = cli_value(tool, "public-key");
    if (path && rmi_read_whole_file(&tool->allocator, path, CLI_LARGEST_KEY_FILE, &key, &size) != RM_OK)
        return rm_last_result();
    rm_result result = mount_with_key(tool, rm, key);
    rmi_free(&tool->allocator, key, size + 1);
    return result;
}

rm_result cli_with_content(cli *tool, rm_result (*work)(cli *tool, rm_manager *rm))
{
    const char *user = cli_value(tool, "user");
    rm_manager *rm = !user || cli_check_folder(tool, user) == RM_OK ? cli_manager(tool) : NULL;
    if (!rm)
        return rm_last_result();
    rm_result result = mount_repository(tool, rm);
    rm_mount_desc mount = {.trusted = cli_flag(tool, "trusted")};
    const char *path;
    for (size_t i = 0; result == RM_OK && (path = cli_value_at(tool, "with", i)) != NULL; i++)
        result = rm_mount_path(rm, path, &mount).bits ? RM_OK : rm_last_result();
    return cli_close_manager(rm, result == RM_OK ? work(tool, rm) : result);
}

bool cli_catalog_progress(uint64_t done, uint64_t total, void *tool)
{
    return cli_progress(tool, done, total) == RM_OK;
}
