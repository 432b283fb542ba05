/* An open archive of either format: its bytes, its lifetime, and its open files. */
#include "sources/archive/archive.h"

#include "base/assert.h"
#include "base/wrong_content.h"

#include <resmgr/manager.h>

#include <inttypes.h>
#include <string.h>

#define NAMES_PER_STEP 4096
#define FOLDERS_PER_STEP 512
#define PIECE_SIZE ((size_t)1 << 20)

/* ---- Opening and closing ---- */

rm_result rmi_archive_open_place(const rmi_archive_place *place, const char *label, rmi_file *file,
                                 rmi_file_status *status)
{
    return place->descriptor ? rmi_file_duplicate(*place->descriptor, label, file, status)
                             : rmi_file_open(place->path, file, status);
}

static rm_result attach_file(rmi_archive *archive, const rmi_archive_place *place)
{
    rmi_file_status status;
    rm_result result = rmi_archive_open_place(place, archive->label, &archive->file, &status);
    if (result != RM_OK)
        return result;
    archive->has_file = true;
    archive->file_stamp = status.stamp;
    archive->file_offset = place->offset;
    if (place->offset > status.size || place->size > status.size - place->offset)
        return rm_fail(RM_ERR_ARGUMENT, "%" PRIu64 " bytes at %" PRIu64 " don't fit in a file of %" PRIu64, place->size,
                       place->offset, status.size);
    archive->size = place->size ? place->size : status.size - place->offset;
    if (!place->map)
        return RM_OK;

    uint64_t lead = place->offset % RMI_MAP_ALIGN, length = lead + archive->size;
    if (length != (size_t)length)
        return rm_fail(RM_ERR_LIMIT, "it is too large for this address space; mount it without map");
    result = rmi_file_map(archive->file, place->offset - lead, (size_t)length, &archive->mapping.data);
    if (result != RM_OK)
        return result;
    archive->mapping.size = (size_t)length;
    archive->bytes = (const uint8_t *)archive->mapping.data + lead;
    rmi_file_close(archive->file);
    archive->has_file = false;
    return RM_OK;
}

static rm_result name_the_archive(const rmi_archive *archive, rm_result failure)
{
    return rm_fail(failure, "%s \"%s\": %s", archive->format->name, archive->label, rm_last_message());
}

rm_result rmi_archive_begin(const rmi_archive *like, const rmi_archive_place *place, rmi_archive **out)
{
    rmi_archive *archive = RMI_NEW(&like->allocator, rmi_archive);
    if (!archive) {
        name_the_archive(like, RM_ERR_NO_MEMORY);
        return RM_ERR_NO_MEMORY;
    }
    archive->format = like->format;
    archive->rm = like->rm;
    archive->allocator = like->allocator;
    archive->pool = like->pool;
    archive->label = like->label;
    archive->encoding = place->encoding;
    archive->bytes = place->data;
    archive->read = place->read;
    archive->read_ahead = place->read_ahead;
    archive->user = place->user;
    archive->size = place->size;
    rmi_atomic_store_relaxed(&archive->references, 1);

    rm_result result = place->path || place->descriptor ? attach_file(archive, place) : RM_OK;
    if (result == RM_OK) {
        *out = archive;
    } else {
        rmi_archive_release(archive);
        name_the_archive(like, result);
    }
    return result;
}

static rm_result blame_content(const rmi_archive *archive)
{
    char start[RMI_WRONG_CONTENT_HEAD];
    rm_bytes head = {start, rmi_at_most(archive->size, sizeof start)};
    rm_result result = rmi_archive_read(archive, 0, start, head.size);
    return result == RM_OK ? rmi_blame_content(RM_ERR_CORRUPT, "", head) : result;
}

