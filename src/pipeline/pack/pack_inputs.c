/* Gathers the files that go into a pack, and puts them in order. */
#include "pipeline/pack/pack_writer.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define UNRANKED SIZE_MAX

typedef struct gathering {
    rmi_pack_inputs *inputs;
    const rm_allocator *allocator;
    const rm_pack_desc *desc;
    rm_mount folder;
    rmi_file_status old_pack; /* zeroed if there is none */
    rm_result result;
} gathering;

/* Whether it is the pack that is being replaced. If that can't be told, the gathering fails. */
static bool is_old_pack(gathering *g, const rm_entry *entry)
{
    if (entry->mount.bits != g->folder.bits || g->old_pack.kind != RMI_FILE_REGULAR || entry->size != g->old_pack.size)
        return false;
    char path[RMI_PATH_SIZE];
    rmi_file_status status;
    g->result = rmi_join_path(path, g->desc->folder, entry->name);
    if (g->result == RM_OK)
        g->result = rmi_path_status(path, true, &status);
    return g->result != RM_OK || status.identity == g->old_pack.identity;
}

static bool add_file(const rm_entry *entry, void *user)
{
    gathering *g = user;
    if (is_old_pack(g, entry) || (g->desc->filter && !g->desc->filter(entry->name, g->desc->user)))
        return g->result == RM_OK;
    rmi_pack_input file = {rmi_copy_string(g->allocator, entry->name), entry->size, UNRANKED};
    if (!file.name || !RMI_PUSH(g->allocator, &g->inputs->files, file)) {
        rmi_free_string(g->allocator, file.name);
        g->result = rm_fail(RM_ERR_NO_MEMORY, "no memory for the list of files");
    }
    g->inputs->total_size += entry->size;
    return g->result == RM_OK;
}

static int compare_names(const void *left, const void *right)
{
    const rmi_pack_input *a = left, *b = right;
    return rmi_compare_folded(a->name, b->name);
}

static int compare_ranks(const void *left, const void *right)
{
    const rmi_pack_input *a = left, *b = right;
    return a->rank != b->rank ? (a->rank > b->rank) - (a->rank < b->rank) : compare_names(a, b);
}

static void put_in_order(rmi_pack_inputs *inputs, const rm_pack_desc *desc)
{
    rmi_pack_input *files = inputs->files.items;
    size_t count = inputs->files.count;
    if (count == 0)
        return;
    qsort(files, count, sizeof *files, compare_names);
    for (size_t rank = 0; rank < desc->order_count; rank++) {
        char name[RM_MAX_NAME + 1];
        if (rm_normalize_name(desc->order[rank], name) != RM_OK)
            continue;
        rmi_pack_input *file = bsearch(&(rmi_pack_input){.name = name}, files, count, sizeof *files, compare_names);
        if (file && file->rank == UNRANKED)
            file->rank = rank;
    }
    qsort(files, count, sizeof *files, compare_ranks);
}

rm_result rmi_pack_inputs_open(rmi_pack_inputs *inputs, const rm_allocator *allocator, const rm_pack_desc *desc,
                               const char *path)
{
    *inputs = (rmi_pack_inputs){0};
    gathering g = {.inputs = inputs, .allocator = allocator, .desc = desc};
    inputs->rm = rm_create(&(rm_config){.allocator = *allocator, .log = desc->log, .user = desc->user});
    if (!inputs->rm)
        return rm_last_result();
    if (desc->folder) {
        g.folder = rm_mount_dir(inputs->rm, desc->folder, &(rm_mount_desc){.trusted = desc->trusted});
        if (g.folder.bits == 0)
            return rm_last_result();
    }
    if (desc->file_count > 0 && rm_mount_memory(inputs->rm, desc->files, desc->file_count, NULL).bits == 0)
        return rm_last_result();

    rm_result result = rmi_path_status(path, true, &g.old_pack);
    if (result == RM_OK || result == RM_ERR_NOT_FOUND)
        result = rm_list(inputs->rm, NULL, add_file, &g);
    put_in_order(inputs, desc);
    return result == RM_OK ? g.result : result;
}

void rmi_pack_inputs_close(rmi_pack_inputs *inputs, const rm_allocator *allocator)
{
    for (size_t i = 0; i < inputs->files.count; i++)
        rmi_free_string(allocator, inputs->files.items[i].name);
    RMI_ARRAY_FREE(allocator, &inputs->files);
    rm_destroy(inputs->rm);
}
