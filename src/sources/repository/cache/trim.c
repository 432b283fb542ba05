/* The download cache as a whole: listing, expiring and emptying it. Only files with the cache's own names count. */
#include "sources/repository/cache/disk_cache.h"

#include "base/array.h"
#include "base/lines.h"

#include <resmgr/repository.h>

#include <stdlib.h>
#include <string.h>

typedef enum entry_kind { RECORD, DATA, PART } entry_kind;

typedef struct entry {
    entry_kind kind;
    rmi_disk_cache_key key;
    char hash[RMI_KEY_LENGTH + 1]; /* empty for a record */
    uint64_t size;
    int64_t used_ns;
} entry;

static bool parse_entry(const char *name, entry *out)
{
    *out = (entry){.kind = RECORD};
    if (rmi_hex_length(name) != RMI_KEY_LENGTH)
        return false;
    memcpy(out->key.hex, name, RMI_KEY_LENGTH);
    name += RMI_KEY_LENGTH;
    if (*name != '-')
        return strcmp(name, RMI_RECORD_SUFFIX) == 0;
    if (rmi_hex_length(++name) != RMI_KEY_LENGTH)
        return false;
    memcpy(out->hash, name, RMI_KEY_LENGTH);
    name += RMI_KEY_LENGTH;
    out->kind = strcmp(name, RMI_DATA_SUFFIX) == 0 ? DATA : PART;
    return out->kind == DATA || strcmp(name, RMI_PART_SUFFIX) == 0;
}

typedef struct walk {
    const char *folder;
    rm_result (*visit)(const entry *found, const char *path, void *context);
    void *context;
    rm_result result;
} walk;

static bool walk_one(const char *name, rmi_file_kind kind, void *context)
{
    walk *w = context;
    entry found;
    char path[RMI_PATH_SIZE];
    rmi_file_status status = {.modified_ns = INT64_MAX}; /* one that can't be examined counts as empty and new */
    if (kind != RMI_FILE_REGULAR || !parse_entry(name, &found) || rmi_join_path(path, w->folder, name) != RM_OK ||
        rmi_path_status(path, false, &status) == RM_ERR_NOT_FOUND)
        return true;
    found.size = status.size;
    found.used_ns = status.modified_ns;
    w->result = w->visit(&found, path, w->context);
    return w->result == RM_OK;
}

static rm_result walk_cache(const char *folder, rm_result (*visit)(const entry *found, const char *path, void *context),
                            void *context)
{
    walk w = {.folder = folder, .visit = visit, .context = context};
    rm_result result = rmi_list_folder(folder, walk_one, &w);
    return result == RM_OK || result == RM_ERR_NOT_FOUND ? w.result : result;
}

/* RM_ERR_EXISTS if a download is writing to it. */
static rm_result remove_part(const char *path)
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
} listing;

static rm_result list_entry(const entry *found, const char *path, void *context)
{
    (void)path;
    listing *list = context;
    rmi_download_record record;
    if (found->kind != RECORD || rmi_disk_cache_find(list->cache, &found->key, &record) != RM_OK || !record.name[0])
        return RM_OK;
    return list->visit(&record, list->context);
}

rm_result rmi_disk_cache_list(const rmi_disk_cache *cache,
                              rm_result (*visit)(const rmi_download_record *record, void *context), void *context)
{
    return walk_cache(cache->folder, list_entry, &(listing){cache, visit, context});
}

/* ---- Expiry ---- */

typedef struct sweep {
    const rmi_disk_cache *cache;
    const rm_allocator *allocator;
    RMI_ARRAY(entry) files; /* data and parts */
    uint64_t bytes;
} sweep;

static bool is_useless_record(const rmi_disk_cache *cache, const rmi_disk_cache_key *key)
{
    rmi_download_record record;
    rm_result result = rmi_disk_cache_read_record(cache, key, &record);
    if (result != RM_OK)
        return result == RM_ERR_CORRUPT;
    char path[RMI_PATH_SIZE];
    rmi_disk_cache_path(cache, key, record.sha256, RMI_DATA_SUFFIX, path);
    rmi_file_status status;
    return rmi_path_status(path, false, &status) == RM_ERR_NOT_FOUND;
}

static rm_result gather_entry(const entry *found, const char *path, void *context)
{
    sweep *s = context;
    if (found->kind == RECORD) {
        /* A record goes with its data. Only old ones are read, to catch those that lost it in some other way. */
        if (rmi_disk_cache_too_old(s->cache, found->used_ns) && is_useless_record(s->cache, &found->key))
            (void)rmi_remove_file(path);
        return RM_OK;
    }
    s->bytes += found->size;
    return RMI_PUSH(s->allocator, &s->files, *found) ? RM_OK : RM_ERR_NO_MEMORY;
}

static int compare_use(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    return (a->used_ns > b->used_ns) - (a->used_ns < b->used_ns);
}

static bool evict(const rmi_disk_cache *cache, const entry *file)
{
    if (file->kind == DATA) {
        rmi_disk_cache_drop(cache, &file->key, file->hash);
        return true;
    }
    char path[RMI_PATH_SIZE];
    rmi_disk_cache_path(cache, &file->key, file->hash, RMI_PART_SUFFIX, path);
    return remove_part(path) == RM_OK;
}

rm_result rmi_disk_cache_trim(const rmi_disk_cache *cache, const rm_allocator *allocator,
                              bool (*keep)(const rmi_disk_cache_key *key, void *context), void *context,
                              uint64_t *bytes)
{
    sweep s = {.cache = cache, .allocator = allocator};
    rm_result result = walk_cache(cache->folder, gather_entry, &s);
    if (result == RM_OK && s.files.count > 0) {
        qsort(s.files.items, s.files.count, sizeof *s.files.items, compare_use);
        /* With some room made, a full cache is not walked again for every download. */
        uint64_t goal = s.bytes > cache->max_bytes ? cache->max_bytes - cache->max_bytes / 16 : cache->max_bytes;
        for (size_t i = 0; i < s.files.count; i++) {
            const entry *file = &s.files.items[i];
            if (s.bytes <= goal && !rmi_disk_cache_too_old(cache, file->used_ns))
                break;
            if (!keep(&file->key, context) && evict(cache, file))
                s.bytes -= file->size;
        }
    }
    *bytes = s.bytes;
    RMI_ARRAY_FREE(allocator, &s.files);
    return result;
}

/* ---- Emptying ---- */

static rm_result empty_entry(const entry *found, const char *path, void *context)
{
    uint64_t *freed = context;
    rm_result result = found->kind == PART ? remove_part(path) : rmi_remove_file(path);
    if (result == RM_OK)
        *freed += found->size;
    return result == RM_ERR_NOT_FOUND || result == RM_ERR_EXISTS ? RM_OK : result;
}

rm_result rm_empty_download_cache(const char *cache_dir, uint64_t *freed_bytes)
{
    uint64_t freed = 0;
    rm_result result = cache_dir && *cache_dir ? walk_cache(cache_dir, empty_entry, &freed)
                                               : rm_fail(RM_ERR_ARGUMENT, "rm_empty_download_cache needs a folder");
    if (freed_bytes)
        *freed_bytes = freed;
    return result;
}
