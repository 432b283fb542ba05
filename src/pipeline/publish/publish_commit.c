/* Changes a site, in an order that keeps it usable wherever the process stops:
 *
 *   1. Everything new is written to a staging folder. A full disk or a cancel ends here, with the site as it was.
 *   2. The history gains the paths that are about to change, so that the next publish knows them as its own.
 *   3. The copies by hash, and the files with new paths, are renamed into place. No index lists them yet.
 *   4. The index is replaced. Both the old one and the new one are now right about every copy by hash.
 *   5. Withdrawn files are deleted, and changed ones are renamed over their paths, which only 1.0 clients read.
 *   6. Copies that no recent index lists are deleted, and the history is cut down to the copies that stay. */
#include "pipeline/publish/publish.h"

#include "base/error.h"
#include "base/map.h"
#include "common/lines.h"
#include "disk/paths.h"

#include <stdio.h>
#include <string.h>

#define STAGING_NAME RMI_OWN_FOLDER "/publishing"
/* How long a replaced version stays, for players and CDNs that hold an old index, and how many of one file do. */
#define KEEP_SECONDS (UINT64_C(7) * 24 * 60 * 60)
#define KEEP_VERSIONS 8

/* A file in the staging folder, whose name there is its index in the list. */
typedef struct staged_file {
    const char *path; /* where it goes; NULL for a copy by hash */
    const char *sha256;
    rmi_placement placement;
} staged_file;

typedef struct commit {
    rmi_publication *publication;
    RMI_ARRAY(staged_file) staged;
    rmi_map copies;           /* the copies by hash that stay: the start of a hash -> that hash */
    rmi_text interim, final;  /* the history during the change, and after it */
    char path[RMI_PATH_SIZE]; /* of the folder that is being cleaned */
    rm_result result;         /* of that */
} commit;

/* ---- Files of the site ---- */

static rm_result staged_path(const commit *c, size_t number, char path[RMI_PATH_SIZE])
{
    char name[sizeof STAGING_NAME + 24];
    (void)snprintf(name, sizeof name, STAGING_NAME "/%zu", number);
    return rmi_join_path(path, c->publication->site, name);
}

static rm_result unless_missing(rm_result result)
{
    return result == RM_ERR_NOT_FOUND ? RM_OK : result;
}

/* Servers make an ETag from a file's size and its time in whole seconds. So that a CDN sees a change that keeps the
 * size, the new file is dated at least a second after the old one. */
static void date_after(const char *path, const rmi_file_status *old)
{
    (void)rmi_touch_file(path, old->modified_ns + 1000000000);
}

static rm_result flush_folder(const commit *c, const char *name)
{
    char path[RMI_PATH_SIZE];
    rm_result result = rmi_join_path(path, c->publication->site, name);
    return result == RM_OK ? rmi_flush_folder(path) : result;
}

/* It leaves a file alone that has this text already, and removes one whose text is empty. It does not flush the folder,
 * so a failure means that the old file is still there. */
static rm_result write_text(const commit *c, const char *name, const char *text, size_t length)
{
    char path[RMI_PATH_SIZE], sha256[RMI_SHA256_HEX];
    bool same = false;
    if (rmi_join_path(path, c->publication->site, name) != RM_OK)
        return rm_last_result();
    if (length == 0)
        return unless_missing(rmi_remove_file(path));
    if (rmi_sha256_of(text, length, sha256) != RM_OK || rmi_site_holds(c->publication, name, sha256, &same) != RM_OK)
        return rm_last_result();
    if (same)
        return RM_OK;
    rmi_file_status old;
    bool replaces = rmi_path_status(path, true, &old) == RM_OK;
    rmi_output output;
    if (rmi_output_open(&output, path) != RM_OK)
        return rm_last_result();
    output.flush_folder_later = true;
    rm_result result = rmi_output_finish(&output, rmi_output_write(&output, 0, text, length));
    if (result == RM_OK && replaces)
        date_after(path, &old);
    return result;
}

