/* Making streams, and closing those that a program left open. */
#ifndef RMI_VFS_STREAM_H
#define RMI_VFS_STREAM_H

#include "vfs/table.h"

/* Takes over a file that the mount's source has opened, and closes it if there is no memory. */
rm_stream *rmi_stream_create(rmi_vfs *vfs, rmi_mount *mount, const char *name, void *file, const rm_file_info *info);
/* Logs and closes the streams that are still open. */
void rmi_streams_close_all(rmi_vfs *vfs);

#endif
