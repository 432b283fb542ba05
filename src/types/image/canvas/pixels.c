/* Conversion between pixel layouts: first the channels, and then the depth. To and from 8 bits the arithmetic is
 * stb_image's, so that a program which used that library keeps its pixels. */
#include "types/image/canvas/pixels.h"

#include "base/os/processor.h"
#include "types/image/canvas/pixels_avx2.h"

#include <math.h>
#include <string.h>

#define GAMMA 2.2f /* between integer samples and linear light */
#define BATCH 64   /* pixels that are converted at a time, in a buffer on the stack */

/* rm_pixel_format has one run of four values for each depth, from the most channels to the fewest. */
rm_pixel_format rmi_format_of(rmi_layout layout)
{
    return (rm_pixel_format)(layout.sample_size / 2 * 4 + (4 - layout.channels));
}

uint32_t rm_pixel_channels(rm_pixel_format format)
{
    return (uint32_t)format <= RM_PIXELS_GRAY32F ? 4 - (uint32_t)format % 4 : 0;
}

size_t rm_pixel_size(rm_pixel_format format)
{
    uint32_t channels = rm_pixel_channels(format);
    return channels ? (size_t)channels << ((uint32_t)format / 4) : 0;
}

static bool has_alpha(uint32_t channels)
{
    return channels % 2 == 0;
}

/* ---- Channels ---- */

static uint32_t weighted_gray(uint32_t red, uint32_t green, uint32_t blue)
{
    return (red * 77 + green * 150 + blue * 29) >> 8;
}

static float mean_gray(float red, float green, float blue)
{
    return (red + green + blue) / 3;
}

/* The same steps for each type of sample. */
#define DEFINE_CHANGE_CHANNELS(name, sample, opaque, gray)                                                             \
    static inline void name(sample out[], uint32_t to, const sample in[], uint32_t from, size_t count)                 \
    {                                                                                                                  \
        for (size_t i = 0; i < count; i++, in += from, out += to) {                                                    \
            sample red = in[0], green = in[from < 3 ? 0 : 1], blue = in[from < 3 ? 0 : 2];                             \
            sample alpha = has_alpha(from) ? in[from - 1] : (opaque);                                                  \
            if (to >= 3) {                                                                                             \
                out[0] = red;                                                                                          \
                out[1] = green;                                                                                        \
                out[2] = blue;                                                                                         \
            } else {                                                                                                   \
                out[0] = from < 3 ? red : (sample)gray(red, green, blue);                                              \
            }                                                                                                          \
            if (has_alpha(to))                                                                                         \
                out[to - 1] = alpha;                                                                                   \
        }                                                                                                              \
    }

DEFINE_CHANGE_CHANNELS(change_channels_8, uint8_t, UINT8_MAX, weighted_gray)
DEFINE_CHANGE_CHANNELS(change_channels_16, uint16_t, UINT16_MAX, weighted_gray)
DEFINE_CHANGE_CHANNELS(change_channels_float, float, 1.0f, mean_gray)

/* Copies four bytes a pixel, the last of which belongs to the next pixel and is then replaced. */
static void add_alpha_8(uint8_t *out, const uint8_t *in, size_t count)
{
    static const uint8_t opaque_bytes[4] = {0, 0, 0, UINT8_MAX};
    uint32_t opaque;
    memcpy(&opaque, opaque_bytes, 4);
    for (; count > 1; count--, in += 3, out += 4) {
        uint32_t pixel;
        memcpy(&pixel, in, 4);
        pixel |= opaque;
        memcpy(out, &pixel, 4);
    }
    change_channels_8(out, 4, in, 3, count);
}

/* These conversions are the most common. Constant arguments let the compiler unroll them. */
static void widen_to_rgba8(uint8_t *out, const uint8_t *in, uint32_t channels, size_t count)
{
#if RMI_COMPILES_AVX2
    size_t done = rmi_has_avx2() ? rmi_widen_to_rgba8_avx2(out, in, channels, count) : 0;
    out += done * 4;
    in += done * channels;
    count -= done;
#endif
    if (channels == 1)
        change_channels_8(out, 4, in, 1, count);
    else if (channels == 2)
        change_channels_8(out, 4, in, 2, count);
    else
        add_alpha_8(out, in, count);
}

static void change_channels(void *out, uint32_t to, const void *in, rmi_layout from, size_t count)
{
    if (to == from.channels)
        memcpy(out, in, count * rmi_layout_size(from));
    else if (from.sample_size == 4)
        change_channels_float(out, to, in, from.channels, count);
    else if (from.sample_size == 2)
        change_channels_16(out, to, in, from.channels, count);
    else if (to != 4)
        change_channels_8(out, to, in, from.channels, count);
    else
        widen_to_rgba8(out, in, from.channels, count);
}

