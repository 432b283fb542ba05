/* Streams the world in around the hero, and moves her through it. */
#include "game.h"

#include <math.h>

/* How far from the middle of the view a land's middle may be for it to be held: what is in view, and a margin. */
enum { REACH_X = VIEW_WIDTH / 2 + LAND_SIDE, REACH_Y = VIEW_HEIGHT / 2 + LAND_SIDE };
enum { WALKING_SPEED = 90, SAILING_SPEED = 170, LIGHTING_DISTANCE = 30 };

/* The view's top left corner. It follows the hero, but stops at the edges of the world. */
SDL_Point camera_of(const game *g)
{
    return (SDL_Point){SDL_clamp((int)g->hero.x - VIEW_WIDTH / 2, 0, WORLD_WIDTH - VIEW_WIDTH),
                       SDL_clamp((int)g->hero.y - VIEW_HEIGHT / 2, 0, WORLD_HEIGHT - VIEW_HEIGHT)};
}

void load_stand_ins(game *g)
{
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            char name[32];
            SDL_snprintf(name, sizeof name, "far/%d_%d.land", column, row);
            g->plots[row][column].coarse = rm_group_load(g->rm, g->essentials, g->land_type, name);
        }
    }
}

/* All of streaming: hold what is close, nearest first, and let go of the rest. The library cancels a load that is no
 * longer wanted, keeps a released land in case the hero turns back, and evicts the oldest when over budget. */
static void stream_plot(game *g, int column, int row)
{
    plot *p = &g->plots[row][column];
    SDL_Point camera = camera_of(g);
    float east = (column + 0.5f) * LAND_SIDE - camera.x - VIEW_WIDTH / 2.0f;
    float south = (row + 0.5f) * LAND_SIDE - camera.y - VIEW_HEIGHT / 2.0f;
    int priority = -(int)hypotf(east, south);

    if (fabsf(east) > REACH_X || fabsf(south) > REACH_Y) {
        rm_release(g->rm, p->detailed);
        p->detailed = (rm_handle){0};
    } else if (rm_handle_is_null(p->detailed)) {
        char name[32];
        SDL_snprintf(name, sizeof name, "near/%d_%d.land", column, row);
        rm_request request = {
            .type = g->land_type, .name = name, .async = true, .priority = priority, .placeholder = p->coarse};
        p->detailed = rm_acquire_ex(g->rm, &request);
    } else if (rm_status(g->rm, p->detailed) == RM_PENDING) {
        rm_set_priority(g->rm, p->detailed, priority);
    }
}

void stream_world(game *g)
{
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            stream_plot(g, column, row);
}

void release_world(game *g)
{
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            rm_release(g->rm, g->plots[row][column].detailed);
}

/* The best that there is now, or NULL. A land that is still loading gives its stand-in by itself. */
const land *land_at(game *g, int column, int row)
{
    if (column < 0 || row < 0 || column >= COLUMNS || row >= ROWS)
        return NULL;
    const plot *p = &g->plots[row][column];
    const land *detailed = rm_get(g->rm, p->detailed);
    return detailed ? detailed : rm_get(g->rm, p->coarse);
}

static material material_at(game *g, float x, float y)
{
    const land *l = land_at(g, (int)x / LAND_SIDE, (int)y / LAND_SIDE);
    if (!l)
        return ABYSS;
    int step = LAND_SIDE / l->side;
    return l->cells[(int)y % LAND_SIDE / step * l->side + (int)x % LAND_SIDE / step];
}

/* The plot of a prop of this kind whose foot is close to a place, or NULL. */
static plot *find_prop(game *g, prop_kind kind, float x, float y, float reach_x, float reach_y)
{
    for (int i = 0; i < 9; i++) {
        int column = (int)x / LAND_SIDE + i % 3 - 1, row = (int)y / LAND_SIDE + i / 3 - 1;
        const land *l = land_at(g, column, row);
        for (int j = 0; l && j < l->prop_count; j++) {
            const prop *p = &l->props[j];
            if (p->kind == kind && fabsf(column * LAND_SIDE + p->x - x) < reach_x &&
                fabsf(row * LAND_SIDE + p->y - y) < reach_y)
                return &g->plots[row][column];
        }
    }
    return NULL;
}

static bool is_blocked(game *g, float x, float y)
{
    return material_at(g, x, y) >= CLIFF_FOOT || find_prop(g, COTTAGE, x, y + 6, 18, 8) ||
           find_prop(g, INN, x, y + 6, 22, 8) || find_prop(g, LIGHTHOUSE, x, y + 2, 14, 6);
}

static void step_to(game *g, float x, float y)
{
    /* A wall can appear around her when a stand-in gives way, and she must be able to leave it. */
    if (!is_blocked(g, x, y) || is_blocked(g, g->hero.x, g->hero.y)) {
        g->hero.x = SDL_clamp(x, 0, WORLD_WIDTH - 1);
        g->hero.y = SDL_clamp(y, 0, WORLD_HEIGHT - 1);
    }
}

static void light_if_close(game *g)
{
    plot *p = find_prop(g, LIGHTHOUSE, g->hero.x, g->hero.y, LIGHTING_DISTANCE, LIGHTING_DISTANCE);
    if (!p || p->lit)
        return;
    p->lit = true;
    play_chime(g);
    if (++g->lit < LIGHTHOUSES)
        notify(g, "Lit! %d to go", LIGHTHOUSES - g->lit);
    else
        notify(g, "Every light is burning, and the ships can come home");
}

void move_hero(game *g, int east, int south, float seconds)
{
    hero *h = &g->hero;
    h->sailing = material_at(g, h->x, h->y) < WET_SAND;
    h->walking = east != 0 || south != 0;
    if (!h->walking)
        return;
    if (east != 0)
        h->facing_left = east < 0;
    float stride = seconds * (h->sailing ? SAILING_SPEED : WALKING_SPEED) / hypotf(east, south);
    step_to(g, h->x + east * stride, h->y); /* one axis at a time, to slide along cliffs */
    step_to(g, h->x, h->y + south * stride);
    light_if_close(g);
}
