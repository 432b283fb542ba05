/* An archive as a mounted source, and watching its file for a replacement. */
#include "sources/archive/archive.h"

#include "base/map.h"
#include "base/os/thread.h"
#include "base/text.h"

#include <resmgr/manager.h>
#include <resmgr/source.h>

#include <string.h>

#define POLL_US 40000
#define QUIET_US 40000
#define RETRY_US 1000000 /* after a failure that may pass while the file stays the same */

typedef struct archive_source {
    rm_allocator allocator;
    char *label;
    char *watched_path; /* NULL if it is not watched; current then never changes, and needs no lock */
    rmi_archive_place place;
    rmi_mutex mutex; /* guards the next two; only poll writes current */
    rmi_archive *current;
    rmi_map failures; /* a name's hash -> 1 + the latest generation in which reading it failed */

    /* Poll's own. */
    uint64_t seen_stamp; /* of the file, at the last look */
    uint64_t due_us;     /* when to read that file */
    bool warned;
} archive_source;

static rmi_archive *enter(archive_source *source)
{
    if (!source->watched_path)
        return source->current;
    rmi_lock(&source->mutex);
    rmi_archive *archive = source->current;
    rmi_archive_retain(archive);
    rmi_unlock(&source->mutex);
    return archive;
}

static void leave(archive_source *source, rmi_archive *archive)
{
    if (source->watched_path)
        rmi_archive_release(archive);
}

/* ---- Stamps ----
 *
 * A stamp is the content's checksum, so that a new archive reloads only what differs. But a file that was damaged, or
 * read while its archive was half-written, has the same checksum once it is whole. So a failure changes its stamp in
 * the generations that follow. */

static uint64_t hash_of(const rm_archive_entry *entry)
{
    return rmi_archive_hash_name(entry->name, strlen(entry->name), 0);
}

static void note_failure(archive_source *source, const rmi_archive *archive, const rm_archive_entry *entry,
                         rm_result result)
{
    if (!source->watched_path || (result != RM_ERR_IO && result != RM_ERR_CORRUPT))
        return;
    void *mark = (void *)(archive->generation + 1); /* NOLINT(*-int-to-ptr) */
    rmi_lock(&source->mutex);
    (void)rmi_map_put(&source->allocator, &source->failures, hash_of(entry), mark);
    rmi_unlock(&source->mutex);
}

static void set_info(archive_source *source, const rmi_archive *archive, const rm_archive_entry *entry,
                     rm_file_info *info)
{
    uintptr_t mark = 0;
    if (source->watched_path) {
        rmi_lock(&source->mutex);
        mark = (uintptr_t)rmi_map_get(&source->failures, hash_of(entry));
        rmi_unlock(&source->mutex);
    }
    info->size = entry->size;
    info->stamp = rmi_mix(entry->checksum + (mark <= archive->generation ? mark : 0)) ^ entry->size;
}

/* ---- The source interface ---- */

static rm_result name_the_archive(const archive_source *source, rm_result result)
{
    if (result == RM_OK || result == RM_ERR_NOT_FOUND)
        return result;
    return rm_fail(result, "in \"%s\": %s", source->label, rm_last_message());
}

static rm_result find_file(const char *name, rm_file_info *info, void *user)
{
    rmi_archive *archive = enter(user);
    uint32_t number;
    rm_archive_entry entry;
    rm_result result = archive->format->find(archive, name, &number);
    if (result == RM_OK && archive->format->describe(archive, number, &entry))
        set_info(user, archive, &entry, info);
    leave(user, archive);
    return name_the_archive(user, result);
}

static rm_result open_file(const rm_file_request *request, rm_file_info *info, void **out, void *user)
{
    rmi_archive *archive = enter(user);
    uint32_t number;
    rm_result result = archive->format->find(archive, request->name, &number);
    if (result == RM_OK) {
        rm_archive_entry entry;
        rmi_archive_file *file = NULL;
        result = rmi_archive_file_open(archive, number, &entry, &file);
        set_info(user, archive, &entry, info);
        note_failure(user, archive, &entry, result);
        info->cooked = file ? entry.cooked : NULL;
        *out = file;
    }
    leave(user, archive);
    return name_the_archive(user, result);
}

static rm_result read_file(void *opened, uint64_t offset, void *buffer, size_t size, void *user)
{
    rmi_archive_file *file = opened;
    rm_result result = size ? file->archive->format->read(file, offset, buffer, size) : RM_OK;
    note_failure(user, file->archive, &file->entry, result);
    return name_the_archive(user, result);
}

static rm_result view_file(void *opened, const void **data, void *user)
{
    rmi_archive_file *file = opened;
    *data = NULL;
    if (!file->archive->bytes || file->entry.size == 0)
        return RM_OK;
    rm_result result = file->archive->format->view(file, data);
    note_failure(user, file->archive, &file->entry, result);
    return name_the_archive(user, result);
}

static void close_file(void *file, void *user)
{
    (void)user;
    rmi_archive_file_close(file);
}

/* Where names were not looked at by load, a forged entry may have the name that leads to another. */
static bool is_impostor(const rmi_archive *archive, uint32_t number, const char *name)
{
    uint32_t found;
    return archive->format->has_good_name && archive->format->find(archive, name, &found) == RM_OK && found != number;
}

