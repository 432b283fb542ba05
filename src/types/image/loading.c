/* Reading the image params, and decoding a load's file into pixels. */
#include "types/image/loading.h"

#include "base/text.h"
#include "common/switch.h"
#include "types/image/cooked.h"

#include <resmgr/load.h>
#include <resmgr/manager.h>

/* ---- Params ---- */

typedef struct image_param {
    const char *key;
    const char *advice;
    struct {
        const char *word;
        uint32_t value;
    } choices[6]; /* the default first, and a NULL word last */
} image_param;

static const image_param channels_param = {
    "rm.channels", "4, 3, 2, 1 or file", {{"4", 4}, {"3", 3}, {"2", 2}, {"1", 1}, {"file", 0}}};
static const image_param depth_param = {
    "rm.depth", "8, 16, float or file", {{"8", 1}, {"16", 2}, {"float", 4}, {"file", 0}}};
static const image_param gamma_param = {"rm.gamma", "2.2 or 1", {{"2.2", false}, {"1", true}, {"1.0", true}}};

/* A bad value sets *result. */
static uint32_t read_param(rm_load *load, const image_param *known, rm_result *result)
{
    const char *word = rm_load_param(load, known->key);
    for (size_t i = 0; known->choices[i].word; i++)
        if (!word || rmi_compare_folded(word, known->choices[i].word) == 0)
            return known->choices[i].value;
    *result = rm_fail(RM_ERR_ARGUMENT, "the param %s can't be \"%s\"; use %s", known->key, word, known->advice);
    return 0;
}

static rm_result read_image_params(rm_load *load, rmi_canvas *canvas)
{
    rm_result result = RM_OK;
    canvas->wanted.channels = read_param(load, &channels_param, &result);
    canvas->wanted.sample_size = read_param(load, &depth_param, &result);
    canvas->linear = read_param(load, &gamma_param, &result) != 0;
    bool upright = true;
    if (result == RM_OK)
        result = rmi_read_switch_param(load, "rm.orient", &upright);
    if (result == RM_OK)
        result = rmi_read_switch_param(load, "rm.flip", &canvas->flip);
    if (result == RM_OK)
        result = rmi_read_switch_param(load, "rm.premultiply", &canvas->premultiply);
    canvas->stored_order = !upright;
    return result;
}

/* ---- Decoding ---- */

static void *take_scratch(size_t size, void *load)
{
    return rm_load_scratch(load, size);
}

rm_result rmi_canvas_for_load(rm_load *load, rmi_canvas *canvas)
{
    rm_manager *rm = rm_load_manager(load);
    rm_limits limits = rm_get_limits(rm);
    *canvas = (rmi_canvas){.trusted = rm_load_trusted(load),
                           .max_side = limits.image_side,
                           .max_pixels = limits.image_pixels,
                           .allocator = rm_get_allocator(rm),
                           .scratch = take_scratch,
                           .context = load};
    return read_image_params(load, canvas);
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

rm_result rmi_decode_for_load(rm_load *load, const rmi_image_format *format, rmi_image_subsystem subsystem,
                              rmi_canvas *canvas, rm_image *image)
{
    rm_result result = read_pixels(load, format, subsystem, canvas);
    return result == RM_OK ? rmi_canvas_finish(canvas, image) : result;
}

/* ---- Registering ---- */

rm_result rmi_register_image_formats(rm_manager *rm, rm_loader_desc common, rmi_image_loader fast, rmi_image_loader stb)
{
    rm_result result = RM_OK;
    const rmi_image_format *format;
    for (size_t i = 0; result == RM_OK && (format = rmi_image_format_at(i / 2)) != NULL; i++) {
        /* Of a format's two loaders, the later is chosen when a request names no subsystem. */
        bool is_fast = (i % 2 == 1) == (rmi_default_image_subsystem(format) == RMI_IMAGE_FAST);
        rm_loader_desc desc = common;
        desc.mimetype = format->mimetype;
        desc.subsystem = is_fast ? "fast" : "stb";
        desc.extensions = format->extensions;
        desc.probe = format->probe;
        desc.load = is_fast ? fast : stb;
        desc.user = (void *)format;
        desc.cooked = RMI_COOKED_IMAGE;
        if (rmi_image_format_is_in(format, is_fast ? RMI_IMAGE_FAST : RMI_IMAGE_STB))
            result = rm_register_loader(rm, &desc);
    }
    return result;
}
