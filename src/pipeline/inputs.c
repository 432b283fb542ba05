/* Judges a file that is about to be shipped, by its name and by its first bytes. */
#include "pipeline/inputs.h"

#include "base/error.h"
#include "base/os/file.h"
#include "base/text.h"
#include "base/wrong_content.h"

#include <resmgr/stream.h>

#include <string.h>

bool rmi_is_dot_name(const char *name)
{
    return name[0] == '.' || strstr(name, "/.");
}

bool rmi_is_backup_name(const char *name)
{
    return rmi_ends_with(name, "~");
}

bool rmi_is_private_name(const char *name)
{
    return rmi_is_dot_name(name) || rmi_is_backup_name(name) || rmi_is_os_metadata_file(name) ||
           rmi_compare_folded(name + rmi_folder_length(name), "desktop.ini") == 0;
}

rm_result rmi_refuse_dot_file(const char *manifest, const char *file)
{
    return rm_fail(RM_ERR_NAME,
                   "\"%s\" would ship \"%s\", which has a private name, such as one that starts with a dot; "
                   "to allow it, give --dot-files or set dot_files",
                   manifest, file);
}

const char *rmi_path_below(const char *folder, const char *path)
{
    size_t length = strlen(folder);
    if (strncmp(path, folder, length) != 0)
        return NULL;
    if (path[length] == '/')
        return path + length + 1;
    return !path[length] || folder[length - 1] == '/' ? path + length : NULL;
}

rm_result rmi_input_problem(const rmi_input_rules *rules, const char *name)
{
    rmi_kept_error error;
    rmi_keep_error(&error);
    if (rules->on_problem && rules->on_problem(name, error.result, error.message, rules->user))
        return RM_OK;
    return rm_fail(error.result, "\"%s\": %s", name, error.message);
}

/* Formats that games commonly ship and that are never HTML. The pack writer must not link the decoders to ask them,
 * and most of these have no decoder here anyway. */
static bool is_never_html(const char *name)
{
    static const char *const extensions[] = {
        ".png", ".jpg", ".jpeg", ".webp", ".gif",  ".tga", ".bmp",  ".ppm", ".pgm", ".pnm", ".hdr",  ".exr",  ".psd",
        ".dds", ".ktx", ".ktx2", ".wav",  ".ogg",  ".oga", ".opus", ".mp3", ".mp4", ".ogv", ".webm", ".flac", ".glb",
        ".fbx", ".obj", ".gltf", ".ttf",  ".json", ".otf", ".zip",  ".pk3", ".spv", ".bin", ".rmpak"};
    for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++) {
        if (rmi_ends_with(name, extensions[i]))
            return true;
    }
    return false;
}

rm_result rmi_input_has_wrong_content(const rmi_input_rules *rules, rm_manager *rm, const char *name, const char *what,
                                      bool surely_wrong)
{
    if (surely_wrong || is_never_html(name)) {
        rm_fail(RM_ERR_CORRUPT, "it is %s", what);
        return rmi_input_problem(rules, name);
    }
    rm_log(rm, RM_LOG_WARNING, "\"%s\" holds an HTML page; if that is not intended, download the file again", name);
    return RM_OK;
}

rm_result rmi_input_check_content(const rmi_input_rules *rules, rm_manager *rm, const char *name)
{
    char start[RMI_WRONG_CONTENT_HEAD];
    rm_bytes head = {start, 0};
    rm_stream *stream = rm_stream_open(rm, name);
    bool readable = stream && rm_stream_read(stream, start, sizeof start, &head.size) == RM_OK;
    rm_stream_close(stream);
    const char *what = readable ? rmi_wrong_content(name, head) : NULL;
    return what ? rmi_input_has_wrong_content(rules, rm, name, what, rmi_is_lfs_pointer(head)) : RM_OK;
}
