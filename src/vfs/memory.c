/* The source for files that are in the host's memory. */
#include "vfs/table.h"

#include <string.h>

typedef struct memory_source {
    const rm_allocator *allocator;
    rmi_names names; /* sorted; each tag is an index into contents */
    RMI_ARRAY(const void *) contents;
} memory_source;

static rm_result memory_open(const rm_file_request *request, rm_file_info *info, void **file, void *user)
{
    const memory_source *source = user;
    size_t first;
    size_t count = rmi_names_matches(&source->names, request->name, &first);
    if (count == 0)
        return RM_ERR_NOT_FOUND;
    const rmi_named *match = &source->names.list.items[first];
    if (count > 1)
        return rmi_fail_ambiguous(match[0].spelling, match[1].spelling);
    info->size = match->size;
    *file = (void *)source->contents.items[match->tag];
    return RM_OK;
}

static rm_result memory_find(const char *name, rm_file_info *info, void *user)
{
    void *file;
    return memory_open(&(rm_file_request){.name = name}, info, &file, user);
}

static rm_result memory_read(void *file, uint64_t offset, void *buffer, size_t size, void *user)
{
    (void)user;
    memcpy(buffer, (const char *)file + offset, size);
    return RM_OK;
}

static rm_result memory_view(void *file, const void **data, void *user)
{
    (void)user;
    *data = file;
    return RM_OK;
}

static rm_result memory_list(const char *folder, rmi_visit_file *visit, void *context, void *user)
{
    const rmi_names *names = &((const memory_source *)user)->names;
    size_t length = strlen(folder);
    for (size_t i = rmi_names_search(names, folder, rmi_compare_folded); i < names->list.count; i++) {
        const rmi_named *file = &names->list.items[i];
        if (rmi_compare_folded_n(file->name, folder, length) != 0 || !visit(file->spelling, file->size, context))
            break;
    }
    return RM_OK;
}

static void memory_destroy(void *user)
{
    memory_source *source = user;
    rmi_names_free(source->allocator, &source->names);
    RMI_ARRAY_FREE(source->allocator, &source->contents);
    RMI_DELETE(source->allocator, source);
}

static bool add_memory_file(memory_source *source, const rm_memory_file *file)
{
    char name[RM_MAX_NAME + 1];
    size_t index = source->contents.count;
    if (rm_normalize_name(file->name, name) != RM_OK) {
        rm_fail(rm_last_result(), "cannot mount memory file %zu: %s", index, rm_last_message());
        return false;
    }
    if (!file->data && file->size > 0) {
        rm_fail(RM_ERR_ARGUMENT, "cannot mount memory file \"%s\": it has a size, but its data is NULL", name);
        return false;
    }
    return rmi_names_add(source->allocator, &source->names, name, file->size, (uint32_t)index) &&
           RMI_PUSH(source->allocator, &source->contents, file->data);
}

rm_mount rmi_vfs_mount_memory(rmi_vfs *vfs, const rm_memory_file *files, size_t count, const rm_mount_desc *desc)
{
    if (!files && count > 0) {
        rm_fail(RM_ERR_ARGUMENT, "the list of memory files is NULL");
        return (rm_mount){0};
    }
    memory_source *source = RMI_NEW(&vfs->allocator, memory_source);
    if (!source)
        return (rm_mount){0};
    source->allocator = &vfs->allocator;
    size_t added = 0;
    while (added < count && add_memory_file(source, &files[added]))
        added++;
    if (added < count || !rmi_names_sort(source->allocator, &source->names, rmi_compare_folded)) {
        memory_destroy(source);
        return (rm_mount){0};
    }
    rm_source_desc memory = {.label = "memory",
                             .find = memory_find,
                             .open = memory_open,
                             .read = memory_read,
                             .view = memory_view,
                             .list = memory_list,
                             .destroy = memory_destroy,
                             .user = source};
    return rmi_vfs_mount(vfs, &memory, &(rmi_source_extras){.composes = true}, desc);
}
