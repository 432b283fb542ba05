/* The names of a mount that a missing one might have been meant for. */
#ifndef RMI_VFS_HINTS_H
#define RMI_VFS_HINTS_H

#include "base/os/thread.h"
#include "name/nearest.h"
#include "vfs/names.h"

struct rmi_mount;

typedef struct rmi_hints {
    rmi_mutex lock;     /* guards what follows */
    rmi_names by_start; /* with the mount point */
    rmi_names by_end;   /* the same strings, sorted as if spelt backward */
    size_t misses;      /* since they were listed */
} rmi_hints;

void rmi_hints_init(rmi_hints *hints);
void rmi_hints_destroy(const rm_allocator *allocator, rmi_hints *hints);
/* Offers the likely names, in a time that on average doesn't grow with the mount. Without memory it offers none. */
void rmi_hints_offer(const rm_allocator *allocator, struct rmi_mount *mount, const char *name, rmi_nearest *nearest);

#endif
