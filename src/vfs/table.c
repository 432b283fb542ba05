/* The mount table: which mounts there are, and in what order. */
#include "vfs/table.h"

#include "base/assert.h"

#define MOUNTS_IN_MESSAGE 8

/* ---- Stacks ---- */

/* Writes "not found in a/, b.zip or c.zip". */
static void prepare_not_found(rmi_stack *stack)
{
    rmi_text text = rmi_text_fixed(stack->not_found, sizeof stack->not_found);
    size_t count = stack->mounts.count;
    size_t shown = count > MOUNTS_IN_MESSAGE + 1 ? MOUNTS_IN_MESSAGE : count;
    rmi_text_printf(&text, count ? "not found in " : "not found, since nothing is mounted; call rm_mount_dir first");
    for (size_t i = 0; i < shown; i++) {
        const rmi_mount *mount = stack->mounts.items[i];
        const char *separator = i + 1 == count ? " or " : ", ";
        rmi_text_printf(&text, "%s%s", i == 0 ? "" : separator, mount->label);
        if (mount->root_length > 0)
            rmi_text_printf(&text, " (root %s)", mount->root);
        if (mount->at_length > 0)
            rmi_text_printf(&text, " (at %s)", mount->at);
    }
    if (shown < count)
        rmi_text_printf(&text, " or %zu more mounts", count - shown);
}

rmi_stack *rmi_stack_create(const rm_allocator *allocator)
{
    rmi_stack *stack = RMI_NEW(allocator, rmi_stack);
    if (stack) {
        rmi_atomic_store_relaxed(&stack->references, 1);
        prepare_not_found(stack);
    }
    return stack;
}

rmi_stack *rmi_stack_acquire(rmi_vfs *vfs)
{
    rmi_lock(&vfs->lock);
    rmi_stack *stack = vfs->stack;
    rmi_atomic_fetch_add(&stack->references, 1);
    rmi_unlock(&vfs->lock);
    return stack;
}

size_t rmi_vfs_mount_count(rmi_vfs *vfs)
{
    rmi_lock(&vfs->lock);
    size_t count = vfs->stack->mounts.count;
    rmi_unlock(&vfs->lock);
    return count;
}

void rmi_stack_release(rmi_vfs *vfs, rmi_stack *stack)
{
    if (!stack || rmi_atomic_fetch_sub(&stack->references, 1) != 1)
        return;
    for (size_t i = 0; i < stack->mounts.count; i++)
        rmi_mount_release(stack->mounts.items[i]);
    RMI_ARRAY_FREE(&vfs->allocator, &stack->mounts);
    RMI_DELETE(&vfs->allocator, stack);
}

rmi_mount *rmi_stack_find(const rmi_stack *stack, rm_mount id)
{
    for (size_t i = 0; i < stack->mounts.count; i++) {
        if (stack->mounts.items[i]->id.bits == id.bits)
            return stack->mounts.items[i];
    }
    rm_fail(RM_ERR_STALE, "the mount is null, or has been unmounted");
    return NULL;
}

/* ---- Changing the table's stack. All of these need the table's lock. ---- */

/* Makes the stack safe to change, with room for more mounts. If it is shared, it is copied, and the caller releases
 * *replaced after unlocking. */
