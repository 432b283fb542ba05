/* Making an image's mipmaps. */
#ifndef RMI_TEXTURE_MIPMAPS_H
#define RMI_TEXTURE_MIPMAPS_H

#include <resmgr/image.h>

typedef enum rmi_usage {
    RMI_USAGE_COLOR,  /* weighted by alpha; 8-bit samples are sRGB, and are filtered in linear light */
    RMI_USAGE_NORMAL, /* unit vectors: as they are in floats, and from -1 to 1 over the range of an integer */
    RMI_USAGE_DATA
} rmi_usage;

/* "color", "normal" or "data", and NULL for the first. Any other word sets the last error, which names `key`. */
rm_result rmi_parse_usage(const char *key, const char *word, rmi_usage *usage);

/* The next level's size, with no pixels. */
rm_image rmi_next_mipmap_shape(const rm_image *image);
/* Writes the next level to `out`, and returns it. */
rm_image rmi_make_mipmap(void *out, const rm_image *image, rmi_usage usage);
/* Multiplies the colours by alpha, in linear light if they are sRGB. */
void rmi_premultiply_level(void *pixels, const rm_image *shape, rmi_usage usage);

#endif
