/* Checks the library on the platform that it was built for, in a new folder under the working one. Arguments pick the
 * checks whose names contain one of them. */
#include "check.h"

#include <inttypes.h>

_Noreturn void fail_check(const char *condition, const char *file, int line)
{
    printf("FAILED\n%s:%d: %s\nthe last error was %s: %s\n", file, line, condition, rm_result_name(rm_last_result()),
           rm_last_message());
    exit(EXIT_FAILURE);
}

void run_frame(stage *s)
{
    CHECK_OK(rm_update(s->rm, 2000));
    rmi_sleep_us(1000);
}

const char *path_of(stage *s, const char *name)
{
    CHECK_OK(rmi_join_path(s->path, s->folder, name));
    return s->path;
}

void put_bytes(stage *s, const char *name, const void *data, size_t size)
{
    *strrchr(path_of(s, name), '/') = '\0';
    CHECK_OK(rmi_make_folders(s->path));
    CHECK_OK(rmi_write_whole_file(path_of(s, name), data, size));
}

void put_text(stage *s, const char *name, const char *text)
{
    put_bytes(s, name, text, strlen(text));
}

rm_mount mount_folder(stage *s, rm_mount_desc desc)
{
    rm_mount mount = rm_mount_dir(s->rm, s->folder, &desc);
    CHECK(mount.bits);
    return mount;
}

bool reads(stage *s, rm_handle handle, const char *text)
{
    return rm_status(s->rm, handle) == RM_OK && strcmp(((const rm_text *)rm_get(s->rm, handle))->chars, text) == 0;
}

bool loads_as(stage *s, const char *name, const char *text)
{
    rm_handle handle = rm_acquire(s->rm, s->text, name);
    bool equal = reads(s, handle, text);
    CHECK_OK(rm_release(s->rm, handle));
    return equal;
}

/* ---- Running them ---- */

static bool note_entry(const char *name, rmi_file_kind kind, void *path)
{
    (void)kind;
    CHECK_OK(rmi_join_path(path, path, name));
    return false;
}

/* One entry at a time, since a listing need not survive removals. */
static void remove_tree(const char *path)
{
    rmi_file_status status;
    CHECK_OK(rmi_path_status(path, false, &status));
    size_t length = strlen(path);
    while (status.kind == RMI_FILE_FOLDER) {
        char entry[RMI_PATH_SIZE];
        memcpy(entry, path, length + 1);
        CHECK_OK(rmi_list_folder(path, note_entry, entry));
        if (entry[length] == '\0')
            break;
        remove_tree(entry);
    }
    CHECK_OK(status.kind == RMI_FILE_FOLDER ? rmi_remove_empty_folder(path) : rmi_remove_file(path));
}

static void count_warning(rm_log_level level, const char *message, void *user)
{
    (void)message;
    if (level == RM_LOG_WARNING)
        rmi_atomic_fetch_add(&((stage *)user)->warnings, 1);
}

static void run_check(const check *one, uint32_t workers)
{
    stage s = {.workers = workers};
    snprintf(s.folder, sizeof s.folder, "prüfung 検査 %" PRIx64, rmi_now_us());
    CHECK_OK(rmi_make_folders(s.folder));
    s.rm = rm_create(&(rm_config){.workers = workers, .log = count_warning, .user = &s});
    CHECK(s.rm);
    s.text = rm_register_text(s.rm);
    one->run(&s);
    CHECK(rm_destroy(s.rm) == 0);
    remove_tree(s.folder);
}

static bool is_picked(const char *name, int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strstr(name, argv[i]))
            return true;
    }
    return argc < 2;
}

int main(int argc, char **argv)
{
    static const check *const lists[] = {file_checks,    thread_checks, image_checks, codec_checks,
                                         archive_checks, bank_checks,   reload_checks};
    static const uint32_t workers[] = {0, 1, 4};
    size_t runs = rmi_has_threads() ? COUNT(workers) : 1;
    int passed = 0, left_out = 0;
    for (size_t i = 0; i < COUNT(lists); i++) {
        for (const check *one = lists[i]; one->name; one++) {
            if (!is_picked(one->name, argc, argv))
                continue;
            printf("%-76s", one->name);
            fflush(stdout);
            for (size_t run = 0; one->possible && run < runs; run++)
                run_check(one, workers[run]);
            puts(one->possible ? "ok" : "not in this build");
            ++*(one->possible ? &passed : &left_out);
        }
    }
    printf("%d passed, %d left out; %zu-bit, with %s workers\n", passed, left_out, sizeof(void *) * 8,
           runs > 1 ? "0, 1 and 4" : "0");
    return passed > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
