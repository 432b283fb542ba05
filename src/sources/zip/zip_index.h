/* A zip's index in memory: its entries, and a hash table of their names. */
#ifndef RMI_SOURCES_ZIP_INDEX_H
#define RMI_SOURCES_ZIP_INDEX_H

#include "base/array.h"
#include "base/os/thread.h"
#include "sources/zip/zip_record.h"

#define RMI_ZIP_CHECKPOINTS 256

/* How far the CRC of a stored entry had come when it was closed. */
typedef struct rmi_zip_checkpoint {
    uint32_t number, crc;
    uint64_t summed;
} rmi_zip_checkpoint;

typedef struct rmi_zip_index {
    RMI_ARRAY(rmi_zip_entry) entries; /* sorted by header */
    RMI_ARRAY(uint32_t) folders;      /* that have a record: the offsets of their names */
    RMI_ARRAY(char) names;
    /* Open addressing with linear probing; 0 is free. The bits under slot_count - 1 hold an entry's number plus 1, and
     * the bits above hold the same bits of its hash, which spares most comparisons of names. */
    uint32_t *slots;
    size_t slot_count; /* a power of two, and at least twice the entries */
    uint64_t seed;     /* of the hashes, so that nobody can craft an archive whose names all collide */
    uint64_t data_end; /* where the central directory starts */
    bool has_transcoded_names;

    rmi_mutex mutex; /* guards the checkpoints, which are all that changes after loading */
    rmi_zip_checkpoint checkpoints[RMI_ZIP_CHECKPOINTS]; /* by an entry's number, modulo their count */
} rmi_zip_index;

static inline const char *rmi_zip_name(const rmi_zip_index *index, const rmi_zip_entry *entry)
{
    return index->names.items + entry->name;
}

uint32_t rmi_zip_hash(const rmi_zip_index *index, const rmi_zip_entry *entry);
/* Adds an entry to the table. True if it replaces an earlier one of the same name. */
bool rmi_zip_insert(rmi_zip_index *index, uint32_t number, uint32_t hash);
/* Where the next entry, or the central directory, starts. */
uint64_t rmi_zip_entry_end(const rmi_zip_index *index, size_t number);

/* These are for rmi_archive_format. */
rm_result rmi_zip_find(const rmi_archive *archive, const char *name, uint32_t *number);
bool rmi_zip_describe(const rmi_archive *archive, uint32_t number, rm_archive_entry *out);
const char *rmi_zip_folder_at(const rmi_archive *archive, size_t number);
const char *rmi_zip_explain_miss(const rmi_archive *archive, const char *name);

#endif
