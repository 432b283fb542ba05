/* The driver's work on each fetch: whether it needs a download, when that may start, and what its outcome means. */
#include "sources/repository/repository.h"

#define SILENCE_US 30000000u /* how long a server that gave no answer is not waited for */
#define PLANS_PER_TURN 32    /* each reads the cache, and a turn may be inside rm_update */

void rmi_repository_set_silent(rmi_repository *repository, bool silent)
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
        rmi_repository_set_silent(repository, true);
    return out;
}

/* A failure is described by the last error. */
static void settle(rmi_repository *repository, rmi_fetch *fetch, rm_result result)
{
    bool explained = result != RM_OK && result != RM_ERR_NOT_FOUND;
    char *message = explained ? rmi_copy_string(rmi_repository_allocator(repository), rm_last_message()) : NULL;
    bool downloaded = result == RM_OK && fetch->download && fetch->download->stored;
    if (downloaded) {
        fetch->reported = fetch->download->record.size;
        repository->cache_bytes += fetch->reported;
    }
    rmi_download_free(fetch->download);
    fetch->download = NULL;

    rmi_lock(&repository->lock);
    fetch->settled = true;
    fetch->settled_us = rmi_now_us();
    fetch->downloaded = downloaded;
    fetch->result = result;
    fetch->message = message;
    repository->trim_wanted |= downloaded;
    rmi_fetch_push(&repository->arrived, fetch);
    rmi_unlock(&repository->lock);
}

static rm_result without_server(const rmi_fetch *fetch)
{
    return fetch->has_copy ? RM_OK : RM_ERR_NOT_FOUND;
}

static void requeue(rmi_repository *repository, rmi_fetch *fetch)
{
    rmi_lock(&repository->lock);
    rmi_fetch_push(&repository->queue, fetch);
    rmi_unlock(&repository->lock);
}

/* ---- Starting ---- */

/* Now that the index has had its say: RM_PENDING if the fetch needs the download that desc then describes. */
static rm_result plan(rmi_repository *repository, rmi_fetch *fetch, const rmi_survey *survey, rmi_download_desc *desc)
{
    const char *urls = fetch->urls;
    if (!urls && survey->has_copy && survey->record.url[0])
        urls = survey->record.url;
    fetch->has_copy = survey->has_copy;
    fetch->optional = survey->has_copy || (!repository->fallback && !survey->listed && !urls);

    rmi_lock(&repository->lock);
    bool silent = rmi_server_silent(repository);
    /* Until it is known whether the site has an index, nothing that comes from it could be trusted. */
    rm_result blind = survey->has_index ? RM_OK : repository->index_result;
    if (blind != RM_OK)
        rm_fail(blind, "%s", repository->index_message);
    rmi_unlock(&repository->lock);

    bool not_on_site = survey->has_index && !survey->listed;
    if (survey->current || (fetch->optional && silent) || (not_on_site && !urls))
        return without_server(fetch);
    if (blind != RM_OK && !urls)
        return fetch->optional ? without_server(fetch) : blind;
    if (survey->listed && survey->size > repository->max_file_bytes)
        return rm_fail(RM_ERR_LIMIT, "its %llu bytes are more than the limit of %llu; raise max_file_bytes",
                       (unsigned long long)survey->size, (unsigned long long)repository->max_file_bytes);
    *desc = (rmi_download_desc){.name = survey->path,
                                .urls = urls,
                                .only_urls = not_on_site || blind != RM_OK,
                                .sha256 = survey->listed ? survey->sha256 : NULL,
                                .size = survey->listed ? survey->size : 0,
                                .max_bytes = repository->max_file_bytes,
                                .copy = survey->has_copy ? &survey->record : NULL};
    return RM_PENDING;
}

static void start_fetch(rmi_repository *repository, rmi_fetch *fetch, bool was_check)
{
    rmi_survey survey;
    rmi_download_desc desc = {0};
    rm_result result = rmi_repository_survey(repository, fetch->name, &survey);
    if (result == RM_OK)
        result = plan(repository, fetch, &survey, &desc);
    if (result != RM_PENDING) {
        settle(repository, fetch, result);
    } else if (was_check && !fetch->optional) {
        requeue(repository, fetch); /* it takes its turn with the other downloads */
    } else {
        fetch->download = rmi_download_start(&repository->downloader, &desc);
        if (!fetch->download || !RMI_PUSH(rmi_repository_allocator(repository), &repository->running, fetch))
            settle(repository, fetch, RM_ERR_NO_MEMORY);
    }
}

/* One check may run beside a full set of downloads, so that a cached file never waits for a large one. */
static bool has_room_for_check(const rmi_repository *repository)
{
    for (size_t i = 0; i < repository->running.count; i++)
        if (repository->running.items[i]->optional && !repository->running.items[i]->download->answered)
            return repository->running.count < repository->connections;
    return repository->running.count < 2 * (size_t)repository->connections;
}

