/* Installing what a stranger made: private files, names that other systems refuse, limits, and cancelling. */
#include "world.h"

#include "disk/lock.h"

#include <unistd.h>

#define SHA256_OF_ABC "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"

/* Installs the folder "in" as a package. */
static rm_result install_folder(world *w)
{
    return rm_install_file(w->rm, scratch_path(w->disk, "in"), &w->install);
}

/* ---- A manifest among the player's files ---- */

static void a_loose_manifest_takes_its_neighbours_only_if_it_is_trusted(void **state)
{
    world *w = *state;
    scratch_write_text(w->disk, "in/taxes.txt", "private");
    const char *path = write_manifest(w->disk, "in/map.xml", PIT_TAG, "<File src='./taxes.txt' optional='true'/>");
    assert_ok(rm_install_file(w->rm, path, &w->install));
    assert_string_equal(installed(w), PIT " ");
    assert_ok(rm_uninstall(w->rm, PIT, &w->install));

    write_manifest(w->disk, "in/map.xml", PIT_TAG, "<File src='./taxes.txt'/>");
    assert_result(rm_install_file(w->rm, path, &w->install), RM_ERR_DEPENDENCY);
    assert_contains(rm_last_message(), "trusted");
    assert_string_equal(installed(w), "");
    w->install.trusted = true;
    assert_ok(rm_install_file(w->rm, path, &w->install));
    assert_string_equal(installed(w), RECORD PIT " Ann/maps/taxes.txt ");
}

static void a_loose_manifest_never_reaches_above_its_folder_and_may_use_the_games_files(void **state)
{
    world *w = *state;
    w->install.trusted = true;
    scratch_write_text(w->disk, "secret.txt", "secret");
    const char *path = write_manifest(w->disk, "in/map.xml", PIT_TAG, "<File src='../secret.txt'/>");
    assert_result(rm_install_file(w->rm, path, &w->install), RM_ERR_DEPENDENCY);

    write_manifest(w->disk, "in/map.xml", PIT_TAG, "<File src='std/wall.txt'/>");
    assert_result(rm_install_file(w->rm, path, &w->install), RM_ERR_DEPENDENCY);
    scratch_write_text(w->f->folder, "std/wall.txt", "the game's own");
    assert_ok(rm_install_file(w->rm, path, &w->install));
    assert_string_equal(installed(w), PIT " ");
}

#if RMI_HAS_SHA256
static void a_loose_manifest_takes_a_neighbour_whose_sha256_it_knows(void **state)
{
    world *w = *state;
    scratch_write_text(w->disk, "in/floor.txt", "abc");
    scratch_write_text(w->disk, "in/taxes.txt", "private");
    const char *path = write_manifest(w->disk, "in/map.xml", PIT_TAG,
                                      "<File src='./taxes.txt' optional='true' sha256='" ZEROS "'/>"
                                      "<File src='./taxes.txt'/>");
    assert_result(rm_install_file(w->rm, path, &w->install), RM_ERR_DEPENDENCY);
    write_manifest(w->disk, "in/map.xml", PIT_TAG, "<File src='./floor.txt' sha256='" SHA256_OF_ABC "'/>");
    assert_ok(rm_install_file(w->rm, path, &w->install));
    assert_string_equal(installed(w), RECORD "Ann/maps/floor.txt " PIT " ");
}
#endif

static void a_manifest_cannot_claim_the_players_folders_as_its_place(void **state)
{
    world *w = *state;
    scratch_write_text(w->disk, "home/diary.txt", "private");
    const char *files = "<File src='diary.txt'/>";
    const char *path =
        write_manifest(w->disk, "home/Downloads/a-1.0.xml", "author='Downloads' category='' name='a'", files);
    assert_result(rm_install_file(w->rm, path, &w->install), RM_ERR_DEPENDENCY);

    path = write_manifest(w->disk, "home/Hentinger/a-1.0.xml", "author='Hentinger' category='' name='a'", files);
    assert_int_equal(setenv("HOME", scratch_path(w->disk, "home"), 1), 0);
    assert_result(rm_install_file(w->rm, path, &w->install), RM_ERR_DEPENDENCY);
    assert_string_equal(installed(w), "");
    assert_int_equal(unsetenv("HOME"), 0);
    assert_ok(rm_install_file(w->rm, path, &w->install));
}

static void a_manifest_in_its_place_takes_no_dot_file_and_follows_no_link_out(void **state)
{
    world *w = *state;
    scratch_write_text(w->disk, "in/.env", "token");
    assert_int_equal(symlink(scratch_write_text(w->disk, "secret", "x"), scratch_path(w->disk, "in/art.txt")), 0);
    static const char *const files[] = {"<File src='.env'/>", "<File src='art.txt'/>"};
    for (size_t i = 0; i < 2; i++) {
        const char *path = write_manifest(w->disk, "in/" PIT, PIT_TAG, files[i]);
        assert_result(rm_install_file(w->rm, path, &w->install), RM_ERR_DEPENDENCY);
        assert_contains(rm_last_message(), "trusted");
    }
}

