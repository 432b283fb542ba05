/* PNG: its chunks and its decoder. Failures set the last error. */
#ifndef RMI_IMAGE_PNG_H
#define RMI_IMAGE_PNG_H

#include "types/image/canvas/canvas.h"

typedef enum rmi_png_colour {
    RMI_PNG_GRAY = 0,
    RMI_PNG_RGB = 2,
    RMI_PNG_INDEXED = 3,
    RMI_PNG_GRAY_ALPHA = 4,
    RMI_PNG_RGBA = 6
} rmi_png_colour;

/* What the chunks of a file say. The rm_bytes point into the file. */
typedef struct rmi_png {
    uint32_t width, height;
    rmi_png_colour colour;
    uint32_t samples; /* in a stored pixel */
    uint32_t bits;    /* in a sample */
    bool interlaced;
    bool from_xcode; /* Apple's CgBI variant: deflate with no zlib header, blue first, and premultiplied alpha */
    bool lacks_end;  /* no IEND chunk was found, so data may be missing too */
    rm_bytes palette;
    rm_bytes transparency; /* each index's alpha, or the one transparent colour; data is NULL without it */
    rm_bytes first_data;   /* the first IDAT chunk */
    size_t data_size;      /* of all IDAT chunks */
} rmi_png;

/* The pixels in one pass of an interlaced image: those at (x + i * step_x, y + j * step_y). */
typedef struct rmi_png_pass {
    uint32_t x, y, step_x, step_y;
    uint32_t width, height; /* both 0 if the image is too small to reach it */
    uint64_t row_size;      /* without the filter's byte */
} rmi_png_pass;

#define RMI_PNG_PASSES 7

rmi_orientation rmi_png_orientation(rm_bytes file);
rm_result rmi_png_parse(rm_bytes file, rmi_png *png);
/* rmi_canvas_measure, and a check that the data could inflate to that size. */
rm_result rmi_png_measure(const rmi_png *png, rmi_canvas *canvas);
/* An image that is not interlaced has only pass 0. */
rmi_png_pass rmi_png_pass_at(const rmi_png *png, uint32_t index);
/* The size of the inflated data. Call rmi_png_measure first, which rules out an overflow. */
uint64_t rmi_png_inflated_size(const rmi_png *png);
/* Copies all IDAT chunks into data_size bytes. */
void rmi_png_gather(const rmi_png *png, rm_bytes file, uint8_t *out);

/* These two are libdeflate's in a build with RESMGR_FAST_PNG, and otherwise our own. The second inflates a raw deflate
 * stream. The caller words its failures: RM_ERR_LIMIT if the room ran out, RM_ERR_CORRUPT or
 * RM_ERR_NO_MEMORY. */
uint32_t rmi_png_crc32(const uint8_t *data, size_t size);
rm_result rmi_png_inflate_into(const rmi_canvas *canvas, rm_bytes stream, uint8_t *out, size_t capacity, size_t *size);

/* Puts the filtered rows into working memory. */
rm_result rmi_png_inflate(const rmi_png *png, rm_bytes file, const rmi_canvas *canvas, uint8_t **rows);
rm_result rmi_decode_png(rm_bytes file, rmi_canvas *canvas);

#endif
