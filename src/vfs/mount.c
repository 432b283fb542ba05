/* One mount: its source, its lifetime, and how its names map to those of the source. */
#include "vfs/mount.h"

#include "base/compose.h"
#include "base/error.h"
#include "base/map.h"
#include "base/text.h"

#include <string.h>

/* ---- Names ---- */

rm_result rmi_normalize_folder(const char *folder, char out[RM_MAX_NAME + 1])
{
    /* The top folder has no name of its own, so normalise the name of a file in the folder. */
    char file[RM_MAX_NAME + 1], buffer[RM_MAX_NAME + 1];
    rmi_text text = rmi_text_fixed(file, sizeof file);
    rmi_text_printf(&text, "%s/x", folder ? folder : "");
    if (text.cut)
        return rm_fail(RM_ERR_LIMIT, "it leaves no room for a name within %d bytes", RM_MAX_NAME);
    rm_result result = rm_normalize_name(file, file);
    if (result != RM_OK)
        return result;
    const char *composed = rmi_composed(file, buffer);
    size_t length = strlen(composed) - 1;
    memcpy(out, composed, length);
    out[length] = '\0';
    return RM_OK;
}

static bool join_name(const char *folder, size_t folder_length, const char *name, char out[RM_MAX_NAME + 1])
{
    size_t length = strlen(name);
    if (length > RM_MAX_NAME - folder_length)
        return false;
    memcpy(out, folder, folder_length);
    memcpy(out + folder_length, name, length + 1);
    return true;
}

bool rmi_is_at_or_above(const rmi_mount *mount, const char *name)
{
    if (!name[0])
        return true;
    return mount->at_length > 0 && rmi_starts_with(mount->at, name) && mount->at[strlen(name)] == '/';
}

const char *rmi_mount_inner_name(const rmi_mount *mount, const char *name, char buffer[RM_MAX_NAME + 1])
{
    if (mount->at_length > 0 && rmi_compare_folded_n(name, mount->at, mount->at_length) != 0)
        return NULL;
    name += mount->at_length;
    if (mount->root_length == 0)
        return name;
    return join_name(mount->root, mount->root_length, name, buffer) ? buffer : NULL;
}

/* The rest of an inner name after the root; NULL if it is not under the root. */
static const char *below_root(const rmi_mount *mount, const char *inner)
{
    char buffer[RM_MAX_NAME + 1];
    if (mount->root_length > 0 && !rmi_starts_with(rmi_composed(inner, buffer), mount->root))
        return NULL;
    /* The source's spelling of the root may have another length, but it has as many slashes. */
    for (const char *slash = strchr(mount->root, '/'); slash; slash = strchr(slash + 1, '/'))
        inner = strchr(inner, '/') + 1;
    return inner;
}

bool rmi_mount_outer_name(const rmi_mount *mount, const char *inner, char out[RM_MAX_NAME + 1])
{
    char canonical[RM_MAX_NAME + 1];
    const char *rest = below_root(mount, inner);
    return rest && join_name(mount->at, mount->at_length, rest, out) && rm_normalize_name(out, canonical) == RM_OK &&
           strcmp(out, canonical) == 0;
}

/* ---- Listing ---- */

typedef struct mount_relay {
    const rmi_mount *mount;
    rmi_visit_file *visit;
    void *context;
} mount_relay;

static bool relay_file(const char *inner, uint64_t size, void *context)
{
    const mount_relay *to = context;
    char name[RM_MAX_NAME + 1];
    return !rmi_mount_outer_name(to->mount, inner, name) || to->visit(name, size, to->context);
}

/* Cuts a folder back to its leading ASCII folders, which have only one spelling. */
static void keep_ascii_folders(char *folder)
{
    size_t length = 0;
    for (size_t i = 0; (signed char)folder[i] > 0; i++) {
        if (folder[i] == '/')
            length = i + 1;
    }
    folder[length] = '\0';
}

rm_result rmi_mount_list(const rmi_mount *mount, const char *folder, bool sizes, rmi_visit_file *visit, void *context)
{
    /* A folder at or above the mount point holds the whole mount. */
    bool holds_all = rmi_starts_with(mount->at, folder);
    if (!holds_all && !rmi_starts_with(folder, mount->at))
        return RM_OK;
    char inner[RM_MAX_NAME + 1];
    if (!join_name(mount->root, mount->root_length, holds_all ? "" : folder + mount->at_length, inner))
        return RM_OK;
    if (!mount->extras.composes)
        keep_ascii_folders(inner);
    mount_relay to = {.mount = mount, .visit = visit, .context = context};
    return (sizes ? mount->source.list : mount->extras.list_names)(inner, relay_file, &to, mount->source.user);
}

rm_file_stat rmi_mount_describe(const rmi_mount *mount, const rm_file_info *info)
{
    /* The stamp has the mount in it, since another mount's file is a change even if their stamps are alike. */
    return (rm_file_stat){.size = info->is_folder ? 0 : info->size,
                          .modified = info->modified,
                          .stamp = info->stamp ^ rmi_mix(mount->id.bits),
                          .is_folder = info->is_folder,
                          .cooked = info->cooked != NULL,
                          .mount = mount->id};
}

rm_result rmi_mount_fail(const rmi_mount *mount, rm_result result)
{
    if (rm_last_result() != result)
        return rm_fail(result, "%s failed with %s", mount->label, rm_result_name(result));
    if (strstr(rmi_message_without_hint(), mount->label))
        return result;
    return rm_fail(result, "%s (in %s)", rmi_message_without_hint(), mount->label);
}

