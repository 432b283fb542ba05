/* A world of nodes.h whose folder "assets" is mounted and watched, for tests of hot reload and mods. */
#ifndef TESTS_SUPPORT_WATCHED_H
#define TESTS_SUPPORT_WATCHED_H

#include "files.h"
#include "nodes.h"

typedef struct watching {
    uint32_t workers;
    bool watch, poll;
} watching;

extern const watching ways_of_watching[9];
int watched_world_setup(void **state);

/* clang-format off */
#define WATCHED_CASE(test, how, index)                                                                                 \
    {#test " (" how ")", test, watched_world_setup, world_teardown, (void *)&ways_of_watching[index]}
/* clang-format on */
#define WATCHED_CASES(test, how, first)                                                                                \
    WATCHED_CASE(test, how ", workers: 0", first), WATCHED_CASE(test, how ", workers: 1", (first) + 1),                \
        WATCHED_CASE(test, how ", workers: 4", (first) + 2)
/* *state is a world. */
#define WITH_EACH_WATCHER(test) WATCHED_CASES(test, "notifications", 0), WATCHED_CASES(test, "polling", 3)
#define WITH_NO_WATCHER(test) WATCHED_CASES(test, "unwatched", 6)

/* Here a path is relative to the scratch folder, as in "assets/a.txt". It saves by rename, so nobody sees half a file.
 */
void save_file(world *w, const char *path, const char *commands);
void move_file(world *w, const char *from, const char *to);
/* Mounts a folder, which is made if need be, watched as "assets" is. */
rm_mount mount_folder(world *w, const char *path, int priority);
/* hold, for a node that must have this value. */
rm_handle hold_value(world *w, const char *name, int value);

/* Whether a node is ready and has this value. */
bool has_value(world *w, rm_handle handle, int value);
#define AWAIT_VALUE(w, handle, value) UPDATE_UNTIL((w)->rm, has_value(w, handle, value))
/* Changes a file of its own and waits for that reload, so that those of earlier changes have had their turn. */
void catch_up(world *w);

#endif
