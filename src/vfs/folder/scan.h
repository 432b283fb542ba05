/* Reading the queued folders of a watched tree, a few entries at a time, to find new files and folders. */
#ifndef RMI_VFS_SCAN_H
#define RMI_VFS_SCAN_H

#include "vfs/folder/watched_files.h"
#include "vfs/folder/watched_folders.h"

/* It belongs to the polling thread. */
typedef struct rmi_scan {
    rmi_watched_files *files;
    rmi_watched_folders *folders;
    const char *under; /* the mount's root: nothing outside it is of interest */
    bool look_again;   /* have the files that it lists examined, since no sweep may come */
    bool failed;       /* something was left out; a sweep queues its folder again */
    bool reading;
    rmi_folder_reader reader;
    char folder[RM_MAX_NAME + 1];
    char path[RMI_PATH_SIZE];
} rmi_scan;

/* Reads one entry, or starts the next folder. Returns the cost of that, or 0 if nothing is left to do. */
size_t rmi_scan_step(rmi_scan *scan, const rmi_watch_poll *poll);
bool rmi_scan_is_pending(rmi_scan *scan);
/* Closes the folder that is being read, if there is one. */
void rmi_scan_stop(rmi_scan *scan);

#endif
