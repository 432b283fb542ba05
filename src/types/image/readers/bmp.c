/* The reader of BMP files, with the headers of Windows and OS/2: palettes, bit fields, and RLE4 and RLE8. */
#include "base/bytes.h"
#include "types/image/readers/readers.h"

#include <inttypes.h>

#define FILE_HEADER_SIZE 14
#define PIXELS_PER_BYTE 128 /* a run of two bytes holds 255 pixels at most */

/* The size of the second header tells its version. */
enum { HEADER_OS2_1 = 12, HEADER_WINDOWS = 40, HEADER_WITH_MASKS = 52, HEADER_WITH_ALPHA = 56, HEADER_OS2_2 = 64 };
enum { PLAIN, RLE8, RLE4, BIT_FIELDS, ALPHA_BIT_FIELDS = 6 };

/* Where one channel is in a pixel of 16 or 32 bits. */
typedef struct field {
    uint32_t mask, shift, bits;
} field;

typedef struct bmp_reader {
    uint32_t header_size, width, height, bits, compression, palette_count;
    bool top_down;
    field fields[4];
    uint8_t palette[256][4];
    rmi_cursor data;
    rmi_layout row_layout;  /* RGBA, at the file's depth */
    uint8_t *row, *indexes; /* one row each */
} bmp_reader;

/* ---- Headers ---- */

static void read_info(bmp_reader *r, rmi_cursor *cursor)
{
    r->header_size = rmi_next_le32(cursor);
    const uint8_t *start = rmi_take(cursor, r->header_size - 4);
    /* OS/2 may cut its header short, and the fields that are missing then read as 0. */
    rmi_cursor info = rmi_cursor_at((rm_bytes){start, start ? r->header_size - 4 : 0}, 0);
    bool oldest = r->header_size == HEADER_OS2_1;
    r->width = oldest ? rmi_next_le16(&info) : rmi_next_le32(&info);
    r->height = oldest ? rmi_next_le16(&info) : rmi_next_le32(&info);
    r->top_down = r->height > INT32_MAX;
    r->height = r->top_down ? 0 - r->height : r->height;
    rmi_take(&info, 2); /* planes */
    r->bits = rmi_next_le16(&info);
    r->compression = rmi_next_le32(&info);
    rmi_take(&info, 12); /* the data's size and the resolution */
    r->palette_count = rmi_next_le32(&info);
    rmi_take(&info, 4);

    /* The masks are the end of a newer header, or follow an older one. */
    if (r->compression == BIT_FIELDS || r->compression == ALPHA_BIT_FIELDS) {
        bool has_alpha = r->compression == ALPHA_BIT_FIELDS || r->header_size >= HEADER_WITH_ALPHA;
        for (int i = 0; i < 3 + has_alpha; i++)
            r->fields[i].mask = rmi_next_le32(r->header_size >= HEADER_WITH_MASKS ? &info : cursor);
    } else if (r->bits > 8) {
        for (int i = 0; i < 3; i++)
            r->fields[i].mask = r->bits == 16 ? 0x7c00u >> 5 * i : 0xff0000u >> 8 * i;
        r->fields[3].mask = r->bits == 32 ? 0xff000000u : 0;
    }
}

static rm_result check_kind(const bmp_reader *r)
{
    bool indexed = r->bits == 1 || r->bits == 2 || r->bits == 4 || r->bits == 8;
    bool packed = r->bits == 16 || r->bits == 24 || r->bits == 32;
    bool has_fields =
        (r->compression == BIT_FIELDS || r->compression == ALPHA_BIT_FIELDS) && r->header_size != HEADER_OS2_2;
    if (r->width > INT32_MAX)
        return rm_fail(RM_ERR_CORRUPT, "the BMP file has a negative width");
    if ((r->compression == PLAIN && (indexed || packed)) || (has_fields && packed) ||
        (r->compression == RLE8 && r->bits == 8) || (r->compression == RLE4 && r->bits == 4))
        return RM_OK;
    return rm_fail(RM_ERR_UNSUPPORTED,
                   "the BMP file has compression %" PRIu32 " at %" PRIu32
                   " bits a pixel, which can't be read; save it uncompressed, or as PNG",
                   r->compression, r->bits);
}

static rm_result measure_fields(bmp_reader *r)
{
    r->row_layout = RMI_RGBA8;
    for (field *f = r->fields; f < r->fields + 4; f++) {
        uint32_t rest = f->mask;
        for (; rest && !(rest & 1); rest >>= 1)
            f->shift++;
        for (; rest & 1; rest >>= 1)
            f->bits++;
        if (rest)
            return rm_fail(RM_ERR_CORRUPT, "the BMP file has a colour mask with a gap, 0x%" PRIx32, f->mask);
        if (f->bits > 8)
            r->row_layout.sample_size = 2;
    }
    if (r->bits > 8 && !(r->fields[0].mask | r->fields[1].mask | r->fields[2].mask))
        return rm_fail(RM_ERR_CORRUPT, "the BMP file's colour masks are all zero");
    return RM_OK;
}

