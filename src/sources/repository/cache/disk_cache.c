/* Naming, finding and removing the files of the download cache. */
#include "sources/repository/cache/disk_cache.h"

#include "base/os/thread.h"
#include "common/lines.h"

#include <string.h>

#define BLOCK_BYTES 4096 /* of ext4, NTFS and APFS, by default */

rmi_disk_cache_key rmi_disk_cache_key_of(const rmi_disk_cache *cache, const char *name, const char *url)
{
    char text[RMI_SITE_SIZE + RM_MAX_NAME + 1];
    size_t length = strlen(cache->site);
    memcpy(text, cache->site, length);
    text[length++] = '\n';
    for (; *name && length < sizeof text; name++)
        text[length++] = rmi_lower(*name);

    char hex[RMI_SHA256_HEX] = "";
    (void)rmi_sha256_of(text, length, hex); /* cannot fail, since a build with downloads has SHA-256 */
    rmi_disk_cache_key key = {{0}};
    memcpy(key.hex, hex, RMI_KEY_LENGTH);
    if (url[0]) {
        (void)rmi_sha256_of(url, strlen(url), hex);
        memcpy(key.hex + RMI_KEY_LENGTH / 2, hex, RMI_KEY_LENGTH / 2);
    }
    return key;
}

uint64_t rmi_disk_cache_name_id(const rmi_disk_cache_key *key)
{
    return rmi_hex_prefix(key->hex);
}

void rmi_disk_cache_path(const rmi_disk_cache *cache, const rmi_disk_cache_key *key, const char *hash,
                         const char *suffix, char path[RMI_PATH_SIZE])
{
    rmi_text text = rmi_text_fixed(path, RMI_PATH_SIZE);
    rmi_text_printf(&text, "%s/%s%s%.*s%s", cache->folder, key->hex, hash ? "-" : "", RMI_KEY_LENGTH, hash ? hash : "",
                    suffix);
}

uint64_t rmi_disk_cache_footprint(uint64_t size)
{
    uint64_t data_blocks = (size + BLOCK_BYTES - 1) / BLOCK_BYTES;
    return (data_blocks + 1) * BLOCK_BYTES;
}

bool rmi_disk_cache_expired(const rmi_disk_cache *cache, int64_t used_ns)
{
    return cache->max_age_s != RM_FOREVER && rmi_wall_ms() - used_ns / 1000000 > (int64_t)cache->max_age_s * 1000;
}

rm_result rmi_disk_cache_read_record(const rmi_disk_cache *cache, const rmi_disk_cache_key *key,
                                     rmi_download_record *record)
{
    char path[RMI_PATH_SIZE];
    rmi_disk_cache_path(cache, key, NULL, RMI_RECORD_SUFFIX, path);
    rmi_file file;
    rmi_file_status status;
    rm_result result = rmi_file_open(path, &file, &status);
    if (result != RM_OK)
        return result;

    char text[RMI_RECORD_SIZE];
    size_t size = status.size < sizeof text ? (size_t)status.size : sizeof text - 1;
    result = rmi_file_read(file, 0, text, size);
    rmi_file_close(file);
    text[size] = '\0';
    return result == RM_OK ? rmi_download_record_parse(text, size, record) : result;
}

/* Version 1.0 of the library kept a copy from a name's own URL under the site's key. */
static bool belongs_under(const rmi_disk_cache *cache, const rmi_disk_cache_key *key, const rmi_download_record *record)
{
    return strcmp(record->site, cache->site) == 0 &&
           (strcmp(rmi_disk_cache_key_of(cache, record->name, record->url).hex, key->hex) == 0 ||
            strcmp(rmi_disk_cache_key_of(cache, record->name, "").hex, key->hex) == 0);
}

rm_result rmi_disk_cache_find(const rmi_disk_cache *cache, const rmi_disk_cache_key *key, rmi_download_record *record)
{
    rm_result result = rmi_disk_cache_read_record(cache, key, record);
    if (result != RM_OK)
        return result;
    if (!belongs_under(cache, key, record))
        return RM_ERR_NOT_FOUND;

    char path[RMI_PATH_SIZE];
    rmi_disk_cache_path(cache, key, record->sha256, RMI_DATA_SUFFIX, path);
    rmi_file_status status;
    result = rmi_path_status(path, true, &status);
    /* The index does not expire, since it is needed to check the files that are still in use. */
    return result == RM_OK && record->name[0] && rmi_disk_cache_expired(cache, status.modified_ns) ? RM_ERR_NOT_FOUND
                                                                                                   : result;
}

void rmi_disk_cache_drop(const rmi_disk_cache *cache, const rmi_disk_cache_key *key, const char *hash)
{
    char path[RMI_PATH_SIZE];
    rmi_download_record record;
    if (rmi_disk_cache_read_record(cache, key, &record) == RM_OK && strncmp(record.sha256, hash, RMI_KEY_LENGTH) == 0) {
        rmi_disk_cache_path(cache, key, NULL, RMI_RECORD_SUFFIX, path);
        (void)rmi_remove_file(path);
    }
    rmi_disk_cache_path(cache, key, hash, RMI_DATA_SUFFIX, path);
    (void)rmi_remove_file(path);
}
