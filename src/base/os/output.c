/* Atomic, durable writes: a temporary file that is flushed and then renamed over the final path. */
#include "base/os/file_shared.h"

#include "base/error.h"
#include "base/map.h"

#include <inttypes.h>
#include <string.h>

#define TEMPORARY_PREFIX ".resmgr-"
#define MOST_SLOTS 1024 /* writers of one path at one time */
#define EMPTY_SLOTS 8   /* the search for abandoned files ends after this many unused slots in a row */

/* A path has a fixed series of temporary names, or slots, so that a later process can find what a killed one left. They
 * are beside the path, so that the rename stays on one file system, and short, so that a long final name still fits. */
static rm_result name_slot(const char *path, uint64_t slot, char out[RMI_PATH_SIZE])
{
    size_t folder_length = rmi_path_folder_length(path);
    uint64_t hash = 0;
    for (const char *c = path + folder_length; *c; c++)
        hash = rmi_mix(hash + (unsigned char)*c);
    int length = snprintf(out, RMI_PATH_SIZE, "%.*s" TEMPORARY_PREFIX "%016" PRIx64 ".tmp", (int)folder_length, path,
                          hash + slot);
    if (length < 0 || length >= RMI_PATH_SIZE)
        return rm_fail(RM_ERR_LIMIT, "cannot write \"%.200s\": the path is too long", path);
    return RM_OK;
}

bool rmi_is_own_entry(const char *name)
{
    if (strncmp(name, TEMPORARY_PREFIX, strlen(TEMPORARY_PREFIX)) == 0)
        return strcmp(strrchr(name, '.'), ".tmp") == 0;
    return strcmp(name, RMI_OWN_FOLDER) == 0;
}

static void remove_abandoned_slots(const char *path)
{
    char temporary[RMI_PATH_SIZE];
    unsigned empty = 0;
    for (uint64_t slot = 0; slot < MOST_SLOTS && empty < EMPTY_SLOTS; slot++) {
        if (name_slot(path, slot, temporary) == RM_OK && rmi_remove_if_abandoned(temporary))
            empty = 0;
        else
            empty++;
    }
}

static rm_result take_a_slot(rmi_output *output)
{
    for (uint64_t slot = 0; slot < MOST_SLOTS; slot++) {
        rm_result result = name_slot(output->path, slot, output->temporary);
        if (result == RM_OK)
            result = rmi_create_temporary(output);
        if (result != RM_ERR_EXISTS)
            return result;
    }
    return rm_fail(RM_ERR_IO, "cannot write \"%s\": no temporary file can be made beside it", output->path);
}

rm_result rmi_output_open(rmi_output *output, const char *path)
{
    output->expendable = output->flush_folder_later = false;
    rm_result result = rmi_join_path(output->path, "", path);
    if (result == RM_OK)
        result = rmi_check_replaceable(path);
    if (result != RM_OK)
        return result;
    remove_abandoned_slots(path);
    return take_a_slot(output);
}

rm_result rmi_output_open_target(rmi_output *output, const char *path)
{
    char target[RMI_PATH_SIZE];
    rm_result result = rmi_check_replaceable(path); /* first, so that the message names the path that the user gave */
    if (result == RM_OK)
        result = rmi_follow_link(path, target);
    return result == RM_OK ? rmi_output_open(output, target) : result;
}

rm_result rmi_output_write(rmi_output *output, uint64_t offset, const void *data, size_t size)
{
    return rmi_file_write(output->file, output->path, offset, data, size);
}

static rm_result flush_folder_of(const char *path)
{
    char folder[RMI_PATH_SIZE];
    size_t length = rmi_path_folder_length(path);
    memcpy(folder, path, length);
    folder[length] = '\0';
    return rmi_flush_folder(length ? folder : ".");
}

