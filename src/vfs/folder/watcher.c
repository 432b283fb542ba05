/* Watching a tree on disk: when names are looked at again, and when their changes are reported. */
#include "vfs/folder/watcher.h"

#define TICK_US 10000           /* between polls */
#define HURRIED_TICK_US 1000    /* while a report waits for a sweep */
#define SLICE_US 1000           /* of sweeping in one poll, which may run inside a frame */
#define QUIET_US 20000          /* after the notice that a file was closed */
#define POLLED_QUIET_US 50000   /* where only a stamp that stays says that the writer has finished */
#define MISSING_QUIET_US 200000 /* a file that was deleted is often about to be made again */
#define OPEN_QUIET_US 5000000   /* some changes, such as truncate(2), are never followed by a close */
#define LONGEST_HOLD_US 500000  /* for which files that keep changing hold back the reports of others */
#define NAMES_A_PAUSE_US 1      /* active names for each microsecond between two rounds of them */

/* A sweep looks again at all names, or at all that no notice would come for. It is spread over several polls. */
typedef struct sweep {
    rmi_watched *next; /* NULL: none is under way */
    uint64_t started_at;
    bool full;
} sweep;

/* Lookups use tree, notify and names. The rest belongs to whoever polls. */
struct rmi_watcher {
    const rmi_log *log;
    rmi_tree *tree;
    rmi_notify *notify; /* NULL if it has polled from the start */
    rmi_watched_set names;
    bool polling;
    bool wants_full_sweep;
    bool folders_changed, overflowed; /* by the notices of this poll */
    uint64_t root_identity;           /* 0 while there is no root */
    sweep sweep;
    uint64_t swept_from; /* the start of the last sweep that ended: what had changed by then is known */
    uint64_t held_since; /* when a report was first held back; 0 if none is */
    uint64_t next_round; /* of the active names. With one for each slice of a sweep, the work would be quadratic */
    bool changes_left;   /* to report, after the last round */
};

/* What the active names amount to. */
typedef struct census {
    bool ready;    /* some have changed and are quiet */
    bool stirring; /* some are still changing */
} census;

static uint64_t identify_root(const rmi_tree *tree)
{
    rmi_file_status status;
    return rmi_path_status(tree->root, true, &status) == RM_OK ? status.identity : 0;
}

static void warn_of_polling(const rmi_watcher *watcher)
{
    rmi_logf(watcher->log, RM_LOG_WARNING, "watching \"%s\" by polling, since %s", watcher->tree->root,
             rm_last_message());
}

rmi_watcher *rmi_watcher_create(const rm_allocator *allocator, const rmi_log *log, rmi_tree *tree, bool always_poll)
{
    rmi_watcher *watcher = RMI_NEW(allocator, rmi_watcher);
    if (!watcher)
        return NULL;
    watcher->log = log;
    watcher->tree = tree;
    watcher->root_identity = identify_root(tree);
    watcher->notify = always_poll ? NULL : rmi_notify_open(allocator, tree->root);
    watcher->polling = !watcher->notify;
    if (watcher->polling && !always_poll && rm_last_result() != RM_ERR_UNSUPPORTED)
        warn_of_polling(watcher);
    rmi_watched_init(&watcher->names, allocator);
    return watcher;
}

void rmi_watcher_destroy(rmi_watcher *watcher)
{
    if (!watcher)
        return;
    rmi_notify_close(watcher->notify);
    rmi_watched_destroy(&watcher->names);
    RMI_DELETE(watcher->names.allocator, watcher);
}

