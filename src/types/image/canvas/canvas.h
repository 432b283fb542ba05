/* Where an image reader puts its rows. The canvas checks the limits and converts the rows to what the request asked
 * for, so every reader, and a cooked file, gives the same pixels for the same params. Failures set the last error.
 *
 * A reader calls rmi_canvas_measure, then rmi_canvas_allocate or rmi_canvas_fill, and stores each row. Its caller then
 * calls rmi_canvas_finish. */
#ifndef RMI_IMAGE_CANVAS_H
#define RMI_IMAGE_CANVAS_H

#include "types/image/canvas/orientation.h"
#include "types/image/canvas/pixels.h"

typedef struct rmi_canvas {
    /* Set by the caller of a reader. */
    rmi_layout wanted; /* a zero field means "as in the file" */
    bool widen_bytes;  /* a file with 8-bit samples gets 4 channels, whatever is wanted */
    bool keep_floats;  /* a file with floats keeps them, whatever is wanted */
    bool flip, premultiply;
    bool linear;       /* no gamma between integers and floats */
    bool stored_order; /* ignore the file's orientation */
    bool trusted;
    uint32_t max_side;
    uint64_t max_pixels;
    rm_allocator allocator;                       /* for working memory that the reader frees itself */
    void *(*keep)(size_t size, void *context);    /* allocates the result; called once at most */
    void *(*scratch)(size_t size, void *context); /* allocates working memory that the caller frees */
    void *context;

    rmi_orientation orientation; /* set by rmi_canvas_orient */

    /* Set by rmi_canvas_measure. The sides are those of the stored rows, before the orientation is applied. */
    uint32_t width, height;
    rmi_layout file;   /* what the file holds */
    rmi_layout layout; /* what `pixels` holds */
    size_t stride, size;

    uint8_t *pixels; /* NULL until it is allocated, and so during a dry run */
} rmi_canvas;

/* Says how the stored rows must be turned. Call it before the pixels are allocated. */
void rmi_canvas_orient(rmi_canvas *canvas, rmi_orientation orientation);

/* Takes the image's size, and checks it against the limits. It allocates nothing. */
rm_result rmi_canvas_measure(rmi_canvas *canvas, uint32_t width, uint32_t height, rmi_layout file);

/* Some formats let a few bytes stand for an image of any size, such as a GIF with one pixel on a huge screen. This
 * refuses a very large image whose untrusted file has more pixels for each byte than an encoder would produce. */
rm_result rmi_canvas_check_density(const rmi_canvas *canvas, const char *format, size_t file_size,
                                   uint32_t pixels_per_byte);

/* For a reader that has already seen that the file holds every pixel. */
rm_result rmi_canvas_allocate(rmi_canvas *canvas);
/* For a reader that finds out only by decoding. Allocates, and calls `decode`. If the image is large and its file is
 * small, `decode` first gets a dry run with no pixels, so that a damaged file fails before the memory is taken. */
rm_result rmi_canvas_fill(rmi_canvas *canvas, size_t file_size, rm_result (*decode)(void *reader, rmi_canvas *canvas),
                          void *reader);

/* Working memory, aligned to 16, that lasts until the image is finished. NULL if there is none. */
void *rmi_canvas_scratch(const rmi_canvas *canvas, uint64_t size);

/* Whether rmi_canvas_row runs from the last row in memory to the first. */
bool rmi_canvas_is_bottom_up(const rmi_canvas *canvas);
/* Where the stored row y belongs, counted from the top. */
uint8_t *rmi_canvas_row(const rmi_canvas *canvas, uint32_t y);
/* Converts a row into its place, or does nothing in a dry run. The row may have more channels than the file, if it
 * was widened without loss. */
void rmi_canvas_put(rmi_canvas *canvas, uint32_t y, const void *row, rmi_layout layout);

/* Applies the orientation and premultiplies, once all rows are there. */
rm_result rmi_canvas_finish(rmi_canvas *canvas, rm_image *image);

#endif
