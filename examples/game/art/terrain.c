/* Shapes the islands, plants and builds on them, and cuts the world into lands. */
#include "art.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { CLIFF_HEIGHT = 13, PLANT_SPACING = 13, HOUSES = 3 /* an island */ };

typedef struct island {
    float x, y, radius;
} island;

static const island islands[LIGHTHOUSES] = {{1000, 760, 235}, {430, 330, 250},  {1090, 250, 190}, {1660, 420, 240},
                                            {350, 950, 210},  {930, 1270, 230}, {1600, 1090, 260}};

typedef struct terrain {
    float height[WORLD_HEIGHT][WORLD_WIDTH]; /* the coast is at 0 */
    uint8_t terrace[WORLD_HEIGHT][WORLD_WIDTH];
    uint8_t cells[WORLD_HEIGHT][WORLD_WIDTH];
    int buildings[LIGHTHOUSES * (HOUSES + 2)][2], building_count;
} terrain;

/* 1 at the middle of the nearest island, and 0 at its radius. */
static float dome(float x, float y)
{
    float nearest = 9;
    for (const island *i = islands; i < islands + LIGHTHOUSES; i++) {
        float u = (x - i->x) / i->radius, v = 1.4f * (y - i->y) / i->radius;
        nearest = u * u + v * v < nearest ? u * u + v * v : nearest;
    }
    return 1 - sqrtf(nearest);
}

static void raise_land(terrain *t, int x, int y)
{
    float height = dome(x, y) + 0.6f * (clouds(x / 120.0f, y / 95.0f, 1) - 0.5f);
    t->height[y][x] = height;
    if (height > 0.13f) { /* the hills lie to the north-west, and leave room for a village */
        float hill = dome(x + 48, y + 52) + 0.45f * (clouds(x / 70.0f, y / 50.0f, 5) - 0.5f);
        t->terrace[y][x] = (uint8_t)((hill > 0.52f) + (hill > 0.74f && height > 0.24f));
    }
}

static material water_at(int x, int y, float height)
{
    if (height > -0.011f || (fabsf(height + 0.042f) < 0.003f && noise(x / 14.0f, y / 14.0f, 9) > 0.45f))
        return FOAM;
    float depth = -height * (1 + 0.14f * (dither(x, y) - 0.5f));
    return depth < 0.075f ? LAGOON : depth < 0.18f ? SHALLOWS : depth < 0.36f ? SEA : depth < 0.7f ? DEEP_SEA : ABYSS;
}

/* Hills are seen from the south, so a cliff hangs below each edge, and its shadow falls to the east. */
static material land_at(const terrain *t, int x, int y)
{
    int terrace = t->terrace[y][x];
    if (t->terrace[y + 2][x] < terrace || t->terrace[y][x - 1] < terrace)
        return RIM;
    for (int up = 1; up <= CLIFF_HEIGHT; up++)
        if (t->terrace[y - up][x] > terrace)
            return up == 1 || up > CLIFF_HEIGHT - 2 || t->terrace[y - up][x + 2] <= terrace ? CLIFF_FOOT : CLIFF;
    if (t->terrace[y + 1][x] > terrace || t->terrace[y][x + 1] > terrace || t->terrace[y][x - 1] > terrace)
        return CLIFF_FOOT;

    float height = t->height[y][x] + 0.008f * (chance(x / 2, y, 3) - 0.5f);
    if (height < 0.11f)
        return t->height[y][x] < 0.022f ? WET_SAND : SAND;
    if (height < 0.119f || t->terrace[y - CLIFF_HEIGHT - 3][x - 3] > terrace || t->terrace[y - 3][x - 4] > terrace)
        return SHADE;
    float lush = clouds(x / 46.0f, y / 32.0f, 11) + 0.07f * (dither(x, y) - 0.5f);
    if (terrace > 0)
        return lush > 0.5f ? LIGHT_UPLAND : UPLAND;
    if (fabsf(height - 0.25f) < 0.026f && dome(x, y - 20) > dome(x, y) - 0.03f) /* around the southern side */
        return ROAD;
    return lush < 0.4f ? DARK_GRASS : lush < 0.58f ? GRASS : LIGHT_GRASS;
}

