/* What stands in for the C library's functions. CMakeLists.txt names each of them to the linker. */
#include "injector.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* The faults that a call can meet. */
#define ALLOCATES (1u << NO_MEMORY)
#define LOOKS (1u << BAD_SYSTEM)
#define CHANGES (LOOKS | 1u << KILL)
#define FILLS (CHANGES | 1u << FULL_DISK)
#define BLOCKS (1u << STUTTER)

/* All relaxed: a lock here would order the library's threads, and hide their races from ThreadSanitizer. */
#define GET(variable) atomic_load_explicit(&(variable), memory_order_relaxed)
#define SET(variable, value) atomic_store_explicit(&(variable), value, memory_order_relaxed)
#define ADD(variable, value) atomic_fetch_add_explicit(&(variable), value, memory_order_relaxed)

static _Atomic fault_kind kind;
static _Atomic size_t first_struck, last_struck, calls;
static const char *_Atomic victim;
static _Atomic int open_objects;
static _Atomic uint64_t simulated_us; /* 0 while time is real */
static _Thread_local bool is_spared, was_interrupted, disk_has_filled;

void injector_arm(fault planned)
{
    SET(victim, NULL);
    SET(calls, 0);
    SET(first_struck, planned.after);
    SET(last_struck, planned.lasts ? SIZE_MAX : planned.after);
    atomic_store(&kind, planned.kind);
}

void injector_disarm(void)
{
    SET(kind, NO_FAULT);
}

const char *injector_victim(void)
{
    return GET(victim);
}

void injector_spare_thread(bool spared)
{
    is_spared = spared;
}

int injector_open_objects(void)
{
    return GET(open_objects);
}

void injector_simulate_time(bool simulated)
{
    SET(simulated_us, simulated ? UINT64_C(1000000000000) : 0);
}

void injector_pass_time(uint32_t time_us)
{
    if (GET(simulated_us))
        ADD(simulated_us, time_us);
}

/* The fault that strikes this call, if any. */
static fault_kind draw(unsigned faults, const char *call)
{
    fault_kind armed = atomic_load_explicit(&kind, memory_order_acquire);
    if (is_spared || !(faults & 1u << armed))
        return NO_FAULT;
    size_t number = ADD(calls, 1);
    if (number < GET(first_struck) || number > GET(last_struck))
        return NO_FAULT;
    if (!GET(victim))
        SET(victim, call);
    return armed;
}

/* Whether the call fails, with errno set. */
static bool suffer(fault_kind struck)
{
    static const int errors[] = {[NO_MEMORY] = ENOMEM, [BAD_SYSTEM] = EIO, [FULL_DISK] = ENOSPC, [STUTTER] = EINTR};
    if (struck == KILL)
        (void)raise(SIGKILL);
    if (struck == STUTTER)
        was_interrupted = !was_interrupted;
    if (struck == NO_FAULT || (struck == STUTTER && !was_interrupted))
        return false;
    errno = errors[struck];
    return true;
}

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp, bugprone-macro-parentheses) */
#define STAND_IN(type, name, parameters)                                                                               \
    type __real_##name parameters;                                                                                     \
    type __wrap_##name parameters;                                                                                     \
    type __wrap_##name parameters

