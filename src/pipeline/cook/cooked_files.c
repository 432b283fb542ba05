/* Finds the source file behind a cooked mount's name, and cooks it. */
#include "pipeline/cook/cooked_files.h"

#include "base/text.h"
#include "base/wrong_content.h"
#include "common/mounted.h"
#include "pipeline/inputs.h"

#include <string.h>

/* ---- Rules ---- */

rmi_shared_rules *rmi_cooked_acquire_rules(rmi_cooked_mount *m)
{
    rmi_lock(&m->mutex);
    rmi_shared_rules *shared = m->rules;
    shared->users++;
    rmi_unlock(&m->mutex);
    return shared;
}

void rmi_cooked_release_rules(rmi_cooked_mount *m, rmi_shared_rules *shared)
{
    rmi_lock(&m->mutex);
    bool last = shared && --shared->users == 0;
    rmi_unlock(&m->mutex);
    if (last) {
        rmi_rules_free(&shared->rules);
        RMI_DELETE(&m->allocator, shared);
    }
}

rm_result rmi_cooked_load_rules(rmi_cooked_mount *m)
{
    rmi_shared_rules *shared = RMI_NEW(&m->allocator, rmi_shared_rules);
    if (!shared)
        return RM_ERR_NO_MEMORY;
    shared->users = 1;
    rm_result result = rmi_rules_load(&shared->rules, &m->allocator, &m->desc.desc);
    if (result == RM_OK) {
        rmi_lock(&m->mutex);
        rmi_shared_rules *old = m->rules;
        m->rules = shared;
        rmi_unlock(&m->mutex);
        shared = old;
    }
    rmi_cooked_release_rules(m, shared);
    return result;
}

/* ---- The folder's files ---- */

bool rmi_cooked_is_hidden(const rmi_cooked_mount *m, const char *name)
{
    return rmi_is_private_name(name) || rmi_cooking_is_cache_file(&m->cooking, name);
}

static rm_result watch_name(rmi_cooked_mount *m, const char *name, rmi_cooked_name **entry)
{
    *entry = rmi_name_table_add(&m->names, name);
    if (!*entry)
        return RM_ERR_NO_MEMORY;
    return m->watches ? rmi_input_watch_add(&m->watch, RMI_INPUT_MOUNTED, name, *entry) : RM_OK;
}

rm_result rmi_cooked_find_source(rmi_cooked_mount *m, const rmi_shared_rules *shared, const char *name,
                                 rmi_cooked_source *file)
{
    file->mount = m;
    file->rules = &shared->rules;
    rmi_file_status status;
    rm_result result = rmi_cooked_is_hidden(m, name)
                           ? RM_ERR_NOT_FOUND
                           : rmi_locate_source(&m->cooking.sources, name, file->name, &status);
    if (result == RM_ERR_NOT_FOUND && m->watches) {
        /* It may have been made just before the watch began. */
        if (watch_name(m, name, &file->entry) != RM_OK)
            return RM_ERR_NO_MEMORY;
        result =
            rmi_cooked_is_hidden(m, name) ? result : rmi_locate_source(&m->cooking.sources, name, file->name, &status);
    }
    if (result == RM_OK)
        result = watch_name(m, file->name, &file->entry);
    if (result == RM_OK)
        result = rmi_rules_apply(file->rules, file->name, &file->rule);
    if (result != RM_OK)
        return result;
    file->size = status.size;
    file->modified = status.modified_ns / 1000000000;
    file->stamp =
        rmi_mix(rmi_mix(status.stamp ^ rmi_rule_stamp(&file->rule)) + rmi_name_table_changes(&m->names, file->entry));
    return file->rule.skip ? RM_ERR_NOT_FOUND : RM_OK;
}

/* ---- Cooking ---- */

typedef struct input_notes {
    const rmi_cooked_source *file;
    rmi_output_origin *origin;
} input_notes;

static void note_input(rmi_input_kind kind, const char *name, void *user)
{
    const input_notes *notes = user;
    const rmi_cooked_source *file = notes->file;
    rmi_origin_add(&file->mount->cooking, notes->origin, kind, name);
    if (file->mount->watches && rmi_input_watch_add(&file->mount->watch, kind, name, file->entry) != RM_OK)
        rm_log(file->mount->sources, RM_LOG_WARNING, "%s", rm_last_message());
}

static rm_result cook_bytes(rmi_cooked_source *file, rm_bytes bytes, rmi_output_origin *origin, rmi_cook_result *out)
{
    rmi_cooked_mount *m = file->mount;
    rmi_compressor unused = {.allocator = m->allocator};
    rmi_cook_task task = {.name = file->name,
                          .bytes = bytes,
                          .rules = file->rules,
                          .rule = &file->rule,
                          .allocator = m->allocator,
                          .compressor = &unused,
                          .codec = RM_CODEC_STORE,
                          .any_codec = true,
                          .on_input = note_input,
                          .user = &(input_notes){file, origin}};
    rmi_cook_report report;
    rm_result result = rmi_cook_file(&m->cooking, &task, out, &report);
    if (result == RM_OK && report.input_changed) { /* perhaps before it was watched */
        rmi_cook_result_free(&m->allocator, out);
        result = rmi_cook_file(&m->cooking, &task, out, &report);
    }
    origin->reliable = origin->reliable && report.cacheable;
    if (result == RM_OK && report.reason[0])
        rm_log(m->sources, RM_LOG_INFO, "cooked \"%s\" with %s: %s", file->name, file->rule.cooker->name,
               report.reason);
    return result == RM_OK ? RM_OK : rmi_blame_content(result, file->name, bytes);
}

