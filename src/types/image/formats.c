/* The table of image formats, and the choice of a reader for a file. */
#include "types/image/formats.h"

#include "base/bytes.h"
#include "base/text.h"
#include "types/image/png/png.h"
#include "types/image/readers/jpeg_markers.h"
#include "types/image/readers/readers.h"

#include <string.h>

/* ---- Signatures ---- */

static bool is_png(rm_bytes head, void *unused)
{
    (void)unused;
    return rmi_has_text_at(head, 0, "\x89PNG"); /* the decoder explains damage to the other four bytes */
}

static bool is_jpeg(rm_bytes head, void *unused)
{
    (void)unused;
    return rmi_has_text_at(head, 0, "\xff\xd8\xff");
}

static bool is_gif(rm_bytes head, void *unused)
{
    (void)unused;
    return rmi_has_text_at(head, 0, "GIF87a") || rmi_has_text_at(head, 0, "GIF89a");
}

static bool is_hdr(rm_bytes head, void *unused)
{
    (void)unused;
    return rmi_has_text_at(head, 0, "#?RADIANCE") || rmi_has_text_at(head, 0, "#?RGBE");
}

/* The signature is the name of the program that wrote the file, and a few programs give their own. */
static bool may_be_hdr(rm_bytes file)
{
    return rmi_has_text_at(file, 0, "#?");
}

static bool is_webp(rm_bytes head, void *unused)
{
    (void)unused;
    return rmi_has_text_at(head, 0, "RIFF") && rmi_has_text_at(head, 8, "WEBP");
}

static bool is_psd(rm_bytes head, void *unused)
{
    (void)unused;
    return rmi_has_text_at(head, 0, "8BPS");
}

/* A text could start with "BM" too, so the size of the second header is also checked. */
static bool is_bmp(rm_bytes head, void *unused)
{
    (void)unused;
    rmi_cursor cursor = rmi_cursor_at(head, 14);
    uint32_t header_size = rmi_next_le32(&cursor);
    return rmi_has_text_at(head, 0, "BM") && header_size >= 12 && header_size <= 124;
}

static bool is_pnm(rm_bytes head, void *unused)
{
    (void)unused;
    const char *chars = head.data;
    return head.size >= 3 && chars[0] == 'P' && chars[1] >= '1' && chars[1] <= '7' && chars[2] != '\0' &&
           strchr(" \t\r\n#", chars[2]);
}

/* A probe wins over another loader's extension, so this one is strict: the unused fields must be zero, as most writers
 * leave them. Any other TGA file still loads by its extension. */
static bool is_tga(rm_bytes head, void *unused)
{
    (void)unused;
    if (!rmi_has_tga_header(head))
        return false;
    const uint8_t *header = head.data;
    bool has_palette = header[1] == 1;
    bool palette_described = header[3] || header[4] || header[5] || header[6];
    return has_palette == palette_described && (header[17] & 0xc0) == 0 && (header[17] & 0x0f) <= 8;
}

/* ---- The table ---- */

/* A reader whose module is off is not linked, so its name must not appear. */
#define IF_BUILT_0(reader) NULL
#define IF_BUILT_1(reader) reader
#define IF_BUILT_EXPANDED(on, reader) IF_BUILT_##on(reader)
#define IF_BUILT(on, reader) IF_BUILT_EXPANDED(on, reader)

/* Where two probes accept a file, the later row wins. */
static const rmi_image_format image_formats[] = {
    {"TGA", "image/x-tga", "tga", is_tga, .may_be = rmi_has_tga_header, .decode = rmi_decode_tga},
    {"PNM", "image/x-portable-anymap", "pnm;pbm;pgm;ppm", is_pnm, .decode = rmi_decode_pnm, .stb = RMI_STB_MISREADS_IT},
    {"BMP", "image/bmp", "bmp", is_bmp, .decode = rmi_decode_bmp},
    {"PSD", "image/vnd.adobe.photoshop", "psd", is_psd},
    {"HDR", "image/vnd.radiance", "hdr", is_hdr, .may_be = may_be_hdr, .decode = rmi_decode_hdr},
    {"GIF", "image/gif", "gif", is_gif, .decode = IF_BUILT(RMI_HAS_GIF, rmi_decode_gif), .module = "RESMGR_GIF",
     .library = "giflib"},
    {"WebP", "image/webp", "webp", is_webp, .decode = IF_BUILT(RMI_HAS_WEBP, rmi_decode_webp), .module = "RESMGR_WEBP",
     .library = "libwebp", .stb = RMI_STB_LACKS_IT},
    {"JPEG", "image/jpeg", "jpg;jpeg;jpe;jfif", is_jpeg, .decode = IF_BUILT(RMI_HAS_JPEG, rmi_decode_jpeg),
     .orientation = rmi_jpeg_orientation, .module = "RESMGR_JPEG", .library = "TurboJPEG (libjpeg-turbo)"},
    {"PNG", "image/png", "png", is_png, .decode = rmi_decode_png, .orientation = rmi_png_orientation},
};

