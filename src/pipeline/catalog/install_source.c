/* Finds what an install takes from its source, which is a manifest on disk, a package or a mounted name, and checks it
 * against the install's limits. */
#include "pipeline/catalog/install.h"

#include "base/os/user_folders.h"
#include "common/private_manager.h"
#include "pipeline/inputs.h"
#include "types/manifest/manifest.h"

#include <resmgr/archive.h>
#include <resmgr/pack.h>
#include <resmgr/resource.h>
#include <resmgr/zip.h>

#include <string.h>

#define DEFAULT_MAX_BYTES ((uint64_t)16 << 30)
#define DEFAULT_MAX_IN_FILES 64 /* or this many times rm_limits.file_bytes, if that is less */
#define DISK_BLOCK 4096
#define MEMORY_IN_XML_FILES 4 /* the list of files may take this many times rm_limits.xml_bytes */
#define LEAST_MEMORY ((uint64_t)16 << 20)

/* Which files around a manifest on disk it may take along. */
typedef enum file_access {
    TAKE_ANY,
    TAKE_ALL_BUT_HIDDEN, /* it lies in a tree that was laid out for it */
    TAKE_ONLY_BY_SHA256  /* it lies among the player's other files, whose hashes its author can't know */
} file_access;

typedef struct installer {
    rmi_install install;
    file_access access;
    uint64_t bytes, max_bytes;
} installer;

/* ---- Vetting each file ---- */

static rm_result count_size(installer *in, const rmi_need *need)
{
    uint64_t size = need->size < DISK_BLOCK ? DISK_BLOCK : need->size;
    if (size > in->max_bytes - in->bytes)
        return rm_fail(RM_ERR_LIMIT,
                       "with \"%s\", the install comes to more than the limit of %llu bytes "
                       "(rm_install_desc.max_bytes; the tool's --max-bytes)",
                       need->path, (unsigned long long)in->max_bytes);
    in->bytes += size;
    return RM_OK;
}

static rm_result check_access(const installer *in, rmi_needs *needs, rmi_need *need)
{
    if (!need->reference || in->access == TAKE_ANY ||
        (in->access == TAKE_ALL_BUT_HIDDEN && !rmi_is_dot_name(need->source)))
        return RM_OK;
    if (need->reference->sha256)
        return rmi_need_verify(needs, need, need->reference->sha256);
    rm_fail(RM_ERR_NOT_FOUND,
            "\"%s\" is not copied, since it may be a private file that only happens to lie near the manifest; install "
            "the folder or zip that holds both, give its sha256 in the manifest, or set `trusted` (--trusted)",
            need->source);
    return rmi_need_reject(needs, need);
}

static rm_result vet_file_to_install(rmi_needs *needs, rmi_need *need, void *user)
{
    installer *in = user;
    rm_result result = check_access(in, needs, need);
    if (result != RM_OK || need->result != RM_OK || rmi_install_game_has(&in->install, need))
        return result;
    return count_size(in, need);
}

static rmi_needs start_needs(installer *in, rm_manager *rm)
{
    uint64_t xml_bytes = rm_get_limits(rm).xml_bytes;
    rmi_needs needs = rmi_needs_start(rm, &in->install.progress);
    needs.memory_limit = xml_bytes > UINT64_MAX / MEMORY_IN_XML_FILES ? UINT64_MAX : xml_bytes * MEMORY_IN_XML_FILES;
    if (needs.memory_limit < LEAST_MEMORY)
        needs.memory_limit = LEAST_MEMORY;
    needs.vet = vet_file_to_install;
    needs.user = in;
    return needs;
}

/* ---- A package: a pack, a zip or a folder ---- */

typedef struct package_listing {
    rmi_needs *needs;
    rm_result result;
} package_listing;

static bool add_source_entry(const rm_entry *entry, void *user)
{
    package_listing *listing = user;
    if (!rmi_is_os_metadata_file(entry->name))
        listing->result = rmi_needs_add_root(listing->needs, entry->name, true);
    return listing->result == RM_OK;
}

static rm_result add_entries(rmi_needs *needs, const char *glob)
{
    package_listing listing = {.needs = needs};
    rm_result result = rm_list(needs->rm, glob, add_source_entry, &listing);
    return result == RM_OK ? listing.result : result;
}

