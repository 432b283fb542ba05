/* Archives of either kind: mounting one from a path, another mount or the host's reader, and listing what is inside.
 *
 *     rm_mount_path(rm, argv[1], NULL);
 *     rm_list_archive(rm, "game.rmpak", print_entry, NULL);
 *
 * The content decides whether a file is a zip or a pack, not its extension. Each of these calls links both readers.
 */
#ifndef RESMGR_ARCHIVE_H
#define RESMGR_ARCHIVE_H

#include <resmgr/mount.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Mounts a folder, a zip or a pack.
 * Fails: like rm_mount_dir, rm_mount_zip or rm_mount_pack.
 * Thread: any. */
RM_API rm_mount rm_mount_path(rm_manager *rm, const char *path, const rm_mount_desc *desc);

/* Mounts the zip or the pack in size bytes of an open file, from offset on; a size of 0 reaches to its end. On Android
 * that is an APK, with desc->root "assets", or what AAsset_openFileDescriptor64 gives. The descriptor stays the
 * caller's, and may be closed at once: the mount keeps a duplicate, and never moves the file position. On Windows it is
 * one of the C runtime's, as from _wopen. It must be open, or that runtime ends the program.
 * Fails: like rm_mount_zip_range or rm_mount_pack_range; RM_ERR_ARGUMENT for a negative descriptor, RM_ERR_IO for one
 * that can't be read or is no regular file, such as a pipe, or RM_ERR_UNSUPPORTED for desc->watch.
 * Thread: any. */
RM_API rm_mount rm_mount_descriptor(rm_manager *rm, int descriptor, uint64_t offset, uint64_t size,
                                    const rm_mount_desc *desc);

/* Mounts a zip or a pack that is itself a file of a mount. It keeps that file open, even if its mount is unmounted, and
 * threads take turns to read it. That is slow if the outer archive has compressed it: desc->map then helps, which reads
 * it all into memory once.
 * Fails: like rm_stream_open or rm_mount_archive_reader.
 * Thread: as for rm_stream_open. */
RM_API rm_mount rm_mount_nested(rm_manager *rm, const char *name, const rm_mount_desc *desc);

/* The bytes of an archive that the host reads itself, such as an encrypted one. */
typedef struct rm_archive_reader {
    const char *label; /* what messages call it */
    uint64_t size;
    /* Reads exactly size bytes, which lie inside the archive. Any thread may call it, but only one at a time. */
    rm_result (*read)(uint64_t offset, void *buffer, size_t size, void *user);
    void (*close)(void *user); /* optional; once the mount has closed, or if mounting fails */
    void *user;
} rm_archive_reader;

/* Mounts a zip or a pack through a reader. With desc->map, it is all read into memory at once.
 * Fails: like rm_mount_zip or rm_mount_pack, with the reader's error, with RM_ERR_UNSUPPORTED for desc->watch, or with
 * RM_ERR_LIMIT for desc->map beyond rm_limits.file_bytes.
 * Thread: any. */
RM_API rm_mount rm_mount_archive_reader(rm_manager *rm, const rm_archive_reader *reader, const rm_mount_desc *desc);

/* Its strings are valid during the visit. */
typedef struct rm_archive_entry {
    const char *name;
    uint64_t size;        /* bytes; of the cooked form, if it has one */
    uint64_t stored_size; /* bytes in the archive, which equal files of a pack share */
    uint64_t checksum;    /* of the content: CRC-32 in a zip, the low half of XXH3-128 in a pack */
    const char *codec;    /* "store", "deflate", "deflate64", "bzip2", "lzma", "lz4", "zstd" or "other" */
    const char *cooked;   /* the format that it was cooked to, or NULL */
    rm_result result;     /* RM_OK, or why it can't be read */
    const char *message;  /* why, in words, or "" */
    int64_t modified;     /* seconds since 1970; 0 in a pack. A zip's time is read as UTC if it names no zone */
} rm_archive_entry;

/* Visits each file of an archive in the order stored, and mounts nothing. rm_verify_archive first reads each to its end
 * and checks it, cooked ones too. The manager only supplies the allocator, the limits and the log.
 * Fails: like rm_mount_zip or rm_mount_pack. A bad entry doesn't fail the call; see its result.
 * Thread: any. */
RM_API rm_result rm_list_archive(rm_manager *rm, const char *path,
                                 bool (*visit)(const rm_archive_entry *entry, void *user), void *user);
RM_API rm_result rm_verify_archive(rm_manager *rm, const char *path,
                                   bool (*visit)(const rm_archive_entry *entry, void *user), void *user);

typedef struct rm_archive_list_desc {
    const char *encoding; /* as in rm_mount_desc */
    bool verify;          /* as rm_verify_archive does */
} rm_archive_list_desc;

/* rm_list_archive with options; desc may be NULL.
 * Fails: like rm_list_archive.
 * Thread: any. */
RM_API rm_result rm_list_archive_ex(rm_manager *rm, const char *path, const rm_archive_list_desc *desc,
                                    bool (*visit)(const rm_archive_entry *entry, void *user), void *user);

#ifdef __cplusplus
}
#endif
#endif
