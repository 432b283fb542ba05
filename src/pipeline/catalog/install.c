/* Writes the files of an install into the user's folder, all or none, and records which were brought. */
#include "pipeline/catalog/install.h"

#include "disk/lock.h"
#include "disk/portable.h"
#include "pipeline/catalog/record.h"
#include "types/manifest/manifest.h"

/* What exists only while the folder is locked. */
typedef struct folder_change {
    rmi_install *install;
    rmi_folder folder;
    rmi_staging staging;
    rmi_install_record record;
} folder_change;

bool rmi_install_game_has(rmi_install *install, const rmi_need *need)
{
    rm_mount mount;
    return install->origin.bits != 0 && rm_hash_name(need->source) == rm_hash_name(need->path) &&
           rm_mounts_of(install->host, need->path, &mount, 1) > 0 && mount.bits != install->origin.bits &&
           !rmi_prefetcher_is_repository(&install->needs.prefetcher, mount);
}

static bool is_to_be_copied(rmi_install *install, const rmi_need *need)
{
    return need->result == RM_OK && !rmi_install_game_has(install, need);
}

/* Checks the names of the files to copy, and adds up their sizes. */
static rm_result survey_files(rmi_install *install)
{
    rmi_portable_names names = {.allocator = install->needs.allocator};
    rm_result result = RM_OK;
    for (size_t i = 0; result == RM_OK && i < install->needs.all.count; i++) {
        const rmi_need *need = install->needs.all.items[i];
        if (!is_to_be_copied(install, need))
            continue;
        result = rmi_portable_names_add(&names, need->path);
        install->progress.total += need->size;
    }
    rmi_portable_names_free(&names);
    return result;
}

/* ---- Files that can't be used ---- */

/* Whether a file that the package lacks is installed already, or in one of the game's mounts. */
static bool is_elsewhere(folder_change *change, const rmi_need *need)
{
    const rmi_install *install = change->install;
    char path[RMI_PATH_SIZE];
    bool installed;
    if (rmi_folder_locate(&change->folder, need->path, path, &installed) == RM_OK && installed)
        return true;
    return install->needs.rm != install->host && rm_mounts_of(install->host, need->path, NULL, 0) > 0;
}

static rm_result do_without(folder_change *change, const rmi_need *need)
{
    bool missing = !need->is_root && need->result == RM_ERR_NOT_FOUND;
    if (missing && is_elsewhere(change, need))
        return RM_OK;
    rm_result result = rmi_need_fail(need);
    if (need->required && !(missing && change->install->desc->force))
        return result;
    rm_log(change->install->host, need->required ? RM_LOG_WARNING : RM_LOG_INFO, "not installed: %s",
           rm_last_message());
    return RM_OK;
}

/* ---- Files that are copied ---- */

/* A version 1 record has no owners. They are taken from a manifest before it is replaced, since the new one may no
 * longer name them, and an uninstall would then leave them behind. */
static rm_result adopt_files_of_old_manifest(folder_change *change, const char *name)
{
    char path[RMI_PATH_SIZE];
    if (rmi_join_path(path, change->folder.path, name) != RM_OK)
        return rm_last_result();
    const rm_manifest *old = rmi_manifest_from_disk(change->install->host, path, name);
    if (!old)
        return rm_last_result() == RM_ERR_NO_MEMORY ? RM_ERR_NO_MEMORY : RM_OK;
    rm_result result = RM_OK;
    for (size_t i = 0; result == RM_OK && i < old->file_count; i++) {
        const rmi_brought_file *file = rmi_install_record_find(&change->record, old->files[i].path);
        if (file && !file->owner)
            result = rmi_install_record_put(&change->record, file->name, NULL, name);
    }
    rm_manifest_free(old);
    return result;
}

