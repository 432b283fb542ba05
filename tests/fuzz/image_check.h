/* What the fuzz targets of the image readers share. */
#ifndef IMAGE_CHECK_H
#define IMAGE_CHECK_H

#include "fuzz.h"

#define ADD_LITERAL(text) fuzz_add_seed(text, sizeof(text) - 1)

/* Adds each generated sample, and each file of tests/suite/types/image/samples, whose name has this ending. */
void add_image_seeds(const char *ending);

/* Loads the input with one reader, as RGBA8 and with params that its last byte picks. Both must fail, or both must give
 * an image of one size. Every pixel must have been written, whatever the memory held before. */
void check_image(const uint8_t *data, size_t size, const char *mimetype);

#endif
