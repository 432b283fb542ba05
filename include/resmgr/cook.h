/* Cooking: turning a file into a form that loads faster, when a pack is written. It keeps its name, and a loader that
 * names the cooked format (see rm_loader_desc.cooked) makes the same data from it.
 *
 *     rm_cooked cooked;
 *     if (rm_cook_image("hero.png", file, &allocator, &cooked, NULL) == RM_OK && cooked.data) {
 *         store(cooked.format, cooked.data, cooked.size);
 *         allocator.free(cooked.data, cooked.size, allocator.user);
 *     }
 */
#ifndef RESMGR_COOK_H
#define RESMGR_COOK_H

#include <resmgr/basics.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rm_cooked {
    const char *format; /* a static string that names what data holds */
    void *data;         /* size bytes from the cooker's allocator, for the caller to free */
    size_t size;
} rm_cooked;

/* Cooks one file. To leave a file as it is, return RM_OK with out->data NULL. Report a failure through rm_fail, and
 * leave nothing to free. It may be called from several threads at once. */
typedef rm_result (*rm_cooker)(const char *name, rm_bytes file, const rm_allocator *allocator, rm_cooked *out,
                               void *user);

/* A cooker that decodes each file with an image's extension into the format "image". It keeps the file's depth and
 * orientation, so every param gives the pixels that the original would. allocator is NULL for the C library's. user is
 * NULL, or points to the rm_limits whose image_side and image_pixels apply.
 * It uses stb_image only inside an rm_pack_build with `trusted`. To say that in a direct call, use the second form.
 * Fails: as loading the image would: RM_ERR_CORRUPT, RM_ERR_UNSUPPORTED or RM_ERR_LIMIT.
 * Thread: any. */
RM_API rm_result rm_cook_image(const char *name, rm_bytes file, const rm_allocator *allocator, rm_cooked *out,
                               void *user);
RM_API rm_result rm_cook_trusted_image(const char *name, rm_bytes file, const rm_allocator *allocator, rm_cooked *out,
                                       void *user);

#ifdef __cplusplus
}
#endif
#endif
