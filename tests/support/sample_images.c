/* Image files for tests. */
#include "samples.h"

#include <stb_image_write.h>

#include <string.h>

#define WIDTH 24
#define HEIGHT 17

static void write_be(rm_writer *file, uint32_t value, int size)
{
    while (size-- > 0)
        rm_write_u8(file, (uint8_t)(value >> 8 * size));
}

static void write_text(rm_writer *file, const char *text)
{
    rm_write_bytes(file, text, strlen(text));
}

static void write_noise(rm_writer *file, size_t size, uint32_t *seed)
{
    while (size-- > 0)
        rm_write_u8(file, (uint8_t)next_random(seed));
}

/* ---- PNG ---- */

static size_t chunk_size_at(const uint8_t *chunk)
{
    return (size_t)chunk[0] << 24 | (size_t)chunk[1] << 16 | (size_t)chunk[2] << 8 | chunk[3];
}

void mend_png_checksums(uint8_t *png, size_t size)
{
    for (size_t at = 8; at + 12 <= size && chunk_size_at(png + at) <= size - at - 12;) {
        size_t end = at + 8 + chunk_size_at(png + at);
        uint32_t crc = UINT32_MAX;
        for (size_t i = at + 4; i < end; i++) {
            crc ^= png[i];
            for (int bit = 0; bit < 8; bit++)
                crc = crc >> 1 ^ (crc & 1 ? 0xedb88320u : 0);
        }
        for (size_t i = 0; i < 4; i++)
            png[end + i] = (uint8_t)(~crc >> (24 - 8 * i));
        at = end + 4;
    }
}

uint8_t *png_chunk_data(const rm_writer *png, const char *type)
{
    size_t at = 8;
    while (memcmp(png->data + at + 4, type, 4) != 0)
        at += 12 + chunk_size_at(png->data + at);
    return png->data + at + 8;
}

static void write_chunk(rm_writer *file, const char *type, const uint8_t *data, size_t size)
{
    write_be(file, (uint32_t)size, 4);
    write_text(file, type);
    rm_write_bytes(file, data, size);
    write_be(file, 0, 4);
}

static uint32_t samples_in(png_shape shape)
{
    return shape.colour == 3 ? 1 : (shape.colour & 2 ? 3 : 1) + (shape.colour & 4 ? 1 : 0);
}

