/* Files and folders of the operating system. */
#include "support.h"

#include "base/alloc.h"
#include "base/os/file.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static bool count_by_kind(const char *name, rmi_file_kind kind, void *context)
{
    (void)name;
    ((size_t *)context)[0]++;
    ((size_t *)context)[kind]++;
    return true;
}

static void a_whole_file_is_read_within_its_limit(void **state)
{
    const char *path = scratch_path(*state, "caf\xC3\xA9.txt");
    rm_allocator allocator = rmi_allocator_or_default(NULL);
    char *data;
    size_t size;
    assert_result(rmi_read_whole_file(&allocator, path, 5, &data, &size), RM_ERR_NOT_FOUND);
    assert_contains(rm_last_message(), path);
    assert_ok(rmi_write_whole_file(path, "hello", 5));
    assert_result(rmi_read_whole_file(&allocator, path, 4, &data, &size), RM_ERR_LIMIT);
    assert_contains(rm_last_message(), path);
    assert_ok(rmi_read_whole_file(&allocator, path, 5, &data, &size));
    assert_string_equal(data, "hello");
    rmi_free(&allocator, data, size + 1);
}

static void offsets_pass_4_gib_and_a_short_read_fails(void **state)
{
    const char *path = scratch_path(*state, "sparse");
    const uint64_t far = (UINT64_C(1) << 32) + 5;
    rmi_output output;
    assert_ok(rmi_output_open(&output, path));
    assert_ok(rmi_output_write(&output, far, "end", 4));
    assert_ok(rmi_output_commit(&output));

    rmi_file file;
    rmi_file_status status;
    char text[5];
    assert_ok(rmi_file_open(path, &file, &status));
    assert_true(status.size == far + 4);
    assert_ok(rmi_file_read(file, far, text, 4));
    assert_string_equal(text, "end");
    assert_result(rmi_file_read(file, far, text, 5), RM_ERR_IO);
    rmi_file_close(file);
}

static void a_mapping_outlives_its_file_and_may_be_empty(void **state)
{
    rmi_file file;
    const void *all = NULL, *none = NULL;
    assert_ok(rmi_file_open(scratch_write_text(*state, "a", "mapped"), &file, NULL));
    assert_ok(rmi_file_map(file, 0, 6, &all));
    assert_ok(rmi_file_map(file, 0, 0, &none));
    rmi_file_close(file);
    assert_memory_equal(all, "mapped", 6);
    assert_non_null(none);
    rmi_file_unmap(all, 6);
    rmi_file_unmap(none, 0);
}

static void only_regular_files_are_opened_or_replaced(void **state)
{
    const char *fifo = scratch_path(*state, "fifo");
    assert_int_equal(mkfifo(fifo, 0600), 0);
    rmi_file file;
    assert_result(rmi_file_open(fifo, &file, NULL), RM_ERR_IO);
    assert_contains(rm_last_message(), "FIFO");
    assert_result(rmi_file_open(scratch_root(*state), &file, NULL), RM_ERR_IO);
    assert_contains(rm_last_message(), "a folder");
    assert_result(rmi_write_whole_file(fifo, "x", 1), RM_ERR_IO);
    assert_int_equal(count_entries(scratch_root(*state)), 1);
}

static void the_old_file_stays_whole_until_the_commit(void **state)
{
    const char *path = scratch_write_text(*state, "save", "old");
    assert_int_equal(chmod(path, 0600), 0);
    rmi_file_status before, after;
    assert_ok(rmi_path_status(path, true, &before));
    rmi_output abandoned, committed;
    assert_ok(rmi_output_open(&abandoned, path));
    assert_ok(rmi_output_open(&committed, path));
    assert_ok(rmi_output_write(&abandoned, 0, "bad", 3));
    assert_ok(rmi_output_write(&committed, 0, "new", 3));
    rmi_output_abandon(&abandoned);
    assert_ok(rmi_path_status(path, true, &after));
    assert_true(after.stamp == before.stamp);

    assert_ok(rmi_output_commit(&committed));
    assert_ok(rmi_path_status(path, true, &after));
    assert_true(after.stamp != before.stamp);
    char *text = slurp_file(path, NULL);
    assert_string_equal(text, "new");
    free(text);
    struct stat native;
    assert_int_equal(stat(path, &native), 0);
    assert_true(ON_WINDOWS || (native.st_mode & 0777) == 0600);
    assert_int_equal(count_entries(scratch_root(*state)), 1);
}

enum { WRITERS = 4, SAVES = 300, SAVE_SIZE = 64 };

typedef struct rival {
    pthread_t thread;
    const char *path;
    char letter;
    int wrong; /* saves that failed, and reads that found no whole file */
} rival;

