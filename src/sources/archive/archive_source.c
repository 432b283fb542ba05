/* An archive of either format as a mounted source. */
#include "sources/archive/archive_source.h"

#include "base/map.h"
#include "base/text.h"
#include "sources/archive/archive_read_ahead.h"
#include "sources/archive/archive_watch.h"

#include <resmgr/manager.h>

#include <string.h>

/* It has either `fixed` or `watch`. */
typedef struct archive_source {
    rm_allocator allocator;
    char *label, *encoding;
    rmi_archive *fixed;
    rmi_archive_watch *watch;
    void (*release)(void *user); /* as in rmi_archive_place */
    void *user;
} archive_source;

/* The archive stays valid until leave. One that is not watched needs neither a lock nor a reference for that. */
static rmi_archive *enter(const archive_source *source)
{
    return source->watch ? rmi_archive_watch_current(source->watch) : source->fixed;
}

static void leave(const archive_source *source, rmi_archive *archive)
{
    if (source->watch)
        rmi_archive_release(archive);
}

static void note_failure(const archive_source *source, const rmi_archive *archive, const rm_archive_entry *entry,
                         rm_result result)
{
    if (source->watch && (result == RM_ERR_IO || result == RM_ERR_CORRUPT))
        rmi_archive_watch_note_failure(source->watch, archive, entry->name);
}

static void set_info(const archive_source *source, const rmi_archive *archive, const rm_archive_entry *entry,
                     rm_file_info *info)
{
    uint64_t salt = source->watch ? rmi_archive_watch_salt(source->watch, archive, entry->name) : 0;
    info->size = entry->size;
    info->modified = entry->modified;
    info->cooked = entry->cooked;
    info->stamp = rmi_mix(entry->checksum + salt) ^ entry->size;
}

/* ---- The source interface ---- */

static rm_result name_the_source(const archive_source *source, rm_result result)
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
    return name_the_source(user, result);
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
    return name_the_source(user, result);
}

static rm_result read_archived_file(void *opened, uint64_t offset, void *buffer, size_t size, void *user)
{
    rmi_archive_file *file = opened;
    rm_result result = size ? file->archive->format->read(file, offset, buffer, size) : RM_OK;
    note_failure(user, file->archive, &file->entry, result);
    return name_the_source(user, result);
}

static rm_result view_file(void *opened, const void **data, void *user)
{
    rmi_archive_file *file = opened;
    *data = NULL;
    if (!file->archive->bytes || file->entry.size == 0)
        return RM_OK;
    rm_result result = file->archive->format->view(file, data);
    note_failure(user, file->archive, &file->entry, result);
    return name_the_source(user, result);
}

static void close_file(void *file, void *user)
{
    (void)user;
    rmi_archive_file_close(file);
}

static bool read_archive_ahead(const rm_file_range *ranges, size_t count, void *user)
{
    rmi_archive *archive = enter(user);
    bool was_needed = rmi_archive_read_ahead(archive, ranges, count);
    leave(user, archive);
    return was_needed;
}

static bool source_can_read_ahead(const archive_source *source)
{
    rmi_archive *archive = enter(source);
    bool can = rmi_archive_can_read_ahead(archive);
    leave(source, archive);
    return can;
}

/* In a format that doesn't check names when it loads, a crafted entry's name may find another entry, or none. */
static bool is_unreachable(const rmi_archive *archive, uint32_t number, const char *name)
{
    uint32_t found = number;
    rm_result result = archive->format->has_good_name ? archive->format->find(archive, name, &found) : RM_OK;
    return result == RM_ERR_NOT_FOUND || (result == RM_OK && found != number);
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
        if (!is_unreachable(archive, number, entry.name) && !visit(entry.name, entry.size, context))
            break;
    }
    leave(user, archive);
    return RM_OK;
}

/* ---- Folders ---- */

static rm_result stat_name(const char *name, rm_file_info *info, void *user)
{
    rm_result result = find_file(name, info, user);
    if (result != RM_ERR_NOT_FOUND)
        return result;
    rmi_archive *archive = enter(user);
    info->is_folder = rmi_archive_folders_find(&archive->folders, name, strlen(name)) != NULL;
    leave(user, archive);
    return info->is_folder ? RM_OK : RM_ERR_NOT_FOUND;
}

typedef bool (*child_visitor)(const char *child, const rm_file_info *info, void *context);

