/* The state of a mounted folder, which its reading and its writing share. */
#ifndef RMI_VFS_FOLDER_SOURCE_H
#define RMI_VFS_FOLDER_SOURCE_H

#include "vfs/folder/watcher.h"

typedef struct rmi_folder_source {
    const rm_allocator *allocator;
    const rmi_log *log;
    rmi_tree tree;
    rmi_watcher *watcher; /* NULL unless the mount is watched */
    /* Held from choosing a file's path until it is there, so that two writers never make names that differ in case. */
    rmi_mutex writing;
} rmi_folder_source;

/* Its functions take an rmi_folder_source as their user pointer. */
rm_source_writer rmi_folder_writer(void);

#endif
