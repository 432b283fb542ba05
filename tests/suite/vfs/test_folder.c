/* The folder source: what a disk can do that an archive can't. */
#include "files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static void make_link(fixture *f, const char *name, const char *target)
{
    assert_int_equal(symlink(target, scratch_path(f->folder, name)), 0);
}

/* Replaces the fixture's mount with that of a folder inside it. */
static void mount_only(fixture *f, const char *folder, const rm_mount_desc *desc)
{
    assert_ok(rm_unmount(f->rm, f->mount));
    f->mount = must_mount(rm_mount_dir(f->rm, scratch_path(f->folder, folder), desc));
}

static void skip_unless_case_counts(fixture *f)
{
    scratch_write_text(f->folder, "probe", "");
    bool folded = access(scratch_path(f->folder, "PROBE"), F_OK) == 0;
    scratch_remove(f->folder, "probe");
    if (folded)
        skip_because("this file system ignores letter case");
}

static void what_is_not_a_folder_does_not_mount(void **state)
{
    fixture *f = *state;
    assert_int_equal(rm_mount_dir(f->rm, scratch_path(f->folder, "absent"), NULL).bits, 0);
    assert_result(rm_last_result(), RM_ERR_NOT_FOUND);
    assert_contains(rm_last_message(), "absent");
    assert_int_equal(rm_mount_dir(f->rm, scratch_write_text(f->folder, "base.zip", "PK"), NULL).bits, 0);
    assert_result(rm_last_result(), RM_ERR_IO);
    assert_contains(rm_last_message(), "rm_mount_zip");
    assert_int_equal(rm_mount_dir(f->rm, "", NULL).bits, 0);
    assert_result(rm_last_result(), RM_ERR_ARGUMENT);
    assert_int_equal(rm_mount_dir(f->rm, NULL, NULL).bits, 0);
    assert_result(rm_last_result(), RM_ERR_ARGUMENT);
}

static void a_relative_path_survives_a_change_of_working_folder(void **state)
{
    fixture *f = *state;
    char working[4096];
    scratch_write_text(f->folder, "assets/a.txt", "a");
    assert_non_null(getcwd(working, sizeof working));
    assert_int_equal(chdir(scratch_root(f->folder)), 0);
    rm_mount mount = rm_mount_dir(f->rm, "assets", NULL);
    assert_int_equal(chdir(working), 0);
    must_mount(mount);
    assert_streams_as(f->rm, "a.txt", "a");
    assert_open_fails(f->rm, "absent.txt", RM_ERR_NOT_FOUND);
    assert_contains(rm_last_message(), "not found in assets/ or ");
}

/* It passes the size at which a folder is no longer read again for each change. */
static void a_file_made_just_after_a_miss_is_found_in_any_case(void **state)
{
    fixture *f = *state;
    for (int i = 0; i < 300; i++) {
        char made[32];
        char asked[32];
        (void)snprintf(made, sizeof made, "New/File%d.txt", i);
        (void)snprintf(asked, sizeof asked, "new/file%d.TXT", i);
        assert_open_fails(f->rm, asked, RM_ERR_NOT_FOUND);
        scratch_write_text(f->folder, made, made);
        assert_streams_as(f->rm, i % 2 ? asked : made, made);
    }
    scratch_remove(f->folder, "New/File7.txt");
    assert_open_fails(f->rm, "New/File7.txt", RM_ERR_NOT_FOUND);
    assert_int_equal(count_listed(f->rm, NULL), 299);
}

static void a_twin_is_ambiguous_for_as_long_as_it_is_there(void **state)
{
    fixture *f = *state;
    skip_unless_case_counts(f);
    scratch_write_text(f->folder, "art/wall.txt", "lower");
    assert_streams_as(f->rm, "art/wall.txt", "lower");
    scratch_write_text(f->folder, "Art/wall.txt", "upper");
    assert_open_fails(f->rm, "art/wall.txt", RM_ERR_AMBIGUOUS);
    assert_contains(rm_last_message(), "\"Art/wall.txt\" and \"art/wall.txt\"");
    scratch_remove(f->folder, "art");
    assert_streams_as(f->rm, "art/wall.txt", "upper");
}

static void neither_a_link_to_it_nor_a_folder_is_a_files_twin(void **state)
{
    fixture *f = *state;
    skip_unless_case_counts(f);
    scratch_write_text(f->folder, "logo.txt", "logo");
    make_link(f, "Logo.txt", "logo.txt");
    scratch_write_text(f->folder, "LOGO.TXT/inner.txt", "inner");
    assert_streams_as(f->rm, "logo.txt", "logo");
    assert_streams_as(f->rm, "logo.txt/inner.txt", "inner");
}

static void a_fifo_or_a_device_is_refused_and_not_listed(void **state)
{
    fixture *f = *state;
    assert_int_equal(mkfifo(scratch_path(f->folder, "pipe.txt"), 0600), 0);
    make_link(f, "device.txt", "/dev/null");
    assert_open_fails(f->rm, "pipe.txt", RM_ERR_IO);
    assert_contains(rm_last_message(), "FIFO");
    assert_open_fails(f->rm, "device.txt", RM_ERR_IO);
    assert_lists(f->rm, NULL, "");
}

static void a_file_that_no_name_could_reach_is_not_listed(void **state)
{
    fixture *f = *state;
    skip_on_windows("Windows allows no such names");
    scratch_write_text(f->folder, "back\\slash.txt", "");
    scratch_write_text(f->folder, "Icon\r", "");
    scratch_write_text(f->folder, "fine.txt", "");
    assert_lists(f->rm, NULL, "fine.txt");
}