/* Goes out from an island's middle until the land has fallen to a height, and builds there, on a far cell's corner. */
static void build(terrain *t, const island *from, float angle, float height, prop_kind kind)
{
    int x = (int)from->x, y = (int)from->y, step = LAND_SIDE / FAR_SIDE;
    for (int distance = 0; t->height[y][x] > height; distance++) {
        x = (int)(from->x + distance * cosf(angle)) / step * step;
        y = (int)(from->y + distance * sinf(angle)) / step * step;
    }
    if (kind != LIGHTHOUSE && t->cells[y][x] >= CLIFF_FOOT)
        return;
    t->cells[y][x] = (uint8_t)(MATERIALS + kind);
    t->buildings[t->building_count][0] = x;
    t->buildings[t->building_count++][1] = y;
}

static bool hides_a_building(const terrain *t, int x, int y)
{
    for (int i = 0; i < t->building_count; i++)
        if (abs(x - t->buildings[i][0]) < 30 && abs(y - t->buildings[i][1] - 10) < 32)
            return true;
    return false;
}

/* What grows or floats at a place; PROP_KINDS for nothing. */
static prop_kind prop_at(const terrain *t, int x, int y)
{
    material ground = t->cells[y][x];
    float luck = chance(x, y, 20), forest = noise(x / 75.0f, y / 60.0f, 21);
    if (ground <= SEA)
        return luck < 0.11f ? WAVE : PROP_KINDS;
    if (ground <= SAND)
        return luck > 0.022f ? PROP_KINDS : ground <= LAGOON ? REEF : ground == SAND ? ROCK : PROP_KINDS;
    if (ground < DARK_GRASS || (ground > LIGHT_GRASS && ground < UPLAND))
        return PROP_KINDS;
    if (hides_a_building(t, x, y))
        return luck < 0.15f ? FLOWERS : PROP_KINDS;
    if (ground >= UPLAND && luck < (forest > 0.45f ? 0.55f : 0.1f))
        return PINE;
    if (ground < UPLAND && luck < (forest > 0.55f ? 0.45f : 0.05f))
        return chance(x, y, 22) < 0.27f ? CHERRY : OAK;
    return luck > 0.97f ? ROCK : luck > 0.91f ? BUSH : luck > 0.85f ? FLOWERS : PROP_KINDS;
}

static void plant(terrain *t)
{
    for (int row = 0; row < WORLD_HEIGHT - PLANT_SPACING; row += PLANT_SPACING) {
        for (int column = 0; column < WORLD_WIDTH - PLANT_SPACING; column += PLANT_SPACING) {
            int x = column + (int)(chance(column, row, 23) * 10), y = row + (int)(chance(column, row, 24) * 10);
            prop_kind kind = prop_at(t, x, y);
            if (kind != PROP_KINDS)
                t->cells[y][x] = (uint8_t)(MATERIALS + kind);
        }
    }
}

static void save_land(const terrain *t, int column, int row, const char *folder, int side)
{
    uint8_t cells[LAND_SIDE * LAND_SIDE];
    int step = LAND_SIDE / side;
    for (int i = 0; i < side * side; i++) {
        const uint8_t *cell = &t->cells[row * LAND_SIDE + i / side * step][column * LAND_SIDE + i % side * step];
        bool too_small_to_see = step > 1 && *cell >= MATERIALS && *cell != MATERIALS + LIGHTHOUSE;
        cells[i] = cell[too_small_to_see];
    }
    char name[32];
    snprintf(name, sizeof name, "%d_%d.land", column, row);
    save_file(folder, name, cells, (size_t)side * side);
}

void make_world(void)
{
    terrain *t = allocate(sizeof *t);
    for (int y = 0; y < WORLD_HEIGHT; y++)
        for (int x = 0; x < WORLD_WIDTH; x++)
            raise_land(t, x, y);
    for (int y = 0; y < WORLD_HEIGHT; y++)
        for (int x = 0; x < WORLD_WIDTH; x++)
            t->cells[y][x] = (uint8_t)(t->height[y][x] < 0 ? water_at(x, y, t->height[y][x]) : land_at(t, x, y));
    for (const island *i = islands; i < islands + LIGHTHOUSES; i++) {
        build(t, i, 0.1f, 0.18f, LIGHTHOUSE);
        build(t, i, 1.15f, -0.14f, SKIFF);
        for (int house = 0; house < HOUSES; house++)
            build(t, i, 0.55f + 0.6f * house, 0.36f, house == 1 ? INN : COTTAGE);
    }
    plant(t);
    for (int i = 0; i < COLUMNS * ROWS; i++) {
        save_land(t, i % COLUMNS, i / COLUMNS, "near", LAND_SIDE);
        save_land(t, i % COLUMNS, i / COLUMNS, "far", FAR_SIDE);
    }
    free(t);
}
