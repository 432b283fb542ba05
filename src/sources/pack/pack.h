/* The parts of the pack reader. */
#ifndef RMI_SOURCES_PACK_H
#define RMI_SOURCES_PACK_H

#include "sources/archive/archive.h"
#include "sources/pack/pack_format.h"

/* The tables as they lie in the pack. Their checksum matches, but each record is doubted when it is used. */
typedef struct rmi_pack_index {
    const uint8_t *entries, *chunks, *keys;
    const char *strings; /* ends in a NUL */
    uint32_t chunk_size, chunk_count, strings_size;
    uint64_t data_end; /* where the index starts */
    uint8_t *copy;     /* what the tables lie in, unless that is the archive's own bytes */
    size_t size;
} rmi_pack_index;

rm_result rmi_pack_load(rmi_archive *archive);
void rmi_pack_unload(rmi_archive *archive);
rm_result rmi_pack_find(const rmi_archive *archive, const char *name, uint32_t *number);
bool rmi_pack_describe(const rmi_archive *archive, uint32_t number, rm_archive_entry *entry);
bool rmi_pack_has_good_name(const rmi_archive *archive, const rm_archive_entry *entry);

#endif
