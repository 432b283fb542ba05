/* Receiving, resuming and verifying the body of a download. */
#include "sources/repository/download/body.h"

#include "base/assert.h"
#include "base/os/thread.h"
#include "base/wrong_content.h"
#include "sources/repository/cache/cached_file.h"

#include <stdio.h>
#include <string.h>

/* A compressed body of unknown size is taken for a decompression bomb once it has passed both of these. */
#define BOMB_RATIO 200
#define BOMB_BYTES ((uint64_t)16 << 20)

/* ---- The part file ---- */

void rmi_body_discard(rmi_download *download)
{
    if (download->body.has_part)
        rmi_part_discard(&download->body.part);
    download->body.has_part = false;
}

/* Pieces may be joined if a hash will show whether they fit, or if a strong ETag says that they are of one version. */
static bool can_resume(const rmi_download *download)
{
    const rmi_download_body *body = &download->body;
    if (!body->has_part || body->part.size == 0 || body->decoded)
        return false;
    if (download->listed)
        return body->part.size < download->record.size;
    return !download->desc.is_index && body->from == download->attempt.place && body->validators.etag[0] == '"';
}

void rmi_body_close(rmi_download *download)
{
    if (download->listed && can_resume(download))
        rmi_part_keep(&download->body.part);
    else
        rmi_body_discard(download);
    download->body.has_part = false;
}

static rm_result open_part(rmi_download *download)
{
    rmi_download_body *body = &download->body;
    const char *sha256 = download->listed ? download->record.sha256 : NULL;
    rm_result result = rmi_part_open(&download->downloader->cache, &download->key, sha256, &body->part);
    body->has_part = result == RM_OK;
    body->hashed = 0;
    body->decoded = false;
    return result == RM_OK ? rmi_sha256_start(&body->hash) : result;
}

static rm_result start_over(rmi_download *download)
{
    rmi_download_body *body = &download->body;
    rm_result result = body->part.size > 0 ? rmi_file_empty(body->part.file, body->part.path) : RM_OK;
    body->part.size = body->hashed = download->attempt.offset = 0;
    return result == RM_OK ? rmi_sha256_start(&body->hash) : result;
}

rm_result rmi_body_prepare(rmi_download *download)
{
    rmi_download_body *body = &download->body;
    download->attempt.offset = 0;
    rm_result result = download->listed && !body->has_part ? open_part(download) : RM_OK;
    if (result != RM_OK || !can_resume(download))
        return result;
    uint64_t left = body->part.size - body->hashed, count = left < RMI_HASH_STEP_BYTES ? left : RMI_HASH_STEP_BYTES;
    if (rmi_hash_file_range(&body->hash, body->part.file, body->hashed, count) != RM_OK)
        return start_over(download);
    body->hashed += count;
    download->attempt.offset = body->hashed;
    return count < left ? RM_PENDING : RM_OK;
}

/* ---- Checks ---- */

static rm_result fail_unlike_index(const rmi_download *download, uint64_t size)
{
    const rmi_download_attempt *attempt = &download->attempt;
    const char *coding = attempt->request.response.coding;
    uint64_t promised = download->record.size;
    char hint[RMI_REASON_SIZE] = "";
    rmi_text text = rmi_text_fixed(hint, sizeof hint);
    if (attempt->wrong_content)
        rmi_text_printf(&text, "; it is %s", attempt->wrong_content);
    else if (coding[0])
        rmi_text_printf(&text, "; it came with \"Content-Encoding: %s\"", coding);
    rmi_text_printf(&text, "%s", rmi_line_ends_hint(&attempt->line_ends, size, promised));
    if (size > promised)
        return rm_fail(RM_ERR_CORRUPT, "it is larger than the %llu bytes that the index promises%s",
                       (unsigned long long)promised, hint);
    return rm_fail(RM_ERR_CORRUPT, "its %llu bytes do not have the SHA-256 that the index promises%s",
                   (unsigned long long)size, hint);
}

