/* Polls an archive's file. Once a new version has been quiet for a moment, it loads that version's index and compares
 * it with the old one, a few steps in each poll. Then it switches over, and reports the files that differ. */
#include "sources/archive/archive_watch.h"

#include "base/map.h"
#include "base/os/thread.h"

#include <resmgr/manager.h>

#include <string.h>

#define POLL_US 40000
#define QUIET_US 40000
#define RETRY_US 1000000 /* after a failure that may go away without a change to the file */
#define STEPS_PER_POLL 2
#define COMPARISONS_PER_STEP 1024
#define MAX_CHANGES 256 /* to report by name; more are reported as "any file" */

/* The next version, while it is loaded and compared. */
typedef struct replacement {
    rmi_archive *archive; /* NULL if there is none */
    bool loaded;
    uint64_t compared; /* entries: first its own, then the old version's */
    size_t change_count;
    const char *changes[MAX_CHANGES]; /* names in the two indexes */
} replacement;

struct rmi_archive_watch {
    rm_allocator allocator;
    rmi_archive_place place;
    char *path; /* absolute, since the working folder may change. Its links stay, since they may be what changes */

    rmi_mutex mutex; /* guards these three. Only a poll writes current, so it reads it without the lock */
    rmi_archive *current;
    rmi_map failures;    /* a name's hash -> 1 + the last generation in which reading that file failed */
    bool current_failed; /* some file of the current version could not be read */

    /* Only polls use the rest. */
    uint64_t seen_stamp; /* of the file, at the last poll */
    uint64_t due_us;     /* when to start loading the file with that stamp */
    bool warned;
    replacement next;
};

rmi_archive_watch *rmi_archive_watch_create(rmi_archive *first, const rmi_archive_place *place)
{
    char absolute[RMI_PATH_SIZE];
    if (rmi_absolute_path(place->path, absolute) != RM_OK)
        return NULL;
    char *path = rmi_copy_string(&first->allocator, absolute);
    rmi_archive_watch *watch = path ? RMI_NEW(&first->allocator, rmi_archive_watch) : NULL;
    if (!watch) {
        rmi_free_string(&first->allocator, path);
        return NULL;
    }
    watch->allocator = first->allocator;
    watch->place = *place;
    watch->place.path = watch->path = path;
    rmi_mutex_init(&watch->mutex);
    rmi_archive_retain(first);
    watch->current = first;
    return watch;
}

static void drop_replacement(rmi_archive_watch *watch)
{
    if (watch->next.archive)
        rmi_archive_release(watch->next.archive);
    watch->next = (replacement){0};
}

void rmi_archive_watch_destroy(rmi_archive_watch *watch)
{
    rm_allocator allocator = watch->allocator;
    drop_replacement(watch);
    rmi_archive_release(watch->current);
    rmi_mutex_destroy(&watch->mutex);
    rmi_map_free(&allocator, &watch->failures);
    rmi_free_string(&allocator, watch->path);
    RMI_DELETE(&allocator, watch);
}

/* ---- For readers ---- */

rmi_archive *rmi_archive_watch_current(rmi_archive_watch *watch)
{
    rmi_lock(&watch->mutex);
    rmi_archive *archive = watch->current;
    rmi_archive_retain(archive);
    rmi_unlock(&watch->mutex);
    return archive;
}

void rmi_archive_watch_note_failure(rmi_archive_watch *watch, const rmi_archive *archive, const char *name)
{
    uint64_t hash = rmi_archive_hash_name(name, strlen(name), 0);
    void *mark = (void *)(archive->generation + 1); /* NOLINT(*-int-to-ptr) */
    rmi_lock(&watch->mutex);
    (void)rmi_map_put(&watch->allocator, &watch->failures, hash, mark);
    watch->current_failed = true;
    rmi_unlock(&watch->mutex);
}

uint64_t rmi_archive_watch_salt(rmi_archive_watch *watch, const rmi_archive *archive, const char *name)
{
    uint64_t hash = rmi_archive_hash_name(name, strlen(name), 0);
    rmi_lock(&watch->mutex);
    uintptr_t mark = (uintptr_t)rmi_map_get(&watch->failures, hash);
    rmi_unlock(&watch->mutex);
    return mark <= archive->generation ? mark : 0;
}

/* ---- Comparing two versions ---- */

static bool has_same_file(const rmi_archive *archive, const rm_archive_entry *entry)
{
    uint32_t number;
    rm_archive_entry other;
    return archive->format->find(archive, entry->name, &number) == RM_OK &&
           archive->format->describe(archive, number, &other) && other.checksum == entry->checksum &&
           other.size == entry->size;
}

