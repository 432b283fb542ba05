/* The conformance suite, for the folder, for memory, and for a source such as a host would write. */
#include "conformance.h"
#include "support.h"

#include <strings.h>

static rm_mount mount_folder(const conformance_files *given, void *user)
{
    rm_mount_desc desc = *given->desc;
    desc.watch = user != NULL;
    desc.trusted = user == NULL;
    return rm_mount_dir(given->rm, given->folder, &desc);
}

static rm_mount mount_memory(const conformance_files *given, void *user)
{
    (void)user;
    return rm_mount_memory(given->rm, given->files, given->count, given->desc);
}

/* The host's source has only the four functions that are required, and destroy. */
static rm_result host_open(const rm_file_request *request, rm_file_info *info, void **file, void *user)
{
    const conformance_files *table = user;
    const rm_memory_file *match = NULL;
    for (size_t i = 0; i < table->count; i++) {
        if (strcasecmp(table->files[i].name, request->name) != 0)
            continue;
        if (match)
            return rm_fail(RM_ERR_AMBIGUOUS, "both %s and %s", match->name, table->files[i].name);
        match = &table->files[i];
    }
    if (!match)
        return RM_ERR_NOT_FOUND;
    info->size = match->size;
    *file = (void *)match;
    return RM_OK;
}

static rm_result host_find(const char *name, rm_file_info *info, void *user)
{
    void *file;
    return host_open(&(rm_file_request){.name = name}, info, &file, user);
}

static rm_result host_read(void *file, uint64_t offset, void *buffer, size_t size, void *user)
{
    (void)user;
    memcpy(buffer, (const char *)((const rm_memory_file *)file)->data + offset, size);
    return RM_OK;
}

static rm_result host_list(const char *folder, bool (*visit)(const char *name, uint64_t size, void *context),
                           void *context, void *user)
{
    (void)folder;
    const conformance_files *table = user;
    for (size_t i = 0; i < table->count && visit(table->files[i].name, table->files[i].size, context); i++)
        continue;
    return RM_OK;
}

static rm_mount mount_host_source(const conformance_files *given, void *user)
{
    (void)user;
    conformance_files *table = malloc(sizeof *table);
    assert_non_null(table);
    *table = *given;
    rm_source_desc source = {.label = "the host's table",
                             .find = host_find,
                             .open = host_open,
                             .read = host_read,
                             .list = host_list,
                             .destroy = free,
                             .user = table};
    return rm_mount_source(given->rm, &source, given->desc);
}

int main(void)
{
    bool strict = true;
    return run_conformance(&(conformance_source){.name = "folder", .mount = mount_folder}) +
           run_conformance(&(conformance_source){.name = "watched, confined", .mount = mount_folder, .user = &strict}) +
           run_conformance(&(conformance_source){.name = "memory", .mount = mount_memory}) +
           run_conformance(&(conformance_source){.name = "host", .mount = mount_host_source});
}
