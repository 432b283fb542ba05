/* The mount table, as the rest of the library sees it. It has its own lock, which is never held during a call to a
 * source, and every function may be called from any thread. Names are those of rmi_name_parse: canonical and composed.
 * Failures set the last error. */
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

/* These work as the public calls of the same names, but reload nothing. A mount's handle is never used again. */
rm_mount rmi_vfs_mount_source(rmi_vfs *vfs, const rm_source_desc *source, const rm_mount_desc *desc);
rm_mount rmi_vfs_mount_dir(rmi_vfs *vfs, const char *path, const rm_mount_desc *desc);
rm_mount rmi_vfs_mount_memory(rmi_vfs *vfs, const rm_memory_file *files, size_t count, const rm_mount_desc *desc);
size_t rmi_vfs_mount_count(rmi_vfs *vfs);
rm_result rmi_vfs_unmount(rmi_vfs *vfs, rm_mount mount);
rm_result rmi_vfs_set_priority(rmi_vfs *vfs, rm_mount mount, int priority);
/* Makes its poll due. */
rm_result rmi_vfs_wake(rmi_vfs *vfs, rm_mount mount);
size_t rmi_vfs_label(rmi_vfs *vfs, rm_mount mount, char *text, size_t capacity);
size_t rmi_vfs_mounts_of(rmi_vfs *vfs, const char *name, rm_mount *out, size_t capacity);
rm_result rmi_vfs_list(rmi_vfs *vfs, const char *glob, bool (*visit)(const rm_entry *entry, void *user), void *user);
/* The name may be "", the root. */
rm_result rmi_vfs_stat(rmi_vfs *vfs, const char *name, rm_file_stat *out);
/* The folder is one from rmi_normalize_folder. */
rm_result rmi_vfs_list_folder(rmi_vfs *vfs, const char *folder,
                              bool (*visit)(const char *child, const rm_file_stat *stat, void *user), void *user);
/* Writes a folder's name as "" or a composed, canonical name that ends in '/'. NULL is "". */
rm_result rmi_normalize_folder(const char *folder, char out[RM_MAX_NAME + 1]);
/* Visits the composed names of one mount, in any order. Returns whether those were all that the mount has: false if
 * visit stopped it, the listing failed, or the source may have files that it doesn't list. An unmounted one has none.
 */
bool rmi_vfs_list_mount(rmi_vfs *vfs, rm_mount mount, bool (*visit)(const char *name, void *user), void *user);

/* Which file a name led to. Zeroed: none. */
typedef struct rmi_origin {
    rm_mount mount;
    uint32_t stamp; /* the source's, folded to 32 bits */
} rmi_origin;

/* The file that opening the name would lead to now. A mount that has the name but would fail to open it counts.
 * Cheap when there is none: it sets no message. */
rmi_origin rmi_vfs_find(rmi_vfs *vfs, const char *name);

/* Opens the winning file, cooked or not. RM_PENDING if its source is fetching it. The origin is stored even if that
 * fails; without one, the name is not watched. Messages don't repeat the name: `not found in assets/ or base.zip`. */
rm_result rmi_vfs_open(rmi_vfs *vfs, const rm_file_request *request, rm_stream **stream, rmi_origin *origin);
/* Tells the sources that nobody waits for a pending name any more. */
void rmi_vfs_cancel(rmi_vfs *vfs, const char *name);

#define RMI_MOST_UPCOMING 16

/* A file that a load will soon open. */
typedef struct rmi_upcoming_file {
    const char *name;
    bool streams, streams_if_cooked; /* its loader may read only a part of it */
} rmi_upcoming_file;

/* Has the sources read ahead the first of *count files, which are 1 to RMI_MOST_UPCOMING. It takes as many as make a
 * short step, but at least one, and stores that number. Returns whether any source found the hint of use. */
bool rmi_vfs_read_ahead(rmi_vfs *vfs, const rmi_upcoming_file *files, size_t *count);

/* The hint for a name that no mount has, such as `; did you mean "ui/logo.png"?`. After a miss, rm_last_message adds
 * it by itself. These are for a miss whose message was stored without it (see base/error.h). The two that append call
 * the sources, so hold no lock. They keep the last error. */