/* The name of the file that this entry shows to be new, changed or gone; else NULL. */
static const char *change_at(const rmi_archive *old, const rmi_archive *fresh, uint64_t position)
{
    rm_archive_entry entry;
    if (position < fresh->entry_count)
        return fresh->format->describe(fresh, (uint32_t)position, &entry) && !has_same_file(old, &entry) ? entry.name
                                                                                                         : NULL;
    uint32_t number;
    bool is_gone = old->format->describe(old, (uint32_t)(position - fresh->entry_count), &entry) &&
                   fresh->format->find(fresh, entry.name, &number) == RM_ERR_NOT_FOUND;
    return is_gone ? entry.name : NULL;
}

static rm_result compare_step(const rmi_archive *old, replacement *next)
{
    uint64_t total = (uint64_t)next->archive->entry_count + old->entry_count;
    for (size_t left = rmi_at_most(total - next->compared, COMPARISONS_PER_STEP); left > 0; left--) {
        const char *name = change_at(old, next->archive, next->compared++);
        if (name && ++next->change_count > MAX_CHANGES)
            return RM_OK;
        if (name)
            next->changes[next->change_count - 1] = name;
    }
    return next->compared < total ? RM_PENDING : RM_OK;
}

/* ---- Polling ---- */

/* RM_OK once the replacement is ready to take over. */
static rm_result prepare_step(rmi_archive_watch *watch)
{
    replacement *next = &watch->next;
    if (next->loaded)
        return compare_step(watch->current, next);
    rm_result result = next->archive ? RM_OK : rmi_archive_begin(watch->current, &watch->place, &next->archive);
    if (result == RM_OK)
        result = rmi_archive_load_step(next->archive);
    next->loaded = result == RM_OK;
    return next->loaded ? RM_PENDING : result;
}

/* Files that are open go on with the old index and the old file, to which they hold a reference. */
static void switch_over(rmi_archive_watch *watch, const rm_source_poll *poll)
{
    replacement *next = &watch->next;
    rmi_archive *old = watch->current;
    next->archive->generation = old->generation + 1;
    rmi_lock(&watch->mutex);
    watch->current = next->archive;
    bool report_any = watch->current_failed || next->change_count > MAX_CHANGES;
    watch->current_failed = false;
    rmi_unlock(&watch->mutex);

    if (report_any)
        poll->report(&(rm_change){.kind = RM_CHANGE_ANY}, poll->context);
    for (size_t i = 0; !report_any && i < next->change_count; i++)
        poll->report(&(rm_change){.kind = RM_CHANGE_FILE, .name = next->changes[i]}, poll->context);
    *next = (replacement){0};
    rmi_archive_release(old);
}

static void keep_old_version(rmi_archive_watch *watch, rm_result why)
{
    if (!watch->warned)
        rm_log(watch->current->rm, RM_LOG_WARNING, "%s; keeping its old content until it is whole", rm_last_message());
    watch->warned = true;
    watch->due_us = why == RM_ERR_IO || why == RM_ERR_NO_MEMORY ? rmi_now_us() + RETRY_US : RMI_NO_DEADLINE;
}

static uint32_t work_on_replacement(rmi_archive_watch *watch, const rm_source_poll *poll)
{
    rm_result result = RM_PENDING;
    for (int i = 0; i < STEPS_PER_POLL && result == RM_PENDING; i++)
        result = prepare_step(watch);
    if (result == RM_PENDING)
        return 0;
    if (result != RM_OK)
        keep_old_version(watch, result);
    else if (watch->next.archive->file_stamp == watch->seen_stamp) /* else it changed just before it was opened */
        switch_over(watch, poll);
    drop_replacement(watch);
    return POLL_US;
}

uint32_t rmi_archive_watch_poll(rmi_archive_watch *watch, const rm_source_poll *poll)
{
    rmi_file_status status;
    rm_result result = rmi_path_status(watch->path, true, &status);
    if (result != RM_OK && result != RM_ERR_NOT_FOUND)
        keep_old_version(watch, result);
    if (result != RM_OK || status.stamp == watch->current->file_stamp) {
        drop_replacement(watch);
        return POLL_US;
    }
    if (status.stamp != watch->seen_stamp) {
        drop_replacement(watch);
        watch->seen_stamp = status.stamp;
        watch->due_us = rmi_now_us() + QUIET_US;
        watch->warned = false;
        return QUIET_US;
    }
    return rmi_now_us() >= watch->due_us ? work_on_replacement(watch, poll) : POLL_US;
}