static void *save_and_read(void *argument)
{
    rival *self = argument;
    const rm_allocator allocator = rmi_allocator_or_default(NULL);
    char own[SAVE_SIZE];
    memset(own, self->letter, sizeof own);
    for (int i = 0; i < SAVES; i++) {
        char *text = NULL;
        size_t size = 0;
        rm_result written = rmi_write_whole_file(self->path, own, sizeof own), read;
        do /* Wine replaces an open file in two steps */
            read = rmi_read_whole_file(&allocator, self->path, SAVE_SIZE, &text, &size);
        while (ON_WINDOWS && written == RM_OK && read == RM_ERR_NOT_FOUND);
        self->wrong += written != RM_OK || read != RM_OK || strspn(text, (char[]){*text, '\0'}) != SAVE_SIZE;
        rmi_free(&allocator, text, size + 1);
    }
    return NULL;
}

static void writers_of_one_path_leave_each_others_temporary_files_alone(void **state)
{
    rival rivals[WRITERS];
    for (int i = 0; i < WRITERS; i++) {
        rivals[i] = (rival){.path = scratch_path(*state, "save"), .letter = (char)('a' + i)};
        assert_int_equal(pthread_create(&rivals[i].thread, NULL, save_and_read, &rivals[i]), 0);
    }
    for (int i = 0; i < WRITERS; i++)
        pthread_join(rivals[i].thread, NULL);
    for (int i = 0; i < WRITERS; i++)
        assert_int_equal(rivals[i].wrong, 0);
    assert_int_equal(count_entries(scratch_root(*state)), 1);
}

#if !ON_WINDOWS
static _Atomic int file_flushes, folder_flushes;
static bool folder_flush_fails;
static const char *must_exist_at_folder_flush;

/* Stands in for the C library's. */
int fsync(int fd)
{
    struct stat native = {0};
    if (fstat(fd, &native) != 0 || !S_ISDIR(native.st_mode))
        file_flushes++;
    else if (!must_exist_at_folder_flush || access(must_exist_at_folder_flush, F_OK) == 0)
        folder_flushes++;
    errno = EIO;
    return folder_flush_fails && S_ISDIR(native.st_mode) ? -1 : 0;
}

static void assert_flushes(const char *path, bool expendable, bool later, int of_files, int of_folders)
{
    rmi_output output;
    file_flushes = folder_flushes = 0;
    assert_ok(rmi_output_open(&output, path));
    output.expendable = expendable;
    output.flush_folder_later = later;
    must_exist_at_folder_flush = path;
    assert_ok(rmi_output_commit(&output));
    must_exist_at_folder_flush = NULL;
    assert_int_equal(file_flushes, of_files);
    assert_int_equal(folder_flushes, of_folders);
}

static void a_commit_flushes_the_file_and_after_the_rename_its_folder(void **state)
{
    assert_flushes(scratch_path(*state, "save"), false, false, 1, 1);
    assert_flushes(scratch_path(*state, "one of many"), false, true, 1, 0);
    assert_flushes(scratch_path(*state, "copy"), true, false, 0, 0);
    assert_int_equal(count_entries(scratch_root(*state)), 3);
}

static rm_result save_or_undo(const char *path, const char *text)
{
    rmi_output output;
    assert_ok(rmi_output_open(&output, path));
    assert_ok(rmi_output_write(&output, 0, text, strlen(text)));
    return rmi_output_commit_or_undo(&output);
}

static void a_save_whose_folder_cannot_be_flushed_is_taken_back(void **state)
{
    const char *path = scratch_write_text(*state, "save", "old");
    folder_flush_fails = true;
    rm_result replacing = save_or_undo(path, "new"), creating = save_or_undo(scratch_path(*state, "other"), "new");
    rm_result making = rmi_make_folders_durably(scratch_path(*state, "a/b"));
    folder_flush_fails = false;
    assert_true(replacing == RM_ERR_IO && creating == RM_ERR_IO && making == RM_ERR_IO);
    assert_file_is(*state, "save", "old");
    assert_int_equal(count_entries(scratch_root(*state)), 1);

    folder_flushes = 0;
    assert_ok(save_or_undo(path, "new"));
    assert_ok(rmi_make_folders_durably(scratch_path(*state, "a/b")));
    assert_int_equal(folder_flushes, 3);
    assert_file_is(*state, "save", "new");
    assert_int_equal(count_entries(scratch_root(*state)), 2);
}
#else
ABSENT(a_commit_flushes_the_file_and_after_the_rename_its_folder, "it stands in for POSIX's fsync")
ABSENT(a_save_whose_folder_cannot_be_flushed_is_taken_back, "it stands in for POSIX's fsync")
#endif

static void a_save_through_links_writes_their_target(void **state)
{
    scratch_make_folder(*state, "synced");
    const char *path = scratch_path(*state, "save");
    assert_int_equal(symlink("synced/next", path), 0);
    assert_int_equal(symlink("slot1", scratch_path(*state, "synced/next")), 0);
    assert_ok(rmi_write_whole_file(path, "first", 5)); /* the links dangle until now */
    assert_ok(rmi_write_whole_file(path, "second", 6));
    assert_file_is(*state, "synced/slot1", "second");
    assert_int_equal(count_entries(scratch_path(*state, "synced")), 2);

    rmi_output output;
    assert_ok(rmi_output_open(&output, path));
    assert_ok(rmi_output_commit(&output));
    assert_file_is(*state, "save", "");
    assert_file_is(*state, "synced/slot1", "second");

    assert_int_equal(symlink("loop", scratch_path(*state, "loop")), 0);
    assert_result(rmi_write_whole_file(scratch_path(*state, "loop"), "", 0), RM_ERR_IO);
}

