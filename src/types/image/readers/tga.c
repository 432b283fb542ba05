/* The reader of TGA files: gray, true colour and indexed, each plain or run-length encoded. */
#include "base/bytes.h"
#include "types/image/readers/readers.h"

#define HEADER_SIZE 18
#define PIXELS_PER_BYTE 64 /* a packet of two bytes holds 128 pixels at most */

enum { KIND_INDEXED = 1, KIND_COLOUR = 2, KIND_GRAY = 3, KIND_RUNS = 8 };
enum { ALPHA_BITS = 0x0f, RIGHT_TO_LEFT = 0x10, TOP_DOWN = 0x20 };

typedef struct tga_header {
    uint32_t id_size, has_palette, kind; /* the kind is without KIND_RUNS */
    bool runs;
    uint32_t first_index, palette_count, palette_bits;
    uint32_t width, height, bits, descriptor;
} tga_header;

typedef struct tga_reader {
    tga_header header;
    const uint8_t *palette;
    rmi_cursor data;
    uint32_t colour_bits; /* of a pixel, or of a palette's entry */
    bool use_alpha;
    uint8_t *stored, *rgba; /* one row each */
} tga_reader;

/* How far the pixels have been read. A packet may go on into the next row. */
typedef struct tga_position {
    rmi_cursor cursor;
    uint32_t left_in_packet;
    const uint8_t *repeated; /* NULL in a packet of literal pixels */
} tga_position;

static tga_header read_tga_header(const uint8_t *at)
{
    return (tga_header){.id_size = at[0],
                        .has_palette = at[1],
                        .kind = at[2] & ~(uint32_t)KIND_RUNS,
                        .runs = at[2] & KIND_RUNS,
                        .first_index = rmi_get_le16(at + 3),
                        .palette_count = rmi_get_le16(at + 5),
                        .palette_bits = at[7],
                        .width = rmi_get_le16(at + 12),
                        .height = rmi_get_le16(at + 14),
                        .bits = at[16],
                        .descriptor = at[17]};
}

static bool is_colour_depth(uint32_t bits)
{
    return bits == 15 || bits == 16 || bits == 24 || bits == 32;
}

bool rmi_has_tga_header(rm_bytes head)
{
    if (head.size < HEADER_SIZE)
        return false;
    tga_header h = read_tga_header(head.data);
    if (h.has_palette > 1 || h.width == 0 || h.height == 0)
        return false;
    if (h.kind == KIND_INDEXED)
        return h.has_palette && (h.bits == 8 || h.bits == 16) &&
               (h.palette_bits == 8 || is_colour_depth(h.palette_bits));
    if (h.kind == KIND_GRAY)
        return h.bits == 8 || h.bits == 16 || (h.bits == 1 && !h.runs);
    return h.kind == KIND_COLOUR && (h.bits == 8 || is_colour_depth(h.bits));
}

static size_t bytes_for(uint32_t bits)
{
    return (bits + 7) / 8;
}

static size_t stored_row_size(const tga_header *h)
{
    return h->bits == 1 ? bytes_for(h->width) : h->width * bytes_for(h->bits);
}

/* The next row as it is stored, with its runs expanded. NULL if the file ends first. */
static const uint8_t *next_stored_row(const tga_reader *r, tga_position *at)
{
    if (!r->header.runs)
        return rmi_take(&at->cursor, stored_row_size(&r->header));
    size_t pixel_size = bytes_for(r->header.bits);
    uint8_t *out = r->stored;
    for (uint32_t left = r->header.width; left > 0;) {
        if (at->left_in_packet == 0) {
            uint32_t code = rmi_next_byte(&at->cursor);
            at->left_in_packet = (code & 0x7f) + 1;
            at->repeated = code & 0x80 ? rmi_take(&at->cursor, pixel_size) : NULL;
        }
        uint32_t count = at->left_in_packet < left ? at->left_in_packet : left;
        size_t size = count * pixel_size, step = at->repeated ? pixel_size : size;
        const uint8_t *in = at->repeated ? at->repeated : rmi_take(&at->cursor, size);
        if (!in || at->cursor.overrun)
            return NULL;
        for (size_t done = 0; done < size; done += step)
            memcpy(out + done, in, step);
        out += size;
        left -= count;
        at->left_in_packet -= count;
    }
    return r->stored;
}

static void expand_colours(const tga_reader *r, uint8_t *out, const uint8_t *in, size_t count)
{
    uint8_t opaque = r->use_alpha ? 0 : 255;
    size_t step = bytes_for(r->colour_bits);
    for (size_t x = 0; x < count; x++, in += step, out += 4) {
        if (step >= 3) {
            out[0] = in[2];
            out[1] = in[1];
            out[2] = in[0];
            out[3] = in[step - 1] | opaque;
        } else if (step == 1 || r->header.kind == KIND_GRAY) {
            memset(out, in[0], 3);
            out[3] = in[step - 1] | opaque;
        } else {
            uint32_t pixel = rmi_get_le16(in);
            out[0] = (uint8_t)((pixel >> 10 & 31) * 255 / 31);
            out[1] = (uint8_t)((pixel >> 5 & 31) * 255 / 31);
            out[2] = (uint8_t)((pixel & 31) * 255 / 31);
            out[3] = pixel & 0x8000 ? 255 : opaque;
        }
    }
}

