/* Incremental builds of a cooked pack of SuperTux, against the clean build.
 *
 *     bench_cooking [FOLDER]
 *
 * It works on a copy of the folder. Times are CPU time, of one build with two threads. */
#include "support.h"

#include "base/os/file.h"

#include <time.h>
#include <unistd.h>

static const rm_cook_desc cached = {.rules = "rules.ini", .cache = "cache"}, uncached = {.rules = "rules.ini"};

typedef struct copying {
    rm_manager *rm;
    scratch_folder *disk;
} copying;

static bool copy_file(const rm_entry *entry, void *user)
{
    const copying *c = user;
    rm_handle handle = rm_acquire(c->rm, rm_register_blob(c->rm), entry->name);
    const rm_bytes *bytes = rm_get(c->rm, handle);
    char name[RMI_PATH_SIZE];
    assert_ok(rmi_join_path(name, "in", entry->name));
    scratch_write(c->disk, name, bytes->data, bytes->size);
    rm_release(c->rm, handle);
    rm_collect(c->rm);
    return true;
}

static double build(const char *path, rm_cook_desc cook, uint32_t threads, rm_pack_progress *totals)
{
    clock_t start = clock();
    assert_ok(rm_pack_build(path, &(rm_pack_desc){.folder = "in", .threads = threads, .cook = cook}, totals));
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

static void rebuild(const char *what, double clean_s)
{
    rm_pack_progress totals;
    double time_s = build("a.rmpak", cached, 2, &totals);
    printf("| %s | %.2f s | %zu of %zu | %.1fx |\n", what, time_s, totals.reused_files, totals.files, clean_s / time_s);
}

static bool are_equal(const char *first, const char *second)
{
    size_t size, second_size;
    char *a = slurp_file(first, &size), *b = slurp_file(second, &second_size);
    bool equal = size == second_size && memcmp(a, b, size) == 0;
    free(a);
    free(b);
    return equal;
}

int main(int argc, char **argv)
{
    copying c = {rm_create(&(rm_config){.log_level = RM_LOG_ERROR}), scratch_create()};
    assert_true(rm_mount_dir(c.rm, argc > 1 ? argv[1] : "/usr/share/games/supertux2", NULL).bits);
    assert_ok(rm_list(c.rm, NULL, copy_file, &c));
    rm_destroy(c.rm);
    assert_int_equal(chdir(scratch_root(c.disk)), 0);
    scratch_write_text(c.disk, "rules.ini", "[**/*.{png,jpg}]\ncook = image\n");

    rm_pack_progress totals;
    double first_s = build("a.rmpak", cached, 2, &totals);
    printf("%zu files of %.0f MB, of which %zu are cooked, give a pack of %.0f MB.\n\n", totals.files,
           (double)totals.bytes / 1e6, totals.cooked_files, (double)totals.pack_bytes / 1e6);
    printf("| Build | Time | Files reused | Speed-up |\n|---|---|---|---|\n| Clean | %.2f s | 0 | |\n", first_s);
    rebuild("Nothing changed", first_s);
    FILE *image = fopen("in/images/engine/menu/logo.png", "ab"); /* a decoder ignores what follows the last chunk */
    assert_true(image && fputc(0, image) == 0 && fclose(image) == 0);
    rebuild("One image changed", first_s);
    assert_int_equal(rename("in/images", "in/pictures"), 0);
    rebuild("The images' folder renamed", first_s);

    printf("| No cache, one thread | %.2f s | 0 | |\n", build("clean.rmpak", uncached, 1, &totals));
    bool equal = are_equal("a.rmpak", "clean.rmpak");
    printf("\nThe last two packs are %s.\n", equal ? "equal" : "NOT EQUAL");
    scratch_destroy(c.disk);
    return !equal;
}
