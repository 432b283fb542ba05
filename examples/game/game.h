/* Lantern Isles: what the game's files share. README.md is the tour. */
#ifndef GAME_H
#define GAME_H

#include "layout.h"

#include <SDL.h>
#include <resmgr/resmgr.h>

#ifdef __EMSCRIPTEN__
#define IN_BROWSER true
#else
#define IN_BROWSER false
#endif

enum { VIEW_WIDTH = 640, VIEW_HEIGHT = 360 };
enum { LAND_BUDGET = 5 << 20 }; /* bytes: a third of the world */
enum { MOST_PROPS = 128 /* in a land */, QUEUE_HISTORY = 128 /* frames */ };

typedef struct prop {
    prop_kind kind;
    int x, y;
} prop;

/* The data of the type "land". That of "texture" is an SDL_Texture. */
typedef struct land {
    SDL_Texture *ground;
    int side;             /* in cells: LAND_SIDE, or less for a stand-in */
    const uint8_t *cells; /* a material each */
    int prop_count;
    prop props[]; /* in pixels from the land's corner */
} land;

/* A square of the world. */
typedef struct plot {
    rm_handle coarse;   /* the stand-in, borrowed from the group */
    rm_handle detailed; /* our reference while the hero is close; else null */
    bool lit;           /* its lighthouse */
} plot;

typedef struct hero {
    float x, y;
    bool walking, sailing, facing_left;
} hero;

typedef struct audio {
    rm_sound_stream *music;
    SDL_AudioDeviceID music_device, effect_device;
    double seconds_streamed;
    rm_handle chime;
} audio;

typedef struct game {
    SDL_Window *window;
    SDL_Renderer *renderer;
    SDL_Texture *view; /* all is drawn here, and then scaled to the window */

    rm_manager *rm;
    rm_type image_type, texture_type, land_type;
    rm_group essentials; /* what the loading screen waits for, and what stays for the whole game */
    rm_handle font, props, figures;
    SDL_atomic_t slow_disk; /* read by the workers, */
    SDL_mutex *disk;        /* which then take turns on this */

    plot plots[ROWS][COLUMNS];
    hero hero;
    audio audio;
    int lit, season;
    float time; /* seconds */
    Uint64 frame_began_ms;
    bool started, loading, overlay_hidden, quit;

    char notice[100];
    float notice_until;
    size_t queue_history[QUEUE_HISTORY], frame;
} game;

/* types.c */
bool register_types(game *g);

/* world.c */
SDL_Point camera_of(const game *g);
void load_stand_ins(game *g);
void stream_world(game *g);
void release_world(game *g);
const land *land_at(game *g, int column, int row);
void move_hero(game *g, int east, int south, float seconds);

/* scene.c */
void draw_scene(game *g);

/* overlay.c */
void notify(game *g, const char *format, ...) RM_PRINTF(2, 3);
void draw_loading_screen(game *g, rm_progress progress);
void draw_overlay(game *g);

/* audio.c */
void start_audio(game *g);
void feed_music(game *g);
void play_chime(game *g);
void stop_audio(game *g);

/* NULL while there is nothing to show. SDL draws nothing for that. */
static inline SDL_Texture *texture_of(game *g, rm_handle handle)
{
    return (SDL_Texture *)rm_get(g->rm, handle);
}

#endif
