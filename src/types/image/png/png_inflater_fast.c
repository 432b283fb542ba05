/* A PNG file's checksums and compressed data, through libdeflate. */
#include "types/image/png/png.h"

#include <libdeflate.h>

uint32_t rmi_png_crc32(const uint8_t *data, size_t size)
{
    return (uint32_t)libdeflate_crc32(0, data, size);
}

rm_result rmi_png_inflate_into(const rmi_canvas *canvas, rm_bytes stream, uint8_t *out, size_t capacity, size_t *size)
{
    (void)canvas;
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    if (!decompressor)
        return RM_ERR_NO_MEMORY;
    enum libdeflate_result result =
        libdeflate_deflate_decompress(decompressor, stream.data, stream.size, out, capacity, size);
    libdeflate_free_decompressor(decompressor);
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE)
        return RM_ERR_LIMIT;
    return result == LIBDEFLATE_SUCCESS ? RM_OK : RM_ERR_CORRUPT;
}
