/* Watching a tree on disk: takes the system's notifications, and shares each poll's slice among the jobs. */
#include "vfs/folder/watcher.h"

#include "base/text.h"
#include "vfs/folder/reports.h"
#include "vfs/folder/scan.h"
#include "vfs/folder/sweep.h"

#include <string.h>

#define TICK_US 10000        /* between polls */
#define HURRIED_TICK_US 1000 /* while a report waits for a routine sweep */

#define JOB_COUNT 5

/* How soon a job wants to go on. */
typedef enum urgency { IDLE, SOON, AT_ONCE } urgency;

/* Look-ups use finder, files and folders. The rest belongs to the polling thread. */
struct rmi_watcher {
    const rmi_log *log;
    rmi_notify *notify; /* NULL if it has polled from the start */
    rmi_finder finder;
    rmi_watched_files files;
    rmi_watched_folders folders;
    rmi_scan scan;
    rmi_tree_sweep sweep;
    rmi_reports reports;
    char root[RM_MAX_NAME + 1]; /* the mount's */

    rmi_text notices;   /* read from the system but not yet taken: each is one byte of rmi_notice, a name and a NUL */
    size_t next_notice; /* offset in notices */
    uint64_t read_at;   /* when those were read, if they were all that the system had; else 0 */
    bool lost_notices;
    size_t next_job;
    urgency urgencies[JOB_COUNT]; /* after each job's last turn */
};

static void start_polling(rmi_watcher *watcher, bool warn)
{
    if (warn)
        rmi_logf(watcher->log, RM_LOG_WARNING, "watching \"%s\" by polling, since %s", watcher->finder.tree->root,
                 rm_last_message());
    watcher->reports.polling = true;
    watcher->scan.look_again = false;
}

rmi_watcher *rmi_watcher_create(const rmi_log *log, rmi_tree *tree, const rm_mount_desc *desc)
{
    const rm_allocator *allocator = tree->listings.allocator;
    rmi_watcher *watcher = RMI_NEW(allocator, rmi_watcher);
    if (!watcher)
        return NULL;
    watcher->log = log;
    watcher->notices = rmi_text_growing(allocator);
    watcher->finder = (rmi_finder){.tree = tree, .hook = {rmi_watched_folders_enter, &watcher->folders}};
    (void)rmi_normalize_folder(desc->root, watcher->root); /* a bad one fails the mount later */
    rmi_watched_files *files = &watcher->files;
    rmi_watched_files_init(files, allocator);
    rmi_reports_init(&watcher->reports, files, &watcher->finder);
    watcher->scan =
        (rmi_scan){.files = files, .folders = &watcher->folders, .under = watcher->root, .look_again = true};
    watcher->sweep = (rmi_tree_sweep){.files = files, .folders = &watcher->folders, .finder = &watcher->finder};

    watcher->notify = desc->poll ? NULL : rmi_notify_open(allocator, tree->root, RMI_NOTIFY_ALL);
    if (!watcher->notify)
        start_polling(watcher, !desc->poll && rm_last_result() != RM_ERR_UNSUPPORTED);
    if (rmi_watched_folders_init(&watcher->folders, tree, watcher->notify))
        return watcher;
    rmi_watcher_destroy(watcher);
    return NULL;
}

void rmi_watcher_destroy(rmi_watcher *watcher)
{
    if (!watcher)
        return;
    rmi_scan_stop(&watcher->scan);
    rmi_notify_close(watcher->notify);
    rmi_watched_folders_destroy(&watcher->folders);
    rmi_watched_files_destroy(&watcher->files);
    rmi_text_free(&watcher->notices);
    RMI_DELETE(watcher->files.allocator, watcher);
}

rm_result rmi_watcher_find(rmi_watcher *watcher, const char *name, rmi_found *found, rmi_file *file)
{
    rm_result result = rmi_tree_find(watcher->finder.tree, name, &watcher->finder.hook, found);
    rm_result opened = result == RM_OK && file ? rmi_file_open(found->path, file, &found->status) : result;
    rmi_file *open_file = opened == RM_OK ? file : NULL;
    /* Polls only find files. One that cannot be opened must look the same to them, or it would change for ever. */
    if (rmi_watched_files_saw(&watcher->files, name, opened == RM_ERR_NOT_FOUND ? opened : result, found, open_file))
        return opened;
    if (open_file)
        rmi_file_close(*open_file);
    return RM_ERR_NO_MEMORY;
}

