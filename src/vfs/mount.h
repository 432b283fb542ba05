/* One mount: its source, its lifetime, and how its names map to those of the source.
 *
 * An outer name is what the game asks for. An inner name is what the source is given: the mount point (`at`) is taken
 * off, and the root is put in front. */
#ifndef RMI_VFS_MOUNT_H
#define RMI_VFS_MOUNT_H

#include "base/os/atomic.h"
#include "vfs/names.h"
#include "vfs/slice.h"
#include "vfs/vfs.h"

#include <resmgr/source.h>

typedef bool rmi_visit_file(const char *name, uint64_t size, void *context);

/* One poll of a watched folder. Names are inner ones. */
typedef struct rmi_watch_poll {
    rmi_slice *slice;
    /* Whether some resource depends on the name. It takes the manager's lock, so hold no other. */
    bool (*is_read)(const char *name, void *context);
    /* `written` is false if the file only may be new in this mount. See rmi_change.appeared. */
    void (*report)(const char *name, bool written, void *context);
    void *context;
    size_t routine_share; /* how many names it may check when nothing suggests a change */
    size_t routine_names; /* out: how many it has to check in that way, over and over */
    bool more;            /* out: it has reported only a part of a batch */
} rmi_watch_poll;

/* What the built-in sources can do beyond rm_source_desc. All of it is optional. */
typedef struct rmi_source_extras {
    /* find and open for streams and probes, which never reload, so that the name need not be watched. */
    rm_result (*find_unwatched)(const char *name, rm_file_info *info, void *user);
    rm_result (*open_unwatched)(const rm_file_request *request, rm_file_info *info, void **file, void *user);
    /* A faster list, which gives no sizes and logs nothing. */
    rm_result (*list_names)(const char *folder, rmi_visit_file *visit, void *context, void *user);
    /* In place of poll, for a source that works within the shared slice. */
    uint32_t (*watch)(rmi_watch_poll *poll, void *user);
    bool composes; /* given a composed name, it finds the file however that is spelt */
} rmi_source_extras;

/* The source's non-ASCII names, kept if any of them is not composed. See spellings.c. */
typedef struct rmi_spellings {
    rmi_names names;
    uint64_t generation; /* rises whenever the source's names may have changed */
    bool listed;
} rmi_spellings;

/* The outer names that a miss is compared with. See hints.c. */
typedef struct rmi_hint_names {
    rmi_names by_start;
    rmi_names by_end; /* the same strings, sorted as if spelt backward */
    size_t uses;      /* since they were listed */
} rmi_hint_names;

typedef struct rmi_mount {
    RMI_ATOMIC(size_t) references; /* held by stacks and streams; the last release destroys the source */
    const rm_allocator *allocator;
    rm_mount id;
    rm_source_desc source;
    rmi_source_extras extras; /* the first three are never NULL */
    char *label;
    char *at, *root; /* composed; each is "" or ends in '/' */
    size_t at_length, root_length;
    bool trusted, writable;

    int priority;         /* guarded by the table's lock */
    uint64_t poll_at;     /* guarded by the table's lock */
    size_t routine_names; /* from its last rmi_watch_poll; only the polling thread uses it */
    bool reports_left;    /* likewise */

    rmi_mutex lock; /* guards the two caches below */
    rmi_spellings spellings;
    rmi_hint_names hints;
} rmi_mount;

/* Returns a mount with one reference. It takes over the source, and destroys it on failure. extras and desc may be
 * NULL, and the allocator outlives the mount. */
rmi_mount *rmi_mount_create(const rm_allocator *allocator, const rm_source_desc *source,
                            const rmi_source_extras *extras, const rm_mount_desc *desc);
/* It may destroy the source, so hold no lock. It keeps the last error. */
void rmi_mount_release(rmi_mount *mount);

static inline rmi_origin rmi_origin_of(const rmi_mount *mount, const rm_file_info *info)
{
    return (rmi_origin){.mount = mount->id, .stamp = (uint32_t)(info->stamp ^ (info->stamp >> 32))};
}

static inline bool rmi_mount_polls(const rmi_mount *mount)
{
    return mount->source.poll || mount->extras.watch;
}

/* Whether a name, which has no final '/', is that of the mount point or of a folder above it. */
bool rmi_is_at_or_above(const rmi_mount *mount, const char *name);
/* The inner name, which points into `name` or `buffer`; NULL if the name is not under the mount point. */
const char *rmi_mount_inner_name(const rmi_mount *mount, const char *name, char buffer[RM_MAX_NAME + 1]);
/* The outer name, in the source's own spelling. False if it is outside the root, or no request could have it. */
bool rmi_mount_outer_name(const rmi_mount *mount, const char *inner, char out[RM_MAX_NAME + 1]);
/* Visits the outer names of at least the files under an outer folder, which is composed, and "" or ends in '/'.
 * Without `sizes` they may be 0. Returns the source's result. */
rm_result rmi_mount_list(const rmi_mount *mount, const char *folder, bool sizes, rmi_visit_file *visit, void *context);
rm_file_stat rmi_mount_describe(const rmi_mount *mount, const rm_file_info *info);
/* Sets the last error to a source's failure, adds the mount's label, and returns result. */
rm_result rmi_mount_fail(const rmi_mount *mount, rm_result result);

#endif
