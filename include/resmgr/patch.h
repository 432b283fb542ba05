/* Patches: a small file that turns one pack into another, byte for byte. `resmgr diff` and `resmgr patch` do the same.
 *
 *     rm_patch_create("1.0/game.rmpak", "1.1/game.rmpak", "1.0-to-1.1.rmpatch", NULL);
 *     rm_patch_apply("game.rmpak", "1.0-to-1.1.rmpatch", "game.rmpak", NULL);
 *
 * Both work on paths on disk, need no manager, and start no thread. In a build without packs they fail with
 * RM_ERR_UNSUPPORTED. A patch's checksums detect damage, not forgery: deliver it through a signed repository.
 */
#ifndef RESMGR_PATCH_H
#define RESMGR_PATCH_H

#include <resmgr/basics.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rm_patch_desc {
    rm_allocator allocator; /* for all but Zstandard's state, which comes from malloc */
    /* Optional; it runs on the calling thread, with bytes of the new pack. Returning false cancels. */
    bool (*progress)(uint64_t done, uint64_t total, void *user);
    void *user;
    /* For rm_patch_create. A usual patch has the player's machine compress the changed files again, which gives the
     * same bytes only with the same versions of LZ4 and Zstandard. A portable one is larger, but works with any. Use it
     * if the game links the system's copies of those libraries. */
    bool portable;
    /* For rm_patch_apply: the largest pack to write; 0: twice the old pack and the patch together, plus 4 GiB. */
    uint64_t max_pack_bytes;
} rm_patch_desc;

/* Writes the patch that turns old_pack into new_pack. Each changed file is stored as its difference from the old file
 * of that name, or else from one with the same name in another folder. Data that merely moved costs a few bytes. desc
 * may be NULL.
 * Fails: like rm_mount_pack for either pack, with RM_ERR_EXISTS if `patch` is one of them, RM_ERR_IO or
 * RM_ERR_CANCELLED. An older file at `patch` then stays whole.
 * Thread: any. */
RM_API rm_result rm_patch_create(const char *old_pack, const char *new_pack, const char *patch,
                                 const rm_patch_desc *desc);

/* Writes the new pack to `out`, which may be old_pack's path. It is written under a temporary name, checked, flushed
 * and then renamed, so a failure, a kill or a full disk leaves the old file whole. A mount of the old pack goes on
 * showing the old one, unless it is watched. This takes at most 48 MiB, besides three times the size of a pack's index.
 * desc may be NULL.
 * Fails: RM_ERR_ARGUMENT if the patch is for another pack, RM_ERR_EXISTS if old_pack is already the new one or `out` is
 * the patch, RM_ERR_CORRUPT if the patch or the pack is damaged, RM_ERR_UNSUPPORTED for a later version of the format
 * or another version of a compressor (see `portable`), RM_ERR_LIMIT, RM_ERR_NOT_FOUND, RM_ERR_IO or RM_ERR_CANCELLED.
 * Thread: any. */
RM_API rm_result rm_patch_apply(const char *old_pack, const char *patch, const char *out, const rm_patch_desc *desc);

#ifdef __cplusplus
}
#endif
#endif
