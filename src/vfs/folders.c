/* Folders as all mounts together have them: rm_stat and rm_list_folder.
 *
 * A source needs to know nothing of folders. If it lacks `stat` and `list_folder`, they are made out from its files. */
#include "base/compose.h"
#include "vfs/miss.h"
#include "vfs/spellings.h"

#include <string.h>

/* Whether the source's own calls can be used for a name. They cannot if it may have spelt that name in several ways. */
static bool is_spelt_one_way(rmi_mount *mount, const char *inner)
{
    return mount->extras.composes || rmi_is_ascii(inner) || !rmi_has_decomposed_names(mount);
}

/* ---- Stat ---- */

typedef struct folder_probe {
    const char *folder;
    bool found;
} folder_probe;

static bool stop_inside_folder(const char *name, uint64_t size, void *context)
{
    (void)size;
    folder_probe *p = context;
    char buffer[RM_MAX_NAME + 1];
    p->found = p->found || rmi_starts_with(rmi_composed(name, buffer), p->folder);
    return !p->found;
}

static rm_result stat_by_files(rmi_mount *mount, const char *name, rm_file_info *info)
{
    rm_result result = rmi_find_in_mount(mount, name, RMI_UNWATCHED, info);
    size_t length = strlen(name);
    if (result != RM_ERR_NOT_FOUND || length == RM_MAX_NAME)
        return result;
    char folder[RM_MAX_NAME + 1];
    memcpy(folder, name, length);
    memcpy(folder + length, "/", 2);
    folder_probe p = {.folder = folder};
    result = rmi_mount_list(mount, folder, false, stop_inside_folder, &p);
    *info = (rm_file_info){.is_folder = true};
    return p.found ? RM_OK : result == RM_OK ? RM_ERR_NOT_FOUND : result;
}

static rm_result stat_in_mount(rmi_mount *mount, const char *name, rm_file_info *info)
{
    *info = (rm_file_info){0};
    if (rmi_is_at_or_above(mount, name)) {
        info->is_folder = true;
        return RM_OK;
    }
    char buffer[RM_MAX_NAME + 1];
    const char *inner = rmi_mount_inner_name(mount, name, buffer);
    if (!inner)
        return RM_ERR_NOT_FOUND;
    if (mount->source.stat && is_spelt_one_way(mount, inner))
        return mount->source.stat(inner, info, mount->source.user);
    return stat_by_files(mount, name, info);
}

rm_result rmi_vfs_stat(rmi_vfs *vfs, const char *name, rm_file_stat *out)
{
    *out = (rm_file_stat){0};
    rm_result result = RM_ERR_NOT_FOUND;
    rmi_stack *stack = rmi_stack_acquire(vfs);
    for (size_t i = 0; i < stack->mounts.count && result == RM_ERR_NOT_FOUND; i++) {
        rmi_mount *mount = stack->mounts.items[i];
        rm_file_info info;
        result = stat_in_mount(mount, name, &info);
        if (result == RM_OK)
            *out = rmi_mount_describe(mount, &info);
        else if (result != RM_ERR_NOT_FOUND)
            rmi_mount_fail(mount, result);
    }
    if (result == RM_ERR_NOT_FOUND && !name[0]) { /* the root is there even with nothing mounted */
        out->is_folder = true;
        result = RM_OK;
    }
    if (result == RM_ERR_NOT_FOUND)
        rmi_fail_missing(vfs, stack, name);
    rmi_stack_release(vfs, stack);
    return result;
}

/* ---- Listing ---- */

typedef struct folder_collection {
    const rm_allocator *allocator;
    char name[RM_MAX_NAME + 1]; /* the folder, followed by the child that was added last */
    size_t folder_length;
    rmi_mount *mount;   /* the one being listed */
    rmi_names children; /* each tag is an index into stats */
    RMI_ARRAY(rm_file_stat) stats;
    bool exists, out_of_memory;
} folder_collection;

/* Leaves out a child that no name could reach. */
static bool add_child(folder_collection *into, const char *child, size_t length, const rm_file_info *info)
{
    into->exists = true;
    if (length > RM_MAX_NAME - into->folder_length || memchr(child, '/', length))
        return true;
    char *copy = memcpy(into->name + into->folder_length, child, length), canonical[RM_MAX_NAME + 1];
    copy[length] = '\0';
    if (rm_normalize_name(into->name, canonical) != RM_OK || strcmp(into->name, canonical) != 0)
        return true;
    into->out_of_memory |= !rmi_names_add(into->allocator, &into->children, copy, 0, (uint32_t)into->stats.count) ||
                           !RMI_PUSH(into->allocator, &into->stats, rmi_mount_describe(into->mount, info));
    return !into->out_of_memory;
}

