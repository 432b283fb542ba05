/* The type "image": its params, its loaders, and its copies. */
#include <resmgr/image.h>

#include "base/os/pages.h"
#include "base/text.h"
#include "common/builtin.h"
#include "types/image/cooked.h"
#include "types/image/formats.h"

#include <resmgr/manager.h>

#include <string.h>

/* ---- Params ---- */

typedef struct param {
    const char *key;
    const char *advice;
    struct {
        const char *word;
        uint32_t value;
    } choices[6]; /* the default first, and a NULL word last */
} param;

static const param channels_param = {
    "rm.channels", "4, 3, 2, 1 or file", {{"4", 4}, {"3", 3}, {"2", 2}, {"1", 1}, {"file", 0}}};
static const param depth_param = {"rm.depth", "8, 16, float or file", {{"8", 1}, {"16", 2}, {"float", 4}, {"file", 0}}};
static const param gamma_param = {"rm.gamma", "2.2 or 1", {{"2.2", false}, {"1", true}, {"1.0", true}}};
static const param flip_param = {"rm.flip", "0 or 1", {{"0", 0}, {"1", 1}, {"", 1}, {"false", 0}, {"true", 1}}};
static const param orient_param = {"rm.orient", "1 or 0", {{"1", 1}, {"0", 0}, {"", 1}, {"false", 0}, {"true", 1}}};
static const param premultiply_param = {
    "rm.premultiply", "0 or 1", {{"0", 0}, {"1", 1}, {"", 1}, {"false", 0}, {"true", 1}}};

/* A bad value sets *result. */
static uint32_t read_param(rm_load *load, const param *known, rm_result *result)
{
    const char *word = rm_load_param(load, known->key);
    for (size_t i = 0; known->choices[i].word; i++)
        if (!word || rmi_compare_folded(word, known->choices[i].word) == 0)
            return known->choices[i].value;
    *result = rm_fail(RM_ERR_ARGUMENT, "the param %s can't be \"%s\"; use %s", known->key, word, known->advice);
    return 0;
}

static rm_result read_params(rm_load *load, rmi_canvas *canvas)
{
    rm_result result = RM_OK;
    canvas->wanted.channels = read_param(load, &channels_param, &result);
    canvas->wanted.sample_size = read_param(load, &depth_param, &result);
    canvas->linear = read_param(load, &gamma_param, &result) != 0;
    canvas->stored_order = read_param(load, &orient_param, &result) == 0;
    canvas->flip = read_param(load, &flip_param, &result) != 0;
    canvas->premultiply = read_param(load, &premultiply_param, &result) != 0;
    return result;
}

/* ---- Loading ---- */

static void *keep_pixels(size_t size, void *load)
{
    void *pixels = NULL;
    if (rmi_load_new_data(load, sizeof(rm_image), size, &pixels))
        rmi_prepare_pages(pixels, size);
    return pixels;
}

static void *take_scratch(size_t size, void *load)
{
    return rm_load_scratch(load, size);
}

static rm_result read_pixels(rm_load *load, const rmi_image_format *format, rmi_image_subsystem subsystem,
                             rmi_canvas *canvas)
{
    if (rm_load_cooked(load)) {
        rm_stream *stream = rm_load_stream(load);
        return stream ? rmi_read_cooked_image(stream, canvas) : rm_last_result();
    }
    rm_bytes file = rm_load_bytes(load);
    return file.data ? rmi_decode_image(format, subsystem, file, canvas) : rm_last_result();
}

static rm_result load_image(rm_load *load, const rmi_image_format *format, rmi_image_subsystem subsystem)
{
    rm_manager *rm = rm_load_manager(load);
    rm_limits limits = rm_get_limits(rm);
    rmi_canvas canvas = {.trusted = rm_load_trusted(load),
                         .max_side = limits.image_side,
                         .max_pixels = limits.image_pixels,
                         .allocator = rm_get_allocator(rm),
                         .keep = keep_pixels,
                         .scratch = take_scratch,
                         .context = load};
    rm_image image;
    rm_result result = read_params(load, &canvas);
    if (result == RM_OK)
        result = read_pixels(load, format, subsystem, &canvas);
    if (result == RM_OK)
        result = rmi_canvas_finish(&canvas, &image);
    if (result == RM_OK)
        *(rm_image *)rm_load_data(load) = image;
    return rmi_load_outcome(load, result);
}

static rm_result load_with_fast(rm_load *load, void *format)
{
    return load_image(load, format, RMI_IMAGE_FAST);
}

static rm_result load_with_stb(rm_load *load, void *format)
{
    return load_image(load, format, RMI_IMAGE_STB);
}

static rm_result register_loader(rm_manager *rm, rm_type type, const rmi_image_format *format,
                                 rmi_image_subsystem subsystem)
{
    if (!rmi_image_format_is_in(format, subsystem))
        return RM_OK;
    return rm_register_loader(rm,
                              &(rm_loader_desc){.type = type,
                                                .mimetype = format->mimetype,
                                                .subsystem = subsystem == RMI_IMAGE_FAST ? "fast" : "stb",
                                                .extensions = format->extensions,
                                                .probe = format->probe,
                                                .load = subsystem == RMI_IMAGE_FAST ? load_with_fast : load_with_stb,
                                                .user = (void *)format,
                                                .cooked = RMI_COOKED_IMAGE});
}

rm_result rm_register_image_loaders(rm_manager *rm, rm_type type)
{
    rm_result result = RM_OK;
    const rmi_image_format *format;
    for (size_t i = 0; result == RM_OK && (format = rmi_image_format_at(i)) != NULL; i++) {
        /* Of two loaders for one format, the later is chosen when a request names no subsystem. */
        rmi_image_subsystem preferred = rmi_default_image_subsystem(format);
        result = register_loader(rm, type, format, preferred == RMI_IMAGE_FAST ? RMI_IMAGE_STB : RMI_IMAGE_FAST);
        if (result == RM_OK)
            result = register_loader(rm, type, format, preferred);
    }
    return result;
}

/* ---- Copies ---- */

/* Sets the load's data to an image of that shape, and returns its pixels for the caller to fill. */
static void *new_image(rm_load *load, rm_image shape)
{
    void *pixels = keep_pixels(shape.size, load);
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
