/* Taking each fetch from its queue to its outcome. */
#include "sources/repository/fetch_run.h"

#include "base/assert.h"
#include "sources/repository/index_check.h"
#include "sources/repository/survey.h"
#include "sources/repository/upkeep.h"

#define STARTS_PER_STEP 16 /* each reads a record from the disk, and a step may be inside rm_update */
#define MOST_FAILED_TRIES 3

static void end_download(rmi_repository *repository, rmi_fetch *fetch)
{
    const rmi_download *download = fetch->download;
    if (download && (download->stored || download->body.has_part) && download->answered)
        rmi_upkeep_count(repository, download->body.part.size);
    rmi_download_free(fetch->download);
    fetch->download = NULL;
}

/* The last error describes a failure. */
static void settle(rmi_repository *repository, rmi_fetch *fetch, rmi_fetch_outcome outcome)
{
    bool explained = outcome.result != RM_OK && outcome.result != RM_ERR_NOT_FOUND;
    char *message = explained ? rmi_copy_string(rmi_repository_allocator(repository), rm_last_message()) : NULL;
    end_download(repository, fetch);
    rmi_lock(&repository->lock);
    rmi_fetch_settle(&repository->fetches, fetch, outcome, message);
    rmi_unlock(&repository->lock);
}

static void settle_with(rmi_repository *repository, rmi_fetch *fetch, rm_result result)
{
    settle(repository, fetch, (rmi_fetch_outcome){.result = result});
}

static rm_result answer_without_server(const rmi_fetch *fetch)
{
    return fetch->has_copy ? RM_OK : RM_ERR_NOT_FOUND;
}

/* The fetch may be cancelled and freed from here on. */
static void requeue(rmi_repository *repository, rmi_fetch *fetch, rmi_heap *queue)
{
    rmi_lock(&repository->lock);
    if (fetch->wanted)
        rmi_fetch_push(queue, fetch);
    else
        rmi_fetch_release(&repository->fetches, fetch);
    rmi_unlock(&repository->lock);
}

/* It also holds the file in the cache, until the fetch is freed. */
static rm_result survey_fetch(rmi_repository *repository, rmi_fetch *fetch, rmi_survey *survey)
{
    rm_result result = rmi_survey_index(repository, fetch->name, survey);
    if (result != RM_OK)
        return result;
    rmi_disk_cache_key key = rmi_disk_cache_key_of(&repository->downloader.cache, survey->path, "");
    rmi_lock(&repository->lock);
    if (!fetch->hold.link.next)
        rmi_hold_begin(&repository->holds, &fetch->hold, rmi_disk_cache_name_id(&key));
    rmi_unlock(&repository->lock);
    rmi_survey_cache(repository, fetch->urls, survey);
    return RM_OK;
}

/* ---- Starting ---- */

/* The fetch's result if it needs no download. Otherwise RM_PENDING, and *ask_sites says whether the sites may be asked
 * besides the name's own URLs. */
static rm_result decide(rmi_repository *repository, rmi_fetch *fetch, const rmi_survey *survey, bool *ask_sites)
{
    fetch->has_copy = survey->has_copy;
    fetch->optional =
        survey->has_copy || (!repository->fallback && !survey->listed && (!fetch->urls || survey->forbidden));

    rmi_lock(&repository->lock);
    bool silent = rmi_server_silent(repository);
    /* Until it is known whether the site has an index, a file from it might be one that should have been verified. */
    rm_result index_failure = survey->has_index ? RM_OK : repository->index.result;
    if (index_failure != RM_OK)
        rm_fail(index_failure, "%s", repository->index.message);
    rmi_unlock(&repository->lock);

    *ask_sites = survey->has_index ? survey->listed : index_failure == RM_OK;
    if (survey->current || (fetch->optional && silent) || rmi_survey_rules_out(survey, fetch->urls))
        return answer_without_server(fetch);
    RMI_ASSERT(!survey->forbidden || index_failure != RM_OK);
    if (index_failure != RM_OK && (!fetch->urls || survey->forbidden))
        return fetch->optional ? answer_without_server(fetch) : index_failure;
    if (survey->listed && survey->size > repository->max_file_bytes)
        return rm_fail(RM_ERR_LIMIT, "its %llu bytes are more than the limit of %llu; raise max_file_bytes",
                       (unsigned long long)survey->size, (unsigned long long)repository->max_file_bytes);
    return RM_PENDING;
}