rmi_heap *rmi_ready_queue(rmi_repository *repository)
{
    /* A load that settled while the manager was still taking in a new index would be started over. */
    if (repository->index_changed)
        return NULL;
    bool awaited = rmi_repository_index_awaited(repository), silent = rmi_server_silent(repository);
    if (repository->checks.first && (silent || (!awaited && has_room_for_check(repository))))
        return &repository->checks;
    if (repository->queue.first && repository->running.count < repository->connections &&
        (!awaited || (silent && repository->index)))
        return &repository->queue;
    return NULL;
}

static void start_fetches(rmi_repository *repository)
{
    for (int planned = 0; planned < PLANS_PER_TURN; planned++) {
        rmi_lock(&repository->lock);
        rmi_heap *queue = rmi_ready_queue(repository);
        rmi_fetch *fetch = queue ? rmi_fetch_pop(queue) : NULL;
        bool wanted = fetch && fetch->wanted;
        if (fetch && !wanted)
            rmi_fetch_let_go(repository, fetch);
        rmi_unlock(&repository->lock);
        if (!fetch)
            return;
        if (wanted)
            start_fetch(repository, fetch, queue == &repository->checks);
    }
}

/* ---- Running ---- */

static void end_fetch(rmi_repository *repository, rmi_fetch *fetch, rm_result result)
{
    rmi_download *download = fetch->download;
    if (download->promised && !fetch->second_try && (result == RM_ERR_CORRUPT || result == RM_ERR_NOT_FOUND)) {
        /* The site may have been published again since its index came. */
        fetch->second_try = true;
        fetch->reported = 0;
        rmi_download_free(download);
        fetch->download = NULL;
        rmi_lock(&repository->lock);
        repository->index_asked++;
        rmi_unlock(&repository->lock);
        requeue(repository, fetch);
        return;
    }
    if (result == RM_ERR_NOT_FOUND && download->promised) {
        result = rm_fail(RM_ERR_NETWORK, "the index lists it, but %s", rm_last_message());
    } else if (result == RM_ERR_NOT_FOUND && fetch->has_copy) {
        rmi_disk_cache_drop(&repository->downloader.cache, &download->key, download->record.sha256);
    } else if (result != RM_OK && fetch->optional && (fetch->has_copy || !download->answered)) {
        if (fetch->has_copy)
            rm_log(repository->rm, RM_LOG_INFO, "using the cached \"%s\": %s", fetch->name, rm_last_message());
        result = without_server(fetch);
    }
    settle(repository, fetch, result);
}

/* False once it has stopped running. */
static bool step_fetch(rmi_repository *repository, rmi_fetch *fetch)
{
    rmi_lock(&repository->lock);
    bool wanted = fetch->wanted;
    rmi_unlock(&repository->lock);
    rm_result result = wanted ? rmi_download_step(fetch->download) : RM_ERR_NOT_FOUND;
    if (!wanted)
        settle(repository, fetch, result);
    else if (result != RM_PENDING)
        end_fetch(repository, fetch, result);
    else if (fetch->optional && !fetch->download->answered &&
             rmi_repository_out_of_patience(repository, fetch->download))
        settle(repository, fetch, without_server(fetch));
    else
        return true;
    return false;
}

void rmi_fetches_step(rmi_repository *repository)
{
    rmi_repository_index_step(repository);
    start_fetches(repository);
    size_t kept = 0;
    for (size_t i = 0; i < repository->running.count; i++)
        if (step_fetch(repository, repository->running.items[i]))
            repository->running.items[kept++] = repository->running.items[i];
    repository->running.count = kept;
}

void rmi_fetches_end(rmi_repository *repository)
{
    for (size_t i = 0; i < repository->running.count; i++)
        settle(repository, repository->running.items[i], RM_ERR_NOT_FOUND);
    RMI_ARRAY_FREE(rmi_repository_allocator(repository), &repository->running);

    rmi_heap *queues[] = {&repository->checks, &repository->queue, &repository->arrived};
    for (size_t i = 0; i < sizeof queues / sizeof queues[0]; i++)
        for (rmi_fetch *fetch; (fetch = rmi_fetch_pop(queues[i])) != NULL;)
            rmi_fetch_let_go(repository, fetch);
    for (size_t i = 0; i < repository->fetches.capacity; i++) {
        rmi_fetch *fetch = repository->fetches.entries[i].value;
        if (fetch) {
            fetch->wanted = false;
            rmi_fetch_let_go(repository, fetch);
        }
    }
    rmi_map_free(rmi_repository_allocator(repository), &repository->fetches);
    repository->fetches = (rmi_map){0};
}