static bool warn_if_left_out(const rm_entry *entry, void *user)
{
    const rmi_install *install = user;
    if (!rmi_is_os_metadata_file(entry->name) && !rmi_map_get(&install->needs.by_source, rm_hash_name(entry->name)))
        rm_log(install->host, RM_LOG_WARNING, "\"%s\" is not installed: no manifest of the package names it",
               entry->name);
    return true;
}

/* Makes a root of each manifest of `every` that is not in `needed`. A damaged one counts, so that the install fails. */
static rm_result add_roots_not_in(rmi_needs *chosen, const rmi_needs *every, const rmi_map *needed)
{
    for (size_t i = 0; i < every->all.count; i++) {
        const rmi_need *need = every->all.items[i];
        bool is_manifest = need->is_root && (need->outline || need->result != RM_OK);
        if (!is_manifest || rmi_map_get(needed, rm_hash_name(need->source)))
            continue;
        if (rmi_needs_add_root(chosen, need->source, true) != RM_OK || rmi_needs_follow(chosen) != RM_OK)
            return rm_last_result();
    }
    return RM_OK;
}

/* The roots are the manifests that no other one needs, and then one of each cycle that is left over. */
static rm_result choose_roots(installer *in)
{
    rmi_needs *chosen = &in->install.needs;
    rmi_needs every = start_needs(in, chosen->rm);
    rm_result result = add_entries(&every, "**.xml");
    if (result == RM_OK)
        result = rmi_needs_follow(&every);
    in->bytes = 0;
    chosen->known = &every;
    if (result == RM_OK)
        result = add_roots_not_in(chosen, &every, &every.referred_sources);
    if (result == RM_OK)
        result = add_roots_not_in(chosen, &every, &chosen->by_source);
    chosen->known = NULL;
    rmi_needs_free(&every);
    return result;
}

static rm_result install_package(installer *in)
{
    rmi_needs *needs = &in->install.needs;
    rm_result result = choose_roots(in);
    if (result == RM_OK && needs->all.count == 0)
        result = add_entries(needs, NULL);
    if (result == RM_OK && needs->all.count == 0)
        result = rm_fail(RM_ERR_NOT_FOUND, "the package has no files");
    if (result == RM_OK)
        result = rmi_install_needs(&in->install);
    if (result == RM_OK)
        (void)rm_list(needs->rm, NULL, warn_if_left_out, &in->install); /* it is installed, even if this fails */
    return result;
}

/* ---- A manifest on disk ---- */

/* The length of the start of path that is the top of the manifest's tree, or 0 if it doesn't lie in its place. The
 * author chooses the place, so author="Downloads" would make the player's home folder the top of the tree. */
