/* Mipmaps by a box filter: each pixel is the mean of the area that it covers, also where a side is odd. */
#include "types/texture/mipmaps.h"

#include "base/text.h"

#include <math.h>

/* ---- Settings ---- */

rm_result rmi_parse_usage(const char *key, const char *word, rmi_usage *usage)
{
    static const char *const words[] = {"color", "normal", "data"};
    for (int i = 0; i < 3; i++) {
        if (!word || rmi_compare_folded(word, words[i]) == 0) {
            *usage = (rmi_usage)i;
            return RM_OK;
        }
    }
    return rm_fail(RM_ERR_ARGUMENT, "%s can't be \"%s\"; use color, normal or data", key, word);
}

/* ---- Pixels as floats ---- */

typedef struct coding {
    uint32_t channels;
    size_t sample_size;
    bool srgb;
    float light[256];      /* of each sRGB value */
    float thresholds[256]; /* the least light that rounds to each sRGB value */
} coding;

static float srgb_to_light(float value)
{
    return value <= 0.04045f ? value / 12.92f : powf((value + 0.055f) / 1.055f, 2.4f);
}

static void start_coding(coding *c, rm_pixel_format format, rmi_usage usage)
{
    c->channels = rm_pixel_channels(format);
    c->sample_size = rm_pixel_size(format) / c->channels;
    c->srgb = usage == RMI_USAGE_COLOR && c->sample_size == 1;
    for (int i = 0; c->srgb && i < 256; i++) {
        c->light[i] = srgb_to_light((float)i / 255);
        c->thresholds[i] = srgb_to_light(((float)i - 0.5f) / 255);
    }
}

static uint8_t light_to_srgb(const coding *c, float light)
{
    uint32_t value = 0;
    for (uint32_t step = 128; step > 0; step /= 2)
        value += light >= c->thresholds[value + step] ? step : 0;
    return (uint8_t)value;
}

static void read_pixel(const coding *c, const void *pixels, size_t index, float pixel[4])
{
    for (size_t i = 0, at = index * c->channels; i < c->channels; i++, at++) {
        if (c->sample_size == 1)
            pixel[i] =
                c->srgb && i < 3 ? c->light[((const uint8_t *)pixels)[at]] : (float)((const uint8_t *)pixels)[at] / 255;
        else
            pixel[i] =
                c->sample_size == 2 ? (float)((const uint16_t *)pixels)[at] / 65535 : ((const float *)pixels)[at];
    }
}

static void write_pixel(const coding *c, void *pixels, size_t index, const float pixel[4])
{
    for (size_t i = 0, at = index * c->channels; i < c->channels; i++, at++) {
        float fraction = pixel[i] > 1 ? 1 : pixel[i] > 0 ? pixel[i] : 0;
        if (c->sample_size == 1)
            ((uint8_t *)pixels)[at] = c->srgb && i < 3 ? light_to_srgb(c, fraction) : (uint8_t)lroundf(fraction * 255);
        else if (c->sample_size == 2)
            ((uint16_t *)pixels)[at] = (uint16_t)lroundf(fraction * 65535);
        else
            ((float *)pixels)[at] = pixel[i];
    }
}

/* ---- The filter ---- */

/* The pixels along one axis that a pixel of the next level covers, from twice its position on. */
typedef struct taps {
    uint32_t count;
    float weights[3];
} taps;

static taps taps_at(uint32_t position, uint32_t side)
{
    if (side == 1)
        return (taps){1, {1}};
    if (side % 2 == 0)
        return (taps){2, {0.5f, 0.5f}};
    uint32_t half = side / 2;
    return (taps){
        3, {(float)(half - position) / (float)side, (float)half / (float)side, (float)(position + 1) / (float)side}};
}

static void normalise(const coding *c, float pixel[4])
{
    float middle = c->sample_size == 4 ? 0 : 0.5f, radius = 1 - middle, squared = 0;
    for (int i = 0; i < 3; i++)
        squared += (pixel[i] - middle) * (pixel[i] - middle);
    if (!(squared > 1e-4f)) /* opposite vectors have no mean direction */
        return;
    for (int i = 0; i < 3; i++)
        pixel[i] = middle + (pixel[i] - middle) * radius / sqrtf(squared);
}

/* Weighting by alpha keeps the colour of invisible pixels from bleeding into visible ones. */
static void filter_pixel(const coding *c, const rm_image *image, uint32_t x, uint32_t y, bool by_alpha, float mean[4])
{
    taps across = taps_at(x, image->width), down = taps_at(y, image->height);
    float weighted[3] = {0};
    for (size_t row = 0; row < down.count; row++) {
        for (size_t column = 0; column < across.count; column++) {
            float pixel[4] = {0}, weight = across.weights[column] * down.weights[row];
            read_pixel(c, image->pixels, ((size_t)y * 2 + row) * image->width + (size_t)x * 2 + column, pixel);
            for (int i = 0; i < 4; i++)
                mean[i] += pixel[i] * weight;
            for (int i = 0; i < 3; i++)
                weighted[i] += pixel[i] * weight * pixel[3];
        }
    }
    for (int i = 0; by_alpha && mean[3] > 0 && i < 3; i++)
        mean[i] = weighted[i] / mean[3];
}

rm_image rmi_next_mipmap_shape(const rm_image *image)
{
    uint32_t width = image->width > 1 ? image->width / 2 : 1, height = image->height > 1 ? image->height / 2 : 1;
    return (rm_image){width, height, image->format, NULL, (size_t)width * height * rm_pixel_size(image->format)};
}

rm_image rmi_make_mipmap(void *out, const rm_image *image, rmi_usage usage)
{
    coding c;
    start_coding(&c, image->format, usage);
    rm_image next = rmi_next_mipmap_shape(image);
    for (uint32_t y = 0; y < next.height; y++) {
        for (uint32_t x = 0; x < next.width; x++) {
            float mean[4] = {0};
            filter_pixel(&c, image, x, y, usage == RMI_USAGE_COLOR && c.channels == 4, mean);
            if (usage == RMI_USAGE_NORMAL && c.channels >= 3)
                normalise(&c, mean);
            write_pixel(&c, out, (size_t)y * next.width + x, mean);
        }
    }
    next.pixels = out;
    return next;
}

void rmi_premultiply_level(void *pixels, const rm_image *shape, rmi_usage usage)
{
    coding c;
    start_coding(&c, shape->format, usage);
    for (size_t index = 0; c.channels % 2 == 0 && index < (size_t)shape->width * shape->height; index++) {
        float pixel[4] = {0};
        read_pixel(&c, pixels, index, pixel);
        for (size_t i = 0; i + 1 < c.channels; i++)
            pixel[i] *= pixel[c.channels - 1];
        write_pixel(&c, pixels, index, pixel);
    }
}
