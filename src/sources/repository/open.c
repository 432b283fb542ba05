/* Opening a repository's files, on any thread: from the cache if it can serve, else by leaving a fetch. */
#include "sources/repository/repository.h"

#include "base/lines.h"

#include <stdio.h>
#include <string.h>

/* A name that the index lacks may have been published since. This is how often that is asked. */
#define MISS_RECHECK_US 10000000u
/* A failure that nobody came back for, since another mount had the file by then, is not news for ever. */
#define FAILURE_LIFE_US 60000000u

typedef struct open_file {
    rmi_file file;
    rmi_disk_cache_hold hold; /* a loader may be using the path */
    char path[RMI_PATH_SIZE];
} open_file;

static uint64_t id_of(const rmi_repository *repository, const char *name)
{
    return rmi_hex_prefix(rmi_disk_cache_key_of(&repository->downloader.cache, name).hex);
}

/* ---- Holds ---- */

static void begin_hold(rmi_repository *repository, rmi_disk_cache_hold *hold, uint64_t id)
{
    *hold = (rmi_disk_cache_hold){.id = id};
    rmi_lock(&repository->lock);
    rmi_list_append(&repository->holds, &hold->link);
    rmi_unlock(&repository->lock);
}

static void end_hold(rmi_repository *repository, rmi_disk_cache_hold *hold)
{
    rmi_lock(&repository->lock);
    rmi_list_remove(&hold->link);
    repository->trim_wanted |= hold->spared;
    rmi_unlock(&repository->lock);
}

/* ---- What is known ---- */

static rm_result consult_index(rmi_repository *repository, const char *name, rmi_survey *survey)
{
    const rm_repository_file *file = NULL;
    rmi_shared_index *shared = rmi_repository_index_acquire(repository);
    rm_result result = shared ? rmi_site_index_find(&shared->index, name, &file) : RM_ERR_NOT_FOUND;
    survey->has_index = shared != NULL;
    survey->listed = result == RM_OK;
    (void)snprintf(survey->path, sizeof survey->path, "%s", file ? file->path : name);
    if (file) {
        survey->size = file->size;
        memcpy(survey->sha256, file->sha256, sizeof survey->sha256);
    }
    rmi_repository_index_release(repository, shared);
    return result == RM_ERR_NOT_FOUND ? RM_OK : result;
}

static rm_result consult_cache(rmi_repository *repository, const char *name, rmi_survey *survey)
{
    const rmi_disk_cache *cache = &repository->downloader.cache;
    const rmi_download_record *record = &survey->record;
    survey->key = rmi_disk_cache_key_of(cache, name);
    rm_result result = rmi_disk_cache_find(cache, &survey->key, &survey->record);
    survey->unreadable = result != RM_OK && result != RM_ERR_NOT_FOUND;
    if (survey->listed) {
        survey->has_copy = survey->current = result == RM_OK && strcmp(record->sha256, survey->sha256) == 0;
        return result;
    }
    /* A file that came from the site, and that its index no longer lists, has been withdrawn. */
    survey->has_copy = result == RM_OK && (!survey->has_index || record->url[0]);
    survey->current = false;
    if (survey->has_copy) {
        survey->size = record->size;
        memcpy(survey->sha256, record->sha256, sizeof survey->sha256);
        uint64_t now_ms = (uint64_t)rmi_wall_ms();
        rmi_lock(&repository->lock);
        survey->current = record->checked_ms > repository->doubted_ms && record->checked_ms <= now_ms &&
                          now_ms - record->checked_ms < repository->revalidate_us / 1000;
        rmi_unlock(&repository->lock);
    }
    return result;
}

rm_result rmi_repository_survey(rmi_repository *repository, const char *name, rmi_survey *survey)
{
    rm_result result = consult_index(repository, name, survey);
    if (result == RM_OK && consult_cache(repository, name, survey) == RM_ERR_UNSUPPORTED)
        rm_log(repository->rm, RM_LOG_WARNING, "the cached copy of \"%s\" cannot be used: %s", name, rm_last_message());
    return result;
}

