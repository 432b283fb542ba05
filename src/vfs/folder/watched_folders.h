/* The folders of a watched tree. Each is covered by notifications, or else polled, and is scanned when files may have
 * appeared in it unnoticed. They are named relative to the root, as spelt on disk; the root is "". */
#ifndef RMI_VFS_WATCHED_FOLDERS_H
#define RMI_VFS_WATCHED_FOLDERS_H

#include "base/big_map.h"
#include "vfs/folder/tree.h"

/* The set's lock guards the links. Once it is added, the rest belongs to the polling thread, which alone frees it. */
typedef struct rmi_watched_folder {
    rmi_link swept;       /* in the set's `all` */
    rmi_link polled;      /* in the set's `links`, or in no list */
    rmi_link queued;      /* in the set's `to_scan`, or in no list */
    uint64_t identity;    /* 0 while the root is missing */
    uint64_t stamp;       /* when it was last queued for a scan; 0: scan it at the next check */
    uint64_t doubt_until; /* until then a change may leave the stamp as it is; 0: no doubt */
    bool behind_link;     /* it, or a folder above it, is a symbolic link */
    char name[];
} rmi_watched_folder;

typedef struct rmi_watched_folders {
    const rm_allocator *allocator;
    rmi_tree *tree;
    rmi_notify *notify; /* NULL if the tree has been polled from the start */
    rmi_mutex lock;     /* guards what follows */
    rmi_big_map by_name;
    rmi_link all;   /* a sweep takes them from the front, and puts them at the back */
    rmi_link links; /* those that may be pointed elsewhere with no notification, the root among them */
    rmi_link to_scan;
    size_t link_count, behind_link_count;
} rmi_watched_folders;

/* Starts with the root. Without memory it returns false, and must still be destroyed. */
bool rmi_watched_folders_init(rmi_watched_folders *set, rmi_tree *tree, rmi_notify *notify);
void rmi_watched_folders_destroy(rmi_watched_folders *set);

/* An rmi_folder_hook, with the set as its context: watches a folder that a look-up enters. Any thread. */
rm_result rmi_watched_folders_enter(const char *name, bool behind_link, void *context);
/* NULL if the folder is not watched. */
rmi_watched_folder *rmi_watched_folders_get(rmi_watched_folders *set, const char *name);
/* Watches an entry that has been listed or noticed, if it is a folder that is worth it. False without memory. */
bool rmi_watched_folders_discover(rmi_watched_folders *set, const char *name);

/* Each does what the one before it does, and more. */
typedef enum rmi_folder_check {
    RMI_CHECK_IDENTITY, /* covers and scans the folder if it is another one now */
    RMI_CHECK_STAMP,    /* scans it if its entries may have changed */
    RMI_CHECK_COVER,    /* covers it again, since a new folder may have been given the identity of the old one */
    RMI_CHECK_SUSPECT   /* scans it in any case */
} rmi_folder_check;

/* Looks at the disk again, and frees the folder if it has gone. Returns whether it has gone or is another one now. */
bool rmi_watched_folder_check(rmi_watched_folders *set, rmi_watched_folder *folder, rmi_folder_check kind);
/* Takes the next folder off the queue, and copies out its name. False if there is none. */
bool rmi_watched_folders_next_scan(rmi_watched_folders *set, char name[RM_MAX_NAME + 1]);

#endif
