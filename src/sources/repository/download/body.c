/* A download's bytes: written aside and hashed as they come, and put in the cache only once they are verified. */
#include "sources/repository/download/download.h"

#include "base/os/thread.h"

#include <stdio.h>
#include <string.h>

/* An index may come compressed. Its hashes keep an honest one far below this ratio. */
#define MOST_GROWTH 200
#define FREE_BYTES ((uint64_t)16 << 20)

void rmi_body_discard(rmi_download *download)
{
    if (download->has_part)
        rmi_part_discard(&download->part);
    download->has_part = false;
}

static rm_result start_over(rmi_download *download)
{
    rm_result result = download->part.size > 0 ? rmi_file_empty(download->part.file, download->part.path) : RM_OK;
    download->part.size = download->offset = 0;
    return result == RM_OK ? rmi_sha256_start(&download->hash) : result;
}

static rm_result open_part(rmi_download *download)
{
    rmi_part_file *part = &download->part;
    const char *promise = download->promised ? download->record.sha256 : NULL;
    rm_result result = rmi_part_open(&download->with->cache, &download->key, promise, part);
    if (result != RM_OK)
        return result;
    download->has_part = true;
    result = rmi_sha256_start(&download->hash);
    if (result == RM_OK && rmi_sha256_add_file(&download->hash, part->file, part->size) != RM_OK)
        return start_over(download);
    return result;
}

/* Pieces may be joined if a hash will show whether they fit, or if one server swears that they are of one version. */
static bool can_resume(const rmi_download *download)
{
    if (download->promised)
        return download->part.size < download->record.size;
    return download->record.name[0] && download->part_from == download->place &&
           download->part_validators.etag[0] == '"';
}

rm_result rmi_body_prepare(rmi_download *download)
{
    download->offset = 0;
    download->receiving = false;
    download->refusal = RM_OK;
    rm_result result = download->promised && !download->has_part ? open_part(download) : RM_OK;
    if (result == RM_OK && download->has_part && can_resume(download))
        download->offset = download->part.size;
    return result;
}

static rm_result check_size(const rmi_download *download, uint64_t size)
{
    if (download->promised && size > download->record.size)
        return rm_fail(RM_ERR_CORRUPT, "it is larger than the %llu bytes that the index promises",
                       (unsigned long long)download->record.size);
    if (size > download->desc.max_bytes)
        return rm_fail(RM_ERR_LIMIT, "it is larger than the limit of %llu bytes%s",
                       (unsigned long long)download->desc.max_bytes,
                       download->record.name[0] ? "; raise max_file_bytes" : "");
    return RM_OK;
}

static rm_result check_growth(const rmi_request *request)
{
    if (request->received > FREE_BYTES && request->received / MOST_GROWTH > request->sent)
        return rm_fail(RM_ERR_LIMIT, "it is more than %d times as large as what was sent", MOST_GROWTH);
    return RM_OK;
}

/* The headers are in: decides whether the body goes after the part or in its place. */
static rm_result begin_body(rmi_download *download)
{
    const rmi_response *response = &download->request.response;
    bool rest = response->status == 206;
    if (rest && (response->range_start != download->offset ||
                 (!download->promised && strcmp(response->validators.etag, download->part_validators.etag) != 0))) {
        rmi_body_discard(download);
        return rm_fail(RM_ERR_NETWORK, "it sent another range than was asked for");
    }
    uint64_t total = rest ? response->range_total : response->length;
    rm_result result = total == RMI_UNKNOWN_SIZE ? RM_OK : check_size(download, total);
    if (result == RM_OK && !download->has_part)
        result = open_part(download);
    if (result == RM_OK && (!rest || download->offset == 0))
        result = start_over(download);

    if (!download->promised)
        download->total = total == RMI_UNKNOWN_SIZE ? 0 : total;
    download->part_from = download->place;
    download->part_validators = response->validators;
    download->receiving = download->answered = true;
    return result;
}

bool rmi_body_receive(const void *data, size_t size, void *context)
{
    rmi_download *download = context;
    rmi_part_file *part = &download->part;
    rm_result result = download->receiving ? RM_OK : begin_body(download);
    if (result == RM_OK)
        result = check_size(download, part->size + size);
    if (result == RM_OK)
        result = check_growth(&download->request);
    if (result == RM_OK)
        result = rmi_file_write(part->file, part->path, part->size, data, size);
    if (result != RM_OK) {
        download->refusal = result;
        (void)snprintf(download->reason, sizeof download->reason, "%s", rm_last_message());
        return false;
    }
    rmi_sha256_add(&download->hash, data, size);
    part->size += size;
    if (part->size > download->furthest)
        download->furthest = part->size;
    return true;
}

static rm_result verify(const rmi_download *download, const char *sha256)
{
    const rmi_response *response = &download->request.response;
    unsigned long long size = download->part.size;
    if (download->promised) {
        if (size < download->record.size && (!response->framed || response->status == 206))
            return rm_fail(RM_ERR_NETWORK, "it was cut off after %llu bytes", size);
        if (size != download->record.size || strcmp(sha256, download->record.sha256) != 0)
            return rm_fail(RM_ERR_CORRUPT, "its %llu bytes do not have the SHA-256 that the index promises", size);
        return RM_OK;
    }
    if (download->desc.accept)
        return download->desc.accept(download->part.file, size, download->desc.context);
    if (response->status == 206 && size != response->range_total)
        return rm_fail(RM_ERR_NETWORK, "it was cut off after %llu bytes", size);
    if (response->status == 200 && !response->framed)
        return rm_fail(RM_ERR_NETWORK, "it came with no length, so it may have been cut off; give the site an index");
    return RM_OK;
}

rm_result rmi_body_finish(rmi_download *download)
{
    rm_result result = download->receiving ? RM_OK : begin_body(download);
    if (result != RM_OK)
        return result;
    char sha256[RMI_SHA256_HEX];
    rmi_sha256 hash = download->hash; /* a copy, since a file that was cut off goes on */
    rmi_sha256_finish(&hash, sha256);
    result = verify(download, sha256);
    if (result != RM_OK)
        return result;

    rmi_download_record *record = &download->record;
    record->size = download->part.size;
    memcpy(record->sha256, sha256, sizeof sha256);
    record->checked_ms = (uint64_t)rmi_wall_ms();
    record->validators = download->part_validators;
    (void)snprintf(record->url, sizeof record->url, "%s",
                   download->place->given && !download->promised ? download->place->given : "");
    download->has_part = false;
    download->stored = true;
    return rmi_part_commit(&download->with->cache, &download->key, record, &download->part);
}
