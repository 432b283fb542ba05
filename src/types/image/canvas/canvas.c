/* The memory of an image that is being decoded, and the limits on it. */
#include "types/image/canvas/canvas.h"

#include <inttypes.h>

/* Far beyond any memory, and small enough that no size which a decoder derives from it overflows 64 bits. */
#define MAX_PIXELS (UINT64_C(1) << 40)

rm_result rmi_canvas_measure(rmi_canvas *canvas, uint32_t width, uint32_t height, rmi_layout file)
{
    if (width == 0 || height == 0)
        return rm_fail(RM_ERR_CORRUPT, "it is %" PRIu32 " x %" PRIu32 " pixels, which is empty", width, height);
    if (width > canvas->max_side || height > canvas->max_side)
        return rm_fail(RM_ERR_LIMIT,
                       "it is %" PRIu32 " x %" PRIu32 " pixels, and a side may be %" PRIu32
                       " at most; raise rm_limits.image_side",
                       width, height, canvas->max_side);
    if ((uint64_t)width * height > canvas->max_pixels)
        return rm_fail(RM_ERR_LIMIT,
                       "it is %" PRIu32 " x %" PRIu32 " pixels, more than %" PRIu64
                       " in all; raise rm_limits.image_pixels or image_side",
                       width, height, canvas->max_pixels);

    canvas->width = width;
    canvas->height = height;
    canvas->file = file;
    canvas->layout.channels = canvas->wanted.channels ? canvas->wanted.channels : file.channels;
    canvas->layout.sample_size = canvas->wanted.sample_size ? canvas->wanted.sample_size : file.sample_size;
    if (canvas->widen_bytes && file.sample_size == 1)
        canvas->layout.channels = 4;

    uint64_t count = (uint64_t)width * height;
    size_t pixel_size = rmi_layout_size(canvas->layout);
    if (count > MAX_PIXELS || count > SIZE_MAX / 2 / pixel_size || (uint64_t)width * RMI_MAX_PIXEL_SIZE > SIZE_MAX / 8)
        return rm_fail(RM_ERR_LIMIT, "%" PRIu32 " x %" PRIu32 " pixels are more than fit in memory", width, height);
    canvas->stride = width * pixel_size;
    canvas->size = canvas->stride * height;
    return RM_OK;
}

rm_result rmi_canvas_allocate(rmi_canvas *canvas)
{
    canvas->pixels = canvas->keep(canvas->size, canvas->context);
    return canvas->pixels ? RM_OK : rm_fail(RM_ERR_NO_MEMORY, "no memory for %zu bytes of pixels", canvas->size);
}

uint8_t *rmi_canvas_row(const rmi_canvas *canvas, uint32_t y)
{
    return canvas->pixels + canvas->stride * (canvas->flip ? canvas->height - 1 - y : y);
}

void rmi_canvas_put(rmi_canvas *canvas, uint32_t y, const void *row, rmi_layout layout)
{
    rmi_convert_pixels(rmi_canvas_row(canvas, y), canvas->layout, row, layout, canvas->width);
}

rm_image rmi_canvas_finish(rmi_canvas *canvas)
{
    if (canvas->premultiply)
        rmi_premultiply_pixels(canvas->pixels, canvas->layout, (size_t)canvas->width * canvas->height);
    return (rm_image){.width = canvas->width,
                      .height = canvas->height,
                      .format = rmi_format_of(canvas->layout),
                      .pixels = canvas->pixels,
                      .size = canvas->size};
}