static void visit_children(const archive_source *source, const rmi_archive *archive, const rmi_archive_folder *folder,
                           child_visitor visit, void *context)
{
    const rmi_archive_folders *tree = &archive->folders;
    size_t skipped = folder->length ? folder->length + 1 : 0;
    for (uint32_t index = folder->first_folder; index != RMI_NO_ITEM; index = tree->list.items[index].next_folder) {
        const rmi_archive_folder *inner = &tree->list.items[index];
        char child[RM_MAX_NAME + 1];
        memcpy(child, inner->path + skipped, inner->length - skipped);
        child[inner->length - skipped] = '\0';
        if (!visit(child, &(rm_file_info){.is_folder = true}, context))
            return;
    }
    for (uint32_t number = folder->first_file; number != RMI_NO_ITEM; number = tree->next_file.items[number]) {
        rm_archive_entry entry;
        if (!rmi_archive_entry(archive, number, &entry) || is_unreachable(archive, number, entry.name))
            continue;
        rm_file_info info = {0};
        set_info(source, archive, &entry, &info);
        if (!visit(entry.name + skipped, &info, context))
            return;
    }
}

static rm_result list_folder(const char *path, child_visitor visit, void *context, void *user)
{
    rmi_archive *archive = enter(user);
    const rmi_archive_folder *folder = rmi_archive_folders_find(&archive->folders, path, *path ? strlen(path) - 1 : 0);
    if (folder)
        visit_children(user, archive, folder, visit, context);
    leave(user, archive);
    return folder ? RM_OK : RM_ERR_NOT_FOUND;
}

/* ---- The rest ---- */

static const char *explain_miss(const char *name, void *user)
{
    rmi_archive *archive = enter(user);
    const char *remark = archive->format->explain_miss ? archive->format->explain_miss(archive, name) : NULL;
    leave(user, archive);
    return remark;
}

static uint32_t poll_file(const rm_source_poll *poll, void *user)
{
    return rmi_archive_watch_poll(((archive_source *)user)->watch, poll);
}

static void destroy_source(void *user)
{
    archive_source *source = user;
    rm_allocator allocator = source->allocator;
    if (source->fixed)
        rmi_archive_release(source->fixed);
    if (source->watch)
        rmi_archive_watch_destroy(source->watch);
    if (source->release)
        source->release(source->user);
    rmi_free_string(&allocator, source->label);
    rmi_free_string(&allocator, source->encoding);
    RMI_DELETE(&allocator, source);
}

/* ---- Mounting ---- */

static rm_result open_source(archive_source *source, rm_manager *rm, const rmi_archive_format *format,
                             rmi_archive_place place, const rm_mount_desc *desc)
{
    if (desc && desc->encoding) {
        place.encoding = source->encoding = rmi_copy_string(&source->allocator, desc->encoding);
        if (!source->encoding)
            return RM_ERR_NO_MEMORY;
    }
    rm_result result = rmi_archive_open(rm, format, &place, source->label, &source->fixed);
    if (result != RM_OK || !place.path || !desc || !(desc->watch || desc->poll))
        return result;
    source->watch = rmi_archive_watch_create(source->fixed, &place);
    if (!source->watch)
        return rm_last_result();
    rmi_archive_release(source->fixed);
    source->fixed = NULL;
    return RM_OK;
}

rm_mount rmi_archive_mount(rm_manager *rm, const rmi_archive_format *format, const rmi_archive_place *place,
                           const char *label, const rm_mount_desc *desc)
{
    rm_allocator allocator = rm_get_allocator(rm);
    archive_source *source = RMI_NEW(&allocator, archive_source);
    if (!source) {
        if (place->release)
            place->release(place->user);
        return (rm_mount){0};
    }
    *source = (archive_source){.allocator = allocator, .release = place->release, .user = place->user};
    source->label = rmi_copy_string(&allocator, label);
    if (!source->label || open_source(source, rm, format, *place, desc) != RM_OK) {
        destroy_source(source);
        return (rm_mount){0};
    }
    rm_source_desc callbacks = {
        .label = source->label,
        .find = find_file,
        .open = open_file,
        .read = read_archived_file,
        .view = view_file,
        .close = close_file,
        .list = list_files,
        .stat = stat_name,
        .list_folder = list_folder,
        .explain_miss = explain_miss,
        .poll = source->watch ? poll_file : NULL,
        .destroy = destroy_source,
        .user = source,
        .read_ahead = source_can_read_ahead(source) ? read_archive_ahead : NULL,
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
    return rmi_archive_mount(rm, format, &place, path, desc);
}

rm_mount rmi_archive_mount_memory(rm_manager *rm, const rmi_archive_format *format, const void *data, size_t size,
                                  const rm_mount_desc *desc)
{
    if (!rm || !data) {
        rm_fail(RM_ERR_ARGUMENT, "mounting a %s from memory needs a manager and the data", format->name);
        return (rm_mount){0};
    }
    return rmi_archive_mount(rm, format, &(rmi_archive_place){.data = data, .size = size}, "(memory)", desc);
}
