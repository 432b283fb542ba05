/* Uninstalling: what goes, what stays, and the record that tells them apart. */
#include "world.h"

#include <unistd.h>
#include <utime.h>

#define FLOOR "user/Ann/maps/floor.txt"

static void install_pit(world *w)
{
    assert_ok(rm_install_file(w->rm, write_pit_download(w), &w->install));
}

/* Installs another version of the map over the first, with these files. */
static void replace_pit(world *w, const char *files)
{
    rm_install_desc forced = {.folder = w->install.folder, .force = true};
    assert_ok(rm_install_file(w->rm, write_manifest(w->disk, "download/" PIT, PIT_TAG, files), &forced));
}

static void what_others_need_and_what_was_asked_for_stays(void **state)
{
    world *w = *state;
    install_pit(w);
    assert_result(rm_uninstall(w->rm, HUM, &w->install), RM_ERR_DEPENDENCY);
    assert_contains(rm_last_message(), PIT);

    assert_ok(rm_install_file(w->rm, scratch_path(w->disk, "download/" HUM), &w->install));
    write_manifest(w->disk, "user/mine.xml", "name='mine'", "<File src='std/wall.txt'/>");
    assert_ok(rm_uninstall(w->rm, PIT, &w->install));
    assert_string_equal(installed(w), RECORD HUM " Bob/hum.txt mine.xml std/wall.txt ");
    assert_result(rm_uninstall(w->rm, PIT, &w->install), RM_ERR_NOT_FOUND);
    assert_ok(rm_uninstall(w->rm, "mine.xml", &w->install));
    w->install.force = true;
    assert_ok(rm_uninstall(w->rm, "Bob/hum.txt", &w->install));
    assert_string_equal(installed(w), HUM " ");
}

static void a_file_that_the_player_has_edited_stays_even_under_force(void **state)
{
    world *w = *state;
    install_pit(w);
    scratch_write_text(w->disk, FLOOR, "FLOOR"); /* of the same size */
    w->install.force = true;
    w->install.on_file = say_file;
    assert_ok(rm_uninstall(w->rm, PIT, &w->install));
    assert_contains(w->text, "!Ann/maps/floor.txt ");
    assert_string_equal(installed(w), "Ann/maps/floor.txt ");
    assert_file_is(w->disk, FLOOR, "FLOOR");
}

static void an_edited_manifest_stays_with_its_files(void **state)
{
    world *w = *state;
    install_pit(w);
    write_manifest(w->disk, "user/" HUM, HUM_TAG, "<File src='./hum.txt'/><!-- louder -->");
    assert_ok(rm_uninstall(w->rm, PIT, &w->install));
    assert_string_equal(installed(w), RECORD HUM " Bob/hum.txt ");
    assert_ok(rm_uninstall(w->rm, HUM, &w->install));
    assert_string_equal(installed(w), "");
}

static void a_link_in_a_files_place_stays(void **state)
{
    world *w = *state;
    install_pit(w);
    scratch_remove(w->disk, FLOOR);
    assert_int_equal(symlink(scratch_write_text(w->disk, "mine.txt", "floor"), scratch_path(w->disk, FLOOR)), 0);
    assert_ok(rm_uninstall(w->rm, PIT, &w->install));
    assert_string_equal(installed(w), "Ann/maps/floor.txt ");
}

static void a_file_that_an_update_has_replaced_is_no_edit(void **state)
{
    world *w = *state;
    install_pit(w);
    scratch_write_text(w->disk, "download/Ann/maps/floor.txt", "marble");
    replace_pit(w, "<File src='./floor.txt'/>");
    assert_file_is(w->disk, FLOOR, "marble");
    assert_ok(rm_uninstall(w->rm, PIT, &w->install));
    assert_false(scratch_exists(w->disk, FLOOR));
}

static void a_damaged_manifest_of_another_resource_stops_it(void **state)
{
    world *w = *state;
    install_pit(w);
    static const char *const damaged[] = {
        "<Resource name='b'><Files><File src='std/wall.txt'></Files></Resource>",
        "<Resorce name='b'><Files><File src='std/wall.txt'/></Files></Resource>",
        "<Resource name='b' format-version='2'><Files><File src='std/wall.txt'/></Files></Resource>",
        "<Resource name='b'><Files><File src='std/wall.txt' load='soon'/></Files></Resource>", ""};
    for (size_t i = 0; i < sizeof damaged / sizeof *damaged; i++) {
        scratch_write_text(w->disk, "user/b.xml", damaged[i]);
        assert_result(rm_uninstall(w->rm, PIT, &w->install), RM_ERR_IO);
        assert_contains(rm_last_message(), "b.xml");
        assert_string_equal(installed(w), RECORD "Ann/maps/floor.txt " PIT " " HUM " Bob/hum.txt b.xml std/wall.txt ");
    }
    scratch_write_text(w->disk, "user/b.xml", "<notes>R & D, which is no manifest</notes>");
    assert_ok(rm_uninstall(w->rm, PIT, &w->install));
    assert_string_equal(installed(w), "b.xml ");
}

static void a_damaged_manifest_takes_its_own_files_along(void **state)
{
    world *w = *state;
    install_pit(w);
    scratch_write_text(w->disk, "user/" PIT, "<Resource");
    assert_ok(rm_uninstall(w->rm, PIT, &w->install));
    assert_string_equal(installed(w), "");
}

static void files_that_an_update_no_longer_names_go_too(void **state)
{
    world *w = *state;
    install_pit(w);
    replace_pit(w, "");
    assert_ok(rm_uninstall(w->rm, PIT, &w->install));
    assert_string_equal(installed(w), "");
}

