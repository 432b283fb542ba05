/* Trimming the download cache to its limits, in short steps. A trim first scans the folder. It then removes the files
 * that have expired and, if the folder is too large, the least recently used ones. */
#ifndef RMI_SOURCES_CACHE_TRIM_H
#define RMI_SOURCES_CACHE_TRIM_H

#include "base/array.h"
#include "sources/repository/cache/disk_cache.h"

typedef enum rmi_trim_phase { RMI_TRIM_IDLE = 0, RMI_TRIM_SCANNING, RMI_TRIM_EVICTING } rmi_trim_phase;

typedef struct rmi_trim {
    /* The owner sets these. */
    const rmi_disk_cache *cache;
    const rm_allocator *allocator;
    bool (*in_use)(const rmi_disk_cache_key *key, void *context); /* such a file is not removed */
    void *context;

    rmi_trim_phase phase;
    uint64_t bytes; /* the footprint of the files that were found and not removed */
    uint64_t goal;  /* files are removed while bytes is above this */
    rmi_folder_reader reader;
    /* The files, as a binary heap with the next to be removed on top. It is stored in blocks, so that growing never
     * copies it. */
    RMI_ARRAY(struct rmi_trim_file *) blocks;
    size_t count;
} rmi_trim;

/* Starts a trim if none is under way, and does a bounded amount of its work. RM_PENDING until it has ended. */
rm_result rmi_trim_step(rmi_trim *trim);
/* Abandons the trim that is under way, if any. */
void rmi_trim_stop(rmi_trim *trim);

#endif
