/* The public calls on files and streams. */
#include "base/error.h"
#include "base/os/known_folders.h"
#include "disk/portable.h"
#include "manager/manager.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

/* ---- Looking ---- */

/* rmi_name_parse that also takes the root's name, "", in any spelling. */
static rm_result parse_file_or_folder(rmi_name *parsed, const char *name)
{
    rm_result result = rmi_name_parse(parsed, name);
    if (result != RM_ERR_NAME || rmi_normalize_folder(name, parsed->storage) != RM_OK || parsed->storage[0])
        return result == RM_OK ? RM_OK : rmi_name_parse(parsed, name);
    parsed->chars = parsed->storage;
    parsed->length = 0;
    parsed->urls = NULL;
    return RM_OK;
}

rm_result rm_stat(rm_manager *rm, const char *name, rm_file_stat *out)
{
    rm_file_stat unwanted;
    out = out ? out : &unwanted;
    *out = (rm_file_stat){0};
    rmi_name parsed;
    rm_result result = rmi_check_manager(rm) == RM_OK ? parse_file_or_folder(&parsed, name) : RM_ERR_ARGUMENT;
    if (result != RM_OK)
        return result;
    result = rmi_vfs_stat(rm->vfs, parsed.chars, out);
    return result == RM_OK ? RM_OK : rmi_fail_about(result, "file", parsed.chars);
}

rm_result rm_list_folder(rm_manager *rm, const char *folder,
                         bool (*visit)(const char *child, const rm_file_stat *stat, void *user), void *user)
{
    if (rmi_check_manager(rm) != RM_OK)
        return RM_ERR_ARGUMENT;
    if (!folder || !visit)
        return rm_fail(RM_ERR_ARGUMENT, "rm_list_folder needs a folder's name and a visit function");
    char normal[RM_MAX_NAME + 1];
    rm_result result = rmi_normalize_folder(folder, normal);
    if (result == RM_OK) {
        rmi_callback callback;
        rmi_manager_enter(rm, &callback, RMI_VISIT);
        result = rmi_vfs_list_folder(rm->vfs, normal, visit, user);
        rmi_manager_leave(rm, &callback);
    }
    return result == RM_OK ? RM_OK : rmi_fail_within(result, "folder \"%.200s\": ", folder);
}

/* ---- Reading ---- */

/* `noun` is what a message calls the file. */
static rm_stream *open_to_read(rm_manager *rm, const char *name, const char *noun)
{
    rmi_name parsed;
    char *urls;
    if (rmi_check_manager(rm) != RM_OK || rmi_name_parse(&parsed, name) != RM_OK ||
        !rmi_name_copy_urls(&rm->store.allocator, &parsed, &urls))
        return NULL;
    rm_file_request request = {.name = parsed.chars, .urls = urls, .priority = INT_MAX};
    rm_stream *stream = NULL;
    /* Only waiting for a download needs the manager's lock. */
    rm_result result = rmi_vfs_open(rm->vfs, &request, &stream, NULL);
    if (result == RM_PENDING) {
        rmi_manager_lock(rm);
        result = rmi_scheduler_open(&rm->scheduler, &request, &stream);
        rmi_manager_unlock(rm);
    }
    rmi_free_string(&rm->store.allocator, urls);
    if (result == RM_OK && !rmi_stream_info(stream)->cooked)
        return stream;
    if (result == RM_OK) {
        rm_stream_close(stream);
        result = rm_fail(RM_ERR_UNSUPPORTED, "it was cooked, and its original bytes are not in the pack");
    }
    rmi_fail_about(result, noun, parsed.chars);
    return NULL;
}

rm_stream *rm_stream_open(rm_manager *rm, const char *name)
{
    rm_stream *stream = open_to_read(rm, name, "stream");
    if (!stream || rmi_stream_follow(stream) == RM_OK)
        return stream;
    rm_stream_discard(stream);
    return NULL;
}

static char *read_whole_stream(rm_manager *rm, rm_stream *stream)
{
    uint64_t size = rm_stream_size(stream);
    if (size > rm->scheduler.config.limits.file_bytes || size >= SIZE_MAX / 2) {
        rm_fail(RM_ERR_LIMIT, "its %" PRIu64 " bytes are too many to read whole; stream it, or raise limits.file_bytes",
                size);
        return NULL;
    }
    char *data = rmi_library_alloc(&rm->store.allocator, (size_t)size + 1);
    if (!data || rmi_stream_read_at(stream, 0, data, (size_t)size) != RM_OK) {
        rmi_library_free(&rm->store.allocator, data);
        return NULL;
    }
    data[size] = '\0';
    return data;
}

void *rm_read_file(rm_manager *rm, const char *name, size_t *size)
{
    rm_stream *stream = open_to_read(rm, name, "file");
    char *data = stream ? read_whole_stream(rm, stream) : NULL;
    if (size)
        *size = data ? (size_t)rm_stream_size(stream) : 0;
    if (stream && !data)
        rmi_fail_about(rm_last_result(), "file", name);
    rm_stream_discard(stream);
    return data;
}

