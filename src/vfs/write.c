/* Changing files: choosing the writable mount for a name, and passing the call on to its source. */
#include "base/error.h"
#include "base/os/file.h"
#include "disk/portable.h"
#include "vfs/announce.h"
#include "vfs/spellings.h"
#include "vfs/stream.h"

#include <string.h>

static bool takes_writes(const rmi_mount *mount, const char *name)
{
    return mount->writable && rmi_starts_with(name, mount->at);
}

static rm_result fail_no_writable_mount(void)
{
    return rm_fail(RM_ERR_UNSUPPORTED, "no writable mount covers that name; set rm_mount_desc.writable on a folder");
}

/* The highest one; NULL, with the last error set, if there is none. */
static rmi_mount *mount_for(const rmi_stack *stack, const char *name)
{
    for (size_t i = 0; i < stack->mounts.count; i++) {
        if (takes_writes(stack->mounts.items[i], name))
            return stack->mounts.items[i];
    }
    fail_no_writable_mount();
    return NULL;
}

static bool has_own_entry(const char *name)
{
    char part[RM_MAX_NAME + 1];
    for (size_t length; *name; name += length + (name[length] == '/')) {
        length = strcspn(name, "/");
        for (size_t i = 0; i < length; i++)
            part[i] = rmi_lower(name[i]);
        part[length] = '\0';
        if (rmi_is_own_entry(part))
            return true;
    }
    return false;
}

/* Finds the source's own spelling of a name that the mount covers. One that is to be made must suit every system. */
static rm_result spell(rmi_mount *mount, const char *name, bool is_new, rmi_inner_names *inner)
{
    const char *below = name + mount->at_length;
    rm_result result = is_new ? rmi_check_portable_name(below) : rmi_check_name_stays_inside(below);
    if (result == RM_OK && has_own_entry(below))
        result = rm_fail(RM_ERR_NAME, "the library keeps the names .resmgr and .resmgr-*.tmp for itself");
    if (result == RM_OK)
        result = rmi_spell(mount, name, inner);
    if (result == RM_OK && inner->count == 0)
        result = rm_fail(RM_ERR_LIMIT, "with the mount's root, the name is longer than %d bytes", RM_MAX_NAME);
    if (result == RM_OK)
        rmi_forget_error(); /* so that a message after the source fails is its own */
    return result;
}

static rm_result blame_mount(const rmi_mount *mount, rm_result result)
{
    return result == RM_OK ? RM_OK : rmi_mount_fail(mount, result);
}

static rm_result create_in(rmi_vfs *vfs, rmi_mount *mount, const char *name, rm_write_mode mode, rm_stream **out)
{
    rmi_inner_names inner;
    rm_result result = spell(mount, name, true, &inner);
    rm_stream *stream = result == RM_OK ? rmi_stream_create(vfs, mount, name) : NULL;
    if (!stream)
        return result == RM_OK ? RM_ERR_NO_MEMORY : result;
    stream->kind = mode == RM_WRITE_APPEND ? RMI_APPENDS : RMI_REPLACES;
    const rm_source_desc *source = &mount->source;
    result = blame_mount(mount,
                         source->writer.create(inner.names[0], mode, &stream->info.size, &stream->file, source->user));
    if (result != RM_OK) {
        rmi_stream_free(stream);
        return result;
    }
    stream->end_position = stream->info.size;
    stream->unannounced = stream->info.size == 0; /* it may be a new file */
    *out = stream;
    return RM_OK;
}

rm_result rmi_vfs_create_file(rmi_vfs *vfs, const char *name, rm_write_mode mode, rm_stream **stream)
{
    *stream = NULL;
    rmi_stack *stack = rmi_stack_acquire(vfs);
    rmi_mount *mount = mount_for(stack, name);
    rm_result result = mount ? create_in(vfs, mount, name, mode, stream) : RM_ERR_UNSUPPORTED;
    rmi_stack_release(vfs, stack);
    return result;
}

