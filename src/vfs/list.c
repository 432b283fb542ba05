/* Listing the files of all mounts as one: each winner once, in order. */
#include "vfs/table.h"

#include "name/glob.h"

#include <string.h>

typedef struct collection {
    const rm_allocator *allocator;
    char glob[RM_MAX_NAME + 1];
    char folder[RM_MAX_NAME + 1]; /* that every match is under */
    const rmi_mount *mount;       /* the one being listed */
    rmi_names files;              /* each tag is a mount's bits */
    bool out_of_memory;
} collection;

static bool collect_file(const char *inner, uint64_t size, void *context)
{
    collection *into = context;
    char name[RM_MAX_NAME + 1];
    if (rmi_mount_outer_name(into->mount, inner, name) && rmi_glob_match(into->glob, name))
        into->out_of_memory |= !rmi_names_add(into->allocator, &into->files, name, size, into->mount->id.bits);
    return !into->out_of_memory;
}

static rm_result collect_mount(collection *into, const rmi_mount *mount)
{
    const char *folder = rmi_mount_inner_name(mount, into->folder);
    if (!folder && rmi_compare_folded_n(mount->at, into->folder, strlen(into->folder)) != 0)
        return RM_OK;
    into->mount = mount;
    rm_result result = mount->source.list(folder ? folder : "", collect_file, into, mount->source.user);
    if (into->out_of_memory)
        return rm_fail(RM_ERR_NO_MEMORY, "no memory to list %s", mount->label);
    return result == RM_OK ? RM_OK : rmi_mount_fail(mount, result);
}

rm_result rmi_vfs_list(rmi_vfs *vfs, const char *glob, bool (*visit)(const rm_entry *entry, void *user), void *user)
{
    if (!visit)
        return rm_fail(RM_ERR_ARGUMENT, "a listing needs a visit function");
    collection all = {.allocator = &vfs->allocator};
    rm_result result = rmi_glob_normalize(glob, all.glob);
    if (result != RM_OK)
        return result;
    memcpy(all.folder, all.glob, rmi_glob_prefix_length(all.glob));

    rmi_stack *stack = rmi_stack_acquire(vfs);
    for (size_t i = 0; i < stack->mounts.count && result == RM_OK; i++)
        result = collect_mount(&all, stack->mounts.items[i]);
    rmi_stack_release(vfs, stack);

    /* The sort is stable and the highest mount came first, so the winner leads each run of equal names. */
    if (result == RM_OK && !rmi_names_sort(all.allocator, &all.files, rmi_compare_folded))
        result = RM_ERR_NO_MEMORY;
    for (size_t i = 0; i < all.files.list.count && result == RM_OK; i++) {
        const rmi_named *file = &all.files.list.items[i];
        if (i > 0 && rmi_compare_folded(file[-1].name, file->name) == 0)
            continue;
        if (!visit(&(rm_entry){.name = file->name, .size = file->size, .mount = {file->tag}}, user))
            break;
    }
    rmi_names_free(all.allocator, &all.files);
    return result;
}
