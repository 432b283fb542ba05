/* Files and folders on POSIX systems. */
#include "base/posix.h"

#include "base/file_shared.h"

#include "base/map.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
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
#else
#define LARGEST_OFFSET ((uint64_t)INT64_MAX)
#endif

#define LARGEST_TRANSFER ((size_t)1 << 30) /* macOS refuses more than INT_MAX in one call */

_Static_assert(sizeof(off_t) == 8, "file offsets must have 64 bits");
#if defined(PATH_MAX)
_Static_assert(PATH_MAX <= RMI_PATH_SIZE, "realpath writes up to PATH_MAX bytes");
#endif

static rm_result result_of(int error)
{
    if (error == ENOENT || error == ENOTDIR)
        return RM_ERR_NOT_FOUND;
    return error == ENOMEM ? RM_ERR_NO_MEMORY : RM_ERR_IO;
}

/* Reports errno. path may be NULL. */
static rm_result fail_to(const char *verb, const char *path)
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
        rm_fail(result_of(error), "cannot %s \"%s\": %s", verb, path, cause);
    else
        rm_fail(result_of(error), "cannot %s: %s", verb, cause);
    return result_of(error);
}

static int open_retrying(const char *path, int flags)
{
    for (;;) {
        int descriptor = open(path, flags | O_CLOEXEC | O_NOCTTY, 0666);
        if (descriptor >= 0 || errno != EINTR)
            return descriptor;
    }
}

/* Sets errno if not. */
static bool is_in_reach(uint64_t offset, size_t size)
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

