/* A manager that watches a folder, and a type of text to edit in it, for tests of hot reload and mods.
 *
 * A note's data is its file as a string, with "{name}" replaced by the note of that name, a hard dependency, and
 * "<name>" by that side file. A file with a '!' in it is corrupt. */
#ifndef TESTS_SUPPORT_STUDIO_H
#define TESTS_SUPPORT_STUDIO_H

#include "files.h"

typedef struct studio_kind {
    uint32_t workers;
    bool watch, poll;
} studio_kind;

typedef struct studio {
    const studio_kind *kind;
    fixture *f;
    scratch_folder *folder; /* whose "assets" is mounted */
    rm_manager *rm;
    rm_mount mount;
    rm_type note;
    test_gate gate;        /* open at first; the loader passes it after reading a file that has a '#' in it */
    pthread_mutex_t mutex; /* guards loads */
    struct studio_record *loads, *events;
    rm_handle marker;
    unsigned marks;
} studio;

extern const studio_kind studio_kinds[9];
int studio_setup(void **state);
int studio_teardown(void **state);

/* clang-format off */
#define STUDIO_CASE(test, how, index) {#test " (" how ")", test, studio_setup, studio_teardown, (void *)&studio_kinds[index]}
/* clang-format on */
#define STUDIO_CASES(test, how, first)                                                                                 \
    STUDIO_CASE(test, how ", workers: 0", first), STUDIO_CASE(test, how ", workers: 1", (first) + 1),                  \
        STUDIO_CASE(test, how ", workers: 4", (first) + 2)
/* *state is a studio. */
#define WITH_EACH_WATCHER(test) STUDIO_CASES(test, "notices", 0), STUDIO_CASES(test, "polling", 3)
#define WITH_NO_WATCHER(test) STUDIO_CASES(test, "unwatched", 6)

/* Here a path is relative to the scratch folder, as in "assets/a.txt". Saves by rename, so nobody sees half a file. */
void studio_save(studio *s, const char *path, const char *text);
void studio_rename(studio *s, const char *from, const char *to);
/* Mounts a folder, which is made if need be, watched as the studio's own is. */
rm_mount studio_mount(studio *s, const char *path, int priority);
/* Acquires a note, which must read as this text. */
rm_handle studio_hold(studio *s, const char *name, const char *text);

/* Whether the note is ready and is this text. */
bool studio_shows(studio *s, rm_handle note, const char *text);
#define AWAIT_TEXT(s, note, text) UPDATE_UNTIL((s)->rm, studio_shows(s, note, text))
/* Sends a change of its own the whole way, so that any reload that earlier ones call for has had its turn. */
void studio_catch_up(studio *s);

/* How often the loader has run to its end for a name, failures included. */
size_t studio_loads(studio *s, const char *name);
/* When it last did, in the order of all loads, from 1. */
size_t studio_last_load(studio *s, const char *name);
size_t studio_events(studio *s, const char *name, rm_event_kind kind);

#endif