/* ---- Names ---- */

static void names_that_windows_or_macos_cannot_store_are_refused_everywhere(void **state)
{
    world *w = *state;
    static const char *const names[] = {"aux.png",           "Con",     "art/LPT1.tar.gz", "nul .txt",
                                        "com\xC2\xB9/a.txt", "readme.", "what?.txt",       "a \"b\".txt",
                                        "art /a.txt",        "a|b",     "a<b>.txt",        "caf\xE9.txt"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        rm_memory_file file = {names[i], "x", 1};
        rm_mount mount = rm_mount_memory(w->rm, &file, 1, NULL);
        assert_result(rm_install(w->rm, names[i], &w->install), RM_ERR_NAME);
        assert_contains(rm_last_message(), names[i]);
        assert_ok(rm_unmount(w->rm, mount));
    }
    assert_string_equal(installed(w), "");
    scratch_write_text(w->disk, "in/auxiliary.png", "");
    scratch_write_text(w->disk, "in/com10/a.con", "");
    assert_ok(install_folder(w));
}

static void names_that_differ_only_in_the_case_of_other_alphabets_are_refused(void **state)
{
    world *w = *state;
    skip_on_windows("Windows can't keep two names that differ only in case");
    static const char *const pairs[][2] = {{"in/É.png", "in/é.png"}, {"in/Карта/a", "in/карта/b"}, {"in/Ł", "in/ł"}};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        scratch_write_text(w->disk, pairs[i][0], "1");
        scratch_write_text(w->disk, pairs[i][1], "2");
        assert_result(install_folder(w), RM_ERR_NAME);
        scratch_remove(w->disk, "in");
    }
    scratch_write_text(w->disk, "in/é/É.png", "1");
    scratch_write_text(w->disk, "in/é/È.png", "2");
    assert_ok(install_folder(w));
}

static void folders_of_one_package_in_two_letter_cases_become_one(void **state)
{
    world *w = *state;
    static const char manifest[] =
        "<Resource name='a'><Files><File src='Art/x/a'/><File src='art/X/b'/></Files></Resource>";
    rm_memory_file files[] = {{"a.xml", manifest, sizeof manifest - 1}, {"Art/x/a", "a", 1}, {"art/X/b", "b", 1}};
    rm_mount_memory(w->rm, files, 3, NULL);
    assert_ok(rm_install(w->rm, "a.xml", &w->install));
    assert_contains(installed(w), "Art/x/a Art/x/b ");
}

/* ---- XML that is no manifest ---- */

static void only_a_damaged_manifest_fails_a_package_and_not_other_xml(void **state)
{
    world *w = *state;
    write_manifest(w->disk, "in/map.xml", PIT_TAG, "<File src='./notes.xml'/>");
    scratch_write_text(w->disk, "in/notes.xml", "<notes>R & D</notes>");
    scratch_write_text(w->disk, "in/readme.xml", "<readme>Have fun<br></readme>");
    scratch_write_text(w->disk, "in/empty.xml", "");
    scratch_write_text(w->disk, "in/ore.xml", "<resource><icon file='ore.bmp'/></resource>");
    scratch_write_text(w->disk, "in/song.xml", "<Resource name='song'>");
    assert_result(install_folder(w), RM_ERR_CORRUPT);
    assert_contains(rm_last_message(), "song.xml");
    scratch_remove(w->disk, "in/song.xml");
    assert_ok(install_folder(w));
    assert_string_equal(installed(w), RECORD "Ann/maps/notes.xml " PIT " ");
}

/* ---- Limits ---- */

static void write_zeros(world *w, const char *name, int64_t size)
{
    assert_int_equal(truncate(scratch_write_text(w->disk, name, ""), size), 0);
}

static void limit_manager(world *w, rm_limits limits)
{
    fixture_restart(w->f, &(rm_config){.limits = limits}, NULL);
    w->rm = w->f->rm;
}

static void the_total_size_is_limited_before_anything_is_written(void **state)
{
    world *w = *state;
    write_zeros(w, "in/a.bin", 40000);
    write_zeros(w, "in/b.bin", 40000);
    w->install.max_bytes = 79999;
    assert_result(install_folder(w), RM_ERR_LIMIT);
    assert_contains(rm_last_message(), "max_bytes");

    w->install.max_bytes = 0;
    limit_manager(w, (rm_limits){.file_bytes = 1000});
    assert_result(install_folder(w), RM_ERR_LIMIT);
    assert_string_equal(installed(w), "");
    w->install.max_bytes = 80000;
    assert_ok(install_folder(w));

    w->install.max_bytes = 0;
    limit_manager(w, (rm_limits){0});
    write_zeros(w, "in/c.bin", (int64_t)17 << 30);
    assert_result(install_folder(w), RM_ERR_LIMIT);
}

