/* Streams: their lifetime and position, and reading through the buffer. */
#include "vfs/stream.h"

#include "base/error.h"
#include "base/os/inlining.h"
#include "vfs/followed.h"

#include <inttypes.h>
#include <string.h>

/* ---- Lifetime ---- */

rm_stream *rmi_stream_create(rmi_vfs *vfs, rmi_mount *mount, const char *name)
{
    size_t name_size = strlen(name) + 1;
    rm_stream *stream = rmi_alloc_zeroed(&vfs->allocator, 1, sizeof *stream + name_size);
    if (!stream)
        return NULL;
    rmi_atomic_fetch_add(&mount->references, 1);
    stream->vfs = vfs;
    stream->mount = mount;
    memcpy(stream->name, name, name_size);
    rmi_lock(&vfs->lock);
    rmi_list_append(&vfs->streams, &stream->link);
    rmi_unlock(&vfs->lock);
    return stream;
}

void rmi_stream_free(rm_stream *stream)
{
    rmi_vfs *vfs = stream->vfs;
    rmi_lock(&vfs->lock);
    rmi_list_remove(&stream->link);
    rmi_unlock(&vfs->lock);
    rmi_unfollow(vfs, stream->followed);
    rmi_mount_release(stream->mount);
    rmi_free(&vfs->allocator, stream->buffer, stream->buffer_size);
    rmi_free_string(&vfs->allocator, stream->failure_message);
    rmi_free(&vfs->allocator, stream, sizeof *stream + strlen(stream->name) + 1);
}

bool rmi_stream_has_buffer(rm_stream *stream, size_t size)
{
    if (!stream->buffer) {
        stream->buffer = rmi_alloc(&stream->vfs->allocator, size);
        stream->buffer_size = size;
    }
    return stream->buffer != NULL;
}

rm_result rmi_check_stream(const rm_stream *stream)
{
    if (stream)
        return RM_OK;
    rm_fail(RM_ERR_ARGUMENT, "the stream is NULL");
    return RM_ERR_ARGUMENT;
}

/* ---- For loads, which read whole files and need no buffer ---- */

const rm_file_info *rmi_stream_info(const rm_stream *stream)
{
    return &stream->info;
}

bool rmi_stream_trusted(const rm_stream *stream)
{
    return stream->mount->trusted;
}

rm_result rmi_stream_read_at(rm_stream *stream, uint64_t offset, void *buffer, size_t size)
{
    if (offset > stream->info.size || size > stream->info.size - offset)
        return rm_fail(RM_ERR_ARGUMENT, "cannot read %zu bytes at %" PRIu64 ": the file has %" PRIu64, size, offset,
                       stream->info.size);
    if (size == 0)
        return RM_OK;
    const rm_source_desc *source = &stream->mount->source;
    rm_result result = source->read(stream->file, offset, buffer, size, source->user);
    return result == RM_OK ? RM_OK : rmi_mount_fail(stream->mount, result);
}

rm_result rmi_stream_view(rm_stream *stream, const void **data)
{
    const rm_source_desc *source = &stream->mount->source;
    const void *view = NULL;
    rm_result result = source->view ? source->view(stream->file, &view, source->user) : RM_OK;
    *data = result == RM_OK && (uintptr_t)view % RMI_ALIGN == 0 ? view : NULL;
    return result == RM_OK ? RM_OK : rmi_mount_fail(stream->mount, result);
}

/* ---- The position ---- */

static void move_to(rm_stream *stream, uint64_t position)
{
    uint64_t into = position - stream->buffer_offset;
    bool inside = stream->kind == RMI_READS && position >= stream->buffer_offset && into < stream->buffered;
    stream->next = inside ? stream->buffer + into : NULL;
    stream->end = inside ? stream->buffer + stream->buffered : NULL;
    stream->end_position = position + rmi_stream_available(stream);
}

uint64_t rm_stream_size(rm_stream *stream)
{
    return rmi_check_stream(stream) == RM_OK ? stream->info.size : 0;
}

uint64_t rm_stream_tell(rm_stream *stream)
{
    return rmi_check_stream(stream) == RM_OK ? rmi_stream_position(stream) : 0;
}

rm_result rm_stream_stat(rm_stream *stream, rm_file_stat *out)
{
    if (!stream || !out)
        return rm_fail(RM_ERR_ARGUMENT, "rm_stream_stat needs a stream, and a place for the answer");
    *out = rmi_mount_describe(stream->mount, &stream->info);
    return RM_OK;
}

