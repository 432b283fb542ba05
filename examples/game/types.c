/* The game's two resource types, "texture" and "land". Workers decode and paint; finalize uploads, on main. */
#include "game.h"

enum { SLOW_DISK_MS = 220 /* a detailed land */ };

static SDL_Texture *upload(game *g, const void *rgba, int width, int height)
{
    SDL_Texture *texture =
        SDL_CreateTexture(g->renderer, SDL_PIXELFORMAT_RGBA32, SDL_TEXTUREACCESS_STATIC, width, height);
    if (texture && SDL_UpdateTexture(texture, NULL, rgba, width * 4) != 0) {
        SDL_DestroyTexture(texture);
        return NULL;
    }
    return texture;
}

/* ---- A texture is any image, read by the library's own loaders. ---- */

static rm_result finalize_texture(rm_load *load, void *user)
{
    const rm_image *image = rm_load_data(load);
    SDL_Texture *texture = upload(user, image->pixels, (int)image->width, (int)image->height);
    if (!texture)
        return rm_load_fail(load, RM_ERR_IO, "the upload failed: %s", SDL_GetError());
    SDL_SetTextureBlendMode(texture, SDL_BLENDMODE_BLEND);
    rm_load_set_data(load, texture, image->size); /* which frees the pixels */
    return RM_OK;
}

static void dispose_texture(void *texture, bool device_lost, void *user)
{
    (void)user;
    if (!device_lost) /* else it went with its renderer */
        SDL_DestroyTexture(texture);
}

/* ---- A land is a file of cells, painted with the season's ground tiles. ---- */

/* What the loader hands to finalize. */
typedef struct painting {
    int side, prop_count;
    prop props[MOST_PROPS];
    uint8_t *cells;
    uint32_t pixels[];
} painting;

static void paint(painting *p, const uint8_t *file, const rm_image *tiles)
{
    const uint32_t *tile_pixels = tiles->pixels;
    for (int i = 0; i < p->side * p->side; i++) {
        int x = i % p->side, y = i / p->side, cell = file[i];
        if (cell >= MATERIALS) {
            if (cell < MATERIALS + PROP_KINDS && p->prop_count < MOST_PROPS)
                p->props[p->prop_count++] = (prop){cell - MATERIALS, x * LAND_SIDE / p->side, y * LAND_SIDE / p->side};
            cell = file[x > 0 ? i - 1 : i + 1] % MATERIALS; /* it stands on what lies beside it */
        }
        p->cells[i] = (uint8_t)cell;
        p->pixels[i] = tile_pixels[y % TILE_SIDE * tiles->width + cell * TILE_SIDE + x % TILE_SIDE];
    }
}

/* A real disk is too quick for a stand-in ever to be seen. */
static void feign_slow_disk(game *g, size_t bytes)
{
    if (SDL_AtomicGet(&g->slow_disk) && SDL_LockMutex(g->disk) == 0) {
        SDL_Delay((Uint32)(SLOW_DISK_MS * bytes / LAND_SIDE / LAND_SIDE));
        SDL_UnlockMutex(g->disk);
    }
}

static rm_result load_land(rm_load *load, void *user)
{
    game *g = user;
    /* This line is why every land is painted again when the season changes, or an artist saves ground.png. */
    const rm_image *tiles = rm_load_get(load, rm_load_depend(load, g->image_type, "virtual/ground(summer/ground.png)"));
    if (!tiles)
        return RM_PENDING;
    if (tiles->width < MATERIALS * TILE_SIDE || tiles->height < TILE_SIDE)
        return rm_load_fail(load, RM_ERR_CORRUPT, "ground.png must be %d x %d", MATERIALS * TILE_SIDE, TILE_SIDE);

    rm_bytes file = rm_load_bytes(load);
    int side = file.size == FAR_SIDE * FAR_SIDE ? FAR_SIDE : LAND_SIDE;
    if (file.size != (size_t)side * side)
        return rm_load_fail(load, RM_ERR_CORRUPT, "it has %zu cells, not %d x %d", file.size, side, side);
    feign_slow_disk(g, file.size);

    painting *p = rm_load_alloc(load, sizeof *p + file.size * sizeof *p->pixels);
    uint8_t *cells = rm_load_alloc(load, file.size);
    if (!p || !cells)
        return RM_ERR_NO_MEMORY;
    *p = (painting){.side = side, .cells = cells};
    paint(p, file.data, tiles);
    rm_load_set_data(load, p, 0);
    return RM_OK;
}

/* Keeps only what play needs. The painting is freed when this returns. */
static rm_result finalize_land(rm_load *load, void *user)
{
    const painting *p = rm_load_data(load);
    size_t area = (size_t)p->side * p->side, props_size = p->prop_count * sizeof(prop);
    land *l = rm_load_alloc(load, sizeof *l + props_size);
    uint8_t *cells = rm_load_alloc(load, area);
    if (!l || !cells)
        return RM_ERR_NO_MEMORY;
    *l = (land){.side = p->side, .cells = SDL_memcpy(cells, p->cells, area), .prop_count = p->prop_count};
    SDL_memcpy(l->props, p->props, props_size);
    l->ground = upload(user, p->pixels, p->side, p->side);
    if (!l->ground)
        return rm_load_fail(load, RM_ERR_IO, "the upload failed: %s", SDL_GetError());
    rm_load_set_data(load, l, area * sizeof *p->pixels); /* the GPU's bytes count against the budget too */
    return RM_OK;
}

static void dispose_land(void *data, bool device_lost, void *user)
{
    dispose_texture(((land *)data)->ground, device_lost, user);
}

bool register_types(game *g)
{
    rm_type_desc textures = {.name = "texture", .finalize = finalize_texture, .dispose = dispose_texture, .user = g};
    rm_type_desc lands = {.name = "land",
                          .finalize = finalize_land,
                          .dispose = dispose_land,
                          .user = g,
                          .budget = LAND_BUDGET,
                          .keep_ms = RM_FOREVER}; /* so only the budget evicts */
    g->image_type = rm_register_image(g->rm);
    g->texture_type = rm_register_type(g->rm, &textures);
    g->land_type = rm_register_type(g->rm, &lands);
    rm_loader_desc land_loader = {.type = g->land_type, .extensions = "land", .load = load_land, .user = g};
    return g->image_type && rm_register_image_loaders(g->rm, g->texture_type) == RM_OK &&
           rm_register_loader(g->rm, &land_loader) == RM_OK;
}
