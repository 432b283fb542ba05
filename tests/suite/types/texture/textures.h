/* What the tests of textures share. */
#ifndef TEXTURES_H
#define TEXTURES_H

#include "media.h"
#include "sample_textures.h"

#define BYTES(literal) ((rm_bytes){literal, sizeof(literal) - 1})

static inline rm_handle load_texture(fixture *f, const char *name, const char *params, rm_bytes file)
{
    return load_bytes(f->rm, (rm_request){.type = rm_register_texture(f->rm), .name = name, .params = params}, file);
}

/* Levels `first` up to `end` must hold the sample's bytes, and all others must be empty. */
static inline void assert_sample_levels(const rm_texture *texture, texture_shape shape, uint32_t first, uint32_t end)
{
    assert_int_equal(texture->levels, shape.levels);
    assert_int_equal(texture->first_level, first);
    for (uint32_t level = 0; level < shape.levels; level++) {
        size_t size = sample_level_size(shape, level);
        assert_int_equal(rm_texture_level_size(texture, level), size);
        assert_int_equal(texture->level[level].size, level >= first && level < end ? size : 0);
        for (size_t i = 0; i < texture->level[level].size; i++)
            if (((const uint8_t *)texture->level[level].data)[i] != sample_texture_byte(level, i))
                fail_msg("level %u has a wrong byte at %zu", (unsigned)level, i);
    }
}

/* A 32-bit TGA file, from RGBA pixels. */
static inline rm_writer tga_of(uint16_t width, uint16_t height, const uint8_t *rgba)
{
    rm_writer file = {0};
    rm_write_bytes(&file, "\0\0\2\0\0\0\0\0\0\0\0\0", 12);
    rm_write_array(&file, (uint16_t[]){width, height, 0x2820}, 3, 2);
    for (size_t i = 0; i < (size_t)width * height; i++, rgba += 4)
        rm_write_bytes(&file, (uint8_t[]){rgba[2], rgba[1], rgba[0], rgba[3]}, 4);
    return file;
}

#endif
