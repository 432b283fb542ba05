/* Writes the world's models and images into the working folder, which has a folder "land".
 *
 *     flight_make_world [PIXELS]   the width of each tile's image; 1024 by default */
#include "layout.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

#define CELLS 32 /* along each side of a mesh */
#define POINTS ((CELLS + 1) * (CELLS + 1))
#define BALLOONS 14
#define BALLOON_PIXELS 512
#define PI 3.14159265f

/* ---- The land ---- */

static float random_at(int x, int y)
{
    uint32_t bits = (uint32_t)x * 374761393u + (uint32_t)y * 668265263u;
    bits = (bits ^ bits >> 13) * 1274126177u;
    return (float)((bits ^ bits >> 16) & 0xffff) / 65535.0f;
}

static float mix(float a, float b, float share)
{
    return a + (b - a) * share;
}

static float ramp(float from, float to, float value)
{
    float t = (value - from) / (to - from);
    t = t < 0 ? 0 : t > 1 ? 1 : t;
    return t * t * (3 - 2 * t);
}

static float noise(float x, float y)
{
    float left = floorf(x), top = floorf(y), across = ramp(0, 1, x - left), down = ramp(0, 1, y - top);
    int i = (int)left, j = (int)top;
    return mix(mix(random_at(i, j), random_at(i + 1, j), across),
               mix(random_at(i, j + 1), random_at(i + 1, j + 1), across), down);
}

/* Below 0 is the sea's bed. */
static float ground_at(float x, float z)
{
    float land = noise(x / 190 + 7, z / 190 + 3) * 0.6f + noise(x / 75, z / 75) * 0.28f + noise(x / 27, z / 27) * 0.12f;
    land -= 0.3f + 0.5f * ramp(330, 500, sqrtf(x * x + z * z));
    return land * 40 + 130 * powf(fmaxf(land - 0.22f, 0), 1.3f) + noise(x / 7, z / 7) - 0.5f;
}

static float height_at(float x, float z)
{
    return fmaxf(ground_at(x, z), 0);
}

static void blend(float colour[3], float red, float green, float blue, float share)
{
    const float other[] = {red, green, blue};
    for (int i = 0; i < 3; i++)
        colour[i] = mix(colour[i], other[i], share);
}

/* A patchwork of ploughed fields between hedges. */
static void paint_fields(float colour[3], float x, float z, float share)
{
    float u = (x * 0.9f + z * 0.44f) / 17, v = (z * 0.9f - x * 0.44f) / 11;
    float kind = random_at((int)floorf(u), (int)floorf(v));
    float furrows = 0.93f + 0.07f * sinf(kind > 0.5f ? u * 110 : v * 70);
    blend(colour, mix(105, 215, kind * kind) * furrows, mix(145, 185, kind) * furrows, mix(55, 85, kind), share);
    float edge = fminf((0.5f - fabsf(u - floorf(u) - 0.5f)) * 17, (0.5f - fabsf(v - floorf(v) - 0.5f)) * 11);
    blend(colour, 52, 86, 42, share * ramp(0.5f, 0.25f, edge));
}

static void paint_land(float colour[3], float x, float z)
{
    float ground = ground_at(x, z), grain = noise(x * 2.5f, z * 2.5f), patches = noise(x / 38 + 40, z / 38);
    blend(colour, 218, 200, 150, 1);
    blend(colour, 98 + 22 * grain, 138 + 18 * grain, 62, ramp(0.5f, 1.4f, ground));
    if (ground > 1.6f && ground < 10)
        paint_fields(colour, x, z, ramp(1.6f, 2, ground) * ramp(10, 9, ground) * ramp(0.62f, 0.58f, patches));
    float trees = noise(x * 0.8f, z * 0.8f) + fmaxf(ramp(0.55f, 0.75f, patches), ramp(8, 14, ground)) * 0.6f;
    blend(colour, 30 + 34 * grain, 68 + 44 * grain, 36, ramp(0.85f, 0.95f, trees) * ramp(2, 3, ground));
    blend(colour, 104 + 50 * grain, 98 + 46 * grain, 94 + 42 * grain, ramp(26, 33, ground + 9 * patches));
    blend(colour, 244, 246, 252, ramp(52, 54, ground + 7 * grain));
    blend(colour, 72 + 14 * grain, 168 + 10 * grain, 176, ramp(0.05f, -0.25f, ground));
    blend(colour, 24 + 8 * grain, 78 + 10 * grain, 132, ramp(-0.2f, -5, ground));
}

/* ---- glTF ---- */

/* A grid of points, in the layout of its buffer. */
typedef struct grid {
    float positions[POINTS][3], normals[POINTS][3], uvs[POINTS][2];
    uint16_t indices[CELLS * CELLS * 6];
} grid;

