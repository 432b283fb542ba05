/* Changing files and folders on POSIX systems. */
#include "base/os/posix/file_posix.h"

#include <errno.h>
#include <sys/file.h>
#include <unistd.h>

#define MOST_LINKS 40 /* in a chain, as in Linux */

/* Emscripten's flock succeeds for everyone. */
#if defined(__EMSCRIPTEN__)
#define HAS_LOCKS false
#else
#define HAS_LOCKS true
#endif

/* ---- Folders and names ---- */

static rm_result make_folder(const char *path)
{
    if (mkdir(path, 0777) == 0)
        return RM_OK;
    /* For a folder that is there, a read-only file system may answer something other than EEXIST. */
    int error = errno;
    struct stat native;
    bool found = stat(path, &native) == 0;
    if (found && S_ISDIR(native.st_mode))
        return RM_OK;
    if (found || error != EEXIST || errno == ENOENT)
        errno = error;
    return rmi_fail_to("make the folder", path);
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
        return rmi_fail_to("remove", path);
#if defined(__EMSCRIPTEN__)
    /* In 3.1.6, each file that a rename replaced comes back under that name, though no listing shows it. */
    while (unlink(path) == 0)
        continue;
#endif
    return RM_OK;
}

rm_result rmi_remove_empty_folder(const char *path)
{
    return rmdir(path) == 0 ? RM_OK : rmi_fail_to("remove the folder", path);
}

rm_result rmi_rename_file(const char *from, const char *to)
{
    if (rename(from, to) == 0)
        return RM_OK;
    rm_result result = rmi_fail_to("rename", from);
    return rm_fail(result, "%s (the new name was to be \"%s\")", rm_last_message(), to);
}

rm_result rmi_follow_link(const char *path, char out[RMI_PATH_SIZE])
{
    rm_result result = rmi_join_path(out, "", path);
    for (int links = 0; result == RM_OK && links < MOST_LINKS; links++) {
        char target[RMI_PATH_SIZE];
        ssize_t length = readlink(out, target, sizeof target - 1);
        if (length < 0)
            return errno == EINVAL || errno == ENOENT ? RM_OK : rmi_fail_to("write", path);
        target[length] = '\0';
        out[target[0] == '/' ? 0 : rmi_path_folder_length(out)] = '\0';
        result = rmi_join_path(out, out, target);
    }
    errno = ELOOP;
    return result == RM_OK ? rmi_fail_to("write", path) : result;
}

/* ---- Writing ---- */

rm_result rmi_open_for_writing(const char *path, bool append, FILE **stream)
{
    int descriptor = rmi_open_retrying(path, O_WRONLY | O_CREAT | (append ? O_APPEND : O_TRUNC));
    if (descriptor < 0)
        return rmi_fail_to("write", path);
    *stream = fdopen(descriptor, append ? "a" : "w");
    if (*stream)
        return RM_OK;
    rm_result result = rmi_fail_to("write", path);
    close(descriptor);
    return result;
}

/* Locks an open file. RM_ERR_EXISTS, with no message, if another has the lock, or if the last holder renamed or
 * removed the file after we opened it. On a file system with no locks, it succeeds with *locked false. */
static rm_result lock_file(int descriptor, const char *path, struct stat *held, bool *locked)
{
    *locked = HAS_LOCKS && flock(descriptor, LOCK_EX | LOCK_NB) == 0;
    if (HAS_LOCKS && !*locked && errno == EWOULDBLOCK)
        return RM_ERR_EXISTS;
    struct stat named;
    if (fstat(descriptor, held) != 0 || lstat(path, &named) != 0)
        return errno == ENOENT || errno == ESTALE ? RM_ERR_EXISTS : rmi_fail_to("write", path);
    return held->st_ino == named.st_ino ? RM_OK : RM_ERR_EXISTS;
}

/* A writer keeps its temporary file locked until the file is renamed or removed, or the writer dies. */
bool rmi_remove_if_abandoned(const char *temporary)
{
    int descriptor = rmi_open_retrying(temporary, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0)
        return errno == EACCES; /* it is another user's */
    struct stat held;
    bool locked;
    if (lock_file(descriptor, temporary, &held, &locked) == RM_OK && locked)
        unlink(temporary);
    close(descriptor);
    return true;
}

rm_result rmi_check_replaceable(const char *path)
{
    /* The rename would replace even a device, such as /dev/null. */
    struct stat old;
    if (stat(path, &old) == 0)
        return rmi_require_regular_stat("write", path, &old);
    return errno == ENOENT || errno == ELOOP ? RM_OK : rmi_fail_to("write", path);
}

rm_result rmi_create_temporary(rmi_output *output)
{
    struct stat old;
    bool replacing = stat(output->path, &old) == 0;
    if (!replacing && errno != ENOENT && errno != ELOOP)
        return rmi_fail_to("write", output->path);
    int descriptor = rmi_open_retrying(output->temporary, O_RDWR | O_CREAT | O_EXCL);
    if (descriptor < 0)
        return errno == EEXIST ? RM_ERR_EXISTS : rmi_fail_to("write", output->path);

    /* Until the file is locked, another writer may take it for abandoned and remove it. That is RM_ERR_EXISTS too. */
    struct stat held;
    bool locked;
    rm_result result = lock_file(descriptor, output->temporary, &held, &locked);
    if (result != RM_OK) {
        close(descriptor);
        rmi_remove_if_abandoned(output->temporary);
        return result;
    }
    if (replacing)
        (void)fchmod(descriptor, old.st_mode & 0777); /* a private file stays private */
    output->file.native = descriptor;
    return RM_OK;
}

