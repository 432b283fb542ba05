/* Sweeps: looking again at the files and folders of a watched tree for which no notification can be counted on. */
#ifndef RMI_VFS_SWEEP_H
#define RMI_VFS_SWEEP_H

#include "vfs/folder/watched_files.h"
#include "vfs/folder/watched_folders.h"

typedef enum rmi_sweep_kind {
    RMI_SWEEP_NONE,
    RMI_SWEEP_LINKS, /* the root, and symbolic links: the routine while there are notifications */
    RMI_SWEEP_ALL,   /* the routine without them */
    RMI_SWEEP_FOLDER /* all under one folder, which was moved or replaced, or whose notifications were lost */
} rmi_sweep_kind;

/* It belongs to the polling thread. */
typedef struct rmi_tree_sweep {
    rmi_watched_files *files;
    rmi_watched_folders *folders;
    const rmi_finder *finder;

    rmi_sweep_kind kind; /* of the one under way */
    size_t folders_left, files_left;
    uint64_t started_at;
    char folder[RM_MAX_NAME + 2]; /* composed; "" or ends in '/' */

    bool requested;
    char requested_folder[RM_MAX_NAME + 2];
} rmi_tree_sweep;

/* Asks for a sweep of a folder, which is named as on disk. Requests merge into one for the folder above them all. */
void rmi_sweep_request(rmi_tree_sweep *sweep, const char *folder);
/* Starts the one that was asked for, or else the routine one. */
void rmi_sweep_start(rmi_tree_sweep *sweep, bool polling);
/* Looks at one file or folder, and returns the cost of that. After the last, it ends the sweep and returns 0. */
size_t rmi_sweep_step(rmi_tree_sweep *sweep);

#endif
