/* A download's attempts: sending each request, and deciding what its outcome leads to. */
#include "sources/repository/download/download.h"

#include "base/assert.h"
#include "base/map.h"
#include "base/os/thread.h"
#include "sources/repository/download/body.h"
#include "sources/repository/download/places.h"

#include <stdio.h>
#include <string.h>

#define MAX_REDIRECTS 8
#define USEFUL_BYTES 16384 /* an attempt that is cut off after this much has still made progress */
#define LONGEST_RETRY_AFTER_S (24 * 3600)

/* ---- Ending an attempt ---- */

/* Ends the attempt, which failed with the last error. Returns RM_PENDING, so that the download goes on, unless the
 * fault is this machine's. The functions below also say what becomes of the place. */
static rm_result end_attempt(rmi_download *download, rm_result result)
{
    download->attempt.phase = RMI_ATTEMPT_NONE;
    if (result == RM_ERR_IO || result == RM_ERR_NO_MEMORY) {
        rmi_body_discard(download);
        return result;
    }
    rmi_place_note_failure(download, download->attempt.place, result);
    return RM_PENDING;
}

static rm_result give_up_place(rmi_download *download, rm_result result)
{
    download->attempt.place->given_up = true;
    return end_attempt(download, result);
}

static rm_result try_next_route(rmi_download *download, rm_result result)
{
    rm_result next = end_attempt(download, result);
    rmi_place_next_route(download->attempt.place, result);
    return next;
}

static uint64_t backoff_us(const rmi_download *download)
{
    uint32_t failures = download->attempt.place->failures;
    uint64_t pause = (uint64_t)download->downloader->servers.retry_ms * 1000 << (failures < 16 ? failures : 16);
    /* Jitter, so that players whom a game server sent here together do not all come back together. */
    pause += rmi_mix(rmi_now_us()) % (pause / 4 + 1);
    return pause < RMI_LONGEST_PAUSE_US ? pause : RMI_LONGEST_PAUSE_US;
}

/* An excused failure does not use up one of the place's attempts. */
static rm_result retry_later(rmi_download *download, rm_result result, bool excused)
{
    const rmi_download_attempt *attempt = &download->attempt;
    const rmi_download_body *body = &download->body;
    rmi_place *place = attempt->place;
    bool gained = attempt->offset > 0 && body->has_part && body->part.size == download->furthest &&
                  body->part.size >= attempt->offset + USEFUL_BYTES;
    place->not_before_us = rmi_now_us() + backoff_us(download);
    place->completed_before = download->downloader->completed;
    if (!gained && !excused)
        place->failures++;
    place->given_up = place->failures >= download->downloader->servers.attempts;
    return end_attempt(download, result);
}

/* The server sent a 200 or a 206, but the body is no good. */
static rm_result reject_body(rmi_download *download, rm_result result)
{
    const rmi_download_attempt *attempt = &download->attempt;
    rmi_place *place = attempt->place;
    if (result == RM_ERR_NETWORK) /* it was cut off, or it is a web page */
        return attempt->receiving || attempt->request.response.status == 206 ? retry_later(download, result, false)
                                                                             : give_up_place(download, result);
    rmi_body_discard(download);
    if (attempt->offset > 0) /* the damage may lie in what was there before */
        return retry_later(download, result, false);
    if (result != RM_ERR_CORRUPT || !download->listed)
        return give_up_place(download, result);
    if (!attempt->request.response.coding[0] || place->tried_other_coding)
        return try_next_route(download, result);
    /* The Content-Encoding may describe the file itself rather than its transport, or the other way round. */
    place->keep_coding = !place->keep_coding;
    place->tried_other_coding = true;
    return end_attempt(download, result);
}

/* ---- Failures that may be the whole server's ---- */

/* Call it after the attempt has ended, while its failure is still the last error. */
static void blame_server(rmi_download *download, uint64_t pause_us)
{
    const rmi_download_attempt *attempt = &download->attempt;
    rmi_server_failure failure = {.started_us = attempt->started_us,
                                  .now_us = rmi_now_us(),
                                  .pause_us = pause_us,
                                  .timed_out = attempt->request.state == RMI_REQUEST_TIMED_OUT,
                                  .last_attempt = attempt->place->given_up,
                                  .reason = rm_last_message()};
    rmi_servers_note_failure(&download->downloader->servers, rmi_server_id(&attempt->url), &failure);
}