static rmi_download *start_download(rmi_repository *repository, const rmi_fetch *fetch, const rmi_survey *survey,
                                    bool ask_sites)
{
    char by_hash_path[RMI_BY_HASH_PATH_SIZE];
    rmi_download_desc desc = {.name = survey->path,
                              .urls = fetch->urls,
                              .only_urls = !ask_sites,
                              .max_bytes = repository->max_file_bytes,
                              .asked_us = fetch->asked_us};
    if (survey->listed) {
        rmi_by_hash_path(survey->sha256, by_hash_path);
        desc.sha256 = survey->sha256;
        desc.size = survey->size;
        desc.by_hash_path = by_hash_path;
        desc.prefer_by_hash = survey->by_hash;
        desc.first_try = rmi_hex_prefix(survey->sha256) == fetch->failed_hash ? fetch->last_failure : RM_OK;
    } else if (survey->has_copy) {
        desc.copy = &survey->record;
        desc.copy_key = survey->key;
    }
    return rmi_download_start(&repository->downloader, &desc);
}

static void start_fetch(rmi_repository *repository, rmi_fetch *fetch, bool was_check)
{
    rmi_survey survey;
    bool ask_sites = false;
    rm_result result = survey_fetch(repository, fetch, &survey);
    if (result == RM_OK)
        result = decide(repository, fetch, &survey, &ask_sites);
    if (result != RM_PENDING) {
        settle_with(repository, fetch, result);
    } else if (was_check && !fetch->optional) {
        requeue(repository, fetch, &repository->fetches.downloads); /* to take its turn among the downloads */
    } else {
        fetch->download = start_download(repository, fetch, &survey, ask_sites);
        if (!fetch->download || !RMI_PUSH(rmi_repository_allocator(repository), &repository->running, fetch))
            settle_with(repository, fetch, RM_ERR_NO_MEMORY);
    }
}

/* One check may run beside a full set of downloads, so that a cached file never waits for a large download. */
static bool has_room_for_check(const rmi_repository *repository)
{
    size_t connections = repository->downloader.servers.connections;
    for (size_t i = 0; i < repository->running.count; i++)
        if (repository->running.items[i]->optional && !repository->running.items[i]->download->answered)
            return repository->running.count < connections;
    return repository->running.count < 2 * connections;
}

/* A queue whose first fetch can start now, or NULL. Needs the lock. */
static rmi_heap *ready_queue(rmi_repository *repository)
{
    /* Report a new index first. A load that settled before the manager heard of it would be started over. */
    if (repository->index.report_due)
        return NULL;
    rmi_fetches *fetches = &repository->fetches;
    bool awaited = rmi_index_check_awaited(repository), silent = rmi_server_silent(repository);
    if (fetches->checks.first && (silent || (!awaited && has_room_for_check(repository))))
        return &fetches->checks;
    if (fetches->downloads.first && repository->running.count < repository->downloader.servers.connections &&
        (!awaited || (silent && repository->index.current)))
        return &fetches->downloads;
    return NULL;
}

static void start_fetches(rmi_repository *repository)
{
    for (int started = 0; started < STARTS_PER_STEP; started++) {
        rmi_lock(&repository->lock);
        rmi_heap *queue = ready_queue(repository);
        rmi_fetch *fetch = queue ? rmi_fetch_pop(queue) : NULL;
        rmi_unlock(&repository->lock);
        if (!fetch)
            return;
        start_fetch(repository, fetch, queue == &repository->fetches.checks);
    }
}

/* ---- Downloading ---- */

/* A listed file was missing or had other bytes. Either the site has been published again since its index came, or a CDN
 * is serving an old answer. So check the index and, if that still lists the same hash, go around the CDN's cache. */
static void try_again(rmi_repository *repository, rmi_fetch *fetch, rm_result result)
{
    fetch->failed_tries++;
    fetch->last_failure = result;
    fetch->failed_hash = rmi_hex_prefix(fetch->download->record.sha256);
    fetch->reported_bytes = 0;
    end_download(repository, fetch);
    rmi_lock(&repository->lock);
    rmi_index_check_ask_after_bad_file(repository);
    rmi_unlock(&repository->lock);
    requeue(repository, fetch, &repository->fetches.downloads);
}

static void take_failure(rmi_repository *repository, rmi_fetch *fetch, rm_result result)
{
    const rmi_download *download = fetch->download;
    if (download->listed && (result == RM_ERR_CORRUPT || result == RM_ERR_NOT_FOUND) &&
        download->desc.first_try == RM_OK && fetch->failed_tries < MOST_FAILED_TRIES) {
        try_again(repository, fetch, result);
        return;
    }
    if (download->got_page) { /* if that was a login page, then so was the answer that denied an index */
        rmi_lock(&repository->lock);
        repository->index.in_doubt = !repository->index.current;
        rmi_unlock(&repository->lock);
    }
    if (result == RM_ERR_NOT_FOUND && download->listed) {
        result = rm_fail(RM_ERR_NETWORK, "the index lists it, but %s", rm_last_message());
    } else if (result == RM_ERR_NOT_FOUND && fetch->has_copy) {
        rmi_disk_cache_drop(&repository->downloader.cache, &download->desc.copy_key, download->record.sha256);
    } else if (fetch->optional && (fetch->has_copy || !download->answered)) {
        if (fetch->has_copy)
            rm_log(repository->rm, RM_LOG_INFO, "using the cached \"%s\": %s", fetch->name, rm_last_message());
        result = answer_without_server(fetch);
    }
    settle_with(repository, fetch, result);
}

