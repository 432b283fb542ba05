/* The mount table: which mounts there are, in what order, and how long each lives. */
#include "vfs/table.h"

#include "base/error.h"

#include <stdio.h>
#include <string.h>

/* ---- Mounts ---- */

/* The host's destroy may make calls that fail, while our caller is about to return a failure of its own. */
static void destroy_source(const rm_source_desc *source)
{
    if (!source->destroy)
        return;
    rmi_kept_error error;
    rmi_keep_error(&error);
    source->destroy(source->user);
    rmi_restore_error(&error);
}

void rmi_mount_release(rmi_vfs *vfs, rmi_mount *mount)
{
    if (rmi_atomic_fetch_sub(&mount->references, 1) != 1)
        return;
    destroy_source(&mount->source);
    rmi_hints_destroy(&vfs->allocator, &mount->hints);
    rmi_free_string(&vfs->allocator, mount->label);
    rmi_free_string(&vfs->allocator, mount->at);
    RMI_DELETE(&vfs->allocator, mount);
}

static rm_result check_source(const rm_source_desc *source)
{
    if (!source->find || !source->open || !source->read || !source->list)
        return rm_fail(RM_ERR_ARGUMENT, "a source needs find, open, read and list");
    return RM_OK;
}

/* Writes "" or a canonical folder that ends in '/'. */
static rm_result normalize_mount_point(const char *at, char out[RM_MAX_NAME + 1])
{
    /* The root has no name of its own, so normalise that of a file in the folder. */
    char file[RM_MAX_NAME + 1];
    rmi_text text = rmi_text_fixed(file, sizeof file);
    rmi_text_printf(&text, "%s/x", at ? at : "");
    if (text.cut)
        return rm_fail(RM_ERR_LIMIT, "a mount point must leave room for a name within %d bytes", RM_MAX_NAME);
    rm_result result = rm_normalize_name(file, out);
    if (result != RM_OK)
        return rm_fail(result, "cannot mount at \"%s\": %s", at, rm_last_message());
    out[strlen(out) - 1] = '\0';
    return RM_OK;
}

/* Owns the source, whatever happens. */
static rmi_mount *create_mount(rmi_vfs *vfs, const rm_source_desc *source, const rm_mount_desc *desc)
{
    char at[RM_MAX_NAME + 1];
    bool valid = check_source(source) == RM_OK && normalize_mount_point(desc ? desc->at : NULL, at) == RM_OK;
    rmi_mount *mount = valid ? RMI_NEW(&vfs->allocator, rmi_mount) : NULL;
    if (!mount) {
        destroy_source(source);
        return NULL;
    }
    rmi_atomic_store_relaxed(&mount->references, 1);
    rmi_hints_init(&mount->hints);
    mount->source = *source;
    mount->priority = desc ? desc->priority : 0;
    mount->poll_at = source->poll ? 0 : RMI_NO_DEADLINE;
    mount->at_length = strlen(at);
    mount->at = rmi_copy_string(&vfs->allocator, at);
    mount->label = rmi_copy_string(&vfs->allocator, source->label ? source->label : "an unnamed source");
    mount->source.label = mount->label;
    if (mount->at && mount->label)
        return mount;
    rmi_mount_release(vfs, mount);
    return NULL;
}

const char *rmi_mount_inner_name(const rmi_mount *mount, const char *name)
{
    return rmi_compare_folded_n(name, mount->at, mount->at_length) == 0 ? name + mount->at_length : NULL;
}

bool rmi_mount_outer_name(const rmi_mount *mount, const char *inner, char out[RM_MAX_NAME + 1])
{
    size_t length = strlen(inner);
    if (length > RM_MAX_NAME - mount->at_length)
        return false;
    memcpy(out, mount->at, mount->at_length);
    memcpy(out + mount->at_length, inner, length + 1);
    char canonical[RM_MAX_NAME + 1];
    return rm_normalize_name(out, canonical) == RM_OK && strcmp(out, canonical) == 0;
}

rm_result rmi_mount_fail(const rmi_mount *mount, rm_result result)
{
    if (rm_last_result() != result)
        return rm_fail(result, "%s failed with %s", mount->label, rm_result_name(result));
    if (strstr(rm_last_message(), mount->label))
        return result;
    return rm_fail(result, "%s (in %s)", rm_last_message(), mount->label);
}

