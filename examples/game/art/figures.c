/* Draws the keeper, her boat, the gulls and the font from pictures in text. */
#include "art.h"

#include <math.h>
#include <string.h>

#define LINES(picture) picture, (int)(sizeof picture / sizeof *picture)

/* clang-format off */
static const char *const keeper[] = {
    "    #####     ",
    "   #YYYYy#    ",
    "  #YYYYYYy#   ",
    " ##yyyyyyyy## ",
    "#YYYYYYYYYYyy#",
    " ##hhssssss## ",
    "  #hhss#ss#s  ",
    "  #hsss#ss#s  ",
    "  #hhpssssp#  ",
    "  ##WWWWWW#   ",
    " #RRRRWWRr#   ",
    " #RRRRWRRrs## ",
    " #sRRRRRRr#LL#",
    "  #RRRRRrr#LL#",
    "  #rrrrrrr### ",
};
static const char *const legs[FRAMES][3] = {
    {"   #bb#bb#", "   #bb#bb#", "   #######"},
    {"  #bb##bb#", "  #b#  #bb#", "  ##    ###"},
    {"   #bbbb#", "    #bb#", "    ####"},
    {"   #bb#bb#", "  #bb# #b#", "  ###  ###"},
};
static const char *const hull[] = {
    "##                            ###",
    "#T############################TT#",
    "#TTTTTTTTTTTTTTTTTTTTTTTTTTTTTT# ",
    " #WWWWWWWWWWWWWWWWWWWWWWWWWWWW#  ",
    " #tttttttttttttttttttttttttttt#  ",
    "  #tttttttttttttttttttttttttt#   ",
    "   ##hhhhhhhhhhhhhhhhhhhhhh##    ",
};
static const char *const gull[2][4] = {
    {"#WW     WW#", "  WWW WWW", "    WWW", "     y"},
    {"", "  WWWWWWW", " WW WWW WW", "#    y    #"},
};
static const char *const font[GLYPHS / 16][GLYPH_HEIGHT] = {{
    "        W    W W   W W    W   WW     WW     W      W   W                                      W ",
    "        W    W W   W W   WWWW WW  W W  W    W     W     W   W W W   W                         W ",
    "        W         WWWWW W W      W  W W          W       W   WWW    W                        W  ",
    "        W          W W   WWW    W    W           W       W  WWWWW WWWWW        WWW          W   ",
    "        W         WWWWW   W W  W    W W W        W       W   WWW    W                      W    ",
    "                   W W  WWWW  W  WW W  W          W     W   W W W   W     W               W     ",
    "        W          W W    W      WW  WW W          W   W                 W            W   W     ",
}, {
    " WWW    W    WWW  WWWW  W  W  WWWWW  WWW  WWWWW  WWW   WWW                 W         W     WWW  ",
    "W   W  WW   W   W     W W  W  W     W         W W   W W   W               W           W   W   W ",
    "W   W   W       W     W W  W  WWWW  WWWW      W W   W W   W   W     W    W    WWWWW    W      W ",
    "W   W   W     WW   WWW  WWWWW     W W   W    W   WWW  W   W             W               W   WW  ",
    "W   W   W    W        W    W      W W   W   W   W   W  WWWW              W    WWWWW    W    W   ",
    "W   W   W   W         W    W      W W   W   W   W   W     W   W     W     W           W         ",
    " WWW   WWW  WWWWW WWWW     W  WWWW   WWW    W    WWW   WWW         W       W         W      W   ",
}, {
    " WWW   WWW  WWWW   WWWW WWWW  WWWWW WWWWW  WWWW W   W  WWW    WWW W   W W     W   W W   W  WWW  ",
    "W   W W   W W   W W     W   W W     W     W     W   W   W       W W  W  W     WW WW WW  W W   W ",
    "W WWW W   W W   W W     W   W W     W     W     W   W   W       W W W   W     W W W W W W W   W ",
    "W W W WWWWW WWWW  W     W   W WWWW  WWWW  W  WW WWWWW   W       W WW    W     W   W W  WW W   W ",
    "W WWW W   W W   W W     W   W W     W     W   W W   W   W       W W W   W     W   W W   W W   W ",
    "W     W   W W   W W     W   W W     W     W   W W   W   W   W   W W  W  W     W   W W   W W   W ",
    " WWW  W   W WWWW   WWWW WWWW  WWWWW W      WWWW W   W  WWW   WWW  W   W WWWWW W   W W   W  WWW  ",
}, {
    "WWWW   WWW  WWWW   WWWW WWWWW W   W W   W W   W W   W W   W WWWWW  WWW  W      WWW    W         ",
    "W   W W   W W   W W       W   W   W W   W W   W W   W W   W     W  W    W        W   W W        ",
    "W   W W   W W   W W       W   W   W W   W W   W  W W  W   W    W   W     W       W  W   W       ",
    "WWWW  W   W WWWW   WWW    W   W   W W   W W   W   W    WWW    W    W      W      W              ",
    "W     W W W W   W     W   W   W   W  W W  W W W  W W    W    W     W       W     W              ",
    "W     W  W  W   W     W   W   W   W  W W  WW WW W   W   W   W      W        W    W              ",
    "W      WW W W   W WWWW    W    WWW    W   W   W W   W   W   WWWWW  WWW      W  WWW        WWWWW ",
}};
/* clang-format on */

