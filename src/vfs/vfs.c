/* Creating and destroying the mount table. */
#include "vfs/miss.h"
#include "vfs/stream.h"

rmi_vfs *rmi_vfs_create(const rm_allocator *allocator, const rmi_log *log)
{
    rmi_vfs *vfs = RMI_NEW(allocator, rmi_vfs);
    rmi_stack *stack = vfs ? rmi_stack_create(allocator) : NULL;
    if (!stack) {
        RMI_DELETE(allocator, vfs);
        return NULL;
    }
    vfs->allocator = *allocator;
    vfs->log = *log;
    vfs->stack = stack;
    rmi_mutex_init(&vfs->lock);
    rmi_list_init(&vfs->streams);
    rmi_atomic_store_relaxed(&vfs->next_poll, RMI_NO_DEADLINE);
    rmi_misses_register(vfs);
    return vfs;
}

/* A source may own a stream of another mount, and close it when it is destroyed. So the mounts go first, and then the
 * newest streams, which may be all that keeps such a source alive. */
static void close_everything(rmi_vfs *vfs)
{
    rmi_stack *stack = vfs->stack;
    while (stack->mounts.count > 0)
        rmi_mount_release(stack->mounts.items[--stack->mounts.count]);
    while (!rmi_list_empty(&vfs->streams)) {
        rm_stream *stream = RMI_ITEM(vfs->streams.previous, rm_stream, link);
        bool replaces = stream->kind == RMI_REPLACES;
        rmi_logf(&vfs->log, RM_LOG_WARNING, "stream \"%s\" was left open%s; close it with rm_stream_close",
                 stream->name, replaces ? ", so what was written to it is discarded" : "");
        if (replaces)
            rm_stream_discard(stream);
        else
            rm_stream_close(stream);
    }
}

void rmi_vfs_destroy(rmi_vfs *vfs)
{
    if (!vfs)
        return;
    rmi_misses_unregister(vfs);
    vfs->listener = (rmi_vfs_listener){0};
    close_everything(vfs);
    rmi_map_free(&vfs->allocator, &vfs->followed);
    rmi_stack_release(vfs, vfs->stack);
    rmi_mutex_destroy(&vfs->lock);
    rm_allocator allocator = vfs->allocator;
    RMI_DELETE(&allocator, vfs);
}
