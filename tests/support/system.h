/* What tests need of the operating system. On Windows it also supplies the small POSIX calls that tests use freely. */
#ifndef TESTS_SUPPORT_SYSTEM_H
#define TESTS_SUPPORT_SYSTEM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Starts words[0], a path; words ends in NULL. A folder of NULL, or a descriptor of -1, leaves the test's own. */
intptr_t process_start(const char *const *words, const char *folder, int out_descriptor, int err_descriptor);
/* Waits for its end. Returns the exit code, or 256 plus the signal that killed it. */
int process_wait(intptr_t process);
/* Sends SIGINT or SIGTERM. Windows gets Ctrl+C for either. */
void process_signal(intptr_t process, int number);
#define RUN_PROCESS(...) process_wait(process_start((const char *[]){__VA_ARGS__, NULL}, NULL, -1, -1))

/* Makes a new folder among the system's temporary files, and writes its path, with '/' between the parts. */
void make_temporary_folder(char *path, size_t capacity);
/* Sets when a file or a folder was last modified, since 1970. Windows counts in steps of 100 ns. */
void set_file_time(const char *path, int64_t seconds, long nanoseconds);
/* Makes writes fail beyond this size of file, as on a full disk. SIZE_MAX lifts the limit. */
void limit_file_size(size_t bytes);
/* A shared, writable mapping. The file stays open for writing until it is unmapped. */
char *map_first_byte(const char *path);
void unmap_first_byte(char *byte);
/* A pseudo-terminal: what is written to *screen can be read from the descriptor that it returns. */
int open_terminal(int *screen);
/* For the `native` of one of the library's mutexes. */
bool is_unlocked(void *native_mutex);
/* The most memory that the process has had resident. */
long peak_resident_kib(void);

#if defined(_WIN32)
#define ON_WINDOWS 1
#define PROGRAM_SUFFIX ".exe"

/* These two skip the test. */
int symlink(const char *target, const char *path);
int mkfifo(const char *path, int mode);

int link(const char *path, const char *second);
int setenv(const char *name, const char *value, int overwrite);
int unsetenv(const char *name);
int pipe(int ends[2]);
ssize_t pwrite(int descriptor, const void *data, size_t size, int64_t offset);
void *memmem(const void *data, size_t size, const void *part, size_t part_size);
char *stpcpy(char *to, const char *text);
char *strndup(const char *text, size_t most);
/* The C library's own rename replaces no file, and its truncate writes zeros. */
int rename_over(const char *from, const char *to);
int truncate_sparsely(const char *path, int64_t size);
#undef off_t
#define off_t int64_t
#define rename rename_over
#undef truncate
#define truncate truncate_sparsely
#define mkdir(path, mode) mkdir(path)
#else
#define ON_WINDOWS 0
#define PROGRAM_SUFFIX ""
#endif

#ifdef __cplusplus
}
#endif
#endif
