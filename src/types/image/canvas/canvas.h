/* Where an image decoder puts its rows. The canvas turns them into what the request asked for, so that every decoder,
 * and a cooked file, gives the same pixels for the same params. Failures set the last error. */
#ifndef RMI_LOADERS_CANVAS_H
#define RMI_LOADERS_CANVAS_H

#include "types/image/canvas/pixels.h"

typedef struct rmi_canvas {
    /* Set by the caller of a decoder. */
    rmi_layout wanted; /* a zero field: as in the file */
    bool widen_bytes;  /* a file with 8-bit samples gets 4 channels, whatever is wanted */
    bool flip, premultiply;
    uint32_t max_side;
    uint64_t max_pixels;
    rm_allocator allocator;                       /* for working memory that the decoder frees itself */
    void *(*keep)(size_t size, void *context);    /* the pixels; called once at most */
    void *(*scratch)(size_t size, void *context); /* working memory that the caller frees; likewise */
    void *context;

    /* Set by rmi_canvas_measure. */
    uint32_t width, height;
    rmi_layout file;   /* what the file holds */
    rmi_layout layout; /* what pixels holds */
    size_t stride, size;

    /* Set by rmi_canvas_allocate. */
    uint8_t *pixels;
} rmi_canvas;

/* Takes the image's size and checks it against the limits. Nothing is allocated yet, so that the decoder can first
 * see whether the file could fill it. */
rm_result rmi_canvas_measure(rmi_canvas *canvas, uint32_t width, uint32_t height, rmi_layout file);
rm_result rmi_canvas_allocate(rmi_canvas *canvas);

/* Where the file's row y belongs, counted from the top. */
uint8_t *rmi_canvas_row(const rmi_canvas *canvas, uint32_t y);
/* Converts a row into its place. It may have more channels than the file, if it was widened without loss. */
void rmi_canvas_put(rmi_canvas *canvas, uint32_t y, const void *row, rmi_layout layout);

/* Once all rows are there. */
rm_image rmi_canvas_finish(rmi_canvas *canvas);

#endif
