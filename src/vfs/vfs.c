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

void rmi_vfs_destroy(rmi_vfs *vfs)
{
    if (!vfs)
        return;
    rmi_misses_unregister(vfs);
    rmi_streams_close_all(vfs);
    rmi_stack_release(vfs, vfs->stack);
    rmi_mutex_destroy(&vfs->lock);
    rm_allocator allocator = vfs->allocator;
    RMI_DELETE(&allocator, vfs);
}
