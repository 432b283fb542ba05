/* Deciding when the changed files of a watched tree are reported. The functions here hold the lock of the files, and
 * release it around each look at the disk and each report. */
#include "vfs/folder/reports.h"

#define QUIET_US 20000          /* after the notification that a file was closed */
#define POLLED_QUIET_US 50000   /* where only a stamp that stays the same says that the writer has finished */
#define MISSING_QUIET_US 200000 /* a file that was deleted is often about to be made again */
#define OPEN_QUIET_US 5000000   /* some changes, such as truncate(2), are never followed by a close */
#define LONGEST_HOLD_US 500000  /* for which files that keep changing hold back the reports of others */
#define PAUSE_US_PER_FILE 1     /* between rounds, so that many waiting files don't keep the thread busy */
#define MOST_REPORTS 256        /* in one poll */

void rmi_reports_init(rmi_reports *reports, rmi_watched_files *files, const rmi_finder *finder)
{
    *reports = (rmi_reports){.files = files, .finder = finder};
    rmi_list_init(&reports->to_visit);
    rmi_list_init(&reports->ready);
}

/* Whether a file has changed too recently to report. It also waits for one full sweep, which finds whatever changed
 * along with it. */
static bool changed_recently(const rmi_reports *reports, const rmi_watched_file *file)
{
    uint64_t quiet_us = reports->polling || file->polled.next ? POLLED_QUIET_US : QUIET_US;
    if (file->stamp == RMI_STAMP_MISSING)
        quiet_us = MISSING_QUIET_US;
    return reports->heard_until < file->last_change_at + quiet_us || reports->swept_from < file->last_change_at;
}

static bool is_open(const rmi_reports *reports, const rmi_watched_file *file)
{
    if (reports->heard_until >= file->last_change_at + OPEN_QUIET_US)
        return false;
    bool has_writer = file->writer == RMI_BEING_WRITTEN || (file->writer == RMI_JUST_MADE && file->empty);
    return file->held_open || (has_writer && !reports->polling && file->noticed_at > reports->lost_notices_at);
}

static bool is_ready(const rmi_reports *reports, const rmi_watched_file *file)
{
    return file->changed && !changed_recently(reports, file) && !is_open(reports, file);
}

/* Takes the first file off a list. It is then on none, so that a look-up may activate it again. */
static rmi_watched_file *take_first(rmi_link *list)
{
    return RMI_ITEM(rmi_list_pop(list), rmi_watched_file, active);
}

static void keep_if_unfinished(rmi_reports *reports, rmi_watched_file *file)
{
    if (file->changed || file->noticed || file->doubt_until)
        rmi_watched_file_activate(reports->files, file);
}

/* One step of the first two phases. */
static void visit(rmi_reports *reports, rmi_slice *slice)
{
    rmi_watched_file *file = take_first(&reports->to_visit);
    bool look = reports->phase == RMI_ROUND_CONFIRM || file->noticed ||
                (file->doubt_until && reports->heard_until >= file->doubt_until);
    if (look) {
        rmi_unlock(&reports->files->lock);
        rmi_watched_file_examine(reports->files, file, reports->finder);
        rmi_lock(&reports->files->lock);
    }
    rmi_slice_spend(slice, look ? RMI_COST_DISK : RMI_COST_MEMORY);
    reports->visited++;
    reports->still_changing |= file->changed && changed_recently(reports, file);
    reports->any_changed |= file->changed;
    if (is_ready(reports, file))
        rmi_list_append(&reports->ready, &file->active);
    else
        keep_if_unfinished(reports, file);
}

static void end_round(rmi_reports *reports)
{
    rmi_list_splice(&reports->files->active, &reports->ready);
    reports->phase = RMI_ROUND_NONE;
    reports->changes_left = reports->any_changed;
    reports->next_round = rmi_now_us() + reports->visited * PAUSE_US_PER_FILE;
}

/* After each of the first two phases: goes on to the next, unless the ready files should wait for others. */
static void decide(rmi_reports *reports)
{
    uint64_t now = rmi_now_us();
    if (rmi_list_empty(&reports->ready))
        reports->held_since = 0;
    else if (!reports->held_since)
        reports->held_since = now;
    bool wait_for_others =
        (reports->still_changing || reports->searching) && now - reports->held_since < LONGEST_HOLD_US;
    if (rmi_list_empty(&reports->ready) || wait_for_others) {
        end_round(reports);
    } else if (reports->phase == RMI_ROUND_SORT) {
        rmi_list_splice(&reports->to_visit, &reports->ready);
        reports->phase = RMI_ROUND_CONFIRM;
    } else {
        reports->held_since = 0;
        reports->phase = RMI_ROUND_REPORT;
    }
}

/* The clock doesn't cut this short, so that a small batch always arrives in one piece. */
static void report_ready_files(rmi_reports *reports, const rmi_watch_poll *poll)
{
    size_t count = 0;
    for (; count < MOST_REPORTS && !rmi_list_empty(&reports->ready); count++) {
        rmi_watched_file *file = take_first(&reports->ready);
        bool ready = is_ready(reports, file), written = file->written;
        if (ready)
            file->changed = file->written = false;
        if (ready && written)
            file->doubt_until = 0; /* whoever cares will read it again */
        keep_if_unfinished(reports, file);
        rmi_unlock(&reports->files->lock);
        if (ready)
            poll->report(file->name, written, poll->context);
        rmi_lock(&reports->files->lock);
    }
    rmi_slice_spend(poll->slice, count * (RMI_SLICE_COST / MOST_REPORTS));
    if (rmi_list_empty(&reports->ready))
        end_round(reports);
}

bool rmi_reports_run(rmi_reports *reports, rmi_watch_poll *poll)
{
    rmi_lock(&reports->files->lock);
    if (reports->phase == RMI_ROUND_NONE && rmi_now_us() >= reports->next_round) {
        rmi_list_splice(&reports->to_visit, &reports->files->active);
        reports->phase = RMI_ROUND_SORT;
        reports->still_changing = reports->any_changed = false;
        reports->visited = 0;
    }
    while (reports->phase != RMI_ROUND_NONE && !rmi_slice_is_over(poll->slice)) {
        if (reports->phase == RMI_ROUND_REPORT)
            report_ready_files(reports, poll);
        else if (rmi_list_empty(&reports->to_visit))
            decide(reports);
        else
            visit(reports, poll->slice);
    }
    rmi_unlock(&reports->files->lock);
    return reports->phase != RMI_ROUND_NONE;
}
