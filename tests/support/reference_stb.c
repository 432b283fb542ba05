/* stb_image as a host would build it, with public symbols, which must not clash with the library's copy. */
#include "samples.h"

#ifndef __clang_analyzer__
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#include <stb_image.h>
#include <stb_image_write.h>

void *reference_pixels(rm_bytes file, int sample_size, bool flip, int *channels, int *width, int *height)
{
    int asked = *channels, in_file = 0, size = (int)file.size;
    void *pixels;
    stbi_set_flip_vertically_on_load_thread(flip);
    if (sample_size == 4)
        pixels = stbi_loadf_from_memory(file.data, size, width, height, &in_file, asked);
    else if (sample_size == 2)
        pixels = stbi_load_16_from_memory(file.data, size, width, height, &in_file, asked);
    else
        pixels = stbi_load_from_memory(file.data, size, width, height, &in_file, asked);
    *channels = asked ? asked : in_file;
    return pixels;
}
