/* Lantern Isles: starting up, the keys, and the frame. Usage: lantern_isles [ASSET_FOLDER] */
#include "game.h"

#include <stdio.h>

#ifdef __EMSCRIPTEN__
#include <emscripten.h>
#endif

enum { UPDATE_US = 4000 /* the manager's share of a frame */, FRAME_MS = 16 };

static bool complain(const char *why)
{
    fprintf(stderr, "lantern_isles: %s\n", why);
    return false;
}

static bool create_device(game *g)
{
    g->view = NULL;
    g->renderer = SDL_CreateRenderer(g->window, -1, SDL_RENDERER_TARGETTEXTURE);
    if (!g->renderer)
        return complain(SDL_GetError());
    SDL_RenderSetLogicalSize(g->renderer, VIEW_WIDTH, VIEW_HEIGHT);
    SDL_SetRenderDrawBlendMode(g->renderer, SDL_BLENDMODE_BLEND);
    g->view = SDL_CreateTexture(g->renderer, SDL_PIXELFORMAT_RGB888, SDL_TEXTUREACCESS_TARGET, VIEW_WIDTH, VIEW_HEIGHT);
    return g->view || complain(SDL_GetError());
}

/* Every texture really dies. The handles stay good, and the manager fills them again. */
static void lose_device(game *g)
{
    SDL_DestroyRenderer(g->renderer);
    rm_device_lost(g->rm, RM_ANY_TYPE);
    g->quit = !create_device(g);
    g->loading = true;
    notify(g, "Device lost");
}

static void next_moviepack(game *g)
{
    static const char *const packs[] = {NULL, "seasons/autumn-1.moviepack.xml", "seasons/winter-1.moviepack.xml"};
    g->season = (g->season + 1) % (int)SDL_arraysize(packs);
    if (rm_apply_moviepack(g->rm, packs[g->season]) == RM_OK)
        notify(g, "Moviepack: %s", packs[g->season] ? packs[g->season] : "none");
    else
        notify(g, "%s", rm_last_message());
}

static void on_key(game *g, SDL_Keycode key)
{
    switch (key) {
    case SDLK_SPACE:
        g->started = true;
        break;
    case SDLK_m:
        next_moviepack(g);
        break;
    case SDLK_l:
        lose_device(g);
        break;
    case SDLK_s:
        SDL_AtomicSet(&g->slow_disk, !SDL_AtomicGet(&g->slow_disk));
        notify(g, "Slow disk: %s", SDL_AtomicGet(&g->slow_disk) ? "on" : "off");
        break;
    case SDLK_TAB:
        g->overlay_hidden = !g->overlay_hidden;
        break;
    case SDLK_ESCAPE:
        g->quit = !IN_BROWSER;
        break;
    default:
        break;
    }
}

/* Hot reload needs no code. This only says what happened. */
static void on_resource_event(rm_manager *rm, const rm_event *event, void *user)
{
    game *g = user;
    bool is_image_file = event->type != g->land_type && SDL_strncmp(event->name, "virtual/", 8) != 0;
    if (event->kind == RM_EVENT_FAILED)
        notify(g, "%s", rm_message(rm, event->handle));
    else if (event->kind == RM_EVENT_RELOADED && is_image_file && !g->loading)
        notify(g, "Reloaded %s", event->name);
}

static bool start(game *g, const char *assets)
{
    g->disk = SDL_CreateMutex();
    g->rm = rm_create(&(rm_config){.workers = RM_WORKERS_AUTO, .on_event = on_resource_event, .user = g});
    /* A browser's assets are a zip. Mapping it spares the workers a call to the main thread for each read. */
    rm_mount_desc desc = {.watch = !IN_BROWSER, .map = IN_BROWSER, .trusted = true};
    if (!g->rm || !rm_mount_path(g->rm, assets, &desc).bits || !register_types(g))
        return complain(rm_last_message());

    if (SDL_Init(SDL_INIT_VIDEO) == 0)
        g->window = SDL_CreateWindow("Lantern Isles", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, 2 * VIEW_WIDTH,
                                     2 * VIEW_HEIGHT, SDL_WINDOW_RESIZABLE);
    if (!g->window)
        return complain(SDL_GetError());
    if (!create_device(g))
        return false;

    /* Nothing here waits, which a browser wouldn't allow: it all arrives behind the loading screen. */
    g->essentials = rm_group_create(g->rm, rm_bank_create(g->rm, "game", RM_ANY_TYPE), "essentials");
    g->font = rm_group_load(g->rm, g->essentials, g->texture_type, "common/font.png");
    if (rm_stat(g->rm, "common/font.png", NULL) != RM_OK) /* without it, the game can't even say what is missing */
        return complain(rm_last_message());
    g->figures = rm_group_load(g->rm, g->essentials, g->texture_type, "common/hero.png");
    g->props = rm_group_load(g->rm, g->essentials, g->texture_type, "virtual/props(summer/props.png)");
    load_stand_ins(g);
    start_audio(g);
    if (!IN_BROWSER)
        printf("Edit the images in %s while you play.\n", assets);
    return true;
}

