/* Opening a file of the download cache, and checking it against its record's hash. */
#ifndef RMI_SOURCES_CACHED_FILE_H
#define RMI_SOURCES_CACHED_FILE_H

#include "sources/repository/cache/disk_cache.h"

typedef struct rmi_cached_file {
    rmi_file file;
    rmi_file_status status; /* when it was opened */
    rmi_disk_cache_key key;
    uint64_t size; /* this and sha256 are the record's */
    char sha256[RMI_SHA256_HEX];
    rmi_sha256 hash; /* of the first `hashed` bytes */
    uint64_t hashed;
    char path[RMI_PATH_SIZE];
} rmi_cached_file;

/* If it succeeds, the caller closes cached->file. */
rm_result rmi_cached_file_open(const rmi_disk_cache *cache, const rmi_disk_cache_key *key,
                               const rmi_download_record *record, rmi_cached_file *cached);
/* Hashes up to max_bytes more, and returns RM_PENDING until it has reached the end. A file with the wrong size or hash
 * is removed from the cache, and is RM_ERR_CORRUPT. So is an unreadable one, if it can be downloaded again
 * (`replaceable`); otherwise that one stays, and is RM_ERR_IO. */
rm_result rmi_cached_file_verify(const rmi_disk_cache *cache, rmi_cached_file *cached, uint64_t max_bytes,
                                 bool replaceable);
/* Marks the file as just used, which is what the cache's LRU order goes by. */
void rmi_cached_file_touch(const rmi_cached_file *cached);

/* Adds a range of a file to a hash. Fails like rmi_file_read. */
rm_result rmi_hash_file_range(rmi_sha256 *hash, rmi_file file, uint64_t offset, uint64_t size);

#endif