/* Removes a tree of folders that hold no files. */
static bool remove_empty_tree(const char *child, rmi_file_kind kind, void *context)
{
    char *path = context;
    size_t length = strlen(path);
    if (kind == RMI_FILE_FOLDER && (!child || rmi_join_path(path, path, child) == RM_OK)) {
        (void)rmi_list_folder(path, remove_empty_tree, path);
        (void)rmi_remove_empty_folder(path);
    }
    path[length] = '\0';
    return true;
}

/* ---- Staging ---- */

static bool remove_staged(const char *child, rmi_file_kind kind, void *folder)
{
    char path[RMI_PATH_SIZE];
    if (kind != RMI_FILE_FOLDER && rmi_join_path(path, folder, child) == RM_OK)
        (void)rmi_remove_file(path);
    return true;
}

/* Also what a killed publish left. It keeps the last error. */
static void clear_staging(const commit *c)
{
    rmi_kept_error error;
    rmi_keep_error(&error);
    char path[RMI_PATH_SIZE];
    rmi_file_status status;
    if (rmi_join_path(path, c->publication->site, STAGING_NAME) == RM_OK &&
        rmi_path_status(path, false, &status) == RM_OK && status.kind == RMI_FILE_FOLDER) {
        (void)rmi_list_folder(path, remove_staged, path);
        (void)rmi_remove_empty_folder(path);
    }
    rmi_restore_error(&error);
}

/* Copies the file of the folder that is called source, or else that of the site. */
static rm_result stage(commit *c, const char *source, const char *site_file, staged_file file)
{
    const rmi_publication *publication = c->publication;
    char path[RMI_PATH_SIZE], sha256[RMI_SHA256_HEX];
    rmi_output output;
    if (staged_path(c, c->staged.count, path) != RM_OK ||
        (c->staged.count == 0 && rmi_make_folders_above(path) != RM_OK) ||
        !RMI_PUSH(&publication->allocator, &c->staged, file) || rmi_output_open(&output, path) != RM_OK)
        return rm_last_result();
    output.flush_folder_later = true;
    uint64_t size;
    rm_result result = source ? rmi_read_source(publication, source, &output, &size, sha256)
                              : rmi_read_site_file(publication, site_file, &output, sha256);
    if (result == RM_OK && strcmp(sha256, file.sha256) != 0)
        result = rm_fail(RM_ERR_IO, "it changed while it was being published");
    result = rmi_output_finish(&output, result);
    if (result == RM_OK || result == RM_ERR_CANCELLED)
        return result;
    return rm_fail(result, "cannot publish \"%s\": %s", source ? source : site_file, rm_last_message());
}

/* Notes that the copy with this hash stays, and tells whether it has yet to be made. */
static rm_result keep_copy(commit *c, const char *sha256, bool *missing)
{
    const char *kept = rmi_map_get(&c->copies, rmi_hex_prefix(sha256));
    *missing = false;
    if (kept && strcmp(kept, sha256) == 0)
        return RM_OK;
    if (!rmi_map_put(&c->publication->allocator, &c->copies, rmi_hex_prefix(sha256), (void *)sha256))
        return RM_ERR_NO_MEMORY;
    char name[RMI_BY_HASH_PATH_SIZE];
    rmi_by_hash_path(sha256, name);
    bool holds;
    rm_result result = rmi_site_holds(c->publication, name, sha256, &holds);
    *missing = !holds;
    return result;
}

static rm_result stage_new_file(commit *c, const rmi_site_file *file)
{
    bool missing;
    rm_result result = keep_copy(c, file->sha256, &missing);
    if (result == RM_OK && missing)
        result = stage(c, file->source, NULL, (staged_file){NULL, file->sha256, RMI_PLACE_BEFORE_INDEX});
    if (result == RM_OK && file->placement != RMI_PLACED_ALREADY)
        result = stage(c, file->source, NULL, (staged_file){file->path, file->sha256, file->placement});

    const rm_repository_file *old;
    if (rmi_site_index_find(&c->publication->old_index, file->path, &old) != RM_OK ||
        strcmp(old->sha256, file->sha256) != 0)
        rmi_history_write(&c->interim, &(rmi_site_version){file->path, file->sha256, c->publication->now});
    return result;
}

