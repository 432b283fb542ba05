/* The program's folder and the user's on POSIX systems. */
#include "base/os/posix/posix.h"

#include "base/os/known_folders.h"

#include <stdlib.h>

#if defined(__APPLE__)
#include <mach-o/dyld.h>
#endif

rm_result rmi_program_path(char out[RMI_PATH_SIZE])
{
#if defined(__EMSCRIPTEN__)
    return rmi_join_path(out, "/", "program"); /* preloaded files are at the root */
#elif defined(__APPLE__)
    char path[RMI_PATH_SIZE];
    uint32_t size = sizeof path;
    if (_NSGetExecutablePath(path, &size) != 0)
        return rm_fail(RM_ERR_IO, "the program's path is too long");
    return rmi_real_path(path, out);
#else
    if (rmi_real_path("/proc/self/exe", out) == RM_OK || rmi_real_path("/proc/curproc/file", out) == RM_OK)
        return RM_OK;
    return rm_fail(RM_ERR_UNSUPPORTED,
                   "cannot find the program's folder: /proc is missing, or the program was deleted");
#endif
}

/* The XDG specification says to ignore a variable that is empty or relative. */
static const char *absolute_path_in(const char *variable)
{
    const char *value = getenv(variable); /* NOLINT(concurrency-mt-unsafe): the library never sets one */
    return value && value[0] == '/' ? value : NULL;
}

rm_result rmi_user_data_folder(char out[RMI_PATH_SIZE])
{
#if defined(__APPLE__)
    const char *below_home = "Library/Application Support";
#else
    const char *below_home = ".local/share", *chosen = absolute_path_in("XDG_DATA_HOME");
    if (chosen)
        return rmi_join_path(out, "", chosen);
#endif
    const char *home = absolute_path_in("HOME");
    if (!home)
        return rm_fail(RM_ERR_NOT_FOUND, "cannot find the user's folder: HOME is not set to an absolute path");
    return rmi_join_path(out, home, below_home);
}
