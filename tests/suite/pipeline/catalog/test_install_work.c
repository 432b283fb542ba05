/* What an install asks of the system, counted: entries listed, and folders flushed. */
#include "world.h"

#include "base/os/file.h"

static size_t entries_read;
static char flushed[4096]; /* the last part of each folder's path, since the last rename */

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker's names */
bool __real_rmi_folder_reader_next(rmi_folder_reader *reader, rm_result *result);
bool __wrap_rmi_folder_reader_next(rmi_folder_reader *reader, rm_result *result);
rm_result __wrap_rmi_flush_folder(const char *path);
int __real_rename(const char *from, const char *to);
int __wrap_rename(const char *from, const char *to);

bool __wrap_rmi_folder_reader_next(rmi_folder_reader *reader, rm_result *result)
{
    entries_read += strstr(reader->path, "/user") != NULL;
    return __real_rmi_folder_reader_next(reader, result);
}

rm_result __wrap_rmi_flush_folder(const char *path)
{
    snprintf(flushed + strlen(flushed), sizeof flushed - strlen(flushed), "%s ", strrchr(path, '/') + 1);
    return RM_OK;
}

int __wrap_rename(const char *from, const char *to)
{
    flushed[0] = '\0';
    return __real_rename(from, to);
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

static void a_full_folder_is_listed_once_however_many_files_come(void **state)
{
    world *w = *state;
    enum { FILES = 40 };
    for (int i = 0; i < FILES; i++) {
        char name[32];
        snprintf(name, sizeof name, "user/art/old%d", i);
        scratch_write_text(w->disk, name, "");
        snprintf(name, sizeof name, "in/art/new%d", i);
        scratch_write_text(w->disk, name, "");
    }
    entries_read = 0;
    assert_ok(rm_install_file(w->rm, scratch_path(w->disk, "in"), &w->install));
    assert_in_range(entries_read, FILES, 2 * FILES);
}

static void each_changed_folder_is_flushed_once_after_the_last_rename(void **state)
{
    world *w = *state;
    assert_ok(rm_install_file(w->rm, write_pit_download(w), &w->install));
    assert_string_equal(flushed, "maps Ann user std Bob .resmgr ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_WORLD(a_full_folder_is_listed_once_however_many_files_come),
        WITH_WORLD(each_changed_folder_is_flushed_once_after_the_last_rename),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
