/* Opening a repository's file: from the cache if that can answer, and otherwise by leaving a fetch for the driver. */
#include "sources/repository/open.h"

#include "sources/repository/index_check.h"
#include "sources/repository/registry.h"
#include "sources/repository/survey.h"

#include <limits.h>

/* A larger cached file is hashed by the driver, a slice at a time, so that it holds up neither a frame nor a worker. */
#define LARGEST_HASHED_AT_ONCE ((uint64_t)1 << 20)

typedef struct open_file {
    rmi_cached_file cached;
    rmi_hold hold; /* a loader may be using the path */
} open_file;

/* One call of open. */
typedef struct opening {
    rmi_repository *repository;
    const rm_file_request *request;
    rm_id id;
    rmi_survey survey;
    bool fetched; /* an earlier open left a fetch, and `outcome` is its outcome */
    rmi_fetch_outcome outcome;
} opening;

static void describe(const rmi_survey *survey, rm_file_info *info)
{
    if (survey->listed || survey->has_copy) {
        info->size = survey->size;
        info->stamp = rmi_hex_prefix(survey->sha256);
    }
}

/* ---- Finding ---- */

/* A find has no URLs, so by itself it would not see a copy from a name's own URL. The manager would then take a
 * resource that was loaded from one for deleted, and reload it. */
static rm_result remember_own_url_copy(const opening *o)
{
    rmi_repository *repository = o->repository;
    const rm_allocator *allocator = rmi_repository_allocator(repository);
    rmi_lock(&repository->lock);
    rm_file_info *info = rmi_map_get(&repository->opened_by_url, o->id);
    if (!info && (info = RMI_NEW(allocator, rm_file_info)) != NULL &&
        !rmi_map_put(allocator, &repository->opened_by_url, o->id, info)) {
        RMI_DELETE(allocator, info);
        info = NULL;
    }
    if (info)
        describe(&o->survey, info);
    rmi_unlock(&repository->lock);
    return info ? RM_OK : RM_ERR_NO_MEMORY;
}

static rm_result find_own_url_copy(rmi_repository *repository, const char *name, rm_file_info *info)
{
    rmi_lock(&repository->lock);
    const rmi_map *opened = &repository->opened_by_url;
    const rm_file_info *found = opened->count > 0 ? rmi_map_get(opened, rm_hash_name(name)) : NULL;
    if (found)
        *info = *found;
    rmi_unlock(&repository->lock);
    return found ? RM_OK : RM_ERR_NOT_FOUND;
}

static rm_result find_file(const char *name, rm_file_info *info, void *repository)
{
    rmi_survey survey;
    rm_result result = rmi_survey_index(repository, name, &survey);
    if (result != RM_OK)
        return result;
    if (!survey.has_index)
        rmi_survey_cache(repository, NULL, &survey);
    describe(&survey, info);
    return survey.listed || survey.has_copy ? RM_OK : find_own_url_copy(repository, name, info);
}

/* ---- Leaving a fetch ---- */

static rm_result leave_fetch(const opening *o, rmi_heap *queue)
{
    rmi_repository *repository = o->repository;
    rmi_lock(&repository->lock);
    rm_result result = rmi_fetch_request(&repository->fetches, o->request, o->id, queue);
    rmi_unlock(&repository->lock);
    rmi_http_wake(&repository->downloader.http);
    return result;
}

static rm_result ask_server(const opening *o)
{
    rmi_repository *repository = o->repository;
    const rmi_survey *survey = &o->survey;
    if (!rmi_field_name(o->request->name)) /* such as "c:x" under a mount point */
        return RM_ERR_NOT_FOUND;
    if (repository->offline)
        return rm_fail(RM_ERR_NETWORK, "it is not in the cache, and the repository is offline");
    bool optional =
        survey->has_copy || (!survey->listed && !o->request->urls && (survey->has_index || !repository->fallback));
    return leave_fetch(o, optional ? &repository->fetches.checks : &repository->fetches.downloads);
}

/* Whether the cached copy, or the lack of one, is the answer without asking the server. It also asks for a check of the
 * index if one is due. */
