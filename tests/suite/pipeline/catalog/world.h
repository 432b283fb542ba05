/* The fixture of the catalog's tests: a game, a user's folder, and a sample resource to install. */
#ifndef TESTS_CATALOG_WORLD_H
#define TESTS_CATALOG_WORLD_H

#include "support.h"

#include "base/os/file.h"

#define PIT "Ann/maps/pit-1.level.xml"
#define HUM "Bob/hum-1.song.xml"
#define PIT_TAG "author='Ann' category='maps' name='pit' version='1' type='level'"
#define HUM_TAG "author='Bob' category='' name='hum' version='1' type='song'"
#define PIT_FILES "Ann/maps/floor.txt " PIT " " HUM " Bob/hum.txt std/wall.txt "
#define RECORD ".resmgr/brought "
#define ZEROS "0000000000000000000000000000000000000000000000000000000000000000"

/* The fixture's folder is the game's; the rest of the disk is another scratch folder, with the user's in it. */
typedef struct world {
    fixture *f;
    rm_manager *rm;
    scratch_folder *disk;
    rm_install_desc install;
    char text[4096];
} world;

static inline int world_setup(void **state)
{
    world *w = calloc(1, sizeof *w);
    fixture_setup(state);
    w->f = *state;
    w->rm = w->f->rm;
    w->disk = scratch_create();
    w->install = (rm_install_desc){.folder = scratch_make_folder(w->disk, "user"), .user = w};
    *state = w;
    return 0;
}

static inline int world_teardown(void **state)
{
    world *w = *state;
    *state = w->f;
    scratch_destroy(w->disk);
    free(w);
    return fixture_teardown(state);
}

#define WITH_WORLD(test) WORKERS_CASE(test, 0, world_setup, world_teardown)

static inline void say(world *w, const char *format, ...) RM_PRINTF(2, 3);

static inline void say(world *w, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t length = strlen(w->text);
    vsnprintf(w->text + length, sizeof w->text - length, format, arguments);
    va_end(arguments);
}

typedef struct entry_names {
    char (*names)[256];
    size_t count;
} entry_names;

static inline bool keep_entry_name(const char *name, rmi_file_kind kind, void *context)
{
    (void)kind;
    entry_names *kept = context;
    char(*grown)[256] = realloc(kept->names, (kept->count + 1) * sizeof *grown);
    assert_non_null(grown);
    kept->names = grown;
    snprintf(grown[kept->count++], sizeof *grown, "%s", name);
    return true;
}

static inline int compare_entry_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

static inline void say_tree(world *w, const char *path, size_t root_length)
{
    entry_names entries = {0};
    bool is_folder = rmi_list_folder(path, keep_entry_name, &entries) == RM_OK;
    if (entries.count > 0)
        qsort(entries.names, entries.count, sizeof *entries.names, compare_entry_names);
    else if (strlen(path) > root_length)
        say(w, "%s%s ", path + root_length + 1, is_folder ? "/" : "");
    for (size_t i = 0; i < entries.count; i++) {
        char child[4096];
        snprintf(child, sizeof child, "%s/%s", path, entries.names[i]);
        say_tree(w, child, root_length);
    }
    free(entries.names);
}

/* The files and empty folders in the user's folder, each followed by a blank. */
static inline const char *installed(world *w)
{
    w->text[0] = '\0';
    say_tree(w, w->install.folder, strlen(w->install.folder));
    return w->text;
}

static inline const char *write_manifest(scratch_folder *folder, const char *name, const char *tag, const char *files)
{
    char text[1024];
    snprintf(text, sizeof text, "<Resource %s><Files>%s</Files></Resource>", tag, files);
    return scratch_write_text(folder, name, text);
}

/* A map that needs a file, a virtual's default and a song, which needs a lazy file; and a graphic that nobody has. */
static inline void write_pit(scratch_folder *folder)
{
    write_manifest(
        folder, PIT, PIT_TAG,
        "<File id='floor' type='text' src='./floor.txt'/><File type='text' src='virtual/wall(std/wall.txt)'/>"
        "<ResourceRef " HUM_TAG "/><Graphic name='sky'/>");
    write_manifest(folder, HUM, HUM_TAG, "<File type='text' src='./hum.txt' load='lazy'/>");
    scratch_write_text(folder, "Ann/maps/floor.txt", "floor");
    scratch_write_text(folder, "Bob/hum.txt", "hum");
    scratch_write_text(folder, "std/wall.txt", "wall");
    scratch_write_text(folder, "std/unrelated.txt", "");
}

static inline const char *write_pit_download(world *w)
{
    scratch_folder *tree = scratch_create();
    write_pit(tree);
    assert_int_equal(rename(scratch_root(tree), scratch_path(w->disk, "download")), 0);
    mkdir(scratch_root(tree), 0700);
    scratch_destroy(tree);
    return scratch_path(w->disk, "download/" PIT);
}

static inline void say_file(const char *name, rm_install_action action, void *w)
{
    static const char signs[] = {
        [RM_INSTALL_WRITTEN] = '+', [RM_INSTALL_UNCHANGED] = '=', [RM_INSTALL_REMOVED] = '-', [RM_INSTALL_KEPT] = '!'};
    say(w, "%c%s ", signs[action], name);
}

#endif
