/* The parts of the zip reader. The format is PKWARE's APPNOTE.TXT. */
#ifndef RMI_SOURCES_ZIP_H
#define RMI_SOURCES_ZIP_H

#include "base/array.h"
#include "sources/archive/archive.h"

#define RMI_ZIP_LOCAL_SIGNATURE 0x04034B50u
#define RMI_ZIP_LOCAL_SIZE 30
#define RMI_ZIP_CENTRAL_SIGNATURE 0x02014B50u
#define RMI_ZIP_CENTRAL_SIZE 46

enum { RMI_ZIP_STORED = 0, RMI_ZIP_DEFLATE = 8, RMI_ZIP_ZSTD = 93 };

/* ---- zip_end.c: finding the central directory ---- */

typedef struct rmi_zip_directory {
    uint64_t offset, size;
    uint64_t count; /* as declared; without Zip64 it may have wrapped */
    uint64_t shift; /* what bytes before the archive add to each offset in it, modulo 2^64 */
} rmi_zip_directory;

rm_result rmi_zip_find_directory(const rmi_archive *archive, rmi_scratch *scratch, rmi_zip_directory *out);

/* ---- zip_record.c: one record of it ---- */

/* Room for what a name may lose on its way to the canonical form, and then to grow threefold out of CP437. */
#define RMI_ZIP_LONGEST_RAW_NAME (RM_MAX_NAME + 64)
#define RMI_ZIP_NAME_SIZE (3 * RMI_ZIP_LONGEST_RAW_NAME + 1)

typedef struct rmi_zip_entry {
    uint64_t header; /* where its local header lies */
    uint64_t stored_size, size;
    uint32_t crc;
    uint32_t name; /* where it starts in the index's names */
    uint16_t name_length;
    uint16_t method;
    bool encrypted : 1;
    bool ambiguous : 1; /* another name differs only in letter case */
    bool replaced : 1;  /* a later entry has the same name */
} rmi_zip_entry;

typedef enum rmi_zip_kind { RMI_ZIP_FILE, RMI_ZIP_FOLDER, RMI_ZIP_SKIPPED } rmi_zip_kind;

/* From the record's fixed part. */
size_t rmi_zip_record_size(const uint8_t *record);
/* Gives a file's name in UTF-8, and all of its entry but where that name lies. For SKIPPED the last message says why.
 */
rmi_zip_kind rmi_zip_parse_record(const uint8_t *record, size_t size, rmi_zip_entry *entry,
                                  char name[RMI_ZIP_NAME_SIZE]);
/* Makes such a name canonical, in place. False if its file is to be skipped, and the last message says why. */
bool rmi_zip_normalize_name(rmi_zip_entry *entry, char *name);

/* ---- zip_index.c: all of it ---- */

typedef struct rmi_zip_index {
    RMI_ARRAY(rmi_zip_entry) entries; /* by header */
    RMI_ARRAY(char) names;
    uint32_t *slots; /* linear-probed: an entry's number plus 1, under those bits of its hash that don't place it */
    size_t slot_count;
    uint64_t seed;     /* of the hashes, so that no archive can be made whose names all collide */
    uint64_t data_end; /* where the central directory starts */
    size_t warnings;
} rmi_zip_index;

rm_result rmi_zip_load(rmi_archive *archive);
void rmi_zip_unload(rmi_archive *archive);
rm_result rmi_zip_find(const rmi_archive *archive, const char *name, uint32_t *number);
/* Where the next entry, or the central directory, starts. */
uint64_t rmi_zip_entry_end(const rmi_zip_index *index, size_t number);

/* ---- zip_file.c and zip_stream.c: an entry's data ---- */

typedef struct rmi_zip_stream rmi_zip_stream;

typedef struct rmi_zip_file {
    rmi_archive_file base;
    const rmi_zip_entry *entry;
    uint64_t data;          /* where the stored bytes start */
    uint64_t summed;        /* how much of a stored entry sum covers, from its start */
    uint32_t sum;           /* CRC-32 */
    rmi_zip_stream *stream; /* for a compressed entry that is read in pieces */
} rmi_zip_file;

rm_result rmi_zip_check_crc(const rmi_zip_entry *entry, uint32_t crc);
rm_result rmi_zip_stream_read(rmi_zip_file *file, uint64_t offset, uint8_t *buffer, size_t size);
void rmi_zip_stream_close(rmi_zip_file *file);

#endif