static bool take_child(const char *child, const rm_file_info *info, void *context)
{
    return add_child(context, child, strlen(child), info);
}

/* For a source with no list_folder: takes the part of a file's name that is right under the folder. */
static bool take_file(const char *name, uint64_t size, void *context)
{
    folder_collection *into = context;
    char buffer[RM_MAX_NAME + 1];
    const char *composed = rmi_composed(name, buffer), *child = name;
    if (rmi_compare_folded_n(composed, into->name, into->folder_length) != 0)
        return true;
    for (size_t i = 0; i < into->folder_length; i++) {
        if (into->name[i] == '/')
            child = strchr(child, '/') + 1;
    }
    size_t length = strcspn(child, "/");
    const char *last = into->name + into->folder_length;
    bool is_folder = child[length] == '/';
    if (is_folder && strncmp(last, child, length) == 0 && last[length] == '\0')
        return true; /* another file of the subfolder that was just added */
    return add_child(into, child, length, &(rm_file_info){.size = is_folder ? 0 : size, .is_folder = is_folder});
}

/* Such a source's listing tells only sizes. It is asked for the rest afterwards, since it may hold a lock meanwhile. */
static void complete_stats(folder_collection *into, size_t first)
{
    for (size_t i = first; i < into->stats.count; i++) {
        const char *child = into->children.list.items[i].name;
        rm_file_info info;
        if (into->stats.items[i].is_folder || strlen(child) > RM_MAX_NAME - into->folder_length)
            continue;
        memcpy(into->name + into->folder_length, child, strlen(child) + 1);
        if (rmi_find_in_mount(into->mount, into->name, RMI_UNWATCHED, &info) == RM_OK)
            into->stats.items[i] = rmi_mount_describe(into->mount, &info);
    }
}

static rm_result collect_mount(folder_collection *into, const char *folder)
{
    rmi_mount *mount = into->mount;
    into->name[into->folder_length] = '\0';
    if (mount->at_length > into->folder_length && rmi_starts_with(mount->at, folder)) {
        const char *next = mount->at + into->folder_length;
        add_child(into, next, strcspn(next, "/"), &(rm_file_info){.is_folder = true});
        return RM_OK;
    }
    char buffer[RM_MAX_NAME + 1];
    const char *inner = rmi_mount_inner_name(mount, folder, buffer);
    if (!inner)
        return RM_OK;
    into->exists |= mount->at_length == into->folder_length;
    if (mount->source.list_folder && is_spelt_one_way(mount, inner)) {
        rm_result result = mount->source.list_folder(inner, take_child, into, mount->source.user);
        into->exists |= result == RM_OK;
        return result == RM_ERR_NOT_FOUND ? RM_OK : result;
    }
    size_t first = into->stats.count;
    rm_result result = rmi_mount_list(mount, folder, true, take_file, into);
    if (result == RM_OK && !into->out_of_memory)
        complete_stats(into, first);
    return result;
}

static rm_result collect(rmi_vfs *vfs, folder_collection *into, const char *folder)
{
    rm_result result = RM_OK;
    rmi_stack *stack = rmi_stack_acquire(vfs);
    for (size_t i = 0; i < stack->mounts.count && result == RM_OK; i++) {
        into->mount = stack->mounts.items[i];
        result = collect_mount(into, folder);
        if (into->out_of_memory)
            result = rm_fail(RM_ERR_NO_MEMORY, "out of memory while listing %s", into->mount->label);
        else if (result != RM_OK)
            rmi_mount_fail(into->mount, result);
    }
    if (result == RM_OK && !into->exists && folder[0])
        result = rm_fail(RM_ERR_NOT_FOUND, "%s", stack->not_found);
    rmi_stack_release(vfs, stack);
    return result;
}

rm_result rmi_vfs_list_folder(rmi_vfs *vfs, const char *folder,
                              bool (*visit)(const char *child, const rm_file_stat *stat, void *user), void *user)
{
    folder_collection all = {.allocator = &vfs->allocator, .folder_length = strlen(folder)};
    memcpy(all.name, folder, all.folder_length);
    rm_result result = collect(vfs, &all, folder);
    /* The sort is stable and the highest mount came first, so the winner leads each run of equal names. */
    if (result == RM_OK && !rmi_names_sort(all.allocator, &all.children, rmi_compare_folded))
        result = RM_ERR_NO_MEMORY;
    for (size_t i = 0; i < all.children.list.count && result == RM_OK; i++) {
        const rmi_named *child = &all.children.list.items[i];
        if (i > 0 && rmi_compare_folded(child[-1].name, child->name) == 0)
            continue;
        if (!visit(child->spelling, &all.stats.items[child->tag], user))
            break;
    }
    rmi_names_free(all.allocator, &all.children);
    RMI_ARRAY_FREE(all.allocator, &all.stats);
    return result;
}
