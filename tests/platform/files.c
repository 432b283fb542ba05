/* Paths, folders and files. */
#include "check.h"

#if defined(_WIN32)
#include "base/os/win32/win32.h"
#endif

static bool holds(stage *s, const char *name, const char *text)
{
    rm_allocator allocator = rm_get_allocator(s->rm);
    char *data;
    size_t size;
    CHECK_OK(rmi_read_whole_file(&allocator, path_of(s, name), 4096, &data, &size));
    bool equal = size == strlen(text) && strcmp(data, text) == 0;
    allocator.free(data, size + 1, allocator.user);
    return equal;
}

static bool append_name(const rm_entry *entry, void *names)
{
    snprintf((char *)names + strlen(names), 64, "%s=%d;", entry->name, (int)entry->size);
    return true;
}

static void utf8_names_load_and_list_in_any_spelling(stage *s)
{
    put_text(s, "Größe/Ünï ☃.txt", "snow");
    put_text(s, "Größe/深い/🎮.txt", "pad");
    put_text(s, "empty.txt", "");
    mount_folder(s, (rm_mount_desc){0});
    CHECK(loads_as(s, "gRöße\\\\ÜNï ☃.TXT", "snow"));
    CHECK(loads_as(s, "/Größe/x/../深い/🎮.txt", "pad"));
    CHECK(loads_as(s, "empty.txt", ""));
    char names[512] = "";
    CHECK_OK(rm_list(s->rm, NULL, append_name, names));
    CHECK(strcmp(names, "empty.txt=0;Größe/Ünï ☃.txt=4;Größe/深い/🎮.txt=3;") == 0);

    CHECK(!loads_as(s, "later.txt", "late"));
    put_text(s, "later.txt", "late");
    CHECK(loads_as(s, "later.txt", "late"));
}

static void a_path_of_700_bytes_works(stage *s)
{
    char name[701];
    for (size_t i = 0; i < sizeof name; i++)
        name[i] = i % 100 == 50 ? '/' : 'a';
    name[sizeof name - 1] = '\0';
    put_text(s, name, "deep");
    mount_folder(s, (rm_mount_desc){0});
    CHECK(loads_as(s, name, "deep"));

    char real[RMI_PATH_SIZE];
    CHECK_OK(rmi_real_path(path_of(s, name), real));
    CHECK(strlen(real) > strlen(s->path) && strcmp(real + strlen(real) - strlen(s->path), s->path) == 0);
}

static void what_is_no_file_is_refused_by_name(stage *s)
{
    rmi_file file;
    put_text(s, "folder/a.txt", "a");
    CHECK(!rm_mount_dir(s->rm, path_of(s, "нет"), NULL).bits);
    CHECK(rm_last_result() == RM_ERR_NOT_FOUND && strstr(rm_last_message(), "нет"));
    CHECK(rmi_file_open(path_of(s, "folder/a.txt/b"), &file, NULL) == RM_ERR_NOT_FOUND);
    CHECK(rmi_file_open(path_of(s, "folder"), &file, NULL) == RM_ERR_IO && strstr(rm_last_message(), "a folder"));
    CHECK(rmi_write_whole_file(path_of(s, "folder"), "", 0) == RM_ERR_IO);
    CHECK(rmi_make_folders(path_of(s, "folder/a.txt")) == RM_ERR_IO);
    CHECK(rmi_remove_empty_folder(path_of(s, "folder")) == RM_ERR_IO);
}

static bool count_entry(const char *name, rmi_file_kind kind, void *count)
{
    (void)name, (void)kind;
    ++*(int *)count;
    return true;
}

static void a_file_is_replaced_whole_or_not_at_all(stage *s)
{
    rmi_file_status before, after;
    put_text(s, "save", "old");
    CHECK_OK(rmi_path_status(path_of(s, "save"), true, &before));
    rmi_output output;
    CHECK_OK(rmi_output_open(&output, path_of(s, "save")));
    CHECK_OK(rmi_output_write(&output, 0, "half", 4));
    rmi_output_abandon(&output);
    CHECK(holds(s, "save", "old"));

    put_text(s, "save", "new");
    CHECK(holds(s, "save", "new"));
    CHECK_OK(rmi_path_status(path_of(s, "save"), true, &after));
    CHECK(after.stamp != before.stamp && llabs(after.modified_ns / 1000000 - rmi_wall_ms()) < 3600000);
    int entries = 0;
    CHECK_OK(rmi_list_folder(s->folder, count_entry, &entries));
    CHECK(entries == 1);
}

