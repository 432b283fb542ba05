/* The structure of a PNG file: its header, its chunks and its passes. */
#include "base/bytes.h"
#include "types/image/png/png.h"

#include <inttypes.h>

#define SIGNATURE "\x89PNG\r\n\x1a\n"
#define MAX_DEFLATE_RATIO 1032 /* 258 bytes from two bits */

typedef struct png_chunk {
    const uint8_t *type; /* four letters, which the data follows */
    rm_bytes data;
    uint32_t checksum;
} png_chunk;

static png_chunk next_chunk(rmi_cursor *cursor)
{
    png_chunk next = {.data.size = rmi_next_be32(cursor)};
    next.type = rmi_take(cursor, 4);
    next.data.data = rmi_take(cursor, next.data.size);
    next.checksum = rmi_next_be32(cursor);
    return next;
}

static bool is_chunk(const png_chunk *candidate, const char *type)
{
    return memcmp(candidate->type, type, 4) == 0;
}

static bool has_valid_type(const png_chunk *candidate)
{
    for (int i = 0; i < 4; i++) {
        int letter = candidate->type[i] | 0x20;
        if (letter < 'a' || letter > 'z')
            return false;
    }
    return true;
}

/* The samples in a pixel; 0 if the colour type doesn't exist, or not with those bits. */
static uint32_t samples_of(uint32_t colour, uint32_t bits)
{
    bool packed = bits == 1 || bits == 2 || bits == 4, whole = bits == 8 || bits == 16;
    switch (colour) {
    case RMI_PNG_GRAY:
        return packed || whole;
    case RMI_PNG_INDEXED:
        return packed || bits == 8;
    case RMI_PNG_GRAY_ALPHA:
        return whole ? 2 : 0;
    case RMI_PNG_RGB:
        return whole ? 3 : 0;
    case RMI_PNG_RGBA:
        return whole ? 4 : 0;
    default:
        return 0;
    }
}

static rm_result read_png_header(const png_chunk *header, rmi_png *png)
{
    if (is_chunk(header, "CgBI")) {
        png->from_xcode = true;
        return RM_OK;
    }
    if (!is_chunk(header, "IHDR") || header->data.size != 13)
        return rm_fail(RM_ERR_CORRUPT, "the PNG file doesn't start with a header chunk (IHDR)");
    rmi_cursor cursor = rmi_cursor_at(header->data, 0);
    png->width = rmi_next_be32(&cursor);
    png->height = rmi_next_be32(&cursor);
    png->bits = rmi_next_byte(&cursor);
    uint32_t colour = rmi_next_byte(&cursor);
    uint32_t compression_and_filter = rmi_next_be16(&cursor);
    uint32_t interlace = rmi_next_byte(&cursor);

    png->samples = samples_of(colour, png->bits);
    if (png->samples == 0)
        return rm_fail(RM_ERR_CORRUPT, "PNG has no colour type %" PRIu32 " with a depth of %" PRIu32 " bits", colour,
                       png->bits);
    if (compression_and_filter != 0 || interlace > 1)
        return rm_fail(RM_ERR_CORRUPT, "the PNG file names an unknown compression, filter or interlace method");
    png->colour = (rmi_png_colour)colour;
    png->interlaced = interlace == 1;
    return RM_OK;
}

static bool is_critical(const png_chunk *candidate)
{
    return !(candidate->type[0] & 0x20);
}

static rm_result read_png_chunk(const png_chunk *next, rmi_png *png)
{
    if (png->samples == 0)
        return read_png_header(next, png);
    if (is_chunk(next, "IDAT")) {
        if (!png->first_data.data)
            png->first_data = next->data;
        png->data_size += next->data.size;
    } else if (is_chunk(next, "PLTE")) {
        if (png->colour == RMI_PNG_INDEXED && (next->data.size % 3 != 0 || next->data.size / 3 > 256))
            return rm_fail(RM_ERR_CORRUPT, "the PNG file has a palette of %zu bytes", next->data.size);
        png->palette = next->data;
    } else if (is_chunk(next, "tRNS")) {
        bool has_key = png->colour == RMI_PNG_GRAY || png->colour == RMI_PNG_RGB;
        if (has_key ? next->data.size == (size_t)png->samples * 2 : png->colour == RMI_PNG_INDEXED)
            png->transparency = next->data;
    } else if (is_critical(next)) {
        return rm_fail(RM_ERR_CORRUPT, "the PNG file has an unexpected critical chunk, %.4s", (const char *)next->type);
    }
    return RM_OK;
}

rmi_orientation rmi_png_orientation(rm_bytes file)
{
    rmi_cursor cursor = rmi_cursor_at(file, sizeof SIGNATURE - 1);
    for (png_chunk next = next_chunk(&cursor); !cursor.overrun && !is_chunk(&next, "IEND"); next = next_chunk(&cursor))
        if (is_chunk(&next, "eXIf"))
            return rmi_exif_orientation(next.data);
    return RMI_UPRIGHT;
}

