/* The names that the host has streams open on, so that a change to one of them can send an event. */
#ifndef RMI_VFS_FOLLOWED_H
#define RMI_VFS_FOLLOWED_H

#include "vfs/table.h"

/* The table's lock guards all but the name. */
typedef struct rmi_followed {
    size_t users;
    rmi_origin origin; /* what the host was last given, or told of */
    char name[];
} rmi_followed;

/* Each returns an entry for the caller to give to rmi_unfollow. The first makes one if need be, and returns NULL only
 * without memory. The second returns NULL if the name is not followed. */
rmi_followed *rmi_follow(rmi_vfs *vfs, const char *name, rmi_origin origin);
rmi_followed *rmi_followed_acquire(rmi_vfs *vfs, const char *name);
/* NULL is ignored. */
void rmi_unfollow(rmi_vfs *vfs, rmi_followed *followed);

#endif