static size_t find_tree(char *path, const char *place)
{
    size_t length = strlen(path), place_length = strlen(place);
    if (length <= place_length || !rmi_ends_with(path, place) || path[length - place_length - 1] != '/')
        return 0;
    size_t top = length - place_length;
    for (char *slash = strchr(path + top, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        bool general = rmi_is_general_folder(path);
        *slash = '/';
        if (general)
            return 0;
    }
    return top;
}

static rm_result install_manifest(installer *in, const char *path)
{
    rmi_install *install = &in->install;
    char folder[RMI_PATH_SIZE], name[RMI_NAME_SIZE];
    rm_result result = rmi_real_path(path, folder);
    const rm_manifest *manifest = result == RM_OK ? rmi_manifest_from_disk(install->host, path, NULL) : NULL;
    if (!manifest)
        return rm_last_result();
    size_t tree = find_tree(folder, manifest->place), top = tree > 0 ? tree : rmi_folder_length(folder);
    rm_manifest_free(manifest);
    in->access = install->desc->trusted ? TAKE_ANY : tree > 0 ? TAKE_ALL_BUT_HIDDEN : TAKE_ONLY_BY_SHA256;

    result = rm_normalize_name(folder + top, name);
    folder[top] = '\0';
    rm_mount_desc mount = {.trusted = install->desc->trusted};
    if (result == RM_OK && !rm_mount_dir(install->needs.rm, folder, &mount).bits)
        result = rm_last_result();
    if (result == RM_OK)
        result = rmi_needs_add_root(&install->needs, name, true);
    return result == RM_OK ? rmi_install_needs(install) : result;
}

/* ---- The two calls ---- */

static rm_result install_path(installer *in, const char *path)
{
    if (rmi_ends_with(path, ".xml"))
        return install_manifest(in, path);
    rm_mount_desc mount = {.trusted = in->install.desc->trusted, .encoding = in->install.desc->encoding};
    if (rm_mount_path(in->install.needs.rm, path, &mount).bits)
        return install_package(in);
    if (rm_last_result() == RM_ERR_CORRUPT)
        rm_fail(RM_ERR_CORRUPT, "%s; what can be installed is a manifest (.xml), a pack or a zip", rm_last_message());
    return rm_last_result();
}

static rm_result download(rmi_install *install, const char *name)
{
    rmi_prefetcher prefetcher = {.rm = install->host};
    rm_handle handle = {0};
    rm_result result = rmi_prefetch_start(&prefetcher, name, false, &handle);
    if (!rm_handle_is_null(handle)) {
        result = rmi_prefetch_wait(&prefetcher, handle, &install->progress);
        rm_release(install->host, handle);
    }
    rmi_prefetcher_free(&prefetcher);
    return result;
}

static rm_result install_mounted_package(installer *in, const char *name, bool is_zip)
{
    rm_manager *host = in->install.host, *own = in->install.needs.rm;
    char *data = NULL;
    size_t size = 0;
    rm_result result = download(&in->install, name);
    if (result == RM_OK)
        result = rmi_read_mounted(host, name, rm_get_limits(host).file_bytes, &data, &size);
    if (result != RM_OK)
        return result;
    rm_mount_desc desc = {.encoding = in->install.desc->encoding};
    rm_mount mount = (is_zip ? rm_mount_zip_memory : rm_mount_pack_memory)(own, data, size, &desc);
    result = mount.bits ? install_package(in) : rm_fail(rm_last_result(), "\"%s\": %s", name, rm_last_message());
    if (mount.bits)
        rm_unmount(own, mount);
    rmi_free(&in->install.needs.allocator, data, size + 1);
    return result;
}

static rm_result install_mounted(installer *in, const char *name)
{
    rmi_install *install = &in->install;
    char canonical[RMI_NAME_SIZE];
    rm_result result = rm_normalize_name(name, canonical);
    if (result != RM_OK)
        return result;
    if (rmi_ends_with(canonical, ".zip") || rmi_ends_with(canonical, ".rmpak"))
        return install_mounted_package(in, name, rmi_ends_with(canonical, ".zip"));
    install->needs = start_needs(in, install->host);
    install->needs.may_download = true;
    result = rmi_needs_add_root(&install->needs, name, true);
    if (result == RM_OK)
        rm_mounts_of(install->host, name, &install->origin, 1);
    return result == RM_OK ? rmi_install_needs(install) : result;
}

static uint64_t max_bytes_of(rm_manager *rm, const rm_install_desc *desc)
{
    uint64_t file_bytes = rm_get_limits(rm).file_bytes;
    if (desc->max_bytes > 0)
        return desc->max_bytes;
    return file_bytes < DEFAULT_MAX_BYTES / DEFAULT_MAX_IN_FILES ? file_bytes * DEFAULT_MAX_IN_FILES
                                                                 : DEFAULT_MAX_BYTES;
}

static rm_result run_install(rm_manager *rm, const char *what, const rm_install_desc *desc,
                             rm_result (*from)(installer *in, const char *what))
{
    if (!rm || !what || !desc || !desc->folder || !*desc->folder)
        return rm_fail(RM_ERR_ARGUMENT, "installing needs a manager, what to install, and the user's folder");
    rm_manager *own = rmi_private_manager(rm);
    if (!own)
        return rm_last_result();
    installer in = {.install = {.host = rm, .desc = desc, .progress = {.callback = desc->progress, .user = desc->user}},
                    .max_bytes = max_bytes_of(rm, desc)};
    in.install.needs = start_needs(&in, own);
    rm_result result = from(&in, what);
    rmi_needs_free(&in.install.needs);
    rm_destroy(own);
    return result;
}

rm_result rm_install_file(rm_manager *rm, const char *path, const rm_install_desc *desc)
{
    return run_install(rm, path, desc, install_path);
}

rm_result rm_install(rm_manager *rm, const char *name, const rm_install_desc *desc)
{
    return run_install(rm, name, desc, install_mounted);
}
