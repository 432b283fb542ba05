/* Removes a file from the user's folder, with the files that were brought for it and that nothing else needs. */
#include "common/private_manager.h"
#include "disk/lock.h"
#include "pipeline/catalog/needs.h"
#include "pipeline/catalog/record.h"
#include "types/manifest/manifest.h"

#include <resmgr/catalog.h>

#include <string.h>

#define SLACK_SECONDS 5 /* for coarse clocks, and a folder that was copied without its times */

typedef struct remover {
    rm_manager *host;
    const rm_install_desc *desc;
    char name[RMI_NAME_SIZE]; /* of the target */
    rmi_progress progress;
    rmi_folder folder;
    rmi_install_record record;
    rmi_map by_owner;  /* the record's first file of each owner, by the owner's id */
    rmi_needs leaving; /* the target, all that it needs, and what it once needed */
    rmi_needs staying; /* the other manifests, and all that they need */
    rm_result result;  /* of the listing */
} remover;

static bool is_target(const remover *r, const char *path)
{
    return rm_hash_name(path) == rm_hash_name(r->name);
}

/* ---- What could go ---- */

static rm_result index_owners(remover *r)
{
    for (size_t i = 0; i < r->record.files.capacity; i++) {
        rmi_brought_file *file = r->record.files.entries[i].value;
        if (!file || !file->owner)
            continue;
        rm_id owner = rm_hash_name(file->owner);
        file->next_of_owner = rmi_map_get(&r->by_owner, owner);
        if (!rmi_map_put(&r->record.allocator, &r->by_owner, owner, file))
            return RM_ERR_NO_MEMORY;
    }
    return RM_OK;
}

/* A target that is gone still counts while it owns files, so that an uninstall that was killed can be finished. */
static rm_result require_installed(remover *r)
{
    char path[RMI_PATH_SIZE];
    bool exists;
    rm_result result = rmi_folder_locate(&r->folder, r->name, path, &exists);
    if (result == RM_OK && !exists && !rmi_map_get(&r->by_owner, rm_hash_name(r->name)))
        return rm_fail(RM_ERR_NOT_FOUND, "\"%s\" is not installed in \"%s\"", r->name, r->desc->folder);
    return result;
}

/* Adds what the record says was brought for a manifest, which the manifest itself may no longer say. */
static rm_result add_owned_files(remover *r, const char *owner)
{
    rm_result result = RM_OK;
    const rmi_brought_file *file = rmi_map_get(&r->by_owner, rm_hash_name(owner));
    for (; file && result == RM_OK; file = file->next_of_owner)
        if (!rmi_needs_find(&r->leaving, file->name))
            result = rmi_needs_add_root(&r->leaving, file->name, false);
    return result == RM_OK ? rmi_needs_follow(&r->leaving) : result;
}

/* Whether a file is clearly newer than one that the install wrote after it, and so has been edited. */
static bool is_newer_than(remover *r, const rmi_file_status *file, const char *other)
{
    char path[RMI_PATH_SIZE];
    bool exists;
    rmi_file_status status;
    return rmi_folder_locate(&r->folder, other, path, &exists) == RM_OK && exists &&
           rmi_path_status(path, false, &status) == RM_OK &&
           file->modified_ns / 1000000000 > status.modified_ns / 1000000000 + SLACK_SECONDS;
}

/* A version 1 record has no hashes. The manifest may have one, and otherwise only the file's time can tell. */
static rm_result guess_if_edited(remover *r, const rmi_need *need, rmi_content content, const rmi_file_status *status,
                                 bool *edited)
{
    const char *expected = need->reference ? need->reference->sha256 : NULL;
    char actual[RMI_SHA256_HEX];
    rm_result result = expected ? rmi_content_sha256(content, actual) : RM_ERR_UNSUPPORTED;
    if (result != RM_ERR_UNSUPPORTED) {
        *edited = result == RM_OK && strcmp(actual, expected) != 0;
        return result;
    }
    *edited = is_newer_than(r, status, RMI_RECORD_NAME) ||
              (need->needed_by && is_newer_than(r, status, need->needed_by->path));
    return RM_OK;
}

