/* Adds files to a folder as one change: they are written aside, then renamed into place. */
#include "disk/paths.h"

#include <resmgr/stream.h>

#include "base/error.h"
#include "base/os/thread.h"
#include "types/manifest/manifest.h"

#include <string.h>

#define BLOCK 16384
#define ASIDE_PREFIX "aside-"

/* ---- Content ---- */

typedef struct input {
    rmi_content content;
    const rmi_file *file; /* in place of content */
    uint64_t size;
} input;

static input input_of(rmi_content content)
{
    return (input){.content = content, .size = content.stream ? rm_stream_size(content.stream) : content.bytes.size};
}

/* Reads the block at an offset, and stores its size. */
static rm_result read_block(const input *in, uint64_t offset, char block[BLOCK], size_t *size)
{
    *size = in->size - offset < BLOCK ? (size_t)(in->size - offset) : BLOCK;
    if (in->file)
        return rmi_file_read(*in->file, offset, block, *size);
    if (!in->content.stream) {
        memcpy(block, (const char *)in->content.bytes.data + offset, *size);
        return RM_OK;
    }
    rm_result result = rm_stream_seek(in->content.stream, offset);
    return result == RM_OK ? rm_stream_read(in->content.stream, block, *size, size) : result;
}

static rm_result compare(const input *a, const input *b, bool *equal)
{
    char first[BLOCK], second[BLOCK];
    size_t size;
    *equal = a->size == b->size;
    for (uint64_t at = 0; *equal && at < a->size; at += BLOCK) {
        if (read_block(a, at, first, &size) != RM_OK || read_block(b, at, second, &size) != RM_OK)
            return rm_last_result();
        *equal = memcmp(first, second, size) == 0;
    }
    return RM_OK;
}

static rm_result copy(const input *in, const char *path)
{
    rmi_output output;
    rm_result result = rmi_output_open(&output, path);
    if (result != RM_OK)
        return result;
    char block[BLOCK];
    size_t size;
    for (uint64_t at = 0; result == RM_OK && at < in->size; at += BLOCK) {
        result = read_block(in, at, block, &size);
        if (result == RM_OK)
            result = rmi_output_write(&output, at, block, size);
    }
    return rmi_output_finish(&output, result);
}

/* ---- The folder aside ---- */

static bool remove_entry(const char *name, rmi_file_kind kind, void *folder)
{
    char path[RMI_PATH_SIZE];
    if (kind == RMI_FILE_REGULAR && rmi_join_path(path, folder, name) == RM_OK)
        rmi_remove_file(path);
    return true;
}

static void remove_aside(char *path)
{
    rmi_list_folder(path, remove_entry, path);
    rmi_remove_empty_folder(path);
}

static bool remove_if_aside(const char *name, rmi_file_kind kind, void *own_folder)
{
    char path[RMI_PATH_SIZE];
    if (kind == RMI_FILE_FOLDER && strncmp(name, ASIDE_PREFIX, strlen(ASIDE_PREFIX)) == 0 &&
        rmi_join_path(path, own_folder, name) == RM_OK)
        remove_aside(path);
    return true;
}

void rmi_remove_abandoned_asides(const char *lock_path)
{
    char own_folder[RMI_PATH_SIZE];
    snprintf(own_folder, sizeof own_folder, "%.*s", (int)(strrchr(lock_path, '/') - lock_path), lock_path);
    rmi_list_folder(own_folder, remove_if_aside, own_folder);
}

static rm_result make_aside(rmi_staging *staging)
{
    char name[sizeof staging->aside], path[RMI_PATH_SIZE];
    snprintf(name, sizeof name, RMI_OWN_FOLDER "/" ASIDE_PREFIX "%llx-%llx", (unsigned long long)rmi_now_us(),
             (unsigned long long)rmi_thread_id());
    rm_result result = rmi_folder_follow(staging->folder, name, path);
    if (result == RM_OK || result == RM_ERR_NOT_FOUND)
        result = rmi_make_folders(path);
    if (result != RM_OK)
        return result;
    memcpy(staging->aside, path + strlen(path) - strlen(name), strlen(name) + 1);
    return RM_OK;
}

/* Where a staged file waits, or with ".old" the one that it replaces. */
static rm_result path_aside(const rmi_staging *staging, size_t index, const char *suffix, char path[RMI_PATH_SIZE])
{
    char name[sizeof staging->aside + 32];
    snprintf(name, sizeof name, "%s/%zu%s", staging->aside, index, suffix);
    return rmi_join_path(path, staging->folder, name);
}

static rm_result put_aside(rmi_staging *staging, const input *in, const char *suffix)
{
    char path[RMI_PATH_SIZE];
    rm_result result = *staging->aside ? RM_OK : make_aside(staging);
    if (result == RM_OK)
        result = path_aside(staging, staging->files.count, suffix, path);
    return result == RM_OK ? copy(in, path) : result;
}

/* ---- Staging ---- */

rmi_staging rmi_staging_start(rm_manager *rm, const char *folder)
{
    return (rmi_staging){.allocator = rm_get_allocator(rm), .folder = folder};
}