/* A listed text may exceed its size by `slack`, so that converted line ends can be counted to the end and named. */
static rm_result check_size(const rmi_download *download, uint64_t size, uint64_t slack)
{
    if (download->listed)
        return size > download->record.size + slack ? fail_unlike_index(download, size) : RM_OK;
    if (size > download->desc.max_bytes)
        return rm_fail(RM_ERR_LIMIT, "it is larger than the limit of %llu bytes%s",
                       (unsigned long long)download->desc.max_bytes,
                       download->desc.is_index ? "" : "; raise max_file_bytes");
    const rmi_request *request = &download->attempt.request;
    if (request->received > BOMB_BYTES && request->received / BOMB_RATIO > request->sent)
        return rm_fail(RM_ERR_LIMIT, "decompressed, it is more than %d times as large as what was sent", BOMB_RATIO);
    return RM_OK;
}

/* Login portals and single-page hosts answer every URL with a page. With no hash to go by, only this check keeps that
 * page from being cached as the file. */
static rm_result check_not_a_page(rmi_download *download, rm_bytes head)
{
    const rmi_response *response = &download->attempt.request.response;
    const char *name = download->name;
    bool page = response->typed ? response->html : download->attempt.wrong_content && !rmi_is_lfs_pointer(head);
    if (!page || download->listed || download->desc.is_index || rmi_ends_with(name, ".html") ||
        rmi_ends_with(name, ".htm") || rmi_ends_with(name, ".xhtml"))
        return RM_OK;
    download->got_page = true;
    return rm_fail(RM_ERR_NETWORK,
                   "the server sent an HTML page (text/html) in its place, such as a login or error page");
}

static bool is_decoded(const rmi_download_attempt *attempt)
{
    return attempt->request.response.coding[0] && !attempt->place->keep_coding;
}

static rm_result check_range(rmi_download *download)
{
    const rmi_response *response = &download->attempt.request.response;
    bool same_version = download->listed || strcmp(response->validators.etag, download->body.validators.etag) == 0;
    bool end_is_known = response->range_total != RMI_UNKNOWN_SIZE || download->total > 0;
    if (response->range_start == download->attempt.offset && same_version && end_is_known &&
        !is_decoded(&download->attempt))
        return RM_OK;
    rmi_body_discard(download);
    return rm_fail(RM_ERR_NETWORK, "it sent a range that does not continue the download");
}

/* ---- Receiving ---- */

/* The size of the whole file, as far as the headers tell. */
static uint64_t announced_size(const rmi_download_attempt *attempt)
{
    const rmi_response *response = &attempt->request.response;
    if (is_decoded(attempt))
        return RMI_UNKNOWN_SIZE;
    return response->status == 206 ? response->range_total : response->length;
}

/* Given the headers and the first bytes, decides whether the body continues the part, replaces it, or is refused. */
static rm_result begin_body(rmi_download *download, rm_bytes head)
{
    rmi_download_attempt *attempt = &download->attempt;
    rmi_download_body *body = &download->body;
    bool ranged = attempt->request.response.status == 206, resumed = ranged && attempt->offset > 0;
    head.size = head.size < RMI_WRONG_CONTENT_HEAD ? head.size : RMI_WRONG_CONTENT_HEAD;
    attempt->wrong_content = resumed ? NULL : rmi_wrong_content(download->name, head);

    rm_result result = ranged ? check_range(download) : check_not_a_page(download, head);
    uint64_t size = announced_size(attempt);
    if (result == RM_OK && size != RMI_UNKNOWN_SIZE)
        result = check_size(download, size, attempt->line_ends.crlf > 0 ? download->record.size : 0);
    if (result == RM_OK && !body->has_part)
        result = open_part(download);
    if (result == RM_OK && !resumed)
        result = start_over(download);
    if (result != RM_OK)
        return result;

    if (!download->listed && (size != RMI_UNKNOWN_SIZE || !ranged))
        download->total = size == RMI_UNKNOWN_SIZE ? 0 : size;
    body->from = attempt->place;
    body->validators = attempt->request.response.validators;
    body->decoded = is_decoded(attempt);
    attempt->receiving = download->answered = true;
    return RM_OK;
}

