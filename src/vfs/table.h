/* The inside of the mount table, shared by the files of this folder. */
#ifndef RMI_VFS_TABLE_H
#define RMI_VFS_TABLE_H

#include "base/list.h"
#include "base/map.h"
#include "vfs/mount.h"
#include "vfs/vfs.h"

/* The mounts at one moment, the highest first. A stack that is shared never changes (it is copied on write), so whoever
 * holds one can call its sources with no lock. */
typedef struct rmi_stack {
    RMI_ATOMIC(size_t) references; /* raised only under the table's lock */
    RMI_ARRAY(rmi_mount *) mounts;
    char not_found[2 * RM_MAX_NAME]; /* the message for a miss, made in advance so that a miss formats nothing */
} rmi_stack;

struct rmi_vfs {
    rm_allocator allocator;
    rmi_log log;
    bool (*is_read)(const char *name, void *user); /* see rmi_vfs_set_interest */
    void *is_read_user;
    rmi_vfs_listener listener;
    size_t next_turn; /* the place in the stack where the next poll starts; only the polling thread uses it */

    rmi_mutex lock; /* guards the next six */
    rmi_stack *stack;
    uint32_t last_id;
    rmi_map followed;               /* id -> rmi_followed */
    rmi_link streams;               /* the open ones */
    uint64_t log_hints_paid_until;  /* limits the rate of hints in the log; see miss.c */
    RMI_ATOMIC(uint64_t) next_poll; /* no later than any mount's poll_at; read without the lock */

    /* Guarded by the registry's lock, in miss.c. */
    rmi_link registered;
    uint64_t serial;
    size_t hint_writers;
};

/* rmi_vfs_mount_source, for the built-in sources. */
rm_mount rmi_vfs_mount(rmi_vfs *vfs, const rm_source_desc *source, const rmi_source_extras *extras,
                       const rm_mount_desc *desc);

/* An empty stack with one reference, or NULL without memory. */
rmi_stack *rmi_stack_create(const rm_allocator *allocator);
rmi_stack *rmi_stack_acquire(rmi_vfs *vfs);
/* It may destroy sources, so hold no lock. NULL is ignored. */
void rmi_stack_release(rmi_vfs *vfs, rmi_stack *stack);
/* Fails with RM_ERR_STALE, and returns NULL, if the mount is not in the stack. */
rmi_mount *rmi_stack_find(const rmi_stack *stack, rm_mount id);
/* Has a mount polled no later than a time of rmi_now_us. It never postpones a poll. */
void rmi_poll_by(rmi_vfs *vfs, rmi_mount *mount, uint64_t at_us);

#endif
