/* Verifying a cached file, all at once or a slice at a time. */
#include "sources/repository/cache/cached_file.h"

#include <string.h>

rm_result rmi_hash_file_range(rmi_sha256 *hash, rmi_file file, uint64_t offset, uint64_t size)
{
    unsigned char buffer[16384];
    for (uint64_t done = 0; done < size; done += sizeof buffer) {
        size_t count = size - done < sizeof buffer ? (size_t)(size - done) : sizeof buffer;
        rm_result result = rmi_file_read(file, offset + done, buffer, count);
        if (result != RM_OK)
            return result;
        rmi_sha256_add(hash, buffer, count);
    }
    return RM_OK;
}

rm_result rmi_cached_file_open(const rmi_disk_cache *cache, const rmi_disk_cache_key *key,
                               const rmi_download_record *record, rmi_cached_file *cached)
{
    cached->key = *key;
    cached->size = record->size;
    cached->hashed = 0;
    memcpy(cached->sha256, record->sha256, sizeof cached->sha256);
    rmi_disk_cache_path(cache, key, record->sha256, RMI_DATA_SUFFIX, cached->path);
    rm_result result = rmi_sha256_start(&cached->hash);
    return result == RM_OK ? rmi_file_open(cached->path, &cached->file, &cached->status) : result;
}

static rm_result hash_more(rmi_cached_file *cached, uint64_t max_bytes)
{
    if (cached->status.size != cached->size)
        return RM_ERR_CORRUPT;
    uint64_t left = cached->size - cached->hashed, count = left < max_bytes ? left : max_bytes;
    rm_result result = rmi_hash_file_range(&cached->hash, cached->file, cached->hashed, count);
    if (result != RM_OK)
        return result;
    cached->hashed += count;
    if (count < left)
        return RM_PENDING;
    char actual[RMI_SHA256_HEX];
    rmi_sha256_finish(&cached->hash, actual);
    return strcmp(actual, cached->sha256) == 0 ? RM_OK : RM_ERR_CORRUPT;
}

rm_result rmi_cached_file_verify(const rmi_disk_cache *cache, rmi_cached_file *cached, uint64_t max_bytes,
                                 bool replaceable)
{
    rm_result result = hash_more(cached, max_bytes);
    if (result == RM_OK || result == RM_PENDING)
        return result;
    if (result != RM_ERR_CORRUPT && !replaceable)
        return rm_fail(result, "the cached copy %s: %s", cached->path, rm_last_message());
    rmi_disk_cache_drop(cache, &cached->key, cached->sha256);
    return rm_fail(RM_ERR_CORRUPT, "the cached copy %s was damaged, and has been removed", cached->path);
}

void rmi_cached_file_touch(const rmi_cached_file *cached)
{
    (void)rmi_touch_file(cached->path, 0); /* a read-only cache is still usable */
}
