/* Draws the world. It asks for each texture afresh every frame, so reloads and lost devices need no code here. */
#include "game.h"

#include <math.h>

/* The lands in view, and those whose props can lean into it. */
enum { SCENE_COLUMNS = VIEW_WIDTH / LAND_SIDE + 3, SCENE_ROWS = VIEW_HEIGHT / LAND_SIDE + 3 };
enum { LAMP_HEIGHT = 50, GULLS = 40 };

typedef struct sprite {
    SDL_Texture *sheet;
    int index, x, y; /* of its foot, in the view */
    bool flipped, shining;
} sprite;

typedef struct scene {
    SDL_Point camera;
    sprite sprites[SCENE_COLUMNS * SCENE_ROWS * MOST_PROPS + 1];
    size_t count;
} scene;

static void draw_sprite(game *g, sprite s)
{
    SDL_Rect from = {s.index * SPRITE_WIDTH, 0, SPRITE_WIDTH, SPRITE_HEIGHT};
    SDL_Rect to = {s.x - FOOT_X, s.y - FOOT_Y, SPRITE_WIDTH, SPRITE_HEIGHT};
    SDL_RenderCopyEx(g->renderer, s.sheet, &from, &to, 0, NULL, s.flipped ? SDL_FLIP_HORIZONTAL : SDL_FLIP_NONE);
}

/* A wedge of light that fades away from the lamp. */
static void draw_ray(game *g, SDL_FPoint lamp, float angle, float spread, float length, Uint8 alpha)
{
    SDL_Vertex corners[3] = {{lamp, {255, 240, 160, alpha}}};
    for (int i = 1; i < 3; i++) {
        float edge = i == 1 ? angle - spread : angle + spread;
        corners[i] = (SDL_Vertex){{lamp.x + length * cosf(edge), lamp.y + length * sinf(edge)}, {255, 240, 160, 0}};
    }
    SDL_RenderGeometry(g->renderer, NULL, corners, 3, NULL, 0);
}

static void draw_light(game *g, sprite lighthouse)
{
    const float half_turn = 3.14159265f;
    SDL_FPoint lamp = {lighthouse.x + 0.5f, lighthouse.y - LAMP_HEIGHT};
    for (int i = 0; i < 2; i++)
        draw_ray(g, lamp, g->time * 0.6f + i * half_turn, 0.15f, 190, 210);
    for (int i = 0; i < 12; i++)
        draw_ray(g, lamp, i * half_turn / 6, half_turn / 12, 20, 255);
}

/* Draws a land's ground, and adds its props to the scene. */
static void add_land(game *g, scene *s, int column, int row)
{
    SDL_Rect to = {column * LAND_SIDE - s->camera.x, row * LAND_SIDE - s->camera.y, LAND_SIDE, LAND_SIDE};
    const land *l = land_at(g, column, row);
    if (!l)
        return;
    SDL_RenderCopy(g->renderer, l->ground, NULL, &to);
    for (const prop *p = l->props; p < l->props + l->prop_count; p++) {
        int frame = p->kind == WAVE ? (int)(g->time * 4 + p->x + p->y) % (FRAMES + 2) : 0;
        if (frame < FRAMES)
            s->sprites[s->count++] = (sprite){texture_of(g, g->props), (int)p->kind + frame, to.x + p->x, to.y + p->y,
                                              .shining = p->kind == LIGHTHOUSE && g->plots[row][column].lit};
    }
}

static void add_hero(game *g, scene *s)
{
    const hero *h = &g->hero;
    int index = h->sailing ? HERO_SAILING : HERO_WALKING + (h->walking ? (int)(g->time * 10) % FRAMES : 0);
    int bob = h->sailing ? (int)(g->time * 2) % 2 : 0;
    s->sprites[s->count++] = (sprite){texture_of(g, g->figures), index, (int)h->x - s->camera.x,
                                      (int)h->y - s->camera.y + bob, .flipped = h->facing_left};
}

static void draw_gulls(game *g, SDL_Point camera)
{
    for (int i = 0; i < GULLS; i++) {
        int x = (i * 797 + (int)(g->time * (14 + i % 9))) % WORLD_WIDTH;
        int y = i * WORLD_HEIGHT / GULLS + (int)(9 * sinf(g->time / 2 + i));
        int wings = (int)(g->time * 3 + i) % 2;
        draw_sprite(g, (sprite){texture_of(g, g->figures), GULL + wings, x - camera.x, y - camera.y});
    }
}

static int back_to_front(const void *left, const void *right)
{
    const sprite *a = left, *b = right;
    return a->y != b->y ? a->y - b->y : a->x - b->x;
}

void draw_scene(game *g)
{
    scene s;
    s.count = 0;
    s.camera = camera_of(g);
    for (int j = 0; j < SCENE_ROWS; j++)
        for (int i = 0; i < SCENE_COLUMNS; i++)
            add_land(g, &s, (s.camera.x - FOOT_X) / LAND_SIDE + i, (s.camera.y - FOOT_X) / LAND_SIDE + j);
    add_hero(g, &s);

    SDL_qsort(s.sprites, s.count, sizeof *s.sprites, back_to_front);
    for (size_t i = 0; i < s.count; i++)
        draw_sprite(g, s.sprites[i]);
    for (size_t i = 0; i < s.count; i++)
        if (s.sprites[i].shining)
            draw_light(g, s.sprites[i]);
    draw_gulls(g, s.camera);
}
