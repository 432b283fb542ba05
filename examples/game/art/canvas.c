/* Drawing on images, and writing files. */
#include "art.h"

#include <stdio.h>
#include <stdlib.h>

/* The static analyser is shown only the declarations: what it finds inside stb is not ours to mend. */
#ifndef __clang_analyzer__
#define STB_IMAGE_WRITE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#include <stb_image_write.h>

static void insist(bool success, const char *what)
{
    if (!success) {
        perror(what);
        exit(EXIT_FAILURE);
    }
}

void *allocate(size_t size)
{
    void *block = calloc(1, size);
    insist(block != NULL, "calloc");
    return block;
}

void save_file(const char *folder, const char *name, const void *data, size_t size)
{
    char path[128];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "wb");
    insist(file && fwrite(data, 1, size, file) == size && fclose(file) == 0, path);
}

canvas new_canvas(int width, int height)
{
    return (canvas){.width = width, .height = height, .rgba = allocate((size_t)width * height * 4)};
}

void save_canvas(canvas *c, const char *folder, const char *name)
{
    char path[128];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    insist(stbi_write_png(path, c->width, c->height, 4, c->rgba, 0), path);
    free(c->rgba);
}

uint32_t mix(uint32_t from, uint32_t to, float share)
{
    uint32_t mixed = 0;
    for (int shift = 0; shift < 24; shift += 8)
        mixed |= (uint32_t)((from >> shift & 255) * (1 - share) + (to >> shift & 255) * share) << shift;
    return mixed;
}

void blend(canvas *c, int x, int y, uint32_t colour, int alpha)
{
    x += c->origin_x;
    y += c->origin_y;
    if (x < 0 || y < 0 || x >= c->width || y >= c->height || alpha <= 0)
        return;
    uint8_t *pixel = c->rgba + ((size_t)y * c->width + x) * 4;
    int behind = pixel[3] * (255 - alpha) / 255;
    for (int i = 0; i < 3; i++)
        pixel[i] = (uint8_t)(((colour >> (16 - 8 * i) & 255) * alpha + pixel[i] * behind) / (alpha + behind));
    pixel[3] = (uint8_t)(alpha + behind);
}

void dot(canvas *c, int x, int y, uint32_t colour)
{
    blend(c, x, y, colour, 255);
}

void box(canvas *c, int x, int y, int width, int height, uint32_t colour)
{
    for (int j = 0; j < height; j++)
        for (int i = 0; i < width; i++)
            dot(c, x + i, y + j, colour);
}

void oval(canvas *c, int x, int y, int radius_x, int radius_y, uint32_t colour, int alpha)
{
    for (int j = -radius_y; j <= radius_y; j++) {
        for (int i = -radius_x; i <= radius_x; i++) {
            float u = i / (radius_x + 0.5f), v = j / (radius_y + 0.5f);
            if (u * u + v * v < 1)
                blend(c, x + i, y + j, colour, alpha);
        }
    }
}
