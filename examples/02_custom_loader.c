/* A type of your own: one function and two calls. It reads tile maps, and says where a bad one goes wrong. */
#include <resmgr/resmgr.h>
#include <stdio.h>
#include <string.h>

typedef struct tile_map {
    size_t width, height, coins;
    char tiles[]; /* row by row */
} tile_map;

/* Gives tile_map_handle and its functions, so that the compiler tells it from other handles. */
RM_DECLARE_HANDLE(tile_map_handle, tile_map);

/* This may run on any thread. Memory from rm_load_alloc counts against the budget, and is freed with the resource or
 * when the load fails, so there is no cleanup to write. */
static rm_result load_tile_map(rm_load *load, void *user)
{
    (void)user;
    rm_bytes file = rm_load_bytes(load);
    tile_map *map = rm_load_alloc(load, sizeof *map + file.size);
    if (!map)
        return RM_ERR_NO_MEMORY;
    memset(map, 0, sizeof *map);

    const char *text = file.data;
    for (size_t start = 0, end; start < file.size; start = end + 1) {
        const char *newline = memchr(text + start, '\n', file.size - start);
        end = newline ? (size_t)(newline - text) : file.size;
        size_t width = end - start - (end > start && text[end - 1] == '\r');
        if (map->height > 0 && width != map->width)
            return rm_load_fail(load, RM_ERR_CORRUPT, "line %zu has %zu tiles, and those above it have %zu",
                                map->height + 1, width, map->width);
        memcpy(map->tiles + map->height++ * width, text + start, width);
        map->width = width;
    }
    for (size_t i = 0; i < map->width * map->height; i++)
        map->coins += map->tiles[i] == '$';

    rm_load_set_data(load, map, 0);
    return RM_OK;
}

static void show(rm_manager *rm, rm_type type, const char *name)
{
    tile_map_handle level = tile_map_handle_acquire(rm, type, name);
    const tile_map *map = tile_map_handle_get(rm, level);
    if (map) {
        printf("%s: %zu x %zu, %zu coins\n", name, map->width, map->height, map->coins);
        for (size_t row = 0; row < map->height; row++)
            printf("    %.*s\n", (int)map->width, map->tiles + row * map->width);
    } else {
        printf("%s\n", rm_message(rm, level.handle));
    }
    tile_map_handle_release(rm, level);
}

int main(void)
{
    rm_manager *rm = rm_create(&(rm_config){.log_level = RM_LOG_ERROR}); /* show() prints the failures */
    rm_mount_dir(rm, "examples/assets", NULL);

    rm_type type = rm_register_type(rm, &(rm_type_desc){.name = "tile map"});
    rm_register_loader(rm, &(rm_loader_desc){.type = type, .extensions = "map", .load = load_tile_map});

    show(rm, type, "maps/cave.map");
    show(rm, type, "maps/torn.map");
    rm_destroy(rm);
    return 0;
}
