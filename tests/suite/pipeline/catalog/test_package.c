/* Packaging: nothing private goes in, no input is replaced, and files are streamed. */
#include "world.h"

#include <unistd.h>

static const char *output(world *w)
{
    return scratch_path(w->disk, "out.rmpak");
}

static void a_dot_file_goes_in_only_on_request(void **state)
{
    world *w = *state;
    scratch_write_text(w->f->folder, ".env", "token");
    assert_int_equal(symlink(".env", scratch_path(w->f->folder, "notes.txt")), 0);
    static const char *const files[] = {"<File src='../../.env'/>", "<File src='.env' optional='true'/>",
                                        "<File src='notes.txt'/>"};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        write_manifest(w->f->folder, PIT, PIT_TAG, files[i]);
        assert_result(rm_package(w->rm, PIT, output(w)), RM_ERR_NAME);
        assert_contains(rm_last_message(), PIT);
        assert_contains(rm_last_message(), ".env");
        assert_false(scratch_exists(w->disk, "out.rmpak"));
    }
    assert_ok(rm_package_ex(w->rm, PIT, output(w), &(rm_package_desc){.dot_files = true}));
}

static void a_link_that_leaves_the_folder_fails_even_for_an_optional_file(void **state)
{
    world *w = *state;
    assert_int_equal(symlink(scratch_write_text(w->disk, "secret", "x"), scratch_path(w->f->folder, "art.txt")), 0);
    write_manifest(w->f->folder, PIT, PIT_TAG, "<File src='art.txt' optional='true'/>");
    assert_result(rm_package(w->rm, PIT, output(w)), RM_ERR_DEPENDENCY);
    assert_contains(rm_last_message(), "trusted");
    fixture_restart(w->f, NULL, &(rm_mount_desc){.trusted = true});
    assert_ok(rm_package(w->f->rm, PIT, output(w)));
}

static void a_file_of_the_input_folder_is_replaced_only_if_it_is_an_older_package(void **state)
{
    world *w = *state;
    write_pit(w->f->folder);
    assert_result(rm_package(w->rm, PIT, scratch_path(w->f->folder, "Bob/hum.txt")), RM_ERR_EXISTS);
    assert_result(rm_package(w->rm, PIT, scratch_path(w->f->folder, "Bob/../std/unrelated.txt")), RM_ERR_EXISTS);
    assert_file_is(w->f->folder, "Bob/hum.txt", "hum");
    assert_ok(rm_package(w->rm, PIT, scratch_path(w->f->folder, "pit.rmpak")));
    assert_ok(rm_package(w->rm, PIT, scratch_path(w->f->folder, "pit.rmpak")));
}

static void the_pack_that_the_files_come_from_is_replaced_only_by_force(void **state)
{
    world *w = *state;
    write_pit(w->f->folder);
    assert_ok(rm_package(w->rm, PIT, output(w)));
    assert_ok(rm_unmount(w->rm, w->f->mount));
    assert_true(rm_mount_pack(w->rm, output(w), NULL).bits);
    assert_result(rm_package(w->rm, HUM, output(w)), RM_ERR_EXISTS);
    assert_ok(rm_package_ex(w->rm, HUM, output(w), &(rm_package_desc){.force = true}));
}

static void a_file_beyond_the_limit_on_loading_is_created_packaged_and_installed(void **state)
{
    world *w = *state;
    fixture_restart(w->f, &(rm_config){.limits.file_bytes = 10000}, NULL);
    rm_manager *rm = w->f->rm;
    const char *film = scratch_write_text(w->disk, "film.ogv", "");
    assert_int_equal(truncate(film, 300000), 0);
    rm_manifest_desc desc = {.metadata.name = "film", .files = &film, .file_count = 1, .sha256 = RMI_HAS_SHA256};
    char place[RM_MAX_NAME + 1];
    assert_ok(rm_create_manifest(rm, scratch_root(w->f->folder), &desc, place));
    assert_ok(rm_package(rm, place, output(w)));
    assert_ok(rm_install_file(rm, output(w), &w->install));
    size_t size;
    free(slurp_file(scratch_path(w->disk, "user/Anonymous/unsorted/film.ogv"), &size));
    assert_int_equal(size, 300000);
}

static bool cancel_the_writing(uint64_t done, uint64_t total, void *user)
{
    (void)done, (void)user;
    return total == 0;
}

static void cancelling_leaves_no_package(void **state)
{
    world *w = *state;
    write_pit(w->f->folder);
    assert_result(rm_package_ex(w->rm, PIT, output(w), &(rm_package_desc){.progress = cancel_the_writing}),
                  RM_ERR_CANCELLED);
    assert_false(scratch_exists(w->disk, "out.rmpak"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_WORLD(a_dot_file_goes_in_only_on_request),
        WITH_WORLD(a_link_that_leaves_the_folder_fails_even_for_an_optional_file),
        WITH_WORLD(a_file_of_the_input_folder_is_replaced_only_if_it_is_an_older_package),
        WITH_WORLD(the_pack_that_the_files_come_from_is_replaced_only_by_force),
        WITH_WORLD(a_file_beyond_the_limit_on_loading_is_created_packaged_and_installed),
        WITH_WORLD(cancelling_leaves_no_package),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
