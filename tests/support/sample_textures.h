/* Texture files made in memory, for tests and for fuzz seeds. The caller frees each with rm_writer_free. */
#ifndef SAMPLE_TEXTURES_H
#define SAMPLE_TEXTURES_H

#include <resmgr/serial.h>

#include <stdbool.h>

/* Four bytes a texel. As in KTX, depth and layers are 0 where there are none. */
typedef struct texture_shape {
    uint32_t width, height, depth, layers, faces, levels;
} texture_shape;

static inline size_t at_least_1(uint32_t count)
{
    return count ? count : 1;
}

static inline size_t sample_image_count(texture_shape shape)
{
    return at_least_1(shape.layers) * shape.faces;
}

static inline size_t sample_level_size(texture_shape shape, uint32_t level)
{
    return 4 * at_least_1(shape.width >> level) * at_least_1(shape.height >> level) * at_least_1(shape.depth >> level) *
           sample_image_count(shape);
}

/* What a level holds at an offset, in KTX2's order. */
static inline uint8_t sample_texture_byte(uint32_t level, size_t offset)
{
    return (uint8_t)(offset % 251 + (size_t)level * 37);
}

static inline void write_level_bytes(rm_writer *file, uint32_t level, size_t from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        rm_write_u8(file, sample_texture_byte(level, from + i));
}

/* Of R8G8B8A8_UNORM, and with no data format descriptor. With `zstd`, each level is a frame of one raw block. */
static inline rm_writer sample_ktx2(texture_shape shape, bool zstd)
{
    rm_writer file = {0};
    rm_write_bytes(&file, "\xabKTX 20\xbb\r\n\x1a\n", 12);
    const uint32_t fields[17] = {37,           1,           shape.width,  shape.height,  shape.depth,
                                 shape.layers, shape.faces, shape.levels, zstd ? 2u : 0u};
    rm_write_array(&file, fields, 17, 4);
    size_t frame_header = zstd ? 9 : 0;
    for (uint32_t level = 0; level < shape.levels; level++) {
        uint64_t entry[3] = {80 + 24 * shape.levels, frame_header + sample_level_size(shape, level),
                             sample_level_size(shape, level)};
        for (uint32_t smaller = level + 1; smaller < shape.levels; smaller++)
            entry[0] += frame_header + sample_level_size(shape, smaller);
        rm_write_array(&file, entry, 3, 8);
    }
    for (uint32_t level = shape.levels; level-- > 0;) {
        size_t size = sample_level_size(shape, level), block = size << 3 | 1;
        const uint8_t frame[9] = {
            0x28, 0xb5, 0x2f, 0xfd, 0, 0x38, (uint8_t)block, (uint8_t)(block >> 8), (uint8_t)(block >> 16)};
        rm_write_bytes(&file, frame, frame_header);
        write_level_bytes(&file, level, 0, size);
    }
    return file;
}

static inline rm_writer sample_ktx1(texture_shape shape, bool unused)
{
    (void)unused;
    rm_writer file = {0};
    rm_write_bytes(&file, "\xabKTX 11\xbb\r\n\x1a\n", 12);
    const uint32_t fields[13] = {0x04030201,  0x1401,       1,           0x1908,       0x8058,      0x1908,
                                 shape.width, shape.height, shape.depth, shape.layers, shape.faces, shape.levels};
    rm_write_array(&file, fields, 13, 4);
    for (uint32_t level = 0; level < shape.levels; level++) {
        size_t size = sample_level_size(shape, level);
        rm_write_u32(&file, (uint32_t)(shape.layers ? size : size / shape.faces));
        write_level_bytes(&file, level, 0, size);
    }
    return file;
}

/* A file without the extension of Direct3D 10 can't have layers. */
static inline rm_writer sample_dds(texture_shape shape, bool extended)
{
    rm_writer file = {0};
    uint32_t fields[37] = {0x20534444,  124, 0x21007,     (uint32_t)at_least_1(shape.height),
                           shape.width, 0,   shape.depth, shape.levels};
    const uint32_t format[10] = {32,
                                 extended ? 4u : 0x41u,
                                 extended ? 0x30315844u : 0u,
                                 32,
                                 0xff,
                                 0xff00,
                                 0xff0000,
                                 0xff000000,
                                 0x401008,
                                 shape.depth        ? 0x200000u
                                 : shape.faces == 6 ? 0xfe00u
                                                    : 0u};
    const uint32_t extension[4] = {28,
                                   shape.depth    ? 4u
                                   : shape.height ? 3u
                                                  : 2u,
                                   shape.faces == 6 ? 4u : 0u, (uint32_t)at_least_1(shape.layers)};
    for (size_t i = 0; i < 10; i++)
        fields[19 + i] = format[i];
    for (size_t i = 0; i < 4; i++)
        fields[32 + i] = extension[i];
    rm_write_array(&file, fields, extended ? 37 : 32, 4);
    for (size_t image = 0; image < sample_image_count(shape); image++) {
        for (uint32_t level = 0; level < shape.levels; level++) {
            size_t size = sample_level_size(shape, level) / sample_image_count(shape);
            write_level_bytes(&file, level, image * size, size);
        }
    }
    return file;
}

/* 1D, 2D, 3D, an array, a cube map, and an array of those. */
#define SAMPLE_TEXTURE_SHAPES 6
static inline texture_shape sample_texture_shape(size_t index)
{
    static const texture_shape shapes[SAMPLE_TEXTURE_SHAPES] = {{9, 0, 0, 0, 1, 4}, {13, 6, 0, 0, 1, 4},
                                                                {5, 4, 9, 0, 1, 3}, {6, 6, 0, 3, 1, 2},
                                                                {4, 4, 0, 0, 6, 3}, {5, 5, 0, 2, 6, 2}};
    return shapes[index];
}

#endif
