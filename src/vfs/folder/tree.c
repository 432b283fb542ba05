/* A tree of files on disk: its root, and paths under it. */
#include "vfs/folder/tree.h"

#include "base/compose.h"
#include "base/text.h"

#include <string.h>

rm_result rmi_tree_init(rmi_tree *tree, const rm_allocator *allocator, const char *path, bool trusted)
{
    char root[RMI_PATH_SIZE];
    rmi_file_status status;
    rm_result result = rmi_absolute_path(path, root);
    if (result == RM_OK)
        result = rmi_path_status(root, true, &status);
    if (result != RM_OK)
        return result;
    if (status.kind != RMI_FILE_FOLDER)
        return rm_fail(RM_ERR_IO, "it is not a folder; for an archive, call rm_mount_zip or rm_mount_pack");

    size_t length = strlen(root);
    while (length > 1 && root[length - 1] == '/' && root[length - 2] != ':')
        root[--length] = '\0';
    *tree = (rmi_tree){.root = rmi_copy_string(allocator, root), .root_length = length, .trusted = trusted};
    if (!tree->root)
        return RM_ERR_NO_MEMORY;
    rmi_listings_init(&tree->listings, allocator, tree->root);
    return RM_OK;
}

void rmi_tree_destroy(rmi_tree *tree)
{
    rmi_listings_destroy(&tree->listings);
    rmi_free_string(tree->listings.allocator, tree->root);
}

void rmi_tree_path_start(rmi_tree_path *path, const rmi_tree *tree)
{
    memcpy(path->chars, tree->root, tree->root_length + 1);
    path->length = tree->root_length;
    path->name_start = tree->root_length + (tree->root[tree->root_length - 1] != '/');
}

bool rmi_tree_path_push(rmi_tree_path *path, const char *entry)
{
    size_t length = strlen(entry);
    if (path->length + 1 + length >= RMI_PATH_SIZE)
        return false;
    if (path->chars[path->length - 1] != '/')
        path->chars[path->length++] = '/';
    memcpy(path->chars + path->length, entry, length + 1);
    path->length += length;
    return true;
}

void rmi_tree_path_pop(rmi_tree_path *path, size_t length)
{
    path->length = length;
    path->chars[length] = '\0';
}

const char *rmi_tree_path_name(const rmi_tree_path *path)
{
    return path->length > path->name_start ? path->chars + path->name_start : "";
}

rm_result rmi_follow_status(const char *path, rmi_file_status *status, bool *is_link)
{
    rm_result result = rmi_path_status(path, false, status);
    *is_link = result == RM_OK && status->kind == RMI_FILE_LINK;
    return *is_link ? rmi_path_status(path, true, status) : result;
}

rm_result rmi_tree_contains(const rmi_tree *tree, const char *path, bool *inside)
{
    char root[RMI_PATH_SIZE], real[RMI_PATH_SIZE];
    rm_result result = rmi_real_path(tree->root, root);
    if (result == RM_OK)
        result = rmi_real_path(path, real);
    if (result != RM_OK)
        return result;
    size_t length = strlen(root);
    *inside = strncmp(real, root, length) == 0 && (real[length] == '/' || !real[length] || root[length - 1] == '/');
    return RM_OK;
}

rm_result rmi_tree_allows(const rmi_tree *tree, const char *path, bool *allowed)
{
    *allowed = tree->trusted;
    return tree->trusted ? RM_OK : rmi_tree_contains(tree, path, allowed);
}

bool rmi_leads_into(const char *name, const char *folder)
{
    if (strlen(name) > RM_MAX_NAME)
        return false;
    if (!folder[0] || !name[0])
        return true;
    char buffer[RM_MAX_NAME + 1];
    name = rmi_composed(name, buffer);
    return rmi_starts_with(name, folder) || (rmi_starts_with(folder, name) && folder[strlen(name)] == '/');
}
