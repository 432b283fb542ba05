/* What zips and packs share: an open archive, its files, and the interface of a format.
 * Failures set the last error. Those of one file don't repeat its name or the archive's, which the caller adds. */
#ifndef RMI_SOURCES_ARCHIVE_H
#define RMI_SOURCES_ARCHIVE_H

#include "base/os/atomic.h"
#include "base/os/file.h"
#include "compress/scratch.h"

#include <resmgr/archive.h>

typedef struct rmi_archive_format rmi_archive_format;

/* Where an archive's bytes lie. */
typedef struct rmi_archive_place {
    const char *path;      /* NULL: in memory */
    const void *data;      /* that memory */
    uint64_t offset, size; /* in a file, a size of 0 reaches to its end */
    bool map;
} rmi_archive_place;

/* One reading of an archive's index. It never changes once open, so threads share it with no lock. */
typedef struct rmi_archive {
    const rmi_archive_format *format;
    rm_manager *rm;
    rm_allocator allocator;
    rmi_scratch_pool *pool;
    const char *label; /* for messages */
    RMI_ATOMIC(size_t) references;
    uintptr_t generation; /* how many readings of a watched file came before it */

    uint64_t size;
    const uint8_t *bytes; /* all of it, if it is mapped or in memory; else it is read from file */
    rmi_file file;
    bool has_file;
    uint64_t file_offset;
    uint64_t file_stamp;
    rm_bytes mapping;

    void *index;          /* the format's */
    uint32_t entry_count; /* entries count up from 0, in the order stored */
} rmi_archive;

/* The first field of a format's own struct for an open file. */
typedef struct rmi_archive_file {
    rmi_archive *archive;
    uint32_t number;
    rm_archive_entry entry;
    rmi_scratch *scratch; /* borrowed by rmi_archive_scratch, until the file closes at the latest */
} rmi_archive_file;

struct rmi_archive_format {
    const char *name;
    /* Sets index and entry_count. If index is set, unload follows even after a failure. */
    rm_result (*load)(rmi_archive *archive);
    void (*unload)(rmi_archive *archive);
    /* RM_ERR_NOT_FOUND has no message. */
    rm_result (*find)(const rmi_archive *archive, const char *name, uint32_t *number);
    /* Fills in name, size, checksum and cooked, from the index alone. False if the entry stands for no file. */
    bool (*describe)(const rmi_archive *archive, uint32_t number, rm_archive_entry *entry);
    /* Optional: whether a name from describe is canonical, for a format that has not looked at load. */
    bool (*has_good_name)(const rmi_archive *archive, const rm_archive_entry *entry);

    size_t file_size; /* of its struct, which open gets zeroed but for the first field */
    /* Adds stored_size and codec to the entry, as far as it gets. Acquires nothing. */
    rm_result (*open)(rmi_archive_file *file);
    /* As in rm_source_desc, but never for 0 bytes, and view only where the archive has bytes. */
    rm_result (*read)(rmi_archive_file *file, uint64_t offset, void *buffer, size_t size);
    rm_result (*view)(rmi_archive_file *file, const void **data);
    void (*close)(rmi_archive_file *file); /* optional */
    /* Optional: checks what reading a file through does not. */
    rm_result (*verify)(rmi_archive_file *file);
};

extern const rmi_archive_format rmi_zip_format, rmi_pack_format;

/* With one reference. label must outlive it. */
rm_result rmi_archive_open(rm_manager *rm, rmi_scratch_pool *pool, const rmi_archive_format *format,
                           const rmi_archive_place *place, const char *label, rmi_archive **out);
void rmi_archive_retain(rmi_archive *archive);
void rmi_archive_release(rmi_archive *archive);
/* RM_ERR_LIMIT if the manager allows fewer entries. */
rm_result rmi_archive_check_count(const rmi_archive *archive, uint64_t count);
/* describe and has_good_name together, for listing. */
bool rmi_archive_entry(const rmi_archive *archive, uint32_t number, rm_archive_entry *entry);

/* A range that leaves the archive is RM_ERR_CORRUPT. */
rm_result rmi_archive_read(const rmi_archive *archive, uint64_t offset, void *buffer, size_t size);
/* The same with no copy where the archive has bytes; else it reads into scratch->stored. */
rm_result rmi_archive_fetch(const rmi_archive *archive, rmi_scratch *scratch, uint64_t offset, size_t size,
                            const uint8_t **bytes);

/* XXH3-64 of a name of at most RM_MAX_NAME bytes, in lower case. */
uint64_t rmi_archive_hash_name(const char *name, size_t length, uint64_t seed);
rm_result rmi_archive_fail_ambiguous(const char *first, const char *second);

/* A file holds a reference to its archive. entry is filled in as far as can be, even after a failure. */
rm_result rmi_archive_file_open(rmi_archive *archive, uint32_t number, rm_archive_entry *entry, rmi_archive_file **out);
void rmi_archive_file_close(rmi_archive_file *file);
/* NULL without memory. */
rmi_scratch *rmi_archive_scratch(rmi_archive_file *file);
/* Gives the scratch back early, since a loader may keep its file open for long after the one read. */
void rmi_archive_return_scratch(rmi_archive_file *file);
/* Reads a file from start to end, and hands each piece to take, which may be NULL. */
rm_result rmi_archive_read_through(rmi_archive_file *file, void (*take)(rm_bytes piece, void *context), void *context);

/* The public mount calls of both formats, which check their own arguments here. */
rm_mount rmi_archive_mount_file(rm_manager *rm, const rmi_archive_format *format, const char *path, uint64_t offset,
                                uint64_t size, const rm_mount_desc *desc);
rm_mount rmi_archive_mount_memory(rm_manager *rm, const rmi_archive_format *format, const void *data, size_t size,
                                  const rm_mount_desc *desc);

static inline size_t rmi_at_most(uint64_t wanted, size_t most)
{
    return wanted < most ? (size_t)wanted : most;
}

#endif