void rmi_vfs_append_hint(rmi_vfs *vfs, const char *name, rmi_text *text);
/* For a log line: it makes a short search, and only a few a second. */
void rmi_vfs_append_log_hint(rmi_vfs *vfs, const char *name, rmi_text *text);
/* Has rm_last_message add the hint to the last error. It only copies the name, so a lock may be held. */
void rmi_vfs_defer_hint(rmi_vfs *vfs, const char *name);

const rm_file_info *rmi_stream_info(const rm_stream *stream);
/* Whether the file is from a mount with rm_mount_desc.trusted. */
bool rmi_stream_trusted(const rm_stream *stream);
/* Reads exactly size bytes, and leaves the stream's position alone. */
rm_result rmi_stream_read_at(rm_stream *stream, uint64_t offset, void *buffer, size_t size);
/* The whole file with no copy, aligned to 16, until the stream is closed; or NULL in *data if it has to be read. */
rm_result rmi_stream_view(rm_stream *stream, const void **data);

/* These work as the public calls of file.h and stream.h, and their messages don't repeat the names. */
rm_result rmi_vfs_create_file(rmi_vfs *vfs, const char *name, rm_write_mode mode, rm_stream **stream);
rm_result rmi_vfs_rename(rmi_vfs *vfs, const char *from, const char *to);
rm_result rmi_vfs_remove(rmi_vfs *vfs, const char *name);
rm_result rmi_vfs_make_folder(rmi_vfs *vfs, const char *name);

/* Both are optional, and are called with no lock held, on the thread that wrote or polled. */
typedef struct rmi_vfs_listener {
    void (*file_written)(const char *name, rm_mount mount, void *user); /* or renamed, or removed, by the host */
    void (*streamed_file_changed)(const char *name, void *user);
    void *user;
} rmi_vfs_listener;

/* While no other thread uses the table. NULL removes it. */
void rmi_vfs_set_listener(rmi_vfs *vfs, const rmi_vfs_listener *listener);
/* Has the listener told of changes to this stream's name for as long as it is open. Hold no lock. */
rm_result rmi_stream_follow(rm_stream *stream);
/* To be called after the mounts have changed, with no lock held. */
void rmi_vfs_check_all_streamed(rmi_vfs *vfs);

typedef struct rmi_change {
    rm_change_kind kind;
    rm_mount mount;
    char *name; /* with the mount point; NULL for RM_CHANGE_ANY */
    /* For RM_CHANGE_FILE: the file is not known to have been written, but may be new in this mount. It makes a resource
     * stale only if the name now leads to another origin than the one that the resource read. */
    bool appeared;
    uint64_t done, total;
} rmi_change;

typedef struct rmi_changes {
    RMI_ARRAY(rmi_change) list;
    bool lost; /* there was no memory for some: anything may have changed or arrived */
    bool more; /* files that changed together with these will come in the next polls */
} rmi_changes;

/* When, by rmi_now_us, rmi_vfs_poll next has something to do; RMI_NO_DEADLINE if never. One atomic load. Mounting a
 * source that polls, and an open that answers RM_PENDING, bring it forward. */
uint64_t rmi_vfs_next_poll(rmi_vfs *vfs);
/* Polls the sources that are due, for one short slice in all, and appends what they report. If work is left, the next
 * poll is due at once. It blocks for wait_us at most, and only for transfers under way. One thread polls at a time. */
void rmi_vfs_poll(rmi_vfs *vfs, uint32_t wait_us, rmi_changes *changes);
/* Sets how watched folders learn whether any resource, failure or load depends on a name. They report new files only
 * under such names, and forget the others. So it must be true from before the name is opened. It is called inside
 * rmi_vfs_poll, with no lock held. Set it before the first poll; without it, every name counts. */
void rmi_vfs_set_interest(rmi_vfs *vfs, bool (*is_name_read)(const char *name, void *user), void *user);
void rmi_changes_free(rmi_vfs *vfs, rmi_changes *changes);

#endif
