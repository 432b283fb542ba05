/* A pack's index in memory, and the functions of rmi_archive_format that use it. */
#ifndef RMI_SOURCES_PACK_INDEX_H
#define RMI_SOURCES_PACK_INDEX_H

#include "base/hash.h"
#include "sources/archive/archive.h"
#include "sources/pack/pack_format.h"

/* The tables, byte for byte as in the pack. A matching checksum proves nothing about a crafted pack, so each record is
 * checked when it is used. */
typedef struct rmi_pack_index {
    const uint8_t *entries, *chunks, *keys;
    const char *strings; /* ends in a NUL */
    uint32_t version, chunk_size, chunk_count, strings_size;
    uint64_t data_end; /* where the index starts */
    uint8_t *copy;     /* holds the tables, unless the archive is in memory */
    size_t size;

    /* While it loads. */
    uint64_t checksum;
    size_t hashed; /* bytes */
    rmi_hasher *hasher;
} rmi_pack_index;

rm_result rmi_pack_load_step(rmi_archive *archive);
void rmi_pack_unload(rmi_archive *archive);
rm_result rmi_pack_find(const rmi_archive *archive, const char *name, uint32_t *number);
bool rmi_pack_describe(const rmi_archive *archive, uint32_t number, rm_archive_entry *entry);
bool rmi_pack_has_good_name(const rmi_archive *archive, const rm_archive_entry *entry);

#endif