/* Fills a grid from a surface, which gives the point at (u, v). */
static void make_grid(grid *g, void (*surface)(float u, float v, const float *origin, float out[3]),
                      const float *origin)
{
    uint16_t *index = g->indices;
    for (int i = 0; i < POINTS; i++) {
        int column = i % (CELLS + 1), row = i / (CELLS + 1);
        float u = (float)column / CELLS, v = (float)row / CELLS, step = 0.5f / CELLS, near[4][3], a[3], b[3];
        surface(u, v, origin, g->positions[i]);
        surface(u - step, v, origin, near[0]);
        surface(u + step, v, origin, near[1]);
        surface(u, v - step, origin, near[2]);
        surface(u, v + step, origin, near[3]);
        for (int k = 0; k < 3; k++) {
            a[k] = near[3][k] - near[2][k];
            b[k] = near[1][k] - near[0][k];
        }
        float n[] = {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
        for (int k = 0; k < 3; k++)
            g->normals[i][k] = n[k] / sqrtf(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]);
        g->uvs[i][0] = u;
        g->uvs[i][1] = v;
        static const int corners[] = {0, CELLS + 1, 1, 1, CELLS + 1, CELLS + 2};
        for (int k = 0; k < 6 && column < CELLS && row < CELLS; k++)
            *index++ = (uint16_t)(i + corners[k]);
    }
}

/* Everything of a file but its nodes, its buffer and its image, which `rest` gives. Returns the length. */
static size_t write_json(char *out, size_t capacity, const grid *g, size_t image_size, const char *rest)
{
    float low[3] = {1e9f, 1e9f, 1e9f}, high[3] = {-1e9f, -1e9f, -1e9f};
    for (int i = 0; i < POINTS * 3; i++) {
        low[i % 3] = fminf(low[i % 3], g->positions[i / 3][i % 3]);
        high[i % 3] = fmaxf(high[i % 3], g->positions[i / 3][i % 3]);
    }
    char image_view[96] = "";
    if (image_size > 0)
        snprintf(image_view, sizeof image_view, ",{'buffer':0,'byteOffset':%zu,'byteLength':%zu}", sizeof *g,
                 image_size);
    int length = snprintf(
        out, capacity,
        "{'asset':{'version':'2.0'},'scene':0,%s,\n"
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'NORMAL':1,'TEXCOORD_0':2},'indices':3,'material':0}]}],"
        "\n"
        "'materials':[{'pbrMetallicRoughness':{'baseColorFactor':[1,1,1,1],'baseColorTexture':{'index':0}}}],\n"
        "'textures':[{'source':0,'sampler':0}],'samplers':[{'wrapS':33071,'wrapT':33071}],\n"
        "'accessors':[{'bufferView':0,'componentType':5126,'type':'VEC3','count':%d,"
        "'min':[%.9g,%.9g,%.9g],'max':[%.9g,%.9g,%.9g]},\n"
        "{'bufferView':1,'componentType':5126,'type':'VEC3','count':%d},\n"
        "{'bufferView':2,'componentType':5126,'type':'VEC2','count':%d},\n"
        "{'bufferView':3,'componentType':5123,'type':'SCALAR','count':%d}],\n"
        "'bufferViews':[{'buffer':0,'byteLength':%zu},{'buffer':0,'byteOffset':%zu,'byteLength':%zu},\n"
        "{'buffer':0,'byteOffset':%zu,'byteLength':%zu},{'buffer':0,'byteOffset':%zu,'byteLength':%zu}%s]}\n",
        rest, POINTS, low[0], low[1], low[2], high[0], high[1], high[2], POINTS, POINTS, CELLS * CELLS * 6,
        sizeof g->positions, offsetof(grid, normals), sizeof g->normals, offsetof(grid, uvs), sizeof g->uvs,
        offsetof(grid, indices), sizeof g->indices, image_view);
    for (char *quote = out; (quote = strchr(quote, '\'')) != NULL;)
        *quote = '"';
    return (size_t)length;
}

static bool write_file(const char *name, const char *mode, const void *data, size_t size)
{
    FILE *file = fopen(name, mode);
    bool written = file && fwrite(data, 1, size, file) == size;
    return file && fclose(file) == 0 && written;
}

/* ---- Tiles ---- */

static void land_surface(float u, float v, const float *origin, float out[3])
{
    out[0] = origin[0] + u * TILE_SIZE;
    out[2] = origin[1] + v * TILE_SIZE;
    out[1] = height_at(out[0], out[2]);
}

static bool write_tile(int column, int row, int side, uint8_t *pixels)
{
    static grid g;
    const float origin[] = {((float)column - TILES / 2.0f) * TILE_SIZE, ((float)row - TILES / 2.0f) * TILE_SIZE};
    make_grid(&g, land_surface, origin);
    uint8_t *pixel = pixels;
    for (int y = 0; y < side; y++) {
        for (int x = 0; x < side; x++) {
            float colour[3] = {0}, step = TILE_SIZE / (float)side;
            paint_land(colour, origin[0] + ((float)x + 0.5f) * step, origin[1] + ((float)y + 0.5f) * step);
            for (int k = 0; k < 3; k++)
                *pixel++ = (uint8_t)colour[k];
        }
    }
    char gltf[32], bin[32], png[32], rest[256], json[2048];
    snprintf(gltf, sizeof gltf, TILE_NAME, column, row);
    snprintf(bin, sizeof bin, "land/%d-%d.bin", column, row);
    snprintf(png, sizeof png, "land/%d-%d.png", column, row);
    snprintf(rest, sizeof rest,
             "'scenes':[{'nodes':[0]}],'nodes':[{'mesh':0}],'buffers':[{'uri':'%s','byteLength':%zu}],"
             "'images':[{'uri':'%s'}]",
             bin + strlen("land/"), sizeof g, png + strlen("land/"));
    return write_file(gltf, "wb", json, write_json(json, sizeof json, &g, 0, rest)) &&
           write_file(bin, "wb", &g, sizeof g) && stbi_write_png(png, side, side, 3, pixels, 0);
}

