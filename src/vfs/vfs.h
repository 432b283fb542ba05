/* The mount table, as the rest of the library sees it. It has its own lock, never held across a call to a source, and
 * every function may be called from any thread. Names are canonical, and failures set the last error. */
#ifndef RMI_VFS_VFS_H
#define RMI_VFS_VFS_H

#include "base/array.h"
#include "base/log.h"
#include "base/text.h"

#include <resmgr/source.h>

typedef struct rmi_vfs rmi_vfs;

rmi_vfs *rmi_vfs_create(const rm_allocator *allocator, const rmi_log *log);
/* Closes and logs the streams left open, then destroys the sources. */
void rmi_vfs_destroy(rmi_vfs *vfs);

/* As the public calls of the same names, less the reloads. A mount's bits are never used again. */
rm_mount rmi_vfs_mount_source(rmi_vfs *vfs, const rm_source_desc *source, const rm_mount_desc *desc);
rm_mount rmi_vfs_mount_dir(rmi_vfs *vfs, const char *path, const rm_mount_desc *desc);
rm_mount rmi_vfs_mount_memory(rmi_vfs *vfs, const rm_memory_file *files, size_t count, const rm_mount_desc *desc);
rm_result rmi_vfs_unmount(rmi_vfs *vfs, rm_mount mount);
rm_result rmi_vfs_set_priority(rmi_vfs *vfs, rm_mount mount, int priority);
/* Makes its poll due. */
rm_result rmi_vfs_wake(rmi_vfs *vfs, rm_mount mount);
size_t rmi_vfs_label(rmi_vfs *vfs, rm_mount mount, char *text, size_t capacity);
size_t rmi_vfs_mounts_of(rmi_vfs *vfs, const char *name, rm_mount *out, size_t capacity);
rm_result rmi_vfs_list(rmi_vfs *vfs, const char *glob, bool (*visit)(const rm_entry *entry, void *user), void *user);

/* Which file a name led to. Zeroed: none. */
typedef struct rmi_origin {
    rm_mount mount;
    uint32_t stamp; /* the source's, folded */
} rmi_origin;

/* The file that opening the name would lead to now. A mount that has the name but would fail to open it counts.
 * Cheap when there is none: it sets no message. */
rmi_origin rmi_vfs_find(rmi_vfs *vfs, const char *name);

/* Opens the winning file, cooked or not, and stores its origin even if that fails. RM_PENDING if its source is fetching
 * it. Messages don't repeat the name: `not found in assets/ or base.zip; did you mean "ui/logo.png"?` */
rm_result rmi_vfs_open(rmi_vfs *vfs, const rm_file_request *request, rm_stream **stream, rmi_origin *origin);
/* Tells the sources that nobody waits for a pending name any more. */
void rmi_vfs_cancel(rmi_vfs *vfs, const char *name);

const rm_file_info *rmi_stream_info(const rm_stream *stream);
/* Whether the file is from a mount with rm_mount_desc.trusted. */
bool rmi_stream_trusted(const rm_stream *stream);
/* Reads exactly size bytes, and leaves the stream's position alone. */
rm_result rmi_stream_read_at(rm_stream *stream, uint64_t offset, void *buffer, size_t size);
/* The whole file with no copy, aligned to 16, until the stream is closed; or NULL in *data if it has to be read. */
rm_result rmi_stream_view(rm_stream *stream, const void **data);

typedef struct rmi_change {
    rm_change_kind kind;
    rm_mount mount;
    char *name; /* with the mount point; NULL for RM_CHANGE_ANY */
    uint64_t done, total;
} rmi_change;

typedef struct rmi_changes {
    RMI_ARRAY(rmi_change) list;
    bool lost; /* there was no memory for some: anything may have changed or arrived */
} rmi_changes;

/* When, by rmi_now_us, rmi_vfs_poll next has something to do; RMI_NO_DEADLINE if never. One atomic load. Mounting a
 * source that polls, and an open that answers RM_PENDING, bring it forward. */
uint64_t rmi_vfs_next_poll(rmi_vfs *vfs);
/* Polls the sources that are due, and appends what they report. It blocks for wait_us at most, and only for transfers
 * under way. The caller sees to it that one thread polls at a time. */
void rmi_vfs_poll(rmi_vfs *vfs, uint32_t wait_us, rmi_changes *changes);
void rmi_changes_free(rmi_vfs *vfs, rmi_changes *changes);

#endif
