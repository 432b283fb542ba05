/* Pixel layouts, and conversion between them. */
#ifndef RMI_IMAGE_PIXELS_H
#define RMI_IMAGE_PIXELS_H

#include <resmgr/image.h>

#define RMI_MAX_PIXEL_SIZE 16

typedef struct rmi_layout {
    uint32_t channels;    /* 1: gray; 2: gray and alpha; 3: RGB; 4: RGBA */
    uint32_t sample_size; /* 1: uint8_t; 2: uint16_t; 4: float */
} rmi_layout;

#define RMI_RGBA8 ((rmi_layout){4, 1})

static inline size_t rmi_layout_size(rmi_layout layout)
{
    return (size_t)layout.channels * layout.sample_size;
}

static inline bool rmi_same_layout(rmi_layout a, rmi_layout b)
{
    return a.channels == b.channels && a.sample_size == b.sample_size;
}

rm_pixel_format rmi_format_of(rmi_layout layout);

/* Both sides are aligned for their samples, and don't overlap. Colours convert between integers and floats with a gamma
 * of 2.2, or with none if `linear` is set. */
void rmi_convert_pixels(void *out, rmi_layout to, const void *in, rmi_layout from, size_t count, bool linear);
/* Does nothing to a layout without alpha. */
void rmi_premultiply_pixels(void *pixels, rmi_layout layout, size_t count);

#endif
