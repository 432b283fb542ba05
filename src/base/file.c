/* The file operations that are the same on every platform, built on those that are not. */
#include "base/file.h"

#include "base/alloc.h"

#include <inttypes.h>
#include <string.h>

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

rm_result rmi_write_whole_file(const char *path, const void *data, size_t size)
{
    rmi_output output;
    rm_result result = rmi_output_open(&output, path);
    if (result != RM_OK)
        return result;
    result = rmi_output_write(&output, 0, data, size);
    if (result != RM_OK) {
        rmi_output_abandon(&output);
        return result;
    }
    return rmi_output_commit(&output);
}
