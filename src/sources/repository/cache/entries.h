/* The entries of the download cache's folder. Any file that is not named like one of the cache's own is ignored. */
#ifndef RMI_SOURCES_CACHE_ENTRIES_H
#define RMI_SOURCES_CACHE_ENTRIES_H

#include "sources/repository/cache/disk_cache.h"

typedef enum rmi_disk_entry_kind { RMI_ENTRY_RECORD, RMI_ENTRY_DATA, RMI_ENTRY_PART } rmi_disk_entry_kind;

/* A file's name, taken apart. */
typedef struct rmi_disk_entry {
    rmi_disk_entry_kind kind;
    rmi_disk_cache_key key;
    char hash[RMI_KEY_LENGTH + 1]; /* empty for a record */
} rmi_disk_entry;

/* False if the file is not the cache's. */
bool rmi_disk_entry_parse(const char *name, rmi_file_kind kind, rmi_disk_entry *entry);
void rmi_disk_entry_path(const rmi_disk_cache *cache, const rmi_disk_entry *entry, char path[RMI_PATH_SIZE]);
/* Removes a part file. RM_ERR_EXISTS if a download is writing to it. */
rm_result rmi_disk_entry_remove_part(const char *path);

/* Visits each record that rmi_disk_cache_find would give, except the index's, until visit fails. */
rm_result rmi_disk_cache_list(const rmi_disk_cache *cache,
                              rm_result (*visit)(const rmi_download_record *record, void *context), void *context);

#endif
