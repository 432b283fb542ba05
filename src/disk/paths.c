/* Finding and removing names in a folder on disk, in any letter case and through no link. */
#include "disk/paths.h"

#include <string.h>

static bool take_spelling(const char *name, rmi_file_kind kind, void *wanted)
{
    (void)kind;
    if (rmi_compare_folded(name, wanted) != 0)
        return true;
    memcpy(wanted, name, strlen(name));
    return false;
}

/* What has the last part of a path, in any letter case, which the path then takes. RM_ERR_NOT_FOUND if nothing has. */
static rm_result find_last_part(char *path, rmi_file_status *status)
{
    rm_result result = rmi_path_status(path, false, status);
    if (result != RM_ERR_NOT_FOUND)
        return result;
    char *slash = strrchr(path, '/');
    *slash = '\0';
    result = rmi_list_folder(path, take_spelling, slash + 1);
    *slash = '/';
    return result == RM_OK ? rmi_path_status(path, false, status) : result;
}

rm_result rmi_folder_follow(const char *folder, const char *name, char path[RMI_PATH_SIZE])
{
    rm_result result = rmi_join_path(path, folder, name);
    char *slash = result == RM_OK ? strchr(path + strlen(path) - strlen(name), '/') : NULL;
    for (; slash && result == RM_OK; slash = strchr(slash + 1, '/')) {
        rmi_file_status status;
        *slash = '\0';
        result = find_last_part(path, &status);
        if (result == RM_OK && status.kind == RMI_FILE_LINK)
            result = rm_fail(RM_ERR_NAME, "\"%s\" is a link, which could lead out of \"%s\"", path, folder);
        else if (result == RM_OK && status.kind != RMI_FILE_FOLDER)
            result = rm_fail(RM_ERR_EXISTS, "\"%s\" is a file, where \"%s\" needs a folder", path, name);
        *slash = '/';
    }
    return result;
}

rm_result rmi_folder_locate(const char *folder, const char *name, char path[RMI_PATH_SIZE], bool *exists)
{
    rmi_file_status status = {0};
    rm_result result = rmi_folder_follow(folder, name, path);
    if (result == RM_OK)
        result = find_last_part(path, &status);
    *exists = result == RM_OK;
    if (*exists && status.kind != RMI_FILE_REGULAR)
        return rm_fail(RM_ERR_EXISTS, "\"%s\" is in the way: it is a folder, a link or a device", path);
    return result == RM_ERR_NOT_FOUND ? RM_OK : result;
}

void rmi_folder_prune(char *path, const char *name)
{
    for (const char *c = strchr(name, '/'); c; c = strchr(c + 1, '/')) {
        *strrchr(path, '/') = '\0';
        if (rmi_remove_empty_folder(path) != RM_OK)
            return;
    }
}

rm_result rmi_folder_remove(const char *folder, const char *name)
{
    char path[RMI_PATH_SIZE];
    bool exists;
    rm_result result = rmi_folder_locate(folder, name, path, &exists);
    if (result == RM_OK && exists)
        result = rmi_remove_file(path);
    if (result == RM_OK)
        rmi_folder_prune(path, name);
    return result;
}