static void a_dead_writers_file_is_removed_but_not_a_live_ones(stage *s)
{
    rmi_output output;
    rmi_file_status status;
    CHECK_OK(rmi_output_open(&output, path_of(s, "save")));
    CHECK_OK(rmi_output_write(&output, 0, "slow", 4));
    put_text(s, "save", "quick");
    CHECK_OK(rmi_output_commit(&output));
    CHECK(holds(s, "save", "slow"));

    CHECK_OK(rmi_output_open(&output, path_of(s, "save")));
    rmi_file_close(output.file); /* as a kill would */
    put_text(s, "save", "next");
    CHECK(holds(s, "save", "next"));
    if (HAS_FILE_LOCKS)
        CHECK(rmi_path_status(output.temporary, false, &status) == RM_ERR_NOT_FOUND);
}

static void a_file_is_read_at_any_offset_and_mapped(stage *s)
{
    put_text(s, "digits", "0123456789");
    rmi_file file;
    char part[4];
    const void *mapped;
    CHECK_OK(rmi_file_open(path_of(s, "digits"), &file, NULL));
    CHECK(rmi_file_read(file, 6, part, 4) == RM_OK && memcmp(part, "6789", 4) == 0);
    CHECK(rmi_file_read(file, 1, part, 4) == RM_OK && memcmp(part, "1234", 4) == 0);
    CHECK(rmi_file_read(file, 8, part, 4) == RM_ERR_IO && strstr(rm_last_message(), "before byte 12"));
    CHECK(rmi_file_read(file, (UINT64_C(1) << 32) + 1, part, 4) == RM_ERR_IO);
    CHECK_OK(rmi_file_map(file, 0, 10, &mapped));
    rmi_file_close(file);
    CHECK(memcmp(mapped, "0123456789", 10) == 0);
    rmi_file_unmap(mapped, 10);
}

static void a_claimed_file_is_resumed_renamed_and_dated(stage *s)
{
    char part[RMI_PATH_SIZE];
    CHECK_OK(rmi_join_path(part, s->folder, "part"));
    put_text(s, "part", "stale");
    rmi_file file, second;
    uint64_t size;
    CHECK(rmi_file_claim(part, &file, &size) == RM_OK && size == 5);
    if (HAS_FILE_LOCKS)
        CHECK(rmi_file_claim(part, &second, &size) == RM_ERR_EXISTS);
    CHECK_OK(rmi_file_empty(file, part));
    CHECK_OK(rmi_file_write(file, part, 0, "ab", 2));
    CHECK_OK(rmi_file_write(file, part, 1, "cd", 2));
    CHECK_OK(rmi_file_flush(file, part));
    CHECK_OK(rmi_rename_file(part, path_of(s, "whole")));
    rmi_file_close(file);
    CHECK(holds(s, "whole", "acd"));

    int64_t tomorrow_ns = (rmi_wall_ms() / 2000 * 2 + 86400) * 1000000000;
    rmi_file_status status;
    CHECK_OK(rmi_touch_file(path_of(s, "whole"), tomorrow_ns));
    CHECK(rmi_path_status(s->path, true, &status) == RM_OK && status.modified_ns == tomorrow_ns);
}

static void a_log_is_emptied_or_appended_to(stage *s)
{
    static const char *const expected[] = {"line\n", "line\nline\n", "line\n"};
    for (size_t i = 0; i < COUNT(expected); i++) {
        FILE *stream;
        CHECK_OK(rmi_open_for_writing(path_of(s, "журнал"), i == 1, &stream));
        CHECK(fputs("line\n", stream) >= 0 && fclose(stream) == 0);
        CHECK(holds(s, "журнал", expected[i]));
    }
}

static void a_writable_mount_takes_saves_and_logs(stage *s)
{
    CHECK(rm_mount_dir(s->rm, path_of(s, "new/saves"), &(rm_mount_desc){.writable = true}).bits);
    CHECK_OK(rm_write_file(s->rm, "Slots/☃.txt", "old", 3));
    CHECK_OK(rm_write_file(s->rm, "slots/☃.TXT", "new", 3));
    for (int i = 0; i < 2; i++) {
        rm_stream *log = rm_stream_create(s->rm, "slots/☃.txt", RM_WRITE_APPEND);
        CHECK_OK(rm_stream_write(log, "+", 1));
        CHECK_OK(rm_stream_close(log));
    }
    CHECK_OK(rm_rename_file(s->rm, "slots/☃.txt", "kept.txt"));
    CHECK_OK(rm_remove_file(s->rm, "slots"));
    CHECK(loads_as(s, "kept.txt", "new++"));
    CHECK(rm_stat(s->rm, "slots", NULL) == RM_ERR_NOT_FOUND);

    char path[RMI_PATH_SIZE];
    CHECK(rm_get_program_folder(path, sizeof path) > 0 && rm_mount_dir(s->rm, path, NULL).bits);
    CHECK(rm_get_user_folder("Studio", "Game", path, sizeof path) > 0 && strstr(path, "/Studio/Game/"));
}

