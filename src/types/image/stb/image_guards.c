/* What a file must pass before stb_image sees it. stb_image reads zeros past the end of a file, so it takes half a file
 * for a whole one, and version 2.27 overflows or loops for ever on some damage. Each guard walks its format's
 * structure as stb_image will, without decoding it. Those of PNG and GIF have files of their own. */
#include "base/cursor.h"
#include "types/image/formats.h"
#include "types/image/stb/image_stb.h"

#include <inttypes.h>

/* ---- JPEG ---- */

enum { JPEG_PROGRESSIVE = 0xc2, JPEG_HUFFMAN = 0xc4, JPEG_END = 0xd9, JPEG_SCAN = 0xda };

/* Skips padding and coded data, in which 0xff is followed by 0 or by a restart marker. */
static uint32_t next_jpeg_marker(rmi_cursor *cursor)
{
    while (!cursor->overrun) {
        const uint8_t *mark = memchr(cursor->at, 0xff, cursor->left);
        rmi_take(cursor, mark ? (size_t)(mark - cursor->at) : cursor->left);
        uint32_t marker = rmi_next_byte(cursor);
        while (marker == 0xff)
            marker = rmi_next_byte(cursor);
        if (marker != 0 && (marker < 0xd0 || marker > 0xd7))
            return marker;
    }
    return JPEG_END;
}

/* stb_image 2.27 writes past its tables if one has more than 256 codes. */
static bool huffman_tables_fit(rmi_cursor segment)
{
    while (segment.left > 0) {
        uint32_t codes = 0;
        rmi_take(&segment, 1);
        for (int length = 1; length <= 16; length++)
            codes += rmi_next_byte(&segment);
        if (codes > 256)
            return false;
        rmi_take(&segment, codes);
    }
    return !segment.overrun;
}

static bool is_jpeg_frame(uint32_t marker)
{
    return (marker & 0xf0) == 0xc0 && marker != JPEG_HUFFMAN && marker != 0xc8 && marker != 0xcc;
}

rm_result rmi_decode_jpeg(rm_bytes file, rmi_canvas *canvas)
{
    rmi_stb_image image = {.format_name = "JPEG", .sample_size = 1, .prefer_rgba = true};
    rmi_cursor cursor = rmi_cursor_at(file, 2);
    uint32_t frames = 0, scans = 0;
    for (uint32_t marker; (marker = next_jpeg_marker(&cursor)) != JPEG_END;) {
        uint32_t length = rmi_next_be16(&cursor);
        rmi_cursor segment = {.left = length < 2 ? 0 : length - 2};
        segment.at = rmi_take(&cursor, segment.left);
        if (cursor.overrun)
            break;
        if (length < 2 || (marker == JPEG_HUFFMAN && !huffman_tables_fit(segment)))
            return rm_fail(RM_ERR_CORRUPT, "the JPEG file has a damaged segment (marker 0x%02" PRIx32 ")", marker);
        scans += marker == JPEG_SCAN;
        if (!is_jpeg_frame(marker) || frames++ > 0)
            continue;
        if (marker > JPEG_PROGRESSIVE || rmi_next_byte(&segment) != 8)
            return rm_fail(RM_ERR_UNSUPPORTED, "the JPEG file is lossless, arithmetic-coded or deeper than 8 bits; "
                                               "save it as baseline or progressive");
        image.height = rmi_next_be16(&segment);
        image.width = rmi_next_be16(&segment);
    }
    /* Each scan of a few bytes costs a pass over all the pixels. Encoders write about ten. */
    if (!cursor.overrun && (frames != 1 || scans == 0 || scans > 256))
        return rm_fail(RM_ERR_CORRUPT, "the JPEG file has %" PRIu32 " frames and %" PRIu32 " scans", frames, scans);
    /* Every block of 8 x 8 takes a bit at least. */
    cursor.overrun |= (uint64_t)image.width * image.height / 512 > file.size;
    return rmi_stb_decode_if_whole(file, &cursor, &image, canvas);
}

