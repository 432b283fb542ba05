/* Finding, reading and listing files on Windows. */
#include "base/os/win32/win32.h"

#include "base/map.h"
#include "base/os/thread.h"

#include <io.h>
#include <string.h>
#include <wchar.h>

/* ---- Status ---- */

/* Of the reparse points, only symbolic links and junctions lead elsewhere. Others are files that are compressed, or
 * kept in a cloud. */
static rmi_file_kind kind_of(DWORD attributes, DWORD reparse_tag)
{
    if ((attributes & FILE_ATTRIBUTE_REPARSE_POINT) && IsReparseTagNameSurrogate(reparse_tag))
        return RMI_FILE_LINK;
    return attributes & FILE_ATTRIBUTE_DIRECTORY ? RMI_FILE_FOLDER : RMI_FILE_REGULAR;
}

static uint64_t joined(DWORD high, DWORD low)
{
    return (uint64_t)high << 32 | low;
}

static uint64_t identity_of(const BY_HANDLE_FILE_INFORMATION *native, const char *path)
{
    uint64_t index = joined(native->nFileIndexHigh, native->nFileIndexLow);
    /* Some shares and virtual drives give no file ids. Hash the path, or all their folders would seem to be one. */
    if (index == 0 || index == UINT64_MAX) {
        for (; *path; path++)
            index = rmi_mix(index + (unsigned char)*path);
    }
    return rmi_mix(rmi_mix((uint64_t)native->dwVolumeSerialNumber + 1) ^ index);
}

static bool read_status(HANDLE handle, const char *path, rmi_file_status *status)
{
    BY_HANDLE_FILE_INFORMATION native;
    if (!GetFileInformationByHandle(handle, &native))
        return false;
    /* A file system that has neither leaves them 0. */
    FILE_BASIC_INFO times = {0};
    FILE_ATTRIBUTE_TAG_INFO tag = {0};
    (void)GetFileInformationByHandleEx(handle, FileBasicInfo, &times, sizeof times);
    if (native.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT)
        (void)GetFileInformationByHandleEx(handle, FileAttributeTagInfo, &tag, sizeof tag);

    *status = (rmi_file_status){
        .kind = kind_of(native.dwFileAttributes, tag.ReparseTag),
        .size = joined(native.nFileSizeHigh, native.nFileSizeLow),
        .modified_ns = rmi_nanoseconds_of(native.ftLastWriteTime),
        .identity = identity_of(&native, path),
    };
    /* FAT has no change time, and doesn't update a folder's time when its entries change. So there a folder's stamp
     * differs each time. */
    uint64_t changed = (uint64_t)times.ChangeTime.QuadPart;
    rmi_stamp_status(status, changed == 0 && status->kind == RMI_FILE_FOLDER ? rmi_now_us() : changed);
    return true;
}

rm_result rmi_path_status(const char *path, bool follow_links, rmi_file_status *status)
{
    HANDLE handle = rmi_open_path(path, FILE_READ_ATTRIBUTES, RMI_SHARE_ALL, OPEN_EXISTING,
                                  follow_links ? 0 : FILE_FLAG_OPEN_REPARSE_POINT);
    if (handle == INVALID_HANDLE_VALUE) {
        if (GetLastError() != ERROR_BAD_DEVICE)
            return rmi_fail_to("find", path);
        *status = (rmi_file_status){.kind = RMI_FILE_SPECIAL};
        return RM_OK;
    }
    rm_result result = read_status(handle, path, status) ? RM_OK : rmi_fail_to("find", path);
    CloseHandle(handle);
    return result;
}

/* From \\?\C:\a to C:/a, and from \\?\UNC\server\a to //server/a. */
static bool narrow_final_path(wchar_t *path, char out[RMI_PATH_SIZE])
{
    if (wcsncmp(path, L"\\\\?\\UNC\\", 8) == 0) {
        path += 6;
        path[0] = L'\\';
    } else if (wcsncmp(path, L"\\\\?\\", 4) == 0 && path[4] != L'\0' && path[5] == L':') {
        path += 4;
    }
    return rmi_narrow_path(path, -1, out, RMI_PATH_SIZE);
}

