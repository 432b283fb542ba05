/* A download's attempts: which place is asked, when, and what each answer leads to. */
#include "sources/repository/download/download.h"

#include "base/error.h"
#include "base/map.h"
#include "base/os/thread.h"
#include "base/text.h"
#include "sources/repository/site_index.h"

#include <stdio.h>
#include <string.h>

#define MAX_REDIRECTS 8
#define MAX_OWN_URLS 8
#define LONGEST_PAUSE_US 60000000u
#define RESUMED_BYTES 16384 /* a resumed attempt that brings this much is no failure */
#define GIVEN_UP UINT32_MAX

/* ---- Places ---- */

static bool add_place(rmi_download *download, const char *start, size_t length, bool own, size_t site)
{
    const rm_allocator *allocator = &download->with->allocator;
    char given[RMI_SITE_SIZE], chars[RMI_URL_SIZE];
    rmi_download_place place = {.site = site};
    if (!rmi_copy_printable(given, sizeof given, start, length)) {
        place.failures = GIVEN_UP;
        place.result = RM_ERR_NETWORK;
        (void)snprintf(place.reason, sizeof place.reason, "a URL is too long, or has a control character");
    }
    rmi_text url = rmi_text_fixed(chars, sizeof chars);
    rmi_text_printf(&url, "%s", given);
    if (start[length - 1] == '/')
        rmi_url_append_name(&url, download->record.name[0] ? download->record.name : RMI_INDEX_NAME);

    if (!RMI_PUSH(allocator, &download->places, place))
        return false;
    rmi_download_place *added = &download->places.items[download->places.count - 1];
    added->url = rmi_copy_string(allocator, chars);
    added->given = own ? rmi_copy_string(allocator, given) : NULL;
    return added->url && (added->given || !own);
}

static bool add_places(rmi_download *download, const char *urls)
{
    const rmi_downloader *with = download->with;
    const char *url;
    size_t length;
    while (download->places.count < MAX_OWN_URLS && rmi_next_item(&urls, ";", &url, &length))
        if (!add_place(download, url, length, true, 0))
            return false;
    for (size_t i = 0; i < with->sites.count && !download->desc.only_urls; i++) {
        size_t site = (with->preferred + i) % with->sites.count;
        if (!add_place(download, with->sites.items[site], strlen(with->sites.items[site]), false, site))
            return false;
    }
    return true;
}

/* The first of those that can be asked soonest; NULL if all are given up. */
static rmi_download_place *next_place(const rmi_download *download)
{
    rmi_download_place *next = NULL;
    for (size_t i = 0; i < download->places.count; i++) {
        rmi_download_place *place = &download->places.items[i];
        if (place->failures < download->with->attempts && (!next || place->not_before_us < next->not_before_us))
            next = place;
    }
    return next;
}

static bool is_believed_absent(const rmi_download *download)
{
    for (size_t i = 0; i < download->places.count && download->desc.may_be_absent; i++)
        if (download->places.items[i].result == RM_ERR_NOT_FOUND)
            return true;
    return false;
}

/* It is "not found" only if every place said so. */
static rm_result fail_everywhere(const rmi_download *download)
{
    char message[RMI_MESSAGE_SIZE / 2] = "";
    rmi_text text = rmi_text_fixed(message, sizeof message);
    rm_result result = RM_ERR_NOT_FOUND;
    for (size_t i = 0; i < download->places.count; i++) {
        const rmi_download_place *place = &download->places.items[i];
        if (result == RM_ERR_NOT_FOUND)
            result = place->result;
        rmi_text_printf(&text, "%s%.300s: %s", i > 0 ? "; " : "", place->url, place->reason);
    }
    return rm_fail(result, "could not download %s", message);
}

/* ---- Ending an attempt ---- */

static uint64_t pause_after(const rmi_download *download, uint32_t failures)
{
    uint64_t pause = (uint64_t)download->with->retry_ms * 1000 << (failures < 16 ? failures : 16);
    /* Players whom one game server sent here at once should not all come back at once. */
    pause += rmi_mix(rmi_now_us()) % (pause / 4 + 1);
    return pause < LONGEST_PAUSE_US ? pause : LONGEST_PAUSE_US;
}

