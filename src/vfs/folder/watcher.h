/* Watching a tree on disk, for hot reload.
 *
 * What is watched is a name, and not a file. A name has changed when finding it again gives something else, however
 * that came about: a write, a rename, a new folder, another root. The system's notifications only say which names to
 * look at. Without them, all names are looked at in turn.
 *
 * All of a poll's work is done in steps, and stops when the slice is used up. */
#ifndef RMI_VFS_WATCHER_H
#define RMI_VFS_WATCHER_H

#include "base/log.h"
#include "vfs/folder/tree.h"
#include "vfs/mount.h"

typedef struct rmi_watcher rmi_watcher;

/* The log and tree outlive it. Where there are no notifications, it polls. */
rmi_watcher *rmi_watcher_create(const rmi_log *log, rmi_tree *tree, const rm_mount_desc *desc);
/* NULL is ignored. */
void rmi_watcher_destroy(rmi_watcher *watcher);

/* rmi_tree_find, and then rmi_file_open unless file is NULL. The name is watched from here on. Any thread. */
rm_result rmi_watcher_find(rmi_watcher *watcher, const char *name, rmi_found *found, rmi_file *file);
/* After the host has changed a file itself: takes what is there now as known, so that it is not reported. Any thread.
 */
void rmi_watcher_accept(rmi_watcher *watcher, const char *name);
/* Returns the microseconds until it next wants to be called. One thread at a time. */
uint32_t rmi_watcher_poll(rmi_watcher *watcher, rmi_watch_poll *poll);

#endif
