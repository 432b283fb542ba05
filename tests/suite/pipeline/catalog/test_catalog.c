/* The catalog: creating, listing, packaging and installing resources. */
#include "world.h"

#include <unistd.h>

/* ---- Listing ---- */

static bool say_entry(const rm_catalog_entry *entry, void *w)
{
    say(w, "%s-%s%s ", entry->metadata.name, entry->metadata.version, entry->origin == RM_ORIGIN_INSTALLED ? "*" : "");
    return true;
}

static const char *listed(world *w, rm_catalog_query query)
{
    w->text[0] = '\0';
    assert_ok(rm_list_catalog(w->rm, &query, say_entry, w));
    return w->text;
}

static void the_catalog_filters_and_sorts_without_loading(void **state)
{
    world *w = *state;
    scratch_folder *game = w->f->folder;
    write_manifest(game, "a.xml", "author='Zoe' category='maps' name='arena' version='1.10' type='level'", "");
    write_manifest(game, "b.XML", "author='Zoe' category='maps' name='arena' version='1.9' type='level'", "");
    write_manifest(game, "c/c.xml", "author='Bob' category='mapsy' name='Zig' type='cockpit'", "<File src='gone'/>");
    write_manifest(game, "d.xml", "name='shadowed'", "");
    write_manifest(w->disk, "user/d.xml", "author='ann' category='maps/small' name='pit' type='LEVEL'", "");
    scratch_write_text(game, "logo.xml", "<svg/>");
    scratch_write_text(game, "torn.xml", "<Resource name='torn'>");
    rm_mount user = rm_mount_dir(w->rm, w->install.folder, NULL);

    assert_string_equal(listed(w, (rm_catalog_query){.installed = user}), "arena-1.9 arena-1.10 pit-1.0* Zig-1.0 ");
    assert_int_equal(log_capture_count(&w->f->log, RM_LOG_WARNING, ""), 1);
    assert_logged(&w->f->log, "torn.xml: line 1");
    assert_string_equal(listed(w, (rm_catalog_query){.order = RM_SORT_BY_AUTHOR}),
                        "pit-1.0 Zig-1.0 arena-1.9 arena-1.10 ");
    assert_string_equal(listed(w, (rm_catalog_query){.order = RM_SORT_BY_PATH}),
                        "arena-1.10 arena-1.9 Zig-1.0 pit-1.0 ");
    assert_string_equal(listed(w, (rm_catalog_query){.order = RM_SORT_BY_TYPE}),
                        "Zig-1.0 arena-1.9 arena-1.10 pit-1.0 ");
    assert_string_equal(listed(w, (rm_catalog_query){.category = "maps"}), "arena-1.9 arena-1.10 pit-1.0 ");
    assert_string_equal(listed(w, (rm_catalog_query){.type = "level", .author = "Ann"}), "pit-1.0 ");
    assert_string_equal(listed(w, (rm_catalog_query){.origins = RM_ORIGIN_INSTALLED, .installed = user}), "pit-1.0* ");
    assert_int_equal(rm_get_stats(w->rm, RM_ANY_TYPE).loads, 0);
}

static bool say_need(const rm_need *need, void *w)
{
    say(w, "%s<%s%s %s;", need->path, need->needed_by, need->optional ? "?" : "", rm_result_name(need->result));
    return true;
}

static void needs_are_listed_once_with_what_is_missing(void **state)
{
    world *w = *state;
    write_manifest(w->f->folder, "a.xml", "name='a'",
                   "<File src='c' optional='true'/><File src='b.xml'/><File src='o.xml' optional='true'/>"
                   "<File src='virtual/none'/>");
    write_manifest(w->f->folder, "b.xml", "name='b'", "<File src='C'/><File src='a.xml' load='lazy'/>");
    write_manifest(w->f->folder, "o.xml", "name='o'", "<File src='p'/>");
    assert_ok(rm_list_needs(w->rm, "a.xml", say_need, w));
    assert_string_equal(w->text, "a.xml< RM_OK;o.xml<a.xml? RM_OK;p<o.xml? RM_ERR_NOT_FOUND;b.xml<a.xml RM_OK;"
                                 "c<b.xml RM_ERR_NOT_FOUND;");
}

/* ---- Creating ---- */

