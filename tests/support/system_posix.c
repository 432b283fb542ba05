/* system.h on POSIX systems. */
#include "support.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

intptr_t process_start(const char *const *words, const char *folder, int out_descriptor, int err_descriptor)
{
    pid_t process = fork();
    assert_true(process >= 0);
    if (process > 0)
        return process;
    (void)signal(SIGINT, SIG_DFL); /* it is ignored if the tests run in a shell's background */
    if ((!folder || chdir(folder) == 0) && (out_descriptor < 0 || dup2(out_descriptor, STDOUT_FILENO) >= 0) &&
        (err_descriptor < 0 || dup2(err_descriptor, STDERR_FILENO) >= 0))
        execv(words[0], (char *const *)words);
    _exit(127);
}

int process_wait(intptr_t process)
{
    int status;
    assert_int_equal(waitpid((pid_t)process, &status, 0), process);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 256 + WTERMSIG(status);
}

void process_signal(intptr_t process, int number)
{
    assert_int_equal(kill((pid_t)process, number), 0);
}

void make_temporary_folder(char *path, size_t capacity)
{
    const char *parent = getenv("TMPDIR");
    (void)snprintf(path, capacity, "%s/resmgr-test-XXXXXX", parent && *parent ? parent : "/tmp");
    assert_non_null(mkdtemp(path));
}

void set_file_time(const char *path, int64_t seconds, long nanoseconds)
{
    struct timespec time = {(time_t)seconds, nanoseconds};
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){time, time}, 0), 0);
}

void limit_file_size(size_t bytes)
{
    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &limit), 0);
    limit.rlim_cur = bytes == SIZE_MAX ? limit.rlim_max : bytes;
    (void)signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
}

static int mapped_file;

char *map_first_byte(const char *path)
{
    mapped_file = open(path, O_RDWR);
    char *byte = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, mapped_file, 0);
    assert_true(byte != MAP_FAILED);
    return byte;
}

void unmap_first_byte(char *byte)
{
    munmap(byte, 1);
    close(mapped_file);
}

int open_terminal(int *screen)
{
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    if (terminal < 0)
        skip_because("there is no pseudo-terminal");
    assert_true(grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    *screen = open(ptsname(terminal), O_RDWR | O_NOCTTY);
    return terminal;
}

bool is_unlocked(void *native_mutex)
{
    return pthread_mutex_trylock(native_mutex) == 0 && pthread_mutex_unlock(native_mutex) == 0;
}

long peak_resident_kib(void)
{
    struct rusage usage = {0};
    (void)getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}
