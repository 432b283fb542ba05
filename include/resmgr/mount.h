/* Mounts: where files come from. They are stacked, and for each name the highest mount that has it wins.
 *
 *     rm_mount_dir(rm, "assets", NULL);
 *     rm_mount_dir(rm, "mods/hd", &(rm_mount_desc){.priority = 10});
 *
 * Names match in any ASCII letter case, and whether their accents are composed or decomposed. Mounting, unmounting and
 * changing a priority reload exactly the resources whose winning file changed. A mount lasts until rm_unmount or
 * rm_destroy. Paths on disk are UTF-8, on Windows too.
 *
 * Every call that mounts fails with RM_ERR_NAME for a bad `at` or `root`, and with RM_ERR_NOT_FOUND for a `root` that
 * the source lacks. A repository may not know its files yet, so there each miss names the root instead.
 */
#ifndef RESMGR_MOUNT_H
#define RESMGR_MOUNT_H

#include <resmgr/basics.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rm_mount {
    uint32_t bits;
} rm_mount;

typedef struct rm_mount_desc {
    const char *at; /* the folder that it appears under; NULL: the top */
    int priority;   /* the highest wins; among equals, the latest */
    bool watch;     /* hot reload: resources reload when their files change */
    bool map;       /* memory-map an archive; its file must then not be rewritten in place */
    bool trusted;   /* the host's own content: symbolic links may leave the folder, and stb_image may read it */
    bool poll;      /* watch by polling, for shares and containers that send no notifications */
    bool writable;  /* file.h and stream.h may write here; a folder is made if need be, and an archive is refused */
    const char *encoding; /* of a zip's names that are not UTF-8, such as "CP932"; NULL: CP437, as the format says */
    const char *root;     /* the folder of the source to show, such as "assets" of an APK; NULL: all of it */
} rm_mount_desc;

/* Mounts a folder, which may itself be a symbolic link. Files made later are found too. A link that leaves the folder
 * is RM_ERR_IO unless the mount is `trusted`, and a FIFO or a device is refused without being opened. A listing leaves
 * out such a link, and one that dangles, and logs a warning.
 * Fails: RM_ERR_NOT_FOUND, or RM_ERR_IO for what is not a folder.
 * Thread: any. */
RM_API rm_mount rm_mount_dir(rm_manager *rm, const char *path, const rm_mount_desc *desc);

typedef struct rm_memory_file {
    const char *name;
    const void *data;
    size_t size;
} rm_memory_file;

/* Mounts files that are in memory. The list and the names are copied, but not the data, which must stay unchanged until
 * the mount has closed (see rm_unmount).
 * Fails: like rm_hash_name, for a file's name or `at`.
 * Thread: any. */
RM_API rm_mount rm_mount_memory(rm_manager *rm, const rm_memory_file *files, size_t count, const rm_mount_desc *desc);

/* Hides a mount's names at once. Its source closes after its last load, stream and kept bytes.
 * Fails: RM_ERR_STALE.
 * Thread: any. */
RM_API rm_result rm_unmount(rm_manager *rm, rm_mount mount);

/* Moves a mount up or down.
 * Fails: RM_ERR_STALE.
 * Thread: any. */
RM_API rm_result rm_set_mount_priority(rm_manager *rm, rm_mount mount, int priority);

/* Makes the mount changes between these two calls one change: each takes effect for new loads at once, but resident
 * resources reload only at the end, and only if their winning file is then another. Pairs may nest.
 * Fails: RM_ERR_ARGUMENT for an end with no beginning.
 * Thread: any. */
RM_API rm_result rm_begin_mounts(rm_manager *rm);
RM_API rm_result rm_end_mounts(rm_manager *rm);

/* Writes what messages call a mount, such as its path, and returns its length.
 * Fails: RM_ERR_STALE, with 0.
 * Thread: any. */
RM_API size_t rm_get_mount_label(rm_manager *rm, rm_mount mount, char *text, size_t capacity);

/* Copies out up to capacity of the mounts that have a name, and returns how many there are: first the winner, then
 * those that it shadows.
 * Fails: RM_ERR_NOT_FOUND, with 0 and a message that says where it was looked for, or like rm_hash_name.
 * Thread: any. */
RM_API size_t rm_mounts_of(rm_manager *rm, const char *name, rm_mount *out, size_t capacity);

typedef struct rm_entry {
    const char *name; /* valid during the visit */
    uint64_t size;
    rm_mount mount;
} rm_entry;

/* Visits each winning file once, sorted by name, and spelt as its mount spells it. In a glob * and ? stay in a folder,
 * and ** crosses folders; NULL matches all.
 * Fails: like rm_hash_name for the glob, or with a source's error, such as RM_ERR_IO for a folder that can't be read.
 * Thread: any. */
RM_API rm_result rm_list(rm_manager *rm, const char *glob, bool (*visit)(const rm_entry *entry, void *user),
                         void *user);

#ifdef __cplusplus
}
#endif
#endif
