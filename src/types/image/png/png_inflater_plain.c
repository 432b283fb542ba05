/* A PNG file's checksums and compressed data, in a build without libdeflate. */
#include "compress/codec.h"
#include "types/image/png/png.h"

uint32_t rmi_png_crc32(const uint8_t *data, size_t size)
{
    /* What each value of the lowest four bits leaves, with the polynomial 0xEDB88320. */
    static const uint32_t remainders[16] = {0x00000000, 0x1DB71064, 0x3B6E20C8, 0x26D930AC, 0x76DC4190, 0x6B6B51F4,
                                            0x4DB26158, 0x5005713C, 0xEDB88320, 0xF00F9344, 0xD6D6A3E8, 0xCB61B38C,
                                            0x9B64C2B0, 0x86D3D2D4, 0xA00AE278, 0xBDBDF21C};
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < size; i++) {
        crc ^= data[i];
        crc = (crc >> 4) ^ remainders[crc & 15];
        crc = (crc >> 4) ^ remainders[crc & 15];
    }
    return ~crc;
}

rm_result rmi_png_inflate_into(const rmi_canvas *canvas, rm_bytes stream, uint8_t *out, size_t capacity, size_t *size)
{
    rm_allocator allocator = canvas->allocator;
    void *decompressor = rmi_plain_deflate.create(&(rmi_decoder_desc){&allocator, capacity, .whole = true});
    if (!decompressor)
        return RM_ERR_NO_MEMORY;
    rmi_flow flow = {stream.data, stream.size, out, capacity, .last_input = true};
    rm_result result = rmi_plain_deflate.step(decompressor, &flow);
    *size = capacity - flow.out_size;
    rmi_plain_deflate.destroy(decompressor);
    return result == RM_OK && flow.out_size == 0 ? RM_ERR_LIMIT : result;
}
