/* Between the library's paths and errors and those of Windows. */
#include "base/os/win32/win32.h"

#include <string.h>
#include <wchar.h>

#define PREFIX_LENGTH 4     /* of \\?\ and of \\.\ */
#define UNC_PREFIX_LENGTH 7 /* of \\?\UNC */
#define MOST_PAUSES 8       /* each twice the last: a quarter of a second in all */

static bool refuse_with(DWORD error)
{
    SetLastError(error);
    return false;
}

/* ---- Paths ---- */

static bool starts_with_drive(const wchar_t *path)
{
    return path[0] != L'\0' && path[1] == L':' && path[2] == L'\\';
}

/* The \\?\ form turns off all parsing, so the system has to resolve "..", '/' and the working folder first. */
static bool make_full(const char *path, wchar_t full[RMI_PATH_SIZE])
{
    wchar_t given[RMI_PATH_SIZE];
    if (path[0] == '\0')
        return refuse_with(ERROR_PATH_NOT_FOUND);
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, given, RMI_PATH_SIZE))
        return false;
    for (wchar_t *slash = given; (slash = wcschr(slash, L'/')) != NULL;)
        *slash = L'\\';
    DWORD length = GetFullPathNameW(given, RMI_PATH_SIZE, full, NULL);
    return length < RMI_PATH_SIZE ? length > 0 : refuse_with(ERROR_INSUFFICIENT_BUFFER);
}

bool rmi_widen_path(const char *path, rmi_wide_path *wide)
{
    wchar_t full[RMI_PATH_SIZE];
    if (!make_full(path, full))
        return false;
    bool in_devices = wcsncmp(full, L"\\\\.\\", PREFIX_LENGTH) == 0;
    bool has_prefix = in_devices || wcsncmp(full, L"\\\\?\\", PREFIX_LENGTH) == 0;
    bool is_share = !has_prefix && full[0] == L'\\';
    const wchar_t *rest = full + (has_prefix ? PREFIX_LENGTH : is_share);
    wide->is_device = in_devices && !starts_with_drive(rest);

    /* "a.png:b" would be a hidden stream of a.png. */
    if (!wide->is_device && wcschr(rest + (starts_with_drive(rest) ? 2 : 0), L':'))
        return refuse_with(ERROR_INVALID_NAME);
    size_t prefix_length = is_share ? UNC_PREFIX_LENGTH : PREFIX_LENGTH;
    wmemcpy(wide->chars, L"\\\\?\\UNC", prefix_length);
    wmemcpy(wide->chars + prefix_length, rest, wcslen(rest) + 1);
    return true;
}

bool rmi_widen_disk_path(const char *path, rmi_wide_path *wide)
{
    return rmi_widen_path(path, wide) && (!wide->is_device || refuse_with(ERROR_BAD_DEVICE));
}

bool rmi_narrow_path(const wchar_t *wide, int length, char *out, size_t capacity)
{
    int size = WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, wide, length, out, (int)capacity - 1, NULL, NULL);
    out[size] = '\0';
    for (char *slash = out; (slash = strchr(slash, '\\')) != NULL;)
        *slash = '/';
    return size > 0;
}

HANDLE rmi_open_path(const char *path, DWORD access, DWORD sharing, DWORD creation, DWORD flags)
{
    rmi_wide_path wide;
    if (!rmi_widen_disk_path(path, &wide))
        return INVALID_HANDLE_VALUE;
    return CreateFileW(wide.chars, access, sharing, NULL, creation, flags | FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

/* ---- Errors ---- */

static rm_result result_of_error(DWORD error)
{
    switch (error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
    case ERROR_DIRECTORY:
    case ERROR_DELETE_PENDING:
    case ERROR_INVALID_NAME:
        return RM_ERR_NOT_FOUND;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
        return RM_ERR_NO_MEMORY;
    default:
        return RM_ERR_IO;
    }
}

/* Our own wording, for the errors whose system message would mislead. */
static const char *own_words_for(DWORD error)
{
    switch (error) {
    case ERROR_NO_UNICODE_TRANSLATION:
        return "the path is not UTF-8; convert it from the ANSI code page or from UTF-16 first";
    case ERROR_INSUFFICIENT_BUFFER:
        return "the path is too long";
    case ERROR_INVALID_NAME:
        return "Windows allows no name that is very long, or has one of < > : \" | ? *";
    case ERROR_BAD_DEVICE:
        return "Windows keeps that name for a device, not a regular file";
    case ERROR_ACCESS_DENIED:
        return "access is denied, or another program has it open";
    default:
        return NULL;
    }
}

static void describe_error(DWORD error, char *out, size_t capacity)
{
    wchar_t words[256];
    DWORD flags = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS;
    DWORD length = FormatMessageW(flags, NULL, error, 0, words, ARRAYSIZE(words), NULL);
    while (length > 0 && wcschr(L" .\r\n", words[length - 1]))
        length--;
    if (!rmi_narrow_path(words, (int)length, out, capacity))
        snprintf(out, capacity, "Windows error %lu", error);
}

rm_result rmi_fail_to(const char *verb, const char *path)
{
    DWORD error = GetLastError();
    char buffer[768];
    const char *cause = own_words_for(error);
    if (!cause) {
        describe_error(error, buffer, sizeof buffer);
        cause = buffer;
    }
    if (path)
        return rm_fail(result_of_error(error), "cannot %s \"%s\": %s", verb, path, cause);
    return rm_fail(result_of_error(error), "cannot %s: %s", verb, cause);
}

bool rmi_pause_for_other_program(int failures)
{
    DWORD error = GetLastError();
    if (failures >= MOST_PAUSES || (error != ERROR_SHARING_VIOLATION && error != ERROR_ACCESS_DENIED))
        return false;
    Sleep((DWORD)1 << failures);
    return true;
}