rm_result rm_stream_seek(rm_stream *stream, uint64_t offset)
{
    if (rmi_check_stream(stream) != RM_OK)
        return RM_ERR_ARGUMENT;
    if (offset > stream->info.size)
        return rm_fail(RM_ERR_ARGUMENT, "stream \"%s\": cannot seek to %" PRIu64 ", since it ends at %" PRIu64,
                       stream->name, offset, stream->info.size);
    if (stream->kind == RMI_APPENDS && offset != rmi_stream_position(stream))
        return rm_fail(RM_ERR_ARGUMENT, "stream \"%s\": it appends, and so cannot seek", stream->name);
    move_to(stream, offset);
    return RM_OK;
}

/* ---- Reading ---- */

/* Where the read ahead of a piece that ends at `end` should stop: at the next multiple of the buffer's size, but before
 * the file's last byte. A zip checks its CRC there, and that failure belongs to the read that asks for the byte. */
static uint64_t read_ahead_end(const rm_stream *stream, uint64_t end)
{
    uint64_t ahead = (end + RMI_STREAM_BUFFER - 1) / RMI_STREAM_BUFFER * RMI_STREAM_BUFFER;
    if (ahead >= stream->info.size)
        ahead = stream->info.size - 1;
    return ahead > end ? ahead : end;
}

/* Reads a piece that is not in the buffer. The source is only ever read forward from it. */
static rm_result read_stream_piece(rm_stream *stream, uint64_t offset, unsigned char *out, size_t size)
{
    size_t capacity = stream->info.size < RMI_STREAM_BUFFER ? (size_t)stream->info.size : RMI_STREAM_BUFFER;
    uint64_t wanted = read_ahead_end(stream, offset + size) - offset;
    size_t count = wanted < capacity ? (size_t)wanted : capacity;
    if (size >= RMI_STREAM_BUFFER / 4 || count <= size || !rmi_stream_has_buffer(stream, capacity))
        return rmi_stream_read_at(stream, offset, out, size);
    stream->buffered = 0;
    rm_result result = rmi_stream_read_at(stream, offset, stream->buffer, count);
    if (result != RM_OK)
        return result;
    stream->buffer_offset = offset;
    stream->buffered = count;
    memcpy(out, stream->buffer, size);
    return RM_OK;
}

static RMI_OUT_OF_LINE rm_result read_slowly(rm_stream *stream, unsigned char *out, size_t size, size_t *got)
{
    if (got)
        *got = 0;
    if (rmi_check_stream(stream) != RM_OK)
        return RM_ERR_ARGUMENT;
    if (!got || (!out && size > 0))
        return rm_fail(RM_ERR_ARGUMENT, "stream \"%s\": a read needs a buffer and a place for the count", stream->name);
    if (stream->kind != RMI_READS)
        return rm_fail(RM_ERR_ARGUMENT, "stream \"%s\": it was opened for writing, and cannot be read", stream->name);
    if (size == 0)
        return RM_OK;

    uint64_t left = stream->info.size - rmi_stream_position(stream);
    size_t count = left < size ? (size_t)left : size;
    size_t taken = rmi_stream_available(stream) < count ? rmi_stream_available(stream) : count;
    if (taken > 0)
        memcpy(out, stream->next, taken);
    rm_result result = taken < count
                           ? read_stream_piece(stream, rmi_stream_position(stream) + taken, out + taken, count - taken)
                           : RM_OK;
    move_to(stream, rmi_stream_position(stream) + (result == RM_OK ? count : 0));
    if (result != RM_OK)
        return rmi_fail_within(result, "stream \"%s\": ", stream->name);
    *got = count;
    return RM_OK;
}

rm_result rm_stream_read(rm_stream *stream, void *buffer, size_t size, size_t *got)
{
    if (!stream || !buffer || !got || size == 0 || size > rmi_stream_available(stream))
        return read_slowly(stream, buffer, size, got);
    const unsigned char *next = stream->next;
    stream->next += size;
    *got = size;
    /* Parsers read numbers one at a time, and for those a call of memcpy would be most of the cost. */
    if (size == 4)
        memcpy(buffer, next, 4);
    else if (size == 1)
        memcpy(buffer, next, 1);
    else
        memcpy(buffer, next, size);
    return RM_OK;
}

rm_result rm_stream_read_at(rm_stream *stream, uint64_t offset, void *buffer, size_t size)
{
    if (rmi_check_stream(stream) != RM_OK)
        return RM_ERR_ARGUMENT;
    if (stream->kind != RMI_READS || (!buffer && size > 0))
        return rm_fail(RM_ERR_ARGUMENT, "rm_stream_read_at needs a stream that reads, and a buffer");
    rm_result result = rmi_stream_read_at(stream, offset, buffer, size);
    return result == RM_OK ? RM_OK : rmi_fail_within(result, "stream \"%s\": ", stream->name);
}