/* Adds the next name to the tree: first each file's, then each folder's. RM_OK once there is none left. */
static rm_result add_to_folders(rmi_archive *archive)
{
    const rmi_archive_format *format = archive->format;
    uint64_t number = archive->names_in_folders++;
    rm_result result = RM_OK;
    if (number < archive->entry_count) {
        rm_archive_entry entry;
        if (format->describe(archive, (uint32_t)number, &entry))
            result = rmi_archive_folders_add_file(&archive->folders, &archive->allocator, entry.name, (uint32_t)number);
    } else {
        const char *name = format->folder_at ? format->folder_at(archive, (size_t)number - archive->entry_count) : NULL;
        if (!name)
            return RM_OK;
        result = rmi_archive_folders_add(&archive->folders, &archive->allocator, name);
    }
    return result == RM_OK ? RM_PENDING : result;
}

static rm_result build_folders_step(rmi_archive *archive)
{
    size_t enough = archive->folders.list.count + FOLDERS_PER_STEP;
    rm_result result = RM_PENDING;
    for (int i = 0; i < NAMES_PER_STEP && result == RM_PENDING && archive->folders.list.count < enough; i++)
        result = add_to_folders(archive);
    /* One name can imply hundreds of folders, so they count against the limit too. */
    return rmi_archive_check_count(archive, archive->folders.list.count - 1) == RM_OK ? result : RM_ERR_LIMIT;
}

static rm_result load_step(rmi_archive *archive)
{
    if (archive->folders.list.count > 0)
        return build_folders_step(archive);
    rm_result result = archive->format->load_step(archive);
    if (result != RM_OK)
        return result;
    result = rmi_archive_folders_start(&archive->folders, &archive->allocator, archive->entry_count);
    return result == RM_OK ? RM_PENDING : result;
}

rm_result rmi_archive_load_step(rmi_archive *archive)
{
    rm_result result = load_step(archive);
    if (result == RM_OK || result == RM_PENDING)
        return result;
    return name_the_archive(archive, result == RM_ERR_CORRUPT ? blame_content(archive) : result);
}

rm_result rmi_archive_open(rm_manager *rm, const rmi_archive_format *format, const rmi_archive_place *place,
                           const char *label, rmi_archive **out)
{
    rmi_archive like = {.format = format, .rm = rm, .allocator = rm_get_allocator(rm), .label = label};
    like.pool = rmi_scratch_pool_of(rm);
    rmi_archive *archive = NULL;
    rm_result result = like.pool ? rmi_archive_begin(&like, place, &archive) : RM_ERR_NO_MEMORY;
    if (result != RM_OK)
        return result;
    do
        result = rmi_archive_load_step(archive);
    while (result == RM_PENDING);
    if (result == RM_OK)
        *out = archive;
    else
        rmi_archive_release(archive);
    return result;
}

void rmi_archive_retain(rmi_archive *archive)
{
    rmi_atomic_fetch_add(&archive->references, 1);
}

void rmi_archive_release(rmi_archive *archive)
{
    if (rmi_atomic_fetch_sub(&archive->references, 1) > 1)
        return;
    if (archive->index)
        archive->format->unload(archive);
    rmi_archive_folders_free(&archive->folders, &archive->allocator);
    if (archive->has_file)
        rmi_file_close(archive->file);
    rmi_file_unmap(archive->mapping.data, archive->mapping.size);
    rm_allocator allocator = archive->allocator;
    RMI_DELETE(&allocator, archive);
}

/* ---- For the formats ---- */

rm_result rmi_archive_check_count(const rmi_archive *archive, uint64_t count)
{
    uint32_t limit = rm_get_limits(archive->rm).archive_entries;
    if (count > limit)
        return rm_fail(RM_ERR_LIMIT, "it has more than %" PRIu32 " entries; raise rm_limits.archive_entries", limit);
    return RM_OK;
}

static rm_result check_range(const rmi_archive *archive, uint64_t offset, size_t size)
{
    if (offset <= archive->size && size <= archive->size - offset)
        return RM_OK;
    rm_fail(RM_ERR_CORRUPT, "the archive is damaged or cut short: it has no %zu bytes at %" PRIu64, size, offset);
    return RM_ERR_CORRUPT;
}

