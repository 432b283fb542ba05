/* What has been added to busy folders since they were listed, as the system's notifications tell it. */
#include "vfs/folder/journal.h"

#include "base/compose.h"
#include "base/hash.h"
#include "name/name.h"

#include <string.h>

#define FEWEST_ADDED 512 /* that are remembered, however small the folders are */
#define MOST_READS 256   /* enough for the system's whole queue, yet a busy writer cannot keep us here */

static uint64_t key_in_journal(const char *folder, size_t folder_length, const char *composed_entry)
{
    return rmi_hash_bytes(folder, folder_length) ^ rmi_mix(rmi_name_id(composed_entry, strlen(composed_entry)));
}

static void start_over(rmi_journal *journal)
{
    for (size_t i = 0; i < journal->added.capacity; i++)
        rmi_free_string(journal->allocator, journal->added.entries[i].value);
    rmi_map_free(journal->allocator, &journal->added);
    journal->generation++;
}

/* False if it cannot be remembered. An entry that is removed again stays here, since a look-up checks the disk. */
static bool remember(rmi_journal *journal, const char *name)
{
    const char *slash = strrchr(name, '/'), *entry = slash ? slash + 1 : name;
    char buffer[RM_MAX_NAME + 1];
    uint64_t key = key_in_journal(name, slash ? (size_t)(slash - name) : 0, rmi_composed(entry, buffer));
    const char *known = rmi_map_get(&journal->added, key);
    if (known)
        return strcmp(known, entry) == 0;
    char *copy = journal->added.count < journal->most_added ? rmi_copy_string(journal->allocator, entry) : NULL;
    if (copy && rmi_map_put(journal->allocator, &journal->added, key, copy))
        return true;
    rmi_free_string(journal->allocator, copy);
    return false;
}

static void journal_notice(rmi_notice notice, const char *name, void *context)
{
    rmi_journal *journal = context;
    journal->notices++;
    if (notice == RMI_NOTICE_OVERFLOW || notice == RMI_NOTICE_FOLDER || !remember(journal, name))
        start_over(journal);
}

static void catch_up(rmi_journal *journal)
{
    bool more = true;
    for (int reads = 0; more && reads < MOST_READS && !journal->unavailable; reads++)
        journal->unavailable = rmi_notify_read(journal->notify, journal_notice, journal, &more) != RM_OK;
    if (more || journal->unavailable)
        start_over(journal);
}

rmi_bookmark rmi_journal_start(rmi_journal *journal, const char *folder, uint64_t stamp, size_t entries)
{
    rmi_bookmark bookmark = {0};
    rmi_lock(&journal->lock);
    if (!journal->notify && !journal->unavailable) {
        journal->notify = rmi_notify_open(journal->allocator, journal->root, RMI_NOTIFY_ENTRIES_AT_ONCE);
        journal->unavailable = !journal->notify && rm_last_result() != RM_ERR_NO_MEMORY;
    }
    if (journal->notify && !journal->unavailable && rmi_notify_cover(journal->notify, folder)) {
        catch_up(journal);
        if (journal->most_added < FEWEST_ADDED + entries)
            journal->most_added = FEWEST_ADDED + entries;
        bookmark = (rmi_bookmark){.generation = journal->generation, .stamp = stamp, .notices = journal->notices};
    }
    rmi_unlock(&journal->lock);
    return bookmark;
}

bool rmi_journal_ask(rmi_journal *journal, rmi_bookmark *bookmark, const char *folder, uint64_t stamp,
                     const char *entry, char spelling[RM_MAX_NAME + 1])
{
    rmi_lock(&journal->lock);
    if (bookmark->generation == journal->generation)
        catch_up(journal);
    /* A change that came with no notification was made by another machine. */
    if (journal->unavailable || (stamp != bookmark->stamp && journal->notices == bookmark->notices))
        bookmark->generation = 0;
    bool knows = bookmark->generation == journal->generation;
    if (knows) {
        const char *added = rmi_map_get(&journal->added, key_in_journal(folder, strlen(folder), entry));
        memcpy(spelling, added ? added : "", added ? strlen(added) + 1 : 1);
        bookmark->stamp = stamp;
        bookmark->notices = journal->notices;
    }
    rmi_unlock(&journal->lock);
    return knows;
}

void rmi_journal_init(rmi_journal *journal, const rm_allocator *allocator, const char *root)
{
    *journal = (rmi_journal){.allocator = allocator, .root = root, .generation = 1};
    rmi_mutex_init(&journal->lock);
}

void rmi_journal_destroy(rmi_journal *journal)
{
    start_over(journal);
    rmi_notify_close(journal->notify);
    rmi_mutex_destroy(&journal->lock);
}

bool rmi_journal_is_unavailable(rmi_journal *journal)
{
    rmi_lock(&journal->lock);
    bool unavailable = journal->unavailable;
    rmi_unlock(&journal->lock);
    return unavailable;
}