void rm_free_file(rm_manager *rm, void *data)
{
    if (rm)
        rmi_library_free(&rm->store.allocator, data);
}

/* ---- Writing ---- */

static rm_result parse_to_write(rm_manager *rm, rmi_name *parsed, const char *name)
{
    rm_result result = rmi_check_manager(rm) == RM_OK ? rmi_name_parse(parsed, name) : RM_ERR_ARGUMENT;
    if (result == RM_OK && parsed->urls)
        return rm_fail(RM_ERR_NAME, "the name \"%s\" has URLs, and so cannot be written", parsed->chars);
    return result;
}

rm_stream *rm_stream_create(rm_manager *rm, const char *name, rm_write_mode mode)
{
    if (mode != RM_WRITE_REPLACE && mode != RM_WRITE_APPEND) {
        rm_fail(RM_ERR_ARGUMENT, "%d is no rm_write_mode", (int)mode);
        return NULL;
    }
    rmi_name parsed;
    if (parse_to_write(rm, &parsed, name) != RM_OK)
        return NULL;
    rm_stream *stream;
    rm_result result = rmi_vfs_create_file(rm->vfs, parsed.chars, mode, &stream);
    if (result != RM_OK)
        rmi_fail_about(result, "cannot write", parsed.chars);
    return stream;
}

rm_result rm_write_file(rm_manager *rm, const char *name, const void *data, size_t size)
{
    if (!data && size > 0)
        return rm_fail(RM_ERR_ARGUMENT, "the data to write is NULL");
    rm_stream *stream = rm_stream_create(rm, name, RM_WRITE_REPLACE);
    if (!stream)
        return rm_last_result();
    (void)rm_stream_write(stream, data, size); /* the close repeats a failure */
    return rm_stream_close(stream);
}

rm_result rm_rename_file(rm_manager *rm, const char *from, const char *to)
{
    rmi_name source, target;
    rm_result result = parse_to_write(rm, &source, from);
    if (result == RM_OK)
        result = parse_to_write(rm, &target, to);
    if (result != RM_OK)
        return result;
    result = rmi_vfs_rename(rm->vfs, source.chars, target.chars);
    return result == RM_OK ? RM_OK
                           : rmi_fail_within(result, "cannot rename \"%s\" to \"%s\": ", source.chars, target.chars);
}

rm_result rm_remove_file(rm_manager *rm, const char *name)
{
    rmi_name parsed;
    rm_result result = parse_to_write(rm, &parsed, name);
    if (result != RM_OK)
        return result;
    result = rmi_vfs_remove(rm->vfs, parsed.chars);
    return result == RM_OK ? RM_OK : rmi_fail_about(result, "cannot remove", parsed.chars);
}

rm_result rm_make_folder(rm_manager *rm, const char *name)
{
    rmi_name parsed;
    rm_result result = rmi_check_manager(rm) == RM_OK ? parse_file_or_folder(&parsed, name) : RM_ERR_ARGUMENT;
    if (result != RM_OK)
        return result;
    result = parsed.urls ? rm_fail(RM_ERR_NAME, "its name has URLs") : rmi_vfs_make_folder(rm->vfs, parsed.chars);
    return result == RM_OK ? RM_OK : rmi_fail_about(result, "cannot make the folder", parsed.chars);
}

/* ---- Paths on disk ---- */

size_t rm_get_program_folder(char *text, size_t capacity)
{
    rmi_text out = rmi_text_fixed(text, text ? capacity : 0);
    char path[RMI_PATH_SIZE];
    if (rmi_program_path(path) == RM_OK)
        rmi_text_append(&out, path, (size_t)(strrchr(path, '/') + 1 - path));
    return out.length;
}

static rm_result append_folder(char path[RMI_PATH_SIZE], const char *name)
{
    bool has_control = false;
    for (const char *c = name; *c; c++)
        has_control |= (unsigned char)*c < 0x20;
    if (!name[0] || strpbrk(name, "/\\") || has_control)
        return rm_fail(RM_ERR_NAME, "\"%.200s\" cannot be the name of one folder", name);
    rm_result result = rmi_check_portable_name(name);
    return result == RM_OK ? rmi_join_path(path, path, name) : result;
}

size_t rm_get_user_folder(const char *organization, const char *application, char *text, size_t capacity)
{
    rmi_text out = rmi_text_fixed(text, text ? capacity : 0);
    char path[RMI_PATH_SIZE];
    if (!application) {
        rm_fail(RM_ERR_ARGUMENT, "the application's name is NULL");
        return 0;
    }
    rm_result result = rmi_user_data_folder(path);
    if (result == RM_OK && organization && organization[0])
        result = append_folder(path, organization);
    if (result == RM_OK && append_folder(path, application) == RM_OK)
        rmi_text_printf(&out, "%s/", path);
    return out.length;
}
