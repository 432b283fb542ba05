/* Gathers the files that go into a pack, and puts them in order. */
#include "pipeline/pack/pack_writer.h"

#include "base/text.h"
#include "pipeline/cook/cookers.h"

#include <resmgr/stream.h>

#include <stdlib.h>
#include <string.h>

#define UNRANKED SIZE_MAX
#define LARGEST_FOR_DEFAULT_COOKER ((uint64_t)256 << 20)

typedef struct input_gathering {
    rmi_pack_inputs *inputs;
    const rm_allocator *allocator;
    const rm_pack_desc *desc;
    rm_mount folder;
    rmi_file_status old_output; /* zeroed if there is none */
    RMI_ARRAY(bool) matched;    /* by section of the rules */
    rm_result result;
} input_gathering;

/* Whether the entry is the file that the pack will replace. */
static rm_result is_output(const input_gathering *g, const rm_entry *entry, bool *same)
{
    *same = false;
    if (g->old_output.kind != RMI_FILE_REGULAR || entry->size != g->old_output.size)
        return RM_OK;
    char path[RMI_PATH_SIZE];
    rmi_file_status status;
    if (rmi_join_path(path, g->desc->folder, entry->name) != RM_OK || rmi_path_status(path, true, &status) != RM_OK)
        return rm_last_result();
    *same = status.identity == g->old_output.identity;
    return RM_OK;
}

/* An earlier pack may be replaced, and so may an empty file, as mktemp makes. */
static rm_result check_replaceable(const input_gathering *g, const rm_entry *entry)
{
    if (g->desc->force || entry->size == 0)
        return RM_OK;
    char magic[sizeof RMI_PACK_MAGIC - 1];
    size_t got = 0;
    rm_stream *stream = rm_stream_open(g->inputs->rm, entry->name);
    rm_result result = stream ? rm_stream_read(stream, magic, sizeof magic, &got) : rm_last_result();
    rm_stream_close(stream);
    if (result != RM_OK || (got == sizeof magic && memcmp(magic, RMI_PACK_MAGIC, sizeof magic) == 0))
        return result;
    return rm_fail(RM_ERR_EXISTS,
                   "the pack would replace \"%s\", which is one of the files to pack; write it elsewhere, or give "
                   "--force or set force",
                   entry->name);
}

/* False for a file of the folder that stays out of the pack, and after a failure, which goes to g->result. */
static bool takes_from_folder(input_gathering *g, const rm_entry *entry)
{
    if (rmi_cooking_is_cache_file(&g->inputs->cooking, entry->name))
        return false;
    bool same;
    g->result = is_output(g, entry, &same);
    if (g->result == RM_OK && same)
        g->result = check_replaceable(g, entry);
    if (g->result != RM_OK || same)
        return false;
    if (g->desc->dot_files || !rmi_is_private_name(entry->name))
        return true;
    g->inputs->left_out++;
    return false;
}

rm_result rmi_pack_rule(const rmi_pack_inputs *inputs, const rmi_pack_input *file, rmi_rule *rule)
{
    rm_result result = rmi_rules_apply(&inputs->rules, file->name, rule);
    if (!rule->cook && inputs->default_cooker.cook && file->size <= LARGEST_FOR_DEFAULT_COOKER)
        rule->cooker = &inputs->default_cooker;
    return result;
}

static bool add_input_file(const rm_entry *entry, void *user)
{
    input_gathering *g = user;
    for (size_t i = 0; i < g->matched.count; i++)
        g->matched.items[i] =
            g->matched.items[i] || rmi_section_matches(&g->inputs->rules.sections.items[i], entry->name);
    if (entry->mount.bits == g->folder.bits && !takes_from_folder(g, entry))
        return g->result == RM_OK;
    if (g->desc->filter && !g->desc->filter(entry->name, g->desc->user))
        return true;
    rmi_pack_input file = {rmi_copy_string(g->allocator, entry->name), entry->size, UNRANKED};
    rmi_rule rule = {0};
    g->result = file.name ? rmi_pack_rule(g->inputs, &file, &rule) : RM_ERR_NO_MEMORY;
    file.cooked = rule.cooker != NULL;
    if (g->result == RM_OK && !rule.skip) {
        g->inputs->total_size += entry->size;
        if (RMI_PUSH(g->allocator, &g->inputs->files, file))
            return true;
        g->result = RM_ERR_NO_MEMORY;
    }
    rmi_free_string(g->allocator, file.name);
    return g->result == RM_OK;
}

/* These two are the callbacks of rmi_input_rules. A link that the rules skip is left out too. */
static bool is_wanted(const char *name, void *user)
{
    const rmi_pack_inputs *inputs = user;
    rmi_rule rule;
    (void)rmi_rules_apply(&inputs->rules, name, &rule);
    return !rule.skip && (!inputs->desc->filter || inputs->desc->filter(name, inputs->desc->user));
}

