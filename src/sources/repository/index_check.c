/* Asking the server for a newer index, and putting it in force. */
#include "sources/repository/index_check.h"

#include "base/assert.h"
#include "sources/repository/cache/serial.h"
#include "sources/repository/upkeep.h"

#include <stdio.h>
#include <string.h>

#define RECHECK_US 10000000u /* the least time between checks that missing names or bad files cause */
#define FREE_RECHECKS 2      /* but this many bad files cause one at once */
#define SILENCE_US 30000000u /* how long a server that gave no answer is not waited for */

rmi_index_table *rmi_repository_acquire_index(rmi_repository *repository)
{
    rmi_lock(&repository->lock);
    rmi_index_table *table = repository->index.current;
    if (table)
        table->users++;
    rmi_unlock(&repository->lock);
    return table;
}

void rmi_repository_release_index(rmi_repository *repository, rmi_index_table *table)
{
    if (!table)
        return;
    rmi_lock(&repository->lock);
    bool last = --table->users == 0;
    rmi_unlock(&repository->lock);
    if (last)
        rmi_index_table_free(rmi_repository_allocator(repository), table);
}

/* ---- Asking for a check ---- */

void rmi_index_check_ask(rmi_repository *repository, uint64_t age_us)
{
    rmi_index_check *check = &repository->index;
    if (!repository->offline && !rmi_index_check_awaited(repository) &&
        (check->in_doubt || rmi_now_us() - check->checked_us >= age_us))
        check->asked++;
}

void rmi_index_check_ask_after_miss(rmi_repository *repository)
{
    rmi_index_check_ask(repository, RECHECK_US);
}

void rmi_index_check_ask_after_bad_file(rmi_repository *repository)
{
    rmi_index_check *check = &repository->index;
    bool at_once = check->futile_rechecks < FREE_RECHECKS && !rmi_index_check_awaited(repository);
    if (at_once)
        check->futile_rechecks++;
    rmi_index_check_ask(repository, at_once ? 0 : RECHECK_US);
}

/* ---- A silent server ---- */

static void set_silent(rmi_repository *repository, bool silent)
{
    rmi_lock(&repository->lock);
    repository->silent_until_us = silent ? rmi_now_us() + SILENCE_US : 0;
    rmi_unlock(&repository->lock);
}

bool rmi_repository_out_of_patience(rmi_repository *repository, const rmi_download *download)
{
    bool out = rmi_download_paused_until(download) != 0 ||
               repository->downloader.http.clock_us - download->started_us > repository->patience_us;
    if (out)
        set_silent(repository, true);
    return out;
}

/* ---- A new index ---- */

static void discard_incoming(rmi_repository *repository)
{
    rmi_index_table_free(rmi_repository_allocator(repository), repository->index.incoming);
    repository->index.incoming = NULL;
    repository->index.incoming_complete = false;
}

/* Prevents a rollback: an old index has a valid signature too, so a server could use it to restore a withdrawn file. */
static rm_result check_not_older(const rmi_repository *repository)
{
    uint64_t serial = repository->index.incoming->signature.serial;
    uint64_t stored = rmi_disk_cache_read_serial(&repository->downloader.cache, &repository->public_key);
    uint64_t newest = stored > repository->index.serial ? stored : repository->index.serial;
    if (serial < newest)
        return rm_fail(RM_ERR_CORRUPT,
                       "it is older than an index that was seen before: its serial is %llu, not %llu or more",
                       (unsigned long long)serial, (unsigned long long)newest);
    return RM_OK;
}

static void remember_serial(rmi_repository *repository)
{
    repository->index.serial = repository->index.incoming->signature.serial;
    if (rmi_disk_cache_raise_serial(&repository->downloader.cache, &repository->public_key, repository->index.serial) !=
        RM_OK)
        rm_log(repository->rm, RM_LOG_WARNING, "the index's serial number could not be stored: %s", rm_last_message());
}

/* One step of building `incoming` from a file. It serves as rmi_download_desc.accept. */
static rm_result build_incoming(rmi_file file, uint64_t size, void *context)
{
    rmi_repository *repository = context;
    rmi_index_check *check = &repository->index;
    const rm_allocator *allocator = rmi_repository_allocator(repository);
    RMI_ASSERT(!check->incoming_complete);
    const rmi_public_key *key = repository->is_signed ? &repository->public_key : NULL;
    if (!check->incoming && !(check->incoming = rmi_index_table_create(allocator, size, key)))
        return rm_last_result();
    rm_result result = rmi_index_table_build(allocator, check->incoming, file);
    if (result == RM_OK && key)
        result = check_not_older(repository);
    check->incoming_complete = result == RM_OK;
    if (result != RM_OK && result != RM_PENDING)
        discard_incoming(repository);
    /* RM_ERR_NOT_FOUND means that the text is no index at all. A site that answers every URL with a page has none. But
     * if there was an index before, this is more likely the login page of a hotel's network. */
    return result == RM_ERR_NOT_FOUND && check->sha256[0] ? RM_ERR_CORRUPT : result;
}

static void adopt_incoming(rmi_repository *repository, const char *sha256)
{
    rmi_index_check *check = &repository->index;
    if (repository->is_signed)
        remember_serial(repository);
    if (strcmp(sha256, check->sha256) != 0) {
        (void)snprintf(check->sha256, sizeof check->sha256, "%s", sha256);
        check->unreported = true;
        rmi_lock(&repository->lock);
        rmi_index_table *old = check->current;
        check->current = check->incoming;
        check->futile_rechecks = 0;
        rmi_unlock(&repository->lock);
        check->incoming = NULL;
        rmi_repository_release_index(repository, old);
    }
    discard_incoming(repository);
}

