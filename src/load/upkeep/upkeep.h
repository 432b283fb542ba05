/* The scheduler's fourth layer: what changes and updates do to resident resources. The manager calls most of it,
 * through scheduler.h. Each file calls only those listed before it, and every function needs the lock. */
#ifndef RMI_LOAD_UPKEEP_H
#define RMI_LOAD_UPKEEP_H

#include "load/step/step.h"

/* ---- stale.c: checking names against the mounts ---- */

/* Whether any resource, failure or load has read the file, or is opening it. */
bool rmi_is_read(rmi_scheduler *scheduler, const char *name, rm_id id);

static inline bool rmi_check_is_full(const rmi_check *check)
{
    return check->count >= check->most || sizeof check->text - check->text_used <= RM_MAX_NAME;
}

/* Adds a name to a check that isn't full. `written` is the mount that says so, if any. */
void rmi_check_add(rmi_check *check, const char *name, rm_id id, rm_mount written);
/* Asks the mounts where the names lead now, reloads what was made from anything else, and empties the check. Returns
 * false, and does nothing, if an rm_begin_mounts is open, or was meanwhile. Unlocks. */
bool rmi_check_run(rmi_scheduler *scheduler, rmi_check *check, rmi_cause cause);

/* ---- scan.c: finding the names that a change to a mount may affect ---- */

/* Starts a scan for one mount or, with the null mount, of all names. The scan may turn into the latter. */
void rmi_name_scan_begin(rmi_scheduler *scheduler, rmi_name_scan *scan, rmi_mount_change change, size_t most_listed);
/* Adds a bounded number of names to a check. False once the scan has no more. Unlocks. */
bool rmi_name_scan_step(rmi_scheduler *scheduler, rmi_name_scan *scan, rmi_check *check);
/* It may be called more than once. */
void rmi_name_scan_end(rmi_name_scan *scan);

/* ---- changes.c ---- */

/* Has the mount table tell the scheduler of the host's writes, and of changes to streamed files. */
void rmi_listen_to_files(rmi_scheduler *scheduler);

/* Takes over what a poll reported. Only the thread that polls calls this, and the step. */
void rmi_changes_queue(rmi_scheduler *scheduler, rmi_changes *changes);
/* Whether there is a step to do now. */
bool rmi_has_changes(const rmi_scheduler *scheduler);
/* Checks a few of the queued names. Unlocks. */
void rmi_changes_step(rmi_scheduler *scheduler);
/* For the end of the manager. */
void rmi_changes_discard(rmi_scheduler *scheduler);

#endif
