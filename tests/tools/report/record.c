/* Plays a short game with a trace on, and saves snapshot.json and trace.json for the test of the report.
 *
 *     record OUTPUT_FOLDER SUPERTUX_FOLDER    three of its worlds under a budget, and names that look like markup
 *     record OUTPUT_FOLDER COUNT              that many tiny resources, each of which needs the next
 */
#define RM_TRACK_REFERENCES
#include <resmgr/resmgr.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : fail(#condition))

typedef char short_name[40];

typedef struct game {
    rm_manager *rm;
    rm_type image, sound, sprite;
    rm_bank levels;
} game;

static void fail(const char *what)
{
    fprintf(stderr, "record: not %s: %s\n", what, rm_last_message());
    exit(1);
}

/* A SuperTux sprite needs the images that it names in quotes, which lie beside it. */
static rm_result load_sprite(rm_load *load, void *user)
{
    const game *g = user;
    rm_bytes file = rm_load_bytes(load);
    char *text = rm_load_alloc(load, file.size + 1);
    if (!text || !file.data)
        return RM_ERR_NO_MEMORY;
    memcpy(text, file.data, file.size);
    text[file.size] = '\0';
    for (const char *end = text; (end = strstr(end, ".png\"")) != NULL; end++) {
        const char *start = end;
        while (start > text && start[-1] != '"')
            start--;
        char name[RM_MAX_NAME];
        snprintf(name, sizeof name, "./%.*s.png", (int)(end - start), start);
        rm_load_depend_ex(load, &(rm_request){.type = g->image, .name = name}, RM_DEPEND_OPTIONAL);
    }
    rm_load_set_data(load, text, 0);
    return RM_OK;
}

static bool draw(const rm_resource_info *info, void *rm)
{
    if (!info->cached && !strstr(info->name, "images/creatures/yeti/"))
        rm_get(rm, info->handle);
    return true;
}

/* Loads a level in the background, plays one frame in which the yeti never shows up, and returns its group. */
static rm_group play(const game *g, const char *name, const char *tiles, const char *sprites, const char *backdrop)
{
    rm_group level = rm_group_create(g->rm, g->levels, name);
    CHECK(rm_group_load_glob(g->rm, level, g->image, tiles) == RM_OK);
    CHECK(rm_group_load_glob(g->rm, level, g->sprite, sprites) == RM_OK);
    while (rm_get_stats(g->rm, RM_ANY_TYPE).pending)
        rm_update(g->rm, 1000);
    rm_handle late = rm_acquire(g->rm, g->image, backdrop);
    CHECK(rm_status(g->rm, late) == RM_OK);
    rm_inspect(g->rm, RM_ANY_TYPE, draw, g->rm);
    rm_release(g->rm, late);
    return level;
}

static void leave(const game *g, rm_group level)
{
    rm_group_destroy(g->rm, level);
    for (int frame = 0; frame < 4; frame++)
        rm_update(g->rm, RM_FOREVER);
}

/* Each would set window.attacked, or break the page, if it were taken for anything but text. */
static void add_odd_names(const game *g)
{
    static const rm_memory_file files[] = {
        {"<script>window.attacked=1</script>", "x", 1},
        {"</script><img src=x onerror=window.attacked=1>/<!--<script>", "x", 1},
        {"__proto__/\"quoted\" &amp; caf\xC3\xA9 \xFF\xFE.txt", "x", 1},
    };
    CHECK(rm_mount_memory(g->rm, files, 3, NULL).bits);
    rm_type blob = rm_register_blob(g->rm);
    rm_group group = rm_group_create(g->rm, g->levels, "<b>menu");
    for (size_t i = 0; i < 3; i++)
        CHECK(rm_group_add(g->rm, group, rm_acquire(g->rm, blob, files[i].name)) == RM_OK);
    rm_acquire(g->rm, g->image, "images/missing.png");
}

static void play_supertux(game *g, const char *folder)
{
    CHECK(rm_mount_dir(g->rm, folder, NULL).bits);
    g->image = rm_register_image(g->rm);
    g->sound = rm_register_sound(g->rm);
    g->sprite = rm_register_type(g->rm, &(rm_type_desc){.name = "sprite"});
    g->levels = rm_bank_create(g->rm, "levels", RM_ANY_TYPE);
    rm_register_loader(g->rm, &(rm_loader_desc){.type = g->sprite, .load = load_sprite, .user = g});

    CHECK(rm_group_load_glob(g->rm, rm_group_create(g->rm, g->levels, "common"), g->sound, "sounds/*.wav") == RM_OK);
    const char *snow = "images/tiles/snow/*.png", *creatures = "images/creatures/**.sprite";
    leave(g, play(g, "icy island", snow, creatures, "images/background/antarctic/arctis2.png"));
    rm_trim(g->rm, SIZE_MAX);
    leave(g, play(g, "forest", "images/tiles/**.png", "images/objects/**.sprite", "images/engine/menu/logo.png"));
    play(g, "icy island", snow, creatures, "images/background/antarctic/arctis2.png");
    add_odd_names(g);
}

static rm_result load_link(rm_load *load, void *user)
{
    (void)user;
    rm_bytes next = rm_load_bytes(load);
    if (next.size > 1)
        rm_load_depend(load, rm_load_type(load), next.data);
    rm_load_set_data(load, rm_load_alloc(load, next.size), 0);
    return RM_OK;
}

/* Returns the files' memory, which must outlive the manager. */
static void *load_chain(rm_manager *rm, size_t count)
{
    short_name *names = calloc(count + 1, sizeof *names);
    rm_memory_file *files = calloc(count, sizeof *files);
    CHECK(names && files);
    for (size_t i = count; i-- > 0;) {
        snprintf(names[i], sizeof names[i], "zone%u/room%u/item%u", (unsigned)i % 7, (unsigned)i % 300, (unsigned)i);
        files[i] = (rm_memory_file){names[i], names[i + 1], strlen(names[i + 1]) + 1};
    }
    rm_type link = rm_register_type(rm, &(rm_type_desc){.name = "link"});
    rm_register_loader(rm, &(rm_loader_desc){.type = link, .load = load_link});
    CHECK(rm_mount_memory(rm, files, count, NULL).bits);
    CHECK(rm_status(rm, rm_acquire(rm, link, names[0])) == RM_OK);
    free(files);
    return names;
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    size_t count = strtoul(argv[2], NULL, 10);
    game g = {rm_create(&(rm_config){
        .workers = count ? 0 : 3, .budget = (size_t)64 << 20, .keep_ms = RM_FOREVER, .log_level = RM_LOG_ERROR})};
    CHECK(g.rm && rm_trace_start(g.rm, 0) == RM_OK);
    void *memory = count ? load_chain(g.rm, count) : NULL;
    if (!count)
        play_supertux(&g, argv[2]);

    char path[4096];
    snprintf(path, sizeof path, "%s/trace.json", argv[1]);
    CHECK(rm_trace_save(g.rm, path) == RM_OK);
    snprintf(path, sizeof path, "%s/snapshot.json", argv[1]);
    CHECK(rm_snapshot_save(g.rm, path) == RM_OK);
    rm_destroy(g.rm);
    free(memory);
    return 0;
}