/* ---- Depth ---- */

static bool is_alpha(size_t sample, uint32_t channels)
{
    return has_alpha(channels) && (sample & (channels - 1)) == channels - 1;
}

static void integers_to_integers(void *out, const void *in, uint32_t from_size, size_t samples)
{
    for (size_t i = 0; i < samples; i++) {
        if (from_size == 2)
            ((uint8_t *)out)[i] = (uint8_t)(((const uint16_t *)in)[i] >> 8);
        else
            ((uint16_t *)out)[i] = (uint16_t)(((const uint8_t *)in)[i] * 257);
    }
}

static void floats_to_integers(void *out, rmi_layout to, const float *in, size_t samples, bool linear)
{
    float white = to.sample_size == 1 ? UINT8_MAX : UINT16_MAX;
    for (size_t i = 0; i < samples; i++) {
        float fraction = linear || is_alpha(i, to.channels) ? in[i] : (float)pow((double)in[i], (double)(1.0f / GAMMA));
        float scaled = fraction * white + 0.5f;
        scaled = scaled > white ? white : scaled > 0 ? scaled : 0; /* in this order NaN gives 0 */
        if (to.sample_size == 1)
            ((uint8_t *)out)[i] = (uint8_t)scaled;
        else
            ((uint16_t *)out)[i] = (uint16_t)scaled;
    }
}

/* `cache` holds the result for each 8-bit value that has been seen, and 0 for the others. */
static void integers_to_floats(float *out, const void *in, rmi_layout from, size_t samples, bool linear,
                               float cache[256])
{
    bool deep = from.sample_size == 2;
    for (size_t i = 0; i < samples; i++) {
        uint32_t value = deep ? ((const uint16_t *)in)[i] : ((const uint8_t *)in)[i];
        float fraction = (float)value / (deep ? 65535.0f : 255.0f);
        if (linear || value == 0 || is_alpha(i, from.channels))
            out[i] = fraction;
        else if (!deep && cache[value] > 0)
            out[i] = cache[value];
        else
            out[i] = cache[deep ? 0 : value] = (float)pow((double)fraction, (double)GAMMA);
    }
}

static void change_depth(uint8_t *out, rmi_layout to, const uint8_t *in, rmi_layout from, size_t count, bool linear)
{
    union {
        float floats[BATCH * 4];
        uint16_t words[BATCH * 4];
        uint8_t bytes[BATCH * 4];
    } mixed = {{0}};
    float cache[256] = {0};
    rmi_layout between = {to.channels, from.sample_size};

    for (size_t done = 0; done < count; done += BATCH) {
        size_t pixels = count - done < BATCH ? count - done : BATCH;
        size_t samples = pixels * to.channels;
        void *target = out + done * rmi_layout_size(to);
        change_channels(&mixed, to.channels, in + done * rmi_layout_size(from), from, pixels);
        if (from.sample_size == 4)
            floats_to_integers(target, to, mixed.floats, samples, linear);
        else if (to.sample_size == 4)
            integers_to_floats(target, &mixed, between, samples, linear, cache);
        else
            integers_to_integers(target, &mixed, from.sample_size, samples);
    }
}

void rmi_convert_pixels(void *out, rmi_layout to, const void *in, rmi_layout from, size_t count, bool linear)
{
    if (to.sample_size == from.sample_size)
        change_channels(out, to.channels, in, from, count);
    else
        change_depth(out, to, in, from, count, linear);
}

/* ---- In place ---- */

void rmi_premultiply_pixels(void *pixels, rmi_layout layout, size_t count)
{
    if (!has_alpha(layout.channels))
        return;
    uint8_t *bytes = pixels;
    uint16_t *words = pixels;
    float *light = pixels;
    size_t colours = layout.channels - 1;
    for (size_t alpha = colours; alpha < count * layout.channels; alpha += layout.channels) {
        for (size_t i = alpha - colours; i < alpha; i++) {
            if (layout.sample_size == 1)
                bytes[i] = (uint8_t)(((uint32_t)bytes[i] * bytes[alpha] + 127) / 255);
            else if (layout.sample_size == 2)
                words[i] = (uint16_t)(((uint32_t)words[i] * words[alpha] + 32767) / 65535);
            else
                light[i] *= light[alpha];
        }
    }
}