bool rmi_link_file(const char *path, const char *second)
{
    return linkat(AT_FDCWD, path, AT_FDCWD, second, 0) == 0;
}

rm_result rmi_rename_temporary(rmi_output *output)
{
    /* A file server may report a failed write only at a close. Closing a copy of the descriptor keeps the lock. */
    if (HAS_LOCKS) {
        int copy = fcntl((int)output->file.native, F_DUPFD_CLOEXEC, 0);
        if (copy < 0 || (close(copy) != 0 && errno != EINTR))
            return rmi_fail_to("write", output->path);
    }
    return rename(output->temporary, output->path) == 0 ? RM_OK : rmi_fail_to("replace", output->path);
}

rm_result rmi_file_write(rmi_file file, const char *path, uint64_t offset, const void *data, size_t size)
{
    if (!rmi_is_in_reach(offset, size))
        return rmi_fail_to("write", path);
    for (const char *next = data; size > 0;) {
        size_t chunk = size < RMI_LARGEST_TRANSFER ? size : RMI_LARGEST_TRANSFER;
        ssize_t put = pwrite((int)file.native, next, chunk, (off_t)offset);
        if (put < 0 && errno == EINTR)
            continue;
        if (put == 0)
            errno = ENOSPC;
        if (put <= 0)
            return rmi_fail_to("write", path);
        next += put;
        offset += (uint64_t)put;
        size -= (size_t)put;
    }
    return RM_OK;
}

rm_result rmi_file_open_to_append(const char *path, rmi_file *file, uint64_t *size)
{
    int descriptor = rmi_open_retrying(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0)
        return rmi_fail_to("write", path);
    struct stat native;
    rm_result result =
        fstat(descriptor, &native) == 0 ? rmi_require_regular_stat("write", path, &native) : rmi_fail_to("write", path);
    if (result != RM_OK) {
        close(descriptor);
        return result;
    }
    file->native = descriptor;
    *size = (uint64_t)native.st_size;
    return RM_OK;
}

rm_result rmi_file_append(rmi_file file, const char *path, const void *data, size_t size)
{
    for (const char *next = data; size > 0;) {
        ssize_t put = write((int)file.native, next, size < RMI_LARGEST_TRANSFER ? size : RMI_LARGEST_TRANSFER);
        if (put < 0 && errno == EINTR)
            continue;
        if (put == 0)
            errno = ENOSPC;
        if (put <= 0)
            return rmi_fail_to("write", path);
        next += put;
        size -= (size_t)put;
    }
    return RM_OK;
}

/* Succeeds on a file system that cannot flush at all, since failing would only lose the file. */
static bool flush(int descriptor)
{
#if defined(F_FULLFSYNC)
    /* Apple's fsync leaves the data in the drive's cache. Not every file system there can do better. */
    if (fcntl(descriptor, F_FULLFSYNC) == 0)
        return true;
#endif
    while (fsync(descriptor) != 0) {
        if (errno != EINTR)
            return errno == EINVAL || errno == ENOTSUP || errno == ENOSYS;
    }
    return true;
}

rm_result rmi_flush_folder(const char *path)
{
    int descriptor = rmi_open_retrying(path, O_RDONLY | O_DIRECTORY);
    if (descriptor < 0) /* a folder that may be written but not read cannot be flushed */
        return errno == EACCES ? RM_OK : rmi_fail_to("flush the folder", path);
    rm_result result = flush(descriptor) ? RM_OK : rmi_fail_to("flush the folder", path);
    close(descriptor);
    return result;
}

/* ---- Files that processes share ---- */

rm_result rmi_file_claim(const char *path, rmi_file *file, uint64_t *size)
{
    int descriptor = rmi_open_retrying(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0)
        return rmi_fail_to("write", path);
    struct stat held;
    bool locked; /* a file system with no locks is used without */
    rm_result result = lock_file(descriptor, path, &held, &locked);
    if (result == RM_OK)
        result = rmi_require_regular_stat("write", path, &held);
    if (result == RM_ERR_EXISTS)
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
    return ftruncate((int)file.native, 0) == 0 ? RM_OK : rmi_fail_to("write", path);
}

rm_result rmi_file_flush(rmi_file file, const char *path)
{
    return flush((int)file.native) ? RM_OK : rmi_fail_to("write", path);
}

rm_result rmi_touch_file(const char *path, int64_t earliest_ns)
{
    /* The kernel's own idea of now is too coarse to order files by. */
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};
    clock_gettime(CLOCK_REALTIME, &times[1]);
    if ((int64_t)rmi_nanoseconds_of(times[1]) < earliest_ns)
        times[1] = (struct timespec){.tv_sec = (time_t)(earliest_ns / 1000000000), .tv_nsec = earliest_ns % 1000000000};
    return utimensat(AT_FDCWD, path, times, 0) == 0 ? RM_OK : rmi_fail_to("set the time of", path);
}
