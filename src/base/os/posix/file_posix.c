/* Reading files and folders on POSIX systems. */
#include "base/os/posix/file_posix.h"

#include "base/map.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__APPLE__)
#define MODIFIED(status) ((status)->st_mtimespec)
#define CHANGED(status) ((status)->st_ctimespec)
#else
#define MODIFIED(status) ((status)->st_mtim)
#define CHANGED(status) ((status)->st_ctim)
#endif

/* Emscripten 3.1.6 drops the upper half of an offset, and would read or write somewhere else. */
#if defined(__EMSCRIPTEN__)
#define LARGEST_OFFSET ((uint64_t)INT32_MAX)
#define DUPLICATE F_DUPFD /* it has no exec, and refuses the other */
#else
#define LARGEST_OFFSET ((uint64_t)INT64_MAX)
#define DUPLICATE F_DUPFD_CLOEXEC
#endif

_Static_assert(sizeof(off_t) == 8, "file offsets must have 64 bits");
#if defined(PATH_MAX)
_Static_assert(PATH_MAX <= RMI_PATH_SIZE, "realpath writes up to PATH_MAX bytes");
#endif

static rm_result result_of_errno(int error)
{
    if (error == ENOENT || error == ENOTDIR)
        return RM_ERR_NOT_FOUND;
    return error == ENOMEM ? RM_ERR_NO_MEMORY : RM_ERR_IO;
}

rm_result rmi_fail_to(const char *verb, const char *path)
{
    int error = errno;
    char buffer[128] = "unknown error";
#if defined(__GLIBC__) || (defined(__ANDROID_API__) && __ANDROID_API__ >= 23)
    const char *cause = strerror_r(error, buffer, sizeof buffer);
#else
    const char *cause = buffer;
    (void)strerror_r(error, buffer, sizeof buffer);
#endif
    if (path)
        rm_fail(result_of_errno(error), "cannot %s \"%s\": %s", verb, path, cause);
    else
        rm_fail(result_of_errno(error), "cannot %s: %s", verb, cause);
    return result_of_errno(error);
}

int rmi_open_retrying(const char *path, int flags)
{
    for (;;) {
        int descriptor = open(path, flags | O_CLOEXEC | O_NOCTTY, 0666);
        if (descriptor >= 0 || errno != EINTR)
            return descriptor;
    }
}

bool rmi_is_in_reach(uint64_t offset, size_t size)
{
    if (offset <= LARGEST_OFFSET && size <= LARGEST_OFFSET - offset)
        return true;
    errno = EFBIG;
    return false;
}

/* ---- Status ---- */

static rmi_file_kind kind_of(mode_t mode)
{
    if (S_ISREG(mode))
        return RMI_FILE_REGULAR;
    if (S_ISDIR(mode))
        return RMI_FILE_FOLDER;
    return S_ISLNK(mode) ? RMI_FILE_LINK : RMI_FILE_SPECIAL;
}

static rmi_file_status status_of(const struct stat *native)
{
    rmi_file_status status = {
        .kind = kind_of(native->st_mode),
        .size = (uint64_t)native->st_size,
        .modified_ns = (int64_t)rmi_nanoseconds_of(MODIFIED(native)),
        .identity = rmi_mix(rmi_mix((uint64_t)native->st_dev + 1) ^ (uint64_t)native->st_ino),
    };
    rmi_stamp_status(&status, rmi_nanoseconds_of(CHANGED(native)));
    return status;
}

rm_result rmi_path_status(const char *path, bool follow_links, rmi_file_status *status)
{
    struct stat native;
    if ((follow_links ? stat(path, &native) : lstat(path, &native)) != 0)
        return rmi_fail_to("find", path);
    *status = status_of(&native);
    return RM_OK;
}

bool rmi_link_is_dead(const char *path)
{
    struct stat native;
    return stat(path, &native) != 0 &&
           (errno == ENOENT || errno == ENOTDIR || errno == ELOOP || errno == ENAMETOOLONG || errno == EACCES);
}

rm_result rmi_real_path(const char *path, char out[RMI_PATH_SIZE])
{
    return realpath(path, out) ? RM_OK : rmi_fail_to("find", path);
}

bool rmi_file_has_writer(const char *path)
{
    (void)path;
    return false;
}

/* ---- Reading ---- */

