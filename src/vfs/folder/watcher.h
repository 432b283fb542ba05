/* Watching a tree on disk, for hot reload.
 *
 * What is watched is each name that has been looked up, whether or not it was found, and not a file or a folder. A name
 * has changed when finding it again gives something else, which holds however that came about: a write, a rename, a new
 * folder, another root. Notices from the system only say which names to look at. Without them, all are, in turn. */
#ifndef RMI_VFS_WATCHER_H
#define RMI_VFS_WATCHER_H

#include "base/log.h"
#include "vfs/folder/watched.h"

#include <resmgr/source.h>

typedef struct rmi_watcher rmi_watcher;

/* The allocator, log and tree outlive it. Where notices can't be had, it polls. */
rmi_watcher *rmi_watcher_create(const rm_allocator *allocator, const rmi_log *log, rmi_tree *tree, bool always_poll);
/* NULL is ignored. */
void rmi_watcher_destroy(rmi_watcher *watcher);

/* rmi_tree_find, and then rmi_file_open unless file is NULL. The name is watched from here on. Any thread. */
rm_result rmi_watcher_find(rmi_watcher *watcher, const char *name, rmi_found *found, rmi_file *file);
/* As a source's poll. */
uint32_t rmi_watcher_poll(rmi_watcher *watcher, const rm_source_poll *poll);

#endif
