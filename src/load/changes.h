/* The state of the work on changed files and mounts, which upkeep/ does a slice at a time. */
#ifndef RMI_LOAD_CHANGES_H
#define RMI_LOAD_CHANGES_H

#include "store/readers.h"

#define RMI_CHECKED_NAMES 8

/* What a check found out about a name. */
typedef struct rmi_verdict {
    rmi_origin origin;  /* the file that it leads to now */
    bool written;       /* that file's mount says that it was written */
    bool stamp_decides; /* the mount says that any of its files may have been */
} rmi_verdict;

/* Whether what was read from `origin` is out of date. */
static inline bool rmi_is_outdated(rmi_origin origin, rmi_verdict now)
{
    return now.written || origin.mount.bits != now.origin.mount.bits ||
           (now.stamp_decides && origin.stamp != now.origin.stamp);
}

/* A file that a load is opening, without the lock. A check of its name leaves its verdict here, and the load opens the
 * file again only if it got another. So changes to other files never restart a slow open. */
typedef struct rmi_opening {
    rmi_link link;
    const char *name;
    rm_id id;
    bool checked;
    rmi_verdict verdict;
} rmi_opening;

typedef struct rmi_checked_name {
    rm_id id;
    size_t text_at;
    rm_mount written; /* the mount that reported it; else null */
    rmi_origin origin;
} rmi_checked_name;

/* A few names to ask the mounts about in one go. */
typedef struct rmi_check {
    rmi_checked_name names[RMI_CHECKED_NAMES];
    size_t count, text_used;
    size_t most; /* names that it takes, from 1 to RMI_CHECKED_NAMES */
    char text[3 * (RM_MAX_NAME + 1)];
    rm_mount stamps_of; /* the mount whose stamps decide; else null */
    bool all_stamps_decide;
} rmi_check;

typedef struct rmi_mount_change {
    rm_mount mount; /* null: any name may lead somewhere else */
    bool may_gain;  /* it may now win names that it did not */
    bool may_lose;  /* names that it won may now lead elsewhere */
} rmi_mount_change;

typedef RMI_ARRAY(rmi_mount_change) rmi_mount_changes;

typedef enum rmi_name_scan_stage {
    RMI_STAGE_NONE,
    RMI_STAGE_LIST,   /* it is about to list the mount */
    RMI_STAGE_NAMES,  /* it goes through that listing, and the names that were being opened */
    RMI_STAGE_SLOTS,  /* through the resources' own files */
    RMI_STAGE_INPUTS, /* through the inputs on record */
    RMI_STAGE_DONE
} rmi_name_scan_stage;

/* A walk over the names that a change to a mount may affect. */
typedef struct rmi_name_scan {
    rmi_mount_change change;
    rmi_name_scan_stage stage;
    uint64_t number;
    size_t most_listed;
    rmi_text names; /* each ends with a NUL */
    size_t names_at;
    uint32_t slot;
    rmi_reader_cursor cursor;
} rmi_name_scan;

/* The scheduler's lock guards all of it. */
typedef struct rmi_change_work {
    rmi_link openings;
    uint64_t scans;
    size_t few_names; /* with no more names in use, checking them all is as quick as listing a mount */
    bool missed_some; /* memory ran out, so the next change of the mounts checks every name */

    /* rm_begin_mounts and rm_end_mounts. */
    uint32_t open_pairs;
    uint64_t pairs_begun;
    rmi_mount_changes deferred;

    /* What polls have reported. Only the thread that polls works on it. */
    bool in_progress;
    bool expects_more; /* the next polls will report more files of the same change */
    RMI_ARRAY(rmi_changes) reports;
    size_t report_at, change_at;
    rmi_mount_changes rewritten; /* mounts in which any file may have changed */
    bool lost;                   /* some reports were, so any file may have changed */
    rmi_name_scan scan;
    rm_mount scanned; /* whose stamps decide in that scan; null for all */
    rmi_check check;
} rmi_change_work;

#endif