rm_result rmi_archive_read(const rmi_archive *archive, uint64_t offset, void *buffer, size_t size)
{
    rm_result result = check_range(archive, offset, size);
    if (result != RM_OK)
        return result;
    if (archive->read)
        return size ? archive->read(offset, buffer, size, archive->user) : RM_OK;
    if (!archive->bytes)
        return rmi_file_read(archive->file, archive->file_offset + offset, buffer, size);
    memcpy(buffer, archive->bytes + offset, size);
    return RM_OK;
}

rm_result rmi_archive_fetch(const rmi_archive *archive, rmi_scratch *scratch, uint64_t offset, size_t size,
                            const uint8_t **bytes)
{
    rm_result result = check_range(archive, offset, size);
    if (result != RM_OK)
        return result;
    if (archive->bytes) {
        *bytes = archive->bytes + offset;
        return RM_OK;
    }
    uint8_t *buffer = rmi_scratch_reserve(scratch, &scratch->stored, size);
    *bytes = buffer;
    return buffer ? rmi_archive_read(archive, offset, buffer, size) : RM_ERR_NO_MEMORY;
}

rm_result rmi_archive_fail_ambiguous(const char *first, const char *second)
{
    return rm_fail(RM_ERR_AMBIGUOUS, "\"%s\" and \"%s\" differ only in letter case; rename one", first, second);
}

/* ---- Files ---- */

bool rmi_archive_entry(const rmi_archive *archive, uint32_t number, rm_archive_entry *entry)
{
    const rmi_archive_format *format = archive->format;
    return format->describe(archive, number, entry) &&
           (!format->has_good_name || format->has_good_name(archive, entry));
}

rm_result rmi_archive_file_open(rmi_archive *archive, uint32_t number, rm_archive_entry *entry, rmi_archive_file **out)
{
    RMI_ASSERT(number < archive->entry_count);
    const rmi_archive_format *format = archive->format;
    *entry = (rm_archive_entry){.codec = "other", .message = ""};
    format->describe(archive, number, entry);
    rmi_archive_file *file = rmi_alloc_zeroed(&archive->allocator, 1, format->file_size);
    if (!file)
        return RM_ERR_NO_MEMORY;
    *file = (rmi_archive_file){.archive = archive, .number = number, .entry = *entry};
    rm_result result = format->open(file);
    *entry = file->entry;
    if (result != RM_OK) {
        rmi_free(&archive->allocator, file, format->file_size);
        return result;
    }
    rmi_archive_retain(archive);
    *out = file;
    return RM_OK;
}

void rmi_archive_file_close(rmi_archive_file *file)
{
    rmi_archive *archive = file->archive;
    if (archive->format->close)
        archive->format->close(file);
    rmi_archive_return_scratch(file);
    rmi_free(&archive->allocator, file, archive->format->file_size);
    rmi_archive_release(archive);
}

rmi_scratch *rmi_archive_scratch(rmi_archive_file *file)
{
    if (!file->scratch)
        file->scratch = rmi_scratch_borrow(file->archive->pool);
    return file->scratch;
}

void rmi_archive_return_scratch(rmi_archive_file *file)
{
    rmi_scratch_return(file->archive->pool, file->scratch);
    file->scratch = NULL;
}

rm_result rmi_archive_read_through(rmi_archive_file *file, void (*take)(rm_bytes piece, void *context), void *context)
{
    rmi_archive *archive = file->archive;
    rmi_scratch *scratch = rmi_scratch_borrow(archive->pool);
    uint8_t *buffer = scratch ? rmi_scratch_reserve(scratch, &scratch->plain, PIECE_SIZE) : NULL;
    rm_result result = buffer ? RM_OK : RM_ERR_NO_MEMORY;
    for (uint64_t offset = 0; result == RM_OK && offset < file->entry.size; offset += PIECE_SIZE) {
        size_t size = rmi_at_most(file->entry.size - offset, PIECE_SIZE);
        result = archive->format->read(file, offset, buffer, size);
        if (result == RM_OK && take)
            take((rm_bytes){buffer, size}, context);
    }
    rmi_scratch_return(archive->pool, scratch);
    return result;
}
