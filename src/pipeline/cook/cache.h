/* The cook cache: entries of bytes under 128-bit keys, in a folder that processes may share, or else in memory. It
 * takes no lock on disk. An entry is renamed into place whole, and one that is damaged or gone is only a miss. */
#ifndef RMI_PIPELINE_COOK_CACHE_H
#define RMI_PIPELINE_COOK_CACHE_H

#include "base/array.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/os/file.h"
#include "base/os/thread.h"

#include <resmgr/manager.h>

typedef struct rmi_cook_cache {
    rm_manager *rm; /* for its allocator and log */
    rm_allocator allocator;
    char folder[RMI_PATH_SIZE]; /* a real path; "" for a cache in memory */
    uint64_t max_bytes;

    rmi_mutex mutex;  /* guards the rest */
    uint64_t written; /* on disk: bytes since the last trim; in memory: bytes held */
    bool warned;
    rmi_map entries; /* in memory: a key's low half -> the entry */
} rmi_cook_cache;

/* folder is NULL for a small cache in memory, and max_bytes 0 for the default. Close it even if this fails. */
rm_result rmi_cook_cache_open(rmi_cook_cache *cache, rm_manager *rm, const char *folder, uint64_t max_bytes);
/* Trims it to its size. */
void rmi_cook_cache_close(rmi_cook_cache *cache);

typedef struct rmi_cache_entry {
    rm_bytes bytes;
    size_t capacity; /* to free bytes.data with */
} rmi_cache_entry;

/* These may be called from any thread, and may change its last error. A failure to store is a warning, logged once.
 * put tells whether it wrote a file. */
bool rmi_cook_cache_get(rmi_cook_cache *cache, rmi_hash128 key, const rm_allocator *allocator, rmi_cache_entry *entry);
bool rmi_cook_cache_put(rmi_cook_cache *cache, rmi_hash128 key, const rm_bytes *pieces, size_t count);

/* These two are for a cache in a folder. The first checks an entry, stores the bytes unless it is sound, and gives the
 * stamp of its file. The second opens that file, which starts with the bytes, if it still has that stamp. */
bool rmi_cook_cache_ensure(rmi_cook_cache *cache, rmi_hash128 key, rm_bytes bytes, uint64_t *stamp);
bool rmi_cook_cache_open_entry(const rmi_cook_cache *cache, rmi_hash128 key, uint64_t stamp, rmi_file *file);

#endif
