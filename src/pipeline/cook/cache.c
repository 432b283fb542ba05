/* Stores, checks and evicts the entries of the cook cache. docs/formats/cook-cache.md describes its files. */
#include "pipeline/cook/cache.h"

#include "base/bytes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_BYTES (UINT64_C(4) << 30)
#define BYTES_IN_MEMORY ((size_t)64 << 20)
#define BLOCK_SIZE 4096 /* what a small file really takes */
#define CHECKSUM_SIZE 8
#define SUFFIX ".rmcook"
#define NAME_SIZE (32 + sizeof SUFFIX)
#define ABANDONED_MS (INT64_C(10) * 60 * 1000) /* a temporary file this old was left by a killed process */

/* The key is part of it, so that an entry under another's name is damaged too. */
static uint64_t checksum_of(rmi_hash128 key, const rm_bytes *pieces, size_t count)
{
    uint8_t key_bytes[16];
    rmi_put_le64(key_bytes, key.low);
    rmi_put_le64(key_bytes + 8, key.high);
    rmi_hasher hasher;
    rmi_hasher_start(&hasher);
    rmi_hasher_add(&hasher, key_bytes, sizeof key_bytes);
    for (size_t i = 0; i < count; i++)
        rmi_hasher_add(&hasher, pieces[i].data, pieces[i].size);
    return rmi_hasher_finish64(&hasher);
}

/* ---- In memory ---- */

typedef struct held_entry {
    rmi_hash128 key;
    size_t size;
    uint8_t bytes[];
} held_entry;

static void free_held(rmi_cook_cache *cache, held_entry *held)
{
    if (!held)
        return;
    cache->written -= sizeof *held + held->size;
    rmi_free(&cache->allocator, held, sizeof *held + held->size);
}

static void empty_memory(rmi_cook_cache *cache)
{
    for (size_t i = 0; i < cache->entries.capacity; i++)
        free_held(cache, cache->entries.entries[i].value);
    rmi_map_free(&cache->allocator, &cache->entries);
    cache->entries = (rmi_map){0};
}

static bool get_from_memory(rmi_cook_cache *cache, rmi_hash128 key, const rm_allocator *allocator,
                            rmi_cache_entry *entry)
{
    rmi_lock(&cache->mutex);
    const held_entry *held = rmi_map_get(&cache->entries, key.low);
    void *copy = held && held->key.high == key.high ? rmi_alloc(allocator, held->size) : NULL;
    if (copy)
        *entry = (rmi_cache_entry){{memcpy(copy, held->bytes, held->size), held->size}, held->size};
    rmi_unlock(&cache->mutex);
    return copy != NULL;
}

/* It only has to last while the outputs of one job are opened, so when it is full it starts again. */
static void put_in_memory(rmi_cook_cache *cache, rmi_hash128 key, const rm_bytes *pieces, size_t count, size_t size)
{
    held_entry *held = rmi_alloc(&cache->allocator, sizeof *held + size);
    if (!held)
        return;
    *held = (held_entry){.key = key};
    for (size_t i = 0; i < count; held->size += pieces[i++].size) {
        if (pieces[i].size > 0)
            memcpy(held->bytes + held->size, pieces[i].data, pieces[i].size);
    }
    rmi_lock(&cache->mutex);
    free_held(cache, rmi_map_remove(&cache->entries, key.low));
    if (cache->written + size > cache->max_bytes)
        empty_memory(cache);
    cache->written += sizeof *held + size;
    if (!rmi_map_put(&cache->allocator, &cache->entries, key.low, held))
        free_held(cache, held);
    rmi_unlock(&cache->mutex);
}

/* ---- Trimming a folder ---- */

typedef struct listed_entry {
    char name[NAME_SIZE];
    int64_t used_ns;
    uint64_t size;
} listed_entry;

typedef struct cache_trim {
    const rmi_cook_cache *cache;
    RMI_ARRAY(listed_entry) entries;
    uint64_t total;
} cache_trim;

