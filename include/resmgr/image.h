/* The ready-made image type: PNG, JPEG, TGA, BMP, GIF, HDR, PSD and PNM files, and cooked ones, as pixels.
 *
 *     rm_type image = rm_register_image(rm);
 *     rm_handle hero = rm_acquire_ex(rm, &(rm_request){.type = image, .name = "hero.png", .params = "rm.flip"});
 *     const rm_image *pixels = rm_get(rm, hero);
 *
 * Params, with the default first; any other value fails the load with RM_ERR_ARGUMENT:
 *     rm.channels     4, 3, 2, 1, or file for those that the file has
 *     rm.depth        8, 16, float, or file for the one that the file has
 *     rm.flip         0, or 1 for the bottom row first; the bare key means 1
 *     rm.premultiply  0, or 1 for colours multiplied by alpha; the bare key means 1
 *
 * The subsystem "stb" reads every format. "fast" reads PNG, to the same pixels, and is the default where it is built
 * in. A side beyond rm_limits.image_side is RM_ERR_LIMIT.
 */
#ifndef RESMGR_IMAGE_H
#define RESMGR_IMAGE_H

#include <resmgr/basics.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Samples are uint8_t, uint16_t or float, in the machine's byte order. */
typedef enum rm_pixel_format {
    RM_PIXELS_RGBA8 = 0,
    RM_PIXELS_RGB8,
    RM_PIXELS_GRAY_ALPHA8,
    RM_PIXELS_GRAY8,
    RM_PIXELS_RGBA16,
    RM_PIXELS_RGB16,
    RM_PIXELS_GRAY_ALPHA16,
    RM_PIXELS_GRAY16,
    RM_PIXELS_RGBA32F,
    RM_PIXELS_RGB32F,
    RM_PIXELS_GRAY_ALPHA32F,
    RM_PIXELS_GRAY32F
} rm_pixel_format;

typedef struct rm_image {
    uint32_t width, height;
    rm_pixel_format format;
    const void *pixels; /* top row first, no padding; aligned to 16 */
    size_t size;        /* bytes */
} rm_image;

/* Registers the type "image" and its loaders, or returns it if that has been done. Its data is an rm_image.
 * Fails: RM_ERR_EXISTS if the host has a type of that name, or RM_ERR_LIMIT beyond 256 types.
 * Thread: any. */
RM_API rm_type rm_register_image(rm_manager *rm);

/* Registers the image loaders for the host's own type, whose finalize then gets an rm_image from rm_load_data.
 * Fails: only in the usual ways.
 * Thread: any. */
RM_API rm_result rm_register_image_loaders(rm_manager *rm, rm_type type);

/* The samples in one pixel of a format, 1 to 4, and its bytes. Both are 0 for a value that is no format.
 * Fails: never.
 * Thread: any. */
RM_API uint32_t rm_pixel_channels(rm_pixel_format format);
RM_API size_t rm_pixel_size(rm_pixel_format format);

#ifdef __cplusplus
}
#endif
#endif
