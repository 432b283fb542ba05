/* BC1, BC3, BC4 and BC5, through a private copy of stb_dxt in its best mode. */
#include "types/texture/blocks.h"

#include "types/texture/formats.h"

#include <string.h>

#ifndef __clang_analyzer__ /* the analyser would report on stb_dxt's own code */
#define STB_DXT_STATIC
#define STB_DXT_IMPLEMENTATION
#endif
#include <stb_dxt.h>

/* Gathers the first channels of 4 x 4 pixels. A block that overhangs the image repeats the last row and column. */
static void gather_block(uint8_t *block, const rm_image *image, size_t left, size_t top, size_t channels)
{
    for (size_t i = 0; i < 16; i++) {
        size_t x = left + i % 4, y = top + i / 4;
        x = x < image->width ? x : image->width - 1;
        y = y < image->height ? y : image->height - 1;
        memcpy(block + i * channels, (const uint8_t *)image->pixels + (y * image->width + x) * 4, channels);
    }
}

void rmi_compress_blocks(uint8_t *out, const rm_image *image, uint32_t vk_format)
{
    size_t block_size = rm_texture_format_of(vk_format).block_size;
    size_t channels = vk_format == RMI_VK_BC4 ? 1 : vk_format == RMI_VK_BC5 ? 2 : 4;
    for (size_t top = 0; top < image->height; top += 4) {
        for (size_t left = 0; left < image->width; left += 4, out += block_size) {
            uint32_t words[16]; /* stb_dxt reads whole pixels, so they must be aligned */
            uint8_t *block = (uint8_t *)words;
            gather_block(block, image, left, top, channels);
            for (size_t i = 0; vk_format == RMI_VK_BC1_RGB && i < 16; i++)
                block[i * 4 + 3] = 255; /* stb_dxt wants a constant alpha there */
            if (channels == 1)
                stb_compress_bc4_block(out, block);
            else if (channels == 2)
                stb_compress_bc5_block(out, block);
            else
                stb_compress_dxt_block(out, block, vk_format == RMI_VK_BC3, STB_DXT_HIGHQUAL);
        }
    }
}
