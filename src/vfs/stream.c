/* Streams: an open file of some source, and a position in it. */
#include "vfs/stream.h"

#include "base/error.h"

#include <resmgr/stream.h>

#include <inttypes.h>
#include <string.h>

struct rm_stream {
    rmi_vfs *vfs;
    rmi_mount *mount; /* holds a reference, so that the stream stays readable after an unmount */
    void *file;
    rm_file_info info;
    uint64_t position;
    rmi_link link; /* in the table's streams; guarded by its lock */
    char name[];
};

static void close_file(const rmi_mount *mount, void *file)
{
    if (mount->source.close)
        mount->source.close(file, mount->source.user);
}

rm_stream *rmi_stream_create(rmi_vfs *vfs, rmi_mount *mount, const char *name, void *file, const rm_file_info *info)
{
    size_t name_size = strlen(name) + 1;
    rm_stream *stream = rmi_alloc_zeroed(&vfs->allocator, 1, sizeof *stream + name_size);
    if (!stream) {
        close_file(mount, file);
        rm_fail(RM_ERR_NO_MEMORY, "no memory to open the file");
        return NULL;
    }
    rmi_atomic_fetch_add(&mount->references, 1);
    stream->vfs = vfs;
    stream->mount = mount;
    stream->file = file;
    stream->info = *info;
    memcpy(stream->name, name, name_size);

    rmi_lock(&vfs->lock);
    rmi_list_append(&vfs->streams, &stream->link);
    rmi_unlock(&vfs->lock);
    return stream;
}

void rm_stream_close(rm_stream *stream)
{
    if (!stream)
        return;
    rmi_vfs *vfs = stream->vfs;
    rmi_lock(&vfs->lock);
    rmi_list_remove(&stream->link);
    rmi_unlock(&vfs->lock);

    close_file(stream->mount, stream->file);
    rmi_mount_release(stream->mount);
    rmi_free(&vfs->allocator, stream, sizeof *stream + strlen(stream->name) + 1);
}

void rmi_streams_close_all(rmi_vfs *vfs)
{
    for (rmi_link *link; (link = rmi_list_pop(&vfs->streams)) != NULL;) {
        rm_stream *stream = RMI_ITEM(link, rm_stream, link);
        rmi_logf(&vfs->log, RM_LOG_WARNING, "stream \"%s\" was left open; close it with rm_stream_close", stream->name);
        rm_stream_close(stream);
    }
}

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

static rm_result fail_null_stream(void)
{
    return rm_fail(RM_ERR_ARGUMENT, "the stream is NULL");
}

uint64_t rm_stream_size(rm_stream *stream)
{
    if (stream)
        return stream->info.size;
    fail_null_stream();
    return 0;
}

uint64_t rm_stream_tell(rm_stream *stream)
{
    if (stream)
        return stream->position;
    fail_null_stream();
    return 0;
}

rm_result rm_stream_read(rm_stream *stream, void *buffer, size_t size, size_t *got)
{
    if (got)
        *got = 0;
    if (!stream)
        return fail_null_stream();
    if (!got || (!buffer && size > 0))
        return rm_fail(RM_ERR_ARGUMENT, "stream \"%s\": a read needs a buffer and a place for the count", stream->name);

    uint64_t left = stream->info.size - stream->position;
    size_t count = left < size ? (size_t)left : size;
    rm_result result = rmi_stream_read_at(stream, stream->position, buffer, count);
    if (result != RM_OK)
        return rmi_fail_within(result, "stream \"%s\": ", stream->name);
    stream->position += count;
    *got = count;
    return RM_OK;
}

rm_result rm_stream_seek(rm_stream *stream, uint64_t offset)
{
    if (!stream)
        return fail_null_stream();
    if (offset > stream->info.size)
        return rm_fail(RM_ERR_ARGUMENT, "stream \"%s\": cannot seek to %" PRIu64 ", since it ends at %" PRIu64,
                       stream->name, offset, stream->info.size);
    stream->position = offset;
    return RM_OK;
}