void rmi_watcher_accept(rmi_watcher *watcher, const char *name)
{
    rmi_found found;
    rm_result result = rmi_tree_find(watcher->finder.tree, name, &watcher->finder.hook, &found);
    if (result == RM_OK || result == RM_ERR_NOT_FOUND)
        rmi_watched_files_accept(&watcher->files, name, result, &found);
}

/* ---- Notifications ---- */

/* They are taken later, since the notifier holds its lock here. */
static void store_notice(rmi_notice notice, const char *name, void *context)
{
    rmi_watcher *watcher = context;
    if (notice == RMI_NOTICE_OVERFLOW) {
        watcher->lost_notices = true;
        return;
    }
    char kind = (char)notice;
    rmi_text_append(&watcher->notices, &kind, 1);
    rmi_text_append(&watcher->notices, name, strlen(name) + 1);
}

static void read_notices(rmi_watcher *watcher)
{
    /* The time is taken first: if this thread then stalls, that must not pass for quiet. */
    uint64_t now = rmi_now_us();
    bool more = false;
    rmi_text_free(&watcher->notices);
    watcher->next_notice = 0;
    if (rmi_notify_read(watcher->notify, store_notice, watcher, &more) != RM_OK)
        start_polling(watcher, true);
    watcher->read_at = more ? 0 : now;
    if (watcher->notices.cut) {
        rmi_text_free(&watcher->notices);
        watcher->lost_notices = true;
    }
    if (!watcher->lost_notices)
        return;
    watcher->lost_notices = false;
    watcher->reports.lost_notices_at = rmi_now_us();
    rmi_sweep_request(&watcher->sweep, "");
    rmi_logf(watcher->log, RM_LOG_DEBUG, "notifications for \"%s\" overflowed; looking at every file again",
             watcher->finder.tree->root);
}

/* Returns the cost. */
static size_t take_notice(rmi_watcher *watcher, rmi_notice notice, const char *name, const rmi_watch_poll *poll)
{
    bool has_memory = notice == RMI_NOTICE_FOLDER || rmi_watched_files_notice(&watcher->files, name, notice, poll);
    size_t cost = (size_t)4 * RMI_COST_MEMORY;
    rmi_watched_folder *folder = rmi_watched_folders_get(&watcher->folders, name);
    if (folder) {
        /* The files under it may have gone along with it, and no notification names them. */
        (void)rmi_watched_folder_check(&watcher->folders, folder, RMI_CHECK_SUSPECT);
        rmi_sweep_request(&watcher->sweep, name);
        cost = (size_t)4 * RMI_COST_DISK;
    } else if (notice != RMI_NOTICE_WRITING && rmi_leads_into(name, watcher->root)) {
        has_memory &= rmi_watched_folders_discover(&watcher->folders, name);
        cost = RMI_COST_DISK / 2;
    }
    watcher->lost_notices |= !has_memory;
    return cost;
}

/* ---- The jobs of a poll ---- */

static urgency take_notices(rmi_watcher *watcher, rmi_watch_poll *poll)
{
    bool has_read = false;
    while (!watcher->reports.polling) {
        bool all_taken = watcher->next_notice == watcher->notices.length;
        if (all_taken && watcher->read_at) {
            watcher->reports.heard_until = watcher->read_at;
            if (has_read)
                return IDLE;
        }
        if (rmi_slice_is_over(poll->slice))
            return AT_ONCE;
        if (all_taken) {
            read_notices(watcher);
            has_read = true;
            rmi_slice_spend(poll->slice, RMI_COST_DISK / 4 + watcher->notices.length / 16);
        } else {
            const char *next = watcher->notices.chars + watcher->next_notice;
            watcher->next_notice += strlen(next) + 1;
            rmi_slice_spend(poll->slice, take_notice(watcher, (rmi_notice)next[0], next + 1, poll));
        }
    }
    watcher->reports.heard_until = rmi_now_us();
    return IDLE;
}

