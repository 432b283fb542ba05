/* The first include of each Win32 file: the system's header, its form of paths, and its errors. */
#ifndef RMI_BASE_WIN32_H
#define RMI_BASE_WIN32_H

#ifndef _WIN32_WINNT
#define _WIN32_WINNT 0x0A00
#endif
#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <windows.h>

#include "base/os/file_shared.h"
#include "base/text.h"

/* So that having a file open keeps nobody from writing, renaming or deleting it. */
#define RMI_SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)
#define RMI_TICKS_TO_1970 UINT64_C(116444736000000000) /* of 100 ns, from 1601 */
#define RMI_LARGEST_TRANSFER ((DWORD)1 << 24)          /* a share may refuse much more in one call */

/* Absolute, in UTF-16, and in the \\?\ form, to which MAX_PATH doesn't apply. */
typedef struct rmi_wide_path {
    wchar_t chars[RMI_PATH_SIZE + 16]; /* with room for the prefix and a wildcard */
    bool is_device;                    /* such as NUL, COM1 or a named pipe */
} rmi_wide_path;

/* These four fail as the system's own functions do, leaving the cause to GetLastError. */
bool rmi_widen_path(const char *path, rmi_wide_path *wide);
/* The same, but a device is ERROR_BAD_DEVICE. */
bool rmi_widen_disk_path(const char *path, rmi_wide_path *wide);
/* UTF-8 with '/' for '\', and a NUL. length is -1 for text that has a NUL itself. */
bool rmi_narrow_path(const wchar_t *wide, int length, char *out, size_t capacity);
/* CreateFileW, which opens folders too, and no device. */
HANDLE rmi_open_path(const char *path, DWORD access, DWORD sharing, DWORD creation, DWORD flags);

/* Reports GetLastError as "cannot VERB "PATH": CAUSE". path may be NULL. */
rm_result rmi_fail_to(const char *verb, const char *path);
/* Call it after a failure, with the number of earlier ones. If the cause may be that another program, such as a
 * virus scanner, has the file open for a moment, it sleeps and returns true. Otherwise it keeps GetLastError. */
bool rmi_pause_for_other_program(int failures);

/* Adds one argument to a command line, quoted as CommandLineToArgvW reads it. */
void rmi_append_argument(rmi_text *line, const char *argument);

/* Since 1970. Unsigned, so that an absurd date wraps instead of overflowing. */
static inline int64_t rmi_nanoseconds_of(FILETIME time)
{
    return (int64_t)((((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime) - RMI_TICKS_TO_1970) * 100);
}

/* Makes a read or a write start at an offset of its own, so that threads may share a file. */
static inline OVERLAPPED rmi_place_at(uint64_t offset)
{
    OVERLAPPED place = {0};
    place.Offset = (DWORD)offset;
    place.OffsetHigh = (DWORD)(offset >> 32);
    return place;
}

static inline DWORD rmi_transfer_size(size_t left)
{
    return left < RMI_LARGEST_TRANSFER ? (DWORD)left : RMI_LARGEST_TRANSFER;
}

#endif