static void an_uninstall_that_was_cut_short_is_finished_by_the_next(void **state)
{
    world *w = *state;
    install_pit(w);
    scratch_remove(w->disk, "user/" PIT);
    scratch_remove(w->disk, "user/" HUM);
    assert_ok(rm_uninstall(w->rm, PIT, &w->install));
    assert_string_equal(installed(w), "");
}

/* ---- The record's versions ---- */

static void lay_out_with_record(world *w, const char *sample)
{
    scratch_write_text(w->disk, "user/Ann/maps/intro.txt", "Once");
    write_manifest(w->disk, "user/" PIT, PIT_TAG, "<File src='./intro.txt'/><File src='./mine.txt'/>");
    scratch_write_text(w->disk, "user/Ann/maps/mine.txt", "");
    char *text = slurp_file(sample, NULL);
    scratch_write_text(w->disk, "user/.resmgr/brought", text);
    free(text);
}

static void a_record_of_each_version_uninstalls(void **state)
{
    world *w = *state;
    static const char *const samples[] = {PROJECT_ROOT "/tests/formats/brought-1.txt",
                                          PROJECT_ROOT "/tests/formats/brought-2.txt"};
    for (size_t i = 0; i < sizeof samples / sizeof *samples; i++) {
        lay_out_with_record(w, samples[i]);
        assert_ok(rm_uninstall(w->rm, PIT, &w->install));
        assert_string_equal(installed(w), "Ann/maps/mine.txt ");
    }
}

static void set_time(world *w, const char *name, time_t seconds)
{
    assert_int_equal(utime(scratch_path(w->disk, name), &(struct utimbuf){seconds, seconds}), 0);
}

static void with_a_version_1_record_an_edit_is_told_by_the_files_time_or_its_sha256(void **state)
{
    world *w = *state;
    lay_out_with_record(w, PROJECT_ROOT "/tests/formats/brought-1.txt");
    set_time(w, "user/" PIT, 1700000000);
    set_time(w, "user/Ann/maps/intro.txt", 1700000060);
    assert_ok(rm_uninstall(w->rm, PIT, &w->install));
    assert_string_equal(installed(w), "Ann/maps/intro.txt Ann/maps/mine.txt ");
#if RMI_HAS_SHA256
    lay_out_with_record(w, PROJECT_ROOT "/tests/formats/brought-1.txt");
    write_manifest(w->disk, "user/" PIT, PIT_TAG, "<File src='./intro.txt' sha256='" ZEROS "'/>");
    assert_ok(rm_uninstall(w->rm, PIT, &w->install));
    assert_string_equal(installed(w), "Ann/maps/intro.txt Ann/maps/mine.txt ");
#endif
}

static void an_install_writes_the_sample_of_version_2(void **state)
{
    world *w = *state;
    scratch_write_text(w->disk, "download/Ann/maps/intro.txt", "Once");
    replace_pit(w, "<File src='./intro.txt'/>");
    char *sample = slurp_file(PROJECT_ROOT "/tests/formats/brought-2.txt", NULL);
    assert_file_is(w->disk, "user/.resmgr/brought", sample);
    free(sample);
}

static void an_update_keeps_what_a_version_1_record_knew(void **state)
{
    world *w = *state;
    scratch_write_text(w->disk, "user/Ann/maps/100%.txt", "");
    write_manifest(w->disk, "user/" PIT, PIT_TAG, "<File src='./100%.txt'/>");
    scratch_write_text(w->disk, "user/.resmgr/brought", "resmgr-brought 1\r\nAnn/maps/100%.txt\r\n");
    replace_pit(w, "");
    assert_ok(rm_uninstall(w->rm, PIT, &w->install));
    assert_string_equal(installed(w), "");
}

static void a_newer_or_damaged_record_is_refused(void **state)
{
    world *w = *state;
    install_pit(w);
    scratch_write_text(w->disk, "user/.resmgr/brought", "resmgr-brought 3\n");
    assert_result(rm_uninstall(w->rm, PIT, &w->install), RM_ERR_UNSUPPORTED);
    scratch_write_text(w->disk, "user/.resmgr/brought", "something else\n");
    assert_result(rm_uninstall(w->rm, PIT, &w->install), RM_ERR_CORRUPT);
    assert_string_equal(installed(w), RECORD PIT_FILES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_WORLD(what_others_need_and_what_was_asked_for_stays),
        WITH_WORLD(a_file_that_the_player_has_edited_stays_even_under_force),
        WITH_WORLD(an_edited_manifest_stays_with_its_files),
        WITH_WORLD(a_link_in_a_files_place_stays),
        WITH_WORLD(a_file_that_an_update_has_replaced_is_no_edit),
        WITH_WORLD(a_damaged_manifest_of_another_resource_stops_it),
        WITH_WORLD(a_damaged_manifest_takes_its_own_files_along),
        WITH_WORLD(files_that_an_update_no_longer_names_go_too),
        WITH_WORLD(an_uninstall_that_was_cut_short_is_finished_by_the_next),
        WITH_WORLD(a_record_of_each_version_uninstalls),
        WITH_WORLD(with_a_version_1_record_an_edit_is_told_by_the_files_time_or_its_sha256),
        WITH_WORLD(an_install_writes_the_sample_of_version_2),
        WITH_WORLD(an_update_keeps_what_a_version_1_record_knew),
        WITH_WORLD(a_newer_or_damaged_record_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
