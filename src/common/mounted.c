/* Reads a mounted file outside any load. */
#include "common/mounted.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/wrong_content.h"

#include <resmgr/manager.h>

static rm_result read_mounted_stream(const rm_allocator *allocator, rm_stream *stream, char **data, size_t size)
{
    *data = rmi_alloc(allocator, size + 1);
    if (!*data)
        return RM_ERR_NO_MEMORY;
    size_t got;
    rm_result result = rm_stream_read(stream, *data, size, &got);
    if (result != RM_OK) {
        rmi_free(allocator, *data, size + 1);
        *data = NULL;
    }
    return result;
}

rm_result rmi_read_mounted(rm_manager *rm, const char *name, uint64_t limit, char **data, size_t *size)
{
    rm_stream *stream = rm_stream_open(rm, name);
    if (!stream)
        return rm_last_result();
    rm_allocator allocator = rm_get_allocator(rm);
    uint64_t bytes = rm_stream_size(stream);
    *size = (size_t)bytes;
    rm_result result = bytes > limit || bytes >= SIZE_MAX
                           ? rm_fail(RM_ERR_LIMIT, "\"%s\" has %llu bytes, more than the limit of %llu (rm_limits)",
                                     name, (unsigned long long)bytes, (unsigned long long)limit)
                           : read_mounted_stream(&allocator, stream, data, *size);
    rm_stream_close(stream);
    return result;
}

rm_result rmi_blame_stream_content(rm_result failure, const char *name, rm_stream *stream)
{
    if (failure == RM_ERR_NO_MEMORY)
        return failure;
    rmi_kept_error error;
    rmi_keep_error(&error);
    char head[RMI_WRONG_CONTENT_HEAD];
    size_t size = 0;
    if (rm_stream_seek(stream, 0) != RM_OK || rm_stream_read(stream, head, sizeof head, &size) != RM_OK)
        size = 0;
    rmi_restore_error(&error);
    return rmi_blame_content(failure, name, (rm_bytes){head, size});
}
