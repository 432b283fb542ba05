/* The texture cooker, which turns an image into a KTX2 file with mipmaps, in a format that a GPU takes. */
#include <resmgr/cook.h>

#include "base/bytes.h"
#include "base/text.h"
#include "common/switch.h"
#include "types/image/cooking.h"
#include "types/texture/blocks.h"
#include "types/texture/ktx2.h"
#include "types/texture/mipmaps.h"

typedef struct target {
    const char *name;
    uint32_t vk_format, srgb_format; /* the second is 0 if there is none */
    uint32_t sample_size;            /* that the image is decoded to */
} target;

enum { AUTO, BC1, BC3, BC4, BC5, RGBA8, RG8, R8, R16, RGBA32F, TARGET_COUNT };

static const target targets[TARGET_COUNT] = {
    {"auto", 0, 0, 1},
    {"bc1", RMI_VK_BC1_RGB, RMI_VK_BC1_RGB + 1, 1},
    {"bc3", RMI_VK_BC3, RMI_VK_BC3 + 1, 1},
    {"bc4", RMI_VK_BC4, 0, 1},
    {"bc5", RMI_VK_BC5, 0, 1},
    {"rgba8", RMI_VK_RGBA8, RMI_VK_RGBA8 + RMI_VK_SRGB_STEP, 1},
    {"rg8", RMI_VK_RG8, 0, 1},
    {"r8", RMI_VK_R8, 0, 1},
    {"r16", RMI_VK_R16, 0, 2},
    {"rgba32f", RMI_VK_RGBA32F, 0, 4},
};

typedef struct settings {
    const target *target;
    rmi_usage usage;
    bool mipmaps;
} settings;

static rm_result read_settings(rm_cook *cook, settings *s)
{
    const char *format = rm_cook_setting(cook, "format");
    for (size_t i = 0; !s->target && i < TARGET_COUNT; i++)
        if (!format || rmi_compare_folded(format, targets[i].name) == 0)
            s->target = &targets[i];
    if (!s->target) {
        rm_fail(RM_ERR_ARGUMENT, "format can't be \"%s\"; use auto, bc1, bc3, bc4, bc5, rgba8, rg8, r8, r16 or rgba32f",
                format);
        return RM_ERR_ARGUMENT;
    }
    rm_result result = rmi_parse_usage("usage", rm_cook_setting(cook, "usage"), &s->usage);
    s->mipmaps = true;
    return result == RM_OK ? rmi_parse_switch("mipmaps", rm_cook_setting(cook, "mipmaps"), &s->mipmaps) : result;
}

/* The smallest format that keeps every channel which the image uses. */
static const target *choose_target(const rm_image *image, rmi_usage usage)
{
    if (image->format == RM_PIXELS_RGBA32F)
        return &targets[RGBA32F];
    if (usage == RMI_USAGE_NORMAL)
        return &targets[BC5];
    bool gray = usage == RMI_USAGE_DATA; /* BC4 has no sRGB form */
    for (const uint8_t *pixel = image->pixels, *end = pixel + image->size; pixel < end; pixel += 4) {
        if (pixel[3] != 255)
            return &targets[BC3];
        gray = gray && pixel[0] == pixel[1] && pixel[0] == pixel[2];
    }
    return &targets[gray ? BC4 : BC1];
}

static rm_texture cooked_shape_of(const rm_image *image, settings *s)
{
    rm_texture shape = {
        .width = image->width, .height = image->height, .depth = 1, .layers = 1, .faces = 1, .swizzle = "rgba"};
    shape.levels = s->mipmaps ? rmi_full_level_count(&shape) : 1;
    if (s->target == &targets[AUTO]) {
        s->target = choose_target(image, s->usage);
        if (s->target == &targets[BC4])
            memcpy(shape.swizzle, "rrr1", 4);
    }
    if (s->usage == RMI_USAGE_COLOR && !s->target->srgb_format && s->target != &targets[RGBA32F])
        s->usage = RMI_USAGE_DATA;
    bool srgb = s->usage == RMI_USAGE_COLOR && s->target->srgb_format;
    shape.vk_format = srgb ? s->target->srgb_format : s->target->vk_format;
    return shape;
}

/* A plain format with fewer than four channels keeps the first ones. */
static void encode_level(uint8_t *out, const rm_image *image, const target *to)
{
    rm_texture_format format = rm_texture_format_of(to->vk_format);
    if (format.block_width > 1) {
        rmi_compress_blocks(out, image, to->vk_format);
        return;
    }
    size_t count = (size_t)image->width * image->height, pixel_size = rm_pixel_size(image->format);
    for (size_t i = 0; i < count; i++)
        memcpy(out + i * format.block_size, (const uint8_t *)image->pixels + i * pixel_size, format.block_size);
    rmi_order_samples(out, to->sample_size, count * format.block_size);
}

static rm_result write_texture(rm_cook *cook, rm_image image, settings *s)
{
    rm_texture shape = cooked_shape_of(&image, s);
    uint64_t offsets[RMI_MAX_LEVELS], size = rmi_lay_out_ktx2(&shape, NULL, offsets);
    uint8_t *file = size <= SIZE_MAX / 2 ? rm_cook_alloc(cook, (size_t)size) : NULL;
    if (!file)
        return rm_fail(RM_ERR_NO_MEMORY, "no memory for the cooked texture");
    rmi_lay_out_ktx2(&shape, memset(file, 0, (size_t)size), offsets);
    for (uint32_t level = 0; level < shape.levels; level++) {
        if (level > 0) {
            void *next = rm_cook_alloc(cook, rmi_next_mipmap_shape(&image).size);
            if (!next)
                return rm_fail(RM_ERR_NO_MEMORY, "no memory for the texture's mipmaps");
            image = rmi_make_mipmap(next, &image, s->usage);
        }
        encode_level(file + offsets[level], &image, s->target);
    }
    return rm_cook_emit(cook, NULL, RMI_COOKED_TEXTURE, (rm_bytes){file, (size_t)size});
}

static void *keep_cooked_pixels(size_t size, const rmi_canvas *canvas, rm_cook *cook)
{
    (void)canvas;
    return rm_cook_alloc(cook, size);
}

rm_result rm_cook_texture(rm_cook *cook, void *user)
{
    if (!cook)
        return rm_fail(RM_ERR_ARGUMENT, "the cooker's job is NULL");
    settings s = {0};
    rm_result result = read_settings(cook, &s);
    if (result != RM_OK)
        return result;
    rmi_canvas canvas = {.wanted = {4, s.target->sample_size},
                         .keep_floats = s.target == &targets[AUTO],
                         .linear = s.usage != RMI_USAGE_COLOR};
    rm_image image;
    result = rmi_decode_for_cook(cook, user, keep_cooked_pixels, &canvas, &image);
    return result == RM_OK && image.pixels ? write_texture(cook, image, &s) : result;
}
