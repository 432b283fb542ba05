/* Undoing PNG's row filters. Each predicts a byte from the same byte of the pixels to the left, above and above left.
 */
#ifndef RMI_IMAGE_PNG_FILTER_H
#define RMI_IMAGE_PNG_FILTER_H

#include <stddef.h>
#include <stdint.h>

enum { RMI_PNG_NONE, RMI_PNG_SUB, RMI_PNG_UP, RMI_PNG_AVERAGE, RMI_PNG_PAETH };

#define RMI_PNG_ROWS 8

/* Each of these leaves to those before it what it can't do. */
typedef enum rmi_png_vectors {
    RMI_PNG_PLAIN_C,
    RMI_PNG_BASELINE, /* SSE2 or NEON */
    RMI_PNG_AVX2
} rmi_png_vectors;

/* The last of them that this machine has. */
rmi_png_vectors rmi_png_widest_vectors(void);

/* Consecutive rows of one image. */
typedef struct rmi_png_rows {
    const uint8_t *in;          /* the filtered rows, each of which starts with its filter's byte */
    const uint8_t *above;       /* the unfiltered row before the first, or zeros */
    uint8_t *out[RMI_PNG_ROWS]; /* these overlap nothing */
    uint32_t count;             /* at least 1 */
    size_t size;                /* of a row, without the filter's byte */
    size_t step;                /* the bytes in a pixel, and at least 1 */
} rmi_png_rows;

static inline const uint8_t *rmi_png_filtered_row(const rmi_png_rows *rows, uint32_t index)
{
    return rows->in + index * (1 + rows->size);
}

/* Undoes the filter of the first row, and of the next ones too where several go faster together. Returns the number of
 * rows done, or 0 if the first has an unknown filter. */
uint32_t rmi_png_unfilter(const rmi_png_rows *rows, rmi_png_vectors vectors);

/* Does the first `count` rows, whose filters must be known, but for less than 16 bytes at the end of each. Returns how
 * many bytes of each it has done. A pixel has 3 or 4 bytes, and a row at least 16. It exists if RMI_COMPILES_AVX2. */
size_t rmi_png_unfilter_avx2(const rmi_png_rows *rows, uint32_t count);

#endif
