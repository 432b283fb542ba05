/* Recognises the folders in which a user keeps files of every kind. */
#include "base/os/user_folders.h"

#include "base/os/file.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

bool rmi_is_general_folder(const char *path)
{
    /* Windows and macOS keep these names on disk in every language. Linux translates them, but puts them in HOME. */
    static const char *const names[] = {"Downloads", "Download", "Desktop", "Documents", "tmp", "Temp"};
    size_t parent_length = rmi_folder_length(path);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (rmi_compare_folded(path + parent_length, names[i]) == 0)
            return true;

    char home[RMI_PATH_SIZE];
    const char *variable = getenv("HOME"); /* NOLINT(concurrency-mt-unsafe): the library never sets one */
    if (!variable || rmi_real_path(variable, home) != RM_OK)
        return false;
    size_t length = strlen(home);
    return strncmp(path, home, length) == 0 && (path[length] == '\0' || parent_length == length + 1);
}
