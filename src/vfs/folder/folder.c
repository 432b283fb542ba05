/* The source for a folder on disk. */
#include "base/error.h"
#include "base/os/read_ahead.h"
#include "disk/portable.h"
#include "vfs/folder/source.h"
#include "vfs/table.h"

#include <string.h>

#define MOST_LINKS_LOGGED 8 /* by name, in one listing */

typedef struct folder_file {
    rmi_file file;
    char path[];
} folder_file;

/* Finds a file, and opens it unless `file` is NULL. watcher is NULL if the name is not to be watched. */
static rm_result look_up_in_folder(rmi_folder_source *source, rmi_watcher *watcher, const char *name, rmi_found *found,
                                   rmi_file *file)
{
    if (watcher)
        return rmi_watcher_find(watcher, name, found, file);
    rm_result result = rmi_tree_find(&source->tree, name, NULL, found);
    return result == RM_OK && file ? rmi_file_open(found->path, file, &found->status) : result;
}

static rm_file_info file_info_of(const rmi_file_status *status)
{
    return (rm_file_info){.size = status->size,
                          .stamp = status->stamp,
                          .modified = status->modified_ns / 1000000000,
                          .is_folder = status->kind == RMI_FILE_FOLDER};
}

static rm_result find_in_folder(rmi_folder_source *source, rmi_watcher *watcher, const char *name, rm_file_info *info)
{
    rmi_found found;
    rm_result result = look_up_in_folder(source, watcher, name, &found, NULL);
    if (result == RM_OK)
        *info = file_info_of(&found.status);
    return result;
}

static rm_result open_in_folder(rmi_folder_source *source, rmi_watcher *watcher, const char *name, rm_file_info *info,
                                void **file)
{
    rmi_found found;
    rmi_file native;
    rm_result result = look_up_in_folder(source, watcher, name, &found, &native);
    if (result != RM_OK)
        return result;

    size_t path_size = strlen(found.path) + 1;
    folder_file *opened = rmi_alloc(source->allocator, sizeof *opened + path_size);
    if (!opened) {
        rmi_file_close(native);
        return RM_ERR_NO_MEMORY;
    }
    opened->file = native;
    memcpy(opened->path, found.path, path_size);
    *info = file_info_of(&found.status);
    info->path = opened->path;
    *file = opened;
    return RM_OK;
}

static rm_result folder_find(const char *name, rm_file_info *info, void *user)
{
    return find_in_folder(user, ((rmi_folder_source *)user)->watcher, name, info);
}

static rm_result folder_find_unwatched(const char *name, rm_file_info *info, void *user)
{
    return find_in_folder(user, NULL, name, info);
}

static rm_result folder_open(const rm_file_request *request, rm_file_info *info, void **file, void *user)
{
    return open_in_folder(user, ((rmi_folder_source *)user)->watcher, request->name, info, file);
}

static rm_result folder_open_unwatched(const rm_file_request *request, rm_file_info *info, void **file, void *user)
{
    return open_in_folder(user, NULL, request->name, info, file);
}

static rm_result folder_stat(const char *name, rm_file_info *info, void *user)
{
    rmi_found found;
    rm_result result = rmi_tree_find_any(&((rmi_folder_source *)user)->tree, name, &found);
    if (result == RM_OK)
        *info = file_info_of(&found.status);
    return result;
}

static rm_result folder_read(void *file, uint64_t offset, void *buffer, size_t size, void *user)
{
    (void)user;
    return rmi_file_read(((folder_file *)file)->file, offset, buffer, size);
}

/* `find` has just accepted the name, so if it is spelt so on disk, the search need not be made again. */
static bool open_found_file(rmi_folder_source *source, const char *name, rmi_file *file)
{
    rmi_found found;
    return (rmi_join_path(found.path, source->tree.root, name) == RM_OK &&
            rmi_file_open(found.path, file, NULL) == RM_OK) ||
           look_up_in_folder(source, NULL, name, &found, file) == RM_OK;
}

/* It has one file open at a time, in place of the load that calls it. */
static bool folder_read_ahead(const rm_file_range *ranges, size_t count, void *user)
{
    uint64_t mark = rmi_disk_mark();
    for (size_t i = 0; i < count; i++) {
        rmi_file file;
        if (!open_found_file(user, ranges[i].name, &file))
            continue;
        rmi_file_read_ahead(file, ranges[i].offset, ranges[i].size);
        rmi_file_close(file);
    }
    return rmi_disk_was_read_since(mark);
}

static void folder_close(void *file, void *user)
{
    const rmi_folder_source *source = user;
    folder_file *opened = file;
    rmi_file_close(opened->file);
    rmi_free(source->allocator, opened, sizeof *opened + strlen(opened->path) + 1);
}

/* Passes a walk's entries on to the caller of a listing. */
typedef struct folder_relay {
    const rmi_folder_source *source;
    rmi_visit_file *visit;
    bool (*visit_child)(const char *child, const rm_file_info *info, void *context);
    void *context;
    size_t skipped_links;
} folder_relay;

static bool pass_on_file(const char *name, uint64_t size, void *context)
{
    const folder_relay *walk = context;
    return walk->visit(name, size, walk->context);
}

static void log_skipped_link(const char *name, bool dangles, void *context)
{
    folder_relay *walk = context;
    if (++walk->skipped_links <= MOST_LINKS_LOGGED)
        rmi_logf(walk->source->log, RM_LOG_WARNING, "\"%s\" in %s is not listed: it is a symbolic link that %s", name,
                 walk->source->tree.root,
                 dangles ? "leads nowhere" : "leaves the folder; if the content is your own, mount it as trusted");
}

