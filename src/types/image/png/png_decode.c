/* The PNG decoder. It inflates the whole image in one call, and then unfilters each row straight into the canvas. Only
 * rows that need converting pass through working memory. */
#include "types/image/png/png.h"
#include "types/image/png/png_filter.h"

#include <inttypes.h>
#include <string.h>

#define UNFILTERED_ROWS (RMI_PNG_ROWS + 1) /* those being unfiltered, and the one above them */

typedef struct decoder {
    const rmi_png *png;
    rmi_canvas *canvas;
    bool use_table;        /* pixels of up to 8 bits become RGBA8 through `table` */
    uint8_t table[256][4]; /* by stored value */
    rmi_layout expanded;   /* of a row after expand_row */
    /* Working memory. */
    uint8_t *unfiltered[UNFILTERED_ROWS], *expanded_row, *converted_row;
    uint8_t *inflated;
} decoder;

/* ---- Expanding stored samples ---- */

static void fill_table(decoder *d)
{
    const rmi_png *png = d->png;
    const uint8_t *palette = png->palette.data, *transparency = png->transparency.data;
    size_t count = (size_t)1 << png->bits, scale = 255 / (count - 1);
    for (size_t i = 0; i < count; i++) {
        uint8_t *entry = d->table[i];
        if (png->colour == RMI_PNG_GRAY) {
            memset(entry, (int)(i * scale), 3);
            /* The standard says to ignore the key's bits above the image's depth. */
            entry[3] = transparency && (transparency[1] & (count - 1)) == i ? 0 : 255;
        } else {
            memset(entry, 0, 3); /* an index beyond the palette is black */
            if (i < png->palette.size / 3)
                memcpy(entry, palette + i * 3, 3);
            entry[3] = i < png->transparency.size ? transparency[i] : 255;
        }
    }
}

static void look_up(const decoder *d, uint8_t *out, const uint8_t *in, size_t width)
{
    size_t bits = d->png->bits;
    if (bits == 8) {
        for (size_t x = 0; x < width; x++)
            memcpy(out + x * 4, d->table[in[x]], 4);
        return;
    }
    size_t mask = ((size_t)1 << bits) - 1;
    for (size_t x = 0, at = 0; x < width; x++, at += bits)
        memcpy(out + x * 4, d->table[(size_t)in[at / 8] >> (8 - bits - at % 8) & mask], 4);
}

static void key_out_rgb8(const uint8_t *key, uint8_t *out, const uint8_t *in, size_t width)
{
    for (size_t x = 0; x < width; x++, in += 3, out += 4) {
        memcpy(out, in, 3);
        out[3] = in[0] == key[1] && in[1] == key[3] && in[2] == key[5] ? 0 : 255;
    }
}

static void expand_16(const rmi_png *png, uint16_t *out, const uint8_t *in, size_t width)
{
    const uint8_t *key = png->transparency.data;
    size_t pixel_size = (size_t)png->samples * 2;
    for (size_t x = 0; x < width; x++, in += pixel_size) {
        for (size_t i = 0; i < pixel_size; i += 2)
            *out++ = (uint16_t)(in[i] << 8 | in[i + 1]);
        if (key)
            *out++ = memcmp(in, key, pixel_size) == 0 ? 0 : UINT16_MAX;
    }
}

/* Swaps blue and red back, and divides the colours by alpha. */
static void undo_xcode(const rmi_png *png, uint8_t *out, const uint8_t *in, size_t width)
{
    for (size_t x = 0; x < width; x++, in += png->samples, out += png->samples) {
        uint32_t alpha = png->samples == 4 ? (out[3] = in[3]) : 255;
        for (int i = 0; i < 3; i++) {
            uint32_t colour = alpha ? (in[2 - i] * 255u + alpha / 2) / alpha : in[2 - i];
            out[i] = (uint8_t)(colour < 255 ? colour : 255);
        }
    }
}

static bool has_xcode_colours(const rmi_png *png)
{
    return png->from_xcode && png->samples >= 3 && png->bits == 8 && !png->transparency.data;
}

static bool needs_expanding(const decoder *d)
{
    return d->use_table || d->png->bits == 16 || d->png->transparency.data || has_xcode_colours(d->png);
}

static void expand_row(const decoder *d, void *out, const uint8_t *in, size_t width)
{
    if (d->use_table)
        look_up(d, out, in, width);
    else if (d->png->bits == 16)
        expand_16(d->png, out, in, width);
    else if (has_xcode_colours(d->png))
        undo_xcode(d->png, out, in, width);
    else
        key_out_rgb8(d->png->transparency.data, out, in, width);
}

/* ---- Rows ---- */

static void spread(uint8_t *out, size_t gap, const uint8_t *in, size_t pixel_size, size_t count)
{
    for (size_t x = 0; x < count; x++) {
        if (pixel_size == 4) /* a constant size is copied inline */
            memcpy(out + x * gap, in + x * 4, 4);
        else
            memcpy(out + x * gap, in + x * pixel_size, pixel_size);
    }
}

