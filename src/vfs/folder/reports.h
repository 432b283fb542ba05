/* Deciding when the changed files of a watched tree are reported.
 *
 * A file is reported once it has been quiet for a moment, so that nobody loads half of it. Files that change together
 * are reported together, so that a resource that depends on several of them reloads once. */
#ifndef RMI_VFS_REPORTS_H
#define RMI_VFS_REPORTS_H

#include "vfs/folder/watched_files.h"

/* A round goes through these phases, over as many polls as it needs. */
typedef enum rmi_round_phase {
    RMI_ROUND_NONE,
    RMI_ROUND_SORT,    /* examines the active files that ask for it, and sets aside those that are ready */
    RMI_ROUND_CONFIRM, /* examines the ready ones once more */
    RMI_ROUND_REPORT
} rmi_round_phase;

/* It belongs to the polling thread, but its lists are guarded by the lock of the files. */
typedef struct rmi_reports {
    rmi_watched_files *files;
    const rmi_finder *finder;

    /* The watcher keeps these up to date. */
    bool polling;             /* there are no notifications */
    bool searching;           /* a sweep or a scan that may find more changes is still to finish */
    uint64_t heard_until;     /* every notification from before this time has been taken */
    uint64_t swept_from;      /* the start of the last sweep that ended: what had changed by then is known */
    uint64_t lost_notices_at; /* a notification that a file was closed may be among those lost before then */

    rmi_round_phase phase;
    rmi_link to_visit, ready;
    bool still_changing; /* some files of this round are still changing */
    bool any_changed;    /* some files of this round have changed */
    bool changes_left;   /* any_changed, of the last round that ended */
    size_t visited;      /* in this round */
    uint64_t held_since; /* when a report was first held back; 0 if none is */
    uint64_t next_round;
} rmi_reports;

void rmi_reports_init(rmi_reports *reports, rmi_watched_files *files, const rmi_finder *finder);
/* Goes on with the round, or starts one if it is time. Returns whether one is still under way. */
bool rmi_reports_run(rmi_reports *reports, rmi_watch_poll *poll);

#endif
