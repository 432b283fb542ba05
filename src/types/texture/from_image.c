/* The texture of a decoded image, and its mipmaps. */
#include "types/texture/from_image.h"

#include "common/switch.h"
#include "types/image/loading.h"
#include "types/texture/container.h"
#include "types/texture/draft.h"
#include "types/texture/mipmaps.h"

#include <string.h>

typedef struct request {
    rmi_usage usage;
    bool mipmaps, premultiply;
} request;

static rm_result read_params(rm_load *load, rmi_canvas *canvas, request *r)
{
    rm_result result = rmi_canvas_for_load(load, canvas);
    if (result == RM_OK)
        result = rmi_parse_usage("the param rm.usage", rm_load_param(load, "rm.usage"), &r->usage);
    r->mipmaps = true;
    if (result == RM_OK)
        result = rmi_read_switch_param(load, "rm.mipmaps", &r->mipmaps);
    if (r->usage == RMI_USAGE_COLOR && canvas->linear)
        r->usage = RMI_USAGE_DATA;
    canvas->linear = r->usage != RMI_USAGE_COLOR;
    canvas->keep_floats = !rm_load_param(load, "rm.depth");
    /* Mipmaps are made from the straight colours, so premultiplying comes after them. */
    r->premultiply = canvas->premultiply;
    canvas->premultiply = false;
    canvas->keep = canvas->scratch;
    return result;
}

static rm_texture shape_of(const rm_image *image, const rmi_canvas *canvas, request *r)
{
    /* In the order of rm_pixel_format. */
    static const uint32_t formats[] = {RMI_VK_RGBA8,   RMI_VK_RGB8,   RMI_VK_RG8,   RMI_VK_R8,
                                       RMI_VK_RGBA16,  RMI_VK_RGB16,  RMI_VK_RG16,  RMI_VK_R16,
                                       RMI_VK_RGBA32F, RMI_VK_RGB32F, RMI_VK_RG32F, RMI_VK_R32F};
    rmi_layout layout = canvas->layout;
    if (r->usage == RMI_USAGE_COLOR && (layout.channels < 3 || layout.sample_size == 2))
        r->usage = RMI_USAGE_DATA; /* GPUs have no usable sRGB format for these */
    bool srgb = r->usage == RMI_USAGE_COLOR && layout.sample_size == 1;
    rm_texture shape = {.vk_format = formats[image->format] + (srgb ? RMI_VK_SRGB_STEP : 0),
                        .width = image->width,
                        .height = image->height,
                        .depth = 1,
                        .layers = 1,
                        .faces = 1,
                        .dimensions = 2,
                        .bottom_up = canvas->flip,
                        .premultiplied = r->premultiply && layout.channels % 2 == 0};
    shape.levels = r->mipmaps ? rmi_full_level_count(&shape) : 1;
    memcpy(shape.swizzle, layout.channels == 1 ? "rrr1" : layout.channels == 2 ? "rrrg" : "rgba", sizeof shape.swizzle);
    return shape;
}

/* Each level is made from the one before, so those above the first that is wanted pass through working memory. */
static rm_result fill_levels(const rmi_texture_draft *draft, const rmi_canvas *canvas, rm_image image, const request *r)
{
    rm_image made[RMI_MAX_LEVELS];
    if (draft->first == 0)
        memcpy(draft->out[0], image.pixels, image.size);
    made[0] = image;
    for (uint32_t level = 1; level < draft->end; level++) {
        void *out =
            level >= draft->first ? draft->out[level] : rmi_canvas_scratch(canvas, rmi_next_mipmap_shape(&image).size);
        if (!out)
            return RM_ERR_NO_MEMORY;
        made[level] = image = rmi_make_mipmap(out, &image, r->usage);
    }
    for (uint32_t level = draft->first; r->premultiply && level < draft->end; level++)
        rmi_premultiply_level(draft->out[level], &made[level], r->usage);
    return RM_OK;
}

rm_result rmi_load_image_as_texture(rm_load *load, const rmi_image_format *format, rmi_image_subsystem subsystem)
{
    rmi_canvas canvas;
    request r = {0};
    rm_image image;
    rm_result result = read_params(load, &canvas, &r);
    if (result == RM_OK)
        result = rmi_decode_for_load(load, format, subsystem, &canvas, &image);
    if (result != RM_OK)
        return result;

    rm_texture shape = shape_of(&image, &canvas, &r);
    rm_limits limits = rm_get_limits(rm_load_manager(load));
    rmi_texture_draft draft;
    result = rmi_check_texture_shape(&shape, &limits);
    if (result == RM_OK)
        result = rmi_draft_begin(&draft, load, &shape, rmi_choose_first_level(load, &shape), false);
    if (result != RM_OK || draft.first == draft.end)
        return result;
    result = rmi_draft_allocate(&draft, load);
    return result == RM_OK ? fill_levels(&draft, &canvas, image, &r) : result;
}