static void a_created_manifest_loads_with_its_files(void **state)
{
    world *w = *state;
    rm_register_text(w->rm);
    const char *files[] = {scratch_write_text(w->disk, "art/R&D.txt", "abc"),
                           scratch_write_text(w->disk, "b.de.txt", ""), scratch_write_text(w->disk, "b.en.txt", "")};
    rm_manifest_desc desc = {
        .metadata = {.author = ON_WINDOWS ? "A&B" : "<Ann>", .name = ON_WINDOWS ? "'pit'" : "\"pit\"", .type = "level"},
        .files = files,
        .file_count = 3,
        .sha256 = RMI_HAS_SHA256};
    char place[RM_MAX_NAME + 1];
    assert_ok(rm_create_manifest(w->rm, scratch_root(w->f->folder), &desc, place));
    assert_string_equal(place,
                        ON_WINDOWS ? "A&B/unsorted/'pit'-1.0.level.xml" : "<Ann>/unsorted/\"pit\"-1.0.level.xml");
    assert_result(rm_create_manifest(w->rm, scratch_root(w->f->folder), &desc, NULL), RM_ERR_EXISTS);

    const rm_manifest *pit = rm_get(w->rm, fixture_hold(w->f, rm_acquire(w->rm, rm_register_manifest(w->rm), place)));
    assert_non_null(pit);
    assert_string_equal(((const rm_text *)rm_get(w->rm, rm_manifest_handle(pit, "R&D")))->chars, "abc");
    assert_int_equal(strlen(rm_manifest_find(pit, "b.en.txt")->sha256), RMI_HAS_SHA256 ? 64 : 0);
}

static void a_manifest_that_cannot_be_created_leaves_nothing(void **state)
{
    world *w = *state;
    const char *files[] = {scratch_write_text(w->disk, "a/x.txt", "1"), scratch_write_text(w->disk, "b/X.txt", "2"),
                           scratch_path(w->disk, "gone.txt")};
    rm_manifest_desc desc = {.metadata.name = "pit", .files = files, .file_count = 2};
    assert_result(rm_create_manifest(w->rm, w->install.folder, &desc, NULL), RM_ERR_AMBIGUOUS);
    desc.files++;
    assert_result(rm_create_manifest(w->rm, w->install.folder, &desc, NULL), RM_ERR_NOT_FOUND);
    assert_contains(rm_last_message(), "gone.txt");
    desc = (rm_manifest_desc){.metadata = {.name = "pit", .category = "../.."}};
    assert_result(rm_create_manifest(w->rm, w->install.folder, &desc, NULL), RM_ERR_NAME);
    assert_string_equal(installed(w), "");
}

/* ---- Installing ---- */

#if RMI_HAS_PACK
static void a_resource_is_packaged_installed_listed_loaded_and_uninstalled(void **state)
{
    world *w = *state;
    write_pit(w->f->folder);
    const char *package = scratch_path(w->disk, "pit.rmpak");
    assert_ok(rm_package(w->rm, PIT, package));
    assert_logged(&w->f->log, "sky-1.0.aatex.png");
    assert_ok(rm_unmount(w->rm, w->f->mount));

    rm_mount user = rm_mount_dir(w->rm, w->install.folder, NULL);
    w->install.on_file = say_file;
    assert_ok(rm_install_file(w->rm, package, &w->install));
    assert_string_equal(w->text, "+Ann/maps/floor.txt +std/wall.txt +Bob/hum.txt +" HUM " +" PIT " ");
    assert_string_equal(installed(w), RECORD PIT_FILES);
    assert_string_equal(listed(w, (rm_catalog_query){.installed = user}), "hum-1* pit-1* ");
    rm_register_text(w->rm);
    assert_ok(rm_status(w->rm, fixture_hold(w->f, rm_acquire(w->rm, rm_register_manifest(w->rm), PIT))));

    w->text[0] = '\0';
    assert_ok(rm_install_file(w->rm, package, &w->install));
    assert_null(strchr(w->text, '+'));
    w->text[0] = '\0';
    assert_ok(rm_uninstall(w->rm, "ANN/maps/pit-1.level.xml", &w->install));
    assert_string_equal(w->text, "-ANN/maps/pit-1.level.xml -" HUM " -Bob/hum.txt -std/wall.txt -ANN/maps/floor.txt ");
    assert_string_equal(installed(w), "");
    assert_result(rm_uninstall(w->rm, PIT, &w->install), RM_ERR_NOT_FOUND);
}

static void a_package_is_refused_without_a_required_file(void **state)
{
    world *w = *state;
    write_pit(w->f->folder);
    scratch_remove(w->f->folder, "Bob/hum.txt");
    const char *package = scratch_write_text(w->disk, "pit.rmpak", "old");
    assert_result(rm_package(w->rm, PIT, package), RM_ERR_DEPENDENCY);
    assert_contains(rm_last_message(), "\"" HUM "\" needs \"Bob/hum.txt\"");
    assert_result(rm_package(w->rm, "std/wall.txt", package), RM_ERR_NO_LOADER);
    assert_file_is(w->disk, "pit.rmpak", "old");
    assert_result(rm_install_file(w->rm, package, &w->install), RM_ERR_CORRUPT);
}

