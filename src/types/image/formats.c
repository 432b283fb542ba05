/* The table of image formats, and telling them apart. */
#include "types/image/formats.h"

#include "base/cursor.h"
#include "base/text.h"
#include "types/image/png/png.h"

#include <string.h>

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
    return rmi_has_text_at(head, 0, "#?RADIANCE\n") || rmi_has_text_at(head, 0, "#?RGBE\n");
}

static bool is_psd(rm_bytes head, void *unused)
{
    (void)unused;
    return rmi_has_text_at(head, 0, "8BPS");
}

/* Two letters start many a text, so the size of the second header has to fit too. */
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

/* A probe beats another loader's extension, so this one also wants the unused fields to be zero, as writers leave them.
 * A TGA that is less tidy still loads by its own extension. */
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

static const rmi_image_format formats[] = {
    {"TGA", "image/x-tga", "stb", "tga", is_tga, rmi_decode_tga, false},
    {"PNM", "image/x-portable-anymap", "stb", "pnm;pgm;ppm", is_pnm, rmi_decode_pnm, true},
    {"BMP", "image/bmp", "stb", "bmp", is_bmp, rmi_decode_bmp, true},
    {"PSD", "image/vnd.adobe.photoshop", "stb", "psd", is_psd, rmi_decode_psd, true},
    {"HDR", "image/vnd.radiance", "stb", "hdr", is_hdr, rmi_decode_hdr, true},
    {"GIF", "image/gif", "stb", "gif", is_gif, rmi_decode_gif, true},
    {"JPEG", "image/jpeg", "stb", "jpg;jpeg;jpe;jfif", is_jpeg, rmi_decode_jpeg, true},
};

static const rmi_image_format png_formats[] = {
    {"PNG", "image/png", "stb", "png", is_png, rmi_decode_stb_png, true},
    {"PNG", "image/png", "fast", "png", is_png, rmi_decode_fast_png, true},
};

const rmi_image_format *rmi_image_format_at(size_t index)
{
    size_t count = sizeof formats / sizeof *formats;
    if (index < count)
        return &formats[index];
    index -= count;
    if (index > 1)
        return NULL;
    /* Where "fast" is not built in it comes first, so that only a request for it meets its error. */
    return &png_formats[rmi_has_fast_png() ? index : 1 - index];
}

static bool claims_extension(const rmi_image_format *format, const char *extension)
{
    size_t length = strlen(extension);
    for (const char *item = format->extensions; *item;) {
        size_t item_length = strcspn(item, ";");
        if (item_length == length && rmi_compare_folded_n(item, extension, length) == 0)
            return true;
        item += item_length + (item[item_length] == ';');
    }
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

rm_result rmi_decode_image(const rmi_image_format *format, rm_bytes file, rmi_canvas *canvas)
{
    if (format->has_signature ? format->probe(file, NULL) : rmi_has_tga_header(file))
        return format->decode(file, canvas);

    const rmi_image_format *actual = format_of_content(file);
    if (actual)
        return rm_fail(RM_ERR_CORRUPT, "it is a %s file, and the request's mimetype or subsystem asks for %s",
                       actual->name, format->name);
    if (file.size == 0)
        return rm_fail(RM_ERR_CORRUPT, "the file is empty");
    return rm_fail(RM_ERR_CORRUPT, "it doesn't start like a %s file, or any other image that can be read",
                   format->name);
}
