/* The loading screen, and the overlay that shows what the manager is doing. */
#include "game.h"

#include <stdarg.h>
#include <stdio.h>

enum { NIGHT = 0x111a33, TRACK = 0x2b3a5e, DIM = 0x93a5cc, WHITE = 0xf4f6ff };
enum { GREEN = 0x7fe08a, BLUE = 0x62b4ff, GOLD = 0xffd447, RED = 0xff6b7a };
enum { MAP_SCALE = 8 /* pixels a land */, PANEL_WIDTH = COLUMNS * MAP_SCALE, PANEL_X = VIEW_WIDTH - PANEL_WIDTH - 12 };
enum { LINE = GLYPH_HEIGHT + 4, NOTICE_SECONDS = 4 };

static void fill(game *g, SDL_Rect area, uint32_t colour, Uint8 alpha)
{
    SDL_SetRenderDrawColor(g->renderer, colour >> 16, colour >> 8 & 255, colour & 255, alpha);
    SDL_RenderFillRect(g->renderer, &area);
}

static void panel(game *g, int x, int y, int width, int height)
{
    fill(g, (SDL_Rect){x - 5, y - 6, width + 10, 1}, NIGHT, 255);
    fill(g, (SDL_Rect){x - 6, y - 5, width + 12, height + 10}, NIGHT, 255);
    fill(g, (SDL_Rect){x - 5, y + height + 5, width + 10, 1}, NIGHT, 255);
}

static int width_of(const char *text)
{
    return (int)SDL_strlen(text) * GLYPH_WIDTH;
}

/* Returns where the text ends. */
static int print(game *g, int x, int y, int scale, uint32_t colour, const char *text)
{
    SDL_Texture *font = texture_of(g, g->font);
    SDL_SetTextureColorMod(font, colour >> 16, colour >> 8 & 255, colour & 255);
    for (; *text; text++, x += GLYPH_WIDTH * scale) {
        SDL_Rect from = {(SDL_toupper((unsigned char)*text) - ' ') * GLYPH_WIDTH, 0, GLYPH_WIDTH, GLYPH_HEIGHT};
        SDL_RenderCopy(g->renderer, font, &from, &(SDL_Rect){x, y, GLYPH_WIDTH * scale, GLYPH_HEIGHT * scale});
    }
    return x;
}

static void print_centred(game *g, int y, int scale, uint32_t colour, const char *text)
{
    print(g, (VIEW_WIDTH - width_of(text) * scale) / 2, y, scale, colour, text);
}

void notify(game *g, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    puts(text);
    fflush(stdout);
    SDL_strlcpy(g->notice, text, sizeof g->notice);
    g->notice_until = g->time + NOTICE_SECONDS;
}

/* The stand-ins make the map, so on the loading screen it fills in as they arrive. */
static void draw_map(game *g, int x, int y, int scale)
{
    fill(g, (SDL_Rect){x, y, COLUMNS * scale, ROWS * scale}, TRACK, 255);
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            const land *l = rm_get(g->rm, g->plots[row][column].coarse);
            SDL_Rect to = {x + column * scale, y + row * scale, scale, scale};
            if (l)
                SDL_RenderCopy(g->renderer, l->ground, NULL, &to);
        }
    }
}

static void draw_marker(game *g, int x, int y, uint32_t colour)
{
    fill(g, (SDL_Rect){x - 2, y - 2, 5, 5}, NIGHT, 255);
    fill(g, (SDL_Rect){x - 1, y - 1, 3, 3}, colour, 255);
}

static void draw_markers(game *g, int x, int y, int scale)
{
    for (int i = 0; i < COLUMNS * ROWS; i++) {
        const plot *p = &g->plots[i / COLUMNS][i % COLUMNS];
        const land *l = rm_get(g->rm, p->coarse);
        if (l && l->prop_count > 0) /* a stand-in's only prop is its lighthouse */
            draw_marker(g, x + (i % COLUMNS * LAND_SIDE + l->props->x) * scale / LAND_SIDE,
                        y + (i / COLUMNS * LAND_SIDE + l->props->y) * scale / LAND_SIDE, p->lit ? GOLD : RED);
    }
    draw_marker(g, x + (int)g->hero.x * scale / LAND_SIDE, y + (int)g->hero.y * scale / LAND_SIDE, WHITE);
}

