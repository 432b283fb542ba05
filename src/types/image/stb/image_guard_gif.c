/* The guard of GIF: the blocks up to the first image, and how many pixels its codes stand for. */
#include "types/image/formats.h"
#include "types/image/stb/image_stb.h"

#include <inttypes.h>

#define LONGEST_CODE 12
#define MOST_CODES (1 << LONGEST_CODE)
#define FREE_PIXELS (UINT64_C(1) << 22) /* a screen of up to this many need not be covered by its image */

static void skip_palette(rmi_cursor *cursor, uint32_t flags)
{
    if (flags & 0x80)
        rmi_take(cursor, 6u << (flags & 7));
}

static void skip_blocks(rmi_cursor *cursor)
{
    for (uint32_t size; (size = rmi_next_byte(cursor)) != 0;)
        rmi_take(cursor, size);
}

/* stb_image takes a control extension of another size to end after one block, and would then see another image. */
static bool skip_extension(rmi_cursor *cursor)
{
    enum { CONTROL = 0xf9, CONTROL_SIZE = 4 };
    if (rmi_next_byte(cursor) == CONTROL && cursor->left > 0 && *cursor->at != CONTROL_SIZE)
        return false;
    skip_blocks(cursor);
    return true;
}

/* ---- LZW ---- */

typedef struct code_reader {
    rmi_cursor cursor;
    uint32_t block_left, bits, bit_count;
} code_reader;

static bool next_code(code_reader *reader, uint32_t size, uint32_t *code)
{
    for (; reader->bit_count < size; reader->bit_count += 8, reader->block_left--) {
        if (reader->block_left == 0)
            reader->block_left = rmi_next_byte(&reader->cursor);
        if (reader->block_left == 0)
            return false;
        reader->bits |= rmi_next_byte(&reader->cursor) << reader->bit_count;
    }
    *code = reader->bits & ((1u << size) - 1);
    reader->bits >>= size;
    reader->bit_count -= size;
    return true;
}

/* Counts the pixels up to the end, a code that stb_image will refuse, or until they are more than `most`. */
static uint64_t count_pixels(rmi_cursor blocks, uint32_t colour_bits, uint64_t most)
{
    code_reader reader = {.cursor = blocks};
    uint16_t lengths[MOST_CODES]; /* of the string that each code beyond the colours stands for */
    uint32_t clear = 1u << colour_bits, fresh = clear + 2, size = colour_bits + 1, previous = 0, code;
    uint64_t pixels = 0;
    while (pixels <= most && next_code(&reader, size, &code) && code != clear + 1) {
        if (code == clear) {
            fresh = clear + 2;
            size = colour_bits + 1;
            previous = 0;
            continue;
        }
        if (previous > 0 && fresh < MOST_CODES)
            lengths[fresh++] = (uint16_t)(previous + 1);
        if (code >= fresh)
            break;
        previous = code < clear ? 1 : lengths[code];
        pixels += previous;
        if (fresh == 1u << size && size < LONGEST_CODE)
            size++;
    }
    return pixels;
}

/* ---- The first image ---- */

static rm_result check_image(rmi_cursor *cursor)
{
    rmi_take(cursor, 4);
    uint64_t pixels = rmi_next_le16(cursor);
    pixels *= rmi_next_le16(cursor);
    skip_palette(cursor, rmi_next_byte(cursor));
    uint32_t colour_bits = rmi_next_byte(cursor);
    rmi_cursor blocks = *cursor;
    skip_blocks(cursor);
    if (cursor->overrun)
        return RM_OK;
    if (colour_bits < 1 || colour_bits >= LONGEST_CODE)
        return rm_fail(RM_ERR_CORRUPT, "the GIF file has colours of %" PRIu32 " bits", colour_bits);
    /* stb_image goes on expanding codes when the image is full, at thousands of steps for each byte. */
    uint64_t most = 2 * pixels + MOST_CODES;
    if (count_pixels(blocks, colour_bits, most) > most)
        return rm_fail(RM_ERR_CORRUPT, "the GIF file holds far more data than its size calls for");
    return RM_OK;
}

rm_result rmi_decode_gif(rm_bytes file, rmi_canvas *canvas)
{
    rmi_stb_image image = {.format_name = "GIF", .sample_size = 1};
    rmi_cursor cursor = rmi_cursor_at(file, 6);
    image.width = rmi_next_le16(&cursor);
    image.height = rmi_next_le16(&cursor);
    uint32_t flags = rmi_next_byte(&cursor);
    rmi_take(&cursor, 2);
    skip_palette(&cursor, flags);

    uint32_t introducer;
    while ((introducer = rmi_next_byte(&cursor)) == '!')
        if (!skip_extension(&cursor))
            return rm_fail(RM_ERR_CORRUPT, "the GIF file has a damaged extension");
    if (introducer != ',' && !cursor.overrun)
        return rm_fail(RM_ERR_CORRUPT, "the GIF file has no image");
    rm_result result = check_image(&cursor);
    if (result != RM_OK)
        return result;
    /* A code takes more than a byte once it stands for that many pixels. */
    uint64_t screen = (uint64_t)image.width * image.height;
    cursor.overrun |= screen > FREE_PIXELS && screen / MOST_CODES > file.size;
    return rmi_stb_decode_if_whole(file, &cursor, &image, canvas);
}
