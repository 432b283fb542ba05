/* The names that a watcher watches, and what was last seen under each. */
#ifndef RMI_VFS_WATCHED_H
#define RMI_VFS_WATCHED_H

#include "vfs/folder/tree.h"

#define RMI_STAMP_MISSING ((uint64_t)RM_ERR_NOT_FOUND)

/* It lives as long as its set, whose lock guards all but next and name. */
typedef struct rmi_watched {
    struct rmi_watched *next;
    struct rmi_watched *next_active;
    uint64_t stamp;       /* the file's, or the error that finding it gave */
    uint64_t content;     /* a hash of how the file began when it was opened; only while in doubt */
    uint64_t doubt_until; /* till then a write may leave the stamp as it is; 0: no doubt */
    uint64_t stirred_at;  /* the last sign of a change */
    bool seen;            /* stamp has been set */
    bool changed;         /* somebody has seen what is no longer there, and that has not been reported */
    bool noticed;         /* a notice came, and nobody has looked since */
    bool active;          /* it is on the active list, or on the part of it that a poll has taken */
    bool writing;         /* a writer has it open */
    bool held_open;       /* the same, found by asking, where no notice tells */
    bool made;            /* it was made, and not closed since */
    bool empty;
    bool linked; /* reached through a link, whose target may be replaced with no notice */
    char name[];
} rmi_watched;

typedef struct rmi_watched_set {
    const rm_allocator *allocator;
    rmi_mutex lock; /* guards what follows */
    rmi_map by_id;
    rmi_map folders;     /* a set: the ids of the folders that the names lie in, at any depth */
    rmi_watched *all;    /* the newest first, so that a walk is not disturbed by additions */
    rmi_watched *active; /* those that a poll has to attend to */
    size_t linked_count;
} rmi_watched_set;

void rmi_watched_init(rmi_watched_set *set, const rm_allocator *allocator);
void rmi_watched_destroy(rmi_watched_set *set);

/* The entry of a name, which is made if need be. NULL, with the last error set, without memory. */
rmi_watched *rmi_watched_track(rmi_watched_set *set, const char *name);
/* Records what rmi_tree_find gave. file is NULL unless it has been opened, for somebody to read. */
void rmi_watched_saw(rmi_watched_set *set, rmi_watched *watched, rm_result result, const rmi_found *found,
                     const rmi_file *file);
/* Looks at the disk again. */
void rmi_watched_examine(rmi_watched_set *set, rmi_watched *watched, rmi_tree *tree, rmi_notify *notify);
/* Records a notice about a name. True if it concerns a folder, so that any name may have changed. */
bool rmi_watched_notice(rmi_watched_set *set, rmi_notice notice, const char *name);
/* For when the notices that files were closed may never come. */
void rmi_watched_forget_writers(rmi_watched_set *set);
/* Under the lock: puts it on the active list, unless it is there. */
void rmi_watched_activate(rmi_watched_set *set, rmi_watched *watched);

#endif
