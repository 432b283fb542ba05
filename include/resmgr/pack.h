/* Packs (.rmpak): the library's own archives, made for loading fast. `resmgr pack` writes them too.
 *
 *     rm_pack_build("game.rmpak", &(rm_pack_desc){.folder = "assets", .cooker = rm_cook_image}, NULL);
 *     rm_mount_pack(rm, "game.rmpak", &(rm_mount_desc){.map = true});
 *
 * Every byte is checked before it is delivered. A stored entry of a mapped pack is loaded with no copy.
 */
#ifndef RESMGR_PACK_H
#define RESMGR_PACK_H

#include <resmgr/cook.h>
#include <resmgr/manager.h>
#include <resmgr/mount.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Mounts a pack.
 * Fails: RM_ERR_NOT_FOUND, RM_ERR_IO, RM_ERR_CORRUPT, RM_ERR_UNSUPPORTED for a newer version of the format or in a
 * build without packs, or RM_ERR_LIMIT beyond rm_limits.archive_entries.
 * Thread: any. */
RM_API rm_mount rm_mount_pack(rm_manager *rm, const char *path, const rm_mount_desc *desc);

/* rm_mount_pack for size bytes of a file, from offset on; a size of 0 reaches to its end.
 * Fails: like rm_mount_pack, or with RM_ERR_ARGUMENT for a range that leaves the file.
 * Thread: any. */
RM_API rm_mount rm_mount_pack_range(rm_manager *rm, const char *path, uint64_t offset, uint64_t size,
                                    const rm_mount_desc *desc);

/* rm_mount_pack for a pack in memory, which is not copied, and must stay unchanged until the mount has closed (see
 * rm_unmount). Align it to 16, or stored entries are copied.
 * Fails: like rm_mount_pack.
 * Thread: any. */
RM_API rm_mount rm_mount_pack_memory(rm_manager *rm, const void *data, size_t size, const rm_mount_desc *desc);

/* With any codec, a chunk that would shrink by less than a sixteenth is stored uncompressed. */
typedef enum rm_codec {
    RM_CODEC_AUTO = 0, /* LZ4, or Zstandard where that saves a further eighth; always LZ4 for cooked files */
    RM_CODEC_STORE,
    RM_CODEC_LZ4, /* the fastest to load */
    RM_CODEC_ZSTD /* the smallest */
} rm_codec;

/* Progress so far; after the build, its totals. */
typedef struct rm_pack_progress {
    size_t files, total_files;
    uint64_t bytes, total_bytes; /* of the input */
    uint64_t pack_bytes;         /* written */
    size_t cooked_files;
    size_t shared_files;   /* equal to an earlier one, and so not stored again */
    size_t left_out_files; /* private files of the folder, which dot_files would take */
    size_t reused_files;   /* whose cooked or compressed form an earlier build had left in the cache */
} rm_pack_progress;

typedef struct rm_pack_desc {
    const char *folder;          /* its files, but for private ones (see dot_files) and the pack itself; may be NULL */
    const rm_memory_file *files; /* these too, whatever their names; each replaces the folder's file of that name */
    size_t file_count;
    /* Names to store first, in this order, so that they can be read without seeking. Unknown names are ignored. The
     * other files follow, sorted by name. */
    const char *const *order;
    size_t order_count;
    rm_codec codec;
    uint32_t threads; /* the caller's included; 0: one for each core. The pack's bytes don't depend on it */
    rm_cooker cooker; /* is offered each file of up to 256 MiB for which no rule chooses; may be NULL */
    void *cooker_user;
    /* These two are optional, and run on the calling thread. */
    bool (*filter)(const char *name, void *user);                     /* false leaves a file or a link out */
    bool (*progress)(const rm_pack_progress *progress, void *user);   /* false cancels */
    void (*log)(rm_log_level level, const char *message, void *user); /* as in rm_config */
    void *user;
    rm_allocator allocator; /* for all but Zstandard's state, which comes from malloc */
    bool trusted;           /* the host's own content, as in rm_mount_desc: symbolic links may leave the folder */
    /* Take private files too: names that start with a dot (.git, .env), backups (logo.png~), and what an operating
     * system adds (Thumbs.db). */
    bool dot_files;
    bool force; /* write the pack even if that replaces one of the folder's files which is not a pack */
    /* Called on the calling thread for a dangling symbolic link, and for a Git LFS pointer or an HTML page under an
     * asset's name. Return true to go on: the link is left out, and the file is packed. NULL: the build fails. */
    bool (*on_problem)(const char *name, rm_result result, const char *message, void *user);
    /* Rules, and a cache that makes the next build quick. The cache holds no results of a host's `cooker`. */
    rm_cook_desc cook;
    /* Optional. Called on the calling thread for each file that a cooker ran on, with why no cached result would do. */
    void (*on_cooked)(const char *name, const char *cooker, const char *reason, void *user);
} rm_pack_desc;

/* Writes a pack to a path on disk, with no manager. The same input gives the same bytes. It starts threads unless
 * desc->threads is 1, and they have ended when it returns. However many there are, the files being read, cooked and
 * compressed take at most 256 MiB plus what two of them need. totals may be NULL.
 * Fails: RM_ERR_NOT_FOUND for a missing folder, RM_ERR_AMBIGUOUS where two names differ only in letter case,
 * RM_ERR_EXISTS if the pack would replace an input, RM_ERR_IO for a link that leaves the folder, RM_ERR_NAME for a link
 * to a dot name, RM_ERR_CORRUPT for a mistake in the rules, RM_ERR_CANCELLED, RM_ERR_UNSUPPORTED in a build without
 * packs, or with the error of a file that has a problem or can't be read, cooked or written, which the message names.
 * An older file at the path stays whole.
 * Thread: any. */
RM_API rm_result rm_pack_build(const char *path, const rm_pack_desc *desc, rm_pack_progress *totals);

#ifdef __cplusplus
}
#endif
#endif
