/* Removes a resource from the user's folder, with what came only for its sake. */
#include <resmgr/catalog.h>

#include "disk/paths.h"
#include "pipeline/catalog/needs.h"

typedef struct remover {
    rm_manager *host;
    const rm_install_desc *desc;
    char name[RMI_NAME_SIZE];
    rmi_folder_lock lock;
    rmi_brought record;
    rmi_needs leaving; /* the resource and all that it needs */
    rmi_needs staying; /* all that the other resources need */
    rm_result result;  /* of the listing */
} remover;

static bool is_the_one(const remover *r, const char *path)
{
    return rmi_compare_folded(path, r->name) == 0;
}

static bool add_if_staying(const rm_entry *entry, void *user)
{
    remover *r = user;
    bool brought_for_it = rmi_brought_has(&r->record, entry->name) && rmi_needs_find(&r->leaving, entry->name);
    if (!is_the_one(r, entry->name) && !brought_for_it)
        r->result = rmi_needs_add_root(&r->staying, entry->name, false);
    return r->result == RM_OK;
}

/* What a manifest that can't be read needs is unknown, and so is what may go. */
static rm_result require_readable(const remover *r, const rmi_needs *needs)
{
    for (size_t i = 0; i < needs->all.count && !r->desc->force; i++) {
        const rmi_need *need = needs->all.items[i];
        if (need->result == RM_ERR_IO && rmi_ends_with(need->path, ".xml"))
            return rm_fail(RM_ERR_IO, "cannot tell which files are still needed: %s; mend that, or force it",
                           need->message);
    }
    return RM_OK;
}

static rm_result survey(remover *r)
{
    char path[RMI_PATH_SIZE];
    bool exists;
    rm_result result = rmi_folder_locate(r->desc->folder, r->name, path, &exists);
    if (result != RM_OK)
        return result;
    if (!exists)
        return rm_fail(RM_ERR_NOT_FOUND, "\"%s\" is not installed in \"%s\"", r->name, r->desc->folder);
    r->staying.opaque = r->name;
    if (rmi_folder_take(&r->lock, r->desc->folder) || !rm_mount_dir(r->leaving.rm, r->desc->folder, NULL).bits ||
        rmi_brought_read(&r->record, r->host, r->desc->folder) || rmi_needs_add_root(&r->leaving, r->name, false) ||
        rmi_needs_finish(&r->leaving, false) || rm_list(r->staying.rm, "**.xml", add_if_staying, r) || r->result ||
        rmi_needs_finish(&r->staying, false) || require_readable(r, &r->leaving) || require_readable(r, &r->staying))
        return rm_last_result();

    const rmi_need *needed = rmi_needs_find(&r->staying, r->name);
    if (needed && needed->required && !r->desc->force)
        return rm_fail(RM_ERR_DEPENDENCY, "\"%s\" needs \"%s\"; uninstall that first, or force it",
                       needed->needed_by->path, r->name);
    return RM_OK;
}

/* A manifest goes before its files, so that a kill leaves none without them. */
static rm_result remove_files(remover *r)
{
    for (size_t i = r->leaving.all.count; i-- > 0;) {
        const rmi_need *need = r->leaving.all.items[i];
        if (!need->is_root && (!rmi_brought_has(&r->record, need->path) || rmi_needs_find(&r->staying, need->path)))
            continue;
        rm_result result = rmi_folder_remove(r->desc->folder, need->path);
        if (result != RM_OK)
            return result;
        rmi_brought_remove(&r->record, need->path);
        if (r->desc->on_file && need->result != RM_ERR_NOT_FOUND)
            r->desc->on_file(need->path, RM_INSTALL_REMOVED, r->desc->user);
    }
    return RM_OK;
}

static rm_result write_record(const remover *r)
{
    if (r->record.names.count == 0)
        return rmi_folder_remove(r->desc->folder, RMI_RECORD_NAME);
    rmi_staging staging = rmi_staging_start(r->host, r->desc->folder);
    rm_result result = rmi_brought_stage(&r->record, &staging);
    if (result == RM_OK)
        result = rmi_staging_commit(&staging);
    rmi_staging_end(&staging);
    return result;
}

rm_result rm_uninstall(rm_manager *rm, const char *name, const rm_install_desc *desc)
{
    if (!rm || !name || !desc || !desc->folder || !*desc->folder)
        return rm_fail(RM_ERR_ARGUMENT, "rm_uninstall needs a manager, a name and the user's folder");
    remover r = {.host = rm, .desc = desc};
    rm_manager *own = rm_normalize_name(name, r.name) == RM_OK ? rmi_private_manager(rm) : NULL;
    if (!own)
        return rm_last_result();
    r.leaving = rmi_needs_start(own);
    r.staying = rmi_needs_start(own);
    rm_result result = survey(&r);
    if (result == RM_OK)
        result = remove_files(&r);
    if (result == RM_OK)
        result = write_record(&r);
    rmi_folder_let_go(&r.lock);
    rmi_brought_free(&r.record);
    rmi_needs_free(&r.leaving);
    rmi_needs_free(&r.staying);
    rm_destroy(own);
    return result;
}
