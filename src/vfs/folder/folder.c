/* The source for a folder on disk. */
#include "vfs/folder/watcher.h"
#include "vfs/table.h"

#include <string.h>

typedef struct folder_source {
    const rm_allocator *allocator;
    rmi_tree tree;
    rmi_watcher *watcher; /* NULL unless the mount is watched */
} folder_source;

typedef struct folder_file {
    rmi_file file;
    char path[];
} folder_file;

/* Finds a file, and opens it unless `file` is NULL. */
static rm_result look_up(folder_source *source, const char *name, rmi_found *found, rmi_file *file)
{
    if (source->watcher)
        return rmi_watcher_find(source->watcher, name, found, file);
    rm_result result = rmi_tree_find(&source->tree, name, NULL, found);
    return result == RM_OK && file ? rmi_file_open(found->path, file, &found->status) : result;
}

static rm_result folder_find(const char *name, rm_file_info *info, void *user)
{
    rmi_found found;
    rm_result result = look_up(user, name, &found, NULL);
    if (result == RM_OK)
        *info = (rm_file_info){.size = found.status.size, .stamp = found.status.stamp};
    return result;
}

static rm_result folder_open(const rm_file_request *request, rm_file_info *info, void **file, void *user)
{
    folder_source *source = user;
    rmi_found found;
    rmi_file native;
    rm_result result = look_up(source, request->name, &found, &native);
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

static rm_result folder_list(const char *folder, rmi_visit_file *visit, void *context, void *user)
{
    return rmi_tree_walk(&((folder_source *)user)->tree, folder, true, visit, context);
}

static rm_result folder_list_names(const char *folder, rmi_visit_file *visit, void *context, void *user)
{
    return rmi_tree_walk(&((folder_source *)user)->tree, folder, false, visit, context);
}

static uint32_t folder_poll(const rm_source_poll *poll, void *user)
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
    if (!source || rmi_tree_init(&source->tree, &vfs->allocator, path, !desc->trusted) != RM_OK) {
        RMI_DELETE(&vfs->allocator, source);
        return NULL;
    }
    source->allocator = &vfs->allocator;
    if (!desc->watch && !desc->poll)
        return source;
    source->watcher = rmi_watcher_create(source->allocator, &vfs->log, &source->tree, desc->poll);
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
        rm_fail(rm_last_result(), "cannot mount \"%s\": %s", path, rm_last_message());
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
                             .poll = source->watcher ? folder_poll : NULL,
                             .destroy = folder_destroy,
                             .user = source};
    return rmi_vfs_mount(vfs, &folder, folder_list_names, desc);
}