static bool goes_on(const char *name, rm_result result, const char *message, void *user)
{
    const rm_pack_desc *desc = ((const rmi_pack_inputs *)user)->desc;
    return desc->on_problem && desc->on_problem(name, result, message, desc->user);
}

/* These are likely typos, but rules may also be shared by several folders and targets. */
static void warn_of_unused_rules(const input_gathering *g)
{
    const rmi_rules *rules = &g->inputs->rules;
    for (size_t i = 0; i < g->matched.count; i++) {
        const rmi_section *section = &rules->sections.items[i];
        if (section->active && !g->matched.items[i] && !rmi_starts_with(section->globs.items[0], "**/"))
            rm_log(g->inputs->rm, RM_LOG_WARNING, "%s: line %lu: no file matches [%s]; a name in any folder is **/NAME",
                   rules->desc->rules, (unsigned long)section->line, section->title);
    }
    if (rules->desc->target && !rules->names_target)
        rm_log(g->inputs->rm, RM_LOG_WARNING, "no section of the rules is for the target \"%s\"", rules->desc->target);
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

static rm_result open_sources(input_gathering *g, const rm_source_desc *source)
{
    rmi_pack_inputs *inputs = g->inputs;
    const rm_pack_desc *desc = g->desc;
    inputs->rm = rm_create(&(rm_config){.allocator = *g->allocator, .log = rmi_write_input_log, .user = &inputs->log});
    if (!inputs->rm || rmi_rules_load(&inputs->rules, g->allocator, &desc->cook) != RM_OK)
        return rm_last_result();
    if (desc->folder) {
        g->folder = rm_mount_dir(inputs->rm, desc->folder, &(rm_mount_desc){.trusted = desc->trusted});
        if (g->folder.bits == 0)
            return rm_last_result();
    }
    if ((desc->file_count > 0 && rm_mount_memory(inputs->rm, desc->files, desc->file_count, NULL).bits == 0) ||
        (source && rm_mount_source(inputs->rm, source, NULL).bits == 0))
        return rm_last_result();
    return rmi_cooking_open(&inputs->cooking, &(rmi_cooking_desc){.rm = inputs->rm,
                                                                  .cook = &desc->cook,
                                                                  .folder = desc->folder,
                                                                  .folder_mount = g->folder,
                                                                  .trusted = desc->trusted,
                                                                  .dot_files = desc->dot_files,
                                                                  .one_build = true});
}

static rm_result gather_inputs(input_gathering *g, const char *path)
{
    rmi_pack_inputs *inputs = g->inputs;
    while (g->matched.count < inputs->rules.sections.count) {
        if (!RMI_PUSH(g->allocator, &g->matched, false))
            return RM_ERR_NO_MEMORY;
    }
    rm_result result = rmi_path_status(path, true, &g->old_output);
    if (result == RM_OK || result == RM_ERR_NOT_FOUND)
        result = rmi_list_inputs(inputs->rm, &inputs->log, add_input_file, g);
    if (result == RM_OK)
        result = g->result;
    if (result == RM_OK && g->desc->folder)
        result = rmi_check_unshipped(&inputs->shipping, inputs->rm);
    if (result != RM_OK)
        return result;
    warn_of_unused_rules(g);
    if (inputs->left_out > 0)
        rm_log(inputs->rm, RM_LOG_INFO, "private files left out of the pack: %zu; dot_files takes them",
               inputs->left_out);
    put_in_order(inputs, g->desc);
    return RM_OK;
}

rm_result rmi_pack_inputs_open(rmi_pack_inputs *inputs, const rm_allocator *allocator, const rm_pack_desc *desc,
                               const rm_source_desc *source, const char *path)
{
    memset(inputs, 0, sizeof *inputs);
    inputs->desc = desc;
    inputs->log = (rmi_input_log){desc->log, desc->user};
    inputs->shipping = (rmi_input_rules){desc->folder, desc->trusted, desc->dot_files, is_wanted, goes_on, inputs};
    /* Only a cooker with a name and a version can be cached. */
    inputs->default_cooker = desc->cooker == rm_cook_image && !desc->cooker_user
                                 ? *rmi_find_cooker(&(rm_cook_desc){0}, "image")
                                 : (rm_cooker_desc){.cook = desc->cooker, .user = desc->cooker_user};
    input_gathering g = {.inputs = inputs, .allocator = allocator, .desc = desc};
    rm_result result = open_sources(&g, source);
    if (result == RM_OK)
        result = gather_inputs(&g, path);
    RMI_ARRAY_FREE(allocator, &g.matched);
    return result;
}

void rmi_pack_inputs_close(rmi_pack_inputs *inputs, const rm_allocator *allocator)
{
    for (size_t i = 0; i < inputs->files.count; i++)
        rmi_free_string(allocator, inputs->files.items[i].name);
    RMI_ARRAY_FREE(allocator, &inputs->files);
    rmi_cooking_close(&inputs->cooking);
    rmi_rules_free(&inputs->rules);
    rm_destroy(inputs->rm);
}