/* `room` is the bytes before the pixels, which may hold fewer colours than the header says. The others are black. */
static void read_bmp_palette(bmp_reader *r, rmi_cursor *cursor, size_t room)
{
    size_t entry_size = r->header_size == HEADER_OS2_1 ? 3 : 4, count = (size_t)1 << r->bits;
    count = r->palette_count && r->palette_count < count ? r->palette_count : count;
    for (size_t i = 0; i < 256; i++) {
        const uint8_t *entry = i < count && i < room / entry_size ? rmi_take(cursor, entry_size) : NULL;
        for (int channel = 0; entry && channel < 3; channel++)
            r->palette[i][channel] = entry[2 - channel];
        r->palette[i][3] = 255;
    }
}

static rm_result read_bmp_headers(bmp_reader *r, rm_bytes file)
{
    rmi_cursor cursor = rmi_cursor_at(file, FILE_HEADER_SIZE - 4);
    size_t offset = rmi_next_le32(&cursor);
    read_info(r, &cursor);
    rm_result result = cursor.overrun ? rmi_cut_short("BMP") : check_kind(r);
    if (result != RM_OK)
        return result;
    /* Some writers leave the pixels' offset 0, or forget the palette in it. The pixels then follow the palette. */
    size_t headers_size = file.size - cursor.left;
    bool has_offset = offset > headers_size;
    if (r->bits <= 8)
        read_bmp_palette(r, &cursor, has_offset ? offset - headers_size : SIZE_MAX);
    r->data = has_offset ? rmi_cursor_at(file, offset) : cursor;
    return measure_fields(r);
}

/* ---- Uncompressed rows ---- */

/* Stretches a field to 16 bits by repeating its bits. The upper byte is then its value at 8 bits. */
static uint32_t read_field(const field *f, uint32_t pixel, uint32_t absent)
{
    if (!f->mask)
        return absent;
    uint32_t value = (pixel & f->mask) >> f->shift << (32 - f->bits);
    for (uint32_t filled = f->bits; filled < 16; filled *= 2)
        value |= value >> filled;
    return value >> 16;
}

static bool has_whole_bytes(const bmp_reader *r)
{
    for (int i = 0; i < 4; i++) {
        const field *f = &r->fields[i];
        if ((f->mask || i < 3) && (f->bits != 8 || f->shift % 8 != 0 || f->shift >= r->bits))
            return false;
    }
    return true;
}

/* The common case, in which each channel is one byte of the pixel. */
static void reorder_bytes(const bmp_reader *r, uint8_t *out, const uint8_t *in)
{
    size_t red = r->fields[0].shift / 8, green = r->fields[1].shift / 8, blue = r->fields[2].shift / 8;
    size_t alpha = r->fields[3].shift / 8, step = r->bits / 8;
    uint8_t opaque = r->fields[3].mask ? 0 : 255;
    for (size_t left = r->width; left > 0; left--, in += step, out += 4) {
        out[0] = in[red];
        out[1] = in[green];
        out[2] = in[blue];
        out[3] = in[alpha] | opaque;
    }
}

static void expand_fields(const bmp_reader *r, void *out, const uint8_t *in)
{
    for (size_t x = 0; x < r->width; x++) {
        uint32_t pixel = 0;
        for (uint32_t shift = 0; shift < r->bits; shift += 8)
            pixel |= (uint32_t)*in++ << shift;
        for (size_t i = 0; i < 4; i++) {
            uint32_t value = read_field(&r->fields[i], pixel, i == 3 ? UINT16_MAX : 0);
            if (r->row_layout.sample_size == 2)
                ((uint16_t *)out)[x * 4 + i] = (uint16_t)value;
            else
                ((uint8_t *)out)[x * 4 + i] = (uint8_t)(value >> 8);
        }
    }
}

static void put_row(const bmp_reader *r, rmi_canvas *canvas, uint32_t y, const uint8_t *in, uint32_t bits)
{
    if (bits <= 8) {
        for (size_t x = 0, at = 0; x < r->width; x++, at += bits)
            memcpy(r->row + x * 4, r->palette[in[at / 8] >> (8 - bits - at % 8) & ((1u << bits) - 1)], 4);
    } else if (has_whole_bytes(r)) {
        reorder_bytes(r, r->row, in);
    } else {
        expand_fields(r, r->row, in);
    }
    rmi_canvas_put(canvas, r->top_down ? y : r->height - 1 - y, r->row, r->row_layout);
}

