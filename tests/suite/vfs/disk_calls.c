/* Counts of the library's calls to the file system, through the linker's --wrap. */
#include "disk_calls.h"

#include "base/os/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static _Thread_local disk_calls counts;

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp, bugprone-macro-parentheses) */
#define COUNTED(counter, function, parameters, arguments)                                                              \
    rm_result __real_##function parameters;                                                                            \
    rm_result __wrap_##function parameters;                                                                            \
    rm_result __wrap_##function parameters                                                                             \
    {                                                                                                                  \
        counts.counter++;                                                                                              \
        return __real_##function arguments;                                                                            \
    }

COUNTED(statuses, rmi_path_status, (const char *path, bool follow, rmi_file_status *status), (path, follow, status))
COUNTED(listings, rmi_list_folder,
        (const char *path, bool (*visit)(const char *, rmi_file_kind, void *), void *context), (path, visit, context))
COUNTED(resolutions, rmi_real_path, (const char *path, char *out), (path, out))
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp, bugprone-macro-parentheses) */

disk_calls take_disk_calls(void)
{
    disk_calls taken = counts;
    counts = (disk_calls){0};
    return taken;
}

void make_old(const char *path)
{
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){{1000, 1}, {1000, 1}}, 0), 0);
}

void make_old_files(scratch_folder *folder, const char *format, int count)
{
    const char *original = scratch_write_text(folder, "original", "same");
    make_old(original);
    int root = open(scratch_root(folder), O_RDONLY);
    for (int i = 0; i < count; i++) {
        char name[64];
        (void)snprintf(name, sizeof name, format, i);
        assert_int_equal(linkat(AT_FDCWD, original, root, name, 0), 0);
    }
    close(root);
    scratch_remove(folder, "original");
    make_old(scratch_root(folder));
}