static void the_next_write_removes_what_killed_writers_left(void **state)
{
    enum { RIVALS = 6 };
    const char *path = scratch_path(*state, "save");
    rmi_output *outputs = calloc(RIVALS, sizeof *outputs);
    for (int i = 0; i < RIVALS; i++)
        assert_ok(rmi_output_open(&outputs[i], path));
    for (int i = 0; i < RIVALS; i++) {
        if (i == 1 || i == RIVALS - 1)
            rmi_file_close(outputs[i].file); /* all that happens to a killed process's file */
        else
            assert_ok(rmi_output_commit(&outputs[i]));
    }
    free(outputs);
    assert_int_equal(count_entries(scratch_root(*state)), 3);
    assert_ok(rmi_write_whole_file(path, "next", 4));
    assert_int_equal(count_entries(scratch_root(*state)), 1);
}

static void a_failed_commit_leaves_no_temporary_file(void **state)
{
    rmi_output output;
    assert_ok(rmi_output_open(&output, scratch_path(*state, "taken")));
    scratch_write_text(*state, "taken/inside", "");
    assert_result(rmi_output_commit(&output), RM_ERR_IO);
    assert_int_equal(count_entries(scratch_root(*state)), 1);
}

static void links_are_listed_as_links_and_followed_on_request(void **state)
{
    const char *target = scratch_write_text(*state, "target", "x");
    const char *alias = scratch_path(*state, "alias");
    assert_int_equal(symlink("target", alias), 0);
    scratch_make_folder(*state, "folder");
    size_t counts[RMI_FILE_SPECIAL + 1] = {0};
    assert_ok(rmi_list_folder(scratch_root(*state), count_by_kind, counts));
    assert_memory_equal(counts, ((size_t[]){3, 1, 1, 1, 0}), sizeof counts);

    rmi_file_status of_target, of_alias;
    assert_ok(rmi_path_status(target, false, &of_target));
    assert_ok(rmi_path_status(alias, false, &of_alias));
    assert_int_equal(of_alias.kind, RMI_FILE_LINK);
    assert_ok(rmi_path_status(alias, true, &of_alias));
    assert_true(of_alias.identity == of_target.identity);
    char real[RMI_PATH_SIZE];
    assert_ok(rmi_real_path(alias, real));
    assert_string_equal(strrchr(real, '/'), "/target");
}

static void folders_are_made_to_any_depth_but_not_over_a_file(void **state)
{
    assert_ok(rmi_make_folders(scratch_path(*state, "a/b//c/")));
    assert_ok(rmi_make_folders(scratch_path(*state, "a/b")));
    assert_ok(rmi_remove_empty_folder(scratch_path(*state, "a/b/c")));
    const char *moved = scratch_path(*state, "a/b/moved");
    assert_ok(rmi_rename_file(scratch_write_text(*state, "file", ""), moved));
    assert_result(rmi_make_folders(moved), RM_ERR_IO);
    assert_ok(rmi_remove_file(moved));
    assert_result(rmi_remove_file(moved), RM_ERR_NOT_FOUND);
}

static void a_joined_path_has_one_slash_and_a_limit(void **state)
{
    (void)state;
    char path[RMI_PATH_SIZE];
    assert_ok(rmi_join_path(path, "/", "a"));
    assert_ok(rmi_join_path(path, path, "b"));
    assert_string_equal(path, "/a/b");
    while (rmi_join_path(path, path, "c") == RM_OK)
        continue;
    assert_result(rm_last_result(), RM_ERR_LIMIT);
    assert_int_equal(strlen(path), RMI_PATH_SIZE - 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SCRATCH(a_whole_file_is_read_within_its_limit),
        WITH_SCRATCH(offsets_pass_4_gib_and_a_short_read_fails),
        WITH_SCRATCH(a_mapping_outlives_its_file_and_may_be_empty),
        WITH_SCRATCH(only_regular_files_are_opened_or_replaced),
        WITH_SCRATCH(the_old_file_stays_whole_until_the_commit),
        WITH_SCRATCH(a_commit_flushes_the_file_and_after_the_rename_its_folder),
        WITH_SCRATCH(a_save_whose_folder_cannot_be_flushed_is_taken_back),
        WITH_SCRATCH(a_save_through_links_writes_their_target),
        WITH_SCRATCH(the_next_write_removes_what_killed_writers_left),
        WITH_SCRATCH(writers_of_one_path_leave_each_others_temporary_files_alone),
        WITH_SCRATCH(a_failed_commit_leaves_no_temporary_file),
        WITH_SCRATCH(links_are_listed_as_links_and_followed_on_request),
        WITH_SCRATCH(folders_are_made_to_any_depth_but_not_over_a_file),
        WITH_SCRATCH(a_joined_path_has_one_slash_and_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