/* A link or a folder in a brought file's place counts as an edit. */
static rm_result check_for_edit(remover *r, const rmi_need *need, rmi_brought_file *brought)
{
    char path[RMI_PATH_SIZE];
    bool exists;
    rm_result result = rmi_folder_locate(&r->folder, brought->name, path, &exists);
    brought->edited = result == RM_ERR_EXISTS || result == RM_ERR_NAME;
    if (result != RM_OK || !exists)
        return brought->edited ? RM_OK : result;

    rmi_file file;
    rmi_file_status status;
    result = rmi_file_open(path, &file, &status);
    if (result != RM_OK)
        return result;
    rmi_watched_content watched;
    rmi_content content = rmi_watch_content(&watched, rmi_content_of_file(&file, status.size), &r->progress);
    if (brought->has_hash) {
        uint64_t hash;
        result = rmi_content_hash(content, &hash);
        brought->edited = hash != brought->hash;
    } else {
        result = guess_if_edited(r, need, content, &status, &brought->edited);
    }
    rmi_file_close(file);
    return result;
}

static rm_result find_leaving(remover *r)
{
    rm_result result = rmi_needs_add_root(&r->leaving, r->name, false);
    if (result == RM_OK)
        result = rmi_needs_follow(&r->leaving);
    for (size_t i = 0; result == RM_OK && i < r->leaving.all.count; i++) {
        const char *path = r->leaving.all.items[i]->path;
        rmi_brought_file *brought = is_target(r, path) ? NULL : rmi_install_record_find(&r->record, path);
        if (brought)
            result = check_for_edit(r, r->leaving.all.items[i], brought);
        if (result == RM_OK && (brought ? !brought->edited : is_target(r, path)))
            result = add_owned_files(r, path);
    }
    return result == RM_OK ? rmi_needs_finish(&r->leaving, false) : result;
}

/* ---- What must stay ---- */

static bool add_if_staying(const rm_entry *entry, void *user)
{
    remover *r = user;
    const rmi_brought_file *brought = rmi_install_record_find(&r->record, entry->name);
    bool may_go = brought && !brought->edited && rmi_needs_find(&r->leaving, entry->name);
    if (!is_target(r, entry->name) && !may_go && !rmi_is_os_metadata_file(entry->name))
        r->result = rmi_needs_add_root(&r->staying, entry->name, false);
    return r->result == RM_OK;
}

static rm_result fail_for_unknown_needs(const rmi_need *need)
{
    return rm_fail(RM_ERR_IO, "cannot tell which files \"%s\" needs: %s; mend or remove it, or force the uninstall",
                   need->path, need->is_blank ? "it is empty" : need->message);
}

/* A manifest that stays and can't be read, for whatever reason, may need any file. One that goes may be damaged. */
static rm_result require_known_needs(const remover *r)
{
    for (size_t i = 0; i < r->leaving.all.count; i++) {
        const rmi_need *need = r->leaving.all.items[i];
        if (need->result == RM_ERR_IO && rmi_ends_with(need->path, ".xml"))
            return fail_for_unknown_needs(need);
    }
    for (size_t i = 0; i < r->staying.all.count; i++) {
        const rmi_need *need = r->staying.all.items[i];
        bool unreadable = need->is_blank || (need->result != RM_OK && need->result != RM_ERR_NOT_FOUND);
        if (unreadable && rmi_ends_with(need->path, ".xml") && !is_target(r, need->path))
            return fail_for_unknown_needs(need);
    }
    return RM_OK;
}

static rm_result find_staying(remover *r)
{
    r->staying.opaque = r->name;
    rm_result result = rm_list(r->staying.rm, "**.xml", add_if_staying, r);
    if (result == RM_OK)
        result = r->result;
    if (result == RM_OK)
        result = rmi_needs_finish(&r->staying, false);
    if (result != RM_OK || r->desc->force)
        return result;

    const rmi_need *target = rmi_needs_find(&r->staying, r->name);
    if (target && target->required && target->result != RM_ERR_NOT_FOUND)
        return rm_fail(RM_ERR_DEPENDENCY, "\"%s\" needs \"%s\"; uninstall that first, or force it",
                       target->needed_by->path, r->name);
    return require_known_needs(r);
}

/* ---- Removing ---- */

static void report(const remover *r, const char *path, rm_install_action action)
{
    if (r->desc->on_file)
        r->desc->on_file(path, action, r->desc->user);
}