static bool can_answer_locally(const opening *o)
{
    rmi_repository *repository = o->repository;
    const rmi_survey *survey = &o->survey;
    if (repository->offline)
        return true;
    bool unknown = !survey->has_copy && !survey->listed && !o->request->urls;
    rmi_lock(&repository->lock);
    bool last_check_failed = repository->index.result != RM_OK;
    bool needs_index = !survey->has_index && !survey->has_copy && last_check_failed && repository->fallback;
    rmi_index_check_ask(repository, needs_index ? 0 : repository->revalidate_us);
    if (unknown && (survey->has_index ? repository->fallback : last_check_failed))
        rmi_index_check_ask_after_miss(repository);
    bool silent = rmi_server_silent(repository);
    bool awaited = rmi_index_check_awaited(repository);
    rmi_unlock(&repository->lock);

    if (survey->has_copy)
        return silent || (survey->current && !awaited);
    /* A repository that ranks among local mounts is asked for their files too, and must not delay those. */
    if (!repository->fallback)
        return unknown && (survey->has_index || silent);
    return unknown && survey->has_index && (silent || !awaited);
}

/* ---- Opening a cached copy ---- */

static uint64_t *verified_stamp(const opening *o)
{
    return &o->repository->verified_stamps[rmi_disk_cache_name_id(&o->survey.key) % RMI_VERIFIED_FILES];
}

static bool is_known_good(const opening *o, const rmi_cached_file *cached)
{
    if (cached->status.size != cached->size)
        return false;
    rmi_lock(&o->repository->lock);
    bool unchanged = *verified_stamp(o) == cached->status.stamp;
    rmi_unlock(&o->repository->lock);
    return unchanged || o->outcome.verified == rmi_hex_prefix(cached->sha256);
}

static void remember_as_good(const opening *o, const rmi_cached_file *cached)
{
    rmi_file_status touched;
    if (rmi_path_status(cached->path, true, &touched) != RM_OK || touched.identity != cached->status.identity)
        return;
    rmi_lock(&o->repository->lock);
    *verified_stamp(o) = touched.stamp;
    rmi_unlock(&o->repository->lock);
}

static rm_result verify(const opening *o, rmi_cached_file *cached, bool replaceable)
{
    bool large = cached->size > LARGEST_HASHED_AT_ONCE;
    rm_result result = RM_OK;
    if (!large || !is_known_good(o, cached)) {
        /* The caller of a stream blocks either way, and may be a callback, which cannot wait for the driver. */
        if (large && o->request->priority != INT_MAX)
            return leave_fetch(o, &o->repository->fetches.verifications);
        result = rmi_cached_file_verify(&o->repository->downloader.cache, cached, UINT64_MAX, replaceable);
    }
    if (result == RM_OK)
        rmi_cached_file_touch(cached);
    if (result == RM_OK && large)
        remember_as_good(o, cached);
    return result;
}

static rm_result open_copy(const opening *o, bool replaceable, rm_file_info *info, void **file)
{
    rmi_repository *repository = o->repository;
    const rmi_survey *survey = &o->survey;
    open_file *opened = RMI_NEW(rmi_repository_allocator(repository), open_file);
    if (!opened)
        return RM_ERR_NO_MEMORY;
    rm_result result =
        rmi_cached_file_open(&repository->downloader.cache, &survey->key, &survey->record, &opened->cached);
    if (result == RM_OK) {
        result = verify(o, &opened->cached, replaceable);
        if (result == RM_OK && !survey->listed && survey->record.url[0])
            result = remember_own_url_copy(o);
        if (result != RM_OK)
            rmi_file_close(opened->cached.file);
    }
    if (result != RM_OK) {
        RMI_DELETE(rmi_repository_allocator(repository), opened);
        return result;
    }
    rmi_lock(&repository->lock);
    rmi_hold_begin(&repository->holds, &opened->hold, rmi_disk_cache_name_id(&survey->key));
    rmi_unlock(&repository->lock);
    info->path = opened->cached.path;
    *file = opened;
    return RM_OK;
}

/* ---- Opening ---- */

