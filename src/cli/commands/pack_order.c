/* resmgr pack --order: lists files in the order in which a saved bank loads them. */
#include "cli/cli.h"

#include "base/map.h"
#include "base/text.h"
#include "common/mounted.h"

typedef struct ordering {
    rm_manager *rm;
    const rm_allocator *allocator;
    rmi_strings *names;
    size_t followed; /* how many of the names have been searched for further files */
    rmi_map seen;    /* their ids */
    bool out_of_memory;
} ordering;

static void add_name(ordering *o, const char *name)
{
    rm_id id = rm_hash_name(name);
    if (id && !rmi_map_get(&o->seen, id))
        o->out_of_memory |=
            !rmi_map_put(o->allocator, &o->seen, id, o) || !rmi_strings_add(o->allocator, o->names, name);
}

/* Lazy files and streams are read later, if at all, so they are skipped. A damaged manifest adds nothing; reporting it
 * is left to `resmgr check`. */
static void add_eager_files(ordering *o, const char *name)
{
    char *data;
    size_t size;
    if (!rmi_ends_with(name, ".xml") || rmi_read_mounted(o->rm, name, rm_get_limits(o->rm).xml_bytes, &data, &size))
        return;
    const rm_manifest *manifest = rm_manifest_parse((rm_bytes){data, size}, &(rm_xml_desc){.name = name});
    for (size_t i = 0; manifest && i < manifest->file_count; i++)
        if (manifest->files[i].mode == RM_FILE_EAGER)
            add_name(o, manifest->files[i].path);
    rm_manifest_free(manifest);
    rm_allocator allocator = rm_get_allocator(o->rm);
    rmi_free(&allocator, data, size + 1);
}

static bool add_member(const char *name, void *user)
{
    ordering *o = user;
    add_name(o, name);
    while (o->followed < o->names->count)
        add_eager_files(o, o->names->items[o->followed++]);
    return !o->out_of_memory;
}

rm_result cli_pack_order(rm_manager *folder, const char *saved_bank, const rm_allocator *allocator, rmi_strings *names)
{
    ordering o = {.rm = folder, .allocator = allocator, .names = names};
    rm_result result = rm_list_bank_files(saved_bank, allocator, add_member, &o);
    rmi_map_free(allocator, &o.seen);
    return o.out_of_memory ? rm_fail(RM_ERR_NO_MEMORY, "no memory for the list of names") : result;
}