/* Keeps a copy of a file that is to be replaced: moving it away would leave a moment with no file. */
static rm_result meet_old_file(rmi_staging *staging, const char *path, const input *in, bool may_replace,
                               rmi_staged_file *staged)
{
    rmi_file file;
    rmi_file_status status;
    rm_result result = rmi_file_open(path, &file, &status);
    if (result != RM_OK)
        return result;
    input old = {.file = &file, .size = status.size};
    result = compare(in, &old, &staged->unchanged);
    staged->replaces = !staged->unchanged;
    if (result == RM_OK && staged->replaces)
        result = may_replace ? put_aside(staging, &old, ".old")
                             : rm_fail(RM_ERR_EXISTS, "\"%s\" is there already, with other content", path);
    rmi_file_close(file);
    return result;
}

static rm_result stage(rmi_staging *staging, const char *name, rmi_content content, bool may_replace)
{
    char path[RMI_PATH_SIZE];
    input in = input_of(content);
    rmi_staged_file staged = {0};
    bool exists;
    rm_result result = rmi_folder_locate(staging->folder, name, path, &exists);
    if (result == RM_OK && exists)
        result = meet_old_file(staging, path, &in, may_replace, &staged);
    if (result == RM_OK && !staged.unchanged)
        result = put_aside(staging, &in, "");
    if (result != RM_OK)
        return result;
    staged.name = rmi_copy_string(&staging->allocator, path + strlen(path) - strlen(name));
    if (staged.name && RMI_PUSH(&staging->allocator, &staging->files, staged))
        return RM_OK;
    rmi_free_string(&staging->allocator, staged.name);
    return RM_ERR_NO_MEMORY;
}

static bool is_own(const char *name)
{
    return rmi_starts_with(name, RMI_OWN_FOLDER);
}

rm_result rmi_staging_add(rmi_staging *staging, const char *name, rmi_content content, bool may_replace)
{
    if (is_own(name))
        return rm_fail(RM_ERR_NAME, "\"%s\": names that start with " RMI_OWN_FOLDER " are the library's own", name);
    /* Refused everywhere, so that a package which installs on one system installs on all. */
    if (strchr(name, ':') || rmi_has_dots_for_a_part(name))
        return rm_fail(RM_ERR_NAME, "\"%s\" has a colon, or a part of only dots and spaces, which Windows misreads",
                       name);
    return stage(staging, name, content, may_replace);
}

rm_result rmi_staging_add_own(rmi_staging *staging, const char *name, rmi_content content)
{
    return stage(staging, name, content, true);
}

/* The folders are looked up again, since an earlier file may have made one in another letter case. */
static rm_result move_in(const rmi_staging *staging, size_t index, const char *suffix)
{
    char from[RMI_PATH_SIZE], to[RMI_PATH_SIZE];
    rm_result result = rmi_folder_follow(staging->folder, staging->files.items[index].name, to);
    if (result == RM_OK || result == RM_ERR_NOT_FOUND)
        result = rmi_make_folders_above(to);
    if (result == RM_OK)
        result = path_aside(staging, index, suffix, from);
    return result == RM_OK ? rmi_rename_file(from, to) : result;
}

/* Takes back the first count steps, and the folders that the next one may have made. It stops at one that can't be
 * taken back, since that file needs those before it. */
static bool undo(const rmi_staging *staging, size_t first, size_t count)
{
    for (size_t step = count + 1; step-- > 0;) {
        size_t index = (first + step) % staging->files.count;
        const rmi_staged_file *file = &staging->files.items[index];
        rm_result result = RM_OK;
        if (file->replaces && step < count)
            result = move_in(staging, index, ".old");
        else if (!file->replaces && !file->unchanged)
            result = rmi_folder_remove(staging->folder, file->name);
        if (result != RM_OK && step < count)
            return false;
    }
    return true;
}

rm_result rmi_staging_commit(rmi_staging *staging)
{
    size_t count = staging->files.count;
    size_t first = count > 0 && is_own(staging->files.items[count - 1].name) ? count - 1 : 0;
    for (size_t step = 0; step < count; step++) {
        size_t index = (first + step) % count;
        rm_result result = staging->files.items[index].unchanged ? RM_OK : move_in(staging, index, "");
        if (result != RM_OK) {
            rmi_kept_error error;
            rmi_keep_error(&error);
            bool undone = undo(staging, first, step);
            rmi_restore_error(&error);
            return undone ? result : rm_fail(result, "%s; some files are in place already", rm_last_message());
        }
    }
    return RM_OK;
}

void rmi_staging_clear(rmi_staging *staging)
{
    rmi_kept_error error;
    rmi_keep_error(&error);
    char path[RMI_PATH_SIZE];
    if (*staging->aside && rmi_join_path(path, staging->folder, staging->aside) == RM_OK) {
        remove_aside(path);
        rmi_folder_prune(path, staging->aside);
    }
    *staging->aside = '\0';
    rmi_restore_error(&error);
}

void rmi_staging_end(rmi_staging *staging)
{
    rmi_staging_clear(staging);
    for (size_t i = 0; i < staging->files.count; i++)
        rmi_free_string(&staging->allocator, staging->files.items[i].name);
    RMI_ARRAY_FREE(&staging->allocator, &staging->files);
}