static bool take_bmp_rows(bmp_reader *r, const rmi_canvas *canvas)
{
    size_t row_size = r->width * rmi_layout_size(r->row_layout);
    r->row = rmi_canvas_scratch(canvas, (uint64_t)row_size + r->width);
    r->indexes = r->row ? r->row + row_size : NULL;
    return r->row != NULL;
}

static bool fourth_bytes_are_zero(const uint8_t *pixels, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (pixels[i * 4 + 3])
            return false;
    return true;
}

static rm_result decode_plain(bmp_reader *r, rmi_canvas *canvas)
{
    /* Rows are padded to 4 bytes, which some writers leave out after the last one. */
    uint64_t row_size = ((uint64_t)r->width * r->bits + 7) / 8, stride = (row_size + 3) / 4 * 4;
    const uint8_t *pixels = rmi_take(&r->data, stride * (r->height - 1) + row_size);
    if (!pixels)
        return rmi_cut_short("BMP");
    /* Without masks the fourth byte is officially unused, but many tools store alpha in it. */
    if (r->compression == PLAIN && r->bits == 32 && fourth_bytes_are_zero(pixels, (size_t)r->width * r->height))
        r->fields[3] = (field){0};

    rm_result result = take_bmp_rows(r, canvas) ? rmi_canvas_allocate(canvas) : RM_ERR_NO_MEMORY;
    for (uint32_t y = 0; result == RM_OK && y < r->height; y++)
        put_row(r, canvas, y, pixels + (size_t)stride * y, r->bits);
    return result;
}

/* ---- Run-length encoded rows ---- */

/* Stores `count` indexes from x on, and returns the x after them. `step` is 0 to repeat one byte, which in RLE4 holds
 * two indexes. Pixels beyond the row are dropped, since some writers encode the padding too. */
static uint32_t store_indexes(const bmp_reader *r, uint32_t x, const uint8_t *in, size_t step, uint32_t count)
{
    for (uint32_t i = 0; i < count && x < r->width; i++, x++)
        r->indexes[x] = r->bits == 8 ? in[i * step] : in[i / 2 * step] >> (i % 2 ? 0 : 4) & 15;
    return x;
}

/* Delivers the current row, and as many empty ones as it takes to reach row `next`. Returns the new row. */
static uint32_t finish_rows(const bmp_reader *r, rmi_canvas *canvas, uint32_t y, uint32_t next)
{
    for (; canvas->pixels && y < next && y < r->height; y++) {
        put_row(r, canvas, y, r->indexes, 8);
        memset(r->indexes, 0, r->width); /* pixels that the file skips get the first colour */
    }
    return next;
}

static rm_result decode_runs(void *context, rmi_canvas *canvas)
{
    enum { END_OF_ROW, END_OF_IMAGE, SKIP };
    const bmp_reader *r = context;
    rmi_cursor cursor = r->data;
    memset(r->indexes, 0, r->width);
    for (uint32_t x = 0, y = 0; y < r->height;) {
        const uint8_t *pair = rmi_take(&cursor, 2);
        if (!pair && (x < r->width || y + 1 < r->height))
            return rmi_cut_short("BMP");
        if (!pair || (pair[0] == 0 && pair[1] == END_OF_IMAGE)) {
            y = finish_rows(r, canvas, y, r->height);
        } else if (pair[0] > 0) {
            x = store_indexes(r, x, pair + 1, 0, pair[0]);
        } else if (pair[1] == END_OF_ROW) {
            x = 0;
            y = finish_rows(r, canvas, y, y + 1);
        } else if (pair[1] == SKIP) {
            x += rmi_next_byte(&cursor);
            x = x < r->width ? x : r->width;
            y = finish_rows(r, canvas, y, y + rmi_next_byte(&cursor));
        } else {
            size_t size = (pair[1] * r->bits + 7) / 8;
            const uint8_t *literal = rmi_take(&cursor, size);
            x = literal ? store_indexes(r, x, literal, 1, pair[1]) : x;
            rmi_take(&cursor, size % 2);
        }
    }
    return RM_OK;
}

rm_result rmi_decode_bmp(rm_bytes file, rmi_canvas *canvas)
{
    bmp_reader r = {0};
    rm_result result = read_bmp_headers(&r, file);
    if (result != RM_OK)
        return result;
    result =
        rmi_canvas_measure(canvas, r.width, r.height, (rmi_layout){r.fields[3].mask ? 4 : 3, r.row_layout.sample_size});
    if (result != RM_OK)
        return result;
    if (r.compression != RLE8 && r.compression != RLE4)
        return decode_plain(&r, canvas);

    result = rmi_canvas_check_density(canvas, "BMP", file.size, PIXELS_PER_BYTE);
    if (result != RM_OK)
        return result;
    return take_bmp_rows(&r, canvas) ? rmi_canvas_fill(canvas, file.size, decode_runs, &r) : RM_ERR_NO_MEMORY;
}
