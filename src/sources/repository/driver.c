/* The driver's turns: who takes them and when, and the reports of what has arrived. */
#include "sources/repository/repository.h"

#include "base/lines.h"

#include <string.h>

#define BUSY_US 250000u        /* between turns while downloads pause, since patience may run out */
#define LONGEST_WAIT_US 20000u /* nothing can cut a wait short for rm_destroy */

/* ---- The cache's size ---- */

/* Under the lock. */
static bool spare_if_held(rmi_repository *repository, uint64_t id)
{
    RMI_EACH (link, &repository->holds) {
        rmi_disk_cache_hold *hold = RMI_ITEM(link, rmi_disk_cache_hold, link);
        if (hold->id == id) {
            hold->spared = true;
            return true;
        }
    }
    return false;
}

/* Under the lock. */
static bool any_spared(rmi_repository *repository)
{
    RMI_EACH (link, &repository->holds) {
        if (RMI_ITEM(link, rmi_disk_cache_hold, link)->spared)
            return true;
    }
    return false;
}

static bool is_needed(const rmi_disk_cache_key *key, void *context)
{
    rmi_repository *repository = context;
    uint64_t id = rmi_hex_prefix(key->hex);
    rmi_lock(&repository->lock);
    bool needed = rmi_map_get(&repository->fetches, id) != NULL || spare_if_held(repository, id);
    rmi_unlock(&repository->lock);
    return needed || strcmp(key->hex, rmi_disk_cache_key_of(&repository->downloader.cache, "").hex) == 0;
}

static void trim_if_due(rmi_repository *repository)
{
    const rmi_disk_cache *cache = &repository->downloader.cache;
    rmi_lock(&repository->lock);
    bool due = !repository->trimmed || (repository->trim_wanted && repository->cache_bytes > cache->max_bytes);
    repository->trim_wanted = false;
    rmi_unlock(&repository->lock);
    if (!due)
        return;
    repository->trimmed = true;
    if (rmi_disk_cache_trim(cache, rmi_repository_allocator(repository), is_needed, repository,
                            &repository->cache_bytes) != RM_OK)
        rm_log(repository->rm, RM_LOG_WARNING, "the download cache could not be trimmed: %s", rm_last_message());
}

/* ---- Turns ---- */

/* Under the lock. An idle repository sleeps until it is woken or, if it is watched, until its index is due. */
static uint32_t idle_time_us(const rmi_repository *repository, uint64_t now)
{
    if (!repository->watch || repository->offline)
        return RM_FOREVER;
    uint64_t due = repository->index_checked_us + repository->revalidate_us;
    return due <= now ? 0 : due - now < RM_FOREVER ? (uint32_t)(due - now) : RM_FOREVER - 1;
}

/* How soon the driver is needed again. */
static uint32_t next_turn_us(rmi_repository *repository)
{
    uint64_t now = rmi_now_us(), next = now + BUSY_US;
    rmi_lock(&repository->lock);
    bool ready =
        rmi_ready_queue(repository) || (rmi_repository_index_awaited(repository) && !repository->index_download);
    bool queued = repository->checks.first || repository->queue.first;
    uint32_t idle_us = idle_time_us(repository, now);
    /* A source's close may not wake the driver, so it keeps looking while a sweep waits for one. */
    if (idle_us > BUSY_US && (repository->trim_wanted || any_spared(repository)))
        idle_us = BUSY_US;
    rmi_unlock(&repository->lock);
    if (ready || repository->downloader.http.active > 0)
        return 0;
    if (!queued && repository->running.count == 0 && !repository->index_download)
        return idle_us;
    for (size_t i = 0; i <= repository->running.count; i++) {
        const rmi_download *download =
            i < repository->running.count ? repository->running.items[i]->download : repository->index_download;
        if (download && rmi_download_paused_until(download) < next)
            next = rmi_download_paused_until(download);
    }
    return next > now ? (uint32_t)(next - now) : 0;
}

static uint32_t take_turn(rmi_repository *repository, uint32_t wait_us)
{
    rmi_fetches_step(repository);
    rmi_lock(&repository->lock);
    if (repository->arrived.first || repository->index_changed || rmi_ready_queue(repository))
        wait_us = 0;
    rmi_unlock(&repository->lock);
    rmi_http_run(&repository->downloader.http, wait_us < LONGEST_WAIT_US ? wait_us : LONGEST_WAIT_US);
    rmi_fetches_step(repository);
    trim_if_due(repository);
    return next_turn_us(repository);
}

static bool begin_driving(rmi_repository *repository)
{
    rmi_lock(&repository->lock);
    bool vacant = !repository->driving;
    repository->driving = true;
    rmi_unlock(&repository->lock);
    return vacant;
}