/* ---- Stacks ---- */

rmi_stack *rmi_stack_acquire(rmi_vfs *vfs)
{
    rmi_lock(&vfs->lock);
    rmi_stack *stack = vfs->stack;
    rmi_atomic_fetch_add(&stack->references, 1);
    rmi_unlock(&vfs->lock);
    return stack;
}

void rmi_stack_release(rmi_vfs *vfs, rmi_stack *stack)
{
    if (!stack || rmi_atomic_fetch_sub(&stack->references, 1) != 1)
        return;
    for (size_t i = 0; i < stack->mounts.count; i++)
        rmi_mount_release(vfs, stack->mounts.items[i]);
    RMI_ARRAY_FREE(&vfs->allocator, &stack->mounts);
    RMI_DELETE(&vfs->allocator, stack);
}

/* Under the lock: makes the table's stack safe to change, by copying it if it is shared. The caller releases *replaced
 * after unlocking. */
static bool unshare_stack(rmi_vfs *vfs, rmi_stack **replaced)
{
    rmi_stack *old = vfs->stack;
    if (rmi_atomic_load_acquire(&old->references) == 1)
        return true;
    rmi_stack *copy = RMI_NEW(&vfs->allocator, rmi_stack);
    if (!copy || !RMI_RESERVE(&vfs->allocator, &copy->mounts, old->mounts.count)) {
        RMI_DELETE(&vfs->allocator, copy);
        return false;
    }
    rmi_atomic_store_relaxed(&copy->references, 1);
    for (size_t i = 0; i < old->mounts.count; i++) {
        rmi_atomic_fetch_add(&old->mounts.items[i]->references, 1);
        copy->mounts.items[copy->mounts.count++] = old->mounts.items[i];
    }
    vfs->stack = copy;
    *replaced = old;
    return true;
}

static bool outranks(const rmi_mount *a, const rmi_mount *b)
{
    if (a->source.fallback != b->source.fallback)
        return b->source.fallback;
    return a->priority != b->priority ? a->priority > b->priority : a->id.bits > b->id.bits;
}

/* The stack has room for it. */
static void insert_by_rank(rmi_stack *stack, rmi_mount *mount)
{
    size_t index = stack->mounts.count++;
    for (; index > 0 && outranks(mount, stack->mounts.items[index - 1]); index--)
        stack->mounts.items[index] = stack->mounts.items[index - 1];
    stack->mounts.items[index] = mount;
}

/* The stack's count if the mount is not in it. */
static size_t index_of(const rmi_stack *stack, rm_mount id)
{
    size_t index = 0;
    while (index < stack->mounts.count && stack->mounts.items[index]->id.bits != id.bits)
        index++;
    return index;
}

/* Under the lock: takes a mount out of the table, with the table's reference. *replaced is as for unshare_stack. */
static rmi_mount *take_out(rmi_vfs *vfs, rm_mount id, rmi_stack **replaced)
{
    size_t index = index_of(vfs->stack, id);
    if (index == vfs->stack->mounts.count) {
        rm_fail(RM_ERR_STALE, "the mount is null, or has been unmounted");
        return NULL;
    }
    if (!unshare_stack(vfs, replaced))
        return NULL;
    rmi_stack *stack = vfs->stack;
    rmi_mount *mount = stack->mounts.items[index];
    for (stack->mounts.count--; index < stack->mounts.count; index++)
        stack->mounts.items[index] = stack->mounts.items[index + 1];
    return mount;
}

/* Under the lock: gives a mount its id and its place, or returns the null mount. */
static rm_mount put_in(rmi_vfs *vfs, rmi_mount *mount, rmi_stack **replaced)
{
    if (vfs->last_id == UINT32_MAX) {
        rm_fail(RM_ERR_LIMIT, "this manager has used up its mount handles");
        return (rm_mount){0};
    }
    if (!unshare_stack(vfs, replaced) ||
        !RMI_RESERVE(&vfs->allocator, &vfs->stack->mounts, vfs->stack->mounts.count + 1))
        return (rm_mount){0};
    mount->id.bits = ++vfs->last_id;
    insert_by_rank(vfs->stack, mount);
    if (mount->source.poll)
        rmi_atomic_store_release(&vfs->next_poll, 0);
    return mount->id;
}

