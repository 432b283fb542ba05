/* The file operations that are the same on every platform, built on those that are not. */
#include "base/os/file.h"

#include "base/alloc.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

/* ---- Reading ---- */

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