/* A site that 1.0 published has no copy of the version that is being replaced, so one is made now. */
static rm_result keep_old_version(commit *c, const rmi_site_version *version)
{
    rmi_history_write(&c->final, version);
    bool missing, at_its_path = false;
    rm_result result = keep_copy(c, version->sha256, &missing);
    if (result == RM_OK && missing)
        result = rmi_site_holds(c->publication, version->path, version->sha256, &at_its_path);
    if (result == RM_OK && at_its_path)
        result = stage(c, NULL, version->path, (staged_file){NULL, version->sha256, RMI_PLACE_BEFORE_INDEX});
    return result;
}

/* Nothing stays of a withdrawn file, since it may have been published by mistake. */
static rm_result keep_old_versions(commit *c)
{
    const rmi_publication *publication = c->publication;
    const rmi_site_file *previous = NULL;
    size_t kept = 0;
    rm_result result = RM_OK;
    for (size_t i = 0; result == RM_OK && i < publication->known.count; i++) {
        const rmi_site_version *version = &publication->known.items[i];
        const rmi_site_file *file = rmi_publication_find(publication, version->path);
        bool current = file && strcmp(file->sha256, version->sha256) == 0;
        if (!current)
            rmi_history_write(&c->interim, version);
        if (file != previous)
            kept = 0;
        previous = file;
        if (file && !current && version->time + KEEP_SECONDS > publication->now && kept++ < KEEP_VERSIONS)
            result = keep_old_version(c, version);
    }
    return result;
}

static rm_result stage_all(commit *c)
{
    rmi_publication *publication = c->publication;
    rm_result result = RM_OK;
    for (size_t i = 0; result == RM_OK && i < publication->files.count; i++) {
        result = stage_new_file(c, &publication->files.items[i]);
        publication->steps_done++;
        if (result == RM_OK)
            result = rmi_publication_poll(publication);
    }
    if (result == RM_OK)
        result = keep_old_versions(c);
    if (result == RM_OK)
        result = rmi_text_result(&c->interim);
    return result == RM_OK ? rmi_text_result(&c->final) : result;
}

/* ---- Changing the site ---- */

static rm_result place_file(const commit *c, size_t number)
{
    const staged_file *file = &c->staged.items[number];
    char from[RMI_PATH_SIZE], to[RMI_PATH_SIZE], copy[RMI_BY_HASH_PATH_SIZE];
    rmi_by_hash_path(file->sha256, copy);
    if (staged_path(c, number, from) != RM_OK ||
        rmi_join_path(to, c->publication->site, file->path ? file->path : copy) != RM_OK ||
        rmi_make_folders_above(to) != RM_OK)
        return rm_last_result();
    rmi_file_status old;
    if (rmi_path_status(to, false, &old) == RM_OK) {
        date_after(from, &old);
        (void)remove_empty_tree(NULL, old.kind, to);
    }
    return rmi_rename_file(from, to);
}

static rm_result place_files(const commit *c, rmi_placement placement)
{
    rm_result result = RM_OK;
    for (size_t i = 0; result == RM_OK && i < c->staged.count; i++) {
        if (c->staged.items[i].placement == placement)
            result = place_file(c, i);
    }
    return result;
}

/* So that no power cut leaves the new index without its copies. */
static rm_result flush_copy_folders(const commit *c)
{
    bool flushed[256] = {false}; /* by the first byte of a hash */
    char name[RMI_BY_HASH_PATH_SIZE];
    for (size_t i = 0; i < c->staged.count; i++) {
        const staged_file *file = &c->staged.items[i];
        bool *done = &flushed[rmi_hex_prefix(file->sha256) >> 56];
        if (file->path || *done)
            continue;
        *done = true;
        rmi_by_hash_path(file->sha256, name);
        *strrchr(name, '/') = '\0';
        if (flush_folder(c, name) != RM_OK)
            return rm_last_result();
    }
    return flush_folder(c, RMI_BY_HASH_FOLDER);
}

static rm_result delete_withdrawn(const rmi_publication *publication)
{
    for (size_t i = 0; i < publication->withdrawn.count; i++) {
        char path[RMI_PATH_SIZE];
        const char *name = publication->withdrawn.items[i];
        if (rmi_join_path(path, publication->site, name) != RM_OK || unless_missing(rmi_remove_file(path)) != RM_OK)
            return rm_last_result();
        rmi_folder_prune(path, name);
    }
    return RM_OK;
}

