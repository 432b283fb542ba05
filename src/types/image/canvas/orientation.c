/* Reading EXIF's orientation, and turning pixels by it. */
#include "types/image/canvas/orientation.h"

#include "base/bytes.h"

#define ORIENTATION_TAG 0x0112
#define TYPE_LONG 4
#define TILE 64 /* pixels on a side, so that reading down a column stays in the processor's cache */

static uint32_t next_number(rmi_cursor *cursor, size_t size, bool big_endian)
{
    if (size == 2)
        return big_endian ? rmi_next_be16(cursor) : rmi_next_le16(cursor);
    return big_endian ? rmi_next_be32(cursor) : rmi_next_le32(cursor);
}

/* EXIF data is a TIFF file: a byte order, the offset of a directory, and there entries of 12 bytes each. */
rmi_orientation rmi_exif_orientation(rm_bytes exif)
{
    if (exif.size > 6 && rmi_has_text_at(exif, 0, "Exif"))
        exif = (rm_bytes){(const uint8_t *)exif.data + 6, exif.size - 6};
    bool big_endian = rmi_has_text_at(exif, 0, "MM");
    if (!big_endian && !rmi_has_text_at(exif, 0, "II"))
        return RMI_UPRIGHT;
    rmi_cursor cursor = rmi_cursor_at(exif, 4);
    cursor = rmi_cursor_at(exif, next_number(&cursor, 4, big_endian));
    for (uint32_t left = next_number(&cursor, 2, big_endian); left > 0 && cursor.left >= 12; left--) {
        rmi_cursor entry = rmi_cursor_at((rm_bytes){rmi_take(&cursor, 12), 12}, 0);
        if (next_number(&entry, 2, big_endian) != ORIENTATION_TAG)
            continue;
        size_t size = next_number(&entry, 2, big_endian) == TYPE_LONG ? 4 : 2;
        rmi_take(&entry, 4); /* the count of values */
        uint32_t value = next_number(&entry, size, big_endian);
        return value >= 1 && value <= 8 ? (rmi_orientation)(value - 1) : RMI_UPRIGHT;
    }
    return RMI_UPRIGHT;
}

rmi_orientation rmi_inverse_orientation(rmi_orientation orientation)
{
    if (orientation == RMI_TURN_CLOCKWISE)
        return RMI_TURN_COUNTERCLOCKWISE;
    return orientation == RMI_TURN_COUNTERCLOCKWISE ? RMI_TURN_CLOCKWISE : orientation;
}

static void gather_pixels(uint8_t *out, const uint8_t *in, ptrdiff_t step, size_t pixel_size, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++, out += pixel_size) {
        if (pixel_size == 4) /* a constant size is copied inline */
            memcpy(out, in + step * (ptrdiff_t)i, 4);
        else
            memcpy(out, in + step * (ptrdiff_t)i, pixel_size);
    }
}

rm_image rmi_turn_image(uint8_t *out, const rm_image *stored, rmi_orientation orientation, bool flip)
{
    static const struct {
        bool columns, rows;
    } reverses[] = {[RMI_MIRROR_SIDEWAYS] = {true, false},   [RMI_HALF_TURN] = {true, true},
                    [RMI_MIRROR_VERTICALLY] = {false, true}, [RMI_TURN_CLOCKWISE] = {false, true},
                    [RMI_TRANSVERSE] = {true, true},         [RMI_TURN_COUNTERCLOCKWISE] = {true, false}};

    /* Find the stored pixel that belongs at the top left, and the steps from it to the right and downwards. */
    size_t pixel_size = rm_pixel_size(stored->format);
    ptrdiff_t next_column = (ptrdiff_t)pixel_size, next_row = next_column * (ptrdiff_t)stored->width;
    const uint8_t *corner = stored->pixels;
    if (reverses[orientation].columns) {
        corner += next_row - next_column;
        next_column = -next_column;
    }
    if (reverses[orientation].rows) {
        corner += stored->size - (size_t)next_row;
        next_row = -next_row;
    }
    bool swaps = orientation >= RMI_TRANSPOSE;
    ptrdiff_t right = swaps ? next_row : next_column, down = swaps ? next_column : next_row;
    uint32_t width = swaps ? stored->height : stored->width, height = swaps ? stored->width : stored->height;

    for (uint64_t top = 0; top < height; top += TILE) {
        for (uint64_t x = 0; x < width; x += TILE) {
            for (uint64_t y = top; y < height && y < top + TILE; y++)
                gather_pixels(out + (size_t)((flip ? height - 1 - y : y) * width + x) * pixel_size,
                              corner + right * (ptrdiff_t)x + down * (ptrdiff_t)y, right, pixel_size,
                              width - x < TILE ? (uint32_t)(width - x) : TILE);
        }
    }
    return (rm_image){.width = width, .height = height, .format = stored->format, .pixels = out, .size = stored->size};
}
