/* Opening, locking and committing the download cache's part files. */
#include "sources/repository/cache/part_file.h"

#include <stdio.h>
#include <string.h>

#define SPARE_PARTS 64 /* how many writers one name can have at once */

static rm_result claim(const rmi_disk_cache *cache, const rmi_disk_cache_key *key, const char *tag, rmi_part_file *part)
{
    rmi_disk_cache_path(cache, key, tag, RMI_PART_SUFFIX, part->path);
    rm_result result = rmi_file_claim(part->path, &part->file, &part->size);
    /* Players and cleaning tools delete cache folders even while the game runs. */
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

/* The lock is held through the rename, so that nobody mistakes the finished file for a part to resume.
 *
 * Nothing is flushed to the disk, since that could stall a frame. A file that a power cut damages fails its hash when
 * it is next opened, and is downloaded again. */
static rm_result move_into_place(rmi_part_file *part, const char *path)
{
    rm_result result = rmi_rename_file(part->path, path);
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
