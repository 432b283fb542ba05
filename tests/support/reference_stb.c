/* stb_image as a host would build it, with public symbols, which must not clash with the library's copy. */
#include "samples.h"

#include <math.h>
#include <stdlib.h>

#ifndef __clang_analyzer__
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#include <stb_image.h>
#include <stb_image_write.h>

/* stb_image converts between 16 bits and floats through 8 bits, so that is done here instead. Frees the input. */
static void *convert_directly(void *in, int sample_size, int channels, size_t samples)
{
    void *out = malloc(samples * (size_t)sample_size);
    for (size_t i = 0; out && i < samples; i++) {
        bool is_alpha = channels % 2 == 0 && i % (size_t)channels == (size_t)channels - 1;
        if (sample_size == 4)
            ((float *)out)[i] = (float)pow((double)(((uint16_t *)in)[i] / 65535.0f), is_alpha ? 1 : (double)2.2f);
        else
            ((uint16_t *)out)[i] = (uint16_t)fminf(
                (float)pow((double)((float *)in)[i], is_alpha ? 1 : (double)(1 / 2.2f)) * 65535 + 0.5f, 65535);
    }
    free(in);
    return out;
}

void *reference_pixels(rm_bytes file, int sample_size, bool flip, int *channels, int *width, int *height)
{
    int asked = *channels, in_file = 0, size = (int)file.size, decoded_size = sample_size;
    bool is_deep_psd = size > 23 && *(const char *)file.data == '8' && ((const char *)file.data)[23] == 16;
    if (sample_size == 2 && stbi_is_hdr_from_memory(file.data, size))
        decoded_size = 4;
    else if (sample_size == 4 && (is_deep_psd || stbi_is_16_bit_from_memory(file.data, size)))
        decoded_size = 2;

    void *pixels;
    stbi_set_flip_vertically_on_load_thread(flip);
    if (decoded_size == 4)
        pixels = stbi_loadf_from_memory(file.data, size, width, height, &in_file, asked);
    else if (decoded_size == 2)
        pixels = stbi_load_16_from_memory(file.data, size, width, height, &in_file, asked);
    else
        pixels = stbi_load_from_memory(file.data, size, width, height, &in_file, asked);
    *channels = asked ? asked : in_file;
    if (pixels && decoded_size != sample_size)
        return convert_directly(pixels, sample_size, *channels, (size_t)*width * (size_t)*height * (size_t)*channels);
    return pixels;
}