static rm_result load_cached(rmi_repository *repository, const rmi_disk_cache_key *key,
                             const rmi_download_record *record)
{
    const rmi_disk_cache *cache = &repository->downloader.cache;
    rmi_cached_file cached;
    rm_result result = rmi_cached_file_open(cache, key, record, &cached);
    if (result != RM_OK)
        return result;
    result = rmi_cached_file_verify(cache, &cached, UINT64_MAX, false);
    if (result == RM_OK) {
        rmi_cached_file_touch(&cached);
        while ((result = build_incoming(cached.file, record->size, repository)) == RM_PENDING)
            continue;
    }
    rmi_file_close(cached.file);
    return result;
}

rm_result rmi_index_check_restore(rmi_repository *repository)
{
    const rmi_disk_cache *cache = &repository->downloader.cache;
    rmi_disk_cache_key key = rmi_disk_cache_key_of(cache, "", "");
    rmi_download_record record;
    if (rmi_disk_cache_find(cache, &key, &record) != RM_OK)
        return RM_OK;
    rm_result result = load_cached(repository, &key, &record);
    if (result == RM_OK)
        adopt_incoming(repository, record.sha256);
    else if (result != RM_ERR_NO_MEMORY)
        rm_log(repository->rm, RM_LOG_WARNING, "the cached index of %s cannot be used: %s", record.site,
               rm_last_message());
    repository->index.unreported = false;
    return result == RM_ERR_NO_MEMORY ? result : RM_OK;
}

void rmi_index_check_free(rmi_repository *repository)
{
    rmi_download_free(repository->index.download);
    discard_incoming(repository);
    rmi_repository_release_index(repository, repository->index.current);
}

/* ---- The check ---- */

static rmi_download *start_download(rmi_repository *repository)
{
    const rmi_disk_cache *cache = &repository->downloader.cache;
    rmi_download_record record;
    rmi_download_desc desc = {.name = RMI_INDEX_NAME,
                              .is_index = true,
                              .max_bytes = RMI_INDEX_LIMIT,
                              .asked_us = rmi_now_us(),
                              .may_be_absent = !repository->index.sha256[0] && !repository->is_signed,
                              .copy_key = rmi_disk_cache_key_of(cache, "", ""),
                              .accept = build_incoming,
                              .context = repository};
    /* Another process may have cached another version, and a 304 for that one would say nothing about ours. */
    if (rmi_disk_cache_find(cache, &desc.copy_key, &record) == RM_OK &&
        strcmp(record.sha256, repository->index.sha256) == 0)
        desc.copy = &record;
    return rmi_download_start(&repository->downloader, &desc);
}

/* Reloading frees the data that a game may still point to. So it is done only for a game that expects it: one that
 * watches the mount, or has asked for this check. Needs the lock. */
static void report_if_expected(rmi_repository *repository)
{
    rmi_index_check *check = &repository->index;
    bool refreshed = check->refresh_ticket != 0 && check->answered >= check->refresh_ticket;
    if (refreshed)
        check->refresh_ticket = 0;
    if (check->unreported && (refreshed || repository->watch)) {
        check->unreported = false;
        check->report_due = true;
    }
}

static void end_check(rmi_repository *repository, rm_result result)
{
    rmi_index_check *check = &repository->index;
    /* Being offline is no cause for a warning. An index that is damaged or gone is. */
    rm_log_level level = result == RM_ERR_NETWORK ? RM_LOG_INFO : RM_LOG_WARNING;
    if (result == RM_ERR_NOT_FOUND && check->sha256[0])
        result =
            rm_fail(RM_ERR_NETWORK, "the site's index is gone, so the last one stays in use: %s", rm_last_message());
    else if (result == RM_ERR_NOT_FOUND && repository->is_signed)
        result =
            rm_fail(RM_ERR_CORRUPT, "the site has no index, and public_key needs a signed one: %s", rm_last_message());
    char message[sizeof check->message];
    (void)snprintf(message, sizeof message, "%s", rm_last_message());
    if (check->download && check->incoming_complete) { /* it is good even if the cache could not store it */
        rmi_upkeep_count(repository, check->download->record.size);
        adopt_incoming(repository, check->download->record.sha256);
        result = RM_OK;
    }
    if (result == RM_ERR_NOT_FOUND)
        result = RM_OK; /* the site has no index */
    rmi_download_free(check->download);
    check->download = NULL;
    set_silent(repository, result != RM_OK);

    rmi_lock(&repository->lock);
    bool new_failure = result != RM_OK && check->result != result;
    check->result = result;
    memcpy(check->message, message, sizeof message);
    check->answered = check->serving;
    check->checked_us = rmi_now_us();
    check->in_doubt = false;
    report_if_expected(repository);
    rmi_unlock(&repository->lock);
    if (new_failure)
        rm_log(repository->rm, level, "%s", message);
}

void rmi_index_check_step(rmi_repository *repository)
{
    rmi_index_check *check = &repository->index;
    if (!check->download) {
        rmi_lock(&repository->lock);
        if (repository->watch)
            rmi_index_check_ask(repository, repository->revalidate_us);
        bool asked = rmi_index_check_awaited(repository), refreshing = check->refresh_ticket != 0;
        check->serving = check->asked;
        rmi_unlock(&repository->lock);
        if (!asked)
            return;
        if (refreshing) /* the game wants another try, perhaps because the player has reconnected */
            rmi_servers_forget_outages(&repository->downloader.servers);
        check->download = start_download(repository);
    }
    rm_result result = check->download ? rmi_download_step(check->download) : RM_ERR_NO_MEMORY;
    if (result != RM_PENDING)
        end_check(repository, result);
    else
        (void)rmi_repository_out_of_patience(repository, check->download);
}