/* The attempt failed with the last error. Returns RM_PENDING unless the fault lies on this side. */
static rm_result end_attempt(rmi_download *download, rm_result result, bool may_pass)
{
    rmi_download_place *place = download->place;
    download->place = NULL;
    if (result == RM_ERR_IO || result == RM_ERR_NO_MEMORY) {
        rmi_body_discard(download);
        return result;
    }
    place->result = result == RM_ERR_ARGUMENT ? RM_ERR_NETWORK : result;
    (void)snprintf(place->reason, sizeof place->reason, "%s", rm_last_message());

    if (result != RM_ERR_NETWORK && (download->receiving || download->refusal != RM_OK)) {
        may_pass = download->offset > 0; /* the damage may lie in what was there before */
        rmi_body_discard(download);
    }
    uint64_t asked_us = download->request.response.retry_after_s * 1000000;
    if (!may_pass || download->request.response.retry_after_s > LONGEST_PAUSE_US / 1000000) {
        place->failures = GIVEN_UP;
        return RM_PENDING;
    }
    uint64_t pause = pause_after(download, place->failures);
    place->not_before_us = rmi_now_us() + (asked_us > pause ? asked_us : pause);
    bool gained = download->offset > 0 && download->has_part && download->part.size == download->furthest &&
                  download->part.size >= download->offset + RESUMED_BYTES;
    place->failures += gained ? 0 : 1;
    return RM_PENDING;
}

/* ---- Asking ---- */

static rm_result send_request(rmi_download *download)
{
    if (!rmi_url_allowed(&download->url, download->with->hosts)) {
        rm_fail(RM_ERR_NETWORK, "%s %s:%s, which is not among the repository's allowed_hosts",
                download->redirects ? "it redirects to" : "it is on", download->url.host, download->url.port);
        return end_attempt(download, RM_ERR_NETWORK, false);
    }
    rm_result result = rmi_body_prepare(download);
    if (result == RM_OK) {
        bool resuming = download->offset > 0;
        rmi_request_desc request = {
            .url = download->url.text,
            .offset = download->offset,
            .if_range = resuming && !download->promised ? download->part_validators.etag : NULL,
            .unless = download->conditional && !resuming ? &download->record.validators : NULL,
            .volatile_text = !download->record.name[0],
            .receive = rmi_body_receive,
            .context = download,
        };
        result = rmi_request_start(&download->with->http, &download->request, &request);
    }
    return result == RM_OK ? RM_PENDING : end_attempt(download, result, false);
}

static rm_result begin_attempt(rmi_download *download, rmi_download_place *place)
{
    download->place = place;
    download->redirects = 0;
    download->receiving = false;
    download->refusal = RM_OK;
    rm_result result = rmi_url_parse(&download->url, place->url, NULL);
    return result == RM_OK ? send_request(download) : end_attempt(download, result, false);
}

/* ---- Answers ---- */

static rm_result follow_redirect(rmi_download *download)
{
    bool was_secure = download->url.secure;
    rm_result result = ++download->redirects > MAX_REDIRECTS
                           ? rm_fail(RM_ERR_NETWORK, "it redirects more than %d times", MAX_REDIRECTS)
                           : rmi_url_parse(&download->url, download->request.response.location, download->url.text);
    if (result == RM_OK && was_secure && !download->url.secure)
        result = rm_fail(RM_ERR_NETWORK, "it redirects from https to http");
    return result == RM_OK ? send_request(download) : end_attempt(download, result, false);
}

static rm_result take_refusal(rmi_download *download)
{
    const rmi_response *response = &download->request.response;
    int status = response->status;
    /* Object stores answer 403 for what they don't have, and a site need not have an index. */
    if (status == 404 || status == 410 || (status == 403 && !download->record.name[0]))
        return end_attempt(download, rm_fail(RM_ERR_NOT_FOUND, "the server answered %d", status), false);
    if (status == 416)
        rmi_body_discard(download);
    if (response->retry_after_s > 0)
        rm_fail(RM_ERR_NETWORK, "the server answered %d, and asks for a pause of %llu s", status,
                (unsigned long long)response->retry_after_s);
    else
        rm_fail(RM_ERR_NETWORK, "the server answered %d", status);
    return end_attempt(download, RM_ERR_NETWORK, status == 408 || status == 416 || status == 429 || status >= 500);
}

