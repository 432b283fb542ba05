/* How the asset files are laid out: what the game and the generator in art/ agree on. */
#ifndef LAYOUT_H
#define LAYOUT_H

/* The world is a grid of lands. Each has two files, with a byte for each cell, row by row: near/X_Y.land has a cell
 * for each pixel, and its stand-in far/X_Y.land a few coarse ones. */
enum { COLUMNS = 16, ROWS = 12, LAND_SIDE = 128, FAR_SIDE = 16 };
enum { WORLD_WIDTH = COLUMNS * LAND_SIDE, WORLD_HEIGHT = ROWS * LAND_SIDE };
enum { START_X = 1075, START_Y = 838, LIGHTHOUSES = 7 };

/* A cell is a material, or MATERIALS plus the prop that stands there. ground.png is a row with a tile for each. */
enum { TILE_SIDE = 32 };
typedef enum material {
    ABYSS,
    DEEP_SEA,
    SEA,
    SHALLOWS,
    LAGOON,
    FOAM,
    WET_SAND, /* dry land starts here */
    SAND,
    ROAD,
    SHADE,
    DARK_GRASS,
    GRASS,
    LIGHT_GRASS,
    CLIFF_FOOT, /* and what can't be walked on, here */
    CLIFF,
    RIM,
    UPLAND,
    LIGHT_UPLAND,
    MATERIALS
} material;

/* props.png and hero.png are rows of sprites, each with its foot at the same place. */
enum { SPRITE_WIDTH = 48, SPRITE_HEIGHT = 72, FOOT_X = 24, FOOT_Y = 64, FRAMES = 4 };
typedef enum prop_kind {
    OAK,
    CHERRY,
    PINE,
    BUSH,
    ROCK,
    FLOWERS,
    COTTAGE,
    INN,
    LIGHTHOUSE,
    REEF,
    SKIFF,
    WAVE, /* the first of FRAMES */
    PROP_KINDS
} prop_kind;
enum { HERO_WALKING = 0, HERO_SAILING = FRAMES, GULL = HERO_SAILING + 1, HERO_SPRITES = GULL + 2 };

/* font.png is a row of the characters from ' ' to '_'. */
enum { GLYPH_WIDTH = 6, GLYPH_HEIGHT = 7, GLYPHS = 64 };

#endif
