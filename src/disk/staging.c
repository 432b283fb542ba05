/* Adds several files to a folder as one change. */
#include "disk/staging.h"

#include "base/assert.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/os/thread.h"
#include "base/text.h"
#include "disk/portable.h"

#include <string.h>

#define TEMPORARY_PREFIX "aside-"
#define BACKUP ".old"

/* ---- The temporary folder ---- */

static bool remove_file_in(const char *name, rmi_file_kind kind, void *folder)
{
    char path[RMI_PATH_SIZE];
    if (kind == RMI_FILE_REGULAR && rmi_join_path(path, folder, name) == RM_OK)
        rmi_remove_file(path);
    return true;
}

static void remove_temporary_folder(char *path)
{
    rmi_list_folder(path, remove_file_in, path);
    rmi_remove_empty_folder(path);
}

static bool remove_if_temporary(const char *name, rmi_file_kind kind, void *own_folder)
{
    char path[RMI_PATH_SIZE];
    if (kind == RMI_FILE_FOLDER && rmi_starts_with(name, TEMPORARY_PREFIX) &&
        rmi_join_path(path, own_folder, name) == RM_OK)
        remove_temporary_folder(path);
    return true;
}

void rmi_remove_abandoned_staging(const char *folder)
{
    char own_folder[RMI_PATH_SIZE];
    if (rmi_join_path(own_folder, folder, RMI_OWN_FOLDER) == RM_OK)
        rmi_list_folder(own_folder, remove_if_temporary, own_folder);
}

static rm_result make_temporary_folder(rmi_staging *staging)
{
    char name[64];
    snprintf(name, sizeof name, TEMPORARY_PREFIX "%llx-%llx", (unsigned long long)rmi_now_us(),
             (unsigned long long)rmi_thread_id());
    rm_result result = rmi_make_own_folder(staging->folder->path, name, staging->temporary);
    if (result == RM_OK)
        result = rmi_make_folders(staging->temporary);
    if (result != RM_OK)
        *staging->temporary = '\0';
    return result;
}

/* Where a staged file waits or, with the suffix BACKUP, a copy of the file that it replaces. */
static rm_result temporary_path(const rmi_staging *staging, size_t index, const char *suffix, char path[RMI_PATH_SIZE])
{
    char name[32];
    snprintf(name, sizeof name, "%zu%s", index, suffix);
    return rmi_join_path(path, staging->temporary, name);
}

/* Writes a temporary file for the entry that is being added. */
static rm_result write_temporary(rmi_staging *staging, rmi_content content, const char *suffix, uint64_t *hash)
{
    char path[RMI_PATH_SIZE];
    rm_result result = *staging->temporary ? RM_OK : make_temporary_folder(staging);
    if (result == RM_OK)
        result = temporary_path(staging, staging->files.count, suffix, path);
    return result == RM_OK ? rmi_content_copy(content, path, hash) : result;
}

/* ---- Staging ---- */

/* A file that is to be replaced is backed up by a copy, since moving it away would leave a moment with no file. */
static rm_result compare_with_old(rmi_staging *staging, const char *path, rmi_content content, bool may_replace,
                                  rmi_staged_file *staged)
{
    rmi_file file;
    rmi_file_status status;
    rm_result result = rmi_file_open(path, &file, &status);
    if (result != RM_OK)
        return result;
    rmi_content old = rmi_content_of_file(&file, status.size);
    bool equal;
    uint64_t old_hash;
    result = rmi_content_compare(content, old, &equal, &staged->hash);
    staged->change = equal ? RMI_STAGED_UNCHANGED : RMI_STAGED_REPLACED;
    if (result == RM_OK && !equal)
        result = may_replace ? write_temporary(staging, old, BACKUP, &old_hash)
                             : rm_fail(RM_ERR_EXISTS, "\"%s\" is there already, with other content", path);
    rmi_file_close(file);
    return result;
}

static bool is_own(const char *name)
{
    return rmi_starts_with(name, RMI_OWN_FOLDER);
}

static bool ends_with_own_file(const rmi_staging *staging)
{
    return staging->files.count > 0 && is_own(staging->files.items[staging->files.count - 1].name);
}

static rm_result stage(rmi_staging *staging, const char *name, rmi_content content, bool may_replace)
{
    RMI_ASSERT(!ends_with_own_file(staging));
    const rm_allocator *allocator = &staging->folder->allocator;
    char path[RMI_PATH_SIZE];
    rmi_staged_file staged = {.change = RMI_STAGED_NEW};
    bool exists;
    rm_result result = rmi_folder_locate(staging->folder, name, path, &exists);
    if (result == RM_OK && exists)
        result = compare_with_old(staging, path, content, may_replace, &staged);
    if (result == RM_OK && staged.change != RMI_STAGED_UNCHANGED)
        result = write_temporary(staging, content, "", &staged.hash);
    if (result != RM_OK)
        return result;
    staged.name = rmi_copy_string(allocator, path + strlen(path) - strlen(name));
    if (staged.name && RMI_PUSH(allocator, &staging->files, staged))
        return RM_OK;
    rmi_free_string(allocator, staged.name);
    return RM_ERR_NO_MEMORY;
}