static void take_success(rmi_repository *repository, rmi_fetch *fetch)
{
    const rmi_download *download = fetch->download;
    rmi_fetch_outcome outcome = {.result = RM_OK, .downloaded = download->stored};
    if (download->stored) {
        outcome.verified = rmi_hex_prefix(download->record.sha256);
        fetch->reported_bytes = download->record.size;
    }
    settle(repository, fetch, outcome);
}

/* False once it has stopped running. */
static bool step_download(rmi_repository *repository, rmi_fetch *fetch)
{
    rmi_lock(&repository->lock);
    bool wanted = fetch->wanted;
    rmi_unlock(&repository->lock);
    rm_result result = wanted ? rmi_download_step(fetch->download) : RM_ERR_NOT_FOUND;
    if (!wanted)
        settle_with(repository, fetch, result);
    else if (result == RM_OK)
        take_success(repository, fetch);
    else if (result != RM_PENDING)
        take_failure(repository, fetch, result);
    else if (fetch->optional && !fetch->download->answered &&
             rmi_repository_out_of_patience(repository, fetch->download))
        settle_with(repository, fetch, answer_without_server(fetch));
    else
        return true;
    return false;
}

void rmi_fetches_step(rmi_repository *repository)
{
    start_fetches(repository);
    size_t kept = 0;
    for (size_t i = 0; i < repository->running.count; i++)
        if (step_download(repository, repository->running.items[i]))
            repository->running.items[kept++] = repository->running.items[i];
    repository->running.count = kept;
}

void rmi_fetches_stop(rmi_repository *repository)
{
    for (size_t i = 0; i < repository->running.count; i++)
        settle_with(repository, repository->running.items[i], RM_ERR_NOT_FOUND);
    RMI_ARRAY_FREE(rmi_repository_allocator(repository), &repository->running);
}

/* ---- Verifying a large cached file ---- */

/* RM_ERR_NOT_FOUND if the copy has gone meanwhile. */
static rm_result open_copy(rmi_repository *repository, rmi_fetch *fetch)
{
    rmi_survey survey;
    if (survey_fetch(repository, fetch, &survey) != RM_OK || !survey.has_copy)
        return RM_ERR_NOT_FOUND;
    rmi_cached_file *copy = RMI_NEW(rmi_repository_allocator(repository), rmi_cached_file);
    if (!copy)
        return RM_ERR_NO_MEMORY;
    rm_result result = rmi_cached_file_open(&repository->downloader.cache, &survey.key, &survey.record, copy);
    if (result == RM_OK)
        fetch->verifying = copy;
    else
        RMI_DELETE(rmi_repository_allocator(repository), copy);
    return result;
}

void rmi_fetches_verify_step(rmi_repository *repository)
{
    rmi_lock(&repository->lock);
    rmi_fetch *fetch = rmi_fetch_pop(&repository->fetches.verifications);
    rmi_unlock(&repository->lock);
    if (!fetch)
        return;
    bool replaceable = !repository->offline;
    rm_result result = fetch->verifying ? RM_OK : open_copy(repository, fetch);
    if (result == RM_OK)
        result =
            rmi_cached_file_verify(&repository->downloader.cache, fetch->verifying, RMI_HASH_STEP_BYTES, replaceable);
    if (result == RM_PENDING) {
        requeue(repository, fetch, &repository->fetches.verifications);
        return;
    }
    rmi_fetch_outcome outcome = {.result = result};
    if (result == RM_OK)
        outcome.verified = rmi_hex_prefix(fetch->verifying->sha256);
    if (result == RM_ERR_CORRUPT && replaceable)
        rm_log(repository->rm, RM_LOG_WARNING, "fetching \"%s\" again: %s", fetch->name, rm_last_message());
    if (result == RM_ERR_NOT_FOUND || (result == RM_ERR_CORRUPT && replaceable))
        outcome.result = RM_OK; /* the next open finds no copy, and asks for a download */
    if (fetch->verifying)
        rmi_file_close(fetch->verifying->file);
    RMI_DELETE(rmi_repository_allocator(repository), fetch->verifying);
    fetch->verifying = NULL;
    settle(repository, fetch, outcome);
}

bool rmi_fetches_ready(rmi_repository *repository)
{
    for (size_t i = 0; i < repository->running.count; i++)
        if (rmi_download_busy(repository->running.items[i]->download))
            return true;
    return repository->fetches.verifications.first || ready_queue(repository);
}
