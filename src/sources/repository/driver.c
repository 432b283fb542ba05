/* Running the driver: which thread takes a turn, when the next is due, and what is reported to the manager. */
#include "sources/repository/driver.h"

#include "sources/repository/fetch_run.h"
#include "sources/repository/index_check.h"
#include "sources/repository/upkeep.h"

#define LOOK_AGAIN_US 250000u  /* between turns while waiting for something that cannot wake the driver */
#define LONGEST_WAIT_US 20000u /* rm_destroy cannot interrupt a wait for the network, so each is kept short */
#define REPORTS_PER_POLL 128
#define REFRESH_LOOP_US 10000000u /* the longest gap between two refreshes that count as one loop */

/* ---- When the next turn is needed ---- */

static uint64_t earlier(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Whether a turn would have work that does not wait for the network. Needs the lock. */
static bool has_work(rmi_repository *repository)
{
    const rmi_download *index = repository->index.download;
    return rmi_fetches_ready(repository) || (index ? rmi_download_busy(index) : rmi_index_check_awaited(repository));
}

/* The time of the next turn, if no request is under way. Needs the lock. */
static uint64_t next_timer_us(rmi_repository *repository, uint64_t now_us)
{
    const rmi_download *index = repository->index.download;
    uint64_t next_us = rmi_fetches_expire(&repository->fetches, now_us);
    if (index)
        next_us = earlier(next_us, rmi_download_paused_until(index));
    else if (repository->watch && !repository->offline)
        next_us = earlier(next_us, repository->index.checked_us + repository->revalidate_us);
    for (size_t i = 0; i < repository->running.count; i++)
        next_us = earlier(next_us, rmi_download_paused_until(repository->running.items[i]->download));
    /* patience_ms may expire while downloads are paused. And a source's close may not wake the driver, so it has to
     * look for itself whether a file that a trim spared has been closed. */
    if (index || repository->running.count > 0 || repository->holds.spared > 0 || repository->holds.spared_ended)
        next_us = earlier(next_us, now_us + LOOK_AGAIN_US);
    return next_us;
}

static uint32_t time_to_next_turn(rmi_repository *repository)
{
    uint64_t now_us = rmi_now_us();
    rmi_lock(&repository->lock);
    uint64_t next_us = next_timer_us(repository, now_us);
    bool busy = has_work(repository) || repository->downloader.http.active > 0;
    rmi_unlock(&repository->lock);
    if (busy || next_us <= now_us)
        return 0;
    return next_us == RMI_NO_DEADLINE ? RM_FOREVER : (uint32_t)earlier(next_us - now_us, RM_FOREVER - 1);
}

/* ---- Turns ---- */

static void step_downloads(rmi_repository *repository)
{
    rmi_index_check_step(repository);
    rmi_fetches_step(repository);
}

/* Returns the microseconds until the next turn is needed. */
static uint32_t take_turn(rmi_repository *repository, uint32_t wait_us)
{
    step_downloads(repository);
    rmi_fetches_verify_step(repository);
    rmi_lock(&repository->lock);
    bool has_news = repository->fetches.arrived.first || repository->index.report_due;
    if (has_news || has_work(repository) || repository->upkeep.trim.phase != RMI_TRIM_IDLE)
        wait_us = 0;
    rmi_unlock(&repository->lock);
    if (repository->downloader.http.active > 0) {
        rmi_http_run(&repository->downloader.http, wait_us < LONGEST_WAIT_US ? wait_us : LONGEST_WAIT_US);
        step_downloads(repository);
    }
    bool trimming = rmi_upkeep_step(repository);
    uint32_t idle_us = time_to_next_turn(repository);
    return trimming ? 0 : idle_us;
}

/* False if another thread is the driver. */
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
    rmi_condition_broadcast(&repository->driver_left);
    rmi_unlock(&repository->lock);
}

/* ---- Polling ---- */

static void report_bytes(const rm_source_poll *poll, const rmi_fetch *fetch, uint64_t total)
{
    rm_change change = {.kind = RM_CHANGE_PROGRESS, .name = fetch->name, .done = fetch->reported_bytes, .total = total};
    poll->report(&change, poll->context);
}