/* ---- Lifetime ---- */

/* The host's destroy may set an error, while our caller is about to return one of its own. */
static void destroy_mount_source(const rm_source_desc *source)
{
    if (!source->destroy)
        return;
    rmi_kept_error error;
    rmi_keep_error(&error);
    source->destroy(source->user);
    rmi_restore_error(&error);
}

void rmi_mount_release(rmi_mount *mount)
{
    if (rmi_atomic_fetch_sub(&mount->references, 1) != 1)
        return;
    const rm_allocator *allocator = mount->allocator;
    destroy_mount_source(&mount->source);
    rmi_names_free(allocator, &mount->spellings.names);
    rmi_names_free(allocator, &mount->hints.by_start);
    rmi_names_free(allocator, &mount->hints.by_end);
    rmi_mutex_destroy(&mount->lock);
    rmi_free_string(allocator, mount->label);
    rmi_free_string(allocator, mount->at);
    rmi_free_string(allocator, mount->root);
    RMI_DELETE(allocator, mount);
}

static bool stop_at_first_file(const char *name, uint64_t size, void *found)
{
    (void)name, (void)size;
    *(bool *)found = true;
    return false;
}

static rm_result check_root(const rmi_mount *mount)
{
    /* A fallback's files are elsewhere, and it may not know yet which there are. */
    if (mount->root_length == 0 || mount->source.fallback)
        return RM_OK;
    bool found = false;
    rm_result result;
    char name[RM_MAX_NAME + 1];
    memcpy(name, mount->root, mount->root_length - 1);
    name[mount->root_length - 1] = '\0';
    if (mount->source.stat && (mount->extras.composes || rmi_is_ascii(name))) { /* which also finds an empty folder */
        rm_file_info info = {0};
        result = mount->source.stat(name, &info, mount->source.user);
        found = result == RM_OK && info.is_folder;
    } else {
        result = rmi_mount_list(mount, "", false, stop_at_first_file, &found);
    }
    if (found)
        return RM_OK;
    if (result != RM_OK && result != RM_ERR_NOT_FOUND)
        return rmi_mount_fail(mount, result);
    return rm_fail(RM_ERR_NOT_FOUND, "cannot mount %s: it has no folder \"%s\", which rm_mount_desc.root names",
                   mount->label, mount->root);
}

static rm_result check_writable(const rmi_mount *mount)
{
    const rm_source_writer *writer = &mount->source.writer;
    if (!mount->writable || (writer->create && writer->write && writer->commit && writer->discard))
        return RM_OK;
    return rm_fail(RM_ERR_UNSUPPORTED, "cannot mount %s as writable: that takes a folder, or a source with a writer",
                   mount->label);
}

static rm_result set_names(rmi_mount *mount, const char *label, const rm_mount_desc *desc)
{
    char at[RM_MAX_NAME + 1], root[RM_MAX_NAME + 1];
    if (rmi_normalize_folder(desc->at, at) != RM_OK)
        return rmi_fail_within(rm_last_result(), "cannot mount at \"%.200s\": ", desc->at);
    if (rmi_normalize_folder(desc->root, root) != RM_OK)
        return rmi_fail_within(rm_last_result(), "cannot mount the root \"%.200s\": ", desc->root);
    mount->at_length = strlen(at);
    mount->root_length = strlen(root);
    mount->at = rmi_copy_string(mount->allocator, at);
    mount->root = rmi_copy_string(mount->allocator, root);
    mount->label = rmi_copy_string(mount->allocator, label ? label : "an unnamed source");
    mount->source.label = mount->label;
    return mount->at && mount->root && mount->label ? RM_OK : RM_ERR_NO_MEMORY;
}

static rmi_source_extras extras_with_defaults(const rmi_source_extras *given, const rm_source_desc *source)
{
    rmi_source_extras extras = given ? *given : (rmi_source_extras){0};
    if (!extras.find_unwatched)
        extras.find_unwatched = source->find;
    if (!extras.open_unwatched)
        extras.open_unwatched = source->open;
    if (!extras.list_names)
        extras.list_names = source->list;
    return extras;
}

rmi_mount *rmi_mount_create(const rm_allocator *allocator, const rm_source_desc *source,
                            const rmi_source_extras *extras, const rm_mount_desc *desc)
{
    rmi_mount *mount = NULL;
    if (source->find && source->open && source->read && source->list)
        mount = RMI_NEW(allocator, rmi_mount);
    else
        rm_fail(RM_ERR_ARGUMENT, "a source needs the functions find, open, read and list");
    if (!mount) {
        destroy_mount_source(source);
        return NULL;
    }
    rm_mount_desc settings = desc ? *desc : (rm_mount_desc){0};
    rmi_atomic_store_relaxed(&mount->references, 1);
    rmi_mutex_init(&mount->lock);
    mount->allocator = allocator;
    mount->source = *source;
    mount->extras = extras_with_defaults(extras, source);
    mount->trusted = settings.trusted;
    mount->writable = settings.writable;
    mount->priority = settings.priority;
    mount->poll_at = rmi_mount_polls(mount) ? 0 : RMI_NO_DEADLINE;
    if (set_names(mount, source->label, &settings) == RM_OK && check_writable(mount) == RM_OK &&
        check_root(mount) == RM_OK)
        return mount;
    rmi_mount_release(mount);
    return NULL;
}
