/* The memory of an image that is being decoded, and the limits on it. */
#include "types/image/canvas/canvas.h"

#include "base/assert.h"

#include <inttypes.h>

/* Far beyond any memory, and small enough that no size which a reader derives from it overflows 64 bits. */
#define MAX_PIXELS (UINT64_C(1) << 40)

/* Up to these sizes an image may be as dense as it likes. The width counts since readers allocate a row first. */
#define ORDINARY_PIXELS (4096 * 4096)
#define ORDINARY_WIDTH 65535

/* A dry run is worth its time for pixels of more than this size, which are also this many times their file. */
#define DRY_RUN_SIZE ((size_t)16 << 20)
#define DRY_RUN_RATIO 256

void rmi_canvas_orient(rmi_canvas *canvas, rmi_orientation orientation)
{
    RMI_ASSERT(!canvas->pixels);
    canvas->orientation = canvas->stored_order ? RMI_UPRIGHT : orientation;
}

static rm_result check_limits(const rmi_canvas *canvas, uint32_t width, uint32_t height)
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
                       "it is %" PRIu32 " x %" PRIu32 " pixels, and an image may have %" PRIu64
                       " in all; raise rm_limits.image_pixels, which defaults to the square of image_side",
                       width, height, canvas->max_pixels);
    return RM_OK;
}

rm_result rmi_canvas_measure(rmi_canvas *canvas, uint32_t width, uint32_t height, rmi_layout file)
{
    rm_result result = check_limits(canvas, width, height);
    if (result != RM_OK)
        return result;

    canvas->width = width;
    canvas->height = height;
    canvas->file = file;
    canvas->layout.channels = canvas->wanted.channels ? canvas->wanted.channels : file.channels;
    canvas->layout.sample_size = canvas->wanted.sample_size ? canvas->wanted.sample_size : file.sample_size;
    if (canvas->keep_floats && file.sample_size == 4)
        canvas->layout.sample_size = 4;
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

rm_result rmi_canvas_check_density(const rmi_canvas *canvas, const char *format, size_t file_size,
                                   uint32_t pixels_per_byte)
{
    uint64_t count = (uint64_t)canvas->width * canvas->height;
    bool ordinary = count <= ORDINARY_PIXELS && canvas->width <= ORDINARY_WIDTH;
    if (ordinary || canvas->trusted || count / pixels_per_byte <= file_size)
        return RM_OK;
    return rm_fail(RM_ERR_CORRUPT,
                   "the %s file's %zu bytes are too few for %" PRIu32 " x %" PRIu32
                   " pixels; if it is not damaged, mount it as `trusted`",
                   format, file_size, canvas->width, canvas->height);
}

void *rmi_canvas_scratch(const rmi_canvas *canvas, uint64_t size)
{
    void *memory = size <= SIZE_MAX / 2 ? canvas->scratch((size_t)size, canvas->context) : NULL;
    if (!memory)
        rm_fail(RM_ERR_NO_MEMORY, "no memory for the %" PRIu64 " bytes that decoding the image takes", size);
    return memory;
}

static uint8_t *keep_pixels(const rmi_canvas *canvas)
{
    uint8_t *pixels = canvas->keep(canvas->size, canvas->context);
    if (!pixels)
        rm_fail(RM_ERR_NO_MEMORY, "no memory for %zu bytes of pixels", canvas->size);
    return pixels;
}

/* An image that must be turned is decoded into working memory, and rmi_canvas_finish copies it to the result. */
rm_result rmi_canvas_allocate(rmi_canvas *canvas)
{
    RMI_ASSERT(canvas->size > 0 && !canvas->pixels);
    canvas->pixels =
        canvas->orientation == RMI_UPRIGHT ? keep_pixels(canvas) : rmi_canvas_scratch(canvas, canvas->size);
    return canvas->pixels ? RM_OK : RM_ERR_NO_MEMORY;
}

rm_result rmi_canvas_fill(rmi_canvas *canvas, size_t file_size, rm_result (*decode)(void *reader, rmi_canvas *canvas),
                          void *reader)
{
    uint64_t size = (uint64_t)canvas->width * canvas->height * 4; /* what a reader may need, whatever is wanted */
    size = size > canvas->size ? size : canvas->size;
    rm_result result = size > DRY_RUN_SIZE && size / DRY_RUN_RATIO > file_size ? decode(reader, canvas) : RM_OK;
    if (result == RM_OK)
        result = rmi_canvas_allocate(canvas);
    return result == RM_OK ? decode(reader, canvas) : result;
}

bool rmi_canvas_is_bottom_up(const rmi_canvas *canvas)
{
    return canvas->flip && canvas->orientation == RMI_UPRIGHT; /* a turned image is flipped as it is turned */
}

uint8_t *rmi_canvas_row(const rmi_canvas *canvas, uint32_t y)
{
    RMI_ASSERT(canvas->pixels && y < canvas->height);
    return canvas->pixels + canvas->stride * (rmi_canvas_is_bottom_up(canvas) ? canvas->height - 1 - y : y);
}

void rmi_canvas_put(rmi_canvas *canvas, uint32_t y, const void *row, rmi_layout layout)
{
    if (canvas->pixels)
        rmi_convert_pixels(rmi_canvas_row(canvas, y), canvas->layout, row, layout, canvas->width, canvas->linear);
}

rm_result rmi_canvas_finish(rmi_canvas *canvas, rm_image *image)
{
    *image = (rm_image){.width = canvas->width,
                        .height = canvas->height,
                        .format = rmi_format_of(canvas->layout),
                        .pixels = canvas->pixels,
                        .size = canvas->size};
    if (canvas->orientation != RMI_UPRIGHT) {
        canvas->pixels = keep_pixels(canvas);
        if (!canvas->pixels)
            return RM_ERR_NO_MEMORY;
        *image = rmi_turn_image(canvas->pixels, image, canvas->orientation, canvas->flip);
    }
    if (canvas->premultiply)
        rmi_premultiply_pixels(canvas->pixels, canvas->layout, (size_t)canvas->width * canvas->height);
    return RM_OK;
}