/* Visits the entries of the by-hash folder and of its subfolders. */
static bool delete_unused_copy(const char *child, rmi_file_kind kind, void *context)
{
    commit *c = context;
    size_t length = strlen(c->path), digits = rmi_hex_length(child);
    c->result = rmi_join_path(c->path, c->path, child);
    if (c->result == RM_OK && kind == RMI_FILE_FOLDER && digits == 2 && !child[2]) {
        rm_result result = rmi_list_folder(c->path, delete_unused_copy, c);
        c->result = result == RM_OK ? c->result : result;
        if (c->result == RM_OK)
            (void)rmi_remove_empty_folder(c->path);
    } else if (c->result == RM_OK && digits == 64 && !rmi_map_get(&c->copies, rmi_hex_prefix(child))) {
        c->result = unless_missing(rmi_remove_file(c->path));
    }
    c->path[length] = '\0';
    return c->result == RM_OK;
}

static rm_result delete_unused_copies(commit *c)
{
    rm_result result = rmi_join_path(c->path, c->publication->site, RMI_BY_HASH_FOLDER);
    if (result == RM_OK)
        result = rmi_list_folder(c->path, delete_unused_copy, c);
    return result == RM_OK ? c->result : result;
}

/* A .gitattributes that is there already belongs to the site's owner. */
static rm_result add_git_attributes(const commit *c, const char *name)
{
    char path[RMI_PATH_SIZE];
    rmi_file_status status;
    rm_result result = rmi_join_path(path, c->publication->site, name);
    if (result == RM_OK)
        result = rmi_path_status(path, false, &status);
    if (result != RM_ERR_NOT_FOUND)
        return result;
    result = rmi_make_folders_above(path);
    return result == RM_OK ? rmi_write_whole_file(path, RMI_GIT_ATTRIBUTES, strlen(RMI_GIT_ATTRIBUTES)) : result;
}

static rm_result finish_after_index(commit *c)
{
    const rmi_publication *publication = c->publication;
    rm_result result = flush_folder(c, "");
    if (result == RM_OK)
        result = delete_withdrawn(publication);
    if (result == RM_OK)
        result = place_files(c, RMI_PLACE_AFTER_INDEX);
    /* A site that contains the folder is a project's own tree, whose line ends are the project's business. */
    if (result == RM_OK && !rmi_path_below(publication->site, publication->folder))
        result = add_git_attributes(c, RMI_GIT_ATTRIBUTES_NAME);
    if (result == RM_OK)
        result = delete_unused_copies(c);
    if (result == RM_OK)
        result = write_text(c, RMI_HISTORY_NAME, c->final.chars, c->final.length);
    return result == RM_OK
               ? RM_OK
               : rm_fail(result, "%s; the new index is in place, so publish again to finish", rm_last_message());
}

rm_result rmi_publication_commit(rmi_publication *publication, const rmi_text *index)
{
    const rm_allocator *allocator = &publication->allocator;
    commit c = {
        .publication = publication, .interim = rmi_text_growing(allocator), .final = rmi_text_growing(allocator)};
    clear_staging(&c);
    rm_result result = stage_all(&c);
    publication->committing = true;
    if (result == RM_OK)
        result = write_text(&c, RMI_HISTORY_NAME, c.interim.chars, c.interim.length);
    if (result == RM_OK)
        result = flush_folder(&c, RMI_OWN_FOLDER);
    if (result == RM_OK)
        result = add_git_attributes(&c, RMI_BY_HASH_FOLDER "/" RMI_GIT_ATTRIBUTES_NAME);
    if (result == RM_OK)
        result = place_files(&c, RMI_PLACE_BEFORE_INDEX);
    if (result == RM_OK)
        result = flush_copy_folders(&c);
    if (result == RM_OK)
        result = write_text(&c, RMI_INDEX_NAME, index->chars, index->length);
    if (result == RM_OK)
        result = finish_after_index(&c);
    clear_staging(&c);
    RMI_ARRAY_FREE(allocator, &c.staged);
    rmi_map_free(allocator, &c.copies);
    rmi_text_free(&c.interim);
    rmi_text_free(&c.final);
    return result;
}