/* ---- TGA ---- */

enum { TGA_HEADER_SIZE = 18, TGA_INDEXED = 1, TGA_GRAY = 3, TGA_RUNS = 8 };

static bool is_tga_depth(uint32_t bits)
{
    return bits == 8 || bits == 15 || bits == 16 || bits == 24 || bits == 32;
}

bool rmi_has_tga_header(rm_bytes head)
{
    const uint8_t *header = head.data;
    if (head.size < TGA_HEADER_SIZE || !(header[12] || header[13]) || !(header[14] || header[15]))
        return false;
    uint32_t kind = header[2] & ~(uint32_t)TGA_RUNS, bits = header[16];
    if (header[1] == 1)
        return kind == TGA_INDEXED && is_tga_depth(header[7]) && (bits == 8 || bits == 16);
    return header[1] == 0 && kind > TGA_INDEXED && kind <= TGA_GRAY && is_tga_depth(bits);
}

rm_result rmi_decode_tga(rm_bytes file, rmi_canvas *canvas)
{
    const uint8_t *header = file.data;
    rmi_stb_image image = {.format_name = "TGA", .sample_size = 1};
    rmi_cursor cursor = rmi_cursor_at(file, 3);
    uint32_t palette_start = rmi_next_le16(&cursor);
    uint32_t palette_count = rmi_next_le16(&cursor);
    rmi_take(&cursor, 5);
    image.width = rmi_next_le16(&cursor);
    image.height = rmi_next_le16(&cursor);

    cursor = rmi_cursor_at(file, TGA_HEADER_SIZE + (uint64_t)header[0]);
    if (header[1] == 1)
        rmi_take(&cursor, palette_start + (uint64_t)palette_count * ((header[7] + 7u) / 8));
    uint64_t count = (uint64_t)image.width * image.height, pixel_size = (header[16] + 7u) / 8;
    if (!(header[2] & TGA_RUNS)) {
        rmi_take(&cursor, count * pixel_size);
        count = 0;
    }
    while (count > 0 && !cursor.overrun) {
        uint32_t packet = rmi_next_byte(&cursor);
        uint64_t run = (packet & 127) < count ? (packet & 127) + 1 : count;
        rmi_take(&cursor, packet & 128 ? pixel_size : run * pixel_size);
        count -= run;
    }
    return rmi_stb_decode_if_whole(file, &cursor, &image, canvas);
}

/* ---- BMP ---- */

enum { BMP_FILE_HEADER_SIZE = 14, BMP_OLD_HEADER_SIZE = 12, BMP_BIT_FIELDS = 3 };

/* For a colour beyond the palette, stb_image would show what was on its stack. */
static bool bmp_colours_fit(const uint8_t *row, uint64_t stride, const rmi_stb_image *image, uint32_t bits,
                            uint32_t colours)
{
    for (uint32_t y = 0; colours < 1u << bits && y < image->height; y++) {
        for (uint64_t bit = 0; bit < (uint64_t)image->width * bits; bit += bits)
            if ((row[y * stride + bit / 8] >> (8 - bits - bit % 8) & ((1u << bits) - 1)) >= colours)
                return false;
    }
    return true;
}

/* The colours that stb_image reads: all up to the pixels, but for the last four after an old header. */
static uint32_t bmp_palette_count(uint32_t offset, uint32_t header_size)
{
    uint32_t size = offset - BMP_FILE_HEADER_SIZE - header_size;
    if (header_size != BMP_OLD_HEADER_SIZE)
        return size / 4;
    return size / 3 > 4 ? size / 3 - 4 : 0;
}

