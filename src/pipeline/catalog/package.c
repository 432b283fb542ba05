/* Writes a manifest and all that it needs into a pack. The files are streamed, so they may be of any size. */
#include "common/private_manager.h"
#include "disk/portable.h"
#include "pipeline/catalog/needs.h"
#include "pipeline/inputs.h"
#include "pipeline/pack/pack_write.h"
#include "types/manifest/manifest.h"

#include <resmgr/catalog.h>

#include <string.h>

typedef struct packager {
    const rm_package_desc *desc;
    const char *path;
    char output[RMI_PATH_SIZE]; /* its real path if there is a file already, else "" */
    bool output_is_pack;
    rmi_progress progress;
    rmi_needs needs;
} packager;

/* ---- What may be read, and what may be replaced ---- */

/* The part of path that is inside folder, or NULL. Both are real paths. */
static const char *path_inside(const char *folder, const char *path)
{
    size_t length = strlen(folder);
    length -= length > 0 && folder[length - 1] == '/';
    return strncmp(folder, path, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

/* The real path of the folder or archive that a file comes from, which is the label of its mount. */
static bool find_mount_on_disk(rm_manager *rm, const char *name, char path[RMI_PATH_SIZE])
{
    char label[RMI_PATH_SIZE];
    rm_mount mount;
    return rm_mounts_of(rm, name, &mount, 1) > 0 && rm_get_mount_label(rm, mount, label, sizeof label) > 0 &&
           rmi_real_path(label, path) == RM_OK;
}

/* The real path of a file of a mounted folder. The name may start with the mount's `at`, which is not on disk. */
static bool find_file_on_disk(const char *folder, const char *name, char path[RMI_PATH_SIZE])
{
    for (;;) {
        char joined[RMI_PATH_SIZE];
        if (rmi_join_path(joined, folder, name) == RM_OK && rmi_real_path(joined, path) == RM_OK)
            return true;
        const char *slash = strchr(name, '/');
        if (!slash)
            return false;
        name = slash + 1;
    }
}

static rm_result vet_file_to_package(rmi_needs *needs, rmi_need *need, void *user)
{
    const packager *p = user;
    char name[RMI_NAME_SIZE], mount[RMI_PATH_SIZE], file[RMI_PATH_SIZE];
    if (rm_normalize_name(need->source, name) != RM_OK)
        return rm_last_result();
    bool on_disk = find_mount_on_disk(needs->rm, name, mount);
    bool in_folder = on_disk && find_file_on_disk(mount, name, file);

    if (need->needed_by && !p->desc->dot_files) {
        const char *target = in_folder ? path_inside(mount, file) : NULL; /* differs from name for a link */
        const char *hidden = rmi_is_dot_name(name) ? name : target && rmi_is_dot_name(target) ? target : NULL;
        if (hidden)
            return rmi_refuse_dot_file(need->needed_by->source, hidden);
    }
    if (!on_disk || !*p->output || p->desc->force)
        return RM_OK;
    bool is_input = strcmp(p->output, mount) == 0 || (in_folder && strcmp(p->output, file) == 0) ||
                    (path_inside(mount, p->output) && !p->output_is_pack);
    if (is_input)
        return rm_fail(RM_ERR_EXISTS,
                       "\"%s\" is part of the input, and the package would replace it; choose another path, or give "
                       "--force or set force",
                       p->path);
    return RM_OK;
}

static rm_result examine_output(packager *p, rm_manager *host)
{
    if (rmi_real_path(p->path, p->output) != RM_OK) {
        *p->output = '\0';
        return RM_OK;
    }
    rm_manager *own = rmi_private_manager(host);
    p->output_is_pack = own && rm_mount_pack(own, p->output, NULL).bits;
    bool no_memory = !p->output_is_pack && rm_last_result() == RM_ERR_NO_MEMORY;
    rm_destroy(own);
    return no_memory ? rm_fail(RM_ERR_NO_MEMORY, "no memory to look at \"%s\"", p->path) : RM_OK;
}

/* An optional file may be missing or damaged. One that is there and can't be read, such as through a link that leaves
 * its folder, is a mistake that the author should hear of. */
static rm_result check_need(const rmi_needs *needs, const rmi_need *need)
{
    if (need->result != RM_OK) {
        rm_result result = rmi_need_fail(need);
        if (need->required || need->result == RM_ERR_IO)
            return result;
        rm_log(needs->rm, RM_LOG_WARNING, "an optional file is left out: %s", rm_last_message());
        return RM_OK;
    }
    if (need->is_root && !need->outline)
        return rm_fail(RM_ERR_NO_LOADER, "\"%s\" is not a manifest, which is an .xml file with a <Resource>",
                       need->path);
    if (rmi_check_portable_name(need->path) != RM_OK)
        rm_log(needs->rm, RM_LOG_WARNING, "%s", rm_last_message());
    return RM_OK;
}

/* ---- The needs as a source, for the pack writer ---- */

static rm_result find_packaged_file(const char *name, rm_file_info *info, void *user)
{
    const rmi_need *need = rmi_needs_find(user, name);
    if (!need || need->result != RM_OK)
        return RM_ERR_NOT_FOUND;
    info->size = need->size;
    return RM_OK;
}

static rm_result open_packaged_file(const rm_file_request *request, rm_file_info *info, void **file, void *user)
{
    const rmi_needs *needs = user;
    if (find_packaged_file(request->name, info, user) != RM_OK)
        return RM_ERR_NOT_FOUND;
    *file = rm_stream_open(needs->rm, rmi_needs_find(needs, request->name)->source);
    if (!*file)
        return rm_last_result();
    info->size = rm_stream_size(*file);
    return RM_OK;
}

static rm_result read_packaged_file(void *file, uint64_t offset, void *buffer, size_t size, void *user)
{
    (void)user;
    return rmi_content_of_stream(file).read(offset, buffer, size, file);
}

static void close_packaged_file(void *file, void *user)
{
    (void)user;
    rm_stream_close(file);
}

static rm_result list_packaged_files(const char *folder, bool (*visit)(const char *name, uint64_t size, void *context),
                                     void *context, void *user)
{
    (void)folder;
    const rmi_needs *needs = user;
    for (size_t i = 0; i < needs->all.count; i++) {
        const rmi_need *need = needs->all.items[i];
        if (need->result == RM_OK && !visit(need->path, need->size, context))
            break;
    }
    return RM_OK;
}

/* ---- Writing ---- */

static bool report_packaging(const rm_pack_progress *progress, void *user)
{
    packager *p = user;
    p->progress.done = progress->bytes;
    p->progress.total = progress->total_bytes;
    return rmi_progress_report(&p->progress) == RM_OK;
}

static void log_message(rm_log_level level, const char *message, void *user)
{
    rmi_log_to_host(level, message, ((const packager *)user)->needs.rm);
}

static rm_result write_pack(packager *p)
{
    rm_source_desc source = {.label = "the package's files",
                             .find = find_packaged_file,
                             .open = open_packaged_file,
                             .read = read_packaged_file,
                             .close = close_packaged_file,
                             .list = list_packaged_files,
                             .user = &p->needs};
    rm_pack_desc pack = {.codec = RM_CODEC_ZSTD, /* a package is for sending */
                         .threads = 1,
                         .progress = report_packaging,
                         .log = log_message,
                         .user = p,
                         .allocator = p->needs.allocator};
    return rmi_pack_build_from(p->path, &source, &pack, NULL);
}

rm_result rm_package_ex(rm_manager *rm, const char *name, const char *path, const rm_package_desc *desc)
{
    if (!rm || !name || !path)
        return rm_fail(RM_ERR_ARGUMENT, "packaging needs a manager, a name and a path");
    const rm_package_desc defaults = {0};
    packager p = {.desc = desc ? desc : &defaults, .path = path};
    p.progress = (rmi_progress){.callback = p.desc->progress, .user = p.desc->user};
    p.needs = rmi_needs_start(rm, &p.progress);
    p.needs.may_download = true;
    p.needs.vet = vet_file_to_package;
    p.needs.user = &p;

    rm_result result = examine_output(&p, rm);
    if (result == RM_OK)
        result = rmi_needs_add_root(&p.needs, name, true);
    if (result == RM_OK)
        result = rmi_needs_finish(&p.needs, true);
    for (size_t i = 0; result == RM_OK && i < p.needs.all.count; i++)
        result = check_need(&p.needs, p.needs.all.items[i]);
    if (result == RM_OK)
        result = write_pack(&p);
    rmi_needs_free(&p.needs);
    return result;
}

rm_result rm_package(rm_manager *rm, const char *name, const char *path)
{
    return rm_package_ex(rm, name, path, NULL);
}