bool rmi_body_receive(const void *data, size_t size, void *context)
{
    rmi_download *download = context;
    rmi_download_attempt *attempt = &download->attempt;
    rmi_download_body *body = &download->body;
    if (download->listed && announced_size(attempt) != download->record.size)
        rmi_line_ends_count(&attempt->line_ends, data, size);

    rm_result result = attempt->receiving ? RM_OK : begin_body(download, (rm_bytes){data, size});
    if (result == RM_OK) /* one more for a CR whose LF is still to come */
        result = check_size(download, body->part.size + size, attempt->line_ends.crlf + attempt->line_ends.after_cr);
    if (result == RM_OK)
        result = rmi_file_write(body->part.file, body->part.path, body->part.size, data, size);
    if (result != RM_OK) {
        attempt->refusal = result;
        (void)snprintf(attempt->reason, sizeof attempt->reason, "%s", rm_last_message());
        return false;
    }
    RMI_ASSERT(body->hashed == body->part.size);
    rmi_sha256_add(&body->hash, data, size);
    body->hashed = body->part.size += size;
    if (body->part.size > download->furthest)
        download->furthest = body->part.size;
    return true;
}

/* ---- Finishing ---- */

static rm_result verify(const rmi_download *download, const char *sha256)
{
    const rmi_response *response = &download->attempt.request.response;
    uint64_t size = download->body.part.size;
    if (download->desc.accept)
        return download->desc.accept(download->body.part.file, size, download->desc.context);
    bool ranged = response->status == 206;
    if (download->listed ? size < download->record.size && (ranged || !response->framed)
                         : ranged && size != download->total)
        return rm_fail(RM_ERR_NETWORK, "it was cut off after %llu bytes", (unsigned long long)size);
    if (download->listed && (size != download->record.size || strcmp(sha256, download->record.sha256) != 0))
        return fail_unlike_index(download, size);
    if (!download->listed && !ranged && !response->framed)
        return rm_fail(RM_ERR_NETWORK, "it came with no length, so it may have been cut off; give the site an index");
    return RM_OK;
}

static rm_result store(rmi_download *download, const char *sha256)
{
    const rmi_disk_cache *cache = &download->downloader->cache;
    const rmi_place *place = download->attempt.place;
    rmi_download_record *record = &download->record;
    bool had_own_copy = download->has_copy && record->url[0];
    char old_sha256[RMI_SHA256_HEX];
    memcpy(old_sha256, record->sha256, sizeof old_sha256);

    record->size = download->body.part.size;
    memcpy(record->sha256, sha256, sizeof record->sha256);
    record->checked_ms = (uint64_t)rmi_wall_ms();
    record->validators = download->body.validators;
    (void)snprintf(record->url, sizeof record->url, "%s", place->own && !download->listed ? place->base : "");
    rmi_disk_cache_key key = rmi_disk_cache_key_of(cache, record->name, record->url);
    download->body.has_part = false;
    download->stored = true;
    rm_result result = rmi_part_commit(cache, &key, record, &download->body.part);
    /* The old copy came from another URL, and would go on being preferred to this one. */
    if (result == RM_OK && had_own_copy && strcmp(key.hex, download->desc.copy_key.hex) != 0)
        rmi_disk_cache_drop(cache, &download->desc.copy_key, old_sha256);
    return result;
}

rm_result rmi_body_finish(rmi_download *download)
{
    rm_result result = download->attempt.receiving ? RM_OK : begin_body(download, (rm_bytes){"", 0});
    if (result != RM_OK)
        return result;
    char sha256[RMI_SHA256_HEX];
    rmi_sha256 hash = download->body.hash; /* a copy, since a body that was cut off will be resumed */
    rmi_sha256_finish(&hash, sha256);
    result = verify(download, sha256);
    return result == RM_OK ? store(download, sha256) : result;
}
