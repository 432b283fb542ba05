/* Recognising the download cache's own files, and listing or deleting all of them. */
#include "sources/repository/cache/entries.h"

#include "common/lines.h"

#include <resmgr/repository.h>

#include <string.h>

bool rmi_disk_entry_parse(const char *name, rmi_file_kind kind, rmi_disk_entry *entry)
{
    *entry = (rmi_disk_entry){.kind = RMI_ENTRY_RECORD};
    if (kind != RMI_FILE_REGULAR || rmi_hex_length(name) != RMI_KEY_LENGTH)
        return false;
    memcpy(entry->key.hex, name, RMI_KEY_LENGTH);
    name += RMI_KEY_LENGTH;
    if (*name != '-')
        return strcmp(name, RMI_RECORD_SUFFIX) == 0;
    if (rmi_hex_length(++name) != RMI_KEY_LENGTH)
        return false;
    memcpy(entry->hash, name, RMI_KEY_LENGTH);
    name += RMI_KEY_LENGTH;
    entry->kind = strcmp(name, RMI_DATA_SUFFIX) == 0 ? RMI_ENTRY_DATA : RMI_ENTRY_PART;
    return entry->kind == RMI_ENTRY_DATA || strcmp(name, RMI_PART_SUFFIX) == 0;
}

void rmi_disk_entry_path(const rmi_disk_cache *cache, const rmi_disk_entry *entry, char path[RMI_PATH_SIZE])
{
    const char *const suffixes[] = {
        [RMI_ENTRY_RECORD] = RMI_RECORD_SUFFIX, [RMI_ENTRY_DATA] = RMI_DATA_SUFFIX, [RMI_ENTRY_PART] = RMI_PART_SUFFIX};
    rmi_disk_cache_path(cache, &entry->key, entry->hash[0] ? entry->hash : NULL, suffixes[entry->kind], path);
}

rm_result rmi_disk_entry_remove_part(const char *path)
{
    rmi_file file;
    uint64_t size;
    rm_result result = rmi_file_claim(path, &file, &size);
    if (result != RM_OK)
        return result;
    result = rmi_remove_file(path);
    rmi_file_close(file);
    return result;
}

/* ---- Listing ---- */

typedef struct listing {
    const rmi_disk_cache *cache;
    rm_result (*visit)(const rmi_download_record *record, void *context);
    void *context;
    rm_result result;
} listing;

static bool list_entry(const char *name, rmi_file_kind kind, void *context)
{
    listing *list = context;
    rmi_disk_entry entry;
    rmi_download_record record;
    if (rmi_disk_entry_parse(name, kind, &entry) && entry.kind == RMI_ENTRY_RECORD &&
        rmi_disk_cache_find(list->cache, &entry.key, &record) == RM_OK && record.name[0])
        list->result = list->visit(&record, list->context);
    return list->result == RM_OK;
}

rm_result rmi_disk_cache_list(const rmi_disk_cache *cache,
                              rm_result (*visit)(const rmi_download_record *record, void *context), void *context)
{
    listing list = {.cache = cache, .visit = visit, .context = context};
    rm_result result = rmi_list_folder(cache->folder, list_entry, &list);
    return result == RM_OK || result == RM_ERR_NOT_FOUND ? list.result : result;
}

/* ---- Emptying ---- */

typedef struct emptying {
    const char *folder;
    uint64_t freed;
    rm_result result;
} emptying;

static bool remove_entry(const char *name, rmi_file_kind kind, void *context)
{
    emptying *empty = context;
    rmi_disk_entry entry;
    char path[RMI_PATH_SIZE];
    rmi_file_status status = {0};
    if (!rmi_disk_entry_parse(name, kind, &entry) || rmi_join_path(path, empty->folder, name) != RM_OK ||
        rmi_path_status(path, false, &status) == RM_ERR_NOT_FOUND)
        return true;
    rm_result result = entry.kind == RMI_ENTRY_PART ? rmi_disk_entry_remove_part(path) : rmi_remove_file(path);
    if (result == RM_OK)
        empty->freed += status.size;
    else if (result != RM_ERR_NOT_FOUND && result != RM_ERR_EXISTS)
        empty->result = result;
    return empty->result == RM_OK;
}

rm_result rm_empty_download_cache(const char *cache_dir, uint64_t *freed_bytes)
{
    emptying empty = {.folder = cache_dir};
    rm_result result = cache_dir && *cache_dir ? rmi_list_folder(cache_dir, remove_entry, &empty)
                                               : rm_fail(RM_ERR_ARGUMENT, "rm_empty_download_cache needs a folder");
    if (freed_bytes)
        *freed_bytes = empty.freed;
    return result == RM_OK || result == RM_ERR_NOT_FOUND ? empty.result : result;
}