static rm_result open_or_fetch(opening *o, rm_file_info *info, void **file)
{
    rmi_repository *repository = o->repository;
    rmi_survey *survey = &o->survey;
    rmi_survey_cache(repository, o->request->urls, survey);
    describe(survey, info);
    if (survey->unreadable && (o->outcome.downloaded || (repository->offline && rm_last_result() == RM_ERR_IO)))
        return rm_fail(RM_ERR_IO, "its cached copy cannot be read: %s", rm_last_message());
    if ((!o->fetched || !survey->has_copy) && !can_answer_locally(o))
        return ask_server(o);
    if (!survey->has_copy)
        return survey->listed || o->request->urls ? ask_server(o) : RM_ERR_NOT_FOUND;

    /* If a file is damaged right after it was downloaded, the disk is at fault, and another download would not help. */
    bool replaceable = !o->outcome.downloaded && !repository->offline;
    rm_result result = open_copy(o, replaceable, info, file);
    if (result != RM_ERR_NOT_FOUND && (result != RM_ERR_CORRUPT || !replaceable))
        return result;
    if (result == RM_ERR_CORRUPT)
        rm_log(repository->rm, RM_LOG_WARNING, "fetching \"%s\" again: %s", o->request->name, rm_last_message());
    survey->has_copy = false;
    return ask_server(o);
}

/* An open that returns RM_PENDING wakes the driver by itself. After any other, and after a cancel, this does. */
static void wake_if_needed(rmi_repository *repository, bool forgot_fetch)
{
    rmi_lock(&repository->lock);
    bool needed = forgot_fetch || rmi_index_check_awaited(repository) || repository->holds.spared_ended;
    rmi_unlock(&repository->lock);
    if (needed)
        rmi_repository_wake(repository);
}

static rm_result open_name(const rm_file_request *request, rm_file_info *info, void **file, void *user)
{
    rmi_repository *repository = user;
    opening o; /* large, and on the path of every miss, so it is not zeroed */
    o.repository = repository;
    o.request = request;
    o.id = rm_hash_name(request->name);
    o.outcome = (rmi_fetch_outcome){.result = RM_OK};
    rm_result result = o.id ? rmi_survey_index(repository, request->name, &o.survey) : RM_ERR_NOT_FOUND;
    if (result != RM_OK)
        return result;
    describe(&o.survey, info);

    /* Taking a fetch's outcome ends the fetch's hold, so this one takes over until the file is open. */
    rmi_hold hold = {0};
    bool needs_hold = !rmi_survey_rules_out(&o.survey, request->urls);
    if (needs_hold)
        o.survey.key = rmi_disk_cache_key_of(&repository->downloader.cache, o.survey.path, "");
    rmi_lock(&repository->lock);
    if (needs_hold)
        rmi_hold_begin(&repository->holds, &hold, rmi_disk_cache_name_id(&o.survey.key));
    o.fetched = rmi_fetch_take_outcome(&repository->fetches, request, o.id, &o.outcome);
    rmi_unlock(&repository->lock);

    result = o.outcome.result == RM_OK ? open_or_fetch(&o, info, file) : o.outcome.result;
    if (needs_hold) {
        rmi_lock(&repository->lock);
        rmi_hold_end(&repository->holds, &hold);
        rmi_unlock(&repository->lock);
    }
    if (result != RM_PENDING)
        wake_if_needed(repository, o.fetched);
    return result;
}

static void cancel_fetch(const char *name, void *user)
{
    rmi_repository *repository = user;
    rm_id id = rm_hash_name(name);
    rmi_lock(&repository->lock);
    bool found = rmi_map_get(&repository->fetches.by_id, id) != NULL;
    rmi_fetch_cancel(&repository->fetches, name, id);
    rmi_unlock(&repository->lock);
    wake_if_needed(repository, found);
}

static rm_result read_file(void *file, uint64_t offset, void *buffer, size_t size, void *user)
{
    (void)user;
    return rmi_file_read(((open_file *)file)->cached.file, offset, buffer, size);
}

static void close_file(void *file, void *user)
{
    rmi_repository *repository = user;
    open_file *opened = file;
    rmi_file_close(opened->cached.file);
    rmi_lock(&repository->lock);
    rmi_hold_end(&repository->holds, &opened->hold);
    rmi_unlock(&repository->lock);
    RMI_DELETE(rmi_repository_allocator(repository), opened);
}

void rmi_repository_describe_files(rm_source_desc *source)
{
    source->find = find_file;
    source->open = open_name;
    source->read = read_file;
    source->close = close_file;
    source->cancel = cancel_fetch;
}
