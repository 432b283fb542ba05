/* The reader of Radiance HDR files. A pixel is three bytes of colour and one exponent that they share. */
#include "base/bytes.h"
#include "types/image/readers/readers.h"

#include <inttypes.h>
#include <math.h>

#define PIXELS_PER_BYTE 16 /* four runs of two bytes hold 127 pixels at most */
#define RGB_FLOAT ((rmi_layout){3, 4})

typedef struct hdr_reader {
    rmi_cursor data;
    float *light;  /* one row */
    uint8_t *rgbe; /* one row */
} hdr_reader;

/* ---- The header ---- */

/* A line without its end, which may be LF or CR LF. */
static rm_bytes next_line(rmi_cursor *cursor)
{
    const uint8_t *start = cursor->at, *end = memchr(start, '\n', cursor->left);
    rmi_take(cursor, end ? (uint64_t)(end - start) + 1 : UINT64_MAX);
    size_t size = end ? (size_t)(end - start) : 0;
    return (rm_bytes){start, size > 0 && end[-1] == '\r' ? size - 1 : size};
}

typedef struct axis {
    uint32_t sign, name, count;
} axis;

static uint32_t next_after_spaces(rmi_cursor *line)
{
    uint32_t c = rmi_next_byte(line);
    while (c == ' ')
        c = rmi_next_byte(line);
    return c;
}

/* Half of the line that gives the size, such as "-Y 480". */
static axis next_axis(rmi_cursor *line)
{
    axis next = {.sign = next_after_spaces(line)};
    next.name = rmi_next_byte(line);
    for (uint32_t c = next_after_spaces(line); c >= '0' && c <= '9'; c = rmi_next_byte(line))
        next.count = next.count < INT32_MAX / 10 ? next.count * 10 + (c - '0') : INT32_MAX;
    if (next.sign != '+' && next.sign != '-')
        next.name = 0;
    return next;
}

/* X grows to the right and Y upwards, so the usual order is "-Y rows +X columns". */
static rmi_orientation orientation_of(axis rows, axis columns)
{
    static const rmi_orientation table[2][2][2] = {
        {{RMI_UPRIGHT, RMI_MIRROR_SIDEWAYS}, {RMI_MIRROR_VERTICALLY, RMI_HALF_TURN}},
        {{RMI_TRANSPOSE, RMI_TURN_CLOCKWISE}, {RMI_TURN_COUNTERCLOCKWISE, RMI_TRANSVERSE}}};
    bool transposed = rows.name == 'X';
    axis x = transposed ? rows : columns, y = transposed ? columns : rows;
    return table[transposed][y.sign == '+'][x.sign == '-'];
}

static rm_result read_hdr_header(rmi_cursor *cursor, rmi_canvas *canvas)
{
    for (rm_bytes line = next_line(cursor); line.size > 0; line = next_line(cursor))
        if (rmi_has_text_at(line, 0, "FORMAT=32-bit_rle_xyze"))
            return rm_fail(RM_ERR_UNSUPPORTED, "the HDR file has XYZ colours; save it as RGB");
    rmi_cursor size = rmi_cursor_at(next_line(cursor), 0);
    if (cursor->overrun)
        return rmi_cut_short("HDR");
    axis rows = next_axis(&size);
    axis columns = next_axis(&size);
    if (!(rows.name == 'Y' && columns.name == 'X') && !(rows.name == 'X' && columns.name == 'Y'))
        return rm_fail(RM_ERR_CORRUPT, "the HDR file's header is not followed by a size, such as \"-Y 480 +X 640\"");
    rmi_canvas_orient(canvas, orientation_of(rows, columns));
    return rmi_canvas_measure(canvas, columns.count, rows.count, RGB_FLOAT);
}

/* ---- Rows. Each function returns false if a run leaves the row or the file ends. ---- */

/* The usual encoding: each of the four bytes of the pixels has runs of its own. */
static bool read_planes(rmi_cursor *cursor, uint8_t *rgbe, uint32_t width)
{
    for (size_t plane = 0; plane < 4; plane++) {
        for (size_t x = 0; x < width;) {
            uint32_t code = rmi_next_byte(cursor), count = code > 128 ? code - 128 : code;
            size_t step = code > 128 ? 0 : 1;
            const uint8_t *in = rmi_take(cursor, step ? count : 1);
            if (!in || count == 0 || count > width - x)
                return false;
            for (; count > 0; count--, in += step)
                rgbe[x++ * 4 + plane] = *in;
        }
    }
    return true;
}

/* The older one: whole pixels, of which (1, 1, 1, n) repeats the one before. Successive repeats are the bytes of one
 * count, the lowest first. */
static bool read_hdr_pixels(rmi_cursor *cursor, uint8_t *rgbe, uint32_t width)
{
    for (size_t x = 0, shift = 0; x < width;) {
        const uint8_t *in = rmi_take(cursor, 4);
        if (!in)
            return false;
        bool repeats = x > 0 && in[0] == 1 && in[1] == 1 && in[2] == 1;
        uint64_t count = repeats ? (uint64_t)in[3] << shift : 1;
        shift = repeats ? shift + 8 : 0;
        if (count > width - x || shift > 32)
            return false;
        for (; count > 0; count--, x++)
            memcpy(rgbe + x * 4, repeats ? rgbe + x * 4 - 4 : in, 4);
    }
    return true;
}

static bool read_hdr_row(rmi_cursor *cursor, uint8_t *rgbe, uint32_t width)
{
    const uint8_t *start = cursor->at;
    bool planar =
        width >= 8 && width <= 0x7fff && cursor->left >= 4 && start[0] == 2 && start[1] == 2 && start[2] < 128;
    if (!planar)
        return read_hdr_pixels(cursor, rgbe, width);
    return (rmi_next_be32(cursor) & 0xffff) == width && read_planes(cursor, rgbe, width);
}

static rm_result decode_hdr_rows(void *context, rmi_canvas *canvas)
{
    const hdr_reader *r = context;
    float scales[256] = {0};
    for (int exponent = 1; exponent < 256; exponent++)
        scales[exponent] = ldexpf(1, exponent - 136);

    rmi_cursor cursor = r->data;
    for (uint32_t y = 0; y < canvas->height; y++) {
        if (!read_hdr_row(&cursor, r->rgbe, canvas->width))
            return cursor.overrun ? rmi_cut_short("HDR")
                                  : rm_fail(RM_ERR_CORRUPT, "the HDR file is damaged in row %" PRIu32, y);
        for (size_t x = 0; canvas->pixels && x < canvas->width; x++)
            for (size_t i = 0; i < 3; i++)
                r->light[x * 3 + i] = (float)r->rgbe[x * 4 + i] * scales[r->rgbe[x * 4 + 3]];
        rmi_canvas_put(canvas, y, r->light, RGB_FLOAT);
    }
    return RM_OK;
}

rm_result rmi_decode_hdr(rm_bytes file, rmi_canvas *canvas)
{
    hdr_reader r = {.data = rmi_cursor_at(file, 0)};
    rm_result result = read_hdr_header(&r.data, canvas);
    if (result == RM_OK)
        result = rmi_canvas_check_density(canvas, "HDR", file.size, PIXELS_PER_BYTE);
    if (result != RM_OK)
        return result;
    r.light = rmi_canvas_scratch(canvas, (uint64_t)canvas->width * 16);
    if (!r.light)
        return RM_ERR_NO_MEMORY;
    r.rgbe = (uint8_t *)(r.light + (size_t)canvas->width * 3);
    return rmi_canvas_fill(canvas, file.size, decode_hdr_rows, &r);
}