static uint64_t size_on_disk(uint64_t size)
{
    return (size + BLOCK_SIZE - 1) / BLOCK_SIZE * BLOCK_SIZE;
}

/* Files with other names are someone else's, and stay. */
static bool list_entry(const char *name, rmi_file_kind kind, void *context)
{
    cache_trim *t = context;
    bool is_entry = strspn(name, "0123456789abcdef") == 32 && strcmp(name + 32, SUFFIX) == 0;
    char path[RMI_PATH_SIZE];
    rmi_file_status status;
    if (kind != RMI_FILE_REGULAR || !(is_entry || rmi_is_own_entry(name)) ||
        rmi_join_path(path, t->cache->folder, name) != RM_OK || rmi_path_status(path, false, &status) != RM_OK)
        return true;
    if (!is_entry) {
        if (status.modified_ns / 1000000 < rmi_wall_ms() - ABANDONED_MS)
            (void)rmi_remove_file(path);
        return true;
    }
    listed_entry entry = {.used_ns = status.modified_ns, .size = size_on_disk(status.size)};
    memcpy(entry.name, name, NAME_SIZE);
    t->total += entry.size;
    return RMI_PUSH(&t->cache->allocator, &t->entries, entry);
}

static int least_recently_used_first(const void *left, const void *right)
{
    const listed_entry *a = left, *b = right;
    return (a->used_ns > b->used_ns) - (a->used_ns < b->used_ns);
}

static void trim_folder(const rmi_cook_cache *cache)
{
    cache_trim t = {.cache = cache};
    (void)rmi_list_folder(cache->folder, list_entry, &t);
    if (t.total > cache->max_bytes && t.entries.count > 1)
        qsort(t.entries.items, t.entries.count, sizeof *t.entries.items, least_recently_used_first);
    for (size_t i = 0; i < t.entries.count && t.total > cache->max_bytes; i++) {
        char path[RMI_PATH_SIZE];
        if (rmi_join_path(path, cache->folder, t.entries.items[i].name) == RM_OK)
            (void)rmi_remove_file(path);
        t.total -= t.entries.items[i].size;
    }
    RMI_ARRAY_FREE(&cache->allocator, &t.entries);
}

/* ---- In a folder ---- */

static rm_result path_of(const rmi_cook_cache *cache, rmi_hash128 key, char path[RMI_PATH_SIZE])
{
    char name[NAME_SIZE];
    (void)snprintf(name, sizeof name, "%016" PRIx64 "%016" PRIx64 SUFFIX, key.high, key.low);
    return rmi_join_path(path, cache->folder, name);
}

static bool read_cache_entry(const rmi_cook_cache *cache, rmi_hash128 key, const char *path,
                             const rm_allocator *allocator, rmi_cache_entry *entry)
{
    char *data;
    size_t size;
    if (rmi_read_whole_file(allocator, path, cache->max_bytes, &data, &size) != RM_OK)
        return false;
    rm_bytes bytes = {data, size - CHECKSUM_SIZE};
    if (size < CHECKSUM_SIZE || rmi_get_le64((const uint8_t *)data + bytes.size) != checksum_of(key, &bytes, 1)) {
        rmi_free(allocator, data, size + 1);
        return false;
    }
    *entry = (rmi_cache_entry){bytes, size + 1};
    return true;
}

bool rmi_cook_cache_get(rmi_cook_cache *cache, rmi_hash128 key, const rm_allocator *allocator, rmi_cache_entry *entry)
{
    *entry = (rmi_cache_entry){0};
    if (!cache->folder[0])
        return get_from_memory(cache, key, allocator, entry);
    char path[RMI_PATH_SIZE];
    if (path_of(cache, key, path) != RM_OK || !read_cache_entry(cache, key, path, allocator, entry))
        return false;
    (void)rmi_touch_file(path, 0);
    return true;
}

