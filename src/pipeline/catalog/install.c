/* Installs manifests, packages and downloads into the user's folder. */
#include <resmgr/archive.h>
#include <resmgr/catalog.h>
#include <resmgr/pack.h>
#include <resmgr/stream.h>
#include <resmgr/zip.h>

#include "disk/paths.h"
#include "pipeline/catalog/needs.h"

#include <string.h>

typedef struct installer {
    rm_manager *host;
    const rm_install_desc *desc;
    rmi_needs needs; /* of the manager that has the files */
    rm_mount origin; /* where the files come from the host's own mounts: that of the one asked for */
    rmi_staging staging;
    rmi_brought record;
} installer;

/* ---- From needs to files ---- */

static bool is_in_local_mount(const installer *in, const rmi_need *need)
{
    rm_mount mount;
    return in->origin.bits != 0 && rm_hash_name(need->source) == rm_hash_name(need->path) &&
           rm_mounts_of(in->host, need->path, &mount, 1) > 0 && mount.bits != in->origin.bits &&
           !rmi_is_repository(in->host, mount);
}

/* Whether the game can do without a file that the package lacks, or get it by itself. */
static bool is_elsewhere(const installer *in, const rmi_need *need)
{
    char path[RMI_PATH_SIZE];
    bool installed;
    if (need->is_root || need->result != RM_ERR_NOT_FOUND)
        return false;
    if (rmi_folder_locate(in->desc->folder, need->path, path, &installed) == RM_OK && installed)
        return true;
    return in->needs.rm != in->host && rm_mounts_of(in->host, need->path, NULL, 0) > 0;
}

static rm_result go_without(const installer *in, const rmi_need *need)
{
    if (is_elsewhere(in, need))
        return RM_OK;
    bool forced = in->desc->force && !need->is_root && need->result == RM_ERR_NOT_FOUND;
    rm_result result = rmi_need_fail(need);
    if (need->required && !forced)
        return result;
    rm_log(in->host, need->required ? RM_LOG_WARNING : RM_LOG_INFO, "not installed: %s", rm_last_message());
    return RM_OK;
}

static rm_result stage_need(installer *in, const rmi_need *need)
{
    rm_stream *stream = rm_stream_open(in->needs.rm, need->source);
    if (!stream)
        return rm_last_result();
    rm_result result = rmi_staging_add(&in->staging, need->path, (rmi_content){.stream = stream}, in->desc->force);
    rm_stream_close(stream);
    if (result != RM_OK)
        return result;
    const rmi_staged_file *staged = &in->staging.files.items[in->staging.files.count - 1];
    if (need->is_root)
        rmi_brought_remove(&in->record, need->path);
    else if (!staged->unchanged && !staged->replaces)
        return rmi_brought_add(&in->record, need->path);
    return RM_OK;
}

/* Under the folder's lock. Stores how many files of the staging are the resource's. */
static rm_result change_folder(installer *in, size_t *staged)
{
    rm_result result = RM_OK;
    rmi_need **needs = in->needs.all.items;
    size_t count = in->needs.all.count;
    for (size_t i = 0; result == RM_OK && i < count; i++)
        if (needs[i]->result != RM_OK)
            result = go_without(in, needs[i]);
    if (result == RM_OK)
        result = rmi_brought_read(&in->record, in->host, in->desc->folder);
    for (size_t i = 0; result == RM_OK && i < count; i++)
        if (needs[i]->result == RM_OK && !is_in_local_mount(in, needs[i]))
            result = stage_need(in, needs[i]);

    *staged = in->staging.files.count;
    if (result == RM_OK)
        result = rmi_brought_stage(&in->record, &in->staging);
    return result == RM_OK ? rmi_staging_commit(&in->staging) : result;
}

static rm_result install_needs(installer *in)
{
    rmi_folder_lock lock = {0};
    size_t staged = 0;
    /* The downloads come first, so that nobody waits for the lock meanwhile. */
    rm_result result = rmi_needs_finish(&in->needs, true);
    if (result == RM_OK)
        result = rmi_folder_take(&lock, in->desc->folder);
    if (result == RM_OK)
        result = change_folder(in, &staged);
    rmi_staging_clear(&in->staging);
    rmi_folder_let_go(&lock);
    for (size_t i = 0; result == RM_OK && in->desc->on_file && i < staged; i++) {
        const rmi_staged_file *file = &in->staging.files.items[i];
        in->desc->on_file(file->name, file->unchanged ? RM_INSTALL_UNCHANGED : RM_INSTALL_WRITTEN, in->desc->user);
    }
    return result;
}

/* ---- Packages ---- */

typedef struct package_walk {
    rmi_needs *needs;
    rm_result result;
} package_walk;

static bool add_entry(const rm_entry *entry, void *user)
{
    package_walk *walk = user;
    if (!rmi_is_os_metadata_file(entry->name))
        walk->result = rmi_needs_add_root(walk->needs, entry->name, true);
    return walk->result == RM_OK;
}

static rm_result add_entries(rmi_needs *needs, const char *glob)
{
    package_walk walk = {.needs = needs};
    rm_result result = rm_list(needs->rm, glob, add_entry, &walk);
    return result == RM_OK ? walk.result : result;
}

static bool warn_if_left_out(const rm_entry *entry, void *user)
{
    const installer *in = user;
    if (!rmi_is_os_metadata_file(entry->name) && !rmi_map_get(&in->needs.by_source, rm_hash_name(entry->name)))
        rm_log(in->host, RM_LOG_WARNING, "\"%s\" is not installed: no manifest of the package names it", entry->name);
    return true;
}

/* The roots are the manifests that no other one needs, and then one of each cycle that is left over. A damaged one
 * counts, so that it fails the install. */
