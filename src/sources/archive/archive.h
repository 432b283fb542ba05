/* What zips and packs share: an open archive, its files, and the interface of a format.
 * Failures set the last error. A file's errors name neither it nor the archive; the caller adds both. */
#ifndef RMI_SOURCES_ARCHIVE_H
#define RMI_SOURCES_ARCHIVE_H

#include "base/os/atomic.h"
#include "base/os/file.h"
#include "compress/scratch.h"
#include "sources/archive/archive_folders.h"
#include "sources/archive/archive_name.h"

#include <resmgr/archive.h>

typedef struct rmi_archive_format rmi_archive_format;

/* Where an archive's bytes are, and how to read them. */
typedef struct rmi_archive_place {
    /* One of these four is set. */
    const char *path;
    const int *descriptor; /* the host's, of which the archive keeps a duplicate */
    const void *data;
    rm_result (*read)(uint64_t offset, void *buffer, size_t size, void *user); /* from many threads at once */

    uint64_t offset, size; /* in a file, a size of 0 reaches to its end */
    bool map;
    const char *encoding;                                           /* as in rm_mount_desc */
    bool (*read_ahead)(uint64_t offset, uint64_t size, void *user); /* optional, with `read`; as rm_stream_read_ahead */
    void (*release)(void *user); /* optional: a mount calls it once it is done with the bytes, or has failed */
    void *user;
} rmi_archive_place;

/* An archive and its index. Once loaded it never changes, so threads share it without a lock. When a watched file is
 * replaced, a new one is loaded. */
typedef struct rmi_archive {
    const rmi_archive_format *format;
    rm_manager *rm;
    rm_allocator allocator;
    rmi_scratch_pool *pool;
    const char *label; /* for messages */
    const char *encoding;
    RMI_ATOMIC(size_t) references;
    uintptr_t generation; /* how many versions of a watched file came before this one */

    uint64_t size;
    const uint8_t *bytes; /* all of it, if it is mapped or in memory; else `read` or `file` gives it */
    rm_result (*read)(uint64_t offset, void *buffer, size_t size, void *user);
    bool (*read_ahead)(uint64_t offset, uint64_t size, void *user);
    void *user;
    rmi_file file;
    bool has_file;
    uint64_t file_offset;
    uint64_t file_stamp;
    rm_bytes mapping;

    void *index;          /* the format's */
    uint32_t entry_count; /* entries count up from 0, in the order stored */
    rmi_archive_folders folders;
    uint64_t names_in_folders; /* while it loads: how many have been added to the tree */
} rmi_archive;

/* The first field of a format's own struct for an open file. */
typedef struct rmi_archive_file {
    rmi_archive *archive;
    uint32_t number;
    rm_archive_entry entry;
    rmi_scratch *scratch; /* borrowed by rmi_archive_scratch, and returned on closing at the latest */
} rmi_archive_file;

/* Offsets in an archive. */
typedef struct rmi_archive_extent {
    uint64_t start, end;
} rmi_archive_extent;

struct rmi_archive_format {
    const char *name;
    /* Does a bounded part of loading the index, and returns RM_PENDING until index and entry_count are complete. Once
     * index is set, unload follows, even after a failure. */
    rm_result (*load_step)(rmi_archive *archive);
    void (*unload)(rmi_archive *archive);
    /* RM_ERR_NOT_FOUND has no message. */
    rm_result (*find)(const rmi_archive *archive, const char *name, uint32_t *number);
    /* Fills in name, size, checksum, modified and cooked, from the index alone. False if the entry stands for no file.
     */
    bool (*describe)(const rmi_archive *archive, uint32_t number, rm_archive_entry *entry);
    /* Optional, for a format that doesn't check names when it loads: whether an entry's name is canonical. */
    bool (*has_good_name)(const rmi_archive *archive, const rm_archive_entry *entry);
    /* Optional: the folders that have an entry of their own, and so may be empty. NULL after the last. */
    const char *(*folder_at)(const rmi_archive *archive, size_t number);
    /* About where some bytes inside a file are stored, from the index alone: the file is described, but not open. The
     * extent is empty if that can't be told. */
    rmi_archive_extent (*locate)(const rmi_archive_file *file, uint64_t offset, uint64_t size);
    const char *(*explain_miss)(const rmi_archive *archive, const char *name); /* optional; as in rm_source_desc */

    size_t file_size; /* of the format's struct for an open file, which is zeroed but for its first field */
    /* Adds stored_size and codec to the entry, as far as it gets. If it fails, close is not called. */
    rm_result (*open)(rmi_archive_file *file);
    /* As in rm_source_desc. Neither is called for 0 bytes, and view only if the archive is in memory. */
    rm_result (*read)(rmi_archive_file *file, uint64_t offset, void *buffer, size_t size);
    rm_result (*view)(rmi_archive_file *file, const void **data);
    void (*close)(rmi_archive_file *file); /* optional */
    /* Optional: reads a file through, and checks more than reading does. */
    rm_result (*verify)(rmi_archive_file *file);
};

extern const rmi_archive_format rmi_zip_format, rmi_pack_format;

/* Opens the file of a place that has a path or a descriptor. */
rm_result rmi_archive_open_place(const rmi_archive_place *place, const char *label, rmi_file *file,
                                 rmi_file_status *status);
/* Opens an archive, with one reference, and loads its index. label and place->encoding must outlive it. */
rm_result rmi_archive_open(rm_manager *rm, const rmi_archive_format *format, const rmi_archive_place *place,
                           const char *label, rmi_archive **out);
/* The same in steps: begin, then call rmi_archive_load_step while it returns RM_PENDING. If a step fails, release the
 * archive. `like` lends its manager, format and label. */
rm_result rmi_archive_begin(const rmi_archive *like, const rmi_archive_place *place, rmi_archive **out);
rm_result rmi_archive_load_step(rmi_archive *archive);
void rmi_archive_retain(rmi_archive *archive);
void rmi_archive_release(rmi_archive *archive);
/* RM_ERR_LIMIT if the manager allows fewer entries. */
rm_result rmi_archive_check_count(const rmi_archive *archive, uint64_t count);
/* Describes an entry, and returns whether a listing shows it. */
bool rmi_archive_entry(const rmi_archive *archive, uint32_t number, rm_archive_entry *entry);

/* A range that leaves the archive is RM_ERR_CORRUPT. */
rm_result rmi_archive_read(const rmi_archive *archive, uint64_t offset, void *buffer, size_t size);
/* The same, into scratch->stored, or without a copy if the archive is in memory. */
rm_result rmi_archive_fetch(const rmi_archive *archive, rmi_scratch *scratch, uint64_t offset, size_t size,
                            const uint8_t **bytes);

rm_result rmi_archive_fail_ambiguous(const char *first, const char *second);

/* A file holds a reference to its archive. Even after a failure, entry has all that is known of it. */
rm_result rmi_archive_file_open(rmi_archive *archive, uint32_t number, rm_archive_entry *entry, rmi_archive_file **out);
void rmi_archive_file_close(rmi_archive_file *file);
/* NULL without memory. */
rmi_scratch *rmi_archive_scratch(rmi_archive_file *file);
/* Gives the scratch back early, since a loader may keep its file open for long after the one read. */
void rmi_archive_return_scratch(rmi_archive_file *file);
/* Reads a file from start to end, and hands each piece to take, which may be NULL. */
rm_result rmi_archive_read_through(rmi_archive_file *file, void (*take)(rm_bytes piece, void *context), void *context);

static inline size_t rmi_at_most(uint64_t wanted, size_t most)
{
    return wanted < most ? (size_t)wanted : most;
}

#endif