/* ---- Balloons ---- */

/* From the top, at v = 0, down to the basket. */
static void balloon_surface(float u, float v, const float *origin, float out[3])
{
    (void)origin;
    float angle = (0.02f + v) * PI,
          radius = v < 0.62f ? 5 * sinf(angle) : fmaxf(mix(4.52f, 0.6f, (v - 0.62f) / 0.28f), 0.6f);
    out[0] = radius * sinf(-u * 2 * PI);
    out[1] = v < 0.62f ? 5 * cosf(angle) : -2.13f - (v - 0.62f) * 19;
    out[2] = -radius * cosf(u * 2 * PI);
}

static void paint_balloon(uint8_t *pixel)
{
    static const uint8_t gores[][3] = {{214, 52, 44}, {250, 240, 220}, {244, 168, 40}, {250, 240, 220}};
    static const uint8_t band[] = {30, 62, 130}, basket[] = {110, 74, 40};
    for (int y = 0; y < BALLOON_PIXELS; y++) {
        for (int x = 0; x < BALLOON_PIXELS; x++, pixel += 3) {
            int zigzag = y + abs(x % 32 - 16);
            memcpy(pixel, y > 462 ? basket : zigzag > 250 && zigzag < 284 ? band : gores[x / 32 % 4], 3);
        }
    }
}

static bool write_balloons(uint8_t *pixels)
{
    static grid g;
    make_grid(&g, balloon_surface, NULL);
    paint_balloon(pixels);
    int png_size;
    uint8_t *png = stbi_write_png_to_mem(pixels, 0, BALLOON_PIXELS, BALLOON_PIXELS, 3, &png_size);
    if (!png)
        return false;

    char rest[2048], json[4096];
    size_t size = sizeof g + (size_t)png_size, padding = -size % 4;
    int length = snprintf(rest, sizeof rest,
                          "'buffers':[{'byteLength':%zu}],'images':[{'bufferView':4,"
                          "'mimeType':'image/png'}],'scenes':[{'nodes':[0",
                          size);
    for (int i = 1; i < BALLOONS; i++)
        length += snprintf(rest + length, sizeof rest - (size_t)length, ",%d", i);
    for (int i = 0; i < BALLOONS; i++) {
        float angle = (float)i * 2 * PI / BALLOONS, radius = i % 2 ? 200 + 20 * random_at(i, 1) : 275;
        float x = radius * cosf(angle), z = radius * sinf(angle);
        length += snprintf(rest + length, sizeof rest - (size_t)length, "%s{'mesh':0,'translation':[%.0f,%.0f,%.0f]}%s",
                           i ? "," : "]}],'nodes':[", x, fmaxf(height_at(x, z) + 20, 48 + 26 * random_at(i, 2)), z,
                           i + 1 < BALLOONS ? "" : "]");
    }
    size_t json_size = write_json(json, sizeof json, &g, (size_t)png_size, rest);
    while (json_size % 4)
        json[json_size++] = ' ';

    /* A header and two chunks, little-endian. */
    const uint32_t header[] = {0x46546C67, 2, (uint32_t)(28 + json_size + size + padding), (uint32_t)json_size,
                               0x4E4F534A};
    const uint32_t chunk[] = {(uint32_t)(size + padding), 0x004E4942};
    bool written =
        write_file(BALLOONS_NAME, "wb", header, sizeof header) && write_file(BALLOONS_NAME, "ab", json, json_size) &&
        write_file(BALLOONS_NAME, "ab", chunk, sizeof chunk) && write_file(BALLOONS_NAME, "ab", &g, sizeof g) &&
        write_file(BALLOONS_NAME, "ab", png, (size_t)png_size) && write_file(BALLOONS_NAME, "ab", "\0\0\0", padding);
    free(png);
    return written;
}

int main(int argc, char **argv)
{
    long side = argc > 1 ? strtol(argv[1], NULL, 10) : 1024;
    size_t largest = side > BALLOON_PIXELS ? (size_t)side : BALLOON_PIXELS;
    uint8_t *pixels = side > 0 && side <= 8192 ? malloc(largest * largest * 3) : NULL;
    stbi_write_png_compression_level = 5;
    stbi_write_force_png_filter = 1;
    bool written = pixels && write_balloons(pixels);
    for (int i = 0; written && i < TILES * TILES; i++)
        written = write_tile(i % TILES, i / TILES, (int)side, pixels);
    free(pixels);
    if (!written)
        fputs("usage: flight_make_world [PIXELS], in a writable folder that has a folder \"land\"\n", stderr);
    return !written;
}