/* With notifications, a queued scan means a change, so it runs at once. Without them, scans are part of the routine
 * sweep. */
static urgency scan_new_folders(rmi_watcher *watcher, rmi_watch_poll *poll)
{
    while (!watcher->reports.polling) {
        if (rmi_slice_is_over(poll->slice))
            return AT_ONCE;
        size_t cost = rmi_scan_step(&watcher->scan, poll);
        if (cost == 0)
            break;
        rmi_slice_spend(poll->slice, cost);
    }
    return IDLE;
}

static urgency sweep(rmi_watcher *watcher, rmi_watch_poll *poll)
{
    rmi_tree_sweep *s = &watcher->sweep;
    bool polling = watcher->reports.polling;
    if (s->kind == RMI_SWEEP_NONE || (s->kind == RMI_SWEEP_LINKS && s->requested))
        rmi_sweep_start(s, polling);
    /* A routine sweep takes only its share, unless changes are waiting for it or the tree is still being explored. */
    urgency pace = watcher->reports.changes_left || !watcher->reports.swept_from ? SOON : IDLE;
    if (s->kind == RMI_SWEEP_FOLDER)
        pace = AT_ONCE;
    for (size_t spent = 0; pace != IDLE || spent <= poll->routine_share * RMI_COST_DISK;) {
        if (rmi_slice_is_over(poll->slice))
            return pace;
        size_t cost = polling ? rmi_scan_step(&watcher->scan, poll) : 0;
        if (cost == 0)
            cost = rmi_sweep_step(s);
        if (cost == 0) {
            watcher->reports.swept_from = s->started_at;
            return s->requested && !polling ? AT_ONCE : IDLE;
        }
        rmi_slice_spend(poll->slice, cost);
        spent += cost;
    }
    return IDLE;
}

static urgency report_changes(rmi_watcher *watcher, rmi_watch_poll *poll)
{
    watcher->reports.searching =
        !watcher->reports.polling &&
        (watcher->sweep.requested || watcher->sweep.kind == RMI_SWEEP_FOLDER || rmi_scan_is_pending(&watcher->scan));
    return rmi_reports_run(&watcher->reports, poll) ? AT_ONCE : IDLE;
}

static urgency collect_garbage(rmi_watcher *watcher, rmi_watch_poll *poll)
{
    return rmi_watched_files_collect(&watcher->files, poll) ? AT_ONCE : IDLE;
}

static size_t count_routine_names(rmi_watcher *watcher)
{
    rmi_lock(&watcher->files.lock);
    size_t count = watcher->files.by_id.count;
    rmi_unlock(&watcher->files.lock);
    rmi_lock(&watcher->folders.lock);
    count += watcher->folders.by_name.count;
    rmi_unlock(&watcher->folders.lock);
    return count;
}

uint32_t rmi_watcher_poll(rmi_watcher *watcher, rmi_watch_poll *poll)
{
    static urgency (*const jobs[JOB_COUNT])(rmi_watcher *, rmi_watch_poll *) = {take_notices, scan_new_folders, sweep,
                                                                                report_changes, collect_garbage};
    /* The jobs take turns. If one uses up the slice, the next poll starts after it, so that none starves. */
    urgency most = IDLE;
    size_t turns = 0;
    for (; turns < JOB_COUNT && !rmi_slice_is_over(poll->slice); turns++) {
        size_t job = watcher->next_job++ % JOB_COUNT;
        watcher->urgencies[job] = jobs[job](watcher, poll);
    }
    if (turns == JOB_COUNT && !rmi_slice_is_over(poll->slice))
        watcher->next_job = 0;
    for (size_t job = 0; job < JOB_COUNT; job++)
        most = watcher->urgencies[job] > most ? watcher->urgencies[job] : most;

    poll->routine_names = count_routine_names(watcher);
    poll->more = watcher->reports.phase == RMI_ROUND_REPORT;
    if (watcher->scan.failed) { /* memory is short: try again, but not at once */
        watcher->scan.failed = false;
        watcher->lost_notices = true;
        return TICK_US;
    }
    return most == AT_ONCE ? 0 : most == SOON ? HURRIED_TICK_US : TICK_US;
}