static void end_driving(rmi_repository *repository)
{
    rmi_lock(&repository->lock);
    repository->driving = false;
    rmi_condition_broadcast(&repository->changed);
    rmi_unlock(&repository->lock);
}

static void report_progress(const rmi_repository *repository, const rm_source_poll *poll)
{
    for (size_t i = 0; i < repository->running.count; i++) {
        rmi_fetch *fetch = repository->running.items[i];
        const rmi_download *download = fetch->download;
        if (download->furthest <= fetch->reported)
            continue;
        fetch->reported = download->furthest;
        uint64_t total = download->total >= download->furthest ? download->total : 0;
        poll->report(&(rm_change){RM_CHANGE_PROGRESS, fetch->name, download->furthest, total}, poll->context);
    }
}

/* True if the index has changed. */
static bool report_arrivals(rmi_repository *repository, const rm_source_poll *poll)
{
    rmi_lock(&repository->lock);
    rmi_heap arrived = repository->arrived;
    repository->arrived.first = NULL;
    bool index_changed = repository->index_changed;
    repository->index_changed = false;
    rmi_unlock(&repository->lock);

    if (index_changed)
        poll->report(&(rm_change){.kind = RM_CHANGE_ANY}, poll->context);
    for (rmi_fetch *fetch; (fetch = rmi_fetch_pop(&arrived)) != NULL;) {
        if (fetch->downloaded)
            poll->report(&(rm_change){RM_CHANGE_PROGRESS, fetch->name, fetch->reported, fetch->reported},
                         poll->context);
        poll->report(&(rm_change){.kind = RM_CHANGE_ARRIVED, .name = fetch->name}, poll->context);
        rmi_lock(&repository->lock);
        rmi_fetch_let_go(repository, fetch);
        rmi_unlock(&repository->lock);
    }
    return index_changed;
}

uint32_t rmi_repository_poll(const rm_source_poll *poll, void *user)
{
    rmi_repository *repository = user;
    uint32_t next_us = 1000; /* if a refresh is driving */
    if (begin_driving(repository)) {
        next_us = take_turn(repository, poll->wait_us);
        report_progress(repository, poll);
        end_driving(repository);
    }
    return report_arrivals(repository, poll) ? 0 : next_us;
}

static rm_result await_index(rmi_repository *repository, uint32_t timeout_us)
{
    uint64_t now = rmi_now_us();
    uint64_t deadline = timeout_us == RM_FOREVER ? RMI_NO_DEADLINE : now + timeout_us;
    rmi_lock(&repository->lock);
    repository->doubted_ms = (uint64_t)rmi_wall_ms();
    repository->silent_until_us = 0;
    /* A check that is under way may be older than what the caller knows, so it doesn't count. */
    uint64_t ticket = ++repository->index_asked;
    for (; repository->index_answered < ticket && now < deadline; now = rmi_now_us()) {
        uint32_t slice = deadline - now < LONGEST_WAIT_US ? (uint32_t)(deadline - now) : LONGEST_WAIT_US;
        rmi_unlock(&repository->lock);
        bool idle = true;
        if (begin_driving(repository)) {
            idle = take_turn(repository, slice) > 0;
            end_driving(repository);
        }
        rmi_lock(&repository->lock);
        if (idle && repository->index_answered < ticket)
            rmi_condition_wait(&repository->changed, &repository->lock, now + slice);
    }
    rm_result result = repository->index_result;
    if (repository->index_answered < ticket)
        result = rm_fail(RM_ERR_TIMEOUT, "%s has not sent its index yet", repository->downloader.cache.site);
    else if (result != RM_OK)
        rm_fail(result, "%s", repository->index_message);
    rmi_unlock(&repository->lock);
    return result;
}

rm_result rm_refresh_repository(rm_manager *rm, rm_mount mount, uint32_t timeout_us)
{
    rmi_repository *repository = rmi_repository_of(rm, mount);
    if (!repository)
        return rm_last_result();
    rm_result result = repository->offline
                           ? rm_fail(RM_ERR_NETWORK, "%s is mounted offline", repository->downloader.cache.site)
                           : await_index(repository, timeout_us);
    rmi_repository_wake(repository); /* to report a new index, or to carry on the check */
    rmi_repository_release(repository);
    return result;
}

void rmi_repository_stop(rmi_repository *repository)
{
    rmi_fetches_end(repository);
    rmi_download_free(repository->index_download);
    repository->trim_wanted = true;
    if (repository->trimmed)
        trim_if_due(repository);
}