static bool unshare_stack(rmi_vfs *vfs, size_t room, rmi_stack **replaced)
{
    rmi_stack *old = vfs->stack;
    if (rmi_atomic_load_acquire(&old->references) == 1)
        return RMI_RESERVE(&vfs->allocator, &old->mounts, old->mounts.count + room);
    rmi_stack *copy = rmi_stack_create(&vfs->allocator);
    if (!copy || !RMI_RESERVE(&vfs->allocator, &copy->mounts, old->mounts.count + room)) {
        RMI_DELETE(&vfs->allocator, copy);
        return false;
    }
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

static void insert_by_rank(rmi_stack *stack, rmi_mount *mount)
{
    RMI_ASSERT(rmi_atomic_load_relaxed(&stack->references) == 1 && stack->mounts.count < stack->mounts.capacity);
    size_t index = stack->mounts.count++;
    for (; index > 0 && outranks(mount, stack->mounts.items[index - 1]); index--)
        stack->mounts.items[index] = stack->mounts.items[index - 1];
    stack->mounts.items[index] = mount;
    prepare_not_found(stack);
}

/* Takes a mount out of the stack. The caller gets the stack's reference to it. */
static rmi_mount *take_out(rmi_vfs *vfs, rm_mount id, rmi_stack **replaced)
{
    rmi_mount *mount = rmi_stack_find(vfs->stack, id);
    if (!mount || !unshare_stack(vfs, 0, replaced))
        return NULL;
    rmi_stack *stack = vfs->stack;
    size_t kept = 0;
    for (size_t i = 0; i < stack->mounts.count; i++) {
        if (stack->mounts.items[i] != mount)
            stack->mounts.items[kept++] = stack->mounts.items[i];
    }
    stack->mounts.count = kept;
    prepare_not_found(stack);
    return mount;
}

/* Gives a mount its id and its place, or returns the null mount. */
static rm_mount put_in(rmi_vfs *vfs, rmi_mount *mount, rmi_stack **replaced)
{
    if (vfs->last_id == UINT32_MAX) {
        rm_fail(RM_ERR_LIMIT, "this manager has used up its mount handles");
        return (rm_mount){0};
    }
    if (!unshare_stack(vfs, 1, replaced))
        return (rm_mount){0};
    mount->id.bits = ++vfs->last_id;
    insert_by_rank(vfs->stack, mount);
    if (rmi_mount_polls(mount))
        rmi_atomic_store_release(&vfs->next_poll, 0);
    return mount->id;
}

/* ---- The calls on mounts ---- */

rm_mount rmi_vfs_mount(rmi_vfs *vfs, const rm_source_desc *source, const rmi_source_extras *extras,
                       const rm_mount_desc *desc)
{
    rmi_mount *mount = rmi_mount_create(&vfs->allocator, source, extras, desc);
    if (!mount)
        return (rm_mount){0};
    rmi_stack *replaced = NULL;
    rmi_lock(&vfs->lock);
    rm_mount id = put_in(vfs, mount, &replaced);
    rmi_unlock(&vfs->lock);
    rmi_stack_release(vfs, replaced);
    if (!id.bits)
        rmi_mount_release(mount);
    return id;
}

rm_mount rmi_vfs_mount_source(rmi_vfs *vfs, const rm_source_desc *source, const rm_mount_desc *desc)
{
    if (source)
        return rmi_vfs_mount(vfs, source, NULL, desc);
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
    rmi_mount_release(taken);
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

void rmi_poll_by(rmi_vfs *vfs, rmi_mount *mount, uint64_t at_us)
{
    rmi_lock(&vfs->lock);
    if (at_us < mount->poll_at)
        mount->poll_at = at_us;
    if (at_us < rmi_atomic_load_relaxed(&vfs->next_poll))
        rmi_atomic_store_release(&vfs->next_poll, at_us);
    rmi_unlock(&vfs->lock);
}

rm_result rmi_vfs_wake(rmi_vfs *vfs, rm_mount mount)
{
    rmi_stack *stack = rmi_stack_acquire(vfs);
    rmi_mount *found = rmi_stack_find(stack, mount);
    rm_result result = found ? RM_OK : RM_ERR_STALE;
    if (found && rmi_mount_polls(found))
        rmi_poll_by(vfs, found, 0);
    rmi_stack_release(vfs, stack);
    return result;
}

size_t rmi_vfs_label(rmi_vfs *vfs, rm_mount mount, char *text, size_t capacity)
{
    rmi_text label = rmi_text_fixed(text, text ? capacity : 0);
    rmi_lock(&vfs->lock);
    const rmi_mount *found = rmi_stack_find(vfs->stack, mount);
    if (found)
        rmi_text_printf(&label, "%s", found->label);
    rmi_unlock(&vfs->lock);
    return label.length;
}
