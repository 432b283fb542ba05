/* The type "image": its loaders, and its copies. */
#include <resmgr/image.h>

#include "base/os/pages.h"
#include "common/builtin.h"
#include "types/image/loading.h"

#include <string.h>

/* ---- Loading ---- */

static void *keep_image_pixels(size_t size, void *load)
{
    void *pixels = NULL;
    if (rmi_load_new_data(load, sizeof(rm_image), size, &pixels))
        rmi_prepare_pages(pixels, size);
    return pixels;
}

static rm_result load_image(rm_load *load, const rmi_image_format *format, rmi_image_subsystem subsystem)
{
    rmi_canvas canvas;
    rm_image image;
    rm_result result = rmi_canvas_for_load(load, &canvas);
    canvas.keep = keep_image_pixels;
    if (result == RM_OK)
        result = rmi_decode_for_load(load, format, subsystem, &canvas, &image);
    if (result == RM_OK)
        *(rm_image *)rm_load_data(load) = image;
    return rmi_load_outcome(load, result);
}

static rm_result load_image_with_fast(rm_load *load, void *format)
{
    return load_image(load, format, RMI_IMAGE_FAST);
}

static rm_result load_image_with_stb(rm_load *load, void *format)
{
    return load_image(load, format, RMI_IMAGE_STB);
}

rm_result rm_register_image_loaders(rm_manager *rm, rm_type type)
{
    return rmi_register_image_formats(rm, (rm_loader_desc){.type = type}, load_image_with_fast, load_image_with_stb);
}

/* ---- Copies ---- */

/* Sets the load's data to an image of that shape, and returns its pixels for the caller to fill. */
static void *new_image(rm_load *load, rm_image shape)
{
    void *pixels = keep_image_pixels(shape.size, load);
    shape.pixels = pixels;
    if (pixels)
        *(rm_image *)rm_load_data(load) = shape;
    return pixels;
}

static rm_result clone_image(rm_load *load, const void *original, void *user)
{
    (void)user;
    const rm_image *source = original;
    void *pixels = new_image(load, *source);
    if (!pixels)
        return rmi_load_outcome(load, RM_ERR_NO_MEMORY);
    if (source->size > 0)
        memcpy(pixels, source->pixels, source->size);
    return RM_OK;
}

/* The bytes in a sample, or 0 if the format is invalid or the size doesn't match the width and height. */
static size_t checked_sample_size(const rm_image *image)
{
    size_t pixel_size = rm_pixel_size(image->format);
    if (pixel_size == 0 || image->size % pixel_size != 0 ||
        image->size / pixel_size != (uint64_t)image->width * image->height)
        return 0;
    return pixel_size / rm_pixel_channels(image->format);
}

static rm_result save_image(rm_writer *writer, const void *data, void *user)
{
    (void)user;
    const rm_image *image = data;
    size_t sample_size = checked_sample_size(image);
    if (sample_size == 0)
        return rm_fail(RM_ERR_ARGUMENT, "the image's size doesn't match its width, height and format");
    rm_write_u32(writer, image->width);
    rm_write_u32(writer, image->height);
    rm_write_u8(writer, (uint8_t)image->format);
    rm_write_count(writer, image->size);
    rm_write_array(writer, image->pixels, image->size / sample_size, sample_size);
    return rm_writer_status(writer);
}

static rm_result restore_image(rm_load *load, rm_reader *reader, void *user)
{
    (void)user;
    rm_image shape = {.width = rm_read_u32(reader)};
    shape.height = rm_read_u32(reader);
    shape.format = (rm_pixel_format)rm_read_u8(reader);
    shape.size = rm_read_count(reader, 1);
    size_t sample_size = checked_sample_size(&shape);
    if (rm_reader_status(reader) != RM_OK || sample_size == 0)
        return rm_load_fail(load, RM_ERR_CORRUPT, "the saved image is damaged");
    void *pixels = new_image(load, shape);
    if (!pixels)
        return rmi_load_outcome(load, RM_ERR_NO_MEMORY);
    rm_read_array(reader, pixels, shape.size / sample_size, sample_size);
    return RM_OK;
}

rm_type rm_register_image(rm_manager *rm)
{
    rm_type_desc image = {.name = "image", .clone = clone_image, .save = save_image, .restore = restore_image};
    return rmi_register_once(rm, &image, rm_register_image_loaders);
}
