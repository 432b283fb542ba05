/* A real game's files are the same from a folder, a zip made by Info-ZIP, a pack and a cooked pack. This takes a sample
 * of SuperTux, or all of it with RESMGR_LONG_TESTS. */
#include "archives.h"

#include <unistd.h>

#define GAME_FOLDER "/usr/share/games/supertux2"

typedef struct comparison {
    rm_manager *folder, *archive;
    FILE *names;
    size_t compared;
} comparison;

static bool is_sampled(const char *name, void *user)
{
    (void)user;
    return wants_long_tests() || rm_hash_name(name) % 64 == 0;
}

static comparison start(fixture *f)
{
    if (access(GAME_FOLDER, R_OK) != 0)
        skip_because("supertux-data is not installed");
    assert_ok(rm_unmount(f->rm, f->mount));
    comparison c = {.folder = rm_create(NULL), .archive = f->rm};
    must_mount(rm_mount_dir(c.folder, GAME_FOLDER, NULL));
    return c;
}

static void compare_all(comparison *c, const char *path, bool (*compare)(const rm_entry *entry, void *user))
{
    must_mount(rm_mount_path(c->archive, path, NULL));
    assert_ok(rm_list(c->folder, NULL, compare, c));
    assert_true(c->compared > (wants_long_tests() ? 2700 : 20));
    rm_destroy(c->folder);
}

static bool compare_bytes(const rm_entry *entry, void *user)
{
    comparison *c = user;
    if (!is_sampled(entry->name, NULL))
        return true;
    char path[2 * RM_MAX_NAME];
    snprintf(path, sizeof path, GAME_FOLDER "/%s", entry->name);
    size_t size;
    char *bytes = slurp_file(path, &size);
    assert_reads_as(c->folder, entry->name, bytes, size);
    assert_reads_as(c->archive, entry->name, bytes, size);
    free(bytes);
    c->compared++;
    return true;
}

static bool compare_pixels(const rm_entry *entry, void *user)
{
    comparison *c = user;
    rm_type type = rm_register_image(c->folder);
    if (!is_sampled(entry->name, NULL) || rm_type_for_name(c->folder, entry->name) != type)
        return true;
    rm_handle first = rm_acquire(c->folder, type, entry->name);
    rm_handle second = rm_acquire(c->archive, rm_register_image(c->archive), entry->name);
    assert_ok(rm_status(c->folder, first));
    assert_ok(rm_status(c->archive, second));
    const rm_image *decoded = rm_get(c->folder, first), *cooked = rm_get(c->archive, second);
    assert_true(decoded->width == cooked->width && decoded->height == cooked->height && decoded->size == cooked->size);
    assert_true(memcmp(decoded->pixels, cooked->pixels, decoded->size) == 0);
    assert_null(rm_stream_open(c->archive, entry->name));
    rm_release(c->folder, first);
    rm_release(c->archive, second);
    rm_collect(c->folder);
    rm_collect(c->archive);
    c->compared++;
    return true;
}

static bool tell_zip(const rm_entry *entry, void *user)
{
    const comparison *c = user;
    return !is_sampled(entry->name, NULL) || fprintf(c->names, "%s\n", entry->name) > 0;
}

static void files_read_the_same_from_a_zip(void **state)
{
    fixture *f = *state;
    if (ON_WINDOWS || system("command -v zip >/dev/null") != 0)
        skip_because("zip is not installed");
    comparison c = start(f);
    const char *path = scratch_path(f->folder, "game.zip");
    assert_int_equal(setenv("TEST_ZIP", path, 1), 0);
    c.names = popen("cd " GAME_FOLDER " && zip -q -nw -@ \"$TEST_ZIP\"", "w");
    assert_non_null(c.names);
    assert_ok(rm_list(c.folder, NULL, tell_zip, &c));
    assert_int_equal(pclose(c.names), 0);
    compare_all(&c, path, compare_bytes);
}

static void compare_with_pack(fixture *f, rm_cooker cooker, bool (*compare)(const rm_entry *entry, void *user))
{
    comparison c = start(f);
    const char *path = scratch_path(f->folder, "game.rmpak");
    assert_ok(
        rm_pack_build(path, &(rm_pack_desc){.folder = GAME_FOLDER, .cooker = cooker, .filter = is_sampled}, NULL));
    compare_all(&c, path, compare);
}

static void files_read_the_same_from_a_pack(void **state)
{
    compare_with_pack(*state, NULL, compare_bytes);
}

static void cooked_images_have_the_same_pixels(void **state)
{
    compare_with_pack(*state, rm_cook_image, compare_pixels);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(files_read_the_same_from_a_zip),
        WITH_MANAGER(files_read_the_same_from_a_pack),
        WITH_MANAGER(cooked_images_have_the_same_pixels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