rm_result rmi_output_commit(rmi_output *output)
{
    rm_result result = output->expendable ? RM_OK : rmi_file_flush(output->file, output->path);
    if (result == RM_OK)
        result = rmi_rename_temporary(output);
    if (result != RM_OK) {
        rmi_output_abandon(output);
        return result;
    }
    rmi_file_close(output->file);
    /* A failure here is not the commit's: the new file is in place and whole, and the old one is gone. */
    if (!output->expendable && !output->flush_folder_later)
        (void)flush_folder_of(output->path);
    return RM_OK;
}

/* Keeps the old file under a slot's name, where the next writer removes it if this one is killed. */
static bool keep_old_file(const char *path, char backup[RMI_PATH_SIZE])
{
    for (uint64_t slot = 1; slot <= EMPTY_SLOTS / 2; slot++) {
        if (name_slot(path, slot, backup) == RM_OK && rmi_link_file(path, backup))
            return true;
    }
    return false;
}

/* A backup is not locked, so another writer may have removed it and taken its slot. */
static bool is_file(const char *backup, uint64_t identity)
{
    rmi_file_status status;
    return rmi_path_status(backup, false, &status) == RM_OK && status.identity == identity;
}

rm_result rmi_output_commit_or_undo(rmi_output *output)
{
    char backup[RMI_PATH_SIZE];
    rmi_file_status old = {0};
    rm_result found = rmi_path_status(output->path, false, &old);
    bool is_new = found == RM_ERR_NOT_FOUND, has_backup = found == RM_OK && keep_old_file(output->path, backup);
    output->expendable = true; /* so that the commit flushes nothing */
    rm_result result = rmi_output_commit(output);
    bool renamed = result == RM_OK;
    if (renamed)
        result = flush_folder_of(output->path);

    rmi_kept_error cause;
    rmi_keep_error(&cause);
    if (renamed && result != RM_OK) {
        bool undone =
            is_new ? rmi_remove_file(output->path) == RM_OK
                   : has_backup && is_file(backup, old.identity) && rmi_rename_file(backup, output->path) == RM_OK;
        has_backup = has_backup && !undone;
        result = undone ? result : RM_OK;
    }
    if (has_backup && is_file(backup, old.identity))
        (void)rmi_remove_file(backup);
    rmi_restore_error(&cause);
    return result;
}

typedef struct clearing {
    const char *folder;
    bool empty;
} clearing;

static bool clear_entry(const char *name, rmi_file_kind kind, void *context)
{
    clearing *c = context;
    char path[RMI_PATH_SIZE];
    c->empty = kind == RMI_FILE_REGULAR && rmi_is_own_entry(name) && rmi_join_path(path, c->folder, name) == RM_OK;
    if (c->empty) {
        rmi_remove_if_abandoned(path);
        c->empty = rmi_path_status(path, false, &(rmi_file_status){0}) == RM_ERR_NOT_FOUND;
    }
    return c->empty;
}

rm_result rmi_clear_abandoned_outputs(const char *folder, bool *empty)
{
    clearing c = {.folder = folder, .empty = true};
    rm_result result = rmi_list_folder(folder, clear_entry, &c);
    *empty = c.empty;
    return result;
}

/* The file is removed while it is still open, and so marked as in use. Afterwards the name may be another writer's. */
void rmi_output_abandon(rmi_output *output)
{
    rmi_kept_error cause;
    rmi_keep_error(&cause);
    (void)rmi_remove_file(output->temporary);
    rmi_file_close(output->file);
    rmi_restore_error(&cause);
}

rm_result rmi_output_finish(rmi_output *output, rm_result result)
{
    if (result == RM_OK)
        return rmi_output_commit(output);
    rmi_output_abandon(output);
    return result;
}

rm_result rmi_write_whole_file(const char *path, const void *data, size_t size)
{
    rmi_output output;
    rm_result result = rmi_output_open_target(&output, path);
    if (result != RM_OK)
        return result;
    return rmi_output_finish(&output, rmi_output_write(&output, 0, data, size));
}