static rm_result remove_if_unneeded(remover *r, const rmi_need *need)
{
    const rmi_brought_file *brought = rmi_install_record_find(&r->record, need->path);
    if (!is_target(r, need->path)) {
        if (!brought)
            return RM_OK;
        const rmi_need *needed = rmi_needs_find(&r->staying, need->path);
        if (needed && needed->needed_by) /* it passes to a manifest that stays */
            return rmi_install_record_put(&r->record, need->path, NULL, needed->needed_by->path);
        if (brought->edited) {
            rm_log(r->host, RM_LOG_WARNING, "\"%s\" is kept, since it has been changed after it was installed",
                   need->path);
            rmi_install_record_remove(&r->record, need->path);
            report(r, need->path, RM_INSTALL_KEPT);
            return RM_OK;
        }
    }
    rm_result result = rmi_folder_remove(&r->folder, need->path);
    if (result != RM_OK)
        return result;
    rmi_install_record_remove(&r->record, need->path);
    if (need->result != RM_ERR_NOT_FOUND)
        report(r, need->path, RM_INSTALL_REMOVED);
    return RM_OK;
}

static rm_result write_record(remover *r)
{
    if (r->record.files.count == 0)
        return rmi_folder_remove(&r->folder, RMI_RECORD_NAME);
    rmi_staging staging = {.folder = &r->folder};
    rm_result result = rmi_install_record_stage(&r->record, &staging);
    if (result == RM_OK)
        result = rmi_staging_commit(&staging);
    rmi_staging_free(&staging);
    return result;
}

/* The folder is locked. */
static rm_result uninstall(remover *r)
{
    /* Trusted, so that a manifest which the user has linked in keeps its files. Nothing is removed through a link. */
    if (!rm_mount_dir(r->leaving.rm, r->desc->folder, &(rm_mount_desc){.trusted = true}).bits)
        return rm_last_result();
    rm_result result = rmi_install_record_read(&r->record, &r->folder);
    if (result == RM_OK)
        result = index_owners(r);
    if (result == RM_OK)
        result = require_installed(r);
    if (result == RM_OK)
        result = find_leaving(r);
    if (result == RM_OK)
        result = find_staying(r);
    /* A manifest goes before its files, so that a kill leaves none without them. */
    for (size_t i = r->leaving.all.count; result == RM_OK && i-- > 0;)
        result = remove_if_unneeded(r, r->leaving.all.items[i]);
    return result == RM_OK ? write_record(r) : result;
}

rm_result rm_uninstall(rm_manager *rm, const char *name, const rm_install_desc *desc)
{
    if (!rm || !name || !desc || !desc->folder || !*desc->folder)
        return rm_fail(RM_ERR_ARGUMENT, "rm_uninstall needs a manager, a name and the user's folder");
    rm_allocator allocator = rm_get_allocator(rm);
    remover r = {.host = rm,
                 .desc = desc,
                 .progress = {.callback = desc->progress, .user = desc->user},
                 .folder = {.allocator = allocator, .path = desc->folder},
                 .record.allocator = allocator};
    if (rm_normalize_name(name, r.name) != RM_OK)
        return rm_last_result();
    rmi_file_status status;
    if (rmi_path_status(desc->folder, true, &status) == RM_ERR_NOT_FOUND) /* locking would make it */
        return rm_fail(RM_ERR_NOT_FOUND, "\"%s\" is not installed: there is no folder \"%s\"", r.name, desc->folder);
    rm_manager *own = rmi_private_manager(rm);
    if (!own)
        return rm_last_result();
    r.leaving = rmi_needs_start(own, &r.progress);
    r.staying = rmi_needs_start(own, &r.progress);

    rmi_folder_lock lock = {.keep_waiting = rmi_progress_report, .user = &r.progress};
    rm_result result = rmi_folder_take(&lock, desc->folder);
    if (result == RM_OK)
        result = uninstall(&r);
    rmi_folder_let_go(&lock);

    rmi_map_free(&allocator, &r.by_owner);
    rmi_install_record_free(&r.record);
    rmi_folder_free(&r.folder);
    rmi_needs_free(&r.leaving);
    rmi_needs_free(&r.staying);
    rm_destroy(own);
    return result;
}
