/* The reader of WebP files, through libwebp. Of an animation it reads the first frame. */
#include "base/bytes.h"
#include "types/image/readers/readers.h"

#include <webp/decode.h>

#define RIFF_HEADER_SIZE 12
#define FRAME_HEADER_SIZE 16
#define PIXELS_PER_BYTE 65536 /* libwebp packs an image of one colour at about 25,000 */

typedef struct webp_reader {
    rm_bytes frame;                    /* the whole file, or the chunks of an animation's first frame */
    uint32_t left, top, width, height; /* of the frame on the canvas */
} webp_reader;

/* The data of the first chunk of that type. It is empty if there is none, or if the file ends inside it. */
static rm_bytes find_chunk(rm_bytes file, const char *type)
{
    rmi_cursor cursor = rmi_cursor_at(file, RIFF_HEADER_SIZE);
    while (cursor.left >= 8) {
        const uint8_t *header = rmi_take(&cursor, 8);
        uint32_t size = rmi_get_le32(header + 4);
        const uint8_t *data = rmi_take(&cursor, size);
        if (data && memcmp(header, type, 4) == 0)
            return (rm_bytes){data, size};
        rmi_take(&cursor, size % 2);
    }
    return (rm_bytes){0};
}

static rm_result explain_webp(VP8StatusCode status)
{
    switch (status) {
    case VP8_STATUS_OK:
        return RM_OK;
    case VP8_STATUS_OUT_OF_MEMORY:
        return rm_fail(RM_ERR_NO_MEMORY, "no memory to decode the WebP file");
    case VP8_STATUS_NOT_ENOUGH_DATA:
    case VP8_STATUS_SUSPENDED:
        return rmi_cut_short("WebP");
    case VP8_STATUS_UNSUPPORTED_FEATURE:
        return rm_fail(RM_ERR_UNSUPPORTED, "the WebP file uses a feature that libwebp doesn't read");
    default:
        return rm_fail(RM_ERR_CORRUPT, "the WebP file is damaged");
    }
}

static rm_result find_first_frame(webp_reader *r, rm_bytes file, const WebPBitstreamFeatures *whole)
{
    rm_bytes chunk = find_chunk(file, "ANMF");
    if (chunk.size <= FRAME_HEADER_SIZE)
        return rmi_cut_short("WebP");
    const uint8_t *header = chunk.data;
    r->frame = (rm_bytes){header + FRAME_HEADER_SIZE, chunk.size - FRAME_HEADER_SIZE};
    r->left = (rmi_get_le32(header) & 0xffffff) * 2;
    r->top = (rmi_get_le32(header + 3) & 0xffffff) * 2;

    WebPBitstreamFeatures frame;
    rm_result result = explain_webp(WebPGetFeatures(r->frame.data, r->frame.size, &frame));
    if (result != RM_OK)
        return result;
    r->width = (uint32_t)frame.width;
    r->height = (uint32_t)frame.height;
    if (r->left + r->width > (uint32_t)whole->width || r->top + r->height > (uint32_t)whole->height)
        return rm_fail(RM_ERR_CORRUPT, "the WebP file's first frame lies outside the image");
    return RM_OK;
}

/* Decodes `height` rows into RGBA memory of that stride. With only_last_row, that is one pixel of the last row or two,
 * for which libwebp still has to read the whole frame. */
static rm_result run_libwebp(const webp_reader *r, uint8_t *out, size_t stride, bool only_last_row)
{
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config))
        return rm_fail(RM_ERR_UNSUPPORTED, "libwebp's version doesn't match the headers that this was built with");
    size_t width = r->width, height = r->height;
    if (only_last_row) {
        config.options.use_cropping = 1;
        config.options.crop_top = (int)((height - 1) / 2 * 2); /* libwebp rounds it down to an even row */
        config.options.crop_width = (int)(width = 1);
        config.options.crop_height = (int)(height -= (size_t)config.options.crop_top);
    }
    config.output.colorspace = MODE_RGBA;
    config.output.is_external_memory = 1;
    config.output.u.RGBA =
        (WebPRGBABuffer){.rgba = out, .stride = (int)stride, .size = stride * (height - 1) + width * 4};
    return explain_webp(WebPDecode(r->frame.data, r->frame.size, &config));
}

static rm_result decode_webp_frame(void *context, rmi_canvas *canvas)
{
    const webp_reader *r = context;
    if (!canvas->pixels) {
        uint8_t corner[8];
        return run_libwebp(r, corner, 4, true);
    }
    size_t stride = (size_t)canvas->width * 4;
    bool direct = rmi_same_layout(canvas->layout, RMI_RGBA8) && !rmi_canvas_is_bottom_up(canvas);
    uint8_t *rgba = direct ? canvas->pixels : rmi_canvas_scratch(canvas, (uint64_t)stride * canvas->height);
    if (!rgba)
        return RM_ERR_NO_MEMORY;
    if (r->width < canvas->width || r->height < canvas->height)
        memset(rgba, 0, stride * canvas->height);
    rm_result result = run_libwebp(r, rgba + r->top * stride + (size_t)r->left * 4, stride, false);
    for (uint32_t y = 0; result == RM_OK && !direct && y < canvas->height; y++)
        rmi_canvas_put(canvas, y, rgba + y * stride, RMI_RGBA8);
    return result;
}

rm_result rmi_decode_webp(rm_bytes file, rmi_canvas *canvas)
{
    WebPBitstreamFeatures whole;
    rm_result result = explain_webp(WebPGetFeatures(file.data, file.size, &whole));
    if (result != RM_OK)
        return result;
    uint32_t width = (uint32_t)whole.width, height = (uint32_t)whole.height;
    webp_reader r = {.frame = file, .width = width, .height = height};
    if (whole.has_animation)
        result = find_first_frame(&r, file, &whole);

    bool has_alpha = whole.has_alpha || whole.has_animation;
    rmi_canvas_orient(canvas, rmi_exif_orientation(find_chunk(file, "EXIF")));
    if (result == RM_OK)
        result = rmi_canvas_measure(canvas, width, height, (rmi_layout){has_alpha ? 4 : 3, 1});
    if (result == RM_OK)
        result = rmi_canvas_check_density(canvas, "WebP", file.size, PIXELS_PER_BYTE);
    return result == RM_OK ? rmi_canvas_fill(canvas, file.size, decode_webp_frame, &r) : result;
}