static void stamp(canvas *c, int x, int y, const char *const *lines, int count)
{
    static const char letters[] = "#WYyRrsphbLTt";
    static const uint32_t colours[] = {0x2b2138, 0xffffff, 0xffd447, 0xe09a2e, 0xe8474f, 0xac2f4b, 0xffd5b0,
                                       0xf7a08c, 0x6b3a2e, 0x3d4a7a, 0xfff3a8, 0xd89c5c, 0xa5633c};
    for (int j = 0; j < count; j++)
        for (int i = 0; lines[j][i]; i++)
            if (lines[j][i] != ' ')
                dot(c, x + i, y + j, colours[strchr(letters, lines[j][i]) - letters]);
}

static void boat(canvas *c)
{
    oval(c, -1, 2, 18, 3, 0xeefcf5, 170);
    box(c, 2, -35, 1, 32, 0x42292e);
    box(c, -3, -35, 5, 2, 0xe8474f);
    for (int down = 0; down < 25; down++) {
        int width = 1 + (int)(14 * sinf(down / 14.0f));
        uint32_t cloth = down / 4 % 3 == 2 ? 0xe8474f : 0xfff8e8;
        box(c, 3, down - 33, width, 1, cloth);
        box(c, 3, down - 33, width / 4, 1, mix(cloth, 0x14204a, 0.2f));
    }
    stamp(c, -13, -17, LINES(keeper));
    stamp(c, -16, -5, LINES(hull));
}

void make_hero(void)
{
    canvas c = new_canvas(HERO_SPRITES * SPRITE_WIDTH, SPRITE_HEIGHT);
    c.origin_y = FOOT_Y;
    for (int i = 0; i < HERO_SPRITES; i++) {
        c.origin_x = i * SPRITE_WIDTH + FOOT_X;
        if (i < HERO_SAILING) {
            oval(&c, 0, 0, 6, 2, 0x14204a, 80);
            stamp(&c, -6, -2, LINES(legs[i]));
            stamp(&c, -6, -17 + i % 2, LINES(keeper));
        } else if (i == HERO_SAILING) {
            boat(&c);
        } else {
            oval(&c, 8, 0, 3, 1, 0x14204a, 45);
            stamp(&c, -5, -30, LINES(gull[i - GULL]));
        }
    }
    save_canvas(&c, "common", "hero.png");
}

void make_font(void)
{
    canvas c = new_canvas(GLYPHS * GLYPH_WIDTH, GLYPH_HEIGHT);
    for (int i = 0; i < GLYPHS / 16; i++)
        stamp(&c, i * 16 * GLYPH_WIDTH, 0, LINES(font[i]));
    save_canvas(&c, "common", "font.png");
}
