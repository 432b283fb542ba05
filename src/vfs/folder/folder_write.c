/* Writing to a mounted folder: durably, in the letter case that the disk already has, and never outside the folder. */
#include "base/text.h"
#include "vfs/folder/source.h"

#include <string.h>

/* ---- Where a name goes ---- */

typedef struct place {
    char path[RMI_PATH_SIZE];
    rmi_file_kind kind; /* of what is there, with links followed; 0 if nothing is */
} place;

/* Unlike reading, this holds for a trusted mount too. */
static rm_result require_inside(rmi_folder_source *source, const char *path)
{
    bool inside = false;
    rm_result result = rmi_tree_contains(&source->tree, path, &inside);
    if (result != RM_OK || inside)
        return result;
    return rm_fail(RM_ERR_IO, "\"%s\" is reached by a symbolic link that leaves the folder, and no write follows one",
                   path);
}

/* Finds the deepest existing folder of a name, and returns in *rest the part of the name below it. */
static rm_result find_folder_of(rmi_folder_source *source, const char *name, char path[RMI_PATH_SIZE],
                                const char **rest)
{
    char above[RM_MAX_NAME + 1];
    memcpy(above, name, strlen(name) + 1);
    for (char *slash; (slash = strrchr(above, '/')) != NULL;) {
        *slash = '\0';
        rmi_found found;
        rm_result result = rmi_tree_find_any(&source->tree, above, &found);
        if (result == RM_ERR_NOT_FOUND)
            continue;
        if (result == RM_OK && found.status.kind != RMI_FILE_FOLDER)
            result = rm_fail(RM_ERR_EXISTS, "\"%s\" is a file, where a folder is needed", found.path);
        if (result == RM_OK && (found.ends_in_link || found.behind_link))
            result = require_inside(source, found.path);
        *rest = name + (slash - above) + 1;
        return result == RM_OK ? rmi_join_path(path, "", found.path) : result;
    }
    *rest = name;
    return rmi_join_path(path, "", source->tree.root);
}

static rm_result locate_place(rmi_folder_source *source, const char *name, place *at)
{
    rmi_found found;
    rm_result result = rmi_tree_find_any(&source->tree, name, &found);
    at->kind = result == RM_OK ? found.status.kind : (rmi_file_kind)0;
    if (result == RM_OK && (found.ends_in_link || found.behind_link))
        result = require_inside(source, found.path);
    if (at->kind)
        return result == RM_OK ? rmi_join_path(at->path, "", found.path) : result;
    const char *rest = NULL;
    if (result == RM_ERR_NOT_FOUND)
        result = find_folder_of(source, name, at->path, &rest);
    if (result != RM_OK)
        return result;
    return rmi_join_path(at->path, at->path, rest);
}

static rm_result require_existing(rmi_folder_source *source, const char *name, place *at)
{
    rm_result result = locate_place(source, name, at);
    return result == RM_ERR_EXISTS || (result == RM_OK && !at->kind) ? RM_ERR_NOT_FOUND : result;
}

static rm_result flush_parent_folder(const char *path)
{
    char folder[RMI_PATH_SIZE];
    size_t length = rmi_folder_length(path);
    memcpy(folder, path, length);
    folder[length] = '\0';
    return rmi_flush_folder(folder);
}

/* Finds where a file goes, and makes the folders above it. A dangling link there is replaced. */
static rm_result prepare_file(rmi_folder_source *source, const char *name, place *at)
{
    rm_result result = locate_place(source, name, at);
    if (result != RM_OK || at->kind == RMI_FILE_REGULAR)
        return result;
    if (at->kind)
        return rm_fail(RM_ERR_EXISTS, "\"%s\" is a folder, where a file is needed", at->path);
    char *slash = strrchr(at->path, '/');
    *slash = '\0';
    result = slash == at->path ? RM_OK : rmi_make_folders_durably(at->path);
    *slash = '/';
    return result;
}

/* The writer's caller reloads what it must, so the watcher should not report the change a second time. */
static void hide_from_watcher(rmi_folder_source *source, const char *name)
{
    if (source->watcher)
        rmi_watcher_accept(source->watcher, name);
}

/* ---- Files ---- */

typedef struct written_file {
    rm_write_mode mode;
    rmi_output output; /* to append, only its file and path are used */
    char name[RM_MAX_NAME + 1];
} written_file;

static rm_result open_place(written_file *file, const place *at, uint64_t *size)
{
    /* locate has checked that a link to an existing file stays inside. */
    char target[RMI_PATH_SIZE];
    rm_result result = at->kind ? rmi_follow_link(at->path, target) : rmi_join_path(target, "", at->path);
    if (result != RM_OK)
        return result;
    if (file->mode == RM_WRITE_REPLACE)
        return rmi_output_open(&file->output, target);
    memcpy(file->output.path, target, strlen(target) + 1);
    return rmi_file_open_to_append(target, &file->output.file, size);
}

static rm_result create_file(const char *name, rm_write_mode mode, uint64_t *size, void **out, void *user)
{
    rmi_folder_source *source = user;
    written_file *file = RMI_NEW(source->allocator, written_file);
    if (!file)
        return RM_ERR_NO_MEMORY;
    file->mode = mode;
    memcpy(file->name, name, strlen(name) + 1);
    place at;
    rmi_lock(&source->writing);
    rm_result result = prepare_file(source, name, &at);
    if (result == RM_OK)
        result = open_place(file, &at, size);
    rmi_unlock(&source->writing);
    if (result == RM_OK)
        *out = file;
    else
        RMI_DELETE(source->allocator, file);
    return result;
}

