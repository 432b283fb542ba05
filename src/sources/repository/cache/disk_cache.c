/* One file's way into the download cache and out of it. */
#include "sources/repository/cache/disk_cache.h"

#include "base/os/thread.h"

#include <stdio.h>
#include <string.h>

#define SPARE_PARTS 64 /* how many writers one file can have at once */

rmi_disk_cache_key rmi_disk_cache_key_of(const rmi_disk_cache *cache, const char *name)
{
    char text[RMI_SITE_SIZE + RM_MAX_NAME + 1];
    size_t length = strlen(cache->site);
    memcpy(text, cache->site, length);
    text[length++] = '\n';
    for (; *name && length < sizeof text; name++)
        text[length++] = rmi_lower(*name);

    char hex[RMI_SHA256_HEX] = "";
    (void)rmi_sha256_of(text, length, hex); /* a build with downloads has SHA-256 */
    rmi_disk_cache_key key = {{0}};
    memcpy(key.hex, hex, RMI_KEY_LENGTH);
    return key;
}

void rmi_disk_cache_path(const rmi_disk_cache *cache, const rmi_disk_cache_key *key, const char *hash,
                         const char *suffix, char path[RMI_PATH_SIZE])
{
    rmi_text text = rmi_text_fixed(path, RMI_PATH_SIZE);
    rmi_text_printf(&text, "%s/%s%s%.*s%s", cache->folder, key->hex, hash ? "-" : "", RMI_KEY_LENGTH, hash ? hash : "",
                    suffix);
}

bool rmi_disk_cache_too_old(const rmi_disk_cache *cache, int64_t used_ns)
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

rm_result rmi_disk_cache_find(const rmi_disk_cache *cache, const rmi_disk_cache_key *key, rmi_download_record *record)
{
    rm_result result = rmi_disk_cache_read_record(cache, key, record);
    if (result != RM_OK)
        return result;
    if (strcmp(record->site, cache->site) != 0 || strcmp(rmi_disk_cache_key_of(cache, record->name).hex, key->hex) != 0)
        return RM_ERR_NOT_FOUND;

    char path[RMI_PATH_SIZE];
    rmi_disk_cache_path(cache, key, record->sha256, RMI_DATA_SUFFIX, path);
    rmi_file_status status;
    result = rmi_path_status(path, true, &status);
    /* The index outlives max_age_s, since the files that are still in use need it. */
    return result == RM_OK && record->name[0] && rmi_disk_cache_too_old(cache, status.modified_ns) ? RM_ERR_NOT_FOUND
                                                                                                   : result;
}

rm_result rmi_disk_cache_open(const rmi_disk_cache *cache, const rmi_disk_cache_key *key,
                              const rmi_download_record *record, bool replaceable, rmi_file *file,
                              char path[RMI_PATH_SIZE])
{
    rmi_disk_cache_path(cache, key, record->sha256, RMI_DATA_SUFFIX, path);
    rmi_file_status status;
    rm_result result = rmi_file_open(path, file, &status);
    if (result != RM_OK)
        return result;
    result = status.size == record->size ? rmi_file_check_sha256(*file, status.size, record->sha256) : RM_ERR_CORRUPT;
    if (result != RM_OK) {
        rmi_file_close(*file);
        if (result != RM_ERR_CORRUPT && !replaceable)
            return rm_fail(result, "the cached copy %s: %s", path, rm_last_message());
        rmi_disk_cache_drop(cache, key, record->sha256);
        return rm_fail(RM_ERR_CORRUPT, "the cached copy %s was damaged, and has been dropped", path);
    }
    (void)rmi_touch_file(path, 0); /* a cache that cannot be written is still good to read */
    return RM_OK;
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

static rm_result claim(const rmi_disk_cache *cache, const rmi_disk_cache_key *key, const char *tag, rmi_part_file *part)
{
    rmi_disk_cache_path(cache, key, tag, RMI_PART_SUFFIX, part->path);
    rm_result result = rmi_file_claim(part->path, &part->file, &part->size);
    /* Players and cleaning tools delete cache folders under running games. */
    if (result == RM_ERR_NOT_FOUND && (result = rmi_make_folders(cache->folder)) == RM_OK)
        result = rmi_file_claim(part->path, &part->file, &part->size);
    return result == RM_ERR_NOT_FOUND ? RM_ERR_IO : result;
}

rm_result rmi_part_open(const rmi_disk_cache *cache, const rmi_disk_cache_key *key, const char *hash,
                        rmi_part_file *part)
{
    rm_result result = hash ? claim(cache, key, hash, part) : RM_ERR_EXISTS;
    for (unsigned spare = 0; result == RM_ERR_EXISTS && spare < SPARE_PARTS; spare++) {
        char tag[RMI_KEY_LENGTH + 1];
        (void)snprintf(tag, sizeof tag, "%032x", spare);
        result = claim(cache, key, tag, part);
        if (result == RM_OK && part->size > 0 && (result = rmi_file_empty(part->file, part->path)) != RM_OK)
            rmi_part_discard(part);
        part->size = 0;
    }
    return result == RM_ERR_EXISTS ? RM_ERR_IO : result;
}

void rmi_part_discard(rmi_part_file *part)
{
    (void)rmi_remove_file(part->path);
    rmi_file_close(part->file);
}

void rmi_part_keep(rmi_part_file *part)
{
    rmi_file_close(part->file);
}

/* The claim lasts through the rename, so that nobody takes the finished file for a part to carry on with. */
static rm_result move_into_place(rmi_part_file *part, const char *path)
{
    rm_result result = rmi_file_flush(part->file, part->path);
    if (result == RM_OK)
        result = rmi_rename_file(part->path, path);
    if (result == RM_OK)
        rmi_file_close(part->file);
    else
        rmi_part_discard(part);
    return result == RM_ERR_NOT_FOUND ? RM_ERR_IO : result;
}

rm_result rmi_disk_cache_write_record(const rmi_disk_cache *cache, const rmi_disk_cache_key *key,
                                      const rmi_download_record *record)
{
    char chars[RMI_RECORD_SIZE];
    rmi_text text = rmi_text_fixed(chars, sizeof chars);
    rmi_download_record_write(record, &text);

    rmi_part_file part;
    rm_result result = rmi_part_open(cache, key, NULL, &part);
    if (result != RM_OK)
        return result;
    result = rmi_file_write(part.file, part.path, 0, chars, text.length);
    if (result != RM_OK) {
        rmi_part_discard(&part);
        return result;
    }
    char path[RMI_PATH_SIZE];
    rmi_disk_cache_path(cache, key, NULL, RMI_RECORD_SUFFIX, path);
    return move_into_place(&part, path);
}

rm_result rmi_part_commit(const rmi_disk_cache *cache, const rmi_disk_cache_key *key, const rmi_download_record *record,
                          rmi_part_file *part)
{
    rmi_download_record old;
    bool replaces = rmi_disk_cache_read_record(cache, key, &old) == RM_OK && strcmp(old.sha256, record->sha256) != 0;

    char path[RMI_PATH_SIZE];
    rmi_disk_cache_path(cache, key, record->sha256, RMI_DATA_SUFFIX, path);
    rm_result result = move_into_place(part, path);
    if (result == RM_OK) {
        (void)rmi_touch_file(path, 0);
        result = rmi_disk_cache_write_record(cache, key, record);
    }
    if (result == RM_OK && replaces)
        rmi_disk_cache_drop(cache, key, old.sha256);
    return result;
}