static void a_package_that_people_put_together_is_sorted_into_place(void **state)
{
    world *w = *state;
    write_manifest(w->disk, "made/My map/map.xml", PIT_TAG,
                   "<File src='./art/floor.txt'/><File src='./wall.xml'/><ResourceRef " HUM_TAG
                   "/><Graphic name='sky'/>");
    write_manifest(w->disk, "made/My map/wall.xml", "name='wall'", "<File src='./art/wall.txt'/>");
    write_manifest(w->disk, "made/extras/song.xml", HUM_TAG, "<File src='./hum.txt'/>");
    static const char *const others[] = {"My map/art/floor.txt", "My map/art/wall.txt", "My map/sky-1.0.aatex.png",
                                         "extras/hum.txt",       "README.txt",          "__MACOSX/._map.xml"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        char name[64];
        snprintf(name, sizeof name, "made/%s", others[i]);
        scratch_write_text(w->disk, name, others[i]);
    }
    const char *package = scratch_path(w->f->folder, "made.rmpak");
    assert_ok(rm_pack_build(package, &(rm_pack_desc){.folder = scratch_path(w->disk, "made")}, NULL));

    assert_ok(rm_install(w->rm, "made.rmpak", &w->install));
    assert_string_equal(installed(w), RECORD "Ann/maps/art/floor.txt Ann/maps/art/wall.txt " PIT
                                             " Ann/maps/sky-1.0.aatex.png Ann/maps/wall.xml " HUM " Bob/hum.txt ");
    assert_int_equal(log_capture_count(&w->f->log, RM_LOG_WARNING, ""), 1);
    assert_logged(&w->f->log, "README.txt");
    assert_ok(rm_uninstall(w->rm, PIT, &w->install));
    assert_string_equal(installed(w), "");

    write_manifest(w->disk, "made/copy.xml", PIT_TAG, "");
    assert_ok(rm_pack_build(package, &(rm_pack_desc){.folder = scratch_path(w->disk, "made")}, NULL));
    assert_result(rm_install_file(w->rm, package, &w->install), RM_ERR_AMBIGUOUS);
}
#endif

#if RMI_HAS_ZIP
static void a_zip_with_no_manifest_is_installed_as_it_lies(void **state)
{
    world *w = *state;
    assert_ok(rm_install_file(w->rm, corpus_path("zips/go/test.zip"), &w->install));
    assert_string_equal(installed(w), "gophercolor16x16.png test.txt ");
}
#endif

static void a_mounted_resource_is_installed_without_what_the_game_has(void **state)
{
    world *w = *state;
    write_pit_download(w);
    rm_mount_dir(w->rm, scratch_path(w->disk, "download"), &(rm_mount_desc){.priority = -1});
    scratch_write_text(w->f->folder, "std/wall.txt", "the game's own");
    assert_ok(rm_install(w->rm, PIT, &w->install));
    assert_string_equal(installed(w), RECORD "Ann/maps/floor.txt " PIT " " HUM " Bob/hum.txt ");
    assert_result(rm_install(w->rm, "gone.xml", &w->install), RM_ERR_NOT_FOUND);
}

static void other_content_is_replaced_only_by_force_and_in_its_own_spelling(void **state)
{
    world *w = *state;
    const char *pit = write_pit_download(w);
    scratch_write_text(w->disk, "user/BOB/Hum.txt", "mine");
    assert_result(rm_install_file(w->rm, pit, &w->install), RM_ERR_EXISTS);
    assert_contains(rm_last_message(), "BOB/Hum.txt");
    assert_string_equal(installed(w), "BOB/Hum.txt ");
    assert_file_is(w->disk, "user/BOB/Hum.txt", "mine");

    w->install.force = true;
    assert_ok(rm_install_file(w->rm, pit, &w->install));
    assert_contains(installed(w), " BOB/Hum.txt BOB/hum-1.song.xml ");
    assert_file_is(w->disk, "user/BOB/Hum.txt", "hum");
    assert_ok(rm_uninstall(w->rm, PIT, &w->install));
    assert_string_equal(installed(w), "BOB/Hum.txt ");
}