rm_result rmi_decode_bmp(rm_bytes file, rmi_canvas *canvas)
{
    rmi_stb_image image = {.format_name = "BMP", .sample_size = 1};
    rmi_cursor cursor = rmi_cursor_at(file, 10);
    uint32_t offset = rmi_next_le32(&cursor);
    uint32_t header_size = rmi_next_le32(&cursor);
    bool old = header_size == BMP_OLD_HEADER_SIZE;
    image.width = old ? rmi_next_le16(&cursor) : rmi_next_le32(&cursor);
    image.height = old ? rmi_next_le16(&cursor) : rmi_next_le32(&cursor);
    if (image.height > INT32_MAX) /* negative, for the top row first */
        image.height = 0 - image.height;
    rmi_take(&cursor, 2);
    uint32_t bits = rmi_next_le16(&cursor);
    uint32_t compression = old ? 0 : rmi_next_le32(&cursor);
    if (cursor.overrun)
        return rmi_cut_short("BMP");
    if (compression != 0 && compression != BMP_BIT_FIELDS)
        return rm_fail(RM_ERR_UNSUPPORTED, "the BMP file is compressed; save it without compression, or as PNG");
    bool known_depth = bits == 1 || bits == 4 || bits == 8 || bits == 16 || bits == 24 || bits == 32;
    if (!known_depth || offset < BMP_FILE_HEADER_SIZE + header_size + (bits <= 8 ? 4 : 0))
        return rm_fail(RM_ERR_CORRUPT, "the BMP file has a damaged header");

    /* Some writers leave the last row without its padding. */
    uint64_t row_size = ((uint64_t)image.width * bits + 7) / 8, stride = (row_size + 3) / 4 * 4;
    cursor = rmi_cursor_at(file, offset);
    const uint8_t *rows = cursor.at;
    if (image.height > 0)
        rmi_take(&cursor, stride > file.size && image.height > 1 ? stride : stride * (image.height - 1) + row_size);
    if (bits <= 8 && image.width > 0 && !cursor.overrun &&
        !bmp_colours_fit(rows, stride, &image, bits, bmp_palette_count(offset, header_size)))
        return old ? rm_fail(RM_ERR_UNSUPPORTED, "the BMP file has a palette in OS/2's format; save it as PNG")
                   : rm_fail(RM_ERR_CORRUPT, "the BMP file uses a colour that its palette lacks");
    return rmi_stb_decode_if_whole(file, &cursor, &image, canvas);
}

/* ---- HDR ---- */

/* Returns the line's length without its line feed. */
static size_t skip_line(rmi_cursor *cursor)
{
    size_t length = 0;
    while (rmi_next_byte(cursor) != '\n' && !cursor->overrun)
        length++;
    return length;
}

static void skip_spaces(rmi_cursor *cursor)
{
    while (cursor->left > 0 && *cursor->at == ' ')
        rmi_take(cursor, 1);
}

/* Reads a label and a number, as in "-Y 512 ". 0 if it isn't there. */
static uint32_t next_hdr_side(rmi_cursor *cursor, const char *label)
{
    if (!rmi_has_text_at((rm_bytes){cursor->at, cursor->left}, 0, label))
        return 0;
    rmi_take(cursor, strlen(label));
    uint32_t side = 0;
    skip_spaces(cursor);
    while (cursor->left > 0 && *cursor->at >= '0' && *cursor->at <= '9') {
        uint32_t digit = rmi_next_byte(cursor) - '0';
        side = side < INT32_MAX / 10 ? side * 10 + digit : INT32_MAX;
    }
    skip_spaces(cursor);
    return side;
}

static bool starts_hdr_runs(rmi_cursor cursor)
{
    return rmi_next_be16(&cursor) == 0x0202 && rmi_next_byte(&cursor) < 128;
}

/* Each of a row's four components is coded by itself. False if a run leaves the row, or is empty. */
static bool skip_hdr_row(rmi_cursor *cursor, uint32_t width)
{
    if (!starts_hdr_runs(*cursor))
        return false;
    rmi_take(cursor, 4);
    for (int component = 0; component < 4; component++) {
        for (uint32_t left = width; left > 0;) {
            uint32_t code = rmi_next_byte(cursor), run = code > 128 ? code - 128 : code;
            if (run == 0 || run > left)
                return false;
            rmi_take(cursor, code > 128 ? 1 : run);
            left -= run;
        }
    }
    return true;
}

