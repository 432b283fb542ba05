/* The download cache on disk. It keeps nothing in memory, so any number of threads and processes can share a folder.
 *
 * A file's data is named for its hash and never changes. Its record says which data is current, and is replaced in one
 * step, after the data is in place. So whenever a writer dies, a reader finds the old file or the new one. */
#ifndef RMI_SOURCES_DOWNLOAD_CACHE_H
#define RMI_SOURCES_DOWNLOAD_CACHE_H

#include "sources/repository/cache/record.h"

#define RMI_KEY_LENGTH 32
#define RMI_RECORD_SUFFIX ".rmrecord"
#define RMI_DATA_SUFFIX ".rmdata"
#define RMI_PART_SUFFIX ".rmpart"

typedef struct rmi_disk_cache {
    char folder[RMI_PATH_SIZE - 128]; /* leaves room for any file's name */
    char site[RMI_SITE_SIZE];
    uint64_t max_bytes;
    uint32_t max_age_s; /* or RM_FOREVER */
} rmi_disk_cache;

/* What the files of one name of one site start with. */
typedef struct rmi_disk_cache_key {
    char hex[RMI_KEY_LENGTH + 1];
} rmi_disk_cache_key;

rmi_disk_cache_key rmi_disk_cache_key_of(const rmi_disk_cache *cache, const char *name);
/* hash is NULL for a record. */
void rmi_disk_cache_path(const rmi_disk_cache *cache, const rmi_disk_cache_key *key, const char *hash,
                         const char *suffix, char path[RMI_PATH_SIZE]);
bool rmi_disk_cache_too_old(const rmi_disk_cache *cache, int64_t used_ns);

/* A record of any site, whether its data is there or not. */
rm_result rmi_disk_cache_read_record(const rmi_disk_cache *cache, const rmi_disk_cache_key *key,
                                     rmi_download_record *record);
/* The record of a file of this site that is there and has not expired. Else RM_ERR_NOT_FOUND, or why the record could
 * not be read. */
rm_result rmi_disk_cache_find(const rmi_disk_cache *cache, const rmi_disk_cache_key *key, rmi_download_record *record);
/* Opens a record's data, checks its hash, and counts it as used. A file that fails the check is dropped, and is
 * RM_ERR_CORRUPT. So is one that can't be read through, if it is replaceable; otherwise that stays, and is RM_ERR_IO.
 */
rm_result rmi_disk_cache_open(const rmi_disk_cache *cache, const rmi_disk_cache_key *key,
                              const rmi_download_record *record, bool replaceable, rmi_file *file,
                              char path[RMI_PATH_SIZE]);
rm_result rmi_disk_cache_write_record(const rmi_disk_cache *cache, const rmi_disk_cache_key *key,
                                      const rmi_download_record *record);
/* Removes the data with this hash, and the record if it is that data's. */
void rmi_disk_cache_drop(const rmi_disk_cache *cache, const rmi_disk_cache_key *key, const char *hash);

/* A file being written, which no other thread or process can take meanwhile. */
typedef struct rmi_part_file {
    rmi_file file;
    uint64_t size;
    char path[RMI_PATH_SIZE];
} rmi_part_file;

/* Given the hash that the file will have, this picks up what an earlier download left; else the part is empty. One of
 * the next three calls must follow. */
rm_result rmi_part_open(const rmi_disk_cache *cache, const rmi_disk_cache_key *key, const char *hash,
                        rmi_part_file *part);
/* Makes the part the record's data, and the record current. If that fails, the old file stays. */
rm_result rmi_part_commit(const rmi_disk_cache *cache, const rmi_disk_cache_key *key, const rmi_download_record *record,
                          rmi_part_file *part);
void rmi_part_discard(rmi_part_file *part);
void rmi_part_keep(rmi_part_file *part);

/* Visits the records that rmi_disk_cache_find would give, until visit returns something other than RM_OK. */
rm_result rmi_disk_cache_list(const rmi_disk_cache *cache,
                              rm_result (*visit)(const rmi_download_record *record, void *context), void *context);
/* Removes what has expired and then, if the folder is too large, what was used least recently, except where keep says
 * otherwise. Stores the bytes that are left. */
rm_result rmi_disk_cache_trim(const rmi_disk_cache *cache, const rm_allocator *allocator,
                              bool (*keep)(const rmi_disk_cache_key *key, void *context), void *context,
                              uint64_t *bytes);

#endif