/* Expands, converts and spreads an unfiltered row, as far as it needs that. The last step writes to the canvas. */
static void deliver_row(const decoder *d, const rmi_png_pass *pass, uint8_t *target, const uint8_t *row)
{
    rmi_layout wanted = d->canvas->layout;
    bool converts = !rmi_same_layout(d->expanded, wanted), spreads = pass->step_x > 1;
    if (needs_expanding(d)) {
        uint8_t *out = converts || spreads ? d->expanded_row : target;
        expand_row(d, out, row, pass->width);
        row = out;
    }
    if (converts) {
        uint8_t *out = spreads ? d->converted_row : target;
        rmi_convert_pixels(out, wanted, row, d->expanded, pass->width, d->canvas->linear);
        row = out;
    }
    size_t pixel_size = rmi_layout_size(wanted);
    if (spreads)
        spread(target + pass->x * pixel_size, pass->step_x * pixel_size, row, pixel_size, pass->width);
}

static uint8_t *target_row(const decoder *d, const rmi_png_pass *pass, uint32_t y)
{
    return rmi_canvas_row(d->canvas, pass->y + y * pass->step_y);
}

static rm_result decode_pass(const decoder *d, const rmi_png_pass *pass, const uint8_t *in)
{
    rmi_png_rows rows = {.in = in, .size = (size_t)pass->row_size, .step = (d->png->samples * d->png->bits + 7) / 8};
    rows.above = memset(d->unfiltered[UNFILTERED_ROWS - 1], 0, rows.size);
    rmi_png_vectors vectors = rmi_png_widest_vectors();
    bool direct = pass->step_x == 1 && !needs_expanding(d) && rmi_same_layout(d->expanded, d->canvas->layout);
    for (uint32_t y = 0; y < pass->height;) {
        rows.count = pass->height - y < RMI_PNG_ROWS ? pass->height - y : RMI_PNG_ROWS;
        for (uint32_t i = 0; i < rows.count; i++)
            rows.out[i] = direct ? target_row(d, pass, y + i) : d->unfiltered[(y + i) % UNFILTERED_ROWS];
        uint32_t done = rmi_png_unfilter(&rows, vectors);
        if (done == 0)
            return rm_fail(RM_ERR_CORRUPT, "the PNG file names an unknown filter, %d, in row %" PRIu32, rows.in[0],
                           pass->y + y * pass->step_y);
        for (uint32_t i = 0; !direct && i < done; i++)
            deliver_row(d, pass, target_row(d, pass, y + i), rows.out[i]);
        rows.in = rmi_png_filtered_row(&rows, done);
        rows.above = rows.out[done - 1];
        y += done;
    }
    return RM_OK;
}

static rm_result decode_passes(const decoder *d)
{
    const uint8_t *in = d->inflated;
    rm_result result = RM_OK;
    for (uint32_t i = 0; result == RM_OK && i < RMI_PNG_PASSES; i++) {
        rmi_png_pass pass = rmi_png_pass_at(d->png, i);
        result = decode_pass(d, &pass, in);
        in += (size_t)(pass.row_size + 1) * pass.height;
    }
    return result;
}

/* ---- The whole file ---- */

static size_t aligned_row_size(uint64_t size)
{
    return (size_t)((size + 15) / 16 * 16);
}

/* Taken only after inflating, since the header of a damaged file can claim rows of any length. */
static rm_result take_rows(decoder *d)
{
    const rmi_png *png = d->png;
    size_t stored_size = aligned_row_size(((uint64_t)png->width * png->samples * png->bits + 7) / 8);
    size_t expanded_size = aligned_row_size(png->width * rmi_layout_size(d->expanded));
    size_t converted_size = png->interlaced ? d->canvas->stride : 0;
    uint8_t *memory =
        rmi_canvas_scratch(d->canvas, (uint64_t)UNFILTERED_ROWS * stored_size + expanded_size + converted_size);
    if (!memory)
        return RM_ERR_NO_MEMORY;
    for (size_t i = 0; i < UNFILTERED_ROWS; i++)
        d->unfiltered[i] = memory + i * stored_size;
    d->expanded_row = memory + UNFILTERED_ROWS * stored_size;
    d->converted_row = d->expanded_row + expanded_size;
    return RM_OK;
}

rm_result rmi_decode_png(rm_bytes file, rmi_canvas *canvas)
{
    rmi_png png;
    rm_result result = rmi_png_parse(file, &png);
    if (result == RM_OK)
        result = rmi_png_measure(&png, canvas);
    if (result != RM_OK)
        return result;

    decoder d = {.png = &png, .canvas = canvas, .expanded = canvas->file};
    bool keyed_gray8 = png.colour == RMI_PNG_GRAY && png.bits == 8 && png.transparency.data;
    d.use_table = png.colour == RMI_PNG_INDEXED || png.bits < 8 || keyed_gray8;
    if (d.use_table) {
        d.expanded = RMI_RGBA8;
        fill_table(&d);
    }
    result = rmi_png_inflate(&png, file, canvas, &d.inflated);
    if (result == RM_OK)
        result = take_rows(&d);
    if (result == RM_OK)
        result = rmi_canvas_allocate(canvas);
    return result == RM_OK ? decode_passes(&d) : result;
}