static rm_result take_answer(rmi_download *download)
{
    const rmi_response *response = &download->request.response;
    int status = response->status;
    if (status == 304 && download->conditional) {
        download->record.checked_ms = (uint64_t)rmi_wall_ms();
        /* Without the new date, it is only asked about again sooner. */
        (void)rmi_disk_cache_write_record(&download->with->cache, &download->key, &download->record);
        return RM_OK;
    }
    if (status > 300 && status <= 308 && status != 304 && response->location[0])
        return follow_redirect(download);
    if (status != 200 && status != 206)
        return take_refusal(download);
    rm_result result = rmi_body_finish(download);
    return result == RM_OK ? RM_OK : end_attempt(download, result, result == RM_ERR_NETWORK);
}

static rm_result check_attempt(rmi_download *download)
{
    rmi_request_state state = rmi_request_check(&download->with->http, &download->request);
    if (state == RMI_REQUEST_RUNNING)
        return RM_PENDING;
    rmi_request_end(&download->with->http, &download->request);
    if (download->refusal != RM_OK)
        return end_attempt(download, rm_fail(download->refusal, "%s", download->reason),
                           download->refusal == RM_ERR_NETWORK);
    if (state != RMI_REQUEST_COMPLETE)
        return end_attempt(download, rm_fail(RM_ERR_NETWORK, "%s", download->request.error),
                           state == RMI_REQUEST_BROKEN);
    rm_result result = take_answer(download);
    if (result == RM_OK && !download->place->given)
        download->with->preferred = download->place->site;
    return result;
}

/* ---- The download ---- */

rmi_download *rmi_download_start(rmi_downloader *with, const rmi_download_desc *desc)
{
    rmi_download *download = RMI_NEW(&with->allocator, rmi_download);
    if (!download)
        return NULL;
    download->with = with;
    download->desc = *desc;
    download->key = rmi_disk_cache_key_of(&with->cache, desc->name);
    download->started_us = with->http.clock_us;

    rmi_download_record *record = &download->record;
    download->conditional = desc->copy != NULL;
    download->promised = desc->sha256 != NULL;
    if (desc->copy)
        *record = *desc->copy;
    if (desc->sha256) {
        memcpy(record->sha256, desc->sha256, sizeof record->sha256);
        download->total = record->size = desc->size;
    }
    memcpy(record->site, with->cache.site, sizeof record->site);
    (void)snprintf(record->name, sizeof record->name, "%s", desc->name);

    if (add_places(download, desc->urls))
        return download;
    rmi_download_free(download);
    return NULL;
}

rm_result rmi_download_step(rmi_download *download)
{
    rm_result result = download->place ? check_attempt(download) : RM_PENDING;
    while (result == RM_PENDING && !download->place) {
        rmi_download_place *place = next_place(download);
        if ((!place || place->result != RM_OK) && is_believed_absent(download))
            return RM_ERR_NOT_FOUND;
        if (!place)
            return fail_everywhere(download);
        if (place->not_before_us > rmi_now_us())
            break;
        result = begin_attempt(download, place);
    }
    return result;
}

uint64_t rmi_download_paused_until(const rmi_download *download)
{
    const rmi_download_place *place = download->place ? NULL : next_place(download);
    return place ? place->not_before_us : 0;
}

void rmi_download_free(rmi_download *download)
{
    if (!download)
        return;
    const rm_allocator *allocator = &download->with->allocator;
    rmi_request_end(&download->with->http, &download->request);
    if (download->has_part && download->promised && download->part.size > 0)
        rmi_part_keep(&download->part);
    else
        rmi_body_discard(download);
    for (size_t i = 0; i < download->places.count; i++) {
        rmi_free_string(allocator, download->places.items[i].url);
        rmi_free_string(allocator, download->places.items[i].given);
    }
    RMI_ARRAY_FREE(allocator, &download->places);
    RMI_DELETE(allocator, download);
}
