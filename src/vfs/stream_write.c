/* Writing a stream through its buffer, and the ways in which any stream ends. */
#include "base/error.h"
#include "vfs/announce.h"
#include "vfs/stream.h"

#include <string.h>

/* The first failure sticks, so that a file with a piece missing is never committed. */
static rm_result fail_for_good(rm_stream *stream, rm_result result)
{
    stream->failure = rmi_fail_within(result, "cannot write \"%s\": ", stream->name);
    rmi_kept_error error;
    rmi_keep_error(&error);
    stream->failure_message = rmi_copy_string(&stream->vfs->allocator, error.message);
    return rmi_restore_error(&error);
}

static rm_result repeat_failure(const rm_stream *stream)
{
    if (stream->failure_message)
        return rmi_fail_with(stream->failure, stream->failure_message);
    return rm_fail(stream->failure, "cannot write \"%s\": an earlier write failed", stream->name);
}

static rm_result write_through(rm_stream *stream, uint64_t offset, const void *data, size_t size)
{
    const rm_source_desc *source = &stream->mount->source;
    stream->unannounced = true;
    rm_result result = source->writer.write(stream->file, offset, data, size, source->user);
    return result == RM_OK ? RM_OK : fail_for_good(stream, rmi_mount_fail(stream->mount, result));
}

static rm_result empty_buffer(rm_stream *stream)
{
    if (stream->failure != RM_OK)
        return repeat_failure(stream);
    size_t size = stream->buffered;
    stream->buffered = 0;
    return size > 0 ? write_through(stream, stream->buffer_offset, stream->buffer, size) : RM_OK;
}

static rm_result put_in_stream(rm_stream *stream, const void *data, size_t size)
{
    bool continues = rmi_stream_position(stream) == stream->buffer_offset + stream->buffered;
    if (!continues || size > RMI_STREAM_BUFFER - stream->buffered) {
        rm_result result = empty_buffer(stream);
        if (result != RM_OK)
            return result;
    }
    if (size >= RMI_STREAM_BUFFER || !rmi_stream_has_buffer(stream, RMI_STREAM_BUFFER))
        return write_through(stream, rmi_stream_position(stream), data, size);
    if (stream->buffered == 0)
        stream->buffer_offset = rmi_stream_position(stream);
    memcpy(stream->buffer + stream->buffered, data, size);
    stream->buffered += size;
    return RM_OK;
}

rm_result rm_stream_write(rm_stream *stream, const void *data, size_t size)
{
    if (rmi_check_stream(stream) != RM_OK)
        return RM_ERR_ARGUMENT;
    if (stream->kind == RMI_READS)
        return rm_fail(RM_ERR_ARGUMENT, "stream \"%s\": it was opened for reading; use rm_stream_create", stream->name);
    if (stream->failure != RM_OK)
        return repeat_failure(stream);
    if (size == 0)
        return RM_OK;
    rm_result result =
        data ? put_in_stream(stream, data, size) : fail_for_good(stream, rm_fail(RM_ERR_ARGUMENT, "the data is NULL"));
    if (result != RM_OK)
        return result;
    stream->end_position += size;
    if (rmi_stream_position(stream) > stream->info.size)
        stream->info.size = rmi_stream_position(stream);
    return RM_OK;
}

static void announce_appended(rm_stream *stream)
{
    if (stream->kind != RMI_APPENDS || !stream->unannounced)
        return;
    stream->unannounced = false;
    rmi_announce_write(stream->vfs, stream->mount, stream->name);
}

rm_result rm_stream_flush(rm_stream *stream)
{
    if (rmi_check_stream(stream) != RM_OK)
        return RM_ERR_ARGUMENT;
    rm_result result = stream->kind == RMI_READS ? RM_OK : empty_buffer(stream);
    announce_appended(stream);
    return result;
}

/* ---- Ending ---- */

static void close_read_side(rm_stream *stream)
{
    const rm_source_desc *source = &stream->mount->source;
    if (source->close)
        source->close(stream->file, source->user);
    rmi_stream_free(stream);
}

void rm_stream_discard(rm_stream *stream)
{
    if (!stream)
        return;
    rmi_kept_error error;
    rmi_keep_error(&error);
    if (stream->kind == RMI_READS) {
        close_read_side(stream);
    } else {
        stream->mount->source.writer.discard(stream->file, stream->mount->source.user);
        announce_appended(stream);
        rmi_stream_free(stream);
    }
    rmi_restore_error(&error);
}

rm_result rm_stream_close(rm_stream *stream)
{
    if (!stream)
        return RM_OK;
    if (stream->kind == RMI_READS) {
        close_read_side(stream);
        return RM_OK;
    }
    rm_result result = empty_buffer(stream);
    if (result != RM_OK) {
        rm_stream_discard(stream);
        return result;
    }
    const rm_source_desc *source = &stream->mount->source;
    rmi_forget_error();
    result = source->writer.commit(stream->file, source->user);
    if (result != RM_OK)
        rmi_fail_within(rmi_mount_fail(stream->mount, result), "cannot write \"%s\": ", stream->name);
    if (result == RM_OK && stream->kind == RMI_REPLACES)
        rmi_announce_write(stream->vfs, stream->mount, stream->name);
    announce_appended(stream);
    rmi_stream_free(stream);
    return result;
}
