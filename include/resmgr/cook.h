/* Cooking: turning a source file into what the game loads, when a pack is written or in a mount that cooks on demand.
 * A rules file says which cooker gets which files, and with what settings; docs/cooking.md describes it.
 *
 *     rm_cook_desc cook = {.rules = "cook.ini", .cache = "cook-cache"};
 *     rm_mount_cooked(rm, "assets", &cook, &(rm_mount_desc){.watch = true});
 *     rm_pack_build("game.rmpak", &(rm_pack_desc){.folder = "assets", .cook = cook}, NULL);
 *
 * A result is cached under everything that the cooker got from its job, so a cooker must depend on nothing else. The
 * loader whose rm_loader_desc.cooked names a cooked file's format reads it, whatever its extension.
 */
#ifndef RESMGR_COOK_H
#define RESMGR_COOK_H

#include <resmgr/mount.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One file being cooked. All that it hands out lives until the cooker returns. */
typedef struct rm_cook rm_cook;

/* A cooker that emits nothing leaves the file as it is; otherwise its outputs take the file's place. It reports a
 * failure through rm_fail. It may be called from several threads at once, each with a job of its own. */
typedef rm_result (*rm_cooker)(rm_cook *cook, void *user);

/* The file's name. Asking makes the name part of the result's key, so that the file is cooked again when it moves. Its
 * extension, in lower case and with no dot, is always part of the key.
 * Fails: only in the usual ways.
 * Thread: the cooker's, until it returns. */
RM_API const char *rm_cook_name(rm_cook *cook);
RM_API const char *rm_cook_extension(rm_cook *cook);

/* The file's contents. A NUL follows them.
 * Fails: only in the usual ways.
 * Thread: the cooker's, until it returns. */
RM_API rm_bytes rm_cook_bytes(rm_cook *cook);

/* The value that the rules give a key for this file, or NULL.
 * Fails: only in the usual ways.
 * Thread: the cooker's, until it returns. */
RM_API const char *rm_cook_setting(rm_cook *cook, const char *key);

/* Whether the content is the host's own; see rm_mount_desc.trusted.
 * Fails: only in the usual ways.
 * Thread: the cooker's, until it returns. */
RM_API bool rm_cook_trusted(rm_cook *cook);

/* Reads another source file, uncooked and followed by a NUL, even one that the rules skip. A name that starts with "./"
 * or "../" is relative to this file. This file is cooked again when that one changes or, if it is missing, appears.
 * Fails: like rm_stream_open, or with RM_ERR_NAME for a private file, such as ".env", unless those are being packed.
 * Thread: the cooker's, until it returns. */
RM_API rm_result rm_cook_read(rm_cook *cook, const char *name, rm_bytes *out);

/* Memory that the job frees, aligned to 16; and an allocator for memory that the cooker frees itself. Both count toward
 * the pack writer's bound on memory, and may wait for it.
 * Fails: only in the usual ways.
 * Thread: the cooker's, until it returns. */
RM_API void *rm_cook_alloc(rm_cook *cook, size_t size);
RM_API rm_allocator rm_cook_allocator(rm_cook *cook);

/* Adds an output. name is NULL for the file's own, and may be relative as in rm_cook_read. format is NULL for a plain
 * file, which streams and loaders read as any other. The bytes are copied, unless they lie in memory from
 * rm_cook_alloc, which must then stay unchanged. After a failure the job fails, whatever the cooker returns.
 * Fails: RM_ERR_ARGUMENT for an empty format, or like rm_hash_name.
 * Thread: the cooker's, until it returns. */
RM_API rm_result rm_cook_emit(rm_cook *cook, const char *name, const char *format, rm_bytes bytes);

/* The cooker "image". It decodes each file with an image's extension into the format "image", and keeps its depth and
 * orientation, so every param gives the pixels that the original would. user is NULL, or points to the rm_limits whose
 * image_side and image_pixels apply.
 * Fails: as loading the image would: RM_ERR_CORRUPT, RM_ERR_UNSUPPORTED or RM_ERR_LIMIT.
 * Thread: the cooker's, until it returns. */