/* What the user asked for by name is theirs, and so is a file that was there and that no install brought. */
static rm_result record_file(folder_change *change, const rmi_need *need, const rmi_staged_file *staged)
{
    if (need->is_root) {
        rmi_install_record_remove(&change->record, need->path);
        return RM_OK;
    }
    const rmi_brought_file *known = rmi_install_record_find(&change->record, need->path);
    if (!known && staged->change != RMI_STAGED_NEW)
        return RM_OK;
    const char *owner = known && known->owner ? NULL : need->needed_by->path;
    return rmi_install_record_put(&change->record, need->path, &staged->hash, owner);
}

static rm_result stage_file(folder_change *change, const rmi_need *need)
{
    rmi_install *install = change->install;
    rm_stream *stream = rm_stream_open(install->needs.rm, need->source);
    if (!stream)
        return rm_last_result();
    rmi_watched_content watched;
    rmi_content content = rmi_watch_content(&watched, rmi_content_of_stream(stream), &install->progress);
    rm_result result = content.size == need->size
                           ? rmi_progress_report(&install->progress)
                           : rm_fail(RM_ERR_IO, "\"%s\" changed while it was being installed", need->path);
    if (result == RM_OK)
        result = rmi_staging_add(&change->staging, need->path, content, install->desc->force);
    rm_stream_close(stream);
    if (result != RM_OK)
        return result;

    const rmi_staged_file *staged = &change->staging.files.items[change->staging.files.count - 1];
    if (staged->change == RMI_STAGED_REPLACED && need->outline)
        result = adopt_files_of_old_manifest(change, staged->name);
    return result == RM_OK ? record_file(change, need, staged) : result;
}

/* ---- The whole change ---- */

/* Stores how many of the staged files are the resource's: the record may follow them. */
static rm_result change_folder(folder_change *change, size_t *file_count)
{
    rm_result result = RM_OK;
    rmi_need **needs = change->install->needs.all.items;
    size_t count = change->install->needs.all.count;
    for (size_t i = 0; result == RM_OK && i < count; i++)
        if (needs[i]->result != RM_OK)
            result = do_without(change, needs[i]);
    if (result == RM_OK)
        result = rmi_install_record_read(&change->record, &change->folder);
    for (size_t i = 0; result == RM_OK && i < count; i++)
        if (is_to_be_copied(change->install, needs[i]))
            result = stage_file(change, needs[i]);

    *file_count = change->staging.files.count;
    if (result == RM_OK)
        result = rmi_install_record_stage(&change->record, &change->staging);
    return result == RM_OK ? rmi_staging_commit(&change->staging) : result;
}

rm_result rmi_install_needs(rmi_install *install)
{
    const rm_install_desc *desc = install->desc;
    rm_allocator allocator = install->needs.allocator;
    folder_change change = {
        .install = install, .folder = {.allocator = allocator, .path = desc->folder}, .record.allocator = allocator};
    change.staging.folder = &change.folder;
    rmi_folder_lock lock = {.keep_waiting = rmi_progress_report, .user = &install->progress};
    size_t file_count = 0;

    /* Files are downloaded before the folder is locked, so that nobody else has to wait for them. */
    rm_result result = rmi_needs_finish(&install->needs, true);
    if (result == RM_OK)
        result = survey_files(install);
    if (result == RM_OK)
        result = rmi_folder_take(&lock, desc->folder);
    if (result == RM_OK)
        result = change_folder(&change, &file_count);
    rmi_staging_clear(&change.staging);
    rmi_folder_let_go(&lock);

    for (size_t i = 0; result == RM_OK && desc->on_file && i < file_count; i++) {
        const rmi_staged_file *file = &change.staging.files.items[i];
        bool unchanged = file->change == RMI_STAGED_UNCHANGED;
        desc->on_file(file->name, unchanged ? RM_INSTALL_UNCHANGED : RM_INSTALL_WRITTEN, desc->user);
    }
    rmi_staging_free(&change.staging);
    rmi_install_record_free(&change.record);
    rmi_folder_free(&change.folder);
    return result;
}