static void describe(const rmi_survey *survey, rm_file_info *info)
{
    if (survey->listed || survey->has_copy) {
        info->size = survey->size;
        info->stamp = rmi_hex_prefix(survey->sha256);
    }
}

static rm_result find_file(const char *name, rm_file_info *info, void *user)
{
    rmi_survey survey;
    survey.has_copy = false;
    rm_result result = consult_index(user, name, &survey);
    if (result != RM_OK)
        return result;
    if (!survey.listed)
        (void)consult_cache(user, name, &survey);
    describe(&survey, info);
    return survey.listed || survey.has_copy ? RM_OK : RM_ERR_NOT_FOUND;
}

/* ---- Fetches ---- */

void rmi_fetch_push(rmi_heap *queue, rmi_fetch *fetch)
{
    fetch->queue = queue;
    rmi_heap_insert(queue, &fetch->place);
}

rmi_fetch *rmi_fetch_pop(rmi_heap *queue)
{
    if (!queue->first)
        return NULL;
    rmi_fetch *fetch = RMI_ITEM(queue->first, rmi_fetch, place);
    rmi_heap_remove(queue, &fetch->place);
    fetch->queue = NULL;
    return fetch;
}

/* Under the lock, for one that has not settled. */
static void raise_priority(rmi_fetch *fetch, int priority)
{
    if (-(int64_t)priority >= fetch->place.rank)
        return;
    if (fetch->queue)
        rmi_heap_remove(fetch->queue, &fetch->place);
    fetch->place.rank = -(int64_t)priority;
    if (fetch->queue)
        rmi_heap_insert(fetch->queue, &fetch->place);
}

static void free_fetch_if_unused(const rmi_repository *repository, rmi_fetch *fetch)
{
    if (fetch->wanted || fetch->in_hand)
        return;
    const rm_allocator *allocator = rmi_repository_allocator(repository);
    rmi_free_string(allocator, fetch->name);
    rmi_free_string(allocator, fetch->urls);
    rmi_free_string(allocator, fetch->message);
    RMI_DELETE(allocator, fetch);
}

void rmi_fetch_let_go(rmi_repository *repository, rmi_fetch *fetch)
{
    fetch->in_hand = false;
    free_fetch_if_unused(repository, fetch);
}

/* Under the lock. Its file may be trimmed from here on, unless it is held. */
static void forget_fetch(rmi_repository *repository, rmi_fetch *fetch)
{
    rmi_map_remove(&repository->fetches, fetch->id);
    repository->trim_wanted |= fetch->downloaded;
    fetch->wanted = false;
    free_fetch_if_unused(repository, fetch);
}

/* Under the lock. */
static rm_result add_fetch(rmi_repository *repository, const rm_file_request *request, uint64_t id, bool optional)
{
    const rm_allocator *allocator = rmi_repository_allocator(repository);
    rmi_fetch *fetch = RMI_NEW(allocator, rmi_fetch);
    if (!fetch)
        return RM_ERR_NO_MEMORY;
    fetch->id = id;
    fetch->name = rmi_copy_string(allocator, request->name);
    fetch->urls = request->urls ? rmi_copy_string(allocator, request->urls) : NULL;
    if (!fetch->name || (request->urls && !fetch->urls) || !rmi_map_put(allocator, &repository->fetches, id, fetch)) {
        free_fetch_if_unused(repository, fetch);
        return RM_ERR_NO_MEMORY;
    }
    fetch->wanted = fetch->in_hand = true;
    fetch->place = (rmi_heap_node){.rank = -(int64_t)request->priority, .order = repository->fetch_count++};
    rmi_fetch_push(optional ? &repository->checks : &repository->queue, fetch);
    return RM_PENDING;
}

/* Only an open that answers RM_PENDING wakes the driver by itself. */
static void wake_for_chores(rmi_repository *repository)
{
    rmi_lock(&repository->lock);
    bool chores = rmi_repository_index_awaited(repository) || repository->trim_wanted;
    rmi_unlock(&repository->lock);
    if (chores)
        rmi_repository_wake(repository);
}

