/* Telling the sources which of their files will soon be read. */
#include "vfs/spellings.h"
#include "vfs/stream.h"

/* In a longer file, the system reads ahead by itself once it sees the first reads. */
#define MOST_OF_A_FILE ((uint64_t)512 << 10)
/* Of a file that is streamed. It holds a header, and a texture's smallest levels. */
#define HEAD_OF_A_STREAM ((uint64_t)64 << 10)
#define ENOUGH_BYTES ((uint64_t)1 << 20) /* for one step */

/* Whether a mount that is above a place in the stack, and doesn't read ahead, has the name. */
static bool is_shadowed_above(const rmi_stack *stack, size_t place, const char *name)
{
    for (size_t i = 0; i < place; i++) {
        rmi_mount *mount = stack->mounts.items[i];
        rm_file_info info;
        if (!mount->source.read_ahead && rmi_find_in_mount(mount, name, RMI_UNWATCHED, &info) != RM_ERR_NOT_FOUND)
            return true;
    }
    return false;
}

/* Adds the file to `found` if its mount reads ahead, with the mount's place in the stack as the tag. Returns how many
 * of its bytes are to be read. Those mounts are searched first, since the others gain nothing from being asked. */
static uint64_t find_upcoming(const rmi_stack *stack, const rmi_upcoming_file *file, rmi_names *found)
{
    for (size_t i = 0; i < stack->mounts.count; i++) {
        rmi_mount *mount = stack->mounts.items[i];
        rmi_inner_names inner;
        rm_file_info info;
        rm_result result = mount->source.read_ahead ? rmi_find_spelt(mount, file->name, RMI_UNWATCHED, &inner, &info)
                                                    : RM_ERR_NOT_FOUND;
        if (result == RM_ERR_NOT_FOUND)
            continue;
        uint64_t most = (info.cooked ? file->streams_if_cooked : file->streams) ? HEAD_OF_A_STREAM : MOST_OF_A_FILE;
        uint64_t size = info.size < most ? info.size : most;
        bool is_wanted = result == RM_OK && size > 0 && !is_shadowed_above(stack, i, file->name);
        return is_wanted && rmi_names_add(mount->allocator, found, inner.names[0], size, (uint32_t)i) ? size : 0;
    }
    return 0;
}

static bool tell_mount(const rmi_stack *stack, size_t place, const rmi_names *found)
{
    rm_file_range ranges[RMI_MOST_UPCOMING];
    size_t count = 0;
    for (size_t i = 0; i < found->list.count; i++) {
        const rmi_named *file = &found->list.items[i];
        if (file->tag == place)
            ranges[count++] = (rm_file_range){.name = file->spelling, .size = file->size};
    }
    const rm_source_desc *source = &stack->mounts.items[place]->source;
    return count > 0 && source->read_ahead(ranges, count, source->user);
}

bool rmi_vfs_read_ahead(rmi_vfs *vfs, const rmi_upcoming_file *files, size_t *count)
{
    rmi_stack *stack = rmi_stack_acquire(vfs);
    size_t taken = 0;
    rmi_names found = {0};
    rmi_slice slice = rmi_slice_start();
    for (uint64_t bytes = 0; taken < *count && bytes < ENOUGH_BYTES && !rmi_slice_is_over(&slice); taken++) {
        bytes += find_upcoming(stack, &files[taken], &found);
        rmi_slice_spend(&slice, RMI_COST_DISK);
    }
    *count = taken;
    bool was_needed = false;
    for (size_t place = 0; place < stack->mounts.count; place++)
        was_needed |= tell_mount(stack, place, &found);
    rmi_names_free(&vfs->allocator, &found);
    rmi_stack_release(vfs, stack);
    return was_needed;
}

bool rm_stream_read_ahead(rm_stream *stream, uint64_t offset, uint64_t size)
{
    if (rmi_check_stream(stream) != RM_OK || stream->kind != RMI_READS || !stream->mount->source.read_ahead ||
        offset >= stream->info.size || size == 0)
        return false;
    rmi_inner_names inner;
    rm_file_info info;
    /* The name may stand for another file by now. */
    if (rmi_find_spelt(stream->mount, stream->name, RMI_UNWATCHED, &inner, &info) != RM_OK || offset >= info.size)
        return false;
    rm_file_range range = {inner.names[0], offset, size < info.size - offset ? size : info.size - offset};
    return stream->mount->source.read_ahead(&range, 1, stream->mount->source.user);
}