rm_result rmi_decode_hdr(rm_bytes file, rmi_canvas *canvas)
{
    rmi_stb_image image = {.format_name = "HDR", .sample_size = 4};
    rmi_cursor cursor = rmi_cursor_at(file, 0);
    /* For stb_image, a line that starts with a NUL ends the header too. */
    while (skip_line(&cursor) > 0)
        if (cursor.left > 0 && *cursor.at == '\0')
            return rm_fail(RM_ERR_CORRUPT, "the HDR file has a damaged header");
    rmi_cursor sides = cursor;
    size_t line_length = skip_line(&cursor);
    image.height = next_hdr_side(&sides, "-Y ");
    image.width = next_hdr_side(&sides, "+X ");
    if (cursor.overrun)
        return rmi_cut_short("HDR");
    if (image.width == 0 || image.height == 0 || line_length > 256)
        return rm_fail(RM_ERR_UNSUPPORTED, "the HDR file doesn't give its size as \"-Y height +X width\"");

    if (image.width < 8 || image.width >= 32768 || !starts_hdr_runs(cursor)) {
        rmi_take(&cursor, (uint64_t)image.width * image.height * 4);
        return rmi_stb_decode_if_whole(file, &cursor, &image, canvas);
    }
    for (uint32_t y = 0; y < image.height; y++)
        if (!skip_hdr_row(&cursor, image.width))
            return rm_fail(RM_ERR_CORRUPT, "the HDR file is damaged or cut short in row %" PRIu32, y);
    return rmi_stb_decode_if_whole(file, &cursor, &image, canvas);
}

/* ---- PSD ---- */

enum { PSD_RGB = 3, PSD_RUNS = 1 };

static void skip_psd_runs(rmi_cursor *cursor, uint64_t samples)
{
    while (samples > 0 && !cursor->overrun) {
        uint32_t code = rmi_next_byte(cursor);
        if (code == 128)
            continue;
        uint32_t run = code < 128 ? code + 1 : 257 - code;
        rmi_take(cursor, code < 128 ? run : 1);
        samples -= run < samples ? run : samples;
    }
}

rm_result rmi_decode_psd(rm_bytes file, rmi_canvas *canvas)
{
    rmi_stb_image image = {.format_name = "PSD"};
    rmi_cursor cursor = rmi_cursor_at(file, 4);
    uint32_t version = rmi_next_be16(&cursor);
    rmi_take(&cursor, 6);
    uint32_t channels = rmi_next_be16(&cursor);
    image.height = rmi_next_be32(&cursor);
    image.width = rmi_next_be32(&cursor);
    uint32_t bits = rmi_next_be16(&cursor);
    uint32_t mode = rmi_next_be16(&cursor);
    for (int section = 0; section < 3; section++) /* the palette, resources and layers */
        rmi_take(&cursor, rmi_next_be32(&cursor));
    uint32_t compression = rmi_next_be16(&cursor);
    if (cursor.overrun)
        return rmi_cut_short("PSD");
    /* stb_image would take runs of 16-bit samples for 8-bit ones. */
    bool readable = (bits == 8 && compression <= PSD_RUNS) || (bits == 16 && compression == 0);
    if (version != 1 || mode != PSD_RGB || channels < 3 || !readable)
        return rm_fail(RM_ERR_UNSUPPORTED, "the PSD file is not RGB with 8 bits, or with 16 and no compression");

    image.sample_size = bits / 8;
    uint64_t samples = (uint64_t)image.width * image.height;
    if (compression == PSD_RUNS)
        rmi_take(&cursor, (uint64_t)image.height * channels * 2); /* each row's size */
    for (uint32_t channel = 0; channel < channels && channel < 4; channel++) {
        if (compression == PSD_RUNS)
            skip_psd_runs(&cursor, samples);
        else
            rmi_take(&cursor, samples > file.size ? samples : samples * image.sample_size);
    }
    return rmi_stb_decode_if_whole(file, &cursor, &image, canvas);
}