/* The chunks after the pixel data hold nothing that is needed. So where they are missing or damaged, the decoder goes
 * on, and fails only if it runs out of data. */
static rm_result stop_early(rm_bytes file, const png_chunk *broken, bool overrun, rmi_png *png)
{
    png->lacks_end = true;
    if (png->data_size > 0 && !(broken->type && is_chunk(broken, "IDAT")))
        return RM_OK;
    if (overrun)
        return rmi_cut_short("PNG");
    return rm_fail(RM_ERR_CORRUPT, "the PNG file has a damaged chunk at byte %zu",
                   (size_t)(broken->type - (const uint8_t *)file.data) - 4);
}

static rm_result read_png_chunks(rm_bytes file, rmi_png *png)
{
    rmi_cursor cursor = rmi_cursor_at(file, sizeof SIGNATURE - 1);
    /* IEND has no content, so its checksum is not checked. */
    while (!rmi_has_text_at((rm_bytes){cursor.at, cursor.left}, 4, "IEND")) {
        png_chunk next = next_chunk(&cursor);
        if (cursor.overrun || !has_valid_type(&next))
            return stop_early(file, &next, cursor.overrun, png);
        bool is_used = is_critical(&next) || is_chunk(&next, "tRNS");
        if (is_used && rmi_png_crc32(next.type, next.data.size + 4) != next.checksum) {
            if (!is_critical(&next))
                continue; /* the standard lets a decoder drop an ancillary chunk that is in error */
            return rm_fail(RM_ERR_CORRUPT, "the PNG file has a wrong checksum in chunk %.4s", (const char *)next.type);
        }
        rm_result result = read_png_chunk(&next, png);
        if (result != RM_OK)
            return result;
    }
    return RM_OK;
}

rm_result rmi_png_parse(rm_bytes file, rmi_png *png)
{
    *png = (rmi_png){0};
    if (file.size >= sizeof SIGNATURE - 1 && !rmi_has_text_at(file, 0, SIGNATURE))
        return rm_fail(RM_ERR_CORRUPT, "the PNG signature is damaged, as when a file is copied or checked out as text "
                                       "and has its line ends converted");
    rm_result result = read_png_chunks(file, png);
    if (result != RM_OK)
        return result;
    if (png->data_size == 0)
        return rm_fail(RM_ERR_CORRUPT, "the PNG file has no pixel data (IDAT)");
    if (png->colour == RMI_PNG_INDEXED && png->palette.size == 0)
        return rm_fail(RM_ERR_CORRUPT, "the PNG file has indexed colours, but no palette (PLTE)");
    return RM_OK;
}

void rmi_png_gather(const rmi_png *png, rm_bytes file, uint8_t *out)
{
    rmi_cursor cursor = rmi_cursor_at(file, sizeof SIGNATURE - 1);
    for (size_t done = 0; done < png->data_size;) {
        png_chunk next = next_chunk(&cursor);
        if (cursor.overrun) /* only if a mapped file has changed since it was parsed */
            return;
        if (is_chunk(&next, "IDAT") && next.data.size <= png->data_size - done) {
            memcpy(out + done, next.data.data, next.data.size);
            done += next.data.size;
        }
    }
}

rmi_png_pass rmi_png_pass_at(const rmi_png *png, uint32_t index)
{
    static const uint8_t adam7[RMI_PNG_PASSES][4] = {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4},
                                                     {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
    rmi_png_pass pass = {.step_x = 1, .step_y = 1};
    if (png->interlaced)
        pass = (rmi_png_pass){
            .x = adam7[index][0], .y = adam7[index][1], .step_x = adam7[index][2], .step_y = adam7[index][3]};
    if ((!png->interlaced && index > 0) || pass.x >= png->width || pass.y >= png->height)
        return pass;
    pass.width = (png->width - pass.x - 1) / pass.step_x + 1;
    pass.height = (png->height - pass.y - 1) / pass.step_y + 1;
    pass.row_size = ((uint64_t)pass.width * png->samples * png->bits + 7) / 8;
    return pass;
}

uint64_t rmi_png_inflated_size(const rmi_png *png)
{
    uint64_t size = 0;
    for (uint32_t i = 0; i < RMI_PNG_PASSES; i++) {
        rmi_png_pass pass = rmi_png_pass_at(png, i);
        size += (pass.row_size + 1) * pass.height;
    }
    return size;
}

rm_result rmi_png_measure(const rmi_png *png, rmi_canvas *canvas)
{
    rmi_layout layout = {png->colour == RMI_PNG_INDEXED ? 3 : png->samples, png->bits == 16 ? 2 : 1};
    if (png->transparency.data)
        layout.channels++;
    rm_result result = rmi_canvas_measure(canvas, png->width, png->height, layout);
    if (result == RM_OK && rmi_png_inflated_size(png) / MAX_DEFLATE_RATIO > png->data_size)
        return rm_fail(RM_ERR_CORRUPT, "the PNG file's %zu bytes of data can't hold %" PRIu32 " x %" PRIu32 " pixels",
                       png->data_size, png->width, png->height);
    return result;
}
