/* Binary PGM and PPM. stb_image swaps the bytes of their 16-bit samples and ignores their maximum value, and checking
 * a file for it would take as long as reading it, so they are read here. */
#include "base/cursor.h"
#include "types/image/formats.h"

static bool is_space(uint32_t c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* Reads a number, with the space and comments before it and one space after it. 0 if there is none. */
static uint32_t next_number(rmi_cursor *cursor)
{
    uint32_t c = rmi_next_byte(cursor);
    for (bool comment = false; !cursor->overrun && (comment || c == '#' || is_space(c)); c = rmi_next_byte(cursor))
        comment = (comment || c == '#') && c != '\n' && c != '\r';
    uint32_t number = 0;
    for (; c >= '0' && c <= '9'; c = rmi_next_byte(cursor))
        number = number < INT32_MAX / 10 ? number * 10 + (c - '0') : INT32_MAX;
    return is_space(c) ? number : 0;
}

/* Stretches 0..white over all that a sample can hold. */
static void read_row(rmi_cursor *cursor, void *row, size_t samples, uint32_t white)
{
    for (size_t i = 0; i < samples; i++) {
        uint32_t value = white > UINT8_MAX ? rmi_next_be16(cursor) : rmi_next_byte(cursor);
        value = value < white ? value : white;
        if (white > UINT8_MAX)
            ((uint16_t *)row)[i] = (uint16_t)((value * UINT16_MAX + white / 2) / white);
        else
            ((uint8_t *)row)[i] = (uint8_t)((value * UINT8_MAX + white / 2) / white);
    }
}

rm_result rmi_decode_pnm(rm_bytes file, rmi_canvas *canvas)
{
    rmi_cursor cursor = rmi_cursor_at(file, 1);
    char kind = (char)rmi_next_byte(&cursor);
    if (kind != '5' && kind != '6')
        return rm_fail(RM_ERR_UNSUPPORTED, "the PNM file is of kind P%c; save it as binary PGM or PPM (P5, P6)", kind);
    uint32_t width = next_number(&cursor);
    uint32_t height = next_number(&cursor);
    uint32_t white = next_number(&cursor);
    if (white == 0 || white > UINT16_MAX)
        return cursor.overrun ? rmi_cut_short("PNM") : rm_fail(RM_ERR_CORRUPT, "the PNM file has a damaged header");

    rmi_layout layout = {kind == '6' ? 3 : 1, white > UINT8_MAX ? 2 : 1};
    rm_result result = rmi_canvas_measure(canvas, width, height, layout);
    if (result != RM_OK)
        return result;
    size_t row_size = width * rmi_layout_size(layout);
    if (cursor.left < (uint64_t)row_size * height)
        return rmi_cut_short("PNM");
    void *row = canvas->scratch(row_size, canvas->context);
    if (!row)
        return rm_fail(RM_ERR_NO_MEMORY, "no memory to decode the PNM file");

    result = rmi_canvas_allocate(canvas);
    for (uint32_t y = 0; result == RM_OK && y < height; y++) {
        if (white == UINT8_MAX) {
            rmi_canvas_put(canvas, y, rmi_take(&cursor, row_size), layout);
        } else {
            read_row(&cursor, row, (size_t)width * layout.channels, white);
            rmi_canvas_put(canvas, y, row, layout);
        }
    }
    return result;
}