static void credit_server(rmi_download *download)
{
    rmi_servers_note_answer(&download->downloader->servers, rmi_server_id(&download->attempt.url));
}

static bool is_server_trouble(const rmi_response *response)
{
    int status = response->status;
    bool asks_for_pause = status >= 400 && status != 404 && status != 410 && response->retry_after_s > 0;
    return asks_for_pause || status == 408 || status == 429 || status >= 500;
}

static rm_result take_server_trouble(rmi_download *download)
{
    const rmi_response *response = &download->attempt.request.response;
    uint64_t asked_s = response->retry_after_s;
    uint64_t pause_us = (asked_s < LONGEST_RETRY_AFTER_S ? asked_s : LONGEST_RETRY_AFTER_S) * 1000000;
    if (asked_s > 0)
        rm_fail(RM_ERR_NETWORK, "the server answered %d, and asks for a pause of %llu s", response->status,
                (unsigned long long)asked_s);
    else
        rm_fail(RM_ERR_NETWORK, "the server answered %d", response->status);
    if (pause_us == 0 && response->status == 429)
        pause_us = backoff_us(download);
    /* A rate limit that has let other files through will let this one through too. */
    bool excused = pause_us > 0 && download->downloader->completed != download->attempt.place->completed_before;
    rm_result result = retry_later(download, RM_ERR_NETWORK, excused);
    download->attempt.place->given_up |= pause_us > RMI_LONGEST_PAUSE_US;
    blame_server(download, pause_us);
    return result;
}

static rm_result take_broken_request(rmi_download *download)
{
    const rmi_request *request = &download->attempt.request;
    rm_fail(RM_ERR_NETWORK, "%s", request->error);
    rm_result result = request->state == RMI_REQUEST_UNTRUSTED ? give_up_place(download, RM_ERR_NETWORK)
                                                               : retry_later(download, RM_ERR_NETWORK, false);
    if (request->received < USEFUL_BYTES)
        blame_server(download, 0);
    else
        credit_server(download);
    return result;
}

/* ---- Asking ---- */

/* Validators mean something only to the server that issued them. */
static bool is_origin_of_copy(const rmi_download *download, const rmi_place *place)
{
    return download->has_copy && strcmp(download->record.url, place->own ? place->base : "") == 0;
}

static rm_result send_request(rmi_download *download)
{
    rmi_download_attempt *attempt = &download->attempt;
    bool resuming = attempt->offset > 0;
    attempt->phase = RMI_ATTEMPT_REQUESTING;
    attempt->conditional = !resuming && is_origin_of_copy(download, attempt->place);
    attempt->started_us = rmi_now_us();
    attempt->progress_bytes = 0;
    rmi_request_desc request = {
        .url = attempt->url.text,
        .offset = attempt->offset,
        .if_range = resuming && !download->listed ? download->body.validators.etag : NULL,
        .unless = attempt->conditional ? &download->record.validators : NULL,
        .freshness = download->desc.first_try != RM_OK ? RMI_FRESHNESS_FROM_ORIGIN
                     : download->desc.is_index         ? RMI_FRESHNESS_REVALIDATED
                                                       : RMI_FRESHNESS_ANY,
        .compress = download->desc.is_index,
        .keep_coding = attempt->place->keep_coding,
        .receive = rmi_body_receive,
        .context = download,
    };
    rm_result result = rmi_request_start(&download->downloader->http, &attempt->request, &request);
    return result == RM_OK ? RM_PENDING : give_up_place(download, result);
}

