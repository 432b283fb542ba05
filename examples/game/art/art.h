/* The generator of the game's assets: what its files share. */
#ifndef ART_H
#define ART_H

#include "../layout.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Colours are 0xRRGGBB, and a ramp goes from dark to light. */
enum { TONES = 5 };
typedef uint32_t ramp[TONES];

typedef struct season {
    const char *name;
    uint32_t ground[MATERIALS];
    ramp oak, cherry, pine, stone;
    uint32_t petals[3];
    bool snow;
} season;

/* An image being drawn. Positions count from the origin, and what falls outside is dropped. */
typedef struct canvas {
    int width, height, origin_x, origin_y;
    uint8_t *rgba;
} canvas;

/* canvas.c. Files go to the current folder; what can't be made or written ends the program. */
void *allocate(size_t size);
void save_file(const char *folder, const char *name, const void *data, size_t size);
canvas new_canvas(int width, int height);
void save_canvas(canvas *c, const char *folder, const char *name); /* and frees it */
void blend(canvas *c, int x, int y, uint32_t colour, int alpha);
void dot(canvas *c, int x, int y, uint32_t colour);
void box(canvas *c, int x, int y, int width, int height, uint32_t colour);
void oval(canvas *c, int x, int y, int radius_x, int radius_y, uint32_t colour, int alpha);
uint32_t mix(uint32_t from, uint32_t to, float share);

/* noise.c. All give 0 to 1, and the same on every run. */
float chance(int x, int y, int seed);
float noise(float x, float y, int seed);
float clouds(float x, float y, int seed);
float dither(int x, int y);

void make_world(void);
void make_ground(const season *s);
void make_props(const season *s);
void make_hero(void);
void make_font(void);
void make_sounds(void);

#endif