static rm_result fail_lacking(const rmi_mount *mount, const char *what)
{
    return rm_fail(RM_ERR_UNSUPPORTED, "%s cannot %s", mount->label, what);
}

static rm_result rename_in(rmi_vfs *vfs, rmi_mount *mount, const char *from, const char *to)
{
    if (!takes_writes(mount, from))
        return rm_fail(RM_ERR_UNSUPPORTED, "the two names belong to different mounts; write a copy instead");
    if (!mount->source.writer.rename)
        return fail_lacking(mount, "rename files");
    rmi_inner_names source, target;
    rm_result result = spell(mount, from, false, &source);
    if (result == RM_OK)
        result = spell(mount, to, true, &target);
    if (result != RM_OK)
        return result;
    result = mount->source.writer.rename(source.names[0], target.names[0], mount->source.user);
    if (result == RM_ERR_NOT_FOUND)
        return rm_fail(result, "not found in %s, the writable mount of the new name", mount->label);
    if (result == RM_OK) {
        rmi_announce_write(vfs, mount, to);
        rmi_announce_write(vfs, mount, from);
    }
    return blame_mount(mount, result);
}

rm_result rmi_vfs_rename(rmi_vfs *vfs, const char *from, const char *to)
{
    rmi_stack *stack = rmi_stack_acquire(vfs);
    rmi_mount *mount = mount_for(stack, to);
    rm_result result = mount ? rename_in(vfs, mount, from, to) : RM_ERR_UNSUPPORTED;
    rmi_stack_release(vfs, stack);
    return result;
}

static rm_result remove_in(rmi_vfs *vfs, rmi_mount *mount, const char *name)
{
    if (!mount->source.writer.remove)
        return fail_lacking(mount, "remove files");
    rmi_inner_names inner;
    rm_result result = spell(mount, name, false, &inner);
    if (result != RM_OK)
        return result;
    result = mount->source.writer.remove(inner.names[0], mount->source.user);
    if (result == RM_OK)
        rmi_announce_write(vfs, mount, name);
    return result == RM_ERR_NOT_FOUND ? result : blame_mount(mount, result);
}

rm_result rmi_vfs_remove(rmi_vfs *vfs, const char *name)
{
    rmi_stack *stack = rmi_stack_acquire(vfs);
    rm_result result = mount_for(stack, name) ? RM_ERR_NOT_FOUND : RM_ERR_UNSUPPORTED;
    for (size_t i = 0; i < stack->mounts.count && result == RM_ERR_NOT_FOUND; i++) {
        if (takes_writes(stack->mounts.items[i], name))
            result = remove_in(vfs, stack->mounts.items[i], name);
    }
    rmi_stack_release(vfs, stack);
    return result == RM_ERR_NOT_FOUND ? rm_fail(result, "not found in any writable mount") : result;
}

static rm_result make_folder_in(rmi_mount *mount, const char *name)
{
    if (!mount->source.writer.make_folder)
        return fail_lacking(mount, "have empty folders");
    rmi_inner_names inner;
    rm_result result = spell(mount, name, true, &inner);
    return result == RM_OK ? blame_mount(mount, mount->source.writer.make_folder(inner.names[0], mount->source.user))
                           : result;
}

rm_result rmi_vfs_make_folder(rmi_vfs *vfs, const char *name)
{
    rmi_stack *stack = rmi_stack_acquire(vfs);
    rm_result result = RM_ERR_UNSUPPORTED;
    size_t i = 0;
    for (; i < stack->mounts.count; i++) {
        rmi_mount *mount = stack->mounts.items[i];
        bool is_there = mount->writable && rmi_is_at_or_above(mount, name);
        if (is_there || takes_writes(mount, name)) {
            result = is_there ? RM_OK : make_folder_in(mount, name);
            break;
        }
    }
    if (i == stack->mounts.count)
        fail_no_writable_mount();
    rmi_stack_release(vfs, stack);
    return result;
}
