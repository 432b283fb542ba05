/* system.h on Windows. utf8.manifest makes the narrow calls take UTF-8. */
#include "base/os/win32/win32.h"

#include "support.h"

#include "base/os/process.h"

#include <fcntl.h>
#include <io.h>
#include <psapi.h>

__attribute__((constructor)) static void leave_line_ends_alone(void)
{
    _fmode = _O_BINARY;
}

/* ---- Processes ---- */

static HANDLE inheritable(int descriptor, int otherwise)
{
    HANDLE handle = (HANDLE)_get_osfhandle(descriptor < 0 ? otherwise : descriptor);
    SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    return handle;
}

intptr_t process_start(const char *const *words, const char *folder, int out_descriptor, int err_descriptor)
{
    char line[8192];
    rmi_text text = rmi_text_fixed(line, sizeof line);
    for (; *words; words++)
        rmi_append_argument(&text, *words);
    assert_false(text.cut);
    STARTUPINFOA startup = {.cb = sizeof startup,
                            .dwFlags = STARTF_USESTDHANDLES,
                            .hStdOutput = inheritable(out_descriptor, STDOUT_FILENO),
                            .hStdError = inheritable(err_descriptor, STDERR_FILENO)};
    /* With a console of its own, so that a Ctrl+C reaches no other program. */
    PROCESS_INFORMATION process;
    if (!CreateProcessA(NULL, line, NULL, NULL, TRUE, CREATE_NO_WINDOW, NULL, folder, &startup, &process))
        fail_msg("cannot start %s: error %lu", line, GetLastError());
    CloseHandle(process.hThread);
    return (intptr_t)process.hProcess;
}

int process_wait(intptr_t process)
{
    DWORD code;
    WaitForSingleObject((HANDLE)process, INFINITE);
    assert_true(GetExitCodeProcess((HANDLE)process, &code));
    CloseHandle((HANDLE)process);
    return (int)code;
}

static BOOL WINAPI ignore_event(DWORD event)
{
    (void)event;
    return TRUE;
}

/* Only a program on the same console can send one, and it gets the event too. */
void process_signal(intptr_t process, int number)
{
    (void)number;
    FreeConsole();
    assert_true(AttachConsole(GetProcessId((HANDLE)process)));
    assert_true(SetConsoleCtrlHandler(ignore_event, TRUE));
    assert_true(GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0));
}

int open_terminal(int *screen)
{
    *screen = -1;
    skip_because("Windows has no terminal that passes on the bytes as they were written");
    return -1;
}

bool is_unlocked(void *native_mutex)
{
    if (!TryAcquireSRWLockExclusive(native_mutex))
        return false;
    ReleaseSRWLockExclusive(native_mutex);
    return true;
}

long peak_resident_kib(void)
{
    PROCESS_MEMORY_COUNTERS counters = {0};
    K32GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
    return (long)(counters.PeakWorkingSetSize / 1024);
}

/* ---- Files ---- */

void make_temporary_folder(char *path, size_t capacity)
{
    char made[RMI_PATH_SIZE];
    assert_ok(rmi_make_temporary_folder(made));
    assert_in_range(snprintf(path, capacity, "%s", made), 1, capacity - 1);
}

void set_file_time(const char *path, int64_t seconds, long nanoseconds)
{
    uint64_t ticks = RMI_TICKS_TO_1970 + (uint64_t)(seconds * 10000000 + nanoseconds / 100);
    HANDLE handle = rmi_open_path(path, FILE_WRITE_ATTRIBUTES, RMI_SHARE_ALL, OPEN_EXISTING, 0);
    assert_true(SetFileTime(handle, NULL, NULL, &(FILETIME){(DWORD)ticks, (DWORD)(ticks >> 32)}));
    CloseHandle(handle);
}

void limit_file_size(size_t bytes)
{
    (void)bytes;
    skip_because("Windows has no limit on the size of a process's files");
}

static HANDLE mapped_file;

char *map_first_byte(const char *path)
{
    mapped_file = rmi_open_path(path, GENERIC_READ | GENERIC_WRITE, RMI_SHARE_ALL, OPEN_EXISTING, 0);
    HANDLE mapping = CreateFileMappingW(mapped_file, NULL, PAGE_READWRITE, 0, 0, NULL);
    char *byte = MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, 1);
    assert_non_null(byte);
    CloseHandle(mapping);
    return byte;
}

void unmap_first_byte(char *byte)
{
    UnmapViewOfFile(byte);
    CloseHandle(mapped_file);
}

/* ---- POSIX ---- */

int symlink(const char *target, const char *path)
{
    (void)target;
    (void)path;
    skip_because("Wine cannot make symbolic links");
    return -1;
}

int mkfifo(const char *path, int mode)
{
    (void)path;
    (void)mode;
    skip_because("Windows has no FIFOs among its files");
    return -1;
}

int link(const char *path, const char *second)
{
    return rmi_link_file(path, second) ? 0 : -1;
}

int setenv(const char *name, const char *value, int overwrite)
{
    return !overwrite && getenv(name) ? 0 : _putenv_s(name, value);
}

int unsetenv(const char *name)
{
    return _putenv_s(name, "");
}

int pipe(int ends[2])
{
    return _pipe(ends, 65536, _O_BINARY | _O_NOINHERIT);
}

ssize_t pwrite(int descriptor, const void *data, size_t size, int64_t offset)
{
    return _lseeki64(descriptor, offset, SEEK_SET) < 0 ? -1 : write(descriptor, data, (unsigned)size);
}

void *memmem(const void *data, size_t size, const void *part, size_t part_size)
{
    for (size_t at = 0; at + part_size <= size; at++) {
        if (memcmp((const char *)data + at, part, part_size) == 0)
            return (char *)data + at;
    }
    return NULL;
}

char *stpcpy(char *to, const char *text)
{
    size_t length = strlen(text);
    return (char *)memcpy(to, text, length + 1) + length;
}

char *strndup(const char *text, size_t most)
{
    size_t length = strnlen(text, most);
    char *copy = calloc(1, length + 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

int rename_over(const char *from, const char *to)
{
    if (rmi_rename_file(from, to) == RM_OK)
        return 0;
    print_error("%s\n", rm_last_message());
    return -1;
}

int truncate_sparsely(const char *path, int64_t size)
{
    HANDLE handle = rmi_open_path(path, GENERIC_WRITE, RMI_SHARE_ALL, OPEN_EXISTING, 0);
    FILE_END_OF_FILE_INFO end = {.EndOfFile.QuadPart = size};
    bool done = SetFileInformationByHandle(handle, FileEndOfFileInfo, &end, sizeof end);
    CloseHandle(handle);
    return done ? 0 : -1;
}