static void cancel_fetch(const char *name, void *user)
{
    rmi_repository *repository = user;
    uint64_t id = id_of(repository, name);
    rmi_lock(&repository->lock);
    rmi_fetch *fetch = rmi_map_get(&repository->fetches, id);
    if (fetch)
        forget_fetch(repository, fetch);
    rmi_unlock(&repository->lock);
    wake_for_chores(repository);
}

/* ---- Opening ---- */

typedef enum outcome { NOT_FETCHED, USE_CACHE, DOWNLOADED } outcome;

/* An outcome is given out once, so that asking again after a failure tries again. */
static rm_result take_outcome(rmi_repository *repository, const rm_file_request *request, uint64_t id, outcome *taken)
{
    rm_result result = RM_OK;
    rmi_lock(&repository->lock);
    rmi_fetch *fetch = rmi_map_get(&repository->fetches, id);
    if (fetch && rmi_compare_folded(fetch->name, request->name) != 0) {
        result = rm_fail(RM_ERR_EXISTS, "its place in the cache is taken by \"%s\"", fetch->name);
    } else if (fetch && !fetch->settled) {
        raise_priority(fetch, request->priority);
        result = RM_PENDING;
    } else if (fetch) {
        bool knows_more_places = request->urls && !fetch->urls;
        if (fetch->result == RM_OK)
            *taken = fetch->downloaded ? DOWNLOADED : USE_CACHE;
        else if (!knows_more_places && rmi_now_us() - fetch->settled_us < FAILURE_LIFE_US)
            result = rm_fail(fetch->result, "%s",
                             fetch->message ? fetch->message : "the download failed (no memory for the message)");
        forget_fetch(repository, fetch);
    }
    rmi_unlock(&repository->lock);
    return result;
}

/* Whether the cached copy, or the lack of one, can be taken for the answer without a word from the server. */
static bool is_settled_here(rmi_repository *repository, const rm_file_request *request, const rmi_survey *survey)
{
    if (repository->offline)
        return true;
    bool unknown = !survey->has_copy && !survey->listed && !request->urls;
    rmi_lock(&repository->lock);
    rmi_repository_index_ask(repository, repository->revalidate_us);
    if (!survey->has_index && !survey->has_copy && repository->index_result != RM_OK && repository->fallback)
        rmi_repository_index_ask(repository, 0);
    else if (unknown && (survey->has_index ? repository->fallback : repository->index_result != RM_OK))
        rmi_repository_index_ask(repository, MISS_RECHECK_US);
    bool silent = rmi_server_silent(repository);
    bool awaited = rmi_repository_index_awaited(repository);
    rmi_unlock(&repository->lock);

    if (survey->has_copy)
        return silent || (survey->current && !awaited);
    /* A repository that ranks with local mounts is asked for their files too, and must not hold those up. */
    if (!repository->fallback)
        return unknown && (survey->has_index || silent);
    return unknown && survey->has_index && (silent || !awaited);
}

static rm_result open_copy(rmi_repository *repository, const rmi_survey *survey, bool replaceable, rm_file_info *info,
                           void **file)
{
    open_file *opened = RMI_NEW(rmi_repository_allocator(repository), open_file);
    if (!opened)
        return RM_ERR_NO_MEMORY;
    rm_result result = rmi_disk_cache_open(&repository->downloader.cache, &survey->key, &survey->record, replaceable,
                                           &opened->file, opened->path);
    if (result != RM_OK) {
        RMI_DELETE(rmi_repository_allocator(repository), opened);
        return result;
    }
    begin_hold(repository, &opened->hold, rmi_hex_prefix(survey->key.hex));
    info->path = opened->path;
    *file = opened;
    return RM_OK;
}

