/* Paints a season's ground tiles and props. The light comes from the upper left. */
#include "art.h"

#include <math.h>
#include <stdlib.h>

enum { SHADOW = 0x14204a, SUNLIGHT = 0xfff8d8, TIMBER = 0x6b4436, DARK_TIMBER = 0x42292e, LAMP = 0xffd873 };

/* Above 0 where a material's pattern catches the light, and below where it is in shade. */
static float pattern(material m, int x, int y)
{
    if (m < FOAM)
        return chance((x + y * 5) % TILE_SIDE / 4, y, m) < 0.035f ? 0.07f : 0;
    if (m == CLIFF) {
        int shifted = (y + (int)(chance(x / 4, 0, 1) * 8)) % TILE_SIDE;
        return x % 4 == 3 || shifted % 8 == 7 ? -0.28f : 0.3f * chance(x / 4, shifted / 8, 2) - 0.1f;
    }
    if (m <= ROAD)
        return chance(x, y, m) < 0.04f ? -0.1f : chance(x, y, m) > 0.96f ? 0.3f : 0;
    for (int down = 0; down < 2; down++) /* tufts of two blades */
        if (chance(x, y + down, m) < 0.012f || chance(x - 2, y + down, m) < 0.012f)
            return -0.13f;
    return chance(x, y / 2, m + 50) < 0.025f ? 0.2f : 0;
}

static uint32_t lit(uint32_t colour, float light)
{
    return mix(colour, light > 0 ? SUNLIGHT : SHADOW, fabsf(light));
}

void make_ground(const season *s)
{
    canvas c = new_canvas(MATERIALS * TILE_SIDE, TILE_SIDE);
    for (int y = 0; y < c.height; y++)
        for (int x = 0; x < c.width; x++)
            dot(&c, x, y, lit(s->ground[x / TILE_SIDE], pattern(x / TILE_SIDE, x % TILE_SIDE, y)));
    save_canvas(&c, s->name, "ground.png");
}

static uint32_t tone(const ramp tones, float light)
{
    return tones[light < 0.2f ? 1 : light < 0.5f ? 2 : light < 0.8f ? 3 : 4];
}

/* A shaded ball, outlined where it turns from the light: a clump of leaves or, less rough, a stone. */
static void clump(canvas *c, int x, int y, int radius, const ramp tones, float light, float roughness)
{
    for (int j = -radius - 1; j <= radius + 1; j++) {
        for (int i = -radius - 1; i <= radius + 1; i++) {
            float grain = roughness * (chance((x + i + 64) / 2, (y + j + 64) / 2, 4) - 0.5f);
            float inside = radius + 0.4f + 2 * grain - hypotf(i, j), facing = -(0.3f * i + 0.45f * j) / radius;
            if (inside > 0)
                dot(c, x + i, y + j, inside < 1 && facing < -0.1f ? tones[0] : tone(tones, light + facing + grain / 2));
        }
    }
}

static void tree(canvas *c, const ramp leaves)
{
    static const int clumps[][3] = {{7, -15, 6}, {-7, -15, 6}, {0, -14, 6}, {6, -22, 6},
                                    {0, -27, 6}, {-6, -22, 6}, {-1, -20, 5}};
    oval(c, 4, 0, 12, 4, SHADOW, 70);
    box(c, -2, -10, 4, 11, TIMBER);
    box(c, 1, -10, 1, 11, DARK_TIMBER);
    box(c, -3, 0, 6, 1, DARK_TIMBER);
    for (int i = 0; i < 7; i++)
        clump(c, clumps[i][0], clumps[i][1], clumps[i][2], leaves, i < 3 ? 0.25f : 0.52f, 0.7f);
}

static void pine(canvas *c, const ramp needles)
{
    oval(c, 4, 0, 9, 3, SHADOW, 70);
    box(c, -1, -5, 3, 6, DARK_TIMBER);
    for (int tier = 0; tier < 4; tier++) {
        for (int down = 0; down < 11; down++) {
            int half = down * (10 - 2 * tier + tier / 2) / 10;
            for (int x = -half; x <= half; x++) {
                int hem = 10 - (x + 30) % 3 / 2 - (abs(x) > half - 2);
                float light = 0.85f - down * 0.045f - 0.45f * x / (half + 1) + 0.2f * (chance(x, down, tier) - 0.5f);
                if (down <= hem)
                    dot(c, x, down - 14 - tier * 6, down == hem || x == half ? needles[0] : tone(needles, light));
            }
        }
    }
}

static void flowers(canvas *c, const season *s)
{
    for (int i = 0; i < 4; i++) {
        int x = i * 3 - 5, y = i * 5 % 7 - 4;
        box(c, x, y, 1, 2, s->ground[SHADE]);
        box(c, x, y - 2, 2, 2, s->petals[i % 3]);
    }
}

static void window(canvas *c, int x, int y)
{
    box(c, x - 1, y - 1, 7, 7, TIMBER);
    box(c, x, y, 5, 5, LAMP);
    box(c, x + 2, y, 1, 5, TIMBER);
    box(c, x, y + 2, 5, 1, TIMBER);
}

