/* Taking a name down the stack of mounts, to the first that has it. */
#include "vfs/table.h"

#include "name/nearest.h"

#define MOUNTS_IN_MESSAGE 8

static rmi_origin origin_of(const rmi_mount *mount, const rm_file_info *info)
{
    return (rmi_origin){mount->id, (uint32_t)(info->stamp ^ (info->stamp >> 32))};
}

/* A file that would fail to open counts: a broken file must not quietly give way to the one that it shadows. */
static bool mount_has(const rmi_mount *mount, const char *name, rm_file_info *info)
{
    const char *inner = rmi_mount_inner_name(mount, name);
    *info = (rm_file_info){0};
    return inner && mount->source.find(inner, info, mount->source.user) != RM_ERR_NOT_FOUND;
}

static rmi_origin find_in_stack(const rmi_stack *stack, const char *name)
{
    rm_file_info info;
    for (size_t i = 0; i < stack->mounts.count; i++) {
        if (mount_has(stack->mounts.items[i], name, &info))
            return origin_of(stack->mounts.items[i], &info);
    }
    return (rmi_origin){0};
}

/* Appends "a/, b.zip or c.zip". */
static void describe_mounts(const rmi_stack *stack, rmi_text *text)
{
    size_t count = stack->mounts.count;
    size_t shown = count > MOUNTS_IN_MESSAGE + 1 ? MOUNTS_IN_MESSAGE : count;
    for (size_t i = 0; i < shown; i++) {
        const rmi_mount *mount = stack->mounts.items[i];
        const char *separator = i + 1 == count ? " or " : ", ";
        rmi_text_printf(text, "%s%s", i == 0 ? "" : separator, mount->label);
        if (mount->at_length > 0)
            rmi_text_printf(text, " (at %s)", mount->at);
    }
    if (shown < count)
        rmi_text_printf(text, " or %zu more mounts", count - shown);
}

static void add_remark(const rmi_stack *stack, const char *name, rmi_text *text)
{
    for (size_t i = 0; i < stack->mounts.count; i++) {
        const rmi_mount *mount = stack->mounts.items[i];
        const char *inner = mount->source.explain_miss ? rmi_mount_inner_name(mount, name) : NULL;
        const char *remark = inner ? mount->source.explain_miss(inner, mount->source.user) : NULL;
        if (remark) {
            rmi_text_printf(text, "; %s: %s", mount->label, remark);
            return;
        }
    }
}

static rm_result fail_not_found(rmi_vfs *vfs, const rmi_stack *stack, const char *name)
{
    if (stack->mounts.count == 0)
        return rm_fail(RM_ERR_NOT_FOUND, "not found, since nothing is mounted; call rm_mount_dir first");

    rmi_nearest nearest;
    rmi_nearest_init(&nearest, name);
    for (size_t i = 0; i < stack->mounts.count; i++)
        rmi_hints_offer(&vfs->allocator, stack->mounts.items[i], name, &nearest);
    const char *hint = nearest.best;

    char message[2 * RM_MAX_NAME];
    rmi_text text = rmi_text_fixed(message, sizeof message);
    describe_mounts(stack, &text);
    add_remark(stack, name, &text);
    /* Hints are a little old, and the file may have gone since. */
    if (hint[0] && find_in_stack(stack, hint).mount.bits)
        return rm_fail(RM_ERR_NOT_FOUND, "not found in %s; did you mean \"%s\"?", message, hint);
    return rm_fail(RM_ERR_NOT_FOUND, "not found in %s", message);
}

rmi_origin rmi_vfs_find(rmi_vfs *vfs, const char *name)
{
    rmi_stack *stack = rmi_stack_acquire(vfs);
    rmi_origin origin = find_in_stack(stack, name);
    rmi_stack_release(vfs, stack);
    return origin;
}

size_t rmi_vfs_mounts_of(rmi_vfs *vfs, const char *name, rm_mount *out, size_t capacity)
{
    rmi_stack *stack = rmi_stack_acquire(vfs);
    size_t count = 0;
    for (size_t i = 0; i < stack->mounts.count; i++) {
        rm_file_info info;
        if (!mount_has(stack->mounts.items[i], name, &info))
            continue;
        if (out && count < capacity)
            out[count] = stack->mounts.items[i]->id;
        count++;
    }
    if (count == 0)
        fail_not_found(vfs, stack, name);
    rmi_stack_release(vfs, stack);
    return count;
}

static rm_result open_in_mount(rmi_vfs *vfs, rmi_mount *mount, const rm_file_request *request, rm_stream **stream,
                               rmi_origin *origin)
{
    rm_file_request inner = *request;
    inner.name = rmi_mount_inner_name(mount, request->name);
    if (!inner.name)
        return RM_ERR_NOT_FOUND;

    rm_file_info info = {0};
    void *file = NULL;
    rm_result result = mount->source.open(&inner, &info, &file, mount->source.user);
    if (result == RM_ERR_NOT_FOUND)
        return result;
    *origin = origin_of(mount, &info);
    if (result == RM_OK) {
        *stream = rmi_stream_create(vfs, mount, request->name, file, &info);
        return *stream ? RM_OK : RM_ERR_NO_MEMORY;
    }
    if (result != RM_PENDING)
        return rmi_mount_fail(mount, result);
    if (!mount->source.poll)
        return rm_fail(RM_ERR_ARGUMENT, "%s answered RM_PENDING, but has no poll to report the arrival", mount->label);
    rmi_mount_wake(vfs, mount);
    return RM_PENDING;
}

rm_result rmi_vfs_open(rmi_vfs *vfs, const rm_file_request *request, rm_stream **stream, rmi_origin *origin)
{
    rmi_origin winner = {0};
    rm_result result = RM_ERR_NOT_FOUND;
    *stream = NULL;
    rmi_stack *stack = rmi_stack_acquire(vfs);
    for (size_t i = 0; i < stack->mounts.count && result == RM_ERR_NOT_FOUND; i++)
        result = open_in_mount(vfs, stack->mounts.items[i], request, stream, &winner);
    if (result == RM_ERR_NOT_FOUND)
        fail_not_found(vfs, stack, request->name);
    rmi_stack_release(vfs, stack);
    if (origin)
        *origin = winner;
    return result;
}

void rmi_vfs_cancel(rmi_vfs *vfs, const char *name)
{
    rmi_stack *stack = rmi_stack_acquire(vfs);
    for (size_t i = 0; i < stack->mounts.count; i++) {
        const rmi_mount *mount = stack->mounts.items[i];
        const char *inner = rmi_mount_inner_name(mount, name);
        if (inner && mount->source.cancel)
            mount->source.cancel(inner, mount->source.user);
    }
    rmi_stack_release(vfs, stack);
}
