/* Making, writing, renaming and removing files on Windows. */
#include "base/os/win32/win32.h"

#include "base/os/thread.h"

#include <fcntl.h>
#include <io.h>
#include <string.h>
#include <wchar.h>

/* From Windows 10, version 1607, on. Older headers lack them. */
#define RENAME_INFO_EX ((FILE_INFO_BY_HANDLE_CLASS)22)
#define RENAME_REPLACES 1
#define RENAME_AS_POSIX 2

#define RIVAL_WRITERS 16 /* how often a replacement is tried again after others got in between its two steps */

/* FILE_RENAME_INFO, with room for its name. */
typedef struct rename_request {
    DWORD flags;
    HANDLE root;
    DWORD name_bytes;
    rmi_wide_path name;
} rename_request;

_Static_assert(offsetof(rename_request, name) == offsetof(FILE_RENAME_INFO, FileName), "the system's layout");

/* ---- Folders and names ---- */

static bool wide_path_is_folder(const wchar_t *path)
{
    DWORD attributes = GetFileAttributesW(path);
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY);
}

static bool make_wide_folder(const wchar_t *path)
{
    if (CreateDirectoryW(path, NULL))
        return true;
    /* For a folder that is there, a drive or a read-only share answers something other than ERROR_ALREADY_EXISTS. */
    DWORD error = GetLastError();
    bool is_there = wide_path_is_folder(path);
    SetLastError(error);
    return is_there;
}

rm_result rmi_make_folders(const char *path)
{
    rmi_wide_path wide;
    if (!rmi_widen_disk_path(path, &wide))
        return rmi_fail_to("make the folder", path);
    if (make_wide_folder(wide.chars))
        return RM_OK;
    /* The first parts name a drive or a server, and can't be made. Any other failure shows at the last part. */
    for (wchar_t *slash = wide.chars + 4; (slash = wcschr(slash + 1, L'\\')) != NULL;) {
        *slash = L'\0';
        (void)CreateDirectoryW(wide.chars, NULL);
        *slash = L'\\';
    }
    return make_wide_folder(wide.chars) ? RM_OK : rmi_fail_to("make the folder", path);
}

/* Renames a plain, writable file to a name beside it, which listings leave out as they do a writer's temporary file.
 * Without NTFS, and under Wine, that is the only way to free the name of a file that is open. */
static bool move_aside(const wchar_t *path, rmi_wide_path *aside)
{
    /* A path that is missing has every attribute. */
    if (GetFileAttributesW(path) & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_READONLY))
        return false;
    size_t folder_length = (size_t)(wcsrchr(path, L'\\') - path);
    wmemcpy(aside->chars, path, folder_length);
    return swprintf(aside->chars + folder_length, ARRAYSIZE(aside->chars) - folder_length, L"\\.resmgr-%lx-%llx.tmp",
                    GetCurrentThreadId(), (unsigned long long)rmi_now_us()) > 0 &&
           MoveFileExW(path, aside->chars, 0);
}

/* It goes when its last reader closes it. Unlike DeleteFileW, this serves for a file that is mapped, though not for a
 * running program or a loaded DLL. */
static bool discard_aside(const rmi_wide_path *aside)
{
    HANDLE handle = CreateFileW(aside->chars, DELETE, RMI_SHARE_ALL, NULL, OPEN_EXISTING,
                                FILE_FLAG_DELETE_ON_CLOSE | FILE_FLAG_OPEN_REPARSE_POINT, NULL);
    bool deleted = DeleteFileW(aside->chars); /* on NTFS, this takes it out of its folder at once */
    if (handle != INVALID_HANDLE_VALUE)
        CloseHandle(handle);
    return deleted || handle != INVALID_HANDLE_VALUE;
}

