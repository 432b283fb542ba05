/* Asks Windows and macOS, whose file systems ignore letter case, how a path is spelled. */
#if defined(_WIN32)
#include "base/os/win32/win32.h"
#endif

#include "base/os/spelling.h"

#include "base/os/file.h"
#include "base/text.h"

#include <string.h>

#if defined(_WIN32) || defined(__APPLE__)

/* Writes the path, or only its last part, as that is on disk. */
static bool ask_for_spelling(const char *path, char out[RMI_PATH_SIZE])
{
#if defined(_WIN32)
    rmi_wide_path wide;
    WIN32_FIND_DATAW entry;
    HANDLE search = rmi_widen_disk_path(path, &wide)
                        ? FindFirstFileExW(wide.chars, FindExInfoBasic, &entry, FindExSearchNameMatch, NULL, 0)
                        : INVALID_HANDLE_VALUE;
    return search != INVALID_HANDLE_VALUE && FindClose(search) &&
           rmi_narrow_path(entry.cFileName, -1, out, RMI_PATH_SIZE);
#else
    return rmi_real_path(path, out) == RM_OK;
#endif
}

void rmi_spell_as_on_disk(char *path, char *name)
{
    for (char after = '/'; after;) {
        size_t length = strcspn(name, "/");
        char found[RMI_PATH_SIZE];
        after = name[length];
        name[length] = '\0';
        if (ask_for_spelling(path, found) && rmi_compare_folded(found + rmi_folder_length(found), name) == 0)
            memcpy(name, found + rmi_folder_length(found), length);
        name[length] = after;
        name += length + 1;
    }
}

#else

void rmi_spell_as_on_disk(char *path, char *name) /* NOLINT(readability-non-const-parameter): as on the others */
{
    (void)path, (void)name;
}

#endif
