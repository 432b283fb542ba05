/* Inflating a PNG file's pixel data, in one call, into a buffer that must hold all of it. */
#include "base/bytes.h"
#include "types/image/png/png.h"

#include <inttypes.h>

/* Some writers leave data after the last row, which other decoders ignore. */
#define SURPLUS_ALLOWED 65536

/* The first buffer has room for this much, and for this many times the compressed data. Nearly every image fits. */
#define FIRST_BUFFER_SIZE ((uint64_t)16 << 20)
#define FIRST_BUFFER_RATIO 32

static bool has_zlib_header(const uint8_t *data, size_t size)
{
    enum { DEFLATE = 8, HAS_DICTIONARY = 0x20 };
    return size > 2 && (data[0] & 15) == DEFLATE && (data[0] << 8 | data[1]) % 31 == 0 && !(data[1] & HAS_DICTIONARY);
}

/* The raw deflate stream, in one piece. Its Adler-32 is not checked: the chunks' checksums cover the same bytes. */
static rm_result find_stream(const rmi_png *png, rm_bytes file, const rmi_canvas *canvas, rm_bytes *stream)
{
    const uint8_t *data = png->first_data.data;
    if (png->data_size > png->first_data.size) {
        uint8_t *gathered = rmi_canvas_scratch(canvas, png->data_size);
        if (!gathered)
            return RM_ERR_NO_MEMORY;
        rmi_png_gather(png, file, gathered);
        data = gathered;
    }
    size_t header_size = png->from_xcode ? 0 : 2;
    if (header_size && !has_zlib_header(data, png->data_size))
        return rm_fail(RM_ERR_CORRUPT, "the PNG file's pixel data is not a zlib stream");
    *stream = (rm_bytes){data + header_size, png->data_size - header_size};
    return RM_OK;
}

/* The header's size is only a claim, so a buffer beyond the first is taken only once the data has filled the last. */
static rm_result inflate_stream(const rmi_png *png, rm_bytes stream, const rmi_canvas *canvas, uint8_t **rows)
{
    uint64_t needed = rmi_png_inflated_size(png), most = needed + SURPLUS_ALLOWED;
    uint64_t capacity = FIRST_BUFFER_SIZE + (uint64_t)stream.size * FIRST_BUFFER_RATIO;
    rm_result outcome;
    size_t got = 0;
    for (;; capacity *= 4) {
        capacity = capacity < most ? capacity : most;
        *rows = rmi_canvas_scratch(canvas, capacity);
        if (!*rows)
            return RM_ERR_NO_MEMORY;
        outcome = rmi_png_inflate_into(canvas, stream, *rows, (size_t)capacity, &got);
        if (outcome != RM_ERR_LIMIT || capacity == most)
            break;
    }
    if (outcome == RM_ERR_NO_MEMORY)
        return rm_fail(RM_ERR_NO_MEMORY, "no memory to inflate the PNG file");
    if (outcome == RM_ERR_LIMIT)
        return rm_fail(RM_ERR_CORRUPT, "the PNG file holds far more data than its size calls for");
    if (outcome != RM_OK)
        return png->lacks_end ? rmi_cut_short("PNG")
                              : rm_fail(RM_ERR_CORRUPT, "the PNG file's compressed data is damaged");
    if (got < needed)
        return rm_fail(RM_ERR_CORRUPT, "the PNG file's data ends after %zu of %" PRIu64 " bytes", got, needed);
    return RM_OK;
}

rm_result rmi_png_inflate(const rmi_png *png, rm_bytes file, const rmi_canvas *canvas, uint8_t **rows)
{
    rm_bytes stream = {0};
    rm_result result = find_stream(png, file, canvas, &stream);
    return result == RM_OK ? inflate_stream(png, stream, canvas, rows) : result;
}