rm_result rmi_remove_file(const char *path)
{
    rmi_wide_path wide, aside;
    if (!rmi_widen_disk_path(path, &wide))
        return rmi_fail_to("remove", path);
    if (move_aside(wide.chars, &aside)) {
        if (discard_aside(&aside))
            return RM_OK;
        if (!MoveFileExW(aside.chars, wide.chars, 0))
            return rmi_fail_to("remove", path);
    }
    for (int failures = 0; !DeleteFileW(wide.chars); failures++) {
        if (GetLastError() != ERROR_SHARING_VIOLATION || !rmi_pause_for_other_program(failures))
            return rmi_fail_to("remove", path);
    }
    return RM_OK;
}

rm_result rmi_remove_empty_folder(const char *path)
{
    rmi_wide_path wide;
    return rmi_widen_disk_path(path, &wide) && RemoveDirectoryW(wide.chars) ? RM_OK
                                                                            : rmi_fail_to("remove the folder", path);
}

/* Unlike MoveFileExW this replaces a file that is open, such as a mounted pack, but only NTFS can do it. */
static bool rename_as_posix(const wchar_t *from, rename_request *request)
{
    HANDLE handle = CreateFileW(from, DELETE | SYNCHRONIZE, RMI_SHARE_ALL, NULL, OPEN_EXISTING,
                                FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT, NULL);
    if (handle == INVALID_HANDLE_VALUE)
        return false;
    request->name_bytes = (DWORD)(wcslen(request->name.chars) * sizeof(wchar_t));
    bool renamed = SetFileInformationByHandle(handle, RENAME_INFO_EX, request, sizeof *request);
    CloseHandle(handle);
    return renamed;
}

static bool move_path(const wchar_t *from, const wchar_t *to)
{
    return MoveFileExW(from, to, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH);
}

/* This comes last, since between the two renames the path has no file. */
static bool replace_in_two_steps(const wchar_t *from, const wchar_t *to)
{
    rmi_wide_path aside;
    bool moved = !wide_path_is_folder(from) && move_aside(to, &aside);
    bool replaced = move_path(from, to);
    DWORD error = GetLastError();
    /* After a failure the old file goes back, unless another writer has filled the gap. */
    if (moved && (replaced || (!MoveFileExW(aside.chars, to, 0) && GetLastError() == ERROR_ALREADY_EXISTS)))
        (void)discard_aside(&aside);
    SetLastError(error);
    return replaced;
}

static bool rename_path(const char *from, const char *to)
{
    rmi_wide_path old;
    rename_request request = {.flags = RENAME_REPLACES | RENAME_AS_POSIX};
    if (!rmi_widen_disk_path(from, &old) || !rmi_widen_disk_path(to, &request.name))
        return false;
    for (int failures = 0;; failures++) {
        if (move_path(old.chars, request.name.chars))
            return true;
        DWORD error = GetLastError();
        if (error == ERROR_ACCESS_DENIED && rename_as_posix(old.chars, &request))
            return true;
        SetLastError(error);
        if (rmi_pause_for_other_program(failures))
            continue;
        for (int tries = 0; tries < RIVAL_WRITERS && GetLastError() == ERROR_ACCESS_DENIED; tries++) {
            if (replace_in_two_steps(old.chars, request.name.chars))
                return true;
        }
        return false;
    }
}

rm_result rmi_rename_file(const char *from, const char *to)
{
    if (rename_path(from, to))
        return RM_OK;
    rm_result result = rmi_fail_to("rename", from);
    return rm_fail(result, "%s (the new name was to be \"%s\")", rm_last_message(), to);
}

/* Windows resolves only links whose target exists, so a write through a dangling link fails. */
rm_result rmi_follow_link(const char *path, char out[RMI_PATH_SIZE])
{
    rmi_file_status status;
    bool is_link = rmi_path_status(path, false, &status) == RM_OK && status.kind == RMI_FILE_LINK;
    return is_link ? rmi_real_path(path, out) : rmi_join_path(out, "", path);
}

/* ---- Writing ---- */

