/* Mounts an archive whose bytes come through a callback: the host's, or one that reads a file of another mount. */
#include "base/error.h"
#include "base/os/thread.h"
#include "sources/archive/archive_source.h"
#include "sources/pack/pack_format.h"

#include <resmgr/manager.h>
#include <resmgr/stream.h>

#include <string.h>

typedef struct shared_reader {
    rm_allocator allocator;
    rmi_mutex mutex; /* lets one thread at a time into reader.read */
    rm_archive_reader reader;
    rm_stream *stream; /* of a nested archive, which reader reads; else NULL */
    void *copy;        /* all of the archive, if the mount has `map` */
} shared_reader;

static rm_result read_in_turn(uint64_t offset, void *buffer, size_t size, void *user)
{
    shared_reader *shared = user;
    rmi_lock(&shared->mutex);
    rmi_forget_error();
    rm_result result = shared->reader.read(offset, buffer, size, shared->reader.user);
    rmi_unlock(&shared->mutex);
    /* The source interface gives these two other meanings. */
    bool is_special = result == RM_PENDING || result == RM_ERR_NOT_FOUND;
    if (result != RM_OK && (is_special || rm_last_result() != result))
        return rm_fail(is_special ? RM_ERR_IO : result, "its reader failed with %s", rm_result_name(result));
    return result;
}

static bool read_stream_ahead(uint64_t offset, uint64_t size, void *user)
{
    return rm_stream_read_ahead(((shared_reader *)user)->stream, offset, size);
}

static void close_reader(const rm_archive_reader *reader)
{
    rmi_kept_error error;
    rmi_keep_error(&error);
    if (reader->close)
        reader->close(reader->user);
    rmi_restore_error(&error);
}

static void release(void *user)
{
    shared_reader *shared = user;
    rm_allocator allocator = shared->allocator;
    close_reader(&shared->reader);
    rmi_free(&allocator, shared->copy, (size_t)shared->reader.size);
    rmi_mutex_destroy(&shared->mutex);
    RMI_DELETE(&allocator, shared);
}

static rm_result copy_whole(rm_manager *rm, shared_reader *shared)
{
    uint64_t size = shared->reader.size;
    if (size > rm_get_limits(rm).file_bytes || size != (size_t)size)
        return rm_fail(RM_ERR_LIMIT, "it is too large to hold in memory; mount it without map, or raise file_bytes");
    shared->copy = rmi_alloc(&shared->allocator, (size_t)size);
    return shared->copy ? read_in_turn(0, shared->copy, (size_t)size, shared) : RM_ERR_NO_MEMORY;
}

static rm_mount mount_shared(rm_manager *rm, shared_reader *shared, const rm_mount_desc *desc)
{
    const char *label = shared->reader.label ? shared->reader.label : "(reader)";
    uint64_t size = shared->reader.size;
    char magic[RMI_PACK_MAGIC_SIZE] = "";
    rm_result result = size >= sizeof magic ? read_in_turn(0, magic, sizeof magic, shared) : RM_OK;
    if (result == RM_OK && desc && (desc->watch || desc->poll))
        result = rm_fail(RM_ERR_UNSUPPORTED, "only an archive that is a file on disk can be watched");
    if (result == RM_OK && desc && desc->map && size > 0)
        result = copy_whole(rm, shared);
    if (result != RM_OK) {
        rm_fail(result, "archive \"%s\": %s", label, rm_last_message());
        release(shared);
        return (rm_mount){0};
    }
    rmi_archive_place place = {.data = shared->copy, .size = size, .release = release, .user = shared};
    place.read = shared->copy ? NULL : read_in_turn;
    place.read_ahead = place.read && shared->stream ? read_stream_ahead : NULL;
    bool is_pack = memcmp(magic, RMI_PACK_MAGIC, sizeof magic) == 0;
    return rmi_archive_mount(rm, is_pack ? &rmi_pack_format : &rmi_zip_format, &place, label, desc);
}

static rm_mount mount_reader(rm_manager *rm, const rm_archive_reader *reader, rm_stream *stream,
                             const rm_mount_desc *desc)
{
    shared_reader *shared = NULL;
    if (!rm || !reader || !reader->read) {
        rm_fail(RM_ERR_ARGUMENT, "rm_mount_archive_reader needs a manager, and a reader with a read function");
    } else {
        rm_allocator allocator = rm_get_allocator(rm);
        shared = RMI_NEW(&allocator, shared_reader);
    }
    if (!shared) {
        if (reader)
            close_reader(reader);
        return (rm_mount){0};
    }
    shared->allocator = rm_get_allocator(rm);
    shared->reader = *reader;
    shared->stream = stream;
    rmi_mutex_init(&shared->mutex);
    return mount_shared(rm, shared, desc);
}

rm_mount rm_mount_archive_reader(rm_manager *rm, const rm_archive_reader *reader, const rm_mount_desc *desc)
{
    return mount_reader(rm, reader, NULL, desc);
}

/* ---- An archive that is a file of a mount ---- */

static rm_result read_stream(uint64_t offset, void *buffer, size_t size, void *stream)
{
    size_t got;
    rm_result result = rm_stream_seek(stream, offset);
    return result == RM_OK ? rm_stream_read(stream, buffer, size, &got) : result;
}

static void close_stream(void *stream)
{
    rm_stream_close(stream);
}

rm_mount rm_mount_nested(rm_manager *rm, const char *name, const rm_mount_desc *desc)
{
    rm_stream *stream = rm_stream_open(rm, name);
    if (!stream)
        return (rm_mount){0};
    rm_archive_reader reader = {
        .label = name, .size = rm_stream_size(stream), .read = read_stream, .close = close_stream, .user = stream};
    return mount_reader(rm, &reader, stream, desc);
}
