/* The built-in image type: PNG, JPEG, WebP, GIF, TGA, BMP, HDR, PNM and PSD files, and cooked ones, as pixels.
 *
 *     rm_type image = rm_register_image(rm);
 *     rm_handle hero = rm_acquire_ex(rm, &(rm_request){.type = image, .name = "hero.png", .params = "rm.flip"});
 *     const rm_image *pixels = rm_get(rm, hero);
 *
 * Params, with the default first. A bare key means 1, and `true` and `false` work for 1 and 0. Any other value fails
 * the load with RM_ERR_ARGUMENT.
 *     rm.channels     4, 3, 2 or 1 for RGBA, RGB, gray and alpha, or gray; or `file` for those that the file has
 *     rm.depth        8, 16 or `float`; or `file` for the one that the file has
 *     rm.gamma        2.2 between integer colours and float ones, or 1 for data such as heights. Alpha never has one
 *     rm.orient       1 to turn the image upright by its EXIF, or 0 for the order in which its rows are stored
 *     rm.flip         0, or 1 for the bottom row first
 *     rm.premultiply  0, or 1 for colours multiplied by alpha, which is the last step
 *
 * The subsystem "fast" is the default, and is safe on a stranger's files. The subsystem "stb" is stb_image, which is
 * not, so it fails with RM_ERR_UNSUPPORTED unless the mount is `trusted`. It is the default for PSD, and for a format
 * whose library is not in the build. An image beyond rm_limits.image_pixels or image_side is RM_ERR_LIMIT.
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
 * Fails: RM_ERR_EXISTS if the host has a type of that name, or RM_ERR_LIMIT beyond RM_MAX_TYPES.
 * Thread: any. */
RM_API rm_type rm_register_image(rm_manager *rm);

/* Registers the image loaders for the host's own type, whose finalize then gets an rm_image from rm_load_data.
 * Fails: only in the usual ways.
 * Thread: any. */
RM_API rm_result rm_register_image_loaders(rm_manager *rm, rm_type type);

/* The number of samples in one pixel, 1 to 4, and the pixel's size in bytes. Both are 0 for an invalid format.
 * Fails: never.
 * Thread: any. */
RM_API uint32_t rm_pixel_channels(rm_pixel_format format);
RM_API size_t rm_pixel_size(rm_pixel_format format);

#ifdef __cplusplus
}
#endif
#endif