static rm_result choose_roots(rmi_needs *chosen, const rmi_needs *every)
{
    for (int round = 0; round < 2; round++) {
        const rmi_map *needed = round == 0 ? &every->referred_sources : &chosen->by_source;
        for (size_t i = 0; i < every->all.count; i++) {
            const rmi_need *need = every->all.items[i];
            bool is_candidate = need->is_root && (need->manifest || need->result != RM_OK);
            if (!is_candidate || rmi_map_get(needed, rm_hash_name(need->source)))
                continue;
            if (rmi_needs_add_root(chosen, need->source, true) != RM_OK || rmi_needs_follow(chosen) != RM_OK)
                return rm_last_result();
        }
    }
    return RM_OK;
}

static rm_result install_package(installer *in)
{
    rmi_needs every = rmi_needs_start(in->needs.rm);
    rm_result result = add_entries(&every, "**.xml");
    if (result == RM_OK)
        result = rmi_needs_follow(&every);
    in->needs.known = &every;
    if (result == RM_OK)
        result = choose_roots(&in->needs, &every);
    in->needs.known = NULL;
    rmi_needs_free(&every);

    if (result == RM_OK && in->needs.all.count == 0)
        result = add_entries(&in->needs, NULL);
    if (result == RM_OK && in->needs.all.count == 0)
        result = rm_fail(RM_ERR_NOT_FOUND, "the package has no files");
    if (result == RM_OK)
        result = install_needs(in);
    if (result == RM_OK)
        (void)rm_list(in->needs.rm, NULL, warn_if_left_out, in); /* it is installed, even if this fails */
    return result;
}

/* ---- Sources ---- */

/* A manifest on disk reaches its own folder, or the whole tree if it lies in its place; never the rest of the disk. */
static rm_result install_manifest(installer *in, const char *path)
{
    char root[RMI_PATH_SIZE];
    rm_result result = rmi_real_path(path, root);
    const rm_manifest *manifest = result == RM_OK ? rmi_manifest_from_disk(in->host, path) : NULL;
    if (!manifest)
        return rm_last_result();
    size_t start = rmi_folder_length(root), length = strlen(root), place_length = strlen(manifest->place);
    if (length > place_length && rmi_ends_with(root, manifest->place) && root[length - place_length - 1] == '/')
        start = length - place_length;
    rm_manifest_free(manifest);

    char name[RMI_NAME_SIZE];
    result = rm_normalize_name(root + start, name);
    root[start] = '\0';
    if (result == RM_OK && !rm_mount_dir(in->needs.rm, root, NULL).bits)
        result = rm_last_result();
    if (result == RM_OK)
        result = rmi_needs_add_root(&in->needs, name, true);
    return result == RM_OK ? install_needs(in) : result;
}

static rm_result install_path(installer *in, const char *path)
{
    if (rmi_ends_with(path, ".xml"))
        return install_manifest(in, path);
    if (rm_mount_path(in->needs.rm, path, NULL).bits)
        return install_package(in);
    if (rm_last_result() == RM_ERR_CORRUPT)
        rm_fail(RM_ERR_CORRUPT, "%s; what can be installed is a manifest (.xml), a pack or a zip", rm_last_message());
    return rm_last_result();
}

static rm_result install_mounted_package(installer *in, const char *name, bool is_zip)
{
    char *data = NULL;
    size_t size = 0;
    rm_result result = rmi_read_mounted(in->host, name, rm_get_limits(in->host).file_bytes, &data, &size);
    if (result != RM_OK)
        return result;
    rm_mount mount = (is_zip ? rm_mount_zip_memory : rm_mount_pack_memory)(in->needs.rm, data, size, NULL);
    result = mount.bits ? install_package(in) : rm_fail(rm_last_result(), "\"%s\": %s", name, rm_last_message());
    if (mount.bits)
        rm_unmount(in->needs.rm, mount);
    rmi_free(&in->needs.allocator, data, size + 1);
    return result;
}

static rm_result install_mounted(installer *in, const char *name)
{
    char canonical[RMI_NAME_SIZE];
    rm_result result = rm_normalize_name(name, canonical);
    if (result != RM_OK)
        return result;
    if (rmi_ends_with(canonical, ".zip") || rmi_ends_with(canonical, ".rmpak"))
        return install_mounted_package(in, name, rmi_ends_with(canonical, ".zip"));
    in->needs = rmi_needs_start(in->host);
    result = rmi_needs_add_root(&in->needs, name, true);
    rm_mounts_of(in->host, name, &in->origin, 1);
    return result == RM_OK ? install_needs(in) : result;
}

static rm_result install(rm_manager *rm, const char *what, const rm_install_desc *desc,
                         rm_result (*from)(installer *in, const char *what))
{
    if (!rm || !what || !desc || !desc->folder || !*desc->folder)
        return rm_fail(RM_ERR_ARGUMENT, "installing needs a manager, what to install, and the user's folder");
    rm_manager *own = rmi_private_manager(rm);
    if (!own)
        return rm_last_result();
    installer in = {
        .host = rm, .desc = desc, .needs = rmi_needs_start(own), .staging = rmi_staging_start(rm, desc->folder)};
    rm_result result = from(&in, what);
    rmi_staging_end(&in.staging);
    rmi_brought_free(&in.record);
    rmi_needs_free(&in.needs);
    rm_destroy(own);
    return result;
}

rm_result rm_install_file(rm_manager *rm, const char *path, const rm_install_desc *desc)
{
    return install(rm, path, desc, install_path);
}

rm_result rm_install(rm_manager *rm, const char *name, const rm_install_desc *desc)
{
    return install(rm, name, desc, install_mounted);
}
