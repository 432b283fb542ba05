/* Changing files and folders on POSIX systems. */
#include "base/file_posix.h"

#include <errno.h>
#include <sys/file.h>
#include <unistd.h>

/* ---- Folders and names ---- */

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

static rm_result create_temporary(rmi_output *output)
{
    for (int tries = 0; tries < RMI_TEMPORARY_NAME_TRIES; tries++) {
        rm_result result = rmi_name_temporary(output, (uint64_t)getpid() << 8 | (uint64_t)tries);
        if (result != RM_OK)
            return result;
        output->file.native = rmi_open_retrying(output->temporary, O_RDWR | O_CREAT | O_EXCL);
        if (output->file.native >= 0)
            return RM_OK;
        if (errno != EEXIST)
            break;
    }
    return rmi_fail_to("write", output->path);
}

rm_result rmi_output_open(rmi_output *output, const char *path)
{
    output->expendable = false;
    rm_result result = rmi_join_path(output->path, "", path);
    /* The rename would replace a device such as /dev/null. */
    struct stat old;
    bool replacing = result == RM_OK && stat(path, &old) == 0;
    if (replacing)
        result = rmi_require_regular_stat("write", path, &old);
    if (result == RM_OK)
        result = create_temporary(output);
    if (result == RM_OK && replacing)
        (void)fchmod((int)output->file.native, old.st_mode & 0777); /* a private file stays private */
    return result;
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
    rm_result result =
        output->expendable || flush((int)output->file.native) ? RM_OK : rmi_fail_to("write", output->path);
    if (close((int)output->file.native) != 0 && errno != EINTR && result == RM_OK)
        result = rmi_fail_to("write", output->path);
    if (result == RM_OK && rename(output->temporary, output->path) != 0)
        result = rmi_fail_to("replace", output->path);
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
    int descriptor = rmi_open_retrying(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0)
        return rmi_fail_to("write", path);
    /* A file system with no locks is used without. The last holder may have renamed the file since it was opened. */
    struct stat held, named;
    bool taken = (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) || fstat(descriptor, &held) != 0 ||
                 lstat(path, &named) != 0 || held.st_ino != named.st_ino;
    rm_result result = taken ? RM_ERR_EXISTS : rmi_require_regular_stat("write", path, &held);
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
