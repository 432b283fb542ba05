/* Working through changes: those that polls report, a step at a time, and those of the mounts, within the host's call.
 *
 * While an rm_begin_mounts is open the mounts are half changed, so nothing is checked against them. Both kinds wait. */
#include "load/upkeep/upkeep.h"

#include <string.h>

#define LOOKS_PER_STEP 256
#define FINDS_PER_STEP 64            /* of one name in one mount, each of which may be a system call */
#define MOST_LISTED_IN_AN_UPDATE 256 /* a source lists its files in one call, which can't be sliced */

/* Adds a change to a list that has each mount once. False without memory. */
static bool add_change(rmi_scheduler *scheduler, rmi_mount_changes *list, rmi_mount_change change)
{
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].mount.bits != change.mount.bits)
            continue;
        list->items[i].may_gain = change.may_gain;
        list->items[i].may_lose |= change.may_lose;
        return true;
    }
    return RMI_PUSH(&scheduler->store->allocator, list, change);
}

/* ---- What polls report ---- */

void rmi_changes_queue(rmi_scheduler *scheduler, rmi_changes *changes)
{
    rmi_change_work *work = &scheduler->changes;
    bool names_files = false;
    for (size_t i = 0; i < changes->list.count; i++) {
        const rmi_change *change = &changes->list.items[i];
        names_files |= change->kind == RM_CHANGE_FILE;
        if (change->kind == RM_CHANGE_ANY &&
            !add_change(scheduler, &work->rewritten, (rmi_mount_change){change->mount, true, true}))
            work->lost = true;
    }
    work->lost |= changes->lost;
    work->expects_more = changes->more && rmi_vfs_next_poll(scheduler->vfs) != RMI_NO_DEADLINE;
    if (!names_files || !RMI_PUSH(&scheduler->store->allocator, &work->reports, *changes)) {
        work->lost |= names_files;
        rmi_changes_free(scheduler->vfs, changes);
    }
    work->in_progress |= names_files || work->rewritten.count || work->lost;
}

/* Moves some of the reported names to the check. */
static void take_reported(rmi_scheduler *scheduler)
{
    rmi_change_work *work = &scheduler->changes;
    rmi_changes *report = &work->reports.items[work->report_at];
    work->check.stamps_of = (rm_mount){0};
    work->check.all_stamps_decide = false;
    for (int i = 0; i < LOOKS_PER_STEP && work->change_at < report->list.count && !rmi_check_is_full(&work->check);
         i++) {
        const rmi_change *change = &report->list.items[work->change_at++];
        if (change->kind != RM_CHANGE_FILE)
            continue;
        rm_id id = rmi_name_id(change->name, strlen(change->name));
        if (rmi_is_read(scheduler, change->name, id))
            rmi_check_add(&work->check, change->name, id, change->appeared ? (rm_mount){0} : change->mount);
    }
    if (work->change_at < report->list.count)
        return;
    rmi_changes_free(scheduler->vfs, report);
    work->change_at = 0;
    if (++work->report_at == work->reports.count)
        work->report_at = work->reports.count = 0;
}

static void begin_polled_scan(rmi_scheduler *scheduler)
{
    rmi_change_work *work = &scheduler->changes;
    rmi_mount_change change = work->lost ? (rmi_mount_change){0} : work->rewritten.items[--work->rewritten.count];
    if (work->lost)
        work->rewritten.count = 0;
    work->lost = false;
    work->scanned = change.mount;
    rmi_name_scan_begin(scheduler, &work->scan, change, scheduler->io.has_thread ? SIZE_MAX : MOST_LISTED_IN_AN_UPDATE);
}

static void take_scanned(rmi_scheduler *scheduler)
{
    rmi_change_work *work = &scheduler->changes;
    if (work->scan.stage == RMI_STAGE_NONE)
        begin_polled_scan(scheduler);
    work->check.stamps_of = work->scanned;
    work->check.all_stamps_decide = !work->scanned.bits;
    if (!rmi_name_scan_step(scheduler, &work->scan, &work->check))
        rmi_name_scan_end(&work->scan);
}

static bool has_scan_to_do(const rmi_change_work *work)
{
    return work->scan.stage != RMI_STAGE_NONE || work->rewritten.count || work->lost;
}

static bool has_names_left(const rmi_change_work *work)
{
    return work->check.count || work->reports.count || has_scan_to_do(work);
}

bool rmi_has_changes(const rmi_scheduler *scheduler)
{
    const rmi_change_work *work = &scheduler->changes;
    return work->in_progress && !work->open_pairs && (has_names_left(work) || !work->expects_more);
}

/* Every mount may be asked for each name, so a step that must fit in an update takes fewer the more mounts there are.
 */
static size_t names_per_step(rmi_scheduler *scheduler)
{
    size_t mounts = rmi_vfs_mount_count(scheduler->vfs);
    if (mounts <= FINDS_PER_STEP / RMI_CHECKED_NAMES)
        return RMI_CHECKED_NAMES;
    return mounts < FINDS_PER_STEP ? FINDS_PER_STEP / mounts : 1;
}

