/* Widening pixels to RGBA8 with AVX2. */
#ifndef RMI_IMAGE_PIXELS_AVX2_H
#define RMI_IMAGE_PIXELS_AVX2_H

#include <stddef.h>
#include <stdint.h>

/* Converts all but the last few pixels, which have from 1 to 3 channels of 8 bits. Returns how many it has done. It
 * exists if RMI_COMPILES_AVX2. */
size_t rmi_widen_to_rgba8_avx2(uint8_t *out, const uint8_t *in, size_t channels, size_t count);

#endif
