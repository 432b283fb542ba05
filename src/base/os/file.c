/* The file operations that are the same on every platform, built on those that are not. */
#include "base/os/file_shared.h"

#include "base/alloc.h"
#include "base/map.h"
#include "base/text.h"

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

void rmi_stamp_status(rmi_file_status *status, uint64_t changed)
{
    /* The time of the last change catches a copy that restores the time of modification. */
    status->stamp = rmi_mix(status->identity ^ status->size);
    status->stamp = rmi_mix(status->stamp ^ (uint64_t)status->modified_ns);
    status->stamp = rmi_mix(status->stamp ^ changed);
}

/* ---- Reading ---- */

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

rm_result rmi_absolute_path(const char *path, char out[RMI_PATH_SIZE])
{
    bool absolute = path[0] == '/' || path[0] == '\\' || (path[0] && path[1] == ':');
    char working[RMI_PATH_SIZE] = "";
    rm_result result = absolute ? RM_OK : rmi_real_path(".", working);
    return result == RM_OK ? rmi_join_path(out, working, path) : result;
}

static rm_result read_all(const rm_allocator *allocator, rmi_file file, size_t size, char **data)
{
    char *bytes = rmi_alloc(allocator, size + 1);
    if (!bytes)
        return RM_ERR_NO_MEMORY;
    rm_result result = rmi_file_read(file, 0, bytes, size);
    if (result != RM_OK) {
        rmi_free(allocator, bytes, size + 1);
        return result;
    }
    bytes[size] = '\0';
    *data = bytes;
    return RM_OK;
}

rm_result rmi_read_whole_file(const rm_allocator *allocator, const char *path, uint64_t limit, char **data,
                              size_t *size)
{
    *data = NULL;
    *size = 0;
    rmi_file file;
    rmi_file_status status;
    rm_result result = rmi_file_open(path, &file, &status);
    if (result != RM_OK)
        return result;

    if (limit >= SIZE_MAX)
        limit = SIZE_MAX - 1;
    if (status.size > limit)
        result = rm_fail(RM_ERR_LIMIT, "it has %" PRIu64 " bytes, and the limit is %" PRIu64, status.size, limit);
    else
        result = read_all(allocator, file, (size_t)status.size, data);
    rmi_file_close(file);
    if (result != RM_OK)
        return rm_fail(result, "cannot read \"%s\": %s", path, rm_last_message());
    *size = (size_t)status.size;
    return RM_OK;
}

/* ---- Folders ---- */

size_t rmi_path_folder_length(const char *path)
{
    size_t length = strlen(path);
    while (length > 0 && !strchr(SEPARATORS, path[length - 1]))
        length--;
    return length;
}

rm_result rmi_list_folder(const char *path, bool (*visit)(const char *name, rmi_file_kind kind, void *context),
                          void *context)
{
    rmi_folder_reader reader;
    rm_result result = rmi_folder_reader_open(&reader, path);
    if (result != RM_OK)
        return result;
    while (rmi_folder_reader_next(&reader, &result) && visit(reader.name, reader.kind, context))
        continue;
    rmi_folder_reader_close(&reader);
    return result;
}

rm_result rmi_make_folders_above(const char *path)
{
    char folder[RMI_PATH_SIZE];
    rm_result result = rmi_join_path(folder, "", path);
    char *slash = result == RM_OK ? strrchr(folder, '/') : NULL;
    if (!slash || slash == folder)
        return result;
    *slash = '\0';
    return rmi_make_folders(folder);
}

bool rmi_is_os_metadata_file(const char *name)
{
    const char *file = name + rmi_folder_length(name);
    return strncmp(name, "__MACOSX/", 9) == 0 || strncmp(file, "._", 2) == 0 || strcmp(file, ".DS_Store") == 0 ||
           rmi_compare_folded(file, "Thumbs.db") == 0;
}
