/* Writing to the download cache. Everything goes into a temporary "part" file first, and is then renamed into place. */
#ifndef RMI_SOURCES_PART_FILE_H
#define RMI_SOURCES_PART_FILE_H

#include "sources/repository/cache/disk_cache.h"

/* It is locked while it is open, so no other thread or process writes to it or removes it. */
typedef struct rmi_part_file {
    rmi_file file;
    uint64_t size;
    char path[RMI_PATH_SIZE];
} rmi_part_file;

/* Given the hash that the finished file will have, this reopens what an earlier download left. If hash is NULL, the
 * part starts empty. One of the next three calls must follow. */
rm_result rmi_part_open(const rmi_disk_cache *cache, const rmi_disk_cache_key *key, const char *hash,
                        rmi_part_file *part);
/* Makes the part the record's data, and the record current. If that fails, the old version stays. */
rm_result rmi_part_commit(const rmi_disk_cache *cache, const rmi_disk_cache_key *key, const rmi_download_record *record,
                          rmi_part_file *part);
void rmi_part_discard(rmi_part_file *part);
/* Closes the part and leaves it on disk, for a later download to resume. */
void rmi_part_keep(rmi_part_file *part);

rm_result rmi_disk_cache_write_record(const rmi_disk_cache *cache, const rmi_disk_cache_key *key,
                                      const rmi_download_record *record);

#endif
