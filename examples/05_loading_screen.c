/* A loading screen between two levels. Each level is a group, and what both use is loaded once. */
#include <resmgr/resmgr.h>
#include <stdio.h>

#define BAR_WIDTH 20

typedef struct level {
    const char *name;
    const char *globs[4];
} level;

static const level meadow = {"meadow", {"tiles/grass.*", "tiles/sky.*", "sprites/coin.*", "sprites/heart.*"}};
static const level castle = {"castle", {"tiles/brick.*", "tiles/sky.*", "sprites/*", "story/*"}};

static rm_group start_loading(rm_manager *rm, rm_bank levels, const level *next)
{
    rm_group group = rm_group_create(rm, levels, next->name);
    for (size_t i = 0; i < sizeof next->globs / sizeof *next->globs; i++) {
        if (rm_group_load_glob(rm, group, RM_ANY_TYPE, next->globs[i]) != RM_OK)
            printf("%s\n", rm_last_message());
    }
    return group;
}

static void draw_bar(const char *title, rm_progress progress)
{
    int filled = (int)(progress.fraction * BAR_WIDTH);
    printf("%s [%-*.*s] %zu of %zu\n", title, BAR_WIDTH, filled, "####################", progress.ready,
           progress.total);
}

static bool show_loading_screen(rm_manager *rm, rm_group group)
{
    const char *title = rm_group_get_info(rm, group).name;
    for (float drawn = -1; drawn < 1;) {
        rm_update(rm, 2000);
        rm_progress progress = rm_group_progress(rm, group);
        if (progress.fraction > drawn)
            draw_bar(title, progress);
        drawn = progress.fraction;
        /* A game would wait for the next frame here. This lends the time to the level instead. */
        rm_group_wait(rm, group, 200);
    }
    if (rm_group_wait(rm, group, 0) == RM_OK)
        return true;
    printf("%s\n", rm_last_message());
    return false;
}

int main(void)
{
    /* Without threads, leave workers at 0: the same code then loads inside rm_update. */
    rm_manager *rm = rm_create(&(rm_config){.workers = RM_WORKERS_AUTO});
    if (!rm || !rm_mount_dir(rm, "examples/assets", NULL).bits) {
        printf("%s\n", rm_last_message());
        rm_destroy(rm);
        return 1;
    }
    rm_register_image(rm);
    rm_register_text(rm);
    rm_bank levels = rm_bank_create(rm, "levels", RM_ANY_TYPE);

    rm_group first = start_loading(rm, levels, &meadow);
    bool loaded = show_loading_screen(rm, first);
    uint64_t loads_before = rm_get_stats(rm, RM_ANY_TYPE).loads;

    /* The new group first, so that what both hold is never let go. The rest makes room before the screen goes up. */
    rm_group second = start_loading(rm, levels, &castle);
    rm_group_destroy(rm, first);
    size_t freed = rm_collect(rm);
    loaded &= show_loading_screen(rm, second);

    size_t members = rm_group_get_info(rm, second).members;
    size_t loads = (size_t)(rm_get_stats(rm, RM_ANY_TYPE).loads - loads_before);
    printf("The castle loaded %zu files, kept %zu from the meadow and freed %zu.\n", loads, members - loads, freed);

    rm_bank_destroy(rm, levels);
    rm_destroy(rm);
    return loaded ? 0 : 1;
}