static rm_result folder_list(const char *folder, rmi_visit_file *visit, void *context, void *user)
{
    rmi_folder_source *source = user;
    folder_relay walk = {.source = source, .visit = visit, .context = context};
    rmi_walk_request request = {
        .folder = folder, .sizes = true, .visit = pass_on_file, .skip_link = log_skipped_link, .context = &walk};
    rm_result result = rmi_tree_walk(&source->tree, &request);
    if (walk.skipped_links > MOST_LINKS_LOGGED)
        rmi_logf(source->log, RM_LOG_WARNING, "%zu more symbolic links in %s are not listed",
                 walk.skipped_links - MOST_LINKS_LOGGED, source->tree.root);
    return result;
}

static rm_result folder_list_names(const char *folder, rmi_visit_file *visit, void *context, void *user)
{
    rmi_walk_request request = {.folder = folder, .visit = visit, .context = context};
    return rmi_tree_walk(&((rmi_folder_source *)user)->tree, &request);
}

static bool pass_on_child(const char *child, const rmi_file_status *status, void *context)
{
    const folder_relay *walk = context;
    rm_file_info info = file_info_of(status);
    return walk->visit_child(child, &info, walk->context);
}

static rm_result folder_list_children(const char *folder,
                                      bool (*visit)(const char *child, const rm_file_info *info, void *context),
                                      void *context, void *user)
{
    rmi_folder_source *source = user;
    folder_relay walk = {.source = source, .visit_child = visit, .context = context};
    bool exists = false;
    rmi_walk_request request = {
        .folder = folder, .sizes = true, .visit_child = pass_on_child, .folder_exists = &exists, .context = &walk};
    rm_result result = rmi_tree_walk(&source->tree, &request);
    return result == RM_OK && !exists ? RM_ERR_NOT_FOUND : result;
}

static uint32_t folder_watch(rmi_watch_poll *poll, void *user)
{
    return rmi_watcher_poll(((rmi_folder_source *)user)->watcher, poll);
}

static void folder_destroy(void *user)
{
    rmi_folder_source *source = user;
    rmi_watcher_destroy(source->watcher);
    rmi_tree_destroy(&source->tree);
    rmi_mutex_destroy(&source->writing);
    RMI_DELETE(source->allocator, source);
}

static rm_result make_root(rmi_folder_source *source, const char *root)
{
    char name[RM_MAX_NAME + 1];
    /* A bad name fails the mount later. */
    if (rmi_normalize_folder(root, name) != RM_OK || !name[0])
        return RM_OK;
    name[strlen(name) - 1] = '\0';
    rm_result result = rmi_check_name_stays_inside(name);
    return result == RM_OK ? rmi_folder_writer().make_folder(name, source) : result;
}

static rmi_folder_source *create_source(rmi_vfs *vfs, const char *path, const rm_mount_desc *desc)
{
    if (desc->writable && rmi_make_folders_durably(path) != RM_OK)
        return NULL;
    rmi_folder_source *source = RMI_NEW(&vfs->allocator, rmi_folder_source);
    if (!source || rmi_tree_init(&source->tree, &vfs->allocator, path, desc->trusted) != RM_OK) {
        RMI_DELETE(&vfs->allocator, source);
        return NULL;
    }
    source->allocator = &vfs->allocator;
    source->log = &vfs->log;
    rmi_mutex_init(&source->writing);
    bool made = !desc->writable || make_root(source, desc->root) == RM_OK;
    if (made && (desc->watch || desc->poll)) {
        source->watcher = rmi_watcher_create(&vfs->log, &source->tree, desc);
        made = source->watcher != NULL;
    }
    if (made)
        return source;
    folder_destroy(source);
    return NULL;
}

rm_mount rmi_vfs_mount_dir(rmi_vfs *vfs, const char *path, const rm_mount_desc *desc)
{
    if (!path || !path[0]) {
        rm_fail(RM_ERR_ARGUMENT, "the folder to mount has no path; the working folder is \".\"");
        return (rm_mount){0};
    }
    rmi_folder_source *source = create_source(vfs, path, desc ? desc : &(rm_mount_desc){0});
    if (!source) {
        rmi_fail_within(rm_last_result(), "cannot mount \"%s\": ", path);
        return (rm_mount){0};
    }
    char label[RMI_PATH_SIZE + 1];
    char last = path[strlen(path) - 1];
    rmi_text text = rmi_text_fixed(label, sizeof label);
    rmi_text_printf(&text, "%s%s", path, last == '/' || last == '\\' ? "" : "/");
    rm_source_desc folder = {.label = label,
                             .find = folder_find,
                             .open = folder_open,
                             .read = folder_read,
                             .close = folder_close,
                             .list = folder_list,
                             .destroy = folder_destroy,
                             .user = source,
                             .stat = folder_stat,
                             .list_folder = folder_list_children,
                             .writer = rmi_folder_writer(),
                             .read_ahead = rmi_can_read_files_ahead() ? folder_read_ahead : NULL};
    rmi_source_extras extras = {.find_unwatched = folder_find_unwatched,
                                .open_unwatched = folder_open_unwatched,
                                .list_names = folder_list_names,
                                .watch = source->watcher ? folder_watch : NULL,
                                .composes = true};
    return rmi_vfs_mount(vfs, &folder, &extras, desc);
}
