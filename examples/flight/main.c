/* A flight over an island that has ten times more texture than its budget. README.md has the keys. */
#include "flight.h"

#include "assets/gl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UPDATE_US 2000

typedef struct options {
    size_t budget;
    double seconds;
    const char *pack, *screenshot;
    char **guests;
} options;

static bool read_options(char **words, options *o)
{
    *o = (options){.budget = 4 << 20};
    for (; *words && **words == '-'; words += 2) {
        if (!words[1])
            return false;
        if (strcmp(*words, "--budget") == 0)
            o->budget = (size_t)(strtod(words[1], NULL) * (1 << 20));
        else if (strcmp(*words, "--at") == 0)
            o->seconds = strtod(words[1], NULL);
        else if (strcmp(*words, "--pack") == 0)
            o->pack = words[1];
        else if (strcmp(*words, "--screenshot") == 0)
            o->screenshot = words[1];
        else
            return false;
    }
    o->guests = words;
    return true;
}

/* While you work, files are cooked as they are asked for. The pack holds the same bytes, from the same rules. */
static rm_mount mount_world(rm_manager *rm, const options *o)
{
    if (o->pack)
        return rm_mount_pack(rm, o->pack, &(rm_mount_desc){.map = true});
    printf("Edit the images, models and shaders in %s while it runs.\n", WORLD_FOLDER);
    rm_cook_desc cook = {.rules = RULES_FILE, .cache = CACHE_FOLDER};
    return rm_mount_cooked(rm, WORLD_FOLDER, &cook, &(rm_mount_desc){.watch = true});
}

/* Mounts a model's folder under a name of its own, so that it finds its buffers and images. */
static bool add_guest(flight *f, const char *path)
{
    const char *slash = strrchr(path, '/');
    char folder[1024], at[32], name[RM_MAX_NAME + 1];
    snprintf(folder, sizeof folder, "%.*s", slash ? (int)(slash + 1 - path) : 1, slash ? path : ".");
    snprintf(at, sizeof at, "guest%zu", f->model_count);
    snprintf(name, sizeof name, "%s/%s", at, slash ? slash + 1 : path);
    if (!rm_mount_dir(f->assets.rm, folder, &(rm_mount_desc){.at = at, .watch = true}).bits)
        return false;
    acquire_guest(f, name);
    return true;
}

static void draw_frame(flight *f, double seconds, bool overlay)
{
    fly_to(f, seconds);
    wish_for_detail(f);
    rm_update(f->assets.rm, UPDATE_US);
    draw_world(f);
    if (overlay)
        draw_overlay(f);
}

static bool fly(flight *f, double seconds)
{
    bool paused = false, overlay = true;
    for (Uint64 last = SDL_GetTicks64();;) {
        for (SDL_Event event; SDL_PollEvent(&event);) {
            SDL_Keycode key = event.type == SDL_KEYDOWN ? event.key.keysym.sym : SDLK_UNKNOWN;
            size_t budget = rm_pool_get_stats(f->assets.rm, f->assets.pool).budget;
            if (event.type == SDL_QUIT || key == SDLK_ESCAPE)
                return true;
            if (key == SDLK_l && !lose_context(f))
                return false;
            if (key == SDLK_UP || key == SDLK_DOWN)
                rm_pool_set_budget(f->assets.rm, f->assets.pool,
                                   key == SDLK_UP ? SDL_min(budget * 2, 1 << 30) : SDL_max(budget / 2, 1 << 16));
            paused ^= key == SDLK_SPACE;
            overlay ^= key == SDLK_TAB;
        }
        Uint64 now = SDL_GetTicks64();
        seconds += paused ? 0 : (double)(now - last) / 1000;
        last = now;
        SDL_GL_GetDrawableSize(f->window, &f->width, &f->height);
        draw_frame(f, seconds, overlay);
        SDL_GL_SwapWindow(f->window);
    }
}

/* Runs frames, without drawing them, until nothing has loaded for a second. */
static void settle(flight *f)
{
    uint64_t seen = 0;
    for (Uint64 quiet_since = SDL_GetTicks64(); SDL_GetTicks64() - quiet_since < 1000; SDL_Delay(2)) {
        wish_for_detail(f);
        rm_update(f->assets.rm, UPDATE_US);
        rm_stats stats = rm_get_stats(f->assets.rm, RM_ANY_TYPE);
        if (stats.pending > 0 || stats.loads + stats.reloads != seen)
            quiet_since = SDL_GetTicks64();
        seen = stats.loads + stats.reloads;
    }
}

static bool save_screenshot(flight *f, double seconds, const char *path)
{
    fly_to(f, seconds);
    settle(f);
    draw_frame(f, seconds, true);
    SDL_Surface *picture = SDL_CreateRGBSurfaceWithFormat(0, f->width, f->height, 24, SDL_PIXELFORMAT_RGB24);
    for (int y = 0; picture && y < f->height; y++)
        glReadPixels(0, f->height - 1 - y, f->width, 1, GL_RGB, GL_UNSIGNED_BYTE,
                     (char *)picture->pixels + (ptrdiff_t)y * picture->pitch);
    bool saved = picture && SDL_SaveBMP(picture, path) == 0;
    SDL_FreeSurface(picture);
    return saved;
}

static const char *run(flight *f, rm_manager *rm, const options *o)
{
    if (!rm || register_assets(&f->assets, rm, o->budget) != RM_OK || !mount_world(rm, o).bits)
        return rm_last_message();
    if (!open_window(f, 1280, 720, SDL_WINDOW_RESIZABLE))
        return SDL_GetError();
    acquire_world(f);
    for (char **path = o->guests; *path; path++)
        if (!add_guest(f, *path))
            return rm_last_message();
    return (o->screenshot ? save_screenshot(f, o->seconds, o->screenshot) : fly(f, o->seconds)) ? NULL : SDL_GetError();
}

int main(int argc, char **argv)
{
    static flight f;
    options o;
    if (argc < 1 || !read_options(argv + 1, &o)) {
        fputs("usage: flight [--budget MIB] [--pack FILE] [--at SECONDS] [--screenshot FILE.bmp] [MODEL.gltf...]\n",
              stderr);
        return 2;
    }
    rm_manager *rm = rm_create(&(rm_config){.workers = RM_WORKERS_AUTO});
    const char *error = run(&f, rm, &o);
    if (error)
        fprintf(stderr, "flight: %s\n", error);
    if (f.model_count > 0)
        release_world(&f);
    rm_destroy(rm); /* before the context goes, since it deletes the GL objects */
    close_window(&f);
    return error != NULL;
}
