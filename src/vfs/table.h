/* The inside of the mount table, shared by the files of this folder. */
#ifndef RMI_VFS_TABLE_H
#define RMI_VFS_TABLE_H

#include "base/os/atomic.h"
#include "base/os/thread.h"
#include "vfs/hints.h"
#include "vfs/vfs.h"

typedef bool rmi_visit_file(const char *name, uint64_t size, void *context);
typedef rm_result rmi_list_files(const char *folder, rmi_visit_file *visit, void *context, void *user);

typedef struct rmi_mount {
    RMI_ATOMIC(size_t) references; /* of stacks and streams; the last destroys the source */
    rm_mount id;
    rm_source_desc source;
    rmi_list_files *list_names; /* source.list, or a faster one that leaves out the sizes */
    char *label;
    char *at; /* "" or ends in '/' */
    size_t at_length;
    bool trusted;
    int priority;     /* guarded by the table's lock */
    uint64_t poll_at; /* likewise */
    rmi_hints hints;
} rmi_mount;

/* The mounts at one moment, the highest first. A stack that is shared never changes, so whoever holds one can call its
 * sources with no lock. */
typedef struct rmi_stack {
    RMI_ATOMIC(size_t) references; /* raised only under the table's lock */
    RMI_ARRAY(rmi_mount *) mounts;
} rmi_stack;

struct rmi_vfs {
    rm_allocator allocator;
    rmi_log log;
    rmi_mutex lock; /* guards what follows */
    rmi_stack *stack;
    uint32_t last_id;
    rm_stream *streams;             /* the open ones */
    RMI_ATOMIC(uint64_t) next_poll; /* no later than any mount's poll_at; read without the lock */
};

/* rmi_vfs_mount_source, for a source that can list its names faster than their sizes. */
rm_mount rmi_vfs_mount(rmi_vfs *vfs, const rm_source_desc *source, rmi_list_files *list_names,
                       const rm_mount_desc *desc);

rmi_stack *rmi_stack_acquire(rmi_vfs *vfs);
void rmi_stack_release(rmi_vfs *vfs, rmi_stack *stack);
/* It may destroy the source, so no lock is held. The last error survives that. */
void rmi_mount_release(rmi_vfs *vfs, rmi_mount *mount);

/* The name as the mount's source knows it; NULL if it is not under the mount point. */
const char *rmi_mount_inner_name(const rmi_mount *mount, const char *name);
/* The reverse, for a name that a source gave. False if no request could have that name. */
bool rmi_mount_outer_name(const rmi_mount *mount, const char *inner, char out[RM_MAX_NAME + 1]);
/* Sets the last error to a source's failure, with the mount's label. Returns result. */
rm_result rmi_mount_fail(const rmi_mount *mount, rm_result result);
/* Makes a source due for polling. */
void rmi_mount_wake(rmi_vfs *vfs, rmi_mount *mount);

/* Takes over a file that the mount's source has opened, and closes it if there is no memory. */
rm_stream *rmi_stream_create(rmi_vfs *vfs, rmi_mount *mount, const char *name, void *file, const rm_file_info *info);
/* Logs and closes the streams that are still open. */
void rmi_streams_close_all(rmi_vfs *vfs);

#endif
