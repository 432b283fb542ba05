/* A tree of files on disk, seen as an archive of it would be: letter case and Unicode composition don't count, so
 * folders that differ only in those are one. Every function may be called from any thread. */
#ifndef RMI_VFS_TREE_H
#define RMI_VFS_TREE_H

#include "vfs/folder/listing.h"

typedef struct rmi_tree {
    char *root; /* absolute, but with its links unresolved, since they may be pointed elsewhere */
    size_t root_length;
    bool trusted; /* symbolic links may leave the tree */
    rmi_listings listings;
} rmi_tree;

/* Fails unless path is a folder. */
rm_result rmi_tree_init(rmi_tree *tree, const rm_allocator *allocator, const char *path, bool trusted);
void rmi_tree_destroy(rmi_tree *tree);

/* ---- Paths in a tree ---- */

/* The place of a search or a walk, as it goes down and up. */
typedef struct rmi_tree_path {
    char chars[RMI_PATH_SIZE];
    size_t length;
    size_t name_start;
} rmi_tree_path;

void rmi_tree_path_start(rmi_tree_path *path, const rmi_tree *tree);
/* False, and unchanged, if the path would be too long. */
bool rmi_tree_path_push(rmi_tree_path *path, const char *entry);
/* Goes back to an earlier length. */
void rmi_tree_path_pop(rmi_tree_path *path, size_t length);
/* The part below the root; "" for the root itself. */
const char *rmi_tree_path_name(const rmi_tree_path *path);

/* The status of what a path leads to, and whether the path itself is a symbolic link, which is set on failure too. */
rm_result rmi_follow_status(const char *path, rmi_file_status *status, bool *is_link);
/* Whether a path, once its symbolic links are resolved, is inside the tree. */
rm_result rmi_tree_contains(const rmi_tree *tree, const char *path, bool *inside);
/* For a path with a symbolic link on it: whether it may be followed, as the tree is trusted or the link stays inside.
 */
rm_result rmi_tree_allows(const rmi_tree *tree, const char *path, bool *allowed);
/* Whether a name, as spelt on disk, is under a composed folder or on the way to it. The folder is "" or ends in '/'. */
bool rmi_leads_into(const char *name, const char *folder);

/* ---- Finding ---- */

typedef struct rmi_found {
    char path[RMI_PATH_SIZE];
    rmi_file_status status;
    /* These two are set even if nothing was found. */
    bool ends_in_link; /* the file is a symbolic link, or the search ended at a dangling one */
    bool behind_link;  /* the search went through a link to a folder */
} rmi_found;

/* Told of each folder below the root that a search enters, before it looks inside. An error ends the search. */
typedef struct rmi_folder_hook {
    rm_result (*enter)(const char *name, bool behind_link, void *context);
    void *context;
} rmi_folder_hook;

/* The regular file that a composed, canonical name stands for. hook may be NULL. RM_ERR_NOT_FOUND sets no message. */
rm_result rmi_tree_find(rmi_tree *tree, const char *name, const rmi_folder_hook *hook, rmi_found *found);
/* The same, but if there is no such file, a folder of that name will do. */
rm_result rmi_tree_find_any(rmi_tree *tree, const char *name, rmi_found *found);

/* ---- Walking ---- */

typedef struct rmi_walk_request {
    const char *folder; /* as for a source's list */
    bool sizes;         /* without them a walk saves a system call for each file, and may give 0 */
    bool (*visit)(const char *name, uint64_t size, void *context);
    /* If this is set, it is called in place of visit for the files and folders right under `folder`, and no others. */
    bool (*visit_child)(const char *child, const rmi_file_status *status, void *context);
    bool *folder_exists; /* with visit_child: set if the walk gets to the folder */
    /* Optional: told of each symbolic link that is left out, since it dangles or leaves a tree that is not trusted. */
    void (*skip_link)(const char *name, bool dangles, void *context);
    void *context;
} rmi_walk_request;

rm_result rmi_tree_walk(rmi_tree *tree, const rmi_walk_request *request);

#endif