void rmi_changes_step(rmi_scheduler *scheduler)
{
    rmi_change_work *work = &scheduler->changes;
    RMI_ASSERT(scheduler->io.polling && rmi_has_changes(scheduler));
    work->check.most = names_per_step(scheduler);
    /* A check that rm_begin_mounts interrupted still has its names. A saved file goes before a long scan. */
    if (!work->check.count && work->reports.count)
        take_reported(scheduler);
    else if (!work->check.count && has_scan_to_do(work))
        take_scanned(scheduler);
    if (!rmi_check_run(scheduler, &work->check, RMI_BY_POLL) || has_names_left(work) || work->expects_more)
        return;
    work->in_progress = false;
    rmi_reload_slices_done(scheduler, RMI_BY_POLL);
}

void rmi_changes_discard(rmi_scheduler *scheduler)
{
    rmi_change_work *work = &scheduler->changes;
    const rm_allocator *allocator = &scheduler->store->allocator;
    for (size_t i = work->report_at; i < work->reports.count; i++)
        rmi_changes_free(scheduler->vfs, &work->reports.items[i]);
    RMI_ARRAY_FREE(allocator, &work->reports);
    RMI_ARRAY_FREE(allocator, &work->rewritten);
    RMI_ARRAY_FREE(allocator, &work->deferred);
    rmi_name_scan_end(&work->scan);
    rmi_reload_slices_done(scheduler, RMI_BY_POLL);
}

/* ---- Changes of the mounts ---- */

typedef enum scan_end { SCANNED_MOUNT, SCANNED_ALL, INTERRUPTED } scan_end;

/* Unlocks. */
static scan_end scan_now(rmi_scheduler *scheduler, rmi_mount_change change)
{
    rmi_name_scan scan;
    rmi_check check;
    check.count = check.text_used = 0;
    check.most = RMI_CHECKED_NAMES;
    check.stamps_of = (rm_mount){0};
    check.all_stamps_decide = false;
    rmi_name_scan_begin(scheduler, &scan, change, SIZE_MAX);
    bool more, ran;
    do {
        more = rmi_name_scan_step(scheduler, &scan, &check);
        ran = rmi_check_run(scheduler, &check, RMI_BY_CALL);
        if (more)
            rmi_scheduler_yield(scheduler);
    } while (more && ran);
    rmi_name_scan_end(&scan);
    if (!ran)
        return INTERRUPTED;
    return scan.change.mount.bits ? SCANNED_MOUNT : SCANNED_ALL;
}

static void forget_if_unmounted(rmi_scheduler *scheduler, rmi_mount_change change)
{
    if (!change.may_gain)
        rmi_readers_forget_mount(&scheduler->store->readers, change.mount);
}

/* Unlocks. */
static void apply_mount_changes(rmi_scheduler *scheduler, const rmi_mount_change *changes, size_t count)
{
    rmi_change_work *work = &scheduler->changes;
    scan_end end = SCANNED_MOUNT;
    bool all_names = work->missed_some;
    for (size_t i = 0; i < count && !all_names && end == SCANNED_MOUNT; i++)
        end = scan_now(scheduler, changes[i]);
    /* If another thread's rm_begin_mounts interrupts the scan, every name must be checked. Its rm_end_mounts does that
     * or, if that has been called already, this loop. */
    while (all_names || end == INTERRUPTED) {
        work->missed_some = work->open_pairs > 0;
        if (work->open_pairs)
            break;
        all_names = false;
        end = scan_now(scheduler, (rmi_mount_change){0});
    }
    rmi_reload_slices_done(scheduler, RMI_BY_CALL);
}

void rmi_mount_changed(rmi_scheduler *scheduler, rmi_mount_change change)
{
    rmi_change_work *work = &scheduler->changes;
    RMI_ASSERT_SCHEDULER_LOCKED(scheduler);
    /* A stream that waits for a download opens its file again, since the download's source may be gone. */
    scheduler->io.arrivals++;
    rmi_wake_waiters(scheduler);
    rmi_poll_soon(scheduler);
    if (work->open_pairs && add_change(scheduler, &work->deferred, change))
        return;
    if (work->open_pairs)
        work->missed_some = true;
    else
        apply_mount_changes(scheduler, &change, 1);
    forget_if_unmounted(scheduler, change);
}

void rmi_mounts_begin(rmi_scheduler *scheduler)
{
    scheduler->changes.open_pairs++;
    scheduler->changes.pairs_begun++;
    /* A wait inside the pair may need a load that is being held. */
    rmi_reload_slices_done(scheduler, RMI_BY_POLL);
}

bool rmi_mounts_end(rmi_scheduler *scheduler)
{
    rmi_change_work *work = &scheduler->changes;
    if (!work->open_pairs)
        return false;
    if (--work->open_pairs > 0)
        return true;
    rmi_mount_changes deferred = work->deferred;
    work->deferred = (rmi_mount_changes){0};
    rmi_poll_soon(scheduler);
    apply_mount_changes(scheduler, deferred.items, deferred.count);
    for (size_t i = 0; i < deferred.count; i++)
        forget_if_unmounted(scheduler, deferred.items[i]);
    RMI_ARRAY_FREE(&scheduler->store->allocator, &deferred);
    return true;
}
