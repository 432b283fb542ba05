/* A tree of files on disk, seen as an archive of it would be: letter case doesn't count, so folders that differ only in
 * that are one. Every function may be called from any thread. */
#ifndef RMI_VFS_TREE_H
#define RMI_VFS_TREE_H

#include "base/os/notify.h"
#include "vfs/folder/listing.h"

typedef struct rmi_tree {
    char *root; /* absolute, but with its links unresolved, since they may be pointed elsewhere */
    size_t root_length;
    bool confine;
    rmi_listings listings;
} rmi_tree;

typedef struct rmi_found {
    char path[RMI_PATH_SIZE];
    rmi_file_status status;
    bool linked; /* the search met a symbolic link; set even if it found nothing */
} rmi_found;

/* Fails unless path is a folder. */
rm_result rmi_tree_init(rmi_tree *tree, const rm_allocator *allocator, const char *path, bool confine);
void rmi_tree_destroy(rmi_tree *tree);

/* The regular file that a canonical name stands for. notify may be NULL; it is made to cover each folder on the way
 * before that is looked into. */
rm_result rmi_tree_find(rmi_tree *tree, const char *name, rmi_notify *notify, rmi_found *found);
/* As a source's list. Without `sizes` they may be 0, which saves a system call for each file. */
rm_result rmi_tree_walk(rmi_tree *tree, const char *folder, bool sizes,
                        bool (*visit)(const char *name, uint64_t size, void *context), void *context);

/* A place in a tree, as a search or a walk goes down and up. */
typedef struct rmi_tree_path {
    char chars[RMI_PATH_SIZE];
    size_t length;
    size_t name_start;
} rmi_tree_path;

void rmi_tree_path_start(rmi_tree_path *path, const rmi_tree *tree);
/* False, and unchanged, if it would be too long. */
bool rmi_tree_path_push(rmi_tree_path *path, const char *entry);
/* Goes back to an earlier length. */
void rmi_tree_path_pop(rmi_tree_path *path, size_t length);
/* The part below the root; "" for the root itself. */
const char *rmi_tree_path_name(const rmi_tree_path *path);
/* Resolves the links of a path, and tells whether they stay inside the tree. */
rm_result rmi_tree_resolve(const rmi_tree *tree, const rmi_tree_path *path, char real[RMI_PATH_SIZE], bool *inside);
/* The same, but fails with RM_ERR_IO if they don't. */
rm_result rmi_tree_confine(const rmi_tree *tree, const rmi_tree_path *path, char real[RMI_PATH_SIZE]);

#endif