void draw_loading_screen(game *g, rm_progress progress)
{
    enum { WIDTH = COLUMNS * FAR_SIDE, LEFT = (VIEW_WIDTH - WIDTH) / 2 };
    fill(g, (SDL_Rect){0, 0, VIEW_WIDTH, VIEW_HEIGHT}, NIGHT, 255);
    print_centred(g, 29, 3, TRACK, "Lantern Isles");
    print_centred(g, 26, 3, GOLD, "Lantern Isles");
    print_centred(g, 60, 1, DIM, "Seven lighthouses have gone dark. Light them all.");
    draw_map(g, LEFT, 82, FAR_SIDE);
    draw_markers(g, LEFT, 82, FAR_SIDE);
    fill(g, (SDL_Rect){LEFT, 284, WIDTH, 5}, TRACK, 255);
    fill(g, (SDL_Rect){LEFT, 284, (int)(WIDTH * progress.fraction), 5}, GOLD, 255);

    char text[64];
    snprintf(text, sizeof text, "%zu of %zu resources", progress.ready, progress.total);
    print_centred(g, 298, 1, progress.failed > 0 ? RED : DIM, text);
    if (!g->loading)
        print_centred(g, 324, 1, WHITE, "Press space to set out");
}

/* What the manager has of the detailed lands. */
typedef struct census {
    uint32_t colours[ROWS][COLUMNS]; /* 0 where there is only the stand-in */
    size_t held, cached, cached_bytes;
} census;

static bool count_land(const rm_resource_info *info, void *user)
{
    census *c = user;
    unsigned column, row;
    if (sscanf(info->name, "near/%u_%u", &column, &row) != 2 || column >= COLUMNS || row >= ROWS)
        return true;
    c->colours[row][column] = info->cached                 ? BLUE
                              : info->status == RM_OK      ? GREEN
                              : info->status == RM_PENDING ? GOLD
                                                           : RED;
    c->held += c->colours[row][column] == GREEN;
    c->cached += info->cached;
    c->cached_bytes += info->cached ? info->bytes : 0;
    return true;
}

static void draw_census(game *g, const census *c, int y)
{
    draw_map(g, PANEL_X, y, MAP_SCALE);
    for (int i = 0; i < COLUMNS * ROWS; i++) {
        uint32_t colour = c->colours[i / COLUMNS][i % COLUMNS];
        SDL_Rect square = {PANEL_X + i % COLUMNS * MAP_SCALE, y + i / COLUMNS * MAP_SCALE, MAP_SCALE, MAP_SCALE};
        fill(g, square, NIGHT, colour ? 60 : 140);
        if (colour)
            fill(g, (SDL_Rect){square.x, square.y, MAP_SCALE - 1, MAP_SCALE - 1}, colour, 140);
    }
    draw_markers(g, PANEL_X, y, MAP_SCALE);
}

/* A line of the panel, which moves y on to the next. */
RM_PRINTF(5, 6) static void figure(game *g, int *y, uint32_t colour, const char *label, const char *format, ...)
{
    char value[32];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    print(g, PANEL_X, *y, 1, colour, label);
    print(g, PANEL_X + PANEL_WIDTH + 1 - width_of(value), *y, 1, WHITE, value);
    *y += LINE;
}

static int share_of_budget(size_t bytes)
{
    return (int)(SDL_min(bytes, LAND_BUDGET) * PANEL_WIDTH / LAND_BUDGET);
}

