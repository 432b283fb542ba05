/* Telling the manager of files that the host has written, and of changes to the files that it streams. */
#ifndef RMI_VFS_ANNOUNCE_H
#define RMI_VFS_ANNOUNCE_H

#include "vfs/table.h"

/* These call the manager, so hold no lock. They keep the last error. */

/* After a file of a mount has been written, renamed or removed. */
void rmi_announce_write(rmi_vfs *vfs, rmi_mount *mount, const char *name);
/* Sends an event if the name is being streamed and leads to other contents now. `written` is a mount in which the file
 * is known to have been written, or null. */
void rmi_check_streamed(rmi_vfs *vfs, const char *name, rm_mount written);

#endif
