/* The error for a name that no mount has. */
#ifndef RMI_VFS_MISS_H
#define RMI_VFS_MISS_H

#include "vfs/table.h"

/* Fails with RM_ERR_NOT_FOUND. The hint is left until someone reads the message. */
rm_result rmi_fail_missing(rmi_vfs *vfs, const rmi_stack *stack, const char *name);

void rmi_misses_register(rmi_vfs *vfs);
/* Waits for hints that other threads are writing. Afterwards, the messages of this table's misses get none. */
void rmi_misses_unregister(rmi_vfs *vfs);

#endif
