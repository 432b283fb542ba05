/* The source for a folder on disk. */
#include "base/error.h"
#include "vfs/folder/watcher.h"
#include "vfs/table.h"

#include <string.h>

#define MOST_LINKS_LOGGED 8 /* by name, in one listing */

typedef struct folder_source {
    const rm_allocator *allocator;
    const rmi_log *log;
    rmi_tree tree;
    rmi_watcher *watcher; /* NULL unless the mount is watched */
} folder_source;

typedef struct folder_file {
    rmi_file file;
    char path[];
} folder_file;

/* Finds a file, and opens it unless `file` is NULL. watcher is NULL if the name is not to be watched. */
static rm_result look_up(folder_source *source, rmi_watcher *watcher, const char *name, rmi_found *found,
                         rmi_file *file)
{
    if (watcher)
        return rmi_watcher_find(watcher, name, found, file);
    rm_result result = rmi_tree_find(&source->tree, name, NULL, found);
    return result == RM_OK && file ? rmi_file_open(found->path, file, &found->status) : result;
}

static rm_result find_file(folder_source *source, rmi_watcher *watcher, const char *name, rm_file_info *info)
{
    rmi_found found;
    rm_result result = look_up(source, watcher, name, &found, NULL);
    if (result == RM_OK)
        *info = (rm_file_info){.size = found.status.size, .stamp = found.status.stamp};
    return result;
}

static rm_result open_file(folder_source *source, rmi_watcher *watcher, const char *name, rm_file_info *info,
                           void **file)
{
    rmi_found found;
    rmi_file native;
    rm_result result = look_up(source, watcher, name, &found, &native);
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
    *info = (rm_file_info){.size = found.status.size, .stamp = found.status.stamp, .path = opened->path};
    *file = opened;
    return RM_OK;
}

static rm_result folder_find(const char *name, rm_file_info *info, void *user)
{
    return find_file(user, ((folder_source *)user)->watcher, name, info);
}

static rm_result folder_find_unwatched(const char *name, rm_file_info *info, void *user)
{
    return find_file(user, NULL, name, info);
}

static rm_result folder_open(const rm_file_request *request, rm_file_info *info, void **file, void *user)
{
    return open_file(user, ((folder_source *)user)->watcher, request->name, info, file);
}

static rm_result folder_open_unwatched(const rm_file_request *request, rm_file_info *info, void **file, void *user)
{
    return open_file(user, NULL, request->name, info, file);
}

static rm_result folder_find_folder(const char *folder, void *user)
{
    return rmi_tree_find_folder(&((folder_source *)user)->tree, folder);
}

static rm_result folder_read(void *file, uint64_t offset, void *buffer, size_t size, void *user)
{
    (void)user;
    return rmi_file_read(((folder_file *)file)->file, offset, buffer, size);
}

static void folder_close(void *file, void *user)
{
    const folder_source *source = user;
    folder_file *opened = file;
    rmi_file_close(opened->file);
    rmi_free(source->allocator, opened, sizeof *opened + strlen(opened->path) + 1);
}

/* A listing that tells the log of the links that it leaves out. */
typedef struct logged_walk {
    const folder_source *source;
    rmi_visit_file *visit;
    void *context;
    size_t skipped_links;
} logged_walk;

static bool pass_on_file(const char *name, uint64_t size, void *context)
{
    const logged_walk *walk = context;
    return walk->visit(name, size, walk->context);
}

static void log_skipped_link(const char *name, bool dangles, void *context)
{
    logged_walk *walk = context;
    if (++walk->skipped_links <= MOST_LINKS_LOGGED)
        rmi_logf(walk->source->log, RM_LOG_WARNING, "\"%s\" in %s is not listed: it is a symbolic link that %s", name,
                 walk->source->tree.root,
                 dangles ? "leads nowhere" : "leaves the folder; if the content is your own, mount it as trusted");
}

static rm_result folder_list(const char *folder, rmi_visit_file *visit, void *context, void *user)
{
    folder_source *source = user;
    logged_walk walk = {.source = source, .visit = visit, .context = context};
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
    return rmi_tree_walk(&((folder_source *)user)->tree, &request);
}

static uint32_t folder_watch(rmi_watch_poll *poll, void *user)
{
    return rmi_watcher_poll(((folder_source *)user)->watcher, poll);
}

static void folder_destroy(void *user)
{
    folder_source *source = user;
    rmi_watcher_destroy(source->watcher);
    rmi_tree_destroy(&source->tree);
    RMI_DELETE(source->allocator, source);
}

static folder_source *create_source(rmi_vfs *vfs, const char *path, const rm_mount_desc *desc)
{
    folder_source *source = RMI_NEW(&vfs->allocator, folder_source);
    if (!source || rmi_tree_init(&source->tree, &vfs->allocator, path, desc->trusted) != RM_OK) {
        RMI_DELETE(&vfs->allocator, source);
        return NULL;
    }
    source->allocator = &vfs->allocator;
    source->log = &vfs->log;
    if (!desc->watch && !desc->poll)
        return source;
    source->watcher = rmi_watcher_create(&vfs->log, &source->tree, desc);
    if (source->watcher)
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
    folder_source *source = create_source(vfs, path, desc ? desc : &(rm_mount_desc){0});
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
                             .user = source};
    rmi_source_extras extras = {.find_unwatched = folder_find_unwatched,
                                .open_unwatched = folder_open_unwatched,
                                .list_names = folder_list_names,
                                .find_folder = folder_find_folder,
                                .watch = source->watcher ? folder_watch : NULL,
                                .composes = true};
    return rmi_vfs_mount(vfs, &folder, &extras, desc);
}
