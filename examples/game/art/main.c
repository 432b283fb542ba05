/* Writes all the game's assets into the current folder, whose subfolders the build has made. */
#include "art.h"

#include <stdio.h>

/* clang-format off */
static const season seasons[] = {
    {.name = "summer",
     .ground = {0x1b4f86, 0x1f659c, 0x2585b4, 0x33a9c4, 0x62d0cd, 0xeefcf5,  /* water */
                0xd9bd88, 0xf5e0a6, 0xdcb87e,                                /* sand and road */
                0x3f8552, 0x5aa652, 0x6fb857, 0x88c75c,                      /* grass */
                0x5d4a55, 0xa07c66, 0xc4e57c, 0x86c45a, 0x9fd364},           /* hills */
     .oak = {0x1c4440, 0x276745, 0x3a8c47, 0x64b34c, 0xa5d862},
     .cherry = {0x6e3560, 0xb55284, 0xe57ea0, 0xf8aebd, 0xffe0df},
     .pine = {0x14343c, 0x1b4f4a, 0x246e55, 0x38905e, 0x68b56e},
     .stone = {0x3c4058, 0x626882, 0x8b92a6, 0xb4bac6, 0xe0e3e4},
     .petals = {0xffffff, 0xffd94a, 0xf2667a}},
    {.name = "autumn",
     .ground = {0x23395e, 0x284b70, 0x2f6584, 0x428898, 0x6fb0a8, 0xf4eedb,
                0xc6a277, 0xe9cb96, 0xb5855c,
                0x7b6538, 0xa38e3e, 0xb9a247, 0xcdb553,
                0x523a45, 0x916654, 0xf0d680, 0xcda74a, 0xdfbd58},
     .oak = {0x54252e, 0x96382c, 0xcf5d2a, 0xee9035, 0xfbc65a},
     .cherry = {0x431c35, 0x7a2238, 0xb0303b, 0xda5244, 0xf58a5c},
     .pine = {0x1d2f33, 0x2a463c, 0x3d6144, 0x5c7f4a, 0x8ea258},
     .stone = {0x41384c, 0x6a6070, 0x958a92, 0xbdb2b0, 0xe4dbd0},
     .petals = {0xe8602c, 0xfbc65a, 0xb0303b}},
    {.name = "winter",
     .ground = {0x182c52, 0x1e3d68, 0x2a5783, 0x467ea5, 0x93c5dc, 0xffffff,
                0xa9bdd4, 0xd0dceb, 0xb0b4c8,
                0xa3b7dc, 0xd3e0f3, 0xe3ecf9, 0xf1f6fd,
                0x3b4262, 0x727b9c, 0xffffff, 0xe6eefb, 0xf6f9ff},
     .oak = {0x44557e, 0x7a92bd, 0xaec3e2, 0xdbe8f8, 0xffffff},
     .cherry = {0x544b80, 0x8e86bd, 0xbdb7e0, 0xe4e1f7, 0xffffff},
     .pine = {0x152a3e, 0x1e4552, 0x2f6568, 0xc5d9ee, 0xffffff},
     .stone = {0x353c5a, 0x596385, 0x8590ae, 0xdbe8f8, 0xffffff},
     .petals = {0xffffff, 0xb8d4f2, 0xd8404f},
     .snow = true},
};
/* clang-format on */

static void make_moviepack(const season *s)
{
    char text[512];
    int length = snprintf(text, sizeof text,
                          "<Resource author=\"seasons\" category=\"\" name=\"%s\" version=\"1\" type=\"moviepack\">\n"
                          "  <Moviepack>\n"
                          "    <Prefer virtual=\"ground\" type=\"image\"><File src=\"%s/ground.png\"/></Prefer>\n"
                          "    <Prefer virtual=\"props\" type=\"texture\"><File src=\"%s/props.png\"/></Prefer>\n"
                          "  </Moviepack>\n"
                          "</Resource>\n",
                          s->name, s->name, s->name);
    char name[64];
    snprintf(name, sizeof name, "%s-1.moviepack.xml", s->name);
    save_file("seasons", name, text, (size_t)length);
}

int main(void)
{
    for (size_t i = 0; i < sizeof seasons / sizeof *seasons; i++) {
        make_ground(&seasons[i]);
        make_props(&seasons[i]);
        if (i > 0) /* summer is the default */
            make_moviepack(&seasons[i]);
    }
    make_world();
    make_hero();
    make_font();
    make_sounds();
    return 0;
}
