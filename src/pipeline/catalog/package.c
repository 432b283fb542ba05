/* Writes a manifest and all that it needs into a pack. */
#include <resmgr/catalog.h>
#include <resmgr/pack.h>

#include "pipeline/catalog/needs.h"

typedef RMI_ARRAY(rm_memory_file) file_list;

static rm_result add_file(rmi_needs *needs, const rmi_need *need, file_list *files)
{
    if (need->result != RM_OK) {
        rm_result result = rmi_need_fail(need);
        if (need->required)
            return result;
        rm_log(needs->rm, RM_LOG_WARNING, "an optional file is left out: %s", rm_last_message());
        return RM_OK;
    }
    if (need->is_root && !need->manifest)
        return rm_fail(RM_ERR_NO_LOADER, "\"%s\" is no manifest, which is an .xml file with a <Resource>", need->path);
    if (!RMI_RESERVE(&needs->allocator, files, files->count + 1))
        return RM_ERR_NO_MEMORY;
    char *data = NULL;
    size_t size = 0;
    rm_result result = rmi_read_mounted(needs->rm, need->source, rm_get_limits(needs->rm).file_bytes, &data, &size);
    if (result == RM_OK)
        files->items[files->count++] = (rm_memory_file){need->path, data, size};
    return result;
}

rm_result rm_package(rm_manager *rm, const char *name, const char *path)
{
    if (!rm || !name || !path)
        return rm_fail(RM_ERR_ARGUMENT, "rm_package needs a manager, a name and a path");
    rmi_needs needs = rmi_needs_start(rm);
    file_list files = {0};
    rm_result result = rmi_needs_add_root(&needs, name, true);
    if (result == RM_OK)
        result = rmi_needs_finish(&needs, true);
    for (size_t i = 0; result == RM_OK && i < needs.all.count; i++)
        result = add_file(&needs, needs.all.items[i], &files);

    rm_pack_desc pack = {.files = files.items,
                         .file_count = files.count,
                         .codec = RM_CODEC_ZSTD, /* a package is for sending */
                         .threads = 1,
                         .log = rmi_log_to_host,
                         .user = rm,
                         .allocator = needs.allocator};
    if (result == RM_OK)
        result = rm_pack_build(path, &pack, NULL);
    for (size_t i = 0; i < files.count; i++)
        rmi_free(&needs.allocator, (void *)files.items[i].data, files.items[i].size + 1);
    RMI_ARRAY_FREE(&needs.allocator, &files);
    rmi_needs_free(&needs);
    return result;
}