static rm_result write_entry(const rmi_cook_cache *cache, rmi_hash128 key, const rm_bytes *pieces, size_t count)
{
    char path[RMI_PATH_SIZE];
    rmi_output output;
    if (path_of(cache, key, path) != RM_OK || rmi_output_open(&output, path) != RM_OK)
        return rm_last_result();
    output.expendable = true; /* the checksum catches what a power cut does */
    rm_result result = RM_OK;
    uint64_t offset = 0;
    for (size_t i = 0; result == RM_OK && i < count; offset += pieces[i++].size)
        result = rmi_output_write(&output, offset, pieces[i].data, pieces[i].size);
    uint8_t checksum[CHECKSUM_SIZE];
    rmi_put_le64(checksum, checksum_of(key, pieces, count));
    return rmi_output_finish(&output,
                             result == RM_OK ? rmi_output_write(&output, offset, checksum, sizeof checksum) : result);
}

bool rmi_cook_cache_put(rmi_cook_cache *cache, rmi_hash128 key, const rm_bytes *pieces, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += pieces[i].size;
    if (size_on_disk(size + CHECKSUM_SIZE) > cache->max_bytes)
        return false; /* it would only evict all the others, and then itself */
    if (!cache->folder[0]) {
        put_in_memory(cache, key, pieces, count, size);
        return false;
    }
    bool failed = write_entry(cache, key, pieces, count) != RM_OK;
    rmi_lock(&cache->mutex);
    bool warn = failed && !cache->warned;
    cache->warned |= failed;
    cache->written += size_on_disk(size);
    bool due = cache->written > cache->max_bytes / 8;
    if (due)
        cache->written = 0;
    rmi_unlock(&cache->mutex);
    if (warn)
        rm_log(cache->rm, RM_LOG_WARNING, "a cooked result is not cached: %s", rm_last_message());
    if (due)
        trim_folder(cache);
    return !failed;
}

/* It doesn't mark the entry as used, since that would change the stamp that another process holds. */
bool rmi_cook_cache_ensure(rmi_cook_cache *cache, rmi_hash128 key, rm_bytes bytes, uint64_t *stamp)
{
    char path[RMI_PATH_SIZE];
    if (path_of(cache, key, path) != RM_OK)
        return false;
    rmi_cache_entry entry = {0};
    bool sound = read_cache_entry(cache, key, path, &cache->allocator, &entry) && entry.bytes.size == bytes.size;
    rmi_free(&cache->allocator, (void *)entry.bytes.data, entry.capacity);
    rmi_file_status status;
    if (!(sound || rmi_cook_cache_put(cache, key, &bytes, 1)) || rmi_path_status(path, true, &status) != RM_OK)
        return false;
    *stamp = status.stamp;
    return true;
}

bool rmi_cook_cache_open_entry(const rmi_cook_cache *cache, rmi_hash128 key, uint64_t stamp, rmi_file *file)
{
    char path[RMI_PATH_SIZE];
    rmi_file_status status;
    if (path_of(cache, key, path) != RM_OK || rmi_file_open(path, file, &status) != RM_OK)
        return false;
    if (status.stamp != stamp)
        rmi_file_close(*file);
    return status.stamp == stamp;
}

/* ---- Opening and closing ---- */

rm_result rmi_cook_cache_open(rmi_cook_cache *cache, rm_manager *rm, const char *folder, uint64_t max_bytes)
{
    *cache = (rmi_cook_cache){.rm = rm, .allocator = rm_get_allocator(rm), .max_bytes = BYTES_IN_MEMORY};
    rmi_mutex_init(&cache->mutex);
    if (!folder)
        return RM_OK;
    cache->max_bytes = max_bytes ? max_bytes : DEFAULT_BYTES;
    if (rmi_make_folders(folder) == RM_OK && rmi_real_path(folder, cache->folder) == RM_OK)
        return RM_OK;
    cache->folder[0] = '\0';
    return rm_fail(rm_last_result(), "the cook cache can't be used: %s", rm_last_message());
}

void rmi_cook_cache_close(rmi_cook_cache *cache)
{
    if (cache->folder[0])
        trim_folder(cache);
    empty_memory(cache);
    rmi_mutex_destroy(&cache->mutex);
}