/* Sends the request for attempt.url, unless its server is paused or down, or a part has to be hashed first. */
static rm_result prepare_request(rmi_download *download)
{
    rmi_download_attempt *attempt = &download->attempt;
    rmi_place *place = attempt->place;
    attempt->phase = RMI_ATTEMPT_PREPARING;
    rm_result result = rmi_servers_admit(&download->downloader->servers, rmi_server_id(&attempt->url),
                                         download->desc.asked_us, rmi_now_us(), &place->not_before_us);
    if (result != RM_OK) {
        attempt->phase = RMI_ATTEMPT_NONE;
        place->given_up = result != RM_PENDING;
        if (place->failures == 0) /* else its own last failure is the better reason */
            rmi_place_note_failure(download, place, RM_ERR_NETWORK);
        return RM_PENDING;
    }
    result = rmi_body_prepare(download);
    if (result == RM_OK)
        return send_request(download);
    return result == RM_PENDING ? RM_PENDING : give_up_place(download, result);
}

static rm_result begin_attempt(rmi_download *download, rmi_place *place)
{
    RMI_ASSERT(download->attempt.phase == RMI_ATTEMPT_NONE && !download->attempt.request.easy);
    memset(&download->attempt, 0, sizeof download->attempt);
    download->attempt.place = place;
    rm_result result = rmi_place_url(download, place, &download->attempt.url);
    return result == RM_OK ? prepare_request(download) : give_up_place(download, result);
}

/* ---- Answers ---- */

static rm_result follow_redirect(rmi_download *download)
{
    rmi_download_attempt *attempt = &download->attempt;
    bool was_secure = attempt->url.secure;
    rm_result result = ++attempt->redirects > MAX_REDIRECTS
                           ? rm_fail(RM_ERR_NETWORK, "it redirects more than %d times", MAX_REDIRECTS)
                           : rmi_url_parse(&attempt->url, attempt->request.response.location, attempt->url.text);
    if (result == RM_OK && was_secure && !attempt->url.secure)
        result = rm_fail(RM_ERR_NETWORK, "it redirects from https to http");
    if (result == RM_OK)
        result = rmi_check_redirect(download->downloader, &attempt->url);
    return result == RM_OK ? prepare_request(download) : give_up_place(download, result);
}

static rm_result take_refusal(rmi_download *download)
{
    int status = download->attempt.request.response.status;
    /* A site need not have an index, and object stores answer 403 for what they don't have. Nor need it have copies by
     * hash, or accept a query, so any refusal of those leads on to the next route. */
    bool absent = status == 404 || status == 410 || (status == 403 && download->desc.is_index) ||
                  *download->attempt.place->route != RMI_ROUTE_NAME;
    rm_result result = rm_fail(absent ? RM_ERR_NOT_FOUND : RM_ERR_NETWORK, "the server answered %d", status);
    if (status != 416)
        return absent ? try_next_route(download, result) : give_up_place(download, result);
    rmi_body_discard(download); /* the range that was asked for does not exist */
    return retry_later(download, result, false);
}

static rm_result finish_body(rmi_download *download)
{
    download->attempt.phase = RMI_ATTEMPT_ACCEPTING;
    rm_result result = rmi_body_finish(download);
    return result == RM_OK || result == RM_PENDING ? result : reject_body(download, result);
}

static rm_result take_answer(rmi_download *download)
{
    const rmi_response *response = &download->attempt.request.response;
    int status = response->status;
    if (status > 300 && status <= 308 && status != 304 && response->location[0])
        return follow_redirect(download);
    if (rmi_response_has_file(response))
        return finish_body(download);
    if (status != 304 || !download->attempt.conditional)
        return take_refusal(download);
    download->record.checked_ms = (uint64_t)rmi_wall_ms();
    /* If this fails, the copy is merely revalidated again sooner. */
    (void)rmi_disk_cache_write_record(&download->downloader->cache, &download->desc.copy_key, &download->record);
    return RM_OK;
}