static void draw_queue(game *g, int y, int height, size_t pending)
{
    g->queue_history[g->frame++ % QUEUE_HISTORY] = pending;
    fill(g, (SDL_Rect){PANEL_X, y, PANEL_WIDTH, height}, TRACK, 255);
    for (int i = 0; i < QUEUE_HISTORY; i++) {
        int bar = (int)SDL_min(1 + g->queue_history[(g->frame + i) % QUEUE_HISTORY], (size_t)height);
        fill(g, (SDL_Rect){PANEL_X + i * PANEL_WIDTH / QUEUE_HISTORY, y + height - bar, 1, bar}, GOLD, 255);
    }
}

static void draw_figures(game *g)
{
    census c = {0};
    rm_inspect(g->rm, g->land_type, count_land, &c);
    rm_stats lands = rm_get_stats(g->rm, g->land_type), all = rm_get_stats(g->rm, RM_ANY_TYPE);

    int y = 12;
    panel(g, PANEL_X, y, PANEL_WIDTH, 220);
    draw_census(g, &c, y);
    y += ROWS * MAP_SCALE + 6;
    figure(g, &y, DIM, "Memory", "%.1f/%d MB", lands.bytes / 1048576.0, LAND_BUDGET >> 20);
    fill(g, (SDL_Rect){PANEL_X, y - 1, PANEL_WIDTH, 5}, TRACK, 255);
    fill(g, (SDL_Rect){PANEL_X, y - 1, share_of_budget(lands.bytes), 5}, BLUE, 255);
    fill(g, (SDL_Rect){PANEL_X, y - 1, share_of_budget(lands.bytes - c.cached_bytes), 5}, GREEN, 255);
    y += 9;
    figure(g, &y, GREEN, "Held", "%zu", c.held);
    figure(g, &y, BLUE, "Cached", "%zu", c.cached);
    figure(g, &y, GOLD, "Queued", "%zu", all.pending);
    draw_queue(g, y - 1, 16, all.pending);
    y += 21;
    figure(g, &y, DIM, "Loads", "%llu", (unsigned long long)all.loads);
    figure(g, &y, DIM, "Reloads", "%llu", (unsigned long long)all.reloads);
    figure(g, &y, DIM, "Evictions", "%llu", (unsigned long long)all.evictions);
    figure(g, &y, DIM, "Music", "%.1f s", g->audio.seconds_streamed);
}

static void draw_keys(game *g)
{
    static const char *const keys[][2] = {{"Arrows", " move   "}, {"M", " moviepack   "}, {"L", " lose device   "},
                                          {"S", " slow disk   "}, {"Tab", " overlay   "}, {"Esc", " quit"}};
    fill(g, (SDL_Rect){0, VIEW_HEIGHT - 15, VIEW_WIDTH, 15}, NIGHT, 255);
    int x = 80;
    for (size_t i = 0; i < SDL_arraysize(keys) - IN_BROWSER; i++) { /* a page doesn't quit */
        x = print(g, x, VIEW_HEIGHT - 11, 1, GOLD, keys[i][0]);
        x = print(g, x, VIEW_HEIGHT - 11, 1, DIM, keys[i][1]);
    }
}

void draw_overlay(game *g)
{
    panel(g, 12, 12, width_of("Lights") + 3 + LIGHTHOUSES * 8, GLYPH_HEIGHT);
    int x = print(g, 12, 12, 1, WHITE, "Lights") + 6;
    for (int i = 0; i < LIGHTHOUSES; i++)
        fill(g, (SDL_Rect){x + i * 8, 12, 5, GLYPH_HEIGHT}, i < g->lit ? GOLD : TRACK, 255);
    if (g->time < g->notice_until) {
        panel(g, 12, VIEW_HEIGHT - 34, width_of(g->notice), GLYPH_HEIGHT);
        print(g, 12, VIEW_HEIGHT - 34, 1, WHITE, g->notice);
    }
    if (!g->overlay_hidden) {
        draw_figures(g);
        draw_keys(g);
    }
}
