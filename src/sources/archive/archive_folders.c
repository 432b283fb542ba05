/* Builds and searches the tree of an archive's folders. */
#include "sources/archive/archive_folders.h"

#include "base/assert.h"
#include "base/os/thread.h"
#include "base/text.h"
#include "sources/archive/archive_name.h"

#include <string.h>

const rmi_archive_folder *rmi_archive_folders_find(const rmi_archive_folders *folders, const char *path, size_t length)
{
    if (length == 0)
        return folders->list.items;
    if (length > RM_MAX_NAME)
        return NULL;
    uintptr_t number = (uintptr_t)rmi_map_get(&folders->by_path, rmi_archive_hash_name(path, length, folders->seed));
    const rmi_archive_folder *folder = number ? &folders->list.items[number - 1] : NULL;
    return folder && folder->length == length && rmi_compare_folded_n(folder->path, path, length) == 0 ? folder : NULL;
}

static bool push(rmi_archive_folders *folders, const rm_allocator *allocator, const char *path, size_t length)
{
    rmi_archive_folder folder = {path, (uint32_t)length, RMI_NO_ITEM, RMI_NO_ITEM, RMI_NO_ITEM, RMI_NO_ITEM};
    if (!RMI_RESERVE(allocator, &folders->list, folders->list.count + 1))
        return false;
    RMI_ASSERT(folders->list.items);
    folders->list.items[folders->list.count++] = folder;
    return true;
}

rm_result rmi_archive_folders_start(rmi_archive_folders *folders, const rm_allocator *allocator, uint32_t entry_count)
{
    folders->seed = rmi_mix(rmi_now_us() ^ (uintptr_t)folders);
    return RMI_RESERVE(allocator, &folders->next_file, entry_count) && push(folders, allocator, "", 0)
               ? RM_OK
               : RM_ERR_NO_MEMORY;
}

static size_t parent_length(const char *path, size_t length)
{
    while (length > 0 && path[--length] != '/') {
    }
    return length;
}

static bool is_canonical(const char *path, size_t length)
{
    char canonical[RM_MAX_NAME + 1];
    memcpy(canonical, path, length);
    canonical[length] = '\0';
    return rm_normalize_name(canonical, canonical) == RM_OK && strlen(canonical) == length &&
           memcmp(canonical, path, length) == 0;
}

/* Makes a folder, and those above it that are missing, and leaves it in folders->last. RM_ERR_NAME for a bad path. */
static rm_result go_to(rmi_archive_folders *folders, const rm_allocator *allocator, const char *path, size_t length)
{
    size_t known = length;
    const rmi_archive_folder *nearest;
    while (!(nearest = rmi_archive_folders_find(folders, path, known)))
        known = parent_length(path, known);
    folders->last = (uint32_t)(nearest - folders->list.items);
    if (known < length && !is_canonical(path, length))
        return RM_ERR_NAME;
    while (known < length) {
        const char *slash = memchr(path + known + 1, '/', length - known - 1);
        known = slash ? (size_t)(slash - path) : length;
        uint32_t index = (uint32_t)folders->list.count;
        void *number = (void *)((uintptr_t)index + 1); /* NOLINT(*-int-to-ptr) */
        if (!push(folders, allocator, path, known) ||
            !rmi_map_put(allocator, &folders->by_path, rmi_archive_hash_name(path, known, folders->seed), number))
            return RM_ERR_NO_MEMORY;
        folders->list.items[index].next_folder = folders->list.items[folders->last].first_folder;
        folders->list.items[folders->last].first_folder = index;
        folders->last = index;
    }
    return RM_OK;
}

rm_result rmi_archive_folders_add_file(rmi_archive_folders *folders, const rm_allocator *allocator, const char *name,
                                       uint32_t number)
{
    RMI_ASSERT(number < folders->next_file.capacity);
    const char *slash = strrchr(name, '/');
    size_t length = slash ? (size_t)(slash - name) : 0;
    rmi_archive_folder *folder = &folders->list.items[folders->last];
    if (folder->length != length || memcmp(folder->path, name, length) != 0) {
        rm_result result = go_to(folders, allocator, name, length);
        if (result != RM_OK)
            return result == RM_ERR_NAME ? RM_OK : result;
        folder = &folders->list.items[folders->last];
    }
    folders->next_file.items[number] = RMI_NO_ITEM;
    *(folder->last_file == RMI_NO_ITEM ? &folder->first_file : &folders->next_file.items[folder->last_file]) = number;
    folder->last_file = number;
    return RM_OK;
}

rm_result rmi_archive_folders_add(rmi_archive_folders *folders, const rm_allocator *allocator, const char *name)
{
    rm_result result = go_to(folders, allocator, name, strlen(name));
    return result == RM_ERR_NAME ? RM_OK : result;
}

void rmi_archive_folders_free(rmi_archive_folders *folders, const rm_allocator *allocator)
{
    RMI_ARRAY_FREE(allocator, &folders->list);
    RMI_ARRAY_FREE(allocator, &folders->next_file);
    rmi_map_free(allocator, &folders->by_path);
}
