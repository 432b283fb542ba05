/* The reader of Netpbm's files: PBM, PGM and PPM, each as text or binary. */
#include "base/bytes.h"
#include "types/image/readers/readers.h"

#define NO_NUMBER UINT32_MAX

typedef struct pnm_reader {
    rmi_cursor cursor;
    bool is_text, is_bitmap;
    uint32_t white; /* the largest value of a sample */
} pnm_reader;

static bool is_pnm_space(uint32_t c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* The next character that is neither space nor part of a comment. */
static uint32_t next_pnm_character(rmi_cursor *cursor)
{
    uint32_t c = rmi_next_byte(cursor);
    for (bool comment = false; !cursor->overrun && (comment || c == '#' || is_pnm_space(c)); c = rmi_next_byte(cursor))
        comment = (comment || c == '#') && c != '\n' && c != '\r';
    return c;
}

/* Leaves the cursor just after the last digit. */
static uint32_t next_pnm_number(rmi_cursor *cursor)
{
    uint32_t number = next_pnm_character(cursor) - '0';
    if (number > 9)
        return NO_NUMBER;
    while (cursor->left > 0 && *cursor->at >= '0' && *cursor->at <= '9') {
        uint32_t digit = rmi_next_byte(cursor) - '0';
        number = number < INT32_MAX / 10 ? number * 10 + digit : INT32_MAX;
    }
    return number;
}

/* In a bitmap 1 is black, and each binary row starts a new byte. */
static bool read_bitmap_row(pnm_reader *r, uint8_t *row, size_t width)
{
    const uint8_t *bits = r->is_text ? NULL : rmi_take(&r->cursor, (width + 7) / 8);
    for (size_t x = 0; x < width; x++) {
        uint32_t black = bits ? bits[x / 8] >> (7 - x % 8) & 1u : next_pnm_character(&r->cursor) - '0';
        if (black > 1)
            return false;
        row[x] = black ? 0 : 255;
    }
    return true;
}

/* Stretches 0..white over all that a sample can hold. */
static bool read_pnm_row(pnm_reader *r, void *row, size_t samples)
{
    bool deep = r->white > UINT8_MAX;
    for (size_t i = 0; i < samples; i++) {
        uint32_t value = r->is_text ? next_pnm_number(&r->cursor)
                         : deep     ? rmi_next_be16(&r->cursor)
                                    : rmi_next_byte(&r->cursor);
        if (value == NO_NUMBER)
            return false;
        value = value < r->white ? value : r->white;
        if (deep)
            ((uint16_t *)row)[i] = (uint16_t)((value * UINT16_MAX + r->white / 2) / r->white);
        else
            ((uint8_t *)row)[i] = (uint8_t)((value * UINT8_MAX + r->white / 2) / r->white);
    }
    return true;
}

static rm_result fail_damaged_pnm(const pnm_reader *r, const char *part)
{
    return r->cursor.overrun ? rmi_cut_short("PNM") : rm_fail(RM_ERR_CORRUPT, "the PNM file has damaged %s", part);
}

/* Steps to the first pixel, and checks that the file is long enough for all of them. */
static rm_result find_pixels(pnm_reader *r, const rmi_canvas *canvas)
{
    uint64_t samples = (uint64_t)canvas->width * canvas->file.channels;
    uint64_t row_size = r->is_text ? samples : r->is_bitmap ? (samples + 7) / 8 : samples * canvas->file.sample_size;
    uint64_t size = row_size * canvas->height;
    if (!r->is_text) {
        /* One space ends the header. A program on Windows may write CR LF, and then the file is a byte longer. */
        uint32_t space = rmi_next_byte(&r->cursor);
        if (!is_pnm_space(space))
            return fail_damaged_pnm(r, "numbers in its header");
        if (space == '\r' && r->cursor.left > size && *r->cursor.at == '\n')
            rmi_take(&r->cursor, 1);
    }
    return r->cursor.left < size ? rmi_cut_short("PNM") : RM_OK;
}

static rm_result decode_pnm_rows(pnm_reader *r, rmi_canvas *canvas)
{
    size_t samples = (size_t)canvas->width * canvas->file.channels;
    void *row = rmi_canvas_scratch(canvas, samples * canvas->file.sample_size);
    rm_result result = row ? rmi_canvas_allocate(canvas) : RM_ERR_NO_MEMORY;
    for (uint32_t y = 0; result == RM_OK && y < canvas->height; y++) {
        if (!r->is_text && r->white == UINT8_MAX)
            rmi_canvas_put(canvas, y, rmi_take(&r->cursor, samples), canvas->file);
        else if (r->is_bitmap ? read_bitmap_row(r, row, samples) : read_pnm_row(r, row, samples))
            rmi_canvas_put(canvas, y, row, canvas->file);
        else
            result = fail_damaged_pnm(r, "pixels");
    }
    return result;
}

rm_result rmi_decode_pnm(rm_bytes file, rmi_canvas *canvas)
{
    pnm_reader r = {.cursor = rmi_cursor_at(file, 1)};
    uint32_t kind = rmi_next_byte(&r.cursor) - '0';
    if (kind == 7)
        return rm_fail(RM_ERR_UNSUPPORTED, "it is a PAM file (P7); save it as PPM or PNG");
    r.is_text = kind <= 3;
    r.is_bitmap = kind % 3 == 1;
    uint32_t width = next_pnm_number(&r.cursor);
    uint32_t height = next_pnm_number(&r.cursor);
    r.white = r.is_bitmap ? 1 : next_pnm_number(&r.cursor);
    if (width == NO_NUMBER || height == NO_NUMBER || r.white == 0 || r.white > UINT16_MAX)
        return fail_damaged_pnm(&r, "numbers in its header");

    rm_result result =
        rmi_canvas_measure(canvas, width, height, (rmi_layout){kind % 3 == 0 ? 3 : 1, r.white > UINT8_MAX ? 2 : 1});
    if (result == RM_OK)
        result = find_pixels(&r, canvas);
    return result == RM_OK ? decode_pnm_rows(&r, canvas) : result;
}