rm_result rmi_open_for_writing(const char *path, bool append, FILE **stream)
{
    /* Not rmi_open_path, since a log may well go to NUL or CON. */
    rmi_wide_path wide;
    HANDLE handle = INVALID_HANDLE_VALUE;
    if (rmi_widen_path(path, &wide)) {
        DWORD creation = wide.is_device ? OPEN_EXISTING : append ? OPEN_ALWAYS : CREATE_ALWAYS;
        handle = CreateFileW(wide.chars, GENERIC_WRITE, RMI_SHARE_ALL, NULL, creation, 0, NULL);
    }
    if (handle == INVALID_HANDLE_VALUE)
        return rmi_fail_to("write", path);

    int descriptor = _open_osfhandle((intptr_t)handle, _O_WRONLY | _O_NOINHERIT | (append ? _O_APPEND : 0));
    *stream = descriptor < 0 ? NULL : _fdopen(descriptor, append ? "ab" : "wb");
    if (*stream)
        return RM_OK;
    if (descriptor < 0)
        CloseHandle(handle);
    else
        _close(descriptor);
    return rm_fail(RM_ERR_IO, "cannot write \"%s\": the C library has too many files open", path);
}

/* A writer keeps its temporary file open until it is renamed or removed, and meanwhile an exclusive open fails. */
bool rmi_remove_if_abandoned(const char *temporary)
{
    HANDLE handle =
        rmi_open_path(temporary, DELETE, 0, OPEN_EXISTING, FILE_FLAG_DELETE_ON_CLOSE | FILE_FLAG_OPEN_REPARSE_POINT);
    if (handle == INVALID_HANDLE_VALUE)
        return GetLastError() == ERROR_SHARING_VIOLATION;
    CloseHandle(handle);
    return true;
}

rm_result rmi_check_replaceable(const char *path)
{
    rmi_file_status old;
    return rmi_path_status(path, true, &old) == RM_OK ? rmi_require_regular("write", path, old.kind) : RM_OK;
}

rm_result rmi_create_temporary(rmi_output *output)
{
    /* Access is denied for a moment if another writer is just removing a file of this name. */
    for (int failures = 0;; failures++) {
        HANDLE handle = rmi_open_path(output->temporary, GENERIC_READ | GENERIC_WRITE, RMI_SHARE_ALL, CREATE_NEW, 0);
        output->file.native = (intptr_t)handle;
        if (handle != INVALID_HANDLE_VALUE)
            return RM_OK;
        if (GetLastError() == ERROR_FILE_EXISTS)
            return RM_ERR_EXISTS;
        if (!rmi_pause_for_other_program(failures))
            return rmi_fail_to("write", output->path);
    }
}

bool rmi_link_file(const char *path, const char *second)
{
    rmi_wide_path old, wide;
    return rmi_widen_disk_path(path, &old) && rmi_widen_disk_path(second, &wide) &&
           CreateHardLinkW(wide.chars, old.chars, NULL);
}

rm_result rmi_rename_temporary(rmi_output *output)
{
    return rename_path(output->temporary, output->path) ? RM_OK : rmi_fail_to("replace", output->path);
}

rm_result rmi_file_write(rmi_file file, const char *path, uint64_t offset, const void *data, size_t size)
{
    DWORD put = 0;
    for (size_t done = 0; done < size; done += put) {
        OVERLAPPED place = rmi_place_at(offset + done);
        if (!WriteFile((HANDLE)file.native, (const char *)data + done, rmi_transfer_size(size - done), &put, &place))
            return rmi_fail_to("write", path);
        if (put == 0)
            return rm_fail(RM_ERR_IO, "cannot write \"%s\": the disk is full", path);
    }
    return RM_OK;
}

/* Takes over a handle that was just opened for writing, or closes it if the path is not a regular file. */
static rm_result keep_if_regular(HANDLE handle, const char *path, rmi_file *file, uint64_t *size)
{
    rmi_file_status status;
    rm_result result = rmi_path_status(path, false, &status);
    if (result == RM_OK)
        result = rmi_require_regular("write", path, status.kind);
    if (result != RM_OK) {
        CloseHandle(handle);
        return result;
    }
    file->native = (intptr_t)handle;
    *size = status.size;
    return RM_OK;
}

