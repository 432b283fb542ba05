/* Lays out a contact sheet, and scales images into its cells. */
#include "contact_sheet.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The static analyser is shown only the declarations: what it finds inside stb is not ours to mend. */
#ifndef __clang_analyzer__
#define STB_IMAGE_WRITE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#include <stb_image_write.h>

enum { SHEET_WIDTH = 2400, SMALLEST_CELL = 12, LARGEST_CELL = 196, MARGIN = 2, SAMPLES = 4 /* a side, a pixel */ };

bool contact_sheet_init(contact_sheet *sheet, size_t cells)
{
    size_t columns = 1;
    while (columns * columns * 2 < cells * 3) /* three wide to two high */
        columns++;
    size_t cell = SHEET_WIDTH / columns;
    cell = cell < SMALLEST_CELL ? SMALLEST_CELL : cell > LARGEST_CELL ? LARGEST_CELL : cell;
    size_t rows = cells > 0 ? (cells + columns - 1) / columns : 1;

    *sheet = (contact_sheet){.columns = columns, .cell = cell, .width = columns * cell, .height = rows * cell};
    sheet->pixels = malloc(sheet->width * sheet->height * 3);
    if (sheet->pixels)
        memset(sheet->pixels, 0x1c, sheet->width * sheet->height * 3);
    return sheet->pixels != NULL;
}

void contact_sheet_free(contact_sheet *sheet)
{
    free(sheet->pixels);
}

/* x and y count from inside the cell's margin. */
static uint8_t *pixel_at(contact_sheet *sheet, size_t cell, size_t x, size_t y)
{
    x += cell % sheet->columns * sheet->cell + MARGIN;
    y += cell / sheet->columns * sheet->cell + MARGIN;
    return sheet->pixels + (y * sheet->width + x) * 3;
}

/* Averages samples from the part of the image that one pixel of the thumbnail covers, each laid over a backdrop. */
static void sample(const rm_image *image, size_t x, size_t y, size_t width, size_t height, uint8_t *out)
{
    unsigned backdrop = (x / 6 + y / 6) % 2 ? 0x40 : 0x4a;
    size_t columns[SAMPLES];
    for (size_t across = 0; across < SAMPLES; across++)
        columns[across] = (x * SAMPLES + across) * image->width / (width * SAMPLES);

    unsigned sums[3] = {0};
    for (size_t down = 0; down < SAMPLES; down++) {
        size_t row = (y * SAMPLES + down) * image->height / (height * SAMPLES);
        for (size_t across = 0; across < SAMPLES; across++) {
            const uint8_t *rgba = (const uint8_t *)image->pixels + (row * image->width + columns[across]) * 4;
            for (int channel = 0; channel < 3; channel++)
                sums[channel] += rgba[channel] * rgba[3] + backdrop * (255 - rgba[3]);
        }
    }
    for (int channel = 0; channel < 3; channel++)
        out[channel] = (uint8_t)(sums[channel] / (255 * SAMPLES * SAMPLES));
}

void contact_sheet_draw(contact_sheet *sheet, size_t cell, const rm_image *image)
{
    size_t side = sheet->cell - 2 * MARGIN;
    size_t longest = image->width > image->height ? image->width : image->height;
    size_t width = (image->width * side + longest - 1) / longest;
    size_t height = (image->height * side + longest - 1) / longest;
    for (size_t y = 0; y < height; y++) {
        for (size_t x = 0; x < width; x++)
            sample(image, x, y, width, height, pixel_at(sheet, cell, (side - width) / 2 + x, (side - height) / 2 + y));
    }
}

void contact_sheet_cross_out(contact_sheet *sheet, size_t cell)
{
    static const uint8_t red[3] = {0xff, 0x30, 0x30};
    size_t side = sheet->cell - 2 * MARGIN;
    for (size_t i = 0; i < side; i++) {
        memcpy(pixel_at(sheet, cell, i, i), red, sizeof red);
        memcpy(pixel_at(sheet, cell, side - 1 - i, i), red, sizeof red);
    }
}

/* stb's own file writer doesn't notice a full disk. */
static void write_to_file(void *file, void *data, int size)
{
    fwrite(data, 1, (size_t)size, file);
}

bool contact_sheet_save(const contact_sheet *sheet, const char *path)
{
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    bool written =
        stbi_write_png_to_func(write_to_file, file, (int)sheet->width, (int)sheet->height, 3, sheet->pixels, 0) &&
        !ferror(file);
    return fclose(file) == 0 && written;
}