/* Turns a stored row into r->rgba. */
static void expand_tga_row(const tga_reader *r, const uint8_t *in)
{
    const tga_header *h = &r->header;
    if (h->kind != KIND_INDEXED && h->bits != 1) {
        expand_colours(r, r->rgba, in, h->width);
        return;
    }
    for (size_t x = 0; x < h->width; x++) {
        uint8_t *out = r->rgba + x * 4;
        memcpy(out, (uint8_t[]){0, 0, 0, 255}, 4); /* also for an index beyond the palette */
        if (h->bits == 1) {
            memset(out, in[x / 8] << x % 8 & 0x80 ? 255 : 0, 3);
            continue;
        }
        uint32_t index = (h->bits == 8 ? in[x] : rmi_get_le16(in + x * 2)) - h->first_index;
        if (index < h->palette_count)
            expand_colours(r, out, r->palette + index * bytes_for(h->palette_bits), 1);
    }
}

static void reverse_row(uint8_t *rgba, size_t width)
{
    for (uint8_t *left = rgba, *right = rgba + (width - 1) * 4; left < right; left += 4, right -= 4) {
        uint8_t pixel[4];
        memcpy(pixel, left, 4);
        memcpy(left, right, 4);
        memcpy(right, pixel, 4);
    }
}

static bool has_alpha_channel(const tga_reader *r)
{
    bool declared = r->header.descriptor & ALPHA_BITS;
    return r->colour_bits == 32 || (r->colour_bits == 16 && (declared || r->header.kind == KIND_GRAY));
}

static bool is_all_transparent(const tga_reader *r)
{
    tga_position at = {r->data};
    for (uint32_t y = 0; y < r->header.height; y++) {
        const uint8_t *stored = next_stored_row(r, &at);
        if (!stored)
            return false;
        expand_tga_row(r, stored);
        for (size_t x = 0; x < r->header.width; x++)
            if (r->rgba[x * 4 + 3])
                return false;
    }
    return true;
}

/* Writers disagree about the header's count of alpha bits. Many leave it 0 in a file that has alpha, and others fill
 * an unused channel or bit with zeros. So alpha counts unless it is all zero, and an 8-bit one that is declared always
 * does. */
static void choose_alpha(tga_reader *r)
{
    r->use_alpha = has_alpha_channel(r);
    bool certain = (r->header.descriptor & ALPHA_BITS) == 8;
    if (r->use_alpha && !certain)
        r->use_alpha = !is_all_transparent(r);
}

static rm_result decode_tga_rows(void *context, rmi_canvas *canvas)
{
    tga_reader *r = context;
    const tga_header *h = &r->header;
    if (canvas->pixels)
        choose_alpha(r);
    tga_position at = {r->data};
    for (uint32_t y = 0; y < h->height; y++) {
        const uint8_t *stored = next_stored_row(r, &at);
        if (!stored)
            return rmi_cut_short("TGA");
        if (!canvas->pixels)
            continue;
        expand_tga_row(r, stored);
        if (h->descriptor & RIGHT_TO_LEFT)
            reverse_row(r->rgba, h->width);
        rmi_canvas_put(canvas, h->descriptor & TOP_DOWN ? y : h->height - 1 - y, r->rgba, RMI_RGBA8);
    }
    return RM_OK;
}

rm_result rmi_decode_tga(rm_bytes file, rmi_canvas *canvas)
{
    tga_reader r = {.header = read_tga_header(file.data)};
    const tga_header *h = &r.header;
    r.colour_bits = h->kind == KIND_INDEXED ? h->palette_bits : h->bits;
    r.data = rmi_cursor_at(file, HEADER_SIZE + h->id_size);
    if (h->has_palette)
        r.palette = rmi_take(&r.data, h->palette_count * bytes_for(h->palette_bits));

    uint32_t colours = h->kind == KIND_GRAY || r.colour_bits == 8 ? 1 : 3;
    rm_result result =
        rmi_canvas_measure(canvas, h->width, h->height, (rmi_layout){colours + has_alpha_channel(&r), 1});
    if (result != RM_OK)
        return result;
    if ((uint64_t)h->width * h->height / PIXELS_PER_BYTE > r.data.left || r.data.overrun)
        return rmi_cut_short("TGA");
    r.rgba = rmi_canvas_scratch(canvas, (uint64_t)h->width * 8);
    if (!r.rgba)
        return RM_ERR_NO_MEMORY;
    r.stored = r.rgba + (size_t)h->width * 4;
    return rmi_canvas_fill(canvas, file.size, decode_tga_rows, &r);
}
