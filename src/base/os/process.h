/* Running other programs, for the cooker "command". Where there are no processes, that is RM_ERR_UNSUPPORTED. */
#ifndef RMI_BASE_PROCESS_H
#define RMI_BASE_PROCESS_H

#include "base/os/file.h"

static inline bool rmi_is_absolute_path(const char *path)
{
    return path[0] == '/' || path[0] == '\\' || (path[0] && path[1] == ':');
}

/* A name with a folder in it is a path, relative to `folder`. Any other is looked for on the PATH. RM_ERR_NOT_FOUND. */
rm_result rmi_find_program(const char *folder, const char *name, char path[RMI_PATH_SIZE]);
/* Runs a program in a folder, with no shell and no input, and waits for it. arguments ends in NULL, and starts with the
 * program's name. All that it prints goes to a new file at log. *exit_code is negative for a signal. */
rm_result rmi_run_process(const rm_allocator *allocator, const char *program, char *const *arguments,
                          const char *folder, const char *log, int *exit_code);
/* Makes a new folder among the system's temporary files, and writes its absolute path. */
rm_result rmi_make_temporary_folder(char path[RMI_PATH_SIZE]);

#endif