/* Enough for the folder to count as busy, so that its old listing stays in use where the system allows that. */
static void new_files_of_a_busy_folder_are_found_in_any_case(stage *s)
{
    mount_folder(s, (rm_mount_desc){0});
    for (int i = 0; i < 60; i++) {
        char made[16], asked[16];
        snprintf(made, sizeof made, "File%d", i);
        snprintf(asked, sizeof asked, "fILE%d", i);
        CHECK(rm_stat(s->rm, asked, NULL) == RM_ERR_NOT_FOUND);
        put_text(s, made, "");
        CHECK_OK(rm_stat(s->rm, asked, NULL));
    }
}

#if defined(_WIN32)

/* Both ways of the conversion could be wrong alike. */
static void the_system_sees_the_same_names(stage *s)
{
    wchar_t path[256];
    put_text(s, "é☃🎮.txt", "");
    CHECK(MultiByteToWideChar(CP_UTF8, 0, s->folder, -1, path, 200));
    CHECK(wcsncmp(path, L"pr\u00FCfung \u691C\u67FB", 10) == 0);
    CHECK(GetFileAttributesW(wcscat(path, L"\\\u00E9\u2603\U0001F3AE.txt")) != INVALID_FILE_ATTRIBUTES);
}

static void paths_may_have_backslashes_a_drive_or_the_long_prefix(stage *s)
{
    char real[RMI_PATH_SIZE], spelt[RMI_PATH_SIZE + 32];
    put_text(s, "sub/a.txt", "a");
    CHECK_OK(rmi_real_path(s->folder, real));
    static const char *const around[][2] = {{"", "\\sub\\"}, {"", "\\x\\..\\SUB"}, {"\\\\?\\", "\\sub"}};
    for (size_t i = 0; i < COUNT(around); i++) {
        snprintf(spelt, sizeof spelt, "%s%s%s", around[i][0], real, around[i][1]);
        rm_mount mount = rm_mount_dir(s->rm, spelt, NULL);
        CHECK(rm_mounts_of(s->rm, "a.txt", NULL, 0) == 1);
        CHECK_OK(rm_unmount(s->rm, mount));
    }
    snprintf(spelt, sizeof spelt, "%s\\sub\\b.txt", real);
    CHECK_OK(rmi_write_whole_file(spelt, "b", 1));
    CHECK(holds(s, "sub/b.txt", "b"));
}

static void devices_streams_and_ansi_paths_are_refused(stage *s)
{
    put_text(s, "a.txt", "a");
    CHECK(rmi_write_whole_file(path_of(s, "nul"), "b", 1) == RM_ERR_IO && strstr(rm_last_message(), "device"));
    CHECK(rmi_write_whole_file(path_of(s, "a.txt:b"), "b", 1) != RM_OK && strstr(rm_last_message(), "no name"));
    CHECK(!rm_mount_dir(s->rm, "pr\xFC", NULL).bits && strstr(rm_last_message(), "not UTF-8"));
    int entries = 0;
    CHECK(rmi_list_folder(s->folder, count_entry, &entries) == RM_OK && entries == 1);
}

#endif

const check file_checks[] = {
    CHECK_THAT(utf8_names_load_and_list_in_any_spelling),
    CHECK_THAT(a_path_of_700_bytes_works),
    CHECK_THAT(what_is_no_file_is_refused_by_name),
    CHECK_THAT(a_file_is_replaced_whole_or_not_at_all),
    CHECK_THAT(a_dead_writers_file_is_removed_but_not_a_live_ones),
    CHECK_THAT(a_file_is_read_at_any_offset_and_mapped),
    CHECK_THAT(a_claimed_file_is_resumed_renamed_and_dated),
    CHECK_THAT(a_log_is_emptied_or_appended_to),
    CHECK_THAT(a_writable_mount_takes_saves_and_logs),
    CHECK_THAT(new_files_of_a_busy_folder_are_found_in_any_case),
#if defined(_WIN32)
    CHECK_THAT(the_system_sees_the_same_names),
    CHECK_THAT(paths_may_have_backslashes_a_drive_or_the_long_prefix),
    CHECK_THAT(devices_streams_and_ansi_paths_are_refused),
#endif
    {0},
};