static void make_mod_with_links(fixture *f)
{
    scratch_write_text(f->folder, "mod/own.txt", "own");
    scratch_write_text(f->folder, "mod/deep/file.txt", "deep");
    scratch_write_text(f->folder, "mod-other/secret.txt", "secret");
    make_link(f, "mod/inside.txt", "deep/../own.txt");
    make_link(f, "mod/outside.txt", "../mod-other/secret.txt");
    make_link(f, "mod/other", scratch_path(f->folder, "mod-other"));
    make_link(f, "mod/dangling.txt", "absent");
    make_link(f, "current", "mod");
}

static void a_trusted_folder_follows_every_link(void **state)
{
    fixture *f = *state;
    make_mod_with_links(f);
    mount_only(f, "current", &(rm_mount_desc){.trusted = true});
    assert_streams_as(f->rm, "Outside.txt", "secret");
    assert_streams_as(f->rm, "OTHER/Secret.txt", "secret");
    assert_open_fails(f->rm, "dangling.txt", RM_ERR_NOT_FOUND);
    assert_lists(f->rm, NULL, "deep/file.txt inside.txt other/secret.txt outside.txt own.txt");
}

static void by_default_a_folder_follows_only_links_that_stay_inside(void **state)
{
    fixture *f = *state;
    make_mod_with_links(f);
    mount_only(f, "current/", NULL);
    assert_streams_as(f->rm, "inside.txt", "own");
    assert_open_fails(f->rm, "outside.txt", RM_ERR_IO);
    assert_contains(rm_last_message(), "trusted");
    assert_open_fails(f->rm, "other/secret.txt", RM_ERR_IO);
    assert_lists(f->rm, NULL, "deep/file.txt inside.txt own.txt");
    assert_int_equal(log_capture_count(&f->log, RM_LOG_WARNING, "trusted"), 2);
    assert_int_equal(log_capture_count(&f->log, RM_LOG_WARNING, "dangling.txt"), 1);

    /* A root is no way out either. */
    assert_int_equal(rm_mount_dir(f->rm, scratch_path(f->folder, "mod"), &(rm_mount_desc){.root = "other"}).bits, 0);
    assert_contains(rm_last_message(), "trusted");
}

static void links_that_loop_end_every_search(void **state)
{
    fixture *f = *state;
    skip_unless_case_counts(f);
    scratch_write_text(f->folder, "a/file.txt", "file");
    make_link(f, "a/up", "..");
    make_link(f, "s", ".");
    make_link(f, "S", ".");
    make_link(f, "itself", "itself");
    assert_lists(f->rm, NULL, "a/file.txt");
    assert_streams_as(f->rm, "a/up/s/a/file.txt", "file");
    assert_open_fails(f->rm, "itself", RM_ERR_IO);
    assert_open_fails(f->rm, "s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/absent", RM_ERR_LIMIT);
}

static void a_folder_that_has_gone_is_empty_until_it_is_back(void **state)
{
    fixture *f = *state;
    scratch_write_text(f->folder, "assets/a.txt", "old");
    mount_only(f, "assets", NULL);
    assert_streams_as(f->rm, "a.txt", "old");
    scratch_remove(f->folder, "assets");
    assert_open_fails(f->rm, "a.txt", RM_ERR_NOT_FOUND);
    assert_lists(f->rm, NULL, "");
    scratch_write_text(f->folder, "assets/A.txt", "new");
    assert_streams_as(f->rm, "a.txt", "new");
}

/* Reading the folder takes an allocation for every few thousand names, and finding a name in its listing none. */
static void a_large_folder_is_not_read_again_for_each_name(void **state)
{
    enum { FILES = 5000 };
    fixture *f = *state;
    char name[32];
    const char *original = scratch_write_text(f->folder, "original", "same");
    for (int i = 0; i < FILES; i++) {
        (void)snprintf(name, sizeof name, "Tile%d.txt", i);
        assert_int_equal(link(original, scratch_path(f->folder, name)), 0);
    }
    set_file_time(scratch_root(f->folder), 1000, 0);

    size_t before = counting_allocator_counts(&f->memory).allocations;
    for (int i = 0; i < FILES; i++) {
        (void)snprintf(name, sizeof name, i % 5 ? "tile%d.txt" : "tile%d.txx", i);
        assert_int_equal(rm_mounts_of(f->rm, name, NULL, 0), i % 5 != 0);
    }
    assert_in_range(counting_allocator_counts(&f->memory).allocations - before, 1, FILES / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(what_is_not_a_folder_does_not_mount),
        WITH_MANAGER(a_relative_path_survives_a_change_of_working_folder),
        WITH_MANAGER(a_file_made_just_after_a_miss_is_found_in_any_case),
        WITH_MANAGER(a_twin_is_ambiguous_for_as_long_as_it_is_there),
        WITH_MANAGER(neither_a_link_to_it_nor_a_folder_is_a_files_twin),
        WITH_MANAGER(a_fifo_or_a_device_is_refused_and_not_listed),
        WITH_MANAGER(a_file_that_no_name_could_reach_is_not_listed),
        WITH_MANAGER(a_trusted_folder_follows_every_link),
        WITH_MANAGER(by_default_a_folder_follows_only_links_that_stay_inside),
        WITH_MANAGER(links_that_loop_end_every_search),
        WITH_MANAGER(a_folder_that_has_gone_is_empty_until_it_is_back),
        WITH_MANAGER(a_large_folder_is_not_read_again_for_each_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
