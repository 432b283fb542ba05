/* Stat, folder listings and whole reads over several mounts, and the folders that a platform sets aside. The
 * conformance suite has what each kind of mount must do alone. */
#include "files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static void the_highest_mount_describes_each_child(void **state)
{
    fixture *f = *state;
    const char *path = scratch_write_text(f->folder, "art/wall", "stone");
    set_file_time(path, 1000, 500);
    scratch_write_text(f->folder, "art/floor", "wood");
    scratch_write_text(f->folder, "art/.resmgr-01.tmp", "");
    scratch_make_folder(f->folder, "art/empty");
    if (!ON_WINDOWS) {
        scratch_write_text(f->folder, "art/back\\slash", "");
        assert_int_equal(mkfifo(scratch_path(f->folder, "art/pipe"), 0600), 0);
        assert_int_equal(symlink("/", scratch_path(f->folder, "art/outside")), 0);
        assert_result(rm_stat(f->rm, "art/outside/etc", NULL), RM_ERR_IO);
    }
    rm_memory_file files[] = {TEXT_FILE("ART/FLOOR", "parquet"), TEXT_FILE("art/hd/a", "")};
    rm_mount mod = must_mount(rm_mount_memory(f->rm, files, 2, NULL));
    must_mount(rm_mount_memory(f->rm, NULL, 0, &(rm_mount_desc){.at = "art/dlc/winter"}));

    assert_children(f->rm, "Art/", "dlc/ empty/ FLOOR hd/ wall");
    assert_children(f->rm, "art/dlc", "winter/");
    assert_children(f->rm, "art/dlc/winter", "");
    assert_children(f->rm, "art/empty", "");
    assert_result(rm_list_folder(f->rm, "art", NULL, NULL), RM_ERR_ARGUMENT);

    rm_file_stat stat;
    assert_ok(rm_stat(f->rm, "art/wall", &stat));
    assert_true(stat.size == 5 && stat.modified == 1000 && stat.mount.bits == f->mount.bits && !stat.cooked);
    assert_ok(rm_stat(f->rm, "art/floor", &stat));
    assert_true(stat.size == 7 && stat.modified == 0 && stat.mount.bits == mod.bits);
    assert_ok(rm_stat(f->rm, "art/empty", NULL));
    assert_result(rm_stat(f->rm, "art/wal", &stat), RM_ERR_NOT_FOUND);
    assert_contains(rm_last_message(), "did you mean \"art/wall\"?");
}

static void the_root_is_a_folder_even_with_nothing_mounted(void **state)
{
    fixture *f = *state;
    assert_ok(rm_unmount(f->rm, f->mount));
    const char *roots[] = {"", "/", ".", "a/.."};
    for (size_t i = 0; i < sizeof roots / sizeof *roots; i++) {
        rm_file_stat stat;
        assert_ok(rm_stat(f->rm, roots[i], &stat));
        assert_true(stat.is_folder);
        assert_children(f->rm, roots[i], "");
    }
    assert_result(rm_stat(f->rm, "..", NULL), RM_ERR_NAME);
    assert_result(rm_stat(f->rm, NULL, NULL), RM_ERR_ARGUMENT);
}

static void a_whole_read_is_the_callers_own_and_within_the_limit(void **state)
{
    fixture *f = *state;
    fixture_restart(f, &(rm_config){.limits = {.file_bytes = 4}}, NULL);
    scratch_write_text(f->folder, "four", "1234");
    scratch_write_text(f->folder, "five", "12345");
    size_t size;
    char *first = rm_read_file(f->rm, "four", &size);
    assert_int_equal(size, 4);
    first[0] = 'x';
    char *second = rm_read_file(f->rm, "four", NULL);
    assert_string_equal(second, "1234");
    rm_free_file(f->rm, first);
    rm_free_file(f->rm, second);
    rm_free_file(f->rm, NULL);
    assert_null(rm_read_file(f->rm, "five", &size));
    assert_result(rm_last_result(), RM_ERR_LIMIT);
    assert_int_equal(size, 0);
}

static void the_programs_folder_has_the_program(void **state)
{
    (void)state;
    char path[4096];
    size_t length = rm_get_program_folder(path, sizeof path);
    assert_int_equal(rm_get_program_folder(NULL, 0), length);
    (void)snprintf(path + length, sizeof path - length, "test_files" PROGRAM_SUFFIX);
    assert_int_equal(access(path, F_OK), 0);
}

#if ON_WINDOWS
static void the_users_folder_is_in_appdata(void **state)
{
    (void)state;
    char path[256];
    setenv("APPDATA", "C:\\Users\\Zoë\\Roaming", 1);
    rm_get_user_folder("My Studio", "Game", path, sizeof path);
    assert_string_equal(path, "C:/Users/Zoë/Roaming/My Studio/Game/");
    unsetenv("APPDATA");
    assert_int_equal(rm_get_user_folder(NULL, "Game", path, sizeof path), 0);
    assert_contains(rm_last_message(), "APPDATA");
}
#elif !defined(__APPLE__)
/* NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs */
static void the_users_folder_follows_the_xdg_convention(void **state)
{
    (void)state;
    char path[256];
    setenv("HOME", "/home/ada", 1);
    setenv("XDG_DATA_HOME", "/data/", 1);
    assert_int_equal(rm_get_user_folder("My Studio", "Game", path, sizeof path), strlen("/data/My Studio/Game/"));
    assert_string_equal(path, "/data/My Studio/Game/");
    setenv("XDG_DATA_HOME", "relative", 1);
    rm_get_user_folder(NULL, "Game", path, sizeof path);
    assert_string_equal(path, "/home/ada/.local/share/Game/");
    const char *bad[] = {"", "..", "a/b", "con", "Game: The Sequel"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        assert_int_equal(rm_get_user_folder(NULL, bad[i], path, sizeof path), 0);
        assert_result(rm_last_result(), RM_ERR_NAME);
    }
    unsetenv("HOME");
    assert_int_equal(rm_get_user_folder(NULL, "Game", path, sizeof path), 0);
    assert_contains(rm_last_message(), "HOME");
}
/* NOLINTEND(concurrency-mt-unsafe) */
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(the_highest_mount_describes_each_child),
        WITH_MANAGER(the_root_is_a_folder_even_with_nothing_mounted),
        WITH_MANAGER(a_whole_read_is_the_callers_own_and_within_the_limit),
        cmocka_unit_test(the_programs_folder_has_the_program),
#if ON_WINDOWS
        cmocka_unit_test(the_users_folder_is_in_appdata),
#elif !defined(__APPLE__)
        cmocka_unit_test(the_users_folder_follows_the_xdg_convention),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