RM_API rm_result rm_cook_image(rm_cook *cook, void *user);

/* The cooker "texture". It turns each file with an image's extension into a KTX2 file, of the format "ktx2", which the
 * loaders of texture.h read a level at a time. The image params no longer apply to it. user is as for rm_cook_image.
 * Settings, with the default first:
 *     usage    color, normal or data, as rm.usage in texture.h
 *     mipmaps  true or false
 *     format   auto, bc1, bc3, bc4, bc5, rgba8, rg8, r8, r16 or rgba32f. One with fewer channels keeps the first ones.
 *              auto is rgba32f for HDR, bc5 for normals, bc3 if there is any transparency, bc4 for gray data, or else
 *              bc1
 * Fails: like rm_cook_image, or with RM_ERR_ARGUMENT for an unknown value.
 * Thread: the cooker's, until it returns. */
RM_API rm_result rm_cook_texture(rm_cook *cook, void *user);

/* A cooker of the host's, for the rules to name. One with the name of a cooker of the library's takes its place. */
typedef struct rm_cooker_desc {
    const char *name;
    uint32_t version; /* raise it whenever the cooker's output changes, or the cache keeps the old results */
    rm_cooker cook;
    void *user;
    /* Its keys, each with the values that it allows, if those are few: "quality=low|high;scale". Anything else is then
     * an error in the rules. NULL: any key is passed on. */
    const char *settings;
} rm_cooker_desc;

typedef struct rm_cook_desc {
    const char *rules;             /* a path on disk. Rules can run programs, so use only your own. NULL: none */
    const char *target;            /* such as "android"; sections for other targets don't apply. May be NULL */
    const char *cache;             /* a folder, made if need be, which processes may share; NULL: none */
    const rm_cooker_desc *cookers; /* the host's, besides the library's */
    size_t cooker_count;
    uint64_t max_cache_bytes; /* beyond it the least recently used results go; 0: 4 GiB */
} rm_cook_desc;

/* Mounts a folder as a pack built with the same rules would show it. A file is cooked when it is opened, by the thread
 * that loads it: a worker, if there are any. With desc->watch, a resource reloads when its source, a file that its
 * cooker read, or its rule changes. `cook` is copied, but its cookers' user pointers must outlive the mount.
 *
 * rm_stat cooks the file too. Listing and rm_mounts_of cook nothing, so until a file has been cooked they give its
 * source's name and size. Opening a name that no source has cooks the files of the host's cookers, until one of them
 * emits it.
 * Fails: like rm_mount_dir, with RM_ERR_CORRUPT for a mistake in the rules, or RM_ERR_UNSUPPORTED in a build without
 * packs.
 * Thread: any. */
RM_API rm_mount rm_mount_cooked(rm_manager *rm, const char *folder, const rm_cook_desc *cook,
                                const rm_mount_desc *desc);

/* Its strings are valid during the visit. */
typedef struct rm_rule_setting {
    const char *key, *value;
    const char *section; /* the one that set it, without its brackets; "" for the default, "cook = copy" */
    uint32_t line;       /* 0 for the default */
} rm_rule_setting;

/* Visits what the rules say of a name, which need not exist: first "cook", and then the settings that its cooker gets.
 * allocator is NULL for the C library's.
 * Fails: RM_ERR_NOT_FOUND, RM_ERR_CORRUPT for a mistake in the rules, RM_ERR_UNSUPPORTED in a build without packs, or
 * like rm_hash_name.
 * Thread: any. */
RM_API rm_result rm_list_rule(const rm_cook_desc *cook, const char *name, const rm_allocator *allocator,
                              bool (*visit)(const rm_rule_setting *setting, void *user), void *user);

#ifdef __cplusplus
}
#endif
#endif
