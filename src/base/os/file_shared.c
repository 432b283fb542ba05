/* The helpers that each platform's file operations are built on. */
#include "base/os/file_shared.h"

#include "base/map.h"

#include <inttypes.h>
#include <string.h>

#if defined(_WIN32)
#define SEPARATORS "/\\:"
#else
#define SEPARATORS "/"
#endif

rm_result rmi_join_path(char out[RMI_PATH_SIZE], const char *folder, const char *name)
{
    size_t folder_length = strlen(folder);
    size_t name_length = strlen(name);
    size_t name_at = folder_length + (folder_length > 0 && folder[folder_length - 1] != '/');
    if (name_at + name_length >= RMI_PATH_SIZE)
        return rm_fail(RM_ERR_LIMIT, "the path \"%.200s/%.200s\" is longer than %d bytes", folder, name,
                       RMI_PATH_SIZE - 1);
    /* In this order, out may be either argument. */
    memmove(out + name_at, name, name_length + 1);
    memmove(out, folder, folder_length); /* NOLINT(bugprone-not-null-terminated-result): the name has the NUL */
    if (name_at > folder_length)
        out[folder_length] = '/';
    return RM_OK;
}

size_t rmi_path_folder_length(const char *path)
{
    size_t length = strlen(path);
    while (length > 0 && !strchr(SEPARATORS, path[length - 1]))
        length--;
    return length;
}

void rmi_stamp_status(rmi_file_status *status, uint64_t changed)
{
    /* The time of the last change catches a copy that restores the time of modification. */
    status->stamp = rmi_mix(status->identity ^ status->size);
    status->stamp = rmi_mix(status->stamp ^ (uint64_t)status->modified_ns);
    status->stamp = rmi_mix(status->stamp ^ changed);
}

rm_result rmi_require_regular(const char *verb, const char *path, rmi_file_kind kind)
{
    if (kind == RMI_FILE_REGULAR)
        return RM_OK;
    const char *what = kind == RMI_FILE_FOLDER ? "a folder"
                       : kind == RMI_FILE_LINK ? "a link"
                                               : "a FIFO, socket or device";
    return rm_fail(RM_ERR_IO, "cannot %s \"%s\": it is %s, not a regular file", verb, path, what);
}

rm_result rmi_fail_short_file(uint64_t wanted_end)
{
    return rm_fail(RM_ERR_IO, "the file ends before byte %" PRIu64 ": it is cut short, or was changed while open",
                   wanted_end);
}