static rm_result leave_fetch(rmi_repository *repository, const rm_file_request *request, const rmi_survey *survey)
{
    if (repository->offline)
        return rm_fail(RM_ERR_NETWORK, "it is not in the cache, and the repository is offline");
    bool optional =
        survey->has_copy || (!survey->listed && !request->urls && (survey->has_index || !repository->fallback));
    uint64_t id = rmi_hex_prefix(survey->key.hex);
    rm_result result = RM_PENDING;
    rmi_lock(&repository->lock);
    rmi_fetch *other = rmi_map_get(&repository->fetches, id);
    /* Another thread's fetch has come and settled meanwhile. Its report may be past, so this needs one of its own. */
    if (other && other->settled)
        forget_fetch(repository, other);
    else if (other)
        raise_priority(other, request->priority);
    if (!rmi_map_get(&repository->fetches, id))
        result = add_fetch(repository, request, id, optional);
    rmi_unlock(&repository->lock);
    rmi_http_wake(&repository->downloader.http);
    return result;
}

static rm_result open_or_fetch(rmi_repository *repository, const rm_file_request *request, uint64_t id,
                               rm_file_info *info, void **file)
{
    if (!rmi_field_name(request->name)) /* such as "c:x" under a mount point */
        return RM_ERR_NOT_FOUND;
    outcome taken = NOT_FETCHED;
    rm_result result = take_outcome(repository, request, id, &taken);
    rmi_survey survey;
    if (result != RM_OK) {
        survey.has_copy = false;
        if (consult_index(repository, request->name, &survey) == RM_OK)
            describe(&survey, info);
        return result;
    }

    result = rmi_repository_survey(repository, request->name, &survey);
    if (result != RM_OK)
        return result;
    describe(&survey, info);
    if (taken == DOWNLOADED && survey.unreadable)
        return rm_fail(RM_ERR_IO, "it was downloaded, but cannot be read back: %s", rm_last_message());
    if (repository->offline && survey.unreadable && rm_last_result() == RM_ERR_IO)
        return rm_fail(RM_ERR_IO, "its cached copy cannot be read: %s", rm_last_message());
    if ((taken == NOT_FETCHED || !survey.has_copy) && !is_settled_here(repository, request, &survey))
        return leave_fetch(repository, request, &survey);
    if (!survey.has_copy)
        return survey.listed || request->urls ? leave_fetch(repository, request, &survey) : RM_ERR_NOT_FOUND;

    /* Damage to what has only just been verified would not end with one more download. */
    bool replaceable = taken != DOWNLOADED && !repository->offline;
    result = open_copy(repository, &survey, replaceable, info, file);
    if (result != RM_ERR_NOT_FOUND && (result != RM_ERR_CORRUPT || !replaceable))
        return result;
    if (result == RM_ERR_CORRUPT)
        rm_log(repository->rm, RM_LOG_WARNING, "fetching \"%s\" again: %s", request->name, rm_last_message());
    survey.has_copy = false;
    rm_file_request again = *request;
    if (!again.urls && survey.record.url[0])
        again.urls = survey.record.url;
    return leave_fetch(repository, &again, &survey);
}

static rm_result open_name(const rm_file_request *request, rm_file_info *info, void **file, void *repository)
{
    /* Taking a fetch's outcome ends the fetch, which was all that kept a sweep from the new file. */
    uint64_t id = id_of(repository, request->name);
    rmi_disk_cache_hold hold;
    begin_hold(repository, &hold, id);
    rm_result result = open_or_fetch(repository, request, id, info, file);
    end_hold(repository, &hold);
    if (result != RM_PENDING)
        wake_for_chores(repository);
    return result;
}

static rm_result read_file(void *file, uint64_t offset, void *buffer, size_t size, void *user)
{
    (void)user;
    return rmi_file_read(((open_file *)file)->file, offset, buffer, size);
}

static void close_file(void *file, void *user)
{
    open_file *opened = file;
    rmi_file_close(opened->file);
    end_hold(user, &opened->hold);
    RMI_DELETE(rmi_repository_allocator(user), opened);
}

void rmi_repository_describe_files(rm_source_desc *source)
{
    source->find = find_file;
    source->open = open_name;
    source->read = read_file;
    source->close = close_file;
    source->cancel = cancel_fetch;
}