/* Replaces a path by what the system says that it leads to, and returns the new length, or 0. */
static size_t ask_final_path(wchar_t *path)
{
    HANDLE handle =
        CreateFileW(path, FILE_READ_ATTRIBUTES, RMI_SHARE_ALL, NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (handle == INVALID_HANDLE_VALUE)
        return 0;
    wchar_t final[RMI_PATH_SIZE];
    DWORD length = GetFinalPathNameByHandleW(handle, final, RMI_PATH_SIZE, VOLUME_NAME_DOS);
    DWORD error = length < RMI_PATH_SIZE ? GetLastError() : ERROR_INSUFFICIENT_BUFFER;
    CloseHandle(handle);
    SetLastError(error);
    if (length == 0 || length >= RMI_PATH_SIZE)
        return 0;
    wmemcpy(path, final, length + 1);
    return length;
}

/* Some RAM disks cannot give a final path, nor can Wine beyond MAX_PATH. Then it resolves the nearest folder above
 * for which that works, provided that no part below that folder is a link. */
static bool resolve_wide_path(const wchar_t *path, rmi_wide_path *real)
{
    size_t kept = wcslen(path), length;
    wmemcpy(real->chars, path, kept + 1);
    while ((length = ask_final_path(real->chars)) == 0) {
        DWORD attributes = GetFileAttributesW(real->chars);
        if (attributes == INVALID_FILE_ATTRIBUTES || (attributes & FILE_ATTRIBUTE_REPARSE_POINT))
            return false;
        length = kept;
        kept = (size_t)(wcsrchr(real->chars, L'\\') - real->chars);
        if (kept <= wcslen(L"\\\\?\\C:")) { /* the drive's root is what it is */
            kept = length;
            break;
        }
        real->chars[kept] = L'\0';
    }
    size_t rest = wcslen(path + kept);
    if (length + rest >= RMI_PATH_SIZE) {
        SetLastError(ERROR_INSUFFICIENT_BUFFER);
        return false;
    }
    wmemcpy(real->chars + length, path + kept, rest + 1);
    return true;
}

rm_result rmi_real_path(const char *path, char out[RMI_PATH_SIZE])
{
    rmi_wide_path wide, real;
    bool found =
        rmi_widen_disk_path(path, &wide) && resolve_wide_path(wide.chars, &real) && narrow_final_path(real.chars, out);
    return found ? RM_OK : rmi_fail_to("find", path);
}

bool rmi_link_is_dead(const char *path)
{
    HANDLE handle = rmi_open_path(path, 0, RMI_SHARE_ALL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    if (handle != INVALID_HANDLE_VALUE) {
        CloseHandle(handle);
        return false;
    }
    /* The ways in which a reparse point can lead nowhere are too many to name. */
    DWORD error = GetLastError();
    return error != ERROR_CRC && error != ERROR_IO_DEVICE && error != ERROR_READ_FAULT &&
           error != ERROR_NOT_ENOUGH_MEMORY && error != ERROR_NO_SYSTEM_RESOURCES;
}

bool rmi_file_has_writer(const char *path)
{
    HANDLE handle = rmi_open_path(path, FILE_READ_DATA, FILE_SHARE_READ | FILE_SHARE_DELETE, OPEN_EXISTING, 0);
    if (handle == INVALID_HANDLE_VALUE)
        return GetLastError() == ERROR_SHARING_VIOLATION;
    CloseHandle(handle);
    return false;
}

/* ---- Reading ---- */

/* Takes over what an attempt to open has just returned. */
static rm_result adopt_handle(HANDLE handle, const char *path, rmi_file *file, rmi_file_status *status)
{
    if (handle == INVALID_HANDLE_VALUE)
        return rmi_fail_to("open", path);

    rmi_file_status found;
    rm_result result =
        read_status(handle, path, &found) ? rmi_require_regular("open", path, found.kind) : rmi_fail_to("open", path);
    if (result != RM_OK) {
        CloseHandle(handle);
        return result;
    }
    file->native = (intptr_t)handle;
    if (status)
        *status = found;
    return RM_OK;
}

rm_result rmi_file_open(const char *path, rmi_file *file, rmi_file_status *status)
{
    HANDLE handle;
    int failures = 0;
    do
        handle = rmi_open_path(path, GENERIC_READ, RMI_SHARE_ALL, OPEN_EXISTING, 0);
    while (handle == INVALID_HANDLE_VALUE && GetLastError() == ERROR_SHARING_VIOLATION &&
           rmi_pause_for_other_program(failures++));
    return adopt_handle(handle, path, file, status);
}

rm_result rmi_file_duplicate(int descriptor, const char *name, rmi_file *file, rmi_file_status *status)
{
    HANDLE theirs = (HANDLE)_get_osfhandle(descriptor);
    if (theirs != INVALID_HANDLE_VALUE && GetFileType(theirs) != FILE_TYPE_DISK)
        return rmi_require_regular("open", name, RMI_FILE_SPECIAL);
    /* Not DuplicateHandle: the two would share a position, which even a read at an offset moves. */
    return adopt_handle(ReOpenFile(theirs, GENERIC_READ, RMI_SHARE_ALL, 0), name, file, status);
}

rm_result rmi_file_read(rmi_file file, uint64_t offset, void *buffer, size_t size)
{
    DWORD got = 0;
    for (size_t done = 0; done < size; done += got) {
        OVERLAPPED place = rmi_place_at(offset + done);
        if (!ReadFile((HANDLE)file.native, (char *)buffer + done, rmi_transfer_size(size - done), &got, &place) &&
            GetLastError() != ERROR_HANDLE_EOF)
            return rmi_fail_to("read the file", NULL);
        if (got == 0)
            return rmi_fail_short_file(offset + size);
    }
    return RM_OK;
}

void rmi_file_close(rmi_file file)
{
    CloseHandle((HANDLE)file.native);
}

rm_result rmi_file_map(rmi_file file, uint64_t offset, size_t size, const void **data)
{
    static _Alignas(RMI_ALIGN) const char nothing[1] = {0}; /* an empty file can't be mapped */
    if (size == 0) {
        *data = nothing;
        return RM_OK;
    }
    HANDLE mapping = CreateFileMappingW((HANDLE)file.native, NULL, PAGE_READONLY, 0, 0, NULL);
    const void *view =
        mapping ? MapViewOfFile(mapping, FILE_MAP_READ, (DWORD)(offset >> 32), (DWORD)offset, size) : NULL;
    rm_result result = view ? RM_OK : rmi_fail_to("map the file into memory", NULL);
    if (view)
        *data = view;
    if (mapping)
        CloseHandle(mapping); /* the view keeps it */
    return result;
}

void rmi_file_unmap(const void *data, size_t size)
{
    if (data && size)
        UnmapViewOfFile(data);
}

/* ---- Listing ---- */

/* Not FindFirstFileW, which under Wine keeps others from renaming or removing the folder for as long as it is read. */
rm_result rmi_folder_reader_open(rmi_folder_reader *reader, const char *path)
{
    HANDLE folder = rmi_open_path(path, FILE_LIST_DIRECTORY | FILE_READ_ATTRIBUTES, RMI_SHARE_ALL, OPEN_EXISTING, 0);
    if (folder == INVALID_HANDLE_VALUE)
        return rmi_fail_to("list", path);
    FILE_BASIC_INFO basics;
    if (GetFileInformationByHandleEx(folder, FileBasicInfo, &basics, sizeof basics) &&
        !(basics.FileAttributes & FILE_ATTRIBUTE_DIRECTORY)) {
        CloseHandle(folder);
        SetLastError(ERROR_DIRECTORY);
        return rmi_fail_to("list", path);
    }
    reader->path = path;
    reader->native = folder;
    reader->next_in_batch = sizeof reader->batch;
    return RM_OK;
}

/* False for "." and "..", and for a name with half a surrogate pair, which has no UTF-8 form to ask for it by. */
static bool take_found_entry(rmi_folder_reader *reader)
{
    const FILE_FULL_DIR_INFO *entry = (const void *)((const char *)reader->batch + reader->next_in_batch);
    reader->next_in_batch =
        entry->NextEntryOffset ? reader->next_in_batch + entry->NextEntryOffset : sizeof reader->batch;
    reader->kind = kind_of(entry->FileAttributes, entry->EaSize); /* which for a reparse point holds its tag */
    int length = (int)(entry->FileNameLength / sizeof(wchar_t));
    return rmi_narrow_path(entry->FileName, length, reader->name, sizeof reader->name) &&
           strcmp(reader->name, ".") != 0 && strcmp(reader->name, "..") != 0;
}

bool rmi_folder_reader_next(rmi_folder_reader *reader, rm_result *result)
{
    *result = RM_OK;
    do {
        if (reader->next_in_batch < sizeof reader->batch)
            continue;
        if (!GetFileInformationByHandleEx(reader->native, FileFullDirectoryInfo, reader->batch, sizeof reader->batch)) {
            /* An empty drive has not even ".". */
            if (GetLastError() != ERROR_NO_MORE_FILES && GetLastError() != ERROR_FILE_NOT_FOUND)
                *result = rmi_fail_to("list", reader->path);
            return false;
        }
        reader->next_in_batch = 0;
    } while (!take_found_entry(reader));
    return true;
}

void rmi_folder_reader_close(rmi_folder_reader *reader)
{
    CloseHandle(reader->native);
}