static void nothing_is_written_or_removed_outside_the_folder(void **state)
{
    world *w = *state;
    const char *pit = write_pit_download(w);
    scratch_write_text(w->disk, "outside/hum.txt", "outside");
    w->install.force = true;
    static const char *const links[] = {"user/bob", "user/.resmgr"};
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(symlink(scratch_path(w->disk, "outside"), scratch_path(w->disk, links[i])), 0);
        assert_result(rm_install_file(w->rm, pit, &w->install), RM_ERR_NAME);
        assert_contains(rm_last_message(), "is a link");
        assert_int_not_equal(rm_uninstall(w->rm, "Bob/hum.txt", &w->install), RM_OK);
        assert_int_equal(unlink(scratch_path(w->disk, links[i])), 0);
    }
    assert_result(rm_uninstall(w->rm, "../outside/hum.txt", &w->install), RM_ERR_NAME);
    assert_file_is(w->disk, "outside/hum.txt", "outside");

    static const char *const tags[] = {"name='a' author='.resmgr'", "name='a' version='1:stream'",
                                       "name='a' author='..'"};
    for (size_t i = 0; i < 3; i++)
        assert_result(rm_install_file(w->rm, write_manifest(w->disk, "a.xml", tags[i], ""), &w->install), RM_ERR_NAME);
    assert_string_equal(installed(w), "");
}

#if RMI_HAS_SHA256
static void a_file_with_the_wrong_sha256_is_not_installed(void **state)
{
    world *w = *state;
    scratch_write_text(w->disk, "a.txt", "abc");
    const char *path =
        write_manifest(w->disk, "a.xml", PIT_TAG, "<File src='./a.txt' load='lazy' sha256='" ZEROS "'/>");
    w->install.force = true;
    assert_result(rm_install_file(w->rm, path, &w->install), RM_ERR_DEPENDENCY);
    assert_contains(rm_last_message(), "expects " ZEROS);
    assert_string_equal(installed(w), "");
}
#endif

static void a_rename_that_fails_takes_back_those_before_it(void **state)
{
    world *w = *state;
    /* Only the renames find out that "Ann/maps" can't be both a file and a folder. */
    scratch_write_text(w->disk, "in/Ann/maps", "a file");
    scratch_write_text(w->disk, "in/std/new.txt", "new");
    scratch_write_text(w->disk, "in/std/old.txt", "newer");
    scratch_write_text(w->disk, "user/std/old.txt", "old");
    write_manifest(w->disk, "in/a.xml", PIT_TAG,
                   "<File src='std/new.txt'/><File src='std/old.txt'/><File src='Ann/maps'/>");
    w->install.force = w->install.trusted = true;
    assert_result(rm_install_file(w->rm, scratch_path(w->disk, "in/a.xml"), &w->install), RM_ERR_EXISTS);
    assert_contains(rm_last_message(), "needs a folder");
    assert_string_equal(installed(w), "std/old.txt ");
    assert_file_is(w->disk, "user/std/old.txt", "old");
}

static void a_full_disk_leaves_the_folder_as_it_was(void **state)
{
    world *w = *state;
    const char *pit = write_pit_download(w);
    limit_file_size(200);
    rm_result result = rm_install_file(w->rm, pit, &w->install);
    limit_file_size(SIZE_MAX);
    assert_result(result, RM_ERR_IO);
    assert_string_equal(installed(w), "");
}

static void what_a_killed_install_left_aside_goes_with_the_next(void **state)
{
    world *w = *state;
    scratch_write_text(w->disk, "user/.resmgr/aside-1/0", "abandoned");
    assert_ok(rm_install_file(w->rm, write_manifest(w->disk, "a.xml", PIT_TAG, ""), &w->install));
    assert_string_equal(installed(w), PIT " ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_WORLD(the_catalog_filters_and_sorts_without_loading),
        WITH_WORLD(needs_are_listed_once_with_what_is_missing),
        WITH_WORLD(a_created_manifest_loads_with_its_files),
        WITH_WORLD(a_manifest_that_cannot_be_created_leaves_nothing),
#if RMI_HAS_PACK
        EACH_WORKERS_CASE(a_resource_is_packaged_installed_listed_loaded_and_uninstalled, world_setup, world_teardown),
        WITH_WORLD(a_package_is_refused_without_a_required_file),
        WITH_WORLD(a_package_that_people_put_together_is_sorted_into_place),
#endif
#if RMI_HAS_ZIP
        WITH_WORLD(a_zip_with_no_manifest_is_installed_as_it_lies),
#endif
        WITH_WORLD(a_mounted_resource_is_installed_without_what_the_game_has),
        WITH_WORLD(other_content_is_replaced_only_by_force_and_in_its_own_spelling),
        WITH_WORLD(nothing_is_written_or_removed_outside_the_folder),
#if RMI_HAS_SHA256
        WITH_WORLD(a_file_with_the_wrong_sha256_is_not_installed),
#endif
        WITH_WORLD(a_rename_that_fails_takes_back_those_before_it),
        WITH_WORLD(a_full_disk_leaves_the_folder_as_it_was),
        WITH_WORLD(what_a_killed_install_left_aside_goes_with_the_next),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
