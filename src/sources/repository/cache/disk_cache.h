/* The download cache's folder: how its files are named, and finding and removing them.
 *
 * The cache keeps no state in memory, so any number of threads and processes can share a folder. A data file is named
 * after its hash and never changes. A record says which data file is current, and is replaced atomically once the new
 * data is in place. So whenever a writer dies, a reader finds either the old version or the new one. */
#ifndef RMI_SOURCES_DISK_CACHE_H
#define RMI_SOURCES_DISK_CACHE_H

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

/* The start of the file names that belong to one name of one site. */
typedef struct rmi_disk_cache_key {
    char hex[RMI_KEY_LENGTH + 1];
} rmi_disk_cache_key;

/* url is the record's: a copy from a name's own URL gets a key of its own, so it never replaces the site's copy. */
rmi_disk_cache_key rmi_disk_cache_key_of(const rmi_disk_cache *cache, const char *name, const char *url);
/* A number that all keys of one name share, whatever their URL. */
uint64_t rmi_disk_cache_name_id(const rmi_disk_cache_key *key);
/* hash is NULL for a record. */
void rmi_disk_cache_path(const rmi_disk_cache *cache, const rmi_disk_cache_key *key, const char *hash,
                         const char *suffix, char path[RMI_PATH_SIZE]);

/* What a file of this size counts toward max_bytes: its data and its record, in whole disk blocks. */
uint64_t rmi_disk_cache_footprint(uint64_t size);
bool rmi_disk_cache_expired(const rmi_disk_cache *cache, int64_t used_ns);

/* Reads a record of any site, whether its data exists or not. */
rm_result rmi_disk_cache_read_record(const rmi_disk_cache *cache, const rmi_disk_cache_key *key,
                                     rmi_download_record *record);
/* Reads a record of this site whose data exists and has not expired. Otherwise RM_ERR_NOT_FOUND, or the reason why the
 * record could not be read. */
rm_result rmi_disk_cache_find(const rmi_disk_cache *cache, const rmi_disk_cache_key *key, rmi_download_record *record);
/* Removes the data with this hash, and the record too if it points to that data. */
void rmi_disk_cache_drop(const rmi_disk_cache *cache, const rmi_disk_cache_key *key, const char *hash);

#endif
