/* Taking a name down the stack of mounts, to the first that has it. */
#include "vfs/miss.h"
#include "vfs/spellings.h"
#include "vfs/stream.h"

rmi_origin rmi_vfs_find(rmi_vfs *vfs, const char *name)
{
    rmi_origin origin = {0};
    rmi_stack *stack = rmi_stack_acquire(vfs);
    for (size_t i = 0; i < stack->mounts.count && !origin.mount.bits; i++) {
        rm_file_info info;
        if (rmi_find_in_mount(stack->mounts.items[i], name, RMI_WATCHED, &info) != RM_ERR_NOT_FOUND)
            origin = rmi_origin_of(stack->mounts.items[i], &info);
    }
    rmi_stack_release(vfs, stack);
    return origin;
}

size_t rmi_vfs_mounts_of(rmi_vfs *vfs, const char *name, rm_mount *out, size_t capacity)
{
    rmi_stack *stack = rmi_stack_acquire(vfs);
    size_t count = 0;
    for (size_t i = 0; i < stack->mounts.count; i++) {
        rm_file_info info;
        if (rmi_find_in_mount(stack->mounts.items[i], name, RMI_UNWATCHED, &info) == RM_ERR_NOT_FOUND)
            continue;
        if (out && count < capacity)
            out[count] = stack->mounts.items[i]->id;
        count++;
    }
    if (count == 0)
        rmi_fail_missing(vfs, stack, name);
    rmi_stack_release(vfs, stack);
    return count;
}

static rm_result open_source_file(rmi_mount *mount, const rm_file_request *request, rmi_watching watching,
                                  rm_file_info *info, void **file)
{
    rmi_inner_names inner;
    rm_result result = rmi_spell(mount, request->name, &inner);
    if (result != RM_OK)
        return result;
    result = RM_ERR_NOT_FOUND;
    for (size_t i = 0; i < inner.count && result == RM_ERR_NOT_FOUND; i++) {
        rm_file_request asked = *request;
        asked.name = inner.names[i];
        *info = (rm_file_info){0};
        result = watching == RMI_WATCHED ? mount->source.open(&asked, info, file, mount->source.user)
                                         : mount->extras.open_unwatched(&asked, info, file, mount->source.user);
    }
    return result;
}

/* Takes over a file that the source has opened, and closes it if there is no memory for the stream. */
static rm_result wrap_file(rmi_vfs *vfs, rmi_mount *mount, const char *name, void *file, const rm_file_info *info,
                           rm_stream **stream)
{
    *stream = rmi_stream_create(vfs, mount, name);
    if (*stream) {
        (*stream)->file = file;
        (*stream)->info = *info;
        return RM_OK;
    }
    if (mount->source.close)
        mount->source.close(file, mount->source.user);
    return rm_fail(RM_ERR_NO_MEMORY, "no memory to open the file");
}

static rm_result open_in_mount(rmi_vfs *vfs, rmi_mount *mount, const rm_file_request *request, rm_stream **stream,
                               rmi_origin *origin)
{
    rm_file_info info = {0};
    void *file = NULL;
    rm_result result = open_source_file(mount, request, origin ? RMI_WATCHED : RMI_UNWATCHED, &info, &file);
    if (result == RM_ERR_NOT_FOUND)
        return result;
    if (origin)
        *origin = rmi_origin_of(mount, &info);
    if (result == RM_OK)
        return wrap_file(vfs, mount, request->name, file, &info, stream);
    if (result != RM_PENDING)
        return rmi_mount_fail(mount, result);
    if (!mount->source.poll)
        return rm_fail(RM_ERR_ARGUMENT, "%s answered RM_PENDING, but has no poll to report the arrival", mount->label);
    rmi_poll_by(vfs, mount, 0);
    return RM_PENDING;
}

rm_result rmi_vfs_open(rmi_vfs *vfs, const rm_file_request *request, rm_stream **stream, rmi_origin *origin)
{
    *stream = NULL;
    if (origin)
        *origin = (rmi_origin){0};
    rm_result result = RM_ERR_NOT_FOUND;
    rmi_stack *stack = rmi_stack_acquire(vfs);
    for (size_t i = 0; i < stack->mounts.count && result == RM_ERR_NOT_FOUND; i++)
        result = open_in_mount(vfs, stack->mounts.items[i], request, stream, origin);
    if (result == RM_ERR_NOT_FOUND)
        rmi_fail_missing(vfs, stack, request->name);
    rmi_stack_release(vfs, stack);
    return result;
}

void rmi_vfs_cancel(rmi_vfs *vfs, const char *name)
{
    rmi_stack *stack = rmi_stack_acquire(vfs);
    for (size_t i = 0; i < stack->mounts.count; i++) {
        rmi_mount *mount = stack->mounts.items[i];
        rmi_inner_names inner;
        if (!mount->source.cancel || rmi_spell(mount, name, &inner) != RM_OK)
            continue;
        for (size_t each = 0; each < inner.count; each++)
            mount->source.cancel(inner.names[each], mount->source.user);
    }
    rmi_stack_release(vfs, stack);
}