rm_result rmi_staging_add(rmi_staging *staging, const char *name, rmi_content content, bool may_replace)
{
    if (is_own(name))
        return rm_fail(RM_ERR_NAME, "\"%s\": names that start with " RMI_OWN_FOLDER " are the library's own", name);
    rm_result result = rmi_check_name_stays_inside(name);
    return result == RM_OK ? stage(staging, name, content, may_replace) : result;
}

rm_result rmi_staging_add_own(rmi_staging *staging, const char *name, rmi_content content)
{
    RMI_ASSERT(is_own(name));
    return stage(staging, name, content, true);
}

/* ---- Committing ---- */

/* The index of the file that a step of the commit renames. */
static size_t file_of_step(const rmi_staging *staging, size_t step)
{
    if (!ends_with_own_file(staging))
        return step;
    return step == 0 ? staging->files.count - 1 : step - 1;
}

/* The name is located again, since an earlier step may have put a file where this one needs a folder. */
static rm_result rename_into_place(const rmi_staging *staging, size_t index, const char *suffix)
{
    char from[RMI_PATH_SIZE], to[RMI_PATH_SIZE];
    bool exists;
    rm_result result = rmi_folder_locate(staging->folder, staging->files.items[index].name, to, &exists);
    if (result == RM_OK)
        result = rmi_make_folders_above(to);
    if (result == RM_OK)
        result = temporary_path(staging, index, suffix, from);
    return result == RM_OK ? rmi_rename_file(from, to) : result;
}

/* Flushes each folder from a file's own up to the top one, since any of them may be new. */
static void flush_folders_of(const rmi_staging *staging, const char *name, rmi_map *flushed)
{
    char path[RMI_PATH_SIZE];
    if (rmi_join_path(path, staging->folder->path, name) != RM_OK)
        return;
    for (size_t length = strlen(name); length > 0;) {
        char *slash = strrchr(path, '/');
        size_t cut = strlen(slash);
        length = cut < length ? length - cut : 0;
        *slash = '\0';
        uint64_t key = rmi_hash_bytes(name, length);
        if (rmi_map_get(flushed, key))
            return;
        (void)rmi_map_put(&staging->folder->allocator, flushed, key, flushed); /* or it is flushed again */
        (void)rmi_flush_folder(length > 0 ? path : staging->folder->path);
    }
}

/* Until its folder is flushed, a power cut can undo a rename. A failure here is not the commit's, since every file is
 * in place and whole. */
static void flush_folders(const rmi_staging *staging)
{
    rmi_map flushed = {0};
    for (size_t i = 0; i < staging->files.count; i++)
        if (staging->files.items[i].change != RMI_STAGED_UNCHANGED)
            flush_folders_of(staging, staging->files.items[i].name, &flushed);
    rmi_map_free(&staging->folder->allocator, &flushed);
}

/* Takes back the first `done` steps, last first. It stops at one that can't be taken back, since that file needs those
 * before it. */
static bool undo(const rmi_staging *staging, size_t done)
{
    const rmi_staged_file *failed = &staging->files.items[file_of_step(staging, done)];
    if (failed->change == RMI_STAGED_NEW)
        rmi_folder_remove(staging->folder, failed->name); /* for the folders that were made for it */
    rm_result result = RM_OK;
    while (result == RM_OK && done-- > 0) {
        size_t index = file_of_step(staging, done);
        const rmi_staged_file *file = &staging->files.items[index];
        if (file->change == RMI_STAGED_REPLACED)
            result = rename_into_place(staging, index, BACKUP);
        else if (file->change == RMI_STAGED_NEW)
            result = rmi_folder_remove(staging->folder, file->name);
    }
    return result == RM_OK;
}

rm_result rmi_staging_commit(rmi_staging *staging)
{
    rm_result result = RM_OK;
    size_t done = 0;
    for (; done < staging->files.count; done++) {
        size_t index = file_of_step(staging, done);
        if (staging->files.items[index].change != RMI_STAGED_UNCHANGED)
            result = rename_into_place(staging, index, "");
        if (result != RM_OK)
            break;
    }
    if (result == RM_OK) {
        flush_folders(staging);
        return RM_OK;
    }

    rmi_kept_error error;
    rmi_keep_error(&error);
    bool undone = undo(staging, done);
    rmi_restore_error(&error);
    return undone ? result : rm_fail(result, "%s; some files are in place already", rm_last_message());
}

void rmi_staging_clear(rmi_staging *staging)
{
    if (!*staging->temporary)
        return;
    rmi_kept_error error;
    rmi_keep_error(&error);
    remove_temporary_folder(staging->temporary);
    *staging->temporary = '\0';
    rmi_restore_error(&error);
}

void rmi_staging_free(rmi_staging *staging)
{
    rmi_staging_clear(staging);
    for (size_t i = 0; i < staging->files.count; i++)
        rmi_free_string(&staging->folder->allocator, staging->files.items[i].name);
    RMI_ARRAY_FREE(&staging->folder->allocator, &staging->files);
}