static rm_result check_request(rmi_download *download)
{
    rmi_download_attempt *attempt = &download->attempt;
    rmi_request *request = &attempt->request;
    rmi_request_state state = rmi_request_check(&download->downloader->http, request);
    if (state == RMI_REQUEST_RUNNING) {
        if (request->progress_bytes != attempt->progress_bytes)
            rmi_servers_note_progress(&download->downloader->servers, rmi_server_id(&attempt->url),
                                      attempt->started_us);
        attempt->progress_bytes = request->progress_bytes;
        return RM_PENDING;
    }
    rmi_request_end(&download->downloader->http, request);
    if (state != RMI_REQUEST_COMPLETE && state != RMI_REQUEST_UNDECODABLE && attempt->refusal == RM_OK)
        return take_broken_request(download);
    if (is_server_trouble(&request->response))
        return take_server_trouble(download);
    credit_server(download);
    if (attempt->refusal != RM_OK)
        return reject_body(download, rm_fail(attempt->refusal, "%s", attempt->reason));
    if (state == RMI_REQUEST_UNDECODABLE)
        return reject_body(download, rm_fail(RM_ERR_CORRUPT, "its \"Content-Encoding: %s\" cannot be decoded: %s",
                                             request->response.coding, request->error));
    return take_answer(download);
}

/* ---- The download ---- */

rmi_download *rmi_download_start(rmi_downloader *downloader, const rmi_download_desc *desc)
{
    RMI_ASSERT(!desc->sha256 || !desc->copy);
    rmi_download *download = RMI_NEW(&downloader->allocator, rmi_download);
    if (!download)
        return NULL;
    download->downloader = downloader;
    download->desc = *desc;
    download->started_us = downloader->http.clock_us;
    (void)snprintf(download->name, sizeof download->name, "%s", desc->name);

    rmi_download_record *record = &download->record;
    download->has_copy = desc->copy != NULL;
    download->listed = desc->sha256 != NULL;
    if (desc->copy)
        *record = *desc->copy;
    if (desc->sha256) {
        memcpy(record->sha256, desc->sha256, sizeof record->sha256);
        download->total = record->size = desc->size;
        (void)snprintf(download->by_hash_path, sizeof download->by_hash_path, "%s", desc->by_hash_path);
    }
    memcpy(record->site, downloader->cache.site, sizeof record->site);
    (void)snprintf(record->name, sizeof record->name, "%s", desc->is_index ? "" : desc->name);
    download->key = rmi_disk_cache_key_of(&downloader->cache, record->name, "");

    if (rmi_places_add(download, desc->urls))
        return download;
    rmi_download_free(download);
    return NULL;
}

static bool is_believed_absent(const rmi_download *download)
{
    for (size_t i = 0; i < download->places.count && download->desc.may_be_absent; i++)
        if (download->places.items[i].result == RM_ERR_NOT_FOUND)
            return true;
    return false;
}

static rm_result continue_attempt(rmi_download *download)
{
    switch (download->attempt.phase) {
    case RMI_ATTEMPT_PREPARING:
        return prepare_request(download);
    case RMI_ATTEMPT_REQUESTING:
        return check_request(download);
    case RMI_ATTEMPT_ACCEPTING:
        return finish_body(download);
    default:
        return RM_PENDING;
    }
}

rm_result rmi_download_step(rmi_download *download)
{
    rm_result result = continue_attempt(download);
    /* Each round sends a request, gives a place up, or moves its time into the future. */
    while (result == RM_PENDING && download->attempt.phase == RMI_ATTEMPT_NONE) {
        rmi_place *place = rmi_places_next(download);
        if ((!place || place->result != RM_OK) && is_believed_absent(download))
            return RM_ERR_NOT_FOUND;
        if (!place)
            return rmi_places_fail(download);
        if (place->not_before_us > rmi_now_us())
            break;
        result = begin_attempt(download, place);
    }
    if (result == RM_OK) {
        download->downloader->completed++;
        if (!download->attempt.place->own)
            download->downloader->preferred = download->attempt.place->site;
    }
    return result;
}

bool rmi_download_busy(const rmi_download *download)
{
    return download->attempt.phase == RMI_ATTEMPT_PREPARING || download->attempt.phase == RMI_ATTEMPT_ACCEPTING;
}

uint64_t rmi_download_paused_until(const rmi_download *download)
{
    const rmi_place *place = download->attempt.phase == RMI_ATTEMPT_NONE ? rmi_places_next(download) : NULL;
    return place ? place->not_before_us : 0;
}

void rmi_download_free(rmi_download *download)
{
    if (!download)
        return;
    rmi_request_end(&download->downloader->http, &download->attempt.request);
    rmi_body_close(download);
    rmi_places_free(download);
    RMI_DELETE(&download->downloader->allocator, download);
}