rm_result rmi_watcher_find(rmi_watcher *watcher, const char *name, rmi_found *found, rmi_file *file)
{
    /* Tracked before it is looked for, or a notice that came between the two would be for an unknown name. */
    rmi_watched *watched = rmi_watched_track(&watcher->names, name);
    if (!watched)
        return RM_ERR_NO_MEMORY;
    rm_result result = rmi_tree_find(watcher->tree, name, watcher->notify, found);
    rm_result opened = result == RM_OK && file ? rmi_file_open(found->path, file, &found->status) : result;
    /* Polls only find files. One that can't be opened must look the same to them, or it would change for ever. */
    rmi_watched_saw(&watcher->names, watched, opened == RM_ERR_NOT_FOUND ? opened : result, found,
                    opened == RM_OK ? file : NULL);
    return opened;
}

/* ---- Finding changes ---- */

static void examine(rmi_watcher *watcher, rmi_watched *watched)
{
    rmi_watched_examine(&watcher->names, watched, watcher->tree, watcher->notify);
}

static void take_notice(rmi_notice notice, const char *name, void *context)
{
    rmi_watcher *watcher = context;
    watcher->overflowed |= notice == RMI_NOTICE_OVERFLOW;
    watcher->folders_changed |= !name || rmi_watched_notice(&watcher->names, notice, name);
}

static void read_notices(rmi_watcher *watcher)
{
    watcher->folders_changed = watcher->overflowed = false;
    if (rmi_notify_read(watcher->notify, take_notice, watcher) != RM_OK) {
        warn_of_polling(watcher);
        watcher->polling = true;
    }
    if (watcher->overflowed)
        rmi_logf(watcher->log, RM_LOG_DEBUG, "notices for \"%s\" overflowed; looking at every name again",
                 watcher->tree->root);
    if (watcher->overflowed || watcher->polling)
        rmi_watched_forget_writers(&watcher->names);

    /* Nothing watches the folders above the root, where it may have been swapped for another. */
    uint64_t root_identity = identify_root(watcher->tree);
    if (watcher->folders_changed || watcher->polling || root_identity != watcher->root_identity) {
        watcher->root_identity = root_identity;
        watcher->wants_full_sweep = true;
        rmi_notify_renew(watcher->notify);
    }
}

static void start_sweep(rmi_watcher *watcher)
{
    bool full = watcher->polling || watcher->wants_full_sweep;
    watcher->wants_full_sweep = false;
    watcher->sweep = (sweep){.started_at = rmi_now_us(), .full = full};
    rmi_lock(&watcher->names.lock);
    if (full || watcher->names.linked_count > 0)
        watcher->sweep.next = watcher->names.all;
    rmi_unlock(&watcher->names.lock);
}

/* The next name that the sweep has to look at, or NULL. */
static rmi_watched *advance_sweep(rmi_watcher *watcher)
{
    rmi_watched *watched = watcher->sweep.next;
    rmi_lock(&watcher->names.lock);
    while (watched && !watcher->sweep.full && !watched->linked)
        watched = watched->next;
    rmi_unlock(&watcher->names.lock);
    watcher->sweep.next = watched ? watched->next : NULL;
    return watched;
}

static void sweep_a_slice(rmi_watcher *watcher)
{
    if (!watcher->sweep.next)
        start_sweep(watcher);
    uint64_t deadline = rmi_now_us() + SLICE_US;
    for (rmi_watched *watched; (watched = advance_sweep(watcher)) != NULL;) {
        examine(watcher, watched);
        if (watcher->sweep.next && rmi_now_us() >= deadline)
            return;
    }
    watcher->swept_from = watcher->sweep.started_at;
    /* A full sweep has covered every folder that is still wanted, unless they have changed again meanwhile. */
    if (watcher->notify && watcher->sweep.full && !watcher->wants_full_sweep)
        rmi_notify_prune(watcher->notify);
}

/* ---- Reporting them. Each `taken` is the active list, which this poll has to itself. ---- */

/* Under the lock. The sweep has to have been round, to find whatever changed along with it. */
static bool is_stirring(const rmi_watcher *watcher, const rmi_watched *watched, uint64_t now)
{
    uint64_t quiet_us = watcher->polling || watched->linked ? POLLED_QUIET_US : QUIET_US;
    if (watched->stamp == RMI_STAMP_MISSING)
        quiet_us = MISSING_QUIET_US;
    return now < watched->stirred_at + quiet_us || watcher->swept_from < watched->stirred_at;
}