static rm_result write_file(void *opened, uint64_t offset, const void *data, size_t size, void *user)
{
    written_file *file = opened;
    if (file->mode == RM_WRITE_REPLACE)
        return rmi_output_write(&file->output, offset, data, size);
    rm_result result = rmi_file_append(file->output.file, file->output.path, data, size);
    if (result == RM_OK)
        hide_from_watcher(user, file->name);
    return result;
}

static rm_result commit_replacement(rmi_folder_source *source, written_file *file)
{
    rmi_output *output = &file->output;
    /* The system's own times are too coarse to give two quick saves different stamps. */
    (void)rmi_touch_file(output->temporary, 0);
    rm_result result = rmi_file_flush(output->file, output->path);
    rmi_lock(&source->writing);
    /* Another writer may have made the file meanwhile, in another letter case. */
    place at;
    if (result == RM_OK)
        result = locate_place(source, file->name, &at);
    if (result == RM_OK && at.kind == RMI_FILE_REGULAR)
        result = rmi_follow_link(at.path, output->path);
    if (result == RM_OK)
        result = rmi_output_commit_or_undo(output);
    else
        rmi_output_abandon(output);
    rmi_unlock(&source->writing);
    if (result == RM_OK)
        hide_from_watcher(source, file->name);
    return result;
}

static rm_result commit_file(void *opened, void *user)
{
    rmi_folder_source *source = user;
    written_file *file = opened;
    rm_result result;
    if (file->mode == RM_WRITE_REPLACE) {
        result = commit_replacement(source, file);
    } else {
        result = rmi_file_flush(file->output.file, file->output.path);
        rmi_file_close(file->output.file);
        if (result == RM_OK)
            result = flush_parent_folder(file->output.path);
    }
    RMI_DELETE(source->allocator, file);
    return result;
}

static void discard_file(void *opened, void *user)
{
    written_file *file = opened;
    if (file->mode == RM_WRITE_REPLACE)
        rmi_output_abandon(&file->output);
    else
        rmi_file_close(file->output.file);
    RMI_DELETE(((rmi_folder_source *)user)->allocator, file);
}

/* ---- Names ---- */

/* A removal or a rename cannot always be taken back, so it counts as done even if this fails. */
static void flush_or_warn(const rmi_folder_source *source, const char *path)
{
    if (flush_parent_folder(path) != RM_OK)
        rmi_logf(source->log, RM_LOG_WARNING, "a power cut may undo a change to \"%s\": %s", path, rm_last_message());
}

static rm_result move_file(rmi_folder_source *source, const char *from, const char *to)
{
    place old, target;
    rm_result result = require_existing(source, from, &old);
    if (result == RM_OK && old.kind == RMI_FILE_FOLDER)
        return rm_fail(RM_ERR_UNSUPPORTED, "\"%s\" is a folder, and only files can be renamed", old.path);
    if (result == RM_OK)
        result = prepare_file(source, to, &target);
    /* A rename that changes only letter case is meant to change it on disk too. */
    if (result == RM_OK && strcmp(old.path, target.path) == 0) {
        target.path[rmi_folder_length(target.path)] = '\0';
        result = rmi_join_path(target.path, target.path, to + rmi_folder_length(to));
    }
    if (result == RM_OK)
        result = rmi_rename_file(old.path, target.path);
    if (result != RM_OK)
        return result;
    flush_or_warn(source, target.path);
    size_t length = rmi_folder_length(old.path);
    if (length != rmi_folder_length(target.path) || strncmp(old.path, target.path, length) != 0)
        flush_or_warn(source, old.path);
    return RM_OK;
}

static rm_result rename_file(const char *from, const char *to, void *user)
{
    rmi_folder_source *source = user;
    rmi_lock(&source->writing);
    rm_result result = move_file(source, from, to);
    rmi_unlock(&source->writing);
    if (result == RM_OK) {
        hide_from_watcher(source, from);
        hide_from_watcher(source, to);
    }
    return result;
}

static rm_result remove_place(const place *at)
{
    rmi_file_status itself;
    rm_result result = rmi_path_status(at->path, false, &itself);
    if (result != RM_OK || itself.kind != RMI_FILE_FOLDER) /* of a link, only the link goes */
        return result == RM_OK ? rmi_remove_file(at->path) : result;
    bool empty = false;
    result = rmi_clear_abandoned_outputs(at->path, &empty);
    if (result == RM_OK && !empty)
        return rm_fail(RM_ERR_EXISTS, "the folder \"%s\" is not empty", at->path);
    return result == RM_OK ? rmi_remove_empty_folder(at->path) : result;
}

static rm_result remove_entry(const char *name, void *user)
{
    rmi_folder_source *source = user;
    place at;
    rmi_lock(&source->writing);
    rm_result result = require_existing(source, name, &at);
    if (result == RM_OK)
        result = remove_place(&at);
    rmi_unlock(&source->writing);
    if (result == RM_OK) {
        flush_or_warn(source, at.path);
        hide_from_watcher(source, name);
    }
    return result;
}

static rm_result make_source_folder(const char *name, void *user)
{
    rmi_folder_source *source = user;
    place at;
    rmi_lock(&source->writing);
    rm_result result = locate_place(source, name, &at);
    if (result == RM_OK && !at.kind)
        result = rmi_make_folders_durably(at.path);
    else if (result == RM_OK && at.kind != RMI_FILE_FOLDER)
        result = rm_fail(RM_ERR_EXISTS, "\"%s\" is a file, where a folder is needed", at.path);
    rmi_unlock(&source->writing);
    return result;
}

rm_source_writer rmi_folder_writer(void)
{
    return (rm_source_writer){.create = create_file,
                              .write = write_file,
                              .commit = commit_file,
                              .discard = discard_file,
                              .rename = rename_file,
                              .remove = remove_entry,
                              .make_folder = make_source_folder};
}
