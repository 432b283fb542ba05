/* Listing files: those of all mounts as one sorted list, or those of one mount. */
#include "base/compose.h"
#include "name/glob.h"
#include "vfs/table.h"

#include <string.h>

/* ---- All mounts ---- */

typedef struct collection {
    const rm_allocator *allocator;
    const char *glob;       /* composed */
    const rmi_mount *mount; /* the one being listed */
    rmi_names files;        /* each tag is a mount's bits */
    bool out_of_memory;
} collection;

static bool collect_file(const char *name, uint64_t size, void *context)
{
    collection *into = context;
    char buffer[RM_MAX_NAME + 1];
    if (rmi_glob_match(into->glob, rmi_composed(name, buffer)))
        into->out_of_memory |= !rmi_names_add(into->allocator, &into->files, name, size, into->mount->id.bits);
    return !into->out_of_memory;
}

static rm_result collect_mounts(collection *into, const rmi_stack *stack)
{
    char folder[RM_MAX_NAME + 1] = ""; /* that every match is under */
    memcpy(folder, into->glob, rmi_glob_prefix_length(into->glob));
    for (size_t i = 0; i < stack->mounts.count; i++) {
        into->mount = stack->mounts.items[i];
        rm_result result = rmi_mount_list(into->mount, folder, true, collect_file, into);
        if (into->out_of_memory)
            return rm_fail(RM_ERR_NO_MEMORY, "out of memory while listing %s", into->mount->label);
        if (result != RM_OK)
            return rmi_mount_fail(into->mount, result);
    }
    return RM_OK;
}

/* Leaves only the winner of each name, sorted by the spelling that the caller will see. */
static bool keep_winners(const rm_allocator *allocator, rmi_names *files)
{
    /* The sort is stable and the highest mount came first, so the winner leads each run of equal names. */
    if (!rmi_names_sort(allocator, files, rmi_compare_folded))
        return false;
    const char *previous = "";
    bool any_decomposed = false;
    size_t kept = 0;
    for (size_t i = 0; i < files->list.count; i++) {
        rmi_named file = files->list.items[i];
        if (rmi_compare_folded(previous, file.name) == 0)
            continue;
        previous = file.name;
        any_decomposed |= file.name != file.spelling;
        file.name = file.spelling;
        files->list.items[kept++] = file;
    }
    files->list.count = kept;
    return !any_decomposed || rmi_names_sort(allocator, files, rmi_compare_folded);
}

rm_result rmi_vfs_list(rmi_vfs *vfs, const char *glob, bool (*visit)(const rm_entry *entry, void *user), void *user)
{
    if (!visit)
        return rm_fail(RM_ERR_ARGUMENT, "a listing needs a visit function");
    char normal[RM_MAX_NAME + 1], composed[RM_MAX_NAME + 1];
    rm_result result = rmi_glob_normalize(glob, normal);
    if (result != RM_OK)
        return result;

    collection all = {.allocator = &vfs->allocator, .glob = rmi_composed(normal, composed)};
    rmi_stack *stack = rmi_stack_acquire(vfs);
    result = collect_mounts(&all, stack);
    rmi_stack_release(vfs, stack);
    if (result == RM_OK && !keep_winners(all.allocator, &all.files))
        result = RM_ERR_NO_MEMORY;
    for (size_t i = 0; i < all.files.list.count && result == RM_OK; i++) {
        const rmi_named *file = &all.files.list.items[i];
        if (!visit(&(rm_entry){.name = file->spelling, .size = file->size, .mount = {file->tag}}, user))
            break;
    }
    rmi_names_free(all.allocator, &all.files);
    return result;
}

/* ---- One mount ---- */

typedef struct relay {
    bool (*visit)(const char *name, void *user);
    void *user;
    bool any, stopped;
} relay;

static bool relay_name(const char *name, uint64_t size, void *context)
{
    (void)size;
    relay *to = context;
    char buffer[RM_MAX_NAME + 1];
    to->any = true;
    to->stopped = to->stopped || !to->visit(rmi_composed(name, buffer), to->user);
    return !to->stopped;
}

static bool list_in_full(const rmi_mount *mount, relay *to)
{
    /* A source that fetches may have files that it doesn't list. */
    if (mount->source.fallback || mount->source.cancel)
        return false;
    if (rmi_mount_list(mount, "", false, relay_name, to) != RM_OK || to->stopped)
        return false;
    /* An empty listing is believed only from a built-in source, which `composes` tells: a host's list may be a stub. */
    return to->any || mount->extras.composes;
}

bool rmi_vfs_list_mount(rmi_vfs *vfs, rm_mount mount, bool (*visit)(const char *name, void *user), void *user)
{
    rmi_stack *stack = rmi_stack_acquire(vfs);
    const rmi_mount *found = rmi_stack_find(stack, mount);
    bool complete = !found || list_in_full(found, &(relay){.visit = visit, .user = user});
    rmi_stack_release(vfs, stack);
    return complete;
}
