/* Reports progress while content is read. */
#include "pipeline/catalog/progress.h"

rm_result rmi_progress_report(void *progress)
{
    const rmi_progress *p = progress;
    if (!p->callback || p->callback(p->done, p->total, p->user))
        return RM_OK;
    return rm_fail(RM_ERR_CANCELLED, "it was cancelled, and nothing has changed");
}

static rm_result read_watched(uint64_t offset, void *buffer, size_t size, void *user)
{
    rmi_watched_content *watched = user;
    rmi_progress *progress = watched->progress;
    if (offset + size > watched->counted) {
        uint64_t done = progress->done + (offset + size - watched->counted);
        progress->done = done < progress->total ? done : progress->total;
        watched->counted = offset + size;
    }
    rm_result result = rmi_progress_report(progress);
    return result == RM_OK ? watched->content.read(offset, buffer, size, watched->content.user) : result;
}

rmi_content rmi_watch_content(rmi_watched_content *watched, rmi_content content, rmi_progress *progress)
{
    *watched = (rmi_watched_content){.content = content, .progress = progress};
    return (rmi_content){.size = content.size, .read = read_watched, .user = watched};
}

static rm_result read_tracked_stream(uint64_t offset, void *buffer, size_t size, void *stream)
{
    size_t got;
    rm_result result = rm_stream_seek(stream, offset);
    return result == RM_OK ? rm_stream_read(stream, buffer, size, &got) : result;
}

rmi_content rmi_content_of_stream(rm_stream *stream)
{
    return (rmi_content){.size = rm_stream_size(stream), .read = read_tracked_stream, .user = stream};
}

rm_result rmi_content_sha256(rmi_content content, char hex[RMI_SHA256_HEX])
{
    rmi_sha256 hash;
    rm_result result = rmi_sha256_start(&hash);
    char block[16384];
    for (uint64_t at = 0; result == RM_OK && at < content.size; at += sizeof block) {
        size_t size = content.size - at < sizeof block ? (size_t)(content.size - at) : sizeof block;
        result = content.read(at, block, size, content.user);
        if (result == RM_OK)
            rmi_sha256_add(&hash, block, size);
    }
    if (result == RM_OK)
        rmi_sha256_finish(&hash, hex);
    return result;
}