/* Unsigned, so that an absurd date wraps instead of overflowing. */
static uint64_t nanoseconds_of(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static rmi_file_status status_of(const struct stat *native)
{
    rmi_file_status status = {
        .kind = kind_of(native->st_mode),
        .size = (uint64_t)native->st_size,
        .modified_ns = (int64_t)nanoseconds_of(MODIFIED(native)),
        .identity = rmi_mix(rmi_mix((uint64_t)native->st_dev + 1) ^ (uint64_t)native->st_ino),
    };
    rmi_stamp_status(&status, nanoseconds_of(CHANGED(native)));
    return status;
}

rm_result rmi_path_status(const char *path, bool follow_links, rmi_file_status *status)
{
    struct stat native;
    if ((follow_links ? stat(path, &native) : lstat(path, &native)) != 0)
        return fail_to("find", path);
    *status = status_of(&native);
    return RM_OK;
}

rm_result rmi_real_path(const char *path, char out[RMI_PATH_SIZE])
{
    return realpath(path, out) ? RM_OK : fail_to("find", path);
}

bool rmi_file_has_writer(const char *path)
{
    (void)path;
    return false;
}

/* ---- Reading ---- */

static rm_result require_regular(const char *verb, const char *path, const struct stat *native)
{
    return rmi_require_regular(verb, path, kind_of(native->st_mode));
}

rm_result rmi_file_open(const char *path, rmi_file *file, rmi_file_status *status)
{
    /* Merely opening a device can act on it, and opening a FIFO wakes its writer. */
    struct stat native;
    rm_result result = stat(path, &native) == 0 ? require_regular("open", path, &native) : fail_to("open", path);
    if (result != RM_OK)
        return result;

    /* The path may lead elsewhere by now: don't block on it, and look again. */
    int descriptor = open_retrying(path, O_RDONLY | O_NONBLOCK);
    if (descriptor < 0)
        return fail_to("open", path);
    result = fstat(descriptor, &native) == 0 ? require_regular("open", path, &native) : fail_to("open", path);
    if (result != RM_OK) {
        close(descriptor);
        return result;
    }
    file->native = descriptor;
    if (status)
        *status = status_of(&native);
    return RM_OK;
}

rm_result rmi_file_read(rmi_file file, uint64_t offset, void *buffer, size_t size)
{
    if (!is_in_reach(offset, size))
        return fail_to("read the file", NULL);
    for (char *next = buffer; size > 0;) {
        ssize_t got = pread((int)file.native, next, size < LARGEST_TRANSFER ? size : LARGEST_TRANSFER, (off_t)offset);
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return fail_to("read the file", NULL);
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

rm_result rmi_file_map(rmi_file file, size_t size, const void **data)
{
    static _Alignas(RMI_ALIGN) const char nothing[1] = {0}; /* mmap refuses a size of 0 */
    const void *mapping = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, (int)file.native, 0) : nothing;
    if (mapping == MAP_FAILED)
        return fail_to("map the file into memory", NULL);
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

rm_result rmi_list_folder(const char *path, bool (*visit)(const char *name, rmi_file_kind kind, void *context),
                          void *context)
{
    DIR *folder = opendir(path);
    if (!folder)
        return fail_to("list", path);
    rm_result result = RM_OK;
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        if (!entry) {
            result = errno ? fail_to("list", path) : RM_OK;
            break;
        }
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        rmi_file_kind kind = kind_of_entry(folder, entry);
        if (kind && !visit(entry->d_name, kind, context))
            break;
    }
    closedir(folder);
    return result;
}

static rm_result make_folder(const char *path)
{
    if (mkdir(path, 0777) == 0)
        return RM_OK;
    /* For a folder that is there, a read-only file system may answer something other than EEXIST. */
    int error = errno;
    struct stat native;
    if (stat(path, &native) == 0 && S_ISDIR(native.st_mode))
        return RM_OK;
    errno = error;
    return fail_to("make the folder", path);
}

rm_result rmi_make_folders(const char *path)
{
    char prefix[RMI_PATH_SIZE];
    rm_result result = rmi_join_path(prefix, "", path);
    for (size_t i = 1; result == RM_OK && prefix[i - 1] != '\0'; i++) {
        if (prefix[i] != '/')
            continue;
        prefix[i] = '\0';
        result = make_folder(prefix);
        prefix[i] = '/';
    }
    return result == RM_OK ? make_folder(path) : result;
}

rm_result rmi_remove_file(const char *path)
{
    if (unlink(path) != 0)
        return fail_to("remove", path);
#if defined(__EMSCRIPTEN__)
    /* In 3.1.6, each file that a rename replaced comes back under that name, though no listing shows it. */
    while (unlink(path) == 0)
        continue;
#endif
    return RM_OK;
}

rm_result rmi_remove_empty_folder(const char *path)
{
    return rmdir(path) == 0 ? RM_OK : fail_to("remove the folder", path);
}

rm_result rmi_rename_file(const char *from, const char *to)
{
    if (rename(from, to) == 0)
        return RM_OK;
    rm_result result = fail_to("rename", from);
    return rm_fail(result, "%s (the new name was to be \"%s\")", rm_last_message(), to);
}

/* ---- Writing ---- */

rm_result rmi_open_for_writing(const char *path, bool append, FILE **stream)
{
    int descriptor = open_retrying(path, O_WRONLY | O_CREAT | (append ? O_APPEND : O_TRUNC));
    if (descriptor < 0)
        return fail_to("write", path);
    *stream = fdopen(descriptor, append ? "a" : "w");
    if (*stream)
        return RM_OK;
    rm_result result = fail_to("write", path);
    close(descriptor);
    return result;
}

static rm_result create_temporary(rmi_output *output)
{
    for (int tries = 0; tries < RMI_TEMPORARY_NAME_TRIES; tries++) {
        rm_result result = rmi_name_temporary(output, (uint64_t)getpid() << 8 | (uint64_t)tries);
        if (result != RM_OK)
            return result;
        output->file.native = open_retrying(output->temporary, O_RDWR | O_CREAT | O_EXCL);
        if (output->file.native >= 0)
            return RM_OK;
        if (errno != EEXIST)
            break;
    }
    return fail_to("write", output->path);
}

rm_result rmi_output_open(rmi_output *output, const char *path)
{
    output->expendable = false;
    rm_result result = rmi_join_path(output->path, "", path);
    /* The rename would replace a device such as /dev/null. */
    struct stat old;
    bool replacing = result == RM_OK && stat(path, &old) == 0;
    if (replacing)
        result = require_regular("write", path, &old);
    if (result == RM_OK)
        result = create_temporary(output);
    if (result == RM_OK && replacing)
        (void)fchmod((int)output->file.native, old.st_mode & 0777); /* a private file stays private */
    return result;
}

rm_result rmi_file_write(rmi_file file, const char *path, uint64_t offset, const void *data, size_t size)
{
    if (!is_in_reach(offset, size))
        return fail_to("write", path);
    for (const char *next = data; size > 0;) {
        size_t chunk = size < LARGEST_TRANSFER ? size : LARGEST_TRANSFER;
        ssize_t put = pwrite((int)file.native, next, chunk, (off_t)offset);
        if (put < 0 && errno == EINTR)
            continue;
        if (put == 0)
            errno = ENOSPC;
        if (put <= 0)
            return fail_to("write", path);
        next += put;
        offset += (uint64_t)put;
        size -= (size_t)put;
    }
    return RM_OK;
}

/* A file system that cannot flush is no reason to lose the file. */
static bool flush(int descriptor)
{
    while (fsync(descriptor) != 0) {
        if (errno != EINTR)
            return errno == EINVAL || errno == ENOTSUP || errno == ENOSYS;
    }
    return true;
}

rm_result rmi_output_commit(rmi_output *output)
{
    rm_result result = output->expendable || flush((int)output->file.native) ? RM_OK : fail_to("write", output->path);
    if (close((int)output->file.native) != 0 && errno != EINTR && result == RM_OK)
        result = fail_to("write", output->path);
    if (result == RM_OK && rename(output->temporary, output->path) != 0)
        result = fail_to("replace", output->path);
    if (result != RM_OK)
        unlink(output->temporary);
    return result;
}

void rmi_output_abandon(rmi_output *output)
{
    close((int)output->file.native);
    unlink(output->temporary);
}

/* ---- Files that processes share ---- */

rm_result rmi_file_claim(const char *path, rmi_file *file, uint64_t *size)
{
    int descriptor = open_retrying(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0)
        return fail_to("write", path);
    /* A file system with no locks is used without. The last holder may have renamed the file since it was opened. */
    struct stat held, named;
    bool taken = (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) || fstat(descriptor, &held) != 0 ||
                 lstat(path, &named) != 0 || held.st_ino != named.st_ino;
    rm_result result = taken ? RM_ERR_EXISTS : require_regular("write", path, &held);
    if (taken)
        rm_fail(result, "\"%s\" is being written already", path);
    if (result != RM_OK) {
        close(descriptor);
        return result;
    }
    file->native = descriptor;
    *size = (uint64_t)held.st_size;
    return RM_OK;
}

rm_result rmi_file_empty(rmi_file file, const char *path)
{
    return ftruncate((int)file.native, 0) == 0 ? RM_OK : fail_to("write", path);
}

rm_result rmi_file_flush(rmi_file file, const char *path)
{
    return flush((int)file.native) ? RM_OK : fail_to("write", path);
}

rm_result rmi_touch_file(const char *path, int64_t earliest_ns)
{
    /* The kernel's own idea of now is too coarse to order files by. */
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};
    clock_gettime(CLOCK_REALTIME, &times[1]);
    if ((int64_t)nanoseconds_of(times[1]) < earliest_ns)
        times[1] = (struct timespec){.tv_sec = (time_t)(earliest_ns / 1000000000), .tv_nsec = earliest_ns % 1000000000};
    return utimensat(AT_FDCWD, path, times, 0) == 0 ? RM_OK : fail_to("set the time of", path);
}
