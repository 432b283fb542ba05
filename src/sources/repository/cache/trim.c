/* The steps of a trim: scanning the download cache into a heap, and evicting from the top of that heap. */
#include "sources/repository/cache/trim.h"

#include "base/assert.h"
#include "sources/repository/cache/entries.h"

#include <string.h>

/* A step is about half a millisecond of system calls on a warm disk. */
#define SCANS_PER_STEP 128
#define EVICTIONS_PER_STEP 8
#define FILES_PER_BLOCK 256

/* The order of eviction. Within a rank, the least recently used file goes first. */
typedef enum file_rank {
    RANK_OVERSIZED, /* it could not stay even if everything else went, so nothing else should go for it */
    RANK_ORDINARY,
    RANK_INDEX /* a site's index, without which that site's cached files cannot be checked */
} file_rank;

typedef struct rmi_trim_file {
    rmi_disk_entry entry;
    file_rank rank;
    uint64_t footprint;
    int64_t used_ns;
} trim_file;

/* An overfull cache is trimmed to this, so that the next download does not overfill it again. */
static uint64_t low_water_mark(const rmi_disk_cache *cache)
{
    return cache->max_bytes - cache->max_bytes / 16;
}

/* ---- The heap ---- */

static trim_file *file_at(const rmi_trim *trim, size_t position)
{
    return &trim->blocks.items[position / FILES_PER_BLOCK][position % FILES_PER_BLOCK];
}

static bool goes_before(const trim_file *a, const trim_file *b)
{
    return a->rank != b->rank ? a->rank < b->rank : a->used_ns < b->used_ns;
}

static bool make_room(rmi_trim *trim)
{
    if (trim->count < trim->blocks.count * FILES_PER_BLOCK)
        return true;
    trim_file *block = rmi_alloc(trim->allocator, FILES_PER_BLOCK * sizeof *block);
    if (block && RMI_PUSH(trim->allocator, &trim->blocks, block))
        return true;
    rmi_free(trim->allocator, block, FILES_PER_BLOCK * sizeof *block);
    return false;
}

static void push(rmi_trim *trim, const trim_file *file)
{
    RMI_ASSERT(trim->count < trim->blocks.count * FILES_PER_BLOCK);
    size_t hole = trim->count++;
    for (; hole > 0 && goes_before(file, file_at(trim, (hole - 1) / 2)); hole = (hole - 1) / 2)
        *file_at(trim, hole) = *file_at(trim, (hole - 1) / 2);
    *file_at(trim, hole) = *file;
}

static trim_file pop(rmi_trim *trim)
{
    trim_file top = *file_at(trim, 0), last = *file_at(trim, --trim->count);
    size_t hole = 0;
    for (size_t child = 1; child < trim->count; hole = child, child = 2 * child + 1) {
        if (child + 1 < trim->count && goes_before(file_at(trim, child + 1), file_at(trim, child)))
            child++;
        if (!goes_before(file_at(trim, child), &last))
            break;
        *file_at(trim, hole) = *file_at(trim, child);
    }
    *file_at(trim, hole) = last;
    return top;
}

/* ---- Scanning ---- */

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

/* Such a part is left out of the count until it is finished, since it may yet turn out to be oversized. */
static bool is_being_written(const char *path)
{
    rmi_file file;
    uint64_t size;
    rm_result result = rmi_file_claim(path, &file, &size);
    if (result != RM_OK)
        return result == RM_ERR_EXISTS;
    if (size == 0) /* nothing to resume; the claim itself may have created it */
        (void)rmi_remove_file(path);
    rmi_file_close(file);
    return false;
}

static rm_result scan_entry(rmi_trim *trim)
{
    const rmi_disk_cache *cache = trim->cache;
    trim_file file;
    char path[RMI_PATH_SIZE];
    rmi_file_status status;
    if (!rmi_disk_entry_parse(trim->reader.name, trim->reader.kind, &file.entry))
        return RM_OK;
    rmi_disk_entry_path(cache, &file.entry, path);
    if (rmi_path_status(path, false, &status) != RM_OK || (file.entry.kind == RMI_ENTRY_PART && is_being_written(path)))
        return RM_OK;
    if (file.entry.kind == RMI_ENTRY_RECORD) {
        /* A record is normally removed with its data. Only old ones are read, to catch those that were orphaned. */
        if (rmi_disk_cache_expired(cache, status.modified_ns) && is_useless_record(cache, &file.entry.key))
            (void)rmi_remove_file(path);
        return RM_OK;
    }
    if (!make_room(trim))
        return RM_ERR_NO_MEMORY;
    file.footprint = rmi_disk_cache_footprint(status.size);
    file.used_ns = status.modified_ns;
    file.rank = file.footprint > low_water_mark(cache) ? RANK_OVERSIZED : RANK_ORDINARY;
    trim->bytes += file.footprint;
    push(trim, &file);
    return RM_OK;
}