const rmi_image_format *rmi_image_format_at(size_t index)
{
    return index < sizeof image_formats / sizeof *image_formats ? &image_formats[index] : NULL;
}

bool rmi_image_format_is_in(const rmi_image_format *format, rmi_image_subsystem subsystem)
{
    /* A format whose module is off stays in "fast", so that the error can name the module. */
    return subsystem == RMI_IMAGE_FAST ? format->decode || format->module : format->stb != RMI_STB_LACKS_IT;
}

rmi_image_subsystem rmi_default_image_subsystem(const rmi_image_format *format)
{
    return format->decode || format->stb == RMI_STB_LACKS_IT ? RMI_IMAGE_FAST : RMI_IMAGE_STB;
}

/* ---- Choosing ---- */

static bool claims_extension(const rmi_image_format *format, const char *extension)
{
    const char *list = format->extensions, *item;
    for (size_t length; rmi_next_item(&list, ";", &item, &length);)
        if (length == strlen(extension) && rmi_compare_folded_n(item, extension, length) == 0)
            return true;
    return false;
}

static const rmi_image_format *format_of_content(rm_bytes file)
{
    const rmi_image_format *found = NULL, *format;
    for (size_t i = 0; (format = rmi_image_format_at(i)) != NULL; i++)
        if (format->probe(file, NULL))
            found = format;
    return found;
}

const rmi_image_format *rmi_image_format_for(const char *name, rm_bytes file)
{
    const char *dot = strrchr(name, '.');
    const rmi_image_format *named = NULL, *format;
    for (size_t i = 0; dot && (format = rmi_image_format_at(i)) != NULL; i++)
        if (claims_extension(format, dot + 1))
            named = format;
    if (!named)
        return NULL;
    format = format_of_content(file);
    return format ? format : named;
}

static rm_result fail_other_content(const rmi_image_format *format, rm_bytes file)
{
    const rmi_image_format *actual = format_of_content(file);
    if (actual)
        return rm_fail(RM_ERR_CORRUPT, "its format is %s, and the request's mimetype or subsystem asks for %s",
                       actual->name, format->name);
    if (file.size == 0)
        return rm_fail(RM_ERR_CORRUPT, "the file is empty");
    return rm_fail(RM_ERR_CORRUPT, "it doesn't start like %s, or like any other image format that can be read",
                   format->name);
}

static rm_result fail_untrusted(const rmi_image_format *format)
{
    const char *rule = "stb_image is not safe on a stranger's files, so it reads only content that is `trusted` "
                       "(--trusted in the tool)";
    if (format->decode)
        return rm_fail(RM_ERR_UNSUPPORTED, "the request asks for the subsystem \"stb\", but %s", rule);
    if (format->module)
        return rm_fail(RM_ERR_UNSUPPORTED, "%s needs a build with %s and %s; %s", format->name, format->library,
                       format->module, rule);
    return rm_fail(RM_ERR_UNSUPPORTED, "only stb_image reads %s, and %s; or save it as PNG", format->name, rule);
}

rm_result rmi_decode_image(const rmi_image_format *format, rmi_image_subsystem subsystem, rm_bytes file,
                           rmi_canvas *canvas)
{
    if (format->may_be ? !format->may_be(file) : !format->probe(file, NULL))
        return fail_other_content(format, file);
    if (format->orientation)
        rmi_canvas_orient(canvas, format->orientation(file));
    if (subsystem == RMI_IMAGE_STB && format->stb == RMI_STB_READS_IT)
        return canvas->trusted ? rmi_decode_with_stb(file, format->name, canvas) : fail_untrusted(format);
    if (!format->decode)
        return rm_fail(RM_ERR_UNSUPPORTED, "%s needs a build with %s and %s", format->name, format->library,
                       format->module);
    return format->decode(file, canvas);
}
