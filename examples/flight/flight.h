/* The flight: a window, a world of models, and a camera whose distance to each decides how much texture it wants. */
#ifndef FLIGHT_H
#define FLIGHT_H

#include "assets/assets.h"
#include "layout.h"

#include <SDL.h>

#define MOST_MODELS 256
#define MOST_WISHES 1024

typedef struct camera {
    float eye[3], right[3], up[3], forward[3];
} camera;

/* The finest level that any part wants of a texture in this frame. */
typedef struct wish {
    rm_handle texture;
    uint32_t level;
    int importance;
} wish;

typedef struct flight {
    SDL_Window *window;
    SDL_GLContext context;
    int width, height;
    unsigned vertex_array, buffer; /* for the sky and the overlay */

    assets assets;
    rm_handle model_shader, sky_shader, overlay_shader;
    rm_handle models[MOST_MODELS]; /* the tiles by rows, the balloons, and then guests */
    size_t model_count;

    camera camera;
    wish wishes[MOST_WISHES];
    size_t wish_count;
} flight;

/* ---- window.c. These return false with SDL's error set. ---- */

bool open_window(flight *f, int width, int height, Uint32 flags);
/* Does what a driver's reset does: destroys the context, with every object in it, and makes another. */
bool lose_context(flight *f);
void close_window(flight *f);

/* ---- world.c ---- */

/* Starts loading the world, from the manager's mounts. */
void acquire_world(flight *f);
/* Adds a model, which is scaled to fit and set beside the flight's path. */
void acquire_guest(flight *f, const char *name);
void release_world(flight *f);
void fly_to(flight *f, double seconds);
/* Tells the manager which level of each texture the camera wants. */
void wish_for_detail(flight *f);
void draw_world(flight *f);

/* ---- overlay.c ---- */

void draw_overlay(flight *f);

#endif
