/* The files of a watched folder that resources depend on, and what was last seen of each.
 *
 * Loads record what they see here, just as polls do. So a file that came and went between two polls is still a change
 * if a load saw it, and one that was written just before it was first loaded is not. A name that is missing has no
 * entry until it appears, so a mod's folder pays only for the files that it has. */
#ifndef RMI_VFS_WATCHED_FILES_H
#define RMI_VFS_WATCHED_FILES_H

#include "base/big_map.h"
#include "vfs/folder/tree.h"
#include "vfs/mount.h"

#define RMI_STAMP_MISSING ((uint64_t)RM_ERR_NOT_FOUND)

/* What the last notification said of a file's writer. */
typedef enum rmi_writer_state { RMI_NO_WRITER, RMI_JUST_MADE, RMI_BEING_WRITTEN } rmi_writer_state;

/* The set's lock guards all but the name. Only the polling thread frees one, so only it may keep a pointer. */
typedef struct rmi_watched_file {
    rmi_link swept;          /* in the set's `all` */
    rmi_link aging;          /* in the set's `by_age` */
    rmi_link polled;         /* in the set's `links`, or in no list */
    rmi_link active;         /* in the set's `active`, in a list of reports.c, or in none */
    uint64_t stamp;          /* the file's, or the error that finding it gave */
    uint64_t content;        /* a hash of the file's start when it was opened; only while there is doubt */
    uint64_t doubt_until;    /* until then a write may leave the stamp as it is; 0: no doubt */
    uint64_t last_change_at; /* when there was last a sign of change */
    uint64_t noticed_at;     /* when `writer` was set */
    rmi_writer_state writer;
    bool seen;      /* stamp has been set */
    bool maybe_new; /* a look-up found it first, so nobody knows whether an earlier one missed it */
    bool changed;   /* there is something to report */
    bool written;   /* somebody has seen a version that is no longer there */
    bool noticed;   /* it must be looked at again */
    bool held_open; /* a writer has it open, as found by asking, where no notification tells */
    bool empty;
    bool used;   /* by a look-up, since the collector last came by */
    char name[]; /* composed */
} rmi_watched_file;

typedef struct rmi_watched_files {
    const rm_allocator *allocator;
    rmi_mutex lock; /* guards what follows */
    rmi_big_map by_id;
    rmi_link all;    /* a sweep takes them from the front, and puts them at the back */
    rmi_link by_age; /* likewise for the collector */
    rmi_link links;  /* those behind a symbolic link that may be pointed elsewhere with no notification */
    rmi_link active; /* those that have changed, or must be looked at */
    size_t link_count;
    size_t to_collect; /* checks that the collector owes for the entries added */
} rmi_watched_files;

/* What looks at the disk for rmi_watched_file_examine. */
typedef struct rmi_finder {
    rmi_tree *tree;
    rmi_folder_hook hook;
} rmi_finder;

void rmi_watched_files_init(rmi_watched_files *set, const rm_allocator *allocator);
void rmi_watched_files_destroy(rmi_watched_files *set);

/* Records what a look-up found. `opened` is NULL unless it was opened for somebody to read. False without memory. Any
 * thread. */
bool rmi_watched_files_saw(rmi_watched_files *set, const char *name, rm_result result, const rmi_found *found,
                           const rmi_file *opened);
/* The same for a change that is not to be reported. Any thread; the rest are for the polling one. */
void rmi_watched_files_accept(rmi_watched_files *set, const char *name, rm_result result, const rmi_found *found);

/* These two take a name as spelt on disk, and start to watch it if a resource depends on it. False without memory. */
bool rmi_watched_files_notice(rmi_watched_files *set, const char *name, rmi_notice notice, const rmi_watch_poll *poll);
/* For a file that a scan has listed. With `look_again`, one that is watched already is examined too. */
bool rmi_watched_files_listed(rmi_watched_files *set, const char *name, bool look_again, const rmi_watch_poll *poll);

/* Looks at the disk again. */
void rmi_watched_file_examine(rmi_watched_files *set, rmi_watched_file *file, const rmi_finder *finder);
/* Needs the lock. Puts it on the active list, unless it is on one. */
void rmi_watched_file_activate(rmi_watched_files *set, rmi_watched_file *file);
/* Frees entries that no resource depends on any more. Returns whether it owes more work than the slice allowed. */
bool rmi_watched_files_collect(rmi_watched_files *set, const rmi_watch_poll *poll);

#endif
