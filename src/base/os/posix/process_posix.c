/* Running programs on POSIX systems. */
#include "base/os/posix/file_posix.h"

#include "base/os/process.h"
#include "base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

rm_result rmi_find_program(const char *folder, const char *name, char path[RMI_PATH_SIZE])
{
    if (strchr(name, '/'))
        return rmi_join_path(path, name[0] == '/' ? "" : folder, name);
    const char *list = getenv("PATH"), *item; /* NOLINT(concurrency-mt-unsafe): the library never sets a variable */
    for (size_t length; rmi_next_item(&list, ":", &item, &length);) {
        struct stat status;
        if (snprintf(path, RMI_PATH_SIZE, "%s/%.*s/%s", item[0] == '/' ? "" : folder, (int)length - (item[0] == '/'),
                     item + (item[0] == '/'), name) < RMI_PATH_SIZE &&
            stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
            return RM_OK;
    }
    return rm_fail(RM_ERR_NOT_FOUND, "the program \"%s\" is not on the PATH; for one beside the rules, write ./%s",
                   name, name);
}

rm_result rmi_make_temporary_folder(char path[RMI_PATH_SIZE])
{
    const char *folder = getenv("TMPDIR"); /* NOLINT(concurrency-mt-unsafe): as above */
    if (rmi_real_path(folder && *folder ? folder : "/tmp", path) != RM_OK ||
        rmi_join_path(path, path, "resmgr-XXXXXX") != RM_OK)
        return rm_last_result();
    return mkdtemp(path) ? RM_OK : rmi_fail_to("make the folder", path);
}

#if defined(__EMSCRIPTEN__) || defined(__ANDROID__)

rm_result rmi_run_process(const rm_allocator *allocator, const char *program, char *const *arguments,
                          const char *folder, const char *log, int *exit_code)
{
    (void)allocator, (void)arguments, (void)folder, (void)log, (void)exit_code;
    return rm_fail(RM_ERR_UNSUPPORTED, "this platform can't run \"%s\"", program);
}

#else

#include <spawn.h>
#include <sys/wait.h>

#if defined(__APPLE__)
#include <crt_externs.h>
#define environ (*_NSGetEnviron()) /* environ(7): a shared library has no direct access */
#elif !defined(__GLIBC__)
extern char **environ;
#endif

/* Returns an errno. */
static int spawn(pid_t *process, const char *program, char *const *arguments, const char *folder, const char *log)
{
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    error = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!error)
        error = posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (!error)
        error = posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    if (!error)
        error = posix_spawn_file_actions_addchdir_np(&actions, folder);
    if (!error)
        error = posix_spawn(process, program, &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

rm_result rmi_run_process(const rm_allocator *allocator, const char *program, char *const *arguments,
                          const char *folder, const char *log, int *exit_code)
{
    (void)allocator;
    pid_t process;
    int error = spawn(&process, program, arguments, folder, log), status;
    if (error) {
        errno = error;
        return rmi_fail_to("run", program);
    }
    while (waitpid(process, &status, 0) < 0) {
        if (errno != EINTR)
            return rmi_fail_to("wait for", program);
    }
    *exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
    return RM_OK;
}

#endif
