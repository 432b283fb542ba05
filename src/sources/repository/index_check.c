/* Keeping a repository's index current. It goes through the cache like any file, under the empty name. */
#include "sources/repository/repository.h"

#include <stdio.h>
#include <string.h>

static void free_index(const rmi_repository *repository, rmi_shared_index *shared)
{
    if (!shared)
        return;
    rmi_site_index_free(rmi_repository_allocator(repository), &shared->index);
    RMI_DELETE(rmi_repository_allocator(repository), shared);
}

rmi_shared_index *rmi_repository_index_acquire(rmi_repository *repository)
{
    rmi_lock(&repository->lock);
    rmi_shared_index *shared = repository->index;
    if (shared)
        shared->users++;
    rmi_unlock(&repository->lock);
    return shared;
}

void rmi_repository_index_release(rmi_repository *repository, rmi_shared_index *shared)
{
    if (!shared)
        return;
    rmi_lock(&repository->lock);
    bool last = --shared->users == 0;
    rmi_unlock(&repository->lock);
    if (last)
        free_index(repository, shared);
}

void rmi_repository_index_ask(rmi_repository *repository, uint64_t age_us)
{
    if (!repository->offline && !rmi_repository_index_awaited(repository) &&
        rmi_now_us() - repository->index_checked_us >= age_us)
        repository->index_asked++;
}

/* Parses a file into repository->incoming. */
static rm_result read_index(rmi_file file, uint64_t size, void *context)
{
    rmi_repository *repository = context;
    const rm_allocator *allocator = rmi_repository_allocator(repository);
    if (size > RMI_INDEX_LIMIT)
        return rm_fail(RM_ERR_LIMIT, "an index may have %u bytes at most", RMI_INDEX_LIMIT);
    rmi_shared_index *shared = RMI_NEW(allocator, rmi_shared_index);
    char *text = shared ? rmi_alloc(allocator, (size_t)size + 1) : NULL;
    rm_result result = text ? rmi_file_read(file, 0, text, (size_t)size) : RM_ERR_NO_MEMORY;
    if (result == RM_OK) {
        text[size] = '\0';
        result = rmi_site_index_parse(allocator, text, (size_t)size, &shared->index);
    } else {
        rmi_free(allocator, text, (size_t)size + 1);
    }
    if (result != RM_OK) {
        RMI_DELETE(allocator, shared);
        /* Some sites answer every URL with a page, and so have no index. But where there was one, it is more likely
         * the login page of a hotel's network, and no reason to stop verifying. */
        return result == RM_ERR_NOT_FOUND && repository->index_sha256[0] ? RM_ERR_CORRUPT : result;
    }
    shared->users = 1;
    repository->incoming = shared;
    return RM_OK;
}

static rm_result read_cached_index(rmi_repository *repository, const rmi_download_record *record)
{
    const rmi_disk_cache *cache = &repository->downloader.cache;
    rmi_disk_cache_key key = rmi_disk_cache_key_of(cache, "");
    rmi_file file;
    char path[RMI_PATH_SIZE];
    rm_result result = rmi_disk_cache_open(cache, &key, record, false, &file, path);
    if (result == RM_OK) {
        result = read_index(file, record->size, repository);
        rmi_file_close(file);
    }
    return result;
}

/* Puts repository->incoming, which may be NULL, in force. */
static void adopt_incoming(rmi_repository *repository, const char *sha256)
{
    rmi_shared_index *old = repository->incoming;
    if (strcmp(sha256, repository->index_sha256) != 0) {
        (void)snprintf(repository->index_sha256, sizeof repository->index_sha256, "%s", sha256);
        rmi_lock(&repository->lock);
        old = repository->index;
        repository->index = repository->incoming;
        repository->index_changed = true;
        rmi_unlock(&repository->lock);
    }
    repository->incoming = NULL;
    rmi_repository_index_release(repository, old);
}

static bool find_cached_index(const rmi_repository *repository, rmi_download_record *record)
{
    const rmi_disk_cache *cache = &repository->downloader.cache;
    rmi_disk_cache_key key = rmi_disk_cache_key_of(cache, "");
    return rmi_disk_cache_find(cache, &key, record) == RM_OK;
}

rm_result rmi_repository_index_restore(rmi_repository *repository)
{
    rmi_download_record record;
    if (!find_cached_index(repository, &record))
        return RM_OK;
    rm_result result = read_cached_index(repository, &record);
    if (result == RM_OK)
        adopt_incoming(repository, record.sha256);
    else if (result != RM_ERR_NO_MEMORY)
        rm_log(repository->rm, RM_LOG_WARNING, "the cached index of %s cannot be used: %s", record.site,
               rm_last_message());
    repository->index_changed = false;
    return result == RM_ERR_NO_MEMORY ? result : RM_OK;
}

static rmi_download *start_check(rmi_repository *repository)
{
    /* Another process may have cached another version, and a 304 for that would say nothing of ours. */
    rmi_download_record record;
    bool cached = find_cached_index(repository, &record) && strcmp(record.sha256, repository->index_sha256) == 0;
    rmi_download_desc desc = {.name = "",
                              .max_bytes = RMI_INDEX_LIMIT,
                              .may_be_absent = !repository->index_sha256[0],
                              .copy = cached ? &record : NULL,
                              .accept = read_index,
                              .context = repository};
    return rmi_download_start(&repository->downloader, &desc);
}

static void take_result(rmi_repository *repository, rm_result result)
{
    const rmi_download *download = repository->index_download;
    if (result == RM_ERR_NOT_FOUND) {
        if (repository->index_sha256[0])
            rmi_disk_cache_drop(&repository->downloader.cache, &download->key, repository->index_sha256);
        adopt_incoming(repository, "");
    } else if (repository->incoming) {
        /* It is good even if the cache had no room for it. */
        repository->cache_bytes += download->record.size;
        adopt_incoming(repository, download->record.sha256);
    }
}

static void end_check(rmi_repository *repository, rm_result result)
{
    char message[sizeof repository->index_message];
    (void)snprintf(message, sizeof message, "%s", rm_last_message());
    bool answered = result == RM_OK || result == RM_ERR_NOT_FOUND || repository->incoming;
    if (repository->index_download)
        take_result(repository, result);
    rmi_download_free(repository->index_download);
    repository->index_download = NULL;
    rmi_repository_set_silent(repository, !answered);

    rmi_lock(&repository->lock);
    bool news = !answered && repository->index_result != result;
    repository->index_result = answered ? RM_OK : result;
    memcpy(repository->index_message, message, sizeof message);
    repository->index_answered = repository->index_serving;
    repository->index_checked_us = rmi_now_us();
    rmi_unlock(&repository->lock);
    /* Being offline is no cause for a warning; a damaged index is. */
    if (news)
        rm_log(repository->rm, result == RM_ERR_NETWORK ? RM_LOG_INFO : RM_LOG_WARNING, "%s", message);
}

void rmi_repository_index_step(rmi_repository *repository)
{
    if (!repository->index_download) {
        rmi_lock(&repository->lock);
        if (repository->watch)
            rmi_repository_index_ask(repository, repository->revalidate_us);
        bool asked = rmi_repository_index_awaited(repository);
        repository->index_serving = repository->index_asked;
        rmi_unlock(&repository->lock);
        if (!asked)
            return;
        repository->index_download = start_check(repository);
    }
    rm_result result = repository->index_download ? rmi_download_step(repository->index_download) : RM_ERR_NO_MEMORY;
    if (result != RM_PENDING)
        end_check(repository, result);
    else
        (void)rmi_repository_out_of_patience(repository, repository->index_download);
}
