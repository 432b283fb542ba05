/* The file operations that are the same on every platform, built on those that are not. */
#include "base/os/file.h"

#include "base/alloc.h"
#include "base/error.h"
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

static bool path_is_folder(const char *path)
{
    rmi_file_status status;
    return rmi_path_status(path, true, &status) == RM_OK && status.kind == RMI_FILE_FOLDER;
}

/* The path is absolute. It is cut short meanwhile. */
static rm_result make_missing_folders(char *path)
{
    char *slash = strrchr(path, '/');
    if (path_is_folder(path))
        return RM_OK;
    if (!slash || slash == path || slash[-1] == ':') /* the folder above is a root */
        return rmi_make_folders(path);
    *slash = '\0';
    rm_result result = make_missing_folders(path);
    *slash = '/';
    if (result == RM_OK)
        result = rmi_make_folders(path);
    if (result != RM_OK)
        return result;
    *slash = '\0';
    result = rmi_flush_folder(path);
    *slash = '/';
    /* If it stayed, the next try would take it for a folder that is safely on the disk. */
    if (result != RM_OK) {
        rmi_kept_error cause;
        rmi_keep_error(&cause);
        (void)rmi_remove_empty_folder(path);
        rmi_restore_error(&cause);
    }
    return result;
}

rm_result rmi_make_folders_durably(const char *path)
{
    char absolute[RMI_PATH_SIZE];
    rm_result result = rmi_absolute_path(path, absolute);
    return result == RM_OK ? make_missing_folders(absolute) : result;
}

bool rmi_is_os_metadata_file(const char *name)
{
    const char *file = name + rmi_folder_length(name);
    return strncmp(name, "__MACOSX/", 9) == 0 || strncmp(file, "._", 2) == 0 || strcmp(file, ".DS_Store") == 0 ||
           rmi_compare_folded(file, "Thumbs.db") == 0;
}
