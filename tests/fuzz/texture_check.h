/* What the fuzz targets of the texture readers share. */
#ifndef TEXTURE_CHECK_H
#define TEXTURE_CHECK_H

#include "one_file.h"
#include "sample_textures.h"

#include <stdlib.h>
#include <string.h>

static inline void add_texture_seeds(rm_writer (*write)(texture_shape shape, bool variant))
{
    for (size_t i = 0; i < SAMPLE_TEXTURE_SHAPES * 2; i++) {
        rm_writer file = write(sample_texture_shape(i / 2), i % 2);
        fuzz_add_seed(file.data, file.size);
        rm_writer_free(&file);
    }
}

/* An aligned file in memory is used in place, and an unaligned one is read. Both must give the same levels. */
static inline void check_texture(const uint8_t *data, size_t size, const char *mimetype)
{
    uint8_t *shifted = malloc(size + 1);
    FUZZ_CHECK(shifted);
    memcpy(shifted + 1, data, size);
    rm_manager *managers[] = {manager_with_input(data, size), manager_with_input(shifted + 1, size)};
    const rm_texture *textures[2];
    for (size_t i = 0; i < 2; i++)
        textures[i] =
            load_input(managers[i], (rm_request){.type = rm_register_texture(managers[i]), .mimetype = mimetype});
    FUZZ_CHECK(!textures[0] == !textures[1]);
    for (uint32_t level = 0; textures[0] && textures[1] && level < textures[0]->levels; level++) {
        rm_bytes in_place = textures[0]->level[level], read = textures[1]->level[level];
        FUZZ_CHECK(in_place.size > 0 && in_place.size == rm_texture_level_size(textures[0], level));
        FUZZ_CHECK(in_place.size == read.size && memcmp(in_place.data, read.data, read.size) == 0);
    }
    rm_destroy(managers[0]);
    rm_destroy(managers[1]);
    free(shifted);
}

#endif
