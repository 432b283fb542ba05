/* Finding a zip's central directory. */
#ifndef RMI_SOURCES_ZIP_END_H
#define RMI_SOURCES_ZIP_END_H

#include "sources/archive/archive.h"

typedef struct rmi_zip_directory {
    uint64_t offset, size;
    uint64_t count; /* of entries, as declared; without Zip64 it may have wrapped around */
    uint64_t shift; /* to add to each stored offset, modulo 2^64, if other bytes come before the archive */
} rmi_zip_directory;

/* How far the search has come. It starts zeroed. */
typedef struct rmi_zip_search {
    uint64_t searched; /* bytes, from the archive's end */
    size_t candidates;
} rmi_zip_search;

/* Searches one more window, backward from the end. RM_PENDING asks for another call. */
rm_result rmi_zip_find_directory(const rmi_archive *archive, rmi_scratch *scratch, rmi_zip_search *progress,
                                 rmi_zip_directory *out);

#endif
