/* The guard of PNG in the subsystem "stb". stb_image is given a plain copy of the file, with only what was checked. */
#include "types/image/formats.h"
#include "types/image/png/png.h"
#include "types/image/stb/image_deflate.h"
#include "types/image/stb/image_stb.h"

#include <inttypes.h>
#include <string.h>

#define HEAD_SIZE 33       /* the signature and IHDR */
#define CHUNK_OVERHEAD 12  /* size, type and checksum */
#define PALETTE_SIZE 768   /* of 256 colours */
#define ZLIB_HEADER_SIZE 2 /* which stb_image checks */
#define SURPLUS_ALLOWED 65536

/* Frames a chunk at *end in zeroed memory, and returns the place for its data. stb_image reads no checksum. */
static uint8_t *add_chunk(uint8_t **end, const char *type, size_t size)
{
    uint8_t *chunk = *end;
    for (int i = 0; i < 4; i++) {
        chunk[i] = (uint8_t)(size >> (24 - 8 * i));
        chunk[4 + i] = (uint8_t)type[i];
    }
    *end += CHUNK_OVERHEAD + size;
    return chunk + 8;
}

/* Returns the size of the copy, and sets *data to the one chunk of pixel data in it. */
static size_t copy_plainly(rm_bytes file, const rmi_png *png, uint8_t *copy, const uint8_t **data)
{
    memcpy(copy, file.data, HEAD_SIZE);
    uint8_t *end = copy + HEAD_SIZE;
    /* Filled up with black, or an index beyond it would show what was on stb_image's stack. */
    if (png->colour == RMI_PNG_INDEXED)
        memcpy(add_chunk(&end, "PLTE", PALETTE_SIZE), png->palette.data, png->palette.size);
    if (png->transparency.data)
        memcpy(add_chunk(&end, "tRNS", png->transparency.size), png->transparency.data, png->transparency.size);
    uint8_t *gathered = add_chunk(&end, "IDAT", png->data_size);
    rmi_png_gather(png, file, gathered);
    *data = gathered;
    add_chunk(&end, "IEND", 0);
    return (size_t)(end - copy);
}

/* stb_image 2.27 inflates the zeros beyond the end of a stream, and with the right codes never stops. */
static rm_result check_stream(const rmi_png *png, const uint8_t *data)
{
    uint64_t expected = rmi_png_inflated_size(png), size = 0;
    if (png->data_size <= ZLIB_HEADER_SIZE ||
        !rmi_deflate_measure((rm_bytes){data + ZLIB_HEADER_SIZE, png->data_size - ZLIB_HEADER_SIZE},
                             expected + SURPLUS_ALLOWED, &size))
        return rm_fail(RM_ERR_CORRUPT, "the PNG file's compressed data is damaged");
    if (size > expected + SURPLUS_ALLOWED)
        return rm_fail(RM_ERR_CORRUPT, "the PNG file holds far more data than its size calls for");
    if (size < expected)
        return rm_fail(RM_ERR_CORRUPT, "the PNG file's data ends after %" PRIu64 " of %" PRIu64 " bytes", size,
                       expected);
    return RM_OK;
}

rm_result rmi_decode_stb_png(rm_bytes file, rmi_canvas *canvas)
{
    rmi_png png;
    rm_result result = rmi_png_parse(file, NULL, &png);
    if (result == RM_OK)
        result = rmi_png_measure(&png, canvas);
    if (result != RM_OK)
        return result;

    size_t room = HEAD_SIZE + 4 * CHUNK_OVERHEAD + PALETTE_SIZE + png.transparency.size + png.data_size;
    uint8_t *copy = canvas->scratch(room, canvas->context);
    if (!copy)
        return rm_fail(RM_ERR_NO_MEMORY, "no memory to decode the PNG file");
    const uint8_t *data;
    size_t size = copy_plainly(file, &png, memset(copy, 0, room), &data);
    result = check_stream(&png, data);
    rmi_stb_image image = {"PNG", png.width, png.height, canvas->file.sample_size, false};
    return result == RM_OK ? rmi_stb_decode((rm_bytes){copy, size}, &image, canvas) : result;
}
