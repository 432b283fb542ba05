/* A stream over bytes in memory that are no file of any mount. */
#ifndef RMI_VFS_BYTES_STREAM_H
#define RMI_VFS_BYTES_STREAM_H

#include "vfs/vfs.h"

typedef struct rmi_lent_bytes {
    rm_bytes bytes;
    bool trusted;
    void (*give_back)(void *user); /* called once: when the stream is closed, or if it can't be made */
    void *user;
} rmi_lent_bytes;

/* NULL without memory. */
rm_stream *rmi_vfs_open_bytes(rmi_vfs *vfs, const char *name, rmi_lent_bytes lent);

#endif