static rm_result list_files(const char *folder, bool (*visit)(const char *name, uint64_t size, void *context),
                            void *context, void *user)
{
    rmi_archive *archive = enter(user);
    size_t folder_length = strlen(folder);
    for (uint32_t number = 0; number < archive->entry_count; number++) {
        rm_archive_entry entry;
        if (!rmi_archive_entry(archive, number, &entry) || rmi_compare_folded_n(entry.name, folder, folder_length) != 0)
            continue;
        if (!is_impostor(archive, number, entry.name) && !visit(entry.name, entry.size, context))
            break;
    }
    leave(user, archive);
    return RM_OK;
}

static void destroy_source(void *user)
{
    archive_source *source = user;
    rm_allocator allocator = source->allocator;
    if (source->current)
        rmi_archive_release(source->current);
    rmi_mutex_destroy(&source->mutex);
    rmi_map_free(&allocator, &source->failures);
    rmi_free_string(&allocator, source->label);
    rmi_free_string(&allocator, source->watched_path);
    RMI_DELETE(&allocator, source);
}

/* ---- Watching ---- */

static void keep_old_index(archive_source *source, rm_result why)
{
    if (!source->warned)
        rm_log(source->current->rm, RM_LOG_WARNING, "%s; keeping its old content until it is whole", rm_last_message());
    source->warned = true;
    source->due_us = why == RM_ERR_IO || why == RM_ERR_NO_MEMORY ? rmi_now_us() + RETRY_US : RMI_NO_DEADLINE;
}

/* Files that are open go on with the old index and the old file, to which they hold a reference. */
static bool swap_index(archive_source *source)
{
    rmi_archive *old = source->current, *fresh = NULL;
    rm_result result = rmi_archive_open(old->rm, old->pool, old->format, &source->place, source->label, &fresh);
    if (result != RM_OK) {
        keep_old_index(source, result);
        return false;
    }
    if (fresh->file_stamp != source->seen_stamp) { /* it was not quiet after all */
        rmi_archive_release(fresh);
        return false;
    }
    fresh->generation = old->generation + 1;
    rmi_lock(&source->mutex);
    source->current = fresh;
    rmi_unlock(&source->mutex);
    rmi_archive_release(old);
    return true;
}

static uint32_t poll_file(const rm_source_poll *poll, void *user)
{
    archive_source *source = user;
    rmi_file_status status;
    rm_result result = rmi_path_status(source->watched_path, true, &status);
    if (result != RM_OK && result != RM_ERR_NOT_FOUND)
        keep_old_index(source, result);
    if (result != RM_OK || status.stamp == source->current->file_stamp)
        return POLL_US;
    if (status.stamp != source->seen_stamp) {
        source->seen_stamp = status.stamp;
        source->due_us = rmi_now_us() + QUIET_US;
        source->warned = false;
        return QUIET_US;
    }
    if (rmi_now_us() >= source->due_us && swap_index(source))
        poll->report(&(rm_change){.kind = RM_CHANGE_ANY}, poll->context);
    return POLL_US;
}

/* The path is made absolute, since the working folder may change. Its links stay, since they may be what changes. */
static rm_result start_watching(archive_source *source)
{
    char full[RMI_PATH_SIZE];
    rm_result result = rmi_absolute_path(source->place.path, full);
    if (result != RM_OK)
        return result;
    source->watched_path = rmi_copy_string(&source->allocator, full);
    source->place.path = source->watched_path;
    return source->watched_path ? RM_OK : RM_ERR_NO_MEMORY;
}

/* ---- Mounting ---- */

static rm_mount mount(rm_manager *rm, const rmi_archive_format *format, const rmi_archive_place *place,
                      const char *label, const rm_mount_desc *desc)
{
    rm_allocator allocator = rm_get_allocator(rm);
    rmi_scratch_pool *pool = rmi_scratch_pool_of(rm);
    archive_source *source = pool ? RMI_NEW(&allocator, archive_source) : NULL;
    if (!source)
        return (rm_mount){0};
    source->allocator = allocator;
    source->place = *place;
    rmi_mutex_init(&source->mutex);
    source->label = rmi_copy_string(&allocator, label);

    rm_result result = source->label ? RM_OK : RM_ERR_NO_MEMORY;
    if (result == RM_OK)
        result = rmi_archive_open(rm, pool, format, place, source->label, &source->current);
    if (result == RM_OK && place->path && desc && desc->watch)
        result = start_watching(source);
    if (result != RM_OK) {
        destroy_source(source);
        return (rm_mount){0};
    }
    rm_source_desc callbacks = {
        .label = source->label,
        .find = find_file,
        .open = open_file,
        .read = read_file,
        .view = view_file,
        .close = close_file,
        .list = list_files,
        .poll = source->watched_path ? poll_file : NULL,
        .destroy = destroy_source,
        .user = source,
    };
    return rm_mount_source(rm, &callbacks, desc);
}

rm_mount rmi_archive_mount_file(rm_manager *rm, const rmi_archive_format *format, const char *path, uint64_t offset,
                                uint64_t size, const rm_mount_desc *desc)
{
    if (!rm || !path) {
        rm_fail(RM_ERR_ARGUMENT, "mounting a %s needs a manager and a path", format->name);
        return (rm_mount){0};
    }
    rmi_archive_place place = {.path = path, .offset = offset, .size = size, .map = desc && desc->map};
    return mount(rm, format, &place, path, desc);
}

rm_mount rmi_archive_mount_memory(rm_manager *rm, const rmi_archive_format *format, const void *data, size_t size,
                                  const rm_mount_desc *desc)
{
    if (!rm || !data) {
        rm_fail(RM_ERR_ARGUMENT, "mounting a %s from memory needs a manager and the data", format->name);
        return (rm_mount){0};
    }
    return mount(rm, format, &(rmi_archive_place){.data = data, .size = size}, "(memory)", desc);
}