/* ---- The table ---- */

rmi_vfs *rmi_vfs_create(const rm_allocator *allocator, const rmi_log *log)
{
    rmi_vfs *vfs = RMI_NEW(allocator, rmi_vfs);
    rmi_stack *stack = vfs ? RMI_NEW(allocator, rmi_stack) : NULL;
    if (!stack) {
        RMI_DELETE(allocator, vfs);
        return NULL;
    }
    rmi_atomic_store_relaxed(&stack->references, 1);
    vfs->allocator = *allocator;
    vfs->log = *log;
    vfs->stack = stack;
    rmi_mutex_init(&vfs->lock);
    rmi_atomic_store_relaxed(&vfs->next_poll, RMI_NO_DEADLINE);
    return vfs;
}

void rmi_vfs_destroy(rmi_vfs *vfs)
{
    if (!vfs)
        return;
    rmi_streams_close_all(vfs);
    rmi_stack_release(vfs, vfs->stack);
    rmi_mutex_destroy(&vfs->lock);
    rm_allocator allocator = vfs->allocator;
    RMI_DELETE(&allocator, vfs);
}

rm_mount rmi_vfs_mount(rmi_vfs *vfs, const rm_source_desc *source, rmi_list_files *list_names,
                       const rm_mount_desc *desc)
{
    rmi_mount *mount = create_mount(vfs, source, desc);
    if (!mount)
        return (rm_mount){0};
    mount->list_names = list_names;
    mount->trusted = desc && desc->trusted;

    rmi_stack *replaced = NULL;
    rmi_lock(&vfs->lock);
    rm_mount id = put_in(vfs, mount, &replaced);
    rmi_unlock(&vfs->lock);
    rmi_stack_release(vfs, replaced);
    if (!id.bits)
        rmi_mount_release(vfs, mount);
    return id;
}

rm_mount rmi_vfs_mount_source(rmi_vfs *vfs, const rm_source_desc *source, const rm_mount_desc *desc)
{
    if (source)
        return rmi_vfs_mount(vfs, source, source->list, desc);
    rm_fail(RM_ERR_ARGUMENT, "the source to mount is NULL");
    return (rm_mount){0};
}

rm_result rmi_vfs_unmount(rmi_vfs *vfs, rm_mount mount)
{
    rmi_stack *replaced = NULL;
    rmi_lock(&vfs->lock);
    rmi_mount *taken = take_out(vfs, mount, &replaced);
    rmi_unlock(&vfs->lock);
    if (!taken)
        return rm_last_result();
    rmi_stack_release(vfs, replaced);
    rmi_mount_release(vfs, taken);
    return RM_OK;
}

rm_result rmi_vfs_set_priority(rmi_vfs *vfs, rm_mount mount, int priority)
{
    rmi_stack *replaced = NULL;
    rmi_lock(&vfs->lock);
    rmi_mount *taken = take_out(vfs, mount, &replaced);
    if (taken) {
        taken->priority = priority;
        insert_by_rank(vfs->stack, taken);
    }
    rmi_unlock(&vfs->lock);
    rmi_stack_release(vfs, replaced);
    return taken ? RM_OK : rm_last_result();
}

rm_result rmi_vfs_wake(rmi_vfs *vfs, rm_mount mount)
{
    rmi_stack *stack = rmi_stack_acquire(vfs);
    size_t index = index_of(stack, mount);
    bool mounted = index < stack->mounts.count;
    if (mounted && stack->mounts.items[index]->source.poll)
        rmi_mount_wake(vfs, stack->mounts.items[index]);
    rmi_stack_release(vfs, stack);
    return mounted ? RM_OK : rm_fail(RM_ERR_STALE, "the mount is null, or has been unmounted");
}

size_t rmi_vfs_label(rmi_vfs *vfs, rm_mount mount, char *text, size_t capacity)
{
    rmi_text label = rmi_text_fixed(text, text ? capacity : 0);
    rmi_lock(&vfs->lock);
    size_t index = index_of(vfs->stack, mount);
    if (index < vfs->stack->mounts.count)
        rmi_text_printf(&label, "%s", vfs->stack->mounts.items[index]->label);
    else
        rm_fail(RM_ERR_STALE, "the mount is null, or has been unmounted");
    rmi_unlock(&vfs->lock);
    return label.length;
}