static void report_progress(const rmi_repository *repository, const rm_source_poll *poll)
{
    for (size_t i = 0; i < repository->running.count; i++) {
        rmi_fetch *fetch = repository->running.items[i];
        const rmi_download *download = fetch->download;
        if (download->furthest <= fetch->reported_bytes)
            continue;
        fetch->reported_bytes = download->furthest;
        report_bytes(poll, fetch, download->total >= download->furthest ? download->total : 0);
    }
}

/* True if there was a new index to report. */
static bool report_index(rmi_repository *repository, const rm_source_poll *poll)
{
    rmi_lock(&repository->lock);
    bool due = repository->index.report_due;
    repository->index.report_due = false;
    rmi_unlock(&repository->lock);
    if (due)
        poll->report(&(rm_change){.kind = RM_CHANGE_ANY}, poll->context);
    return due;
}

/* True if more may be left to report. */
static bool report_arrivals(rmi_repository *repository, const rm_source_poll *poll)
{
    for (int i = 0; i < REPORTS_PER_POLL; i++) {
        rmi_lock(&repository->lock);
        rmi_fetch *fetch = rmi_fetch_pop(&repository->fetches.arrived);
        rmi_unlock(&repository->lock);
        if (!fetch)
            return false;
        if (fetch->outcome.downloaded)
            report_bytes(poll, fetch, fetch->reported_bytes);
        poll->report(&(rm_change){.kind = RM_CHANGE_ARRIVED, .name = fetch->name}, poll->context);
        rmi_lock(&repository->lock);
        rmi_fetch_release(&repository->fetches, fetch);
        rmi_unlock(&repository->lock);
    }
    return true;
}

uint32_t rmi_repository_poll(const rm_source_poll *poll, void *repository)
{
    uint32_t next_us = 1000; /* if a refresh is driving */
    if (begin_driving(repository)) {
        next_us = take_turn(repository, poll->wait_us);
        report_progress(repository, poll);
        end_driving(repository);
    }
    bool new_index = report_index(repository, poll);
    return report_arrivals(repository, poll) || new_index ? 0 : next_us;
}

/* ---- Refreshing ---- */

/* The value of index.answered that a refresh waits for. Needs the lock. */
static uint64_t take_ticket(rmi_repository *repository, uint32_t timeout_us, uint64_t now_us)
{
    rmi_index_check *check = &repository->index;
    /* A loop of short refreshes waits for one request. With a new one each time, it would never see a slow answer. */
    if (check->timed_out.ticket != 0 && timeout_us <= check->timed_out.timeout_us &&
        now_us <= check->timed_out.at_us + REFRESH_LOOP_US)
        return check->timed_out.ticket;
    repository->refreshed_ms = (uint64_t)rmi_wall_ms();
    repository->silent_until_us = 0;
    /* A check that is already under way may have begun before the site changed, so it does not count. */
    return check->refresh_ticket = ++check->asked;
}

rm_result rmi_repository_refresh(rmi_repository *repository, uint32_t timeout_us)
{
    rmi_index_check *check = &repository->index;
    uint64_t now_us = rmi_now_us();
    uint64_t deadline_us = timeout_us == RM_FOREVER ? RMI_NO_DEADLINE : now_us + timeout_us;
    rmi_lock(&repository->lock);
    uint64_t ticket = take_ticket(repository, timeout_us, now_us);
    for (; check->answered < ticket && now_us < deadline_us; now_us = rmi_now_us()) {
        uint32_t slice_us = (uint32_t)earlier(deadline_us - now_us, LONGEST_WAIT_US);
        rmi_unlock(&repository->lock);
        bool idle = true;
        if (begin_driving(repository)) {
            idle = take_turn(repository, slice_us) > 0;
            end_driving(repository);
        }
        rmi_lock(&repository->lock);
        if (idle && check->answered < ticket)
            rmi_condition_wait(&repository->driver_left, &repository->lock, now_us + slice_us);
    }
    rm_result result = check->result;
    check->timed_out.ticket = check->answered < ticket ? ticket : 0;
    check->timed_out.timeout_us = timeout_us;
    check->timed_out.at_us = now_us;
    if (check->answered < ticket)
        result = rm_fail(RM_ERR_TIMEOUT, "%s has not sent its index yet", repository->downloader.cache.site);
    else if (result != RM_OK)
        rm_fail(result, "%s", check->message);
    rmi_unlock(&repository->lock);
    return result;
}