static rm_result scan(rmi_trim *trim)
{
    rm_result result = RM_OK;
    for (int i = 0; i < SCANS_PER_STEP && result == RM_OK; i++) {
        if (rmi_folder_reader_next(&trim->reader, &result)) {
            result = scan_entry(trim);
        } else if (result == RM_OK) {
            rmi_folder_reader_close(&trim->reader);
            trim->phase = RMI_TRIM_EVICTING;
            break;
        }
    }
    return result == RM_OK ? RM_PENDING : result;
}

/* ---- Evicting ---- */

static bool is_current_index(const rmi_disk_cache *cache, const trim_file *file)
{
    rmi_download_record record;
    return file->entry.kind == RMI_ENTRY_DATA && !rmi_disk_cache_expired(cache, file->used_ns) &&
           rmi_disk_cache_read_record(cache, &file->entry.key, &record) == RM_OK && !record.name[0] &&
           strncmp(record.sha256, file->entry.hash, RMI_KEY_LENGTH) == 0;
}

static bool remove_file(const rmi_disk_cache *cache, const rmi_disk_entry *entry, const char *path)
{
    if (entry->kind == RMI_ENTRY_PART)
        return rmi_disk_entry_remove_part(path) == RM_OK;
    rmi_disk_cache_drop(cache, &entry->key, entry->hash);
    return true;
}

/* Removes a file that was popped from the heap, unless it is in use or belongs further down the heap. */
static void evict(rmi_trim *trim, trim_file file)
{
    if (trim->in_use(&file.entry.key, trim->context)) {
        if (file.rank == RANK_OVERSIZED)
            trim->bytes -= file.footprint;
        return;
    }
    char path[RMI_PATH_SIZE];
    rmi_disk_entry_path(trim->cache, &file.entry, path);
    rmi_file_status status;
    bool gone = rmi_path_status(path, false, &status) != RM_OK; /* another process may have been faster */
    if (!gone && status.modified_ns != file.used_ns) {
        file.used_ns = status.modified_ns; /* it has been used since the scan */
        push(trim, &file);
    } else if (!gone && file.rank == RANK_ORDINARY && is_current_index(trim->cache, &file)) {
        file.rank = RANK_INDEX;
        push(trim, &file);
    } else if (gone || remove_file(trim->cache, &file.entry, path)) {
        trim->bytes -= file.footprint;
    }
}

static rm_result evict_some(rmi_trim *trim)
{
    for (int i = 0; i < EVICTIONS_PER_STEP && trim->count > 0; i++) {
        trim_file file = pop(trim);
        if (file.rank != RANK_OVERSIZED && trim->bytes > trim->cache->max_bytes)
            trim->goal = low_water_mark(trim->cache);
        if (trim->bytes > trim->goal || rmi_disk_cache_expired(trim->cache, file.used_ns))
            evict(trim, file);
        else if (file.rank != RANK_OVERSIZED)
            return RM_OK; /* the files that are left are newer still */
    }
    return trim->count > 0 ? RM_PENDING : RM_OK;
}

/* ---- The trim ---- */

static rm_result start(rmi_trim *trim)
{
    trim->bytes = 0;
    trim->goal = trim->cache->max_bytes;
    rm_result result = rmi_folder_reader_open(&trim->reader, trim->cache->folder);
    if (result != RM_OK)
        return result == RM_ERR_NOT_FOUND ? RM_OK : result;
    trim->phase = RMI_TRIM_SCANNING;
    return RM_PENDING;
}

rm_result rmi_trim_step(rmi_trim *trim)
{
    rm_result result = trim->phase == RMI_TRIM_IDLE ? start(trim) : RM_PENDING;
    if (trim->phase == RMI_TRIM_SCANNING)
        result = scan(trim);
    if (trim->phase == RMI_TRIM_EVICTING)
        result = evict_some(trim);
    if (result != RM_PENDING)
        rmi_trim_stop(trim);
    return result;
}

void rmi_trim_stop(rmi_trim *trim)
{
    if (trim->phase == RMI_TRIM_SCANNING)
        rmi_folder_reader_close(&trim->reader);
    for (size_t i = 0; i < trim->blocks.count; i++)
        rmi_free(trim->allocator, trim->blocks.items[i], FILES_PER_BLOCK * sizeof(trim_file));
    RMI_ARRAY_FREE(trim->allocator, &trim->blocks);
    trim->count = 0;
    trim->phase = RMI_TRIM_IDLE;
}