rm_result rmi_require_regular_stat(const char *verb, const char *path, const struct stat *native)
{
    return rmi_require_regular(verb, path, kind_of(native->st_mode));
}

/* Takes over what open or fcntl has just returned. */
static rm_result adopt_descriptor(int descriptor, const char *path, rmi_file *file, rmi_file_status *status)
{
    if (descriptor < 0)
        return rmi_fail_to("open", path);
    struct stat native;
    rm_result result =
        fstat(descriptor, &native) == 0 ? rmi_require_regular_stat("open", path, &native) : rmi_fail_to("open", path);
    if (result != RM_OK) {
        close(descriptor);
        return result;
    }
    file->native = descriptor;
    if (status)
        *status = status_of(&native);
    return RM_OK;
}

rm_result rmi_file_open(const char *path, rmi_file *file, rmi_file_status *status)
{
    /* Merely opening a device can act on it, and opening a FIFO wakes its writer. */
    struct stat native;
    rm_result result =
        stat(path, &native) == 0 ? rmi_require_regular_stat("open", path, &native) : rmi_fail_to("open", path);
    if (result != RM_OK)
        return result;

    /* The path may lead to a FIFO by now, so open without blocking, and check again. */
    return adopt_descriptor(rmi_open_retrying(path, O_RDONLY | O_NONBLOCK), path, file, status);
}

rm_result rmi_file_duplicate(int descriptor, const char *name, rmi_file *file, rmi_file_status *status)
{
    /* The two share a position, which pread doesn't move. */
    return adopt_descriptor(fcntl(descriptor, DUPLICATE, 0), name, file, status);
}

rm_result rmi_file_read(rmi_file file, uint64_t offset, void *buffer, size_t size)
{
    if (!rmi_is_in_reach(offset, size))
        return rmi_fail_to("read the file", NULL);
    for (char *next = buffer; size > 0;) {
        ssize_t got =
            pread((int)file.native, next, size < RMI_LARGEST_TRANSFER ? size : RMI_LARGEST_TRANSFER, (off_t)offset);
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return rmi_fail_to("read the file", NULL);
        if (got == 0)
            return rmi_fail_short_file(offset + size);
        next += got;
        offset += (uint64_t)got;
        size -= (size_t)got;
    }
    return RM_OK;
}

void rmi_file_close(rmi_file file)
{
    close((int)file.native);
}

rm_result rmi_file_map(rmi_file file, uint64_t offset, size_t size, const void **data)
{
    static _Alignas(RMI_ALIGN) const char nothing[1] = {0}; /* mmap refuses a size of 0 */
    const void *mapping = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, (int)file.native, (off_t)offset) : nothing;
    if (mapping == MAP_FAILED)
        return rmi_fail_to("map the file into memory", NULL);
    *data = mapping;
    return RM_OK;
}

void rmi_file_unmap(const void *data, size_t size)
{
    if (data && size)
        munmap((void *)data, size);
}

/* ---- Folders ---- */

/* 0 if the entry has gone since it was listed. */
static rmi_file_kind kind_of_entry(DIR *folder, const struct dirent *entry)
{
#if defined(DT_REG)
    if (entry->d_type == DT_REG)
        return RMI_FILE_REGULAR;
    if (entry->d_type == DT_DIR)
        return RMI_FILE_FOLDER;
#endif
    struct stat native;
    if (fstatat(dirfd(folder), entry->d_name, &native, AT_SYMLINK_NOFOLLOW) == 0)
        return kind_of(native.st_mode);
    return errno == ENOENT ? (rmi_file_kind)0 : RMI_FILE_SPECIAL;
}

rm_result rmi_folder_reader_open(rmi_folder_reader *reader, const char *path)
{
    reader->path = path;
    reader->native = opendir(path);
    return reader->native ? RM_OK : rmi_fail_to("list", path);
}

bool rmi_folder_reader_next(rmi_folder_reader *reader, rm_result *result)
{
    *result = RM_OK;
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(reader->native);
        if (!entry) {
            *result = errno ? rmi_fail_to("list", reader->path) : RM_OK;
            return false;
        }
        size_t size = strlen(entry->d_name) + 1;
        if (size > sizeof reader->name || strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        reader->kind = kind_of_entry(reader->native, entry);
        memcpy(reader->name, entry->d_name, size);
        if (reader->kind)
            return true;
    }
}

void rmi_folder_reader_close(rmi_folder_reader *reader)
{
    closedir(reader->native);
}