rm_result rmi_file_open_to_append(const char *path, rmi_file *file, uint64_t *size)
{
    HANDLE handle = rmi_open_path(path, GENERIC_WRITE, RMI_SHARE_ALL, OPEN_ALWAYS, FILE_FLAG_OPEN_REPARSE_POINT);
    if (handle == INVALID_HANDLE_VALUE)
        return rmi_fail_to("write", path);
    return keep_if_regular(handle, path, file, size);
}

rm_result rmi_file_append(rmi_file file, const char *path, const void *data, size_t size)
{
    DWORD put = 0;
    for (size_t done = 0; done < size; done += put) {
        OVERLAPPED end = rmi_place_at(UINT64_MAX); /* which means the end of the file */
        if (!WriteFile((HANDLE)file.native, (const char *)data + done, rmi_transfer_size(size - done), &put, &end))
            return rmi_fail_to("write", path);
        if (put == 0)
            return rm_fail(RM_ERR_IO, "cannot write \"%s\": the disk is full", path);
    }
    return RM_OK;
}

/* A file system that cannot flush is no reason to lose the file. */
rm_result rmi_file_flush(rmi_file file, const char *path)
{
    bool flushed = FlushFileBuffers((HANDLE)file.native) || GetLastError() == ERROR_INVALID_FUNCTION ||
                   GetLastError() == ERROR_NOT_SUPPORTED;
    return flushed ? RM_OK : rmi_fail_to("write", path);
}

rm_result rmi_flush_folder(const char *path)
{
    HANDLE handle = rmi_open_path(path, GENERIC_WRITE, RMI_SHARE_ALL, OPEN_EXISTING, 0);
    if (handle == INVALID_HANDLE_VALUE)
        return GetLastError() == ERROR_ACCESS_DENIED ? RM_OK : rmi_fail_to("flush the folder", path);
    /* Only some file systems can flush a folder. Renames are written through on all of them. */
    (void)FlushFileBuffers(handle);
    CloseHandle(handle);
    return RM_OK;
}

/* ---- Files that processes share ---- */

rm_result rmi_file_claim(const char *path, rmi_file *file, uint64_t *size)
{
    /* Not sharing it with writers is the lock. */
    HANDLE handle = rmi_open_path(path, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_DELETE, OPEN_ALWAYS,
                                  FILE_FLAG_OPEN_REPARSE_POINT);
    if (handle == INVALID_HANDLE_VALUE && GetLastError() == ERROR_SHARING_VIOLATION)
        return rm_fail(RM_ERR_EXISTS, "\"%s\" is being written already", path);
    if (handle == INVALID_HANDLE_VALUE)
        return rmi_fail_to("write", path);

    return keep_if_regular(handle, path, file, size);
}

rm_result rmi_file_empty(rmi_file file, const char *path)
{
    FILE_END_OF_FILE_INFO end = {0};
    bool emptied = SetFileInformationByHandle((HANDLE)file.native, FileEndOfFileInfo, &end, sizeof end);
    return emptied ? RM_OK : rmi_fail_to("write", path);
}

rm_result rmi_touch_file(const char *path, int64_t earliest_ns)
{
    HANDLE handle = rmi_open_path(path, FILE_WRITE_ATTRIBUTES, RMI_SHARE_ALL, OPEN_EXISTING, 0);
    if (handle == INVALID_HANDLE_VALUE)
        return rmi_fail_to("set the time of", path);
    FILETIME time;
    GetSystemTimePreciseAsFileTime(&time);
    if (rmi_nanoseconds_of(time) < earliest_ns) {
        uint64_t ticks = ((uint64_t)earliest_ns + 99) / 100 + RMI_TICKS_TO_1970;
        time = (FILETIME){.dwLowDateTime = (DWORD)ticks, .dwHighDateTime = (DWORD)(ticks >> 32)};
    }
    rm_result result = SetFileTime(handle, NULL, NULL, &time) ? RM_OK : rmi_fail_to("set the time of", path);
    CloseHandle(handle);
    return result;
}