#define MAY_FAIL(faults, failure, type, name, parameters, arguments)                                                   \
    STAND_IN(type, name, parameters)                                                                                   \
    {                                                                                                                  \
        return suffer(draw(faults, #name)) ? (failure) : __real_##name arguments;                                      \
    }

/* clang-format off */
MAY_FAIL(ALLOCATES, NULL, void *, malloc, (size_t size), (size))
MAY_FAIL(ALLOCATES, ENOMEM, int, posix_memalign, (void **block, size_t align, size_t size), (block, align, size))
MAY_FAIL(LOOKS, -1, int, stat64, (const char *path, struct stat64 *status), (path, status))
MAY_FAIL(LOOKS, -1, int, lstat64, (const char *path, struct stat64 *status), (path, status))
MAY_FAIL(LOOKS, -1, int, fstat64, (int file, struct stat64 *status), (file, status))
MAY_FAIL(LOOKS, -1, int, fstatat64, (int folder, const char *name, struct stat64 *status, int flags),
         (folder, name, status, flags))
MAY_FAIL(LOOKS, NULL, char *, realpath, (const char *path, char *real), (path, real))
MAY_FAIL(LOOKS, NULL, struct dirent64 *, readdir64, (DIR *folder), (folder))
MAY_FAIL(LOOKS, -1, int, flock, (int file, int operation), (file, operation))
MAY_FAIL(LOOKS, -1, int, inotify_init1, (int flags), (flags))
MAY_FAIL(LOOKS, -1, int, inotify_add_watch, (int file, const char *path, uint32_t mask), (file, path, mask))
MAY_FAIL(LOOKS, -1, ssize_t, read, (int file, void *buffer, size_t size), (file, buffer, size))
MAY_FAIL(LOOKS, NULL, FILE *, fdopen, (int file, const char *mode), (file, mode))
MAY_FAIL(LOOKS, EAGAIN, int, pthread_create,
         (pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument),
         (thread, attributes, run, argument))
MAY_FAIL(CHANGES, -1, int, unlink, (const char *path), (path))
MAY_FAIL(CHANGES, -1, int, rmdir, (const char *path), (path))
MAY_FAIL(CHANGES, -1, int, fchmod, (int file, mode_t mode), (file, mode))
MAY_FAIL(CHANGES, -1, int, ftruncate64, (int file, off64_t size), (file, size))
MAY_FAIL(CHANGES, -1, int, utimensat, (int folder, const char *path, const struct timespec *times, int flags),
         (folder, path, times, flags))
MAY_FAIL(FILLS, -1, int, rename, (const char *from, const char *to), (from, to))
MAY_FAIL(FILLS, EOF, int, fputs, (const char *text, FILE *stream), (text, stream))
MAY_FAIL(FILLS, EOF, int, fflush, (FILE *stream), (stream))
/* clang-format on */

/* A folder that is there needs no room, and making it again changes nothing. */
STAND_IN(int, mkdir, (const char *path, mode_t mode))
{
    return suffer(draw(access(path, F_OK) == 0 ? LOOKS : FILLS, "mkdir")) ? -1 : __real_mkdir(path, mode);
}

STAND_IN(int, open64, (const char *path, int flags, ...))
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return suffer(draw((flags & O_CREAT ? FILLS : LOOKS) | BLOCKS, "open")) ? -1 : __real_open64(path, flags, mode);
}

/* A file server may tell of a failed write only now. The file is closed all the same. */
STAND_IN(int, close, (int file))
{
    bool written = GET(kind) != NO_FAULT && (fcntl(file, F_GETFL) & O_ACCMODE) != O_RDONLY;
    int result = __real_close(file);
    return written && suffer(draw(FILLS, "close")) ? -1 : result;
}

/* No power is cut here, so nothing needs to wait for the disk. */
STAND_IN(int, fsync, (int file))
{
    (void)file;
    return suffer(draw(FILLS | BLOCKS, "fsync")) ? -1 : 0;
}

STAND_IN(ssize_t, pread64, (int file, void *buffer, size_t size, off64_t offset))
{
    fault_kind struck = draw(LOOKS | BLOCKS, "pread");
    return suffer(struck) ? -1 : __real_pread64(file, buffer, struck ? size - size / 2 : size, offset);
}

STAND_IN(ssize_t, pwrite64, (int file, const void *data, size_t size, off64_t offset))
{
    if (disk_has_filled) {
        disk_has_filled = false;
        errno = ENOSPC;
        return -1;
    }
    fault_kind struck = draw(FILLS | BLOCKS, "pwrite");
    if (struck == KILL || (struck == FULL_DISK && size > 1)) {
        ssize_t written = __real_pwrite64(file, data, size / 2, offset);
        disk_has_filled = suffer(struck);
        return written;
    }
    return suffer(struck) ? -1 : __real_pwrite64(file, data, struck ? size - size / 2 : size, offset);
}

/* ---- What could leak, and has no descriptor of its own to show it ---- */

STAND_IN(DIR *, opendir, (const char *path))
{
    DIR *folder = suffer(draw(LOOKS, "opendir")) ? NULL : __real_opendir(path);
    ADD(open_objects, folder != NULL);
    return folder;
}

STAND_IN(int, closedir, (DIR * folder))
{
    ADD(open_objects, -1);
    return __real_closedir(folder);
}

STAND_IN(void *, mmap64, (void *at, size_t size, int protection, int flags, int file, off64_t offset))
{
    void *data = suffer(draw(LOOKS, "mmap")) ? MAP_FAILED : __real_mmap64(at, size, protection, flags, file, offset);
    ADD(open_objects, data != MAP_FAILED);
    return data;
}

STAND_IN(int, munmap, (void *data, size_t size))
{
    ADD(open_objects, -1);
    return __real_munmap(data, size);
}

/* ---- Time ---- */

static uint64_t microseconds_of(const struct timespec *time)
{
    return (uint64_t)time->tv_sec * 1000000 + (uint64_t)time->tv_nsec / 1000;
}

STAND_IN(int, clock_gettime, (clockid_t clock, struct timespec *time))
{
    uint64_t now_us = GET(simulated_us);
    if (clock != CLOCK_MONOTONIC || !now_us)
        return __real_clock_gettime(clock, time);
    *time = (struct timespec){(time_t)(now_us / 1000000), (long)(now_us % 1000000 * 1000)};
    return 0;
}

STAND_IN(int, nanosleep, (const struct timespec *time, struct timespec *left))
{
    injector_pass_time((uint32_t)microseconds_of(time));
    return GET(simulated_us) ? 0 : __real_nanosleep(time, left);
}

STAND_IN(int, pthread_cond_timedwait, (pthread_cond_t * condition, pthread_mutex_t *mutex, const struct timespec *end))
{
    if (!GET(simulated_us))
        return __real_pthread_cond_timedwait(condition, mutex, end);
    SET(simulated_us, microseconds_of(end));
    return ETIMEDOUT;
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp, bugprone-macro-parentheses) */