static rm_result cook_output(rmi_cooked_source *file, const char *name, rmi_cooked_output *output)
{
    rmi_cooked_mount *m = file->mount;
    char *data;
    size_t size;
    rm_result result = rmi_read_mounted(m->sources, file->name, rm_get_limits(m->sources).file_bytes, &data, &size);
    if (result != RM_OK)
        return result;
    data[size] = '\0';
    rmi_cook_result cooked;
    result = cook_bytes(file, (rm_bytes){data, size}, &output->origin, &cooked);
    rmi_free(&m->allocator, data, size + 1);
    if (result != RM_OK) /* a missing include must not let a lower mount answer */
        return rm_fail(result == RM_ERR_NOT_FOUND ? RM_ERR_DEPENDENCY : result, "cannot cook \"%s\": %s", file->name,
                       rm_last_message());

    size_t found = SIZE_MAX;
    result = rmi_name_table_set_outputs(&m->names, file->entry, file->stamp, &cooked, name, &found);
    if (result == RM_OK && found < cooked.outputs.count) {
        output->encoded = cooked.outputs.items[found];
        cooked.outputs.items[found] = (rmi_encoded){0};
    }
    rmi_cook_result_free(&m->allocator, &cooked);
    return result == RM_OK && found == SIZE_MAX ? RM_ERR_NOT_FOUND : result;
}

rm_result rmi_cooked_take_output(rmi_cooked_source *file, const char *name, rmi_cooked_output *output)
{
    rmi_cooked_mount *m = file->mount;
    output->origin = rmi_origin_start(&m->cooking, name, file->stamp, file->modified);
    rm_result result = rmi_streamed_open(&m->streamed, output) ? RM_OK : cook_output(file, name, output);
    if (result != RM_OK)
        rmi_cooked_output_free(&m->allocator, output);
    return result;
}

/* A search for the file that has an output of some other name. Only a host's cooker emits those. */
typedef struct cooked_survey {
    rmi_cooked_source *file;
    const rmi_shared_rules *shared;
    const char *name;
    rmi_cooked_output *output;
    bool namesakes; /* only files with the same name up to its first dot */
    rm_result result;
} cooked_survey;

static bool try_source(const rm_entry *entry, void *user)
{
    cooked_survey *s = user;
    rmi_cooked_mount *m = s->file->mount;
    size_t folder = rmi_folder_length(s->name), stem = folder + strcspn(s->name + folder, ".");
    bool namesake = rmi_compare_folded_n(entry->name, s->name, stem) == 0 && strchr(".", entry->name[stem]);
    const rmi_rule *rule = &s->file->rule;
    if ((s->namesakes && !namesake) || rmi_rules_apply(&s->shared->rules, entry->name, &s->file->rule) != RM_OK ||
        !rule->cooker || rmi_is_library_cooker(rule->cooker))
        return true;
    rm_result result = rmi_cooked_find_source(m, s->shared, entry->name, s->file);
    if (result == RM_OK)
        result = rmi_name_table_is_current(&m->names, s->file->entry, s->file->stamp)
                     ? RM_ERR_NOT_FOUND
                     : rmi_cooked_take_output(s->file, s->name, s->output);
    /* A failing file with the same name up to its first dot is the likely cause. Any other failure is reported when
     * that file is loaded. */
    if (result == RM_OK || result == RM_ERR_NO_MEMORY || (s->namesakes && result != RM_ERR_NOT_FOUND))
        s->result = result;
    return s->result == RM_ERR_NOT_FOUND;
}

static rm_result cook_producer(rmi_cooked_mount *m, const rmi_shared_rules *shared, const char *name,
                               rmi_cooked_source *file, rmi_cooked_output *output)
{
    const rmi_cooked_name *producer = rmi_name_table_producer(&m->names, name, NULL);
    if (!producer || rmi_cooked_find_source(m, shared, producer->name, file) != RM_OK || !file->rule.cooker)
        return RM_ERR_NOT_FOUND;
    return rmi_cooked_take_output(file, name, output);
}

static rm_result cook_unknown_output(rmi_cooked_mount *m, const rmi_shared_rules *shared, const char *name,
                                     rmi_cooked_source *file, rmi_cooked_output *output)
{
    rmi_lock(&m->mutex);
    bool surveyed = m->surveyed;
    uint64_t changes = m->changes;
    rmi_unlock(&m->mutex);
    if (!shared->rules.has_host_cooker)
        return RM_ERR_NOT_FOUND;
    cooked_survey s = {file, shared, name, output, .namesakes = true, .result = RM_ERR_NOT_FOUND};
    char glob[RM_MAX_NAME + 2];
    (void)snprintf(glob, sizeof glob, "%.*s*", (int)rmi_folder_length(name), name);
    rm_result result = rm_list(m->sources, glob, try_source, &s);
    s.namesakes = false;
    if (result == RM_OK && s.result == RM_ERR_NOT_FOUND && !surveyed)
        result = rm_list(m->sources, NULL, try_source, &s);
    if (result != RM_OK || s.result != RM_ERR_NOT_FOUND)
        return result == RM_OK ? s.result : result;
    rmi_lock(&m->mutex);
    m->surveyed = changes == m->changes;
    rmi_unlock(&m->mutex);
    return cook_producer(m, shared, name, file, output); /* another thread may have cooked it meanwhile */
}

rm_result rmi_cooked_find_output(rmi_cooked_mount *m, const rmi_shared_rules *shared, const char *name,
                                 rmi_cooked_source *file, rmi_cooked_output *output)
{
    rm_result result = cook_producer(m, shared, name, file, output);
    return result == RM_ERR_NOT_FOUND ? cook_unknown_output(m, shared, name, file, output) : result;
}