static void house(canvas *c, const season *s, int half, int wall, uint32_t tiles)
{
    oval(c, 3, -1, half + 2, 4, SHADOW, 70);
    box(c, -half, -wall, 2 * half, wall, 0xf7ead0);
    box(c, -half, -wall, 2 * half, 3, 0xbfa596);
    box(c, -half, -2, 2 * half, 2, s->stone[1]);
    box(c, -half, -wall, 1, wall, TIMBER);
    box(c, half - 1, -wall, 1, wall, DARK_TIMBER);
    box(c, -3, -10, 6, 10, DARK_TIMBER);
    box(c, -2, -9, 4, 9, 0x9a6240);
    dot(c, 1, -5, LAMP);
    window(c, 3 - half, -10);
    window(c, half - 8, -10);
    for (int up = 0; up < 16; up++) {
        int reach = half + 2 - up / 4;
        for (int x = -reach; x < reach; x++) {
            bool edge = up == 0 || x == -reach || x == reach - 1;
            bool seam = up % 3 == 0 || (x + 32 + up / 3 * 2) % 4 == 0;
            bool snowy = s->snow && up > 2 + 3 * chance(x / 3, 0, 6);
            uint32_t colour = snowy ? 0xf4f8ff : lit(tiles, up == 15 ? 0.4f : seam ? -0.2f : up * 0.012f);
            dot(c, x, -wall - up, edge ? lit(tiles, -0.5f) : colour);
        }
    }
    box(c, half - 10, -wall - 19, 4, 8, s->stone[2]);
    box(c, half - 7, -wall - 19, 1, 8, s->stone[1]);
    box(c, half - 11, -wall - 20, 6, 2, s->stone[0]);
}

static void lighthouse(canvas *c, const season *s)
{
    const uint32_t red = 0xdc4848, iron = 0x2e3048;
    oval(c, 6, 0, 15, 4, SHADOW, 70);
    oval(c, 0, -1, 11, 4, s->stone[1], 255);
    oval(c, 0, -3, 11, 4, s->stone[3], 255);
    for (int up = 0; up < 42; up++) {
        int half = 8 - up / 12;
        for (int x = -half; x <= half; x++) {
            float side = (float)x / half, light = x == half ? -0.6f : side > 0.35f ? -0.27f : side < -0.8f ? -0.12f : 0;
            dot(c, x, -2 - up - (abs(x) > half / 2 + 1), lit(up / 8 % 2 ? red : 0xfbf5e8, light));
        }
    }
    box(c, -2, -8, 4, 7, DARK_TIMBER);
    box(c, -1, -23, 2, 4, iron);
    box(c, -1, -39, 2, 3, iron);
    box(c, -8, -45, 17, 2, iron);
    box(c, -5, -54, 11, 9, iron);
    box(c, -4, -53, 4, 7, 0x8fb4c8);
    box(c, 1, -53, 4, 7, 0x6488a8);
    for (int up = 0; up < 7; up++) {
        box(c, up - 7, -54 - up, 15 - 2 * up, 1, s->snow && up > 1 ? 0xf4f8ff : red);
        box(c, 2, -54 - up, 6 - up, 1, lit(red, -0.3f));
    }
    box(c, 0, -63, 1, 3, iron);
}

static void stones(canvas *c, const season *s, uint32_t around, int alpha)
{
    oval(c, 1, 1, 8, 3, around, alpha);
    clump(c, -1, -2, 4, s->stone, 0.5f, 0.3f);
    clump(c, 4, 0, 2, s->stone, 0.5f, 0.2f);
}

static void skiff(canvas *c, const season *s)
{
    oval(c, 0, 0, 15, 3, s->ground[FOAM], 190);
    for (int up = 0; up < 6; up++) {
        box(c, -11 - up / 2, -up, 22 + up, 1, DARK_TIMBER);
        if (up > 0 && up < 5)
            box(c, -10 - up / 2, -up, 20 + up, 1, up == 4 ? 0xfbf5e8 : 0x3f6cb0);
    }
    box(c, 0, -31, 1, 26, DARK_TIMBER);
    box(c, 1, -31, 4, 2, LAMP);
    for (int down = 0; down < 21; down++) {
        box(c, 1, down - 28, 1 + down * 3 / 5, 1, down % 7 == 6 ? 0xe4d8c4 : 0xfff8e8);
        box(c, -down * 2 / 5, down - 28, down * 2 / 5, 1, 0xf0a85a);
    }
}

static void wave(canvas *c, int frame)
{
    int half = 2 + frame, alpha = frame == 1 || frame == 2 ? 150 : 70;
    for (int x = -half; x <= half; x++)
        blend(c, x + frame, abs(x) > half / 2, 0xdff8ff, alpha);
}

static canvas *sprite(canvas *c, int index)
{
    c->origin_x = index * SPRITE_WIDTH + FOOT_X;
    c->origin_y = FOOT_Y;
    return c;
}

void make_props(const season *s)
{
    canvas c = new_canvas((WAVE + FRAMES) * SPRITE_WIDTH, SPRITE_HEIGHT);
    tree(sprite(&c, OAK), s->oak);
    tree(sprite(&c, CHERRY), s->cherry);
    pine(sprite(&c, PINE), s->pine);
    oval(sprite(&c, BUSH), 2, 1, 8, 2, SHADOW, 70);
    clump(&c, 3, -2, 4, s->oak, 0.4f, 0.6f);
    clump(&c, -2, -3, 4, s->oak, 0.55f, 0.6f);
    stones(sprite(&c, ROCK), s, SHADOW, 60);
    stones(sprite(&c, REEF), s, s->ground[FOAM], 210);
    skiff(sprite(&c, SKIFF), s);
    flowers(sprite(&c, FLOWERS), s);
    house(sprite(&c, COTTAGE), s, 14, 14, 0xd2603f);
    house(sprite(&c, INN), s, 18, 17, 0x4a74b0);
    lighthouse(sprite(&c, LIGHTHOUSE), s);
    for (int frame = 0; frame < FRAMES; frame++)
        wave(sprite(&c, WAVE + frame), frame);
    save_canvas(&c, s->name, "props.png");
}