/* Writes manifests that each have many copies of one tag. */
static void write_long_manifests(world *w, int count, const char *tag, int tags)
{
    char *text = malloc(100 + (size_t)tags * strlen(tag));
    for (int i = 0; i < count; i++) {
        char name[32], *end = text + sprintf(text, "<Resource name='m%d'><Files>", i);
        for (int n = 0; n < tags; n++)
            end = stpcpy(end, tag);
        stpcpy(end, "</Files></Resource>");
        snprintf(name, sizeof name, "in/m%d.xml", i);
        scratch_write_text(w->disk, name, text);
    }
    free(text);
}

static void only_one_tree_is_in_memory_at_a_time(void **state)
{
    world *w = *state;
    write_long_manifests(w, 20, "<a/>", 5000);
    size_t before = counting_allocator_counts(&w->f->memory).peak_bytes;
    assert_ok(install_folder(w));
    assert_in_range(counting_allocator_counts(&w->f->memory).peak_bytes - before, 0, 4 * 5000 * sizeof(rm_xml));
}

static void the_list_of_files_is_limited(void **state)
{
    world *w = *state;
    char tag[256];
    snprintf(tag, sizeof tag, "<File src='%0200d'/>", 0);
    write_long_manifests(w, 20, tag, 4000);
    limit_manager(w, (rm_limits){.xml_bytes = 1 << 20});
    assert_result(install_folder(w), RM_ERR_LIMIT);
    assert_contains(rm_last_message(), "xml_bytes");
}

/* ---- Progress and cancelling ---- */

static size_t reports_left;
static uint64_t last_done, last_total;

static bool count_down(uint64_t done, uint64_t total, void *user)
{
    (void)user;
    last_done = done;
    last_total = total;
    return reports_left-- > 0;
}

static void cancelling_at_any_point_changes_nothing(void **state)
{
    world *w = *state;
    write_zeros(w, "in/floor.bin", 100000);
    write_manifest(w->disk, "in/map.xml", PIT_TAG, "<File src='./floor.bin'/>");
    w->install.progress = count_down;
    size_t reports = 0;
    for (rm_result result; reports_left = reports, (result = install_folder(w)) != RM_OK; reports++) {
        assert_result(result, RM_ERR_CANCELLED);
        assert_string_equal(installed(w), "");
    }
    assert_true(reports > 6 && last_total > 100000 && last_done == last_total);

    for (reports = 0; reports_left = reports, rm_uninstall(w->rm, PIT, &w->install) != RM_OK; reports++) {
        assert_result(rm_last_result(), RM_ERR_CANCELLED);
        assert_string_equal(installed(w), RECORD "Ann/maps/floor.bin " PIT " ");
    }
    assert_true(reports > 6);

    const char *file = scratch_path(w->disk, "in/floor.bin");
    rm_manifest_desc desc = {.metadata.name = "a", .files = &file, .file_count = 1, .progress = count_down};
    reports_left = 3;
    assert_result(rm_create_manifest(w->rm, w->install.folder, &desc, NULL), RM_ERR_CANCELLED);
    assert_string_equal(installed(w), "");
}

static void the_wait_for_the_lock_can_be_cancelled(void **state)
{
    world *w = *state;
    scratch_write_text(w->disk, "in/a.txt", "a");
    rmi_folder_lock lock = {0};
    assert_ok(rmi_folder_take(&lock, w->install.folder));
    w->install.progress = count_down;
    reports_left = 5;
    assert_result(install_folder(w), RM_ERR_CANCELLED);
    rmi_folder_let_go(&lock);
    assert_string_equal(installed(w), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_WORLD(a_loose_manifest_takes_its_neighbours_only_if_it_is_trusted),
        WITH_WORLD(a_loose_manifest_never_reaches_above_its_folder_and_may_use_the_games_files),
#if RMI_HAS_SHA256
        WITH_WORLD(a_loose_manifest_takes_a_neighbour_whose_sha256_it_knows),
#endif
        WITH_WORLD(a_manifest_cannot_claim_the_players_folders_as_its_place),
        WITH_WORLD(a_manifest_in_its_place_takes_no_dot_file_and_follows_no_link_out),
        WITH_WORLD(names_that_windows_or_macos_cannot_store_are_refused_everywhere),
        WITH_WORLD(names_that_differ_only_in_the_case_of_other_alphabets_are_refused),
        WITH_WORLD(folders_of_one_package_in_two_letter_cases_become_one),
        WITH_WORLD(only_a_damaged_manifest_fails_a_package_and_not_other_xml),
        WITH_WORLD(the_total_size_is_limited_before_anything_is_written),
        WITH_WORLD(only_one_tree_is_in_memory_at_a_time),
        WITH_WORLD(the_list_of_files_is_limited),
        WITH_WORLD(cancelling_at_any_point_changes_nothing),
        WITH_WORLD(the_wait_for_the_lock_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