static rm_writer filtered_rows(png_shape shape)
{
    static const uint32_t passes[8][4] = {{0, 0, 1, 1}, {0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8},
                                          {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
    rm_writer rows = {0};
    for (int i = shape.interlaced; i < (shape.interlaced ? 8 : 1); i++) {
        const uint32_t *pass = passes[i];
        uint32_t width = (shape.width + pass[2] - 1 - pass[0]) / pass[2];
        for (uint32_t y = pass[1]; width > 0 && y < shape.height; y += pass[3]) {
            rm_write_u8(&rows, (uint8_t)(shape.filter == MIXED_FILTERS ? next_random(&shape.seed) % 5 : shape.filter));
            for (uint32_t x = 0; x < (width * samples_in(shape) * shape.bits + 7) / 8; x++) {
                bool zero = shape.sparse && next_random(&shape.seed) % 61 != 0;
                rm_write_u8(&rows, zero ? 0 : (uint8_t)next_random(&shape.seed));
            }
        }
    }
    if (shape.surplus < 0)
        rows.size -= (size_t)-shape.surplus;
    else
        write_noise(&rows, (size_t)shape.surplus, &shape.seed);
    return rows;
}

/* Stored blocks, and an Adler-32 that is left 0. */
static rm_writer zlib_stream(rm_bytes plain)
{
    rm_writer stream = {0};
    write_be(&stream, 0x7801, 2);
    for (size_t at = 0, size; at < plain.size; at += size) {
        size = plain.size - at < UINT16_MAX ? plain.size - at : UINT16_MAX;
        rm_write_bool(&stream, at + size == plain.size);
        rm_write_u16(&stream, (uint16_t)size);
        rm_write_u16(&stream, (uint16_t)~size);
        rm_write_bytes(&stream, (const uint8_t *)plain.data + at, size);
    }
    write_be(&stream, 0, 4);
    return stream;
}

rm_writer sample_png_around(png_shape shape, rm_bytes stream)
{
    rm_writer file = {0}, header = {0}, noise = {0};
    write_text(&file, "\x89PNG\r\n\x1a\n");
    write_be(&header, shape.width, 4);
    write_be(&header, shape.height, 4);
    write_be(&header, shape.bits << 24 | shape.colour << 16, 4);
    rm_write_bool(&header, shape.interlaced);
    write_chunk(&file, "IHDR", header.data, header.size);
    write_chunk(&file, "tEXt", (const uint8_t *)"Title\0noise", 11);

    static const uint8_t black[6] = {0};
    write_noise(&noise, 768, &shape.seed);
    if (shape.colour == 3)
        write_chunk(&file, "PLTE", noise.data, (size_t)3 << shape.bits);
    if (shape.transparent && shape.colour == 3)
        write_chunk(&file, "tRNS", noise.data + 1, ((size_t)1 << shape.bits) - 1);
    else if (shape.transparent && shape.colour < 3)
        write_chunk(&file, "tRNS", black, (size_t)samples_in(shape) * 2);
    size_t step = shape.chunk_size ? shape.chunk_size : stream.size;
    for (size_t at = 0; at < stream.size; at += step)
        write_chunk(&file, "IDAT", (const uint8_t *)stream.data + at,
                    stream.size - at < step ? stream.size - at : step);
    write_chunk(&file, "IEND", black, 0);
    mend_png_checksums(file.data, file.size);

    rm_writer_free(&header);
    rm_writer_free(&noise);
    return file;
}

rm_writer sample_png(png_shape shape)
{
    rm_writer rows = filtered_rows(shape), stream = zlib_stream(bytes_of(&rows));
    rm_writer file = sample_png_around(shape, bytes_of(&stream));
    rm_writer_free(&rows);
    rm_writer_free(&stream);
    return file;
}

/* ---- The other formats ---- */

/* LZW that clears its table before every pixel, so that each code is one byte. */
static void write_gif(rm_writer *file, uint32_t seed)
{
    write_text(file, "GIF89a");
    rm_write_u32(file, WIDTH | HEIGHT << 16);
    write_be(file, 0xf60000, 3);
    write_noise(file, 128 * 3, &seed);
    rm_write_bytes(file, "!\xf9\x04\x01\0\0\x05\0,\0\0\0\0", 13); /* colour 5 is transparent */
    rm_write_u32(file, WIDTH | HEIGHT << 16);
    write_be(file, 7, 2);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        write_be(file, 0x028000 | next_random(&seed) % 128, 3);
    write_be(file, 0x0181003b, 4);
}

static void write_psd(rm_writer *file, uint32_t bits, bool runs, uint32_t seed)
{
    rm_write_bytes(file, "8BPS\0\1\0\0\0\0\0\0\0\3", 14);
    write_be(file, HEIGHT, 4);
    write_be(file, WIDTH, 4);
    write_be(file, bits << 16 | 3, 4);
    for (int section = 0; section < 3; section++)
        write_be(file, 0, 4);
    write_be(file, runs, 2);
    for (int row = 0; runs && row < 3 * HEIGHT; row++)
        write_be(file, WIDTH / 2 + 3, 2);
    for (int row = 0; row < 3 * HEIGHT; row++) {
        if (runs)
            write_be(file, (257u - WIDTH / 2) << 16 | (uint32_t)row << 8 | (WIDTH / 2 - 1), 3);
        write_noise(file, runs ? WIDTH / 2 : WIDTH * bits / 8, &seed);
    }
}

static void append(void *file, void *data, int size)
{
    rm_write_bytes(file, data, (size_t)size);
}

static void write_hdr(rm_writer *file, const uint8_t *pixels)
{
    float light[WIDTH * HEIGHT * 3];
    for (size_t i = 0; i < sizeof light / sizeof *light; i++)
        light[i] = (float)pixels[i] / 100;
    stbi_write_hdr_to_func(append, file, WIDTH, HEIGHT, 3, light);
}

static void write_image(rm_writer *file, const char *name, const uint8_t *pixels, uint32_t seed)
{
    int channels = strstr(name, "gray") ? 1 : strstr(name, "alpha") ? 4 : 3;
    bool runs = strstr(name, "runs") != NULL, deep = strstr(name, "deep") != NULL;
    if (strstr(name, ".png")) {
        uint32_t colour = strstr(name, "indexed") ? 3 : channels == 1 ? 0 : channels == 3 ? 2 : 6;
        *file = sample_png((png_shape){WIDTH, HEIGHT, colour, deep ? 16 : 8, MIXED_FILTERS, .seed = seed});
    } else if (strstr(name, ".jpg")) {
        stbi_write_jpg_to_func(append, file, WIDTH, HEIGHT, channels, pixels, 80);
    } else if (strstr(name, ".tga")) {
        stbi_write_tga_with_rle = runs;
        stbi_write_tga_to_func(append, file, WIDTH, HEIGHT, channels, pixels);
    } else if (strstr(name, ".bmp")) {
        stbi_write_bmp_to_func(append, file, WIDTH, HEIGHT, channels, pixels);
    } else if (strstr(name, ".hdr")) {
        write_hdr(file, pixels);
    } else if (strstr(name, ".gif")) {
        write_gif(file, seed);
    } else if (strstr(name, ".psd")) {
        write_psd(file, deep ? 16 : 8, runs, seed);
    } else {
        write_text(file, channels == 1 ? "P5\n# a comment\n24 17\n255\n" : "P6 24 17 255\n");
        rm_write_bytes(file, pixels, (size_t)WIDTH * HEIGHT * (size_t)channels);
    }
}

rm_writer sample_image(size_t index, const char **name)
{
    static const char *const names[SAMPLE_IMAGES] = {
        "alpha.png", "indexed.png",    "gray.png",  "deep-gray.png", "deep-alpha.png", "photo.jpg",
        "gray.tga",  "alpha-runs.tga", "plain.bmp", "alpha.bmp",     "light.hdr",      "sprite.gif",
        "plain.psd", "runs.psd",       "deep.psd",  "gray.pgm",      "plain.ppm"};
    uint8_t pixels[WIDTH * HEIGHT * 4];
    uint32_t seed = (uint32_t)index;
    for (size_t i = 0; i < sizeof pixels; i++)
        pixels[i] = i % 96 < 40 ? 200 : (uint8_t)next_random(&seed); /* so that there are runs */
    rm_writer file = {0};
    *name = names[index];
    write_image(&file, *name, pixels, seed);
    return file;
}
