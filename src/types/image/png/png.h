/* PNG: its chunks, its row filters, and the decoder of the subsystem "fast". Failures set the last error. */
#ifndef RMI_LOADERS_PNG_H
#define RMI_LOADERS_PNG_H

#include "types/image/canvas/canvas.h"

typedef enum rmi_png_colour {
    RMI_PNG_GRAY = 0,
    RMI_PNG_RGB = 2,
    RMI_PNG_INDEXED = 3,
    RMI_PNG_GRAY_ALPHA = 4,
    RMI_PNG_RGBA = 6
} rmi_png_colour;

/* A file whose structure is sound. Its bytes point into the file. */
typedef struct rmi_png {
    uint32_t width, height;
    rmi_png_colour colour;
    uint32_t samples; /* in a stored pixel */
    uint32_t bits;    /* in a sample */
    bool interlaced;
    rm_bytes palette;
    rm_bytes transparency; /* each index's alpha, or the one transparent colour; data is NULL without it */
    rm_bytes first_data;   /* the first IDAT chunk */
    size_t data_size;      /* of all IDAT chunks */
} rmi_png;

/* The pixels that one pass of an image holds: every step'th, from x and y on. */
typedef struct rmi_png_pass {
    uint32_t x, y, step_x, step_y;
    uint32_t width, height; /* both 0 if the image is too small to reach it */
    uint64_t row_size;      /* without the filter's byte */
} rmi_png_pass;

#define RMI_PNG_PASSES 7

/* crc32 is NULL to leave checksums unchecked. */
rm_result rmi_png_parse(rm_bytes file, uint32_t (*crc32)(const uint8_t *data, size_t size), rmi_png *png);
/* rmi_canvas_measure, and a check that the data could inflate to that size. */
rm_result rmi_png_measure(const rmi_png *png, rmi_canvas *canvas);
/* An image that is not interlaced has only pass 0. */
rmi_png_pass rmi_png_pass_at(const rmi_png *png, uint32_t index);
/* The bytes that the data inflates to. For a measured image. */
uint64_t rmi_png_inflated_size(const rmi_png *png);
/* Copies all IDAT chunks into data_size bytes. */
void rmi_png_gather(const rmi_png *png, rm_bytes file, uint8_t *out);

#define RMI_PNG_ROWS 4

/* Undoes the filter of the row at `in`, which starts with the filter's byte, and those of the next rows too where
 * several go faster: up to `most`, which is RMI_PNG_ROWS or fewer. Returns how many it did: 0 if there is no such
 * filter. `above` is the unfiltered row before or zeros, and `step` the bytes in a pixel, at least 1. No rows overlap.
 */
uint32_t rmi_png_unfilter(uint8_t *const *out, uint32_t most, const uint8_t *in, const uint8_t *above, size_t size,
                          size_t step);

bool rmi_has_fast_png(void);
rm_result rmi_decode_fast_png(rm_bytes file, rmi_canvas *canvas);

#endif