/* Under the lock. */
static bool is_ready(const rmi_watcher *watcher, const rmi_watched *watched, uint64_t now)
{
    bool open = watched->writing || watched->held_open || (watched->made && watched->empty);
    return watched->changed && !is_stirring(watcher, watched, now) &&
           (!open || now >= watched->stirred_at + OPEN_QUIET_US);
}

/* Looks at the names that call for it, and with `confirm` at those about to be reported too. */
static census take_census(rmi_watcher *watcher, rmi_watched *taken, uint64_t now, bool confirm)
{
    census count = {0};
    rmi_lock(&watcher->names.lock);
    for (rmi_watched *watched = taken; watched; watched = watched->next_active) {
        if (watched->noticed || (watched->doubt_until && now >= watched->doubt_until) ||
            (confirm && is_ready(watcher, watched, now))) {
            rmi_unlock(&watcher->names.lock);
            examine(watcher, watched);
            rmi_lock(&watcher->names.lock);
        }
        count.ready |= is_ready(watcher, watched, now);
        count.stirring |= watched->changed && is_stirring(watcher, watched, now);
    }
    rmi_unlock(&watcher->names.lock);
    return count;
}

/* Files that change together are reported together, so that what depends on several of them reloads once. */
static bool is_time_to_report(rmi_watcher *watcher, rmi_watched *taken, uint64_t now)
{
    census count = take_census(watcher, taken, now, false);
    if (!count.ready) {
        watcher->held_since = 0;
        return false;
    }
    if (!watcher->held_since)
        watcher->held_since = now;
    bool overdue = now - watcher->held_since >= LONGEST_HOLD_US;
    if (!overdue && (count.stirring || watcher->wants_full_sweep))
        return false;
    if (take_census(watcher, taken, now, true).stirring && !overdue)
        return false;
    watcher->held_since = 0;
    return true;
}

static void report_quiet_changes(rmi_watcher *watcher, const rm_source_poll *poll, uint64_t now)
{
    rmi_watched_set *names = &watcher->names;
    rmi_lock(&names->lock);
    rmi_watched *taken = names->active;
    names->active = NULL;
    rmi_unlock(&names->lock);

    bool reporting = is_time_to_report(watcher, taken, now);
    uint64_t left = 0;
    watcher->changes_left = false;
    while (taken) {
        rmi_lock(&names->lock);
        rmi_watched *watched = taken;
        taken = watched->next_active;
        bool report = reporting && is_ready(watcher, watched, now);
        if (report) { /* whoever cares reads it afresh */
            watched->changed = false;
            watched->doubt_until = 0;
        }
        watched->active = false;
        if (watched->changed || watched->noticed || watched->doubt_until)
            rmi_watched_activate(names, watched);
        left += watched->active;
        watcher->changes_left |= watched->changed;
        rmi_unlock(&names->lock);
        if (report)
            poll->report(&(rm_change){.kind = RM_CHANGE_FILE, .name = watched->name}, poll->context);
    }
    watcher->next_round = rmi_now_us() + left / NAMES_A_PAUSE_US;
}

uint32_t rmi_watcher_poll(rmi_watcher *watcher, const rm_source_poll *poll)
{
    /* Taken before the notices are read: if this thread then stalls, that must not pass for quiet. */
    uint64_t now = rmi_now_us();
    if (!watcher->polling)
        read_notices(watcher);
    sweep_a_slice(watcher);
    if (now >= watcher->next_round)
        report_quiet_changes(watcher, poll, now);
    bool urgent = watcher->changes_left || (watcher->sweep.full && !watcher->polling);
    return watcher->sweep.next && urgent ? HURRIED_TICK_US : TICK_US;
}
