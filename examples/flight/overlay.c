/* The overlay: how full the pool is, and the level that each texture shows. */
#include "flight.h"

#include "assets/gl.h"

#include <stb_easy_font.h>
#include <stdio.h>

#define MOST_CORNERS 60000
#define MARGIN 16
#define CELL 26
#define PANEL_WIDTH (TILES * CELL)
#define WHITE 0xffffffff
#define MIB 1048576.0

/* The layout that stb_easy_font writes. Colours are 0xAABBGGRR. */
typedef struct corner {
    float x, y, z;
    uint32_t colour;
} corner;

typedef struct canvas {
    corner corners[MOST_CORNERS];
    int count;
} canvas;

static void add_box(canvas *c, float x, float y, float width, float height, uint32_t colour)
{
    static const float across[] = {0, 1, 1, 0, 1, 0}, down[] = {0, 0, 1, 0, 1, 1};
    for (int i = 0; i < 6 && c->count < MOST_CORNERS; i++)
        c->corners[c->count++] = (corner){x + across[i] * width, y + down[i] * height, 0, colour};
}

static void add_text(canvas *c, float x, float y, float scale, uint32_t colour, char *text)
{
    corner quads[2048];
    int count = stb_easy_font_print(0, 0, text, NULL, quads, sizeof quads);
    for (const corner *q = quads; count-- > 0; q += 4)
        add_box(c, x + q[0].x * scale, y + q[0].y * scale, (q[2].x - q[0].x) * scale, (q[2].y - q[0].y) * scale,
                colour);
}

static void add_pool(canvas *c, const flight *f, float y)
{
    rm_pool_stats pool = rm_pool_get_stats(f->assets.rm, f->assets.pool);
    char text[96];
    snprintf(text, sizeof text, "%.2f of %.4g MiB", (double)pool.bytes / MIB, (double)pool.budget / MIB);
    add_text(c, MARGIN, y, 2, WHITE, text);
    float full = pool.budget > pool.peak_bytes ? (float)pool.budget : (float)pool.peak_bytes + 1;
    add_box(c, MARGIN, y + 22, PANEL_WIDTH, 10, 0xff504840);
    add_box(c, MARGIN, y + 22, PANEL_WIDTH * (float)pool.bytes / full, 10, 0xff78d060);
    add_box(c, MARGIN + PANEL_WIDTH * (float)pool.peak_bytes / full - 2, y + 20, 2, 14, WHITE);
}

/* A cell for each texture. Those of the tiles come first, and so make a map. */
static void add_levels(canvas *c, const flight *f, float top)
{
    static const uint32_t colours[] = {0xff60e8ff, 0xff58d8a0, 0xff88b848, 0xff988830, 0xff885830, 0xff583828};
    for (size_t i = 0; i < f->wish_count; i++) {
        size_t column = i % TILES, row = i / TILES;
        float x = MARGIN + (float)column * CELL, y = top + (float)row * CELL;
        uint32_t level = rm_detail(f->assets.rm, f->wishes[i].texture);
        add_box(c, x, y, CELL - 2, CELL - 2, colours[SDL_min(level, 5)]);
        char text[16];
        snprintf(text, sizeof text, "%u", (unsigned)level);
        add_text(c, x + (level < 10 ? 7.0f : 2.0f), y + 5, 2, level < 3 ? 0xff202020 : WHITE, text);
        if (level > f->wishes[i].level)
            add_box(c, x, y + CELL - 5, CELL - 2, 3, 0xff4040f0);
    }
    float x = MARGIN + (f->camera.eye[0] / TILE_SIZE + TILES / 2.0f) * CELL;
    float y = top + (f->camera.eye[2] / TILE_SIZE + TILES / 2.0f) * CELL;
    for (int i = 0; i < 5; i++) {
        float size = 8.0f - 1.4f * (float)i, ahead = 5.0f * (float)i;
        add_box(c, x + f->camera.forward[0] * ahead - size / 2, y + f->camera.forward[2] * ahead - size / 2, size, size,
                0xffff40ff);
    }
}

void draw_overlay(flight *f)
{
    static canvas c;
    const shader *s = rm_get(f->assets.rm, f->overlay_shader);
    if (!s)
        return;
    size_t rows = (f->wish_count + TILES - 1) / TILES;
    float top = MARGIN + 56, bottom = top + (float)rows * CELL;
    c.count = 0;
    add_box(&c, MARGIN - 8, MARGIN - 8, PANEL_WIDTH + 14, bottom + 24, 0xc8201810);
    add_text(&c, MARGIN, MARGIN, 1, WHITE, (char[]){"Texture memory, and its peak"});
    add_pool(&c, f, MARGIN + 13);
    add_levels(&c, f, top);
    add_text(&c, MARGIN, bottom + 3, 1, WHITE,
             (char[]){"The mip level of each texture.\nA red line: it wants a finer one."});

    gl.UseProgram(s->program);
    gl.Uniform4f(gl.GetUniformLocation(s->program, "screen"), (float)f->width, (float)f->height, 0, 0);
    gl.BindVertexArray(f->vertex_array);
    gl.BindBuffer(GL_ARRAY_BUFFER, f->buffer);
    gl.BufferData(GL_ARRAY_BUFFER, c.count * (GLsizeiptr)sizeof(corner), c.corners, GL_STREAM_DRAW);
    gl.EnableVertexAttribArray(0);
    gl.EnableVertexAttribArray(1);
    gl.VertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, sizeof(corner), NULL);
    gl.VertexAttribPointer(1, 4, GL_UNSIGNED_BYTE, GL_TRUE, sizeof(corner),
                           (const void *)offsetof(corner, colour)); /* NOLINT(performance-no-int-to-ptr) */
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    glDrawArrays(GL_TRIANGLES, 0, c.count);
    glDisable(GL_BLEND);
}