static void read_input(game *g, float seconds)
{
    for (SDL_Event event; !g->quit && SDL_PollEvent(&event);) {
        if (event.type == SDL_QUIT)
            g->quit = true;
        else if (event.type == SDL_RENDER_DEVICE_RESET)
            lose_device(g);
        else if (event.type == SDL_KEYDOWN && !event.key.repeat)
            on_key(g, event.key.keysym.sym);
    }
    const Uint8 *down = SDL_GetKeyboardState(NULL);
    if (g->started && !g->loading)
        move_hero(g, down[SDL_SCANCODE_RIGHT] - down[SDL_SCANCODE_LEFT],
                  down[SDL_SCANCODE_DOWN] - down[SDL_SCANCODE_UP], seconds);
}

static void clear(game *g, SDL_Texture *target)
{
    SDL_SetRenderTarget(g->renderer, target);
    SDL_SetRenderDrawColor(g->renderer, 0, 0, 0, 255);
    SDL_RenderClear(g->renderer);
}

static void draw(game *g)
{
    clear(g, g->view);
    if (g->loading || !g->started) {
        rm_progress progress = rm_group_progress(g->rm, g->essentials);
        if (g->loading && progress.fraction == 1) {
            g->loading = false;
            notify(g, "Loaded %zu of %zu resources", progress.ready, progress.total);
        }
        draw_loading_screen(g, progress);
    } else {
        draw_scene(g);
        draw_overlay(g);
    }
    clear(g, NULL);
    SDL_RenderCopy(g->renderer, g->view, NULL, NULL);
    SDL_RenderPresent(g->renderer);
}

static void run_frame(void *argument)
{
    game *g = argument;
    Uint64 now = SDL_GetTicks64();
    float seconds = SDL_min(now - g->frame_began_ms, 100) / 1000.0f;
    g->frame_began_ms = now;
    g->time += seconds;

    stream_world(g);
    rm_update(g->rm, UPDATE_US); /* uploads, reloads, evictions and events all happen here */
    feed_music(g);
    draw(g);
    read_input(g, seconds);
}

static void play(game *g)
{
#ifdef __EMSCRIPTEN__
    emscripten_set_main_loop_arg(run_frame, g, 0, true); /* never returns: the browser calls for each frame */
#endif
    while (!g->quit) {
        run_frame(g);
        Uint64 spent = SDL_GetTicks64() - g->frame_began_ms;
        SDL_Delay(spent < FRAME_MS ? (Uint32)(FRAME_MS - spent) : 0);
    }
}

static void sum_up(game *g)
{
    rm_stats lands = rm_get_stats(g->rm, g->land_type);
    printf("Lands: %llu loaded, %llu evicted. Music: %.1f s streamed.\n", (unsigned long long)lands.loads,
           (unsigned long long)lands.evictions, g->audio.seconds_streamed);
}

/* Returns how many resources were never released. */
static size_t stop(game *g)
{
    size_t leaks = 0;
    if (g->rm) {
        stop_audio(g);
        release_world(g);
        rm_bank_destroy(g->rm, rm_bank_find(g->rm, "game"));
        leaks = rm_destroy(g->rm); /* before the renderer goes, since it disposes of the textures */
    }
    SDL_DestroyRenderer(g->renderer);
    SDL_DestroyWindow(g->window);
    SDL_DestroyMutex(g->disk);
    SDL_Quit();
    return leaks;
}

int main(int argc, char **argv)
{
    static game g = {.hero = {START_X, START_Y}, .loading = true}; /* in a browser, it outlives main */
    bool started = start(&g, argc > 1 ? argv[1] : ASSET_FOLDER);
    if (started) {
        play(&g);
        sum_up(&g);
    }
    if (IN_BROWSER) /* it failed to start, and stopping would wait for the workers */
        return 1;
    bool well = started && g.view; /* which is NULL if a lost device never came back */
    return stop(&g) == 0 && well ? 0 : 1;
}
