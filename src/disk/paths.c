/* Turns names into paths inside one folder on disk. */
#include "disk/paths.h"

#include "base/assert.h"
#include "base/hash.h"
#include "base/os/spelling.h"
#include "base/text.h"

#include <string.h>

/* ---- Spellings ---- */

/* The key of an entry in any letter case. The entry "" marks a folder that has been listed. */
static uint64_t key_of_entry(const char *parent, const char *entry)
{
    uint64_t key = rmi_hash_bytes(parent, strlen(parent));
    for (; *entry; entry++)
        key = rmi_mix(key + (unsigned char)rmi_lower(*entry));
    return key;
}

/* The entry's first spelling, which is this one unless there was another. NULL without memory. */
static const char *remember_spelling(rmi_folder *folder, const char *parent, const char *entry)
{
    uint64_t key = key_of_entry(parent, entry);
    char *known = rmi_map_get(&folder->spellings, key);
    if (known)
        return rmi_compare_folded(known, entry) == 0 ? known : entry; /* or else two keys collide */
    known = rmi_copy_string(&folder->allocator, entry);
    if (known && rmi_map_put(&folder->allocator, &folder->spellings, key, known))
        return known;
    rmi_free_string(&folder->allocator, known);
    return NULL;
}

static rm_result list_once(rmi_folder *folder, const char *parent)
{
    if (rmi_map_get(&folder->spellings, key_of_entry(parent, "")))
        return RM_OK;
    rmi_folder_reader reader;
    rm_result result = rmi_folder_reader_open(&reader, parent);
    if (result == RM_OK) {
        while (result == RM_OK && rmi_folder_reader_next(&reader, &result))
            result = remember_spelling(folder, parent, reader.name) ? RM_OK : RM_ERR_NO_MEMORY;
        rmi_folder_reader_close(&reader);
    }
    if (result != RM_OK && result != RM_ERR_NOT_FOUND)
        return result;
    return remember_spelling(folder, parent, "") ? RM_OK : RM_ERR_NO_MEMORY;
}

void rmi_folder_free(rmi_folder *folder)
{
    for (size_t i = 0; i < folder->spellings.capacity; i++)
        rmi_free_string(&folder->allocator, folder->spellings.entries[i].value);
    rmi_map_free(&folder->allocator, &folder->spellings);
}

/* ---- Paths ---- */

/* Looks for the last part of a path in any letter case, and corrects its spelling. status->kind is 0 if it is absent.
 */
static rm_result find_last_part(rmi_folder *folder, char *path, char *part, rmi_file_status *status)
{
    rm_result result = rmi_path_status(path, false, status);
    if (result == RM_OK)
        rmi_spell_as_on_disk(path, part);
    if (result != RM_ERR_NOT_FOUND)
        return result;

    RMI_ASSERT(part[-1] == '/');
    part[-1] = '\0';
    const char *parent = *path ? path : "/";
    const char *spelling = list_once(folder, parent) == RM_OK ? remember_spelling(folder, parent, part) : NULL;
    part[-1] = '/';
    if (!spelling)
        return rm_last_result();

    if (strcmp(spelling, part) != 0) {
        memcpy(part, spelling, strlen(part));
        result = rmi_path_status(path, false, status);
    }
    if (result == RM_ERR_NOT_FOUND)
        *status = (rmi_file_status){0};
    return result == RM_ERR_NOT_FOUND ? RM_OK : result;
}

static rm_result refuse_link(const char *path, const char *folder)
{
    return rm_fail(RM_ERR_NAME, "\"%s\" is a link, which could lead out of \"%s\"", path, folder);
}

rm_result rmi_folder_locate(rmi_folder *folder, const char *name, char path[RMI_PATH_SIZE], bool *exists)
{
    RMI_ASSERT(*folder->path);
    *exists = false;
    rm_result result = rmi_join_path(path, folder->path, name);
    if (result != RM_OK)
        return result;
    rmi_file_status status;
    char *part = path + strlen(path) - strlen(name);
    for (char *slash; (slash = strchr(part, '/')) != NULL; part = slash + 1) {
        *slash = '\0';
        result = find_last_part(folder, path, part, &status);
        if (result != RM_OK)
            return result;
        if (status.kind == RMI_FILE_LINK)
            return refuse_link(path, folder->path);
        if (status.kind && status.kind != RMI_FILE_FOLDER)
            return rm_fail(RM_ERR_EXISTS, "\"%s\" is a file, where \"%s\" needs a folder", path, name);
        *slash = '/';
    }
    result = find_last_part(folder, path, part, &status);
    if (result != RM_OK)
        return result;
    if (status.kind && status.kind != RMI_FILE_REGULAR)
        return rm_fail(RM_ERR_EXISTS, "\"%s\" is in the way: it is a folder, a link or a device", path);
    *exists = status.kind == RMI_FILE_REGULAR;
    return RM_OK;
}

void rmi_folder_prune(char *path, const char *name)
{
    for (const char *c = strchr(name, '/'); c; c = strchr(c + 1, '/')) {
        *strrchr(path, '/') = '\0';
        if (rmi_remove_empty_folder(path) != RM_OK)
            return;
    }
}

rm_result rmi_folder_remove(rmi_folder *folder, const char *name)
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

rm_result rmi_make_own_folder(const char *folder, const char *entry, char path[RMI_PATH_SIZE])
{
    rmi_file_status status;
    rm_result result = rmi_join_path(path, folder, RMI_OWN_FOLDER);
    if (result == RM_OK)
        result = rmi_path_status(path, false, &status);
    if (result == RM_OK && status.kind == RMI_FILE_LINK)
        return refuse_link(path, folder);
    if (result == RM_OK || result == RM_ERR_NOT_FOUND)
        result = rmi_make_folders(path);
    return result == RM_OK ? rmi_join_path(path, path, entry) : result;
}
