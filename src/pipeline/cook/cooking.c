/* Looks a file's result up in the cache, and runs its cooker on a miss.
 *
 * A result's key covers all that its job read, but what a job reads is known only once it has run. So the cache also
 * holds recipes, which list a job's inputs: the last one for each name, and the last one for each content, which
 * serves a file that has moved. A look-up hashes a recipe's inputs as they are now, to get a key. A wrong or outdated
 * recipe thus gives a miss, and never a stale result. */
#include "pipeline/cook/cooking.h"

#include "base/bytes.h"
#include "base/nearest.h"
#include "base/text.h"
#include "common/cook_job.h"
#include "pipeline/cook/command.h"
#include "pipeline/inputs.h"

#include <resmgr/version.h>

#include <string.h>

#define CACHE_VERSION "resmgr cook cache 2, " RM_VERSION_STRING

typedef struct job {
    rmi_recorder recorder; /* first, so that the job serves as the context of rmi_recorder_read */
    rmi_cooking *cooking;
    const rmi_cook_task *task;
    rmi_cook_report *report;
    rmi_hash128 base;                    /* of all that is known before the cooker runs */
    bool asked[RMI_MOST_KEYS];           /* by the index of a setting in the rule */
    const char *mistyped[RMI_MOST_KEYS]; /* a key much like that setting's, which the cooker asked for in vain */
} job;

/* ---- Keys ---- */

/* A key is built up as a chain: each link hashes the key so far with one more part. */
static rmi_hash128 with_hash(rmi_hash128 key, rmi_hash128 part)
{
    uint8_t bytes[32];
    rmi_put_le64(bytes, key.low);
    rmi_put_le64(bytes + 8, key.high);
    rmi_put_le64(bytes + 16, part.low);
    rmi_put_le64(bytes + 24, part.high);
    return rmi_hash128_bytes(bytes, sizeof bytes);
}

static rmi_hash128 with_number(rmi_hash128 key, uint64_t number)
{
    return with_hash(key, (rmi_hash128){number, 0});
}

static rmi_hash128 with_text(rmi_hash128 key, const char *text)
{
    return with_hash(key, rmi_hash128_bytes(text ? text : "", text ? strlen(text) : 0));
}

static rmi_hash128 hash_cooker(const rm_cooker_desc *cooker)
{
    rmi_hash128 key = with_text((rmi_hash128){0}, CACHE_VERSION);
    return cooker ? with_number(with_text(key, cooker->name), cooker->version) : key;
}

static rmi_hash128 hash_settings(const rmi_rule *rule)
{
    rmi_hash128 key = {0};
    for (size_t i = 0; i < rule->count; i++)
        key = with_text(with_text(key, rule->settings[i]->key), rule->settings[i]->value);
    return key;
}

uint64_t rmi_rule_stamp(const rmi_rule *rule)
{
    return with_hash(hash_cooker(rule->cooker), hash_settings(rule)).low;
}

/* How a part is cut depends on the file's header, which is not among its bytes. */
static rmi_hash128 with_cuts(rmi_hash128 key, const rmi_file_part *part)
{
    const rmi_level_cuts *levels = &part->levels;
    for (uint32_t i = 0; i < levels->count; i++)
        key = with_hash(key, (rmi_hash128){levels->at[i], part->offset});
    return with_hash(key, (rmi_hash128){levels->images, levels->image_stride});
}

static void start_recipe(job *j)
{
    const rmi_source_files *sources = &j->cooking->sources;
    const rm_cooker_desc *cooker = j->task->rule->cooker;
    rmi_recipe *recipe = &j->recorder.recipe;
    recipe->content = rmi_hash128_bytes(j->task->bytes.data, j->task->bytes.size);
    recipe->cooker = hash_cooker(cooker);
    recipe->settings = hash_settings(j->task->rule);
    if (cooker) {
        char extension[RMI_EXTENSION_SIZE];
        rmi_extension_of(j->task->name, extension);
        recipe->settings = with_number(with_text(recipe->settings, extension), sources->trusted);
    }
    if (cooker && cooker->cook == rmi_cook_command) /* it sees these paths, and its depfile has them */
        recipe->settings = with_text(with_text(recipe->settings, sources->folder), sources->rules_folder);
    if (j->task->part)
        recipe->settings = with_cuts(recipe->settings, j->task->part);
    j->base = with_hash(with_hash(recipe->cooker, recipe->settings), recipe->content);
}

static rmi_hash128 result_key(const job *j, const rmi_recipe *recipe)
{
    rmi_hash128 key = with_text(j->base, recipe->used_name ? j->task->name : NULL);
    for (size_t i = 0; i < recipe->inputs.count; i++) {
        const rmi_cook_input *input = &recipe->inputs.items[i];
        key = with_hash(with_text(with_number(key, input->kind), input->name), input->hash);
    }
    return with_text(key, "result");
}

static rmi_hash128 recipe_key_by_content(const job *j)
{
    return with_text(j->base, "recipe");
}

static rmi_hash128 recipe_key_by_name(const job *j)
{
    rmi_hash128 key = with_text(with_text((rmi_hash128){0}, j->cooking->sources.folder), j->cooking->desc->target);
    return with_text(with_text(key, j->task->name), "recipe 1");
}

/* ---- The cache ---- */

/* Equal files of one build share a result, and whether the second finds it is a matter of timing. */
static bool made_by_this_build(const job *j, rmi_hash128 key, bool making)
{
    rmi_source_files *sources = &j->cooking->sources;
    rmi_lock(&sources->mutex);
    if (making && sources->build_start_ms)
        (void)rmi_map_put(&sources->allocator, &j->cooking->made, key.low, j->cooking);
    bool made = rmi_map_get(&j->cooking->made, key.low) != NULL;
    rmi_unlock(&sources->mutex);
    return made;
}

static void store_result(const job *j, const rmi_recipe *recipe, const rmi_cook_result *result)
{
    const rm_allocator *allocator = &j->task->allocator;
    rm_writer table = rm_writer_growing(allocator);
    rmi_cook_result_write(&table, result);
    RMI_ARRAY(rm_bytes) pieces = {0};
    bool whole = table.result == RM_OK && RMI_PUSH(allocator, &pieces, ((rm_bytes){table.data, table.size}));
    for (size_t i = 0; whole && i < result->outputs.count; i++)
        whole = RMI_PUSH(allocator, &pieces, rmi_cached_bytes(result, &result->outputs.items[i]));
    if (whole)
        rmi_cook_cache_put(&j->cooking->cache, result_key(j, recipe), pieces.items, pieces.count);
    RMI_ARRAY_FREE(allocator, &pieces);
    rm_writer_free(&table);
}

static void store_recipe(const job *j, rmi_hash128 key, const rmi_recipe *recipe)
{
    rm_writer writer = rm_writer_growing(&j->task->allocator);
    rmi_recipe_write(&writer, recipe);
    if (writer.result == RM_OK)
        rmi_cook_cache_put(&j->cooking->cache, key, &(rm_bytes){writer.data, writer.size}, 1);
    rm_writer_free(&writer);
}

static bool load_recipe(const job *j, rmi_hash128 key, rmi_recipe *recipe)
{
    rmi_cache_entry entry;
    bool found = rmi_cook_cache_get(&j->cooking->cache, key, &j->task->allocator, &entry) &&
                 rmi_recipe_read(&j->task->allocator, entry.bytes, recipe);
    rmi_free(&j->task->allocator, (void *)entry.bytes.data, entry.capacity);
    return found;
}

/* For a result that was stored with another codec, as a mount stores them. */
static bool compress_again(const job *j, rmi_cook_result *result)
{
    const rmi_cook_task *task = j->task;
    bool done = true;
    for (size_t i = 0; done && i < result->outputs.count; i++) {
        rmi_encoded *output = &result->outputs.items[i];
        void *content = rmi_alloc(&task->allocator, (size_t)output->size);
        done = content && rmi_decode_chunks(output, content) == RM_OK &&
               rmi_encode_chunks(task->compressor, &task->allocator, task->codec, task->part, content, output) == RM_OK;
        rmi_free(&task->allocator, content, (size_t)output->size);
    }
    result->encoding = rmi_encoding_of(task->codec);
    return done;
}

static bool load_result(const job *j, const rmi_recipe *recipe, rmi_cook_result *result)
{
    const rmi_cook_task *task = j->task;
    rmi_hash128 key = result_key(j, recipe);
    rmi_cache_entry entry;
    bool found = rmi_cook_cache_get(&j->cooking->cache, key, &task->allocator, &entry) &&
                 rmi_cook_result_read(&task->allocator, entry.bytes, task->bytes, result);
    rmi_free(&task->allocator, (void *)entry.bytes.data, entry.capacity);
    if (found && !task->any_codec && result->encoding != rmi_encoding_of(task->codec)) {
        found = compress_again(j, result);
        if (found)
            store_result(j, recipe, result);
        else
            rmi_cook_result_free(&task->allocator, result);
    }
    j->report->reused = found && !made_by_this_build(j, key, false);
    return found;
}

/* Brings the hashes of a recipe's inputs up to date, and stores the first name whose hash changed. */
static bool refresh_inputs(job *j, rmi_recipe *recipe, const char **changed)
{
    for (size_t i = 0; i < recipe->inputs.count; i++) {
        rmi_cook_input *input = &recipe->inputs.items[i];
        rmi_hash128 old = input->hash;
        bool readable = rmi_recorder_hash(&j->recorder, input->kind, input->name, &input->hash) == RM_OK;
        if (!*changed && (!readable || !rmi_same_hash(old, input->hash)))
            *changed = input->name;
        if (!readable)
            return false;
    }
    return true;
}

/* Says how this job differs from the last one of its name. False if it does not. */
static bool explain_recook(const job *j, const rmi_recipe *last, const char *changed_input)
{
    const rmi_recipe *now = &j->recorder.recipe;
    const char *reason = !last                                           ? "it is new"
                         : !rmi_same_hash(last->cooker, now->cooker)     ? "its cooker, or that one's version, changed"
                         : !rmi_same_hash(last->content, now->content)   ? "its contents changed"
                         : !rmi_same_hash(last->settings, now->settings) ? "its settings changed"
                                                                         : NULL;
    rmi_text text = rmi_text_fixed(j->report->reason, sizeof j->report->reason);
    if (!reason && changed_input)
        rmi_text_printf(&text, "\"%.170s\" changed", changed_input);
    else
        rmi_text_printf(&text, "%s", reason ? reason : "its result is missing from the cache, or damaged");
    return reason || changed_input;
}

static bool find_cooked(job *j, rmi_cook_result *result)
{
    rmi_recipe last = {0}, moved = {0};
    const char *changed = NULL, *ignored = NULL;
    bool has_last = load_recipe(j, recipe_key_by_name(j), &last);
    rmi_recipe *used = has_last && refresh_inputs(j, &last, &changed) && load_result(j, &last, result) ? &last : NULL;
    bool differs = explain_recook(j, has_last ? &last : NULL, changed);
    /* A recipe with no inputs is not stored by content, since an empty one serves as well. */
    if (!used && (!load_recipe(j, recipe_key_by_content(j), &moved) || refresh_inputs(j, &moved, &ignored)) &&
        load_result(j, &moved, result))
        used = &moved;
    if (used && (differs || used == &moved)) {
        used->content = j->recorder.recipe.content;
        used->cooker = j->recorder.recipe.cooker;
        used->settings = j->recorder.recipe.settings;
        store_recipe(j, recipe_key_by_name(j), used);
    }
    rmi_recipe_free(&j->task->allocator, &last);
    rmi_recipe_free(&j->task->allocator, &moved);
    return used != NULL;
}

static void store_with_recipe(const job *j, const rmi_cook_result *result)
{
    const rmi_recipe *recipe = &j->recorder.recipe;
    (void)made_by_this_build(j, result_key(j, recipe), true);
    store_result(j, recipe, result);
    if (recipe->inputs.count > 0 || recipe->used_name)
        store_recipe(j, recipe_key_by_content(j), recipe);
    if (j->task->rule->cooker)
        store_recipe(j, recipe_key_by_name(j), recipe);
}

/* ---- Running the cooker ---- */

/* "scale_x" and "scale_y" are two keys, not one and its typo. */
static bool looks_mistyped(const char *written, const char *wanted)
{
    size_t length = strlen(wanted);
    return length >= 4 && rmi_edit_distance(written, wanted, 1) == 1 &&
           !(strlen(written) == length && rmi_compare_folded_n(written, wanted, length - 1) == 0);
}

static const char *give_setting(rm_cook *cook, const char *key)
{
    job *j = cook->context;
    const rmi_rule *rule = j->task->rule;
    for (size_t i = 0; i < rule->count; i++) {
        if (rmi_compare_folded(rule->settings[i]->key, key) == 0) {
            j->asked[i] = true;
            return rule->settings[i]->value;
        }
    }
    for (size_t i = 0; i < rule->count && !rule->cooker->settings; i++) {
        char *copy = !j->mistyped[i] && looks_mistyped(rule->settings[i]->key, key)
                         ? rm_cook_alloc(cook, strlen(key) + 1)
                         : NULL;
        if (copy)
            j->mistyped[i] = memcpy(copy, key, strlen(key) + 1);
    }
    return NULL;
}

/* A cooker that does not declare its keys reveals them by asking. */
static rm_result check_for_typos(const job *j)
{
    const rmi_rule *rule = j->task->rule;
    for (size_t i = 0; i < rule->count; i++) {
        if (!j->mistyped[i] || j->asked[i])
            continue;
        rm_fail(RM_ERR_CORRUPT, "\"%s\" is not a key of the cooker %s; did you mean \"%s\"?", rule->settings[i]->key,
                rule->cooker->name, j->mistyped[i]);
        return rmi_rules_fail_at(j->task->rules, rule->settings[i]->line);
    }
    return RM_OK;
}

static rm_result add_task_output(const rmi_cook_task *task, const rmi_cook_output *output, rmi_hash128 hash,
                                 rmi_cook_result *result)
{
    const rm_allocator *allocator = &task->allocator;
    if (!RMI_PUSH(allocator, &result->outputs, ((rmi_encoded){.size = output->bytes.size, .hash = hash})))
        return RM_ERR_NO_MEMORY;
    rmi_encoded *encoded = &result->outputs.items[result->outputs.count - 1];
    encoded->name = output->name ? rmi_copy_string(allocator, output->name) : NULL;
    encoded->format = output->format ? rmi_copy_string(allocator, output->format) : NULL;
    if ((output->name && !encoded->name) || (output->format && !encoded->format))
        return RM_ERR_NO_MEMORY;
    return rmi_encode_chunks(task->compressor, allocator, task->codec, task->part, output->bytes.data, encoded);
}

static rm_result cook_and_compress(job *j, rmi_cook_result *out)
{
    const rmi_cook_task *task = j->task;
    const rm_cooker_desc *cooker = task->rule->cooker;
    rm_cook cook = {.allocator = task->allocator,
                    .name = task->name,
                    .bytes = task->bytes,
                    .trusted = j->cooking->sources.trusted,
                    .setting = give_setting,
                    .read = rmi_recorder_read,
                    .context = j};
    rm_result result = cooker ? rmi_cook_run(&cook, cooker->cook, cooker->user) : RM_OK;
    if (check_for_typos(j) != RM_OK)
        result = rm_last_result();
    j->recorder.recipe.used_name = cook.used_name;
    out->encoding = rmi_encoding_of(task->codec);
    out->as_is = cook.outputs.count == 0;
    if (result == RM_OK && out->as_is)
        result = add_task_output(task, &(rmi_cook_output){.bytes = task->bytes}, j->recorder.recipe.content, out);
    for (size_t i = 0; result == RM_OK && i < cook.outputs.count; i++) {
        const rmi_cook_output *output = &cook.outputs.items[i];
        result = add_task_output(task, output, rmi_hash128_bytes(output->bytes.data, output->bytes.size), out);
    }
    rmi_cook_free(&cook);
    return result;
}

rm_result rmi_cook_file(rmi_cooking *cooking, const rmi_cook_task *task, rmi_cook_result *result,
                        rmi_cook_report *report)
{
    *result = (rmi_cook_result){0};
    *report = (rmi_cook_report){0};
    const rm_cooker_desc *cooker = task->rule->cooker;
    int64_t start_ms = cooking->sources.build_start_ms ? cooking->sources.build_start_ms : rmi_wall_ms();
    job j = {
        {&cooking->sources, task->name, task->allocator, task->on_input, task->user, start_ms}, cooking, task, report};
    start_recipe(&j);
    bool cached = cooking->has_cache && (!cooker || cooker->name);
    if (cached && (cooker ? find_cooked(&j, result) : load_result(&j, &j.recorder.recipe, result))) {
        report->reason[0] = '\0';
        report->cacheable = true;
        return RM_OK;
    }
    if (cooker && !cached)
        (void)snprintf(report->reason, sizeof report->reason, "it is not cached");
    rm_result outcome = cook_and_compress(&j, result);
    report->input_changed = j.recorder.doubt == RMI_INPUT_CHANGED;
    report->cacheable = cached && j.recorder.doubt == RMI_CACHEABLE;
    if (outcome != RM_OK)
        rmi_cook_result_free(&task->allocator, result);
    else if (report->cacheable)
        store_with_recipe(&j, result);
    rmi_recipe_free(&task->allocator, &j.recorder.recipe);
    return outcome;
}

/* ---- Opening and closing ---- */

static rm_result find_folders(rmi_source_files *sources, const rmi_cooking_desc *desc)
{
    rm_result result = desc->folder ? rmi_real_path(desc->folder, sources->folder) : RM_OK;
    if (result != RM_OK || !desc->cook->rules)
        return result;
    char folder[RMI_PATH_SIZE];
    (void)snprintf(folder, sizeof folder, "%.*s.", (int)rmi_folder_length(desc->cook->rules), desc->cook->rules);
    return rmi_real_path(folder, sources->rules_folder);
}

rm_result rmi_cooking_open(rmi_cooking *cooking, const rmi_cooking_desc *desc)
{
    memset(cooking, 0, sizeof *cooking);
    cooking->desc = desc->cook;
    rmi_source_files *sources = &cooking->sources;
    sources->rm = desc->rm;
    sources->allocator = rm_get_allocator(desc->rm);
    sources->folder_mount = desc->folder_mount;
    sources->trusted = desc->trusted;
    sources->dot_files = desc->dot_files;
    sources->build_start_ms = desc->one_build ? rmi_wall_ms() : 0;
    rmi_mutex_init(&sources->mutex);
    rm_result result = find_folders(sources, desc);
    cooking->has_cache = result == RM_OK && (desc->cook->cache || !desc->one_build);
    if (cooking->has_cache)
        result = rmi_cook_cache_open(&cooking->cache, desc->rm, desc->cook->cache, desc->cook->max_cache_bytes);
    if (result == RM_OK && sources->folder[0] && strcmp(cooking->cache.folder, sources->folder) == 0)
        return rm_fail(RM_ERR_ARGUMENT, "the cook cache needs a folder of its own, not the one with the sources");
    return result;
}

void rmi_cooking_close(rmi_cooking *cooking)
{
    if (!cooking->desc)
        return;
    if (cooking->has_cache)
        rmi_cook_cache_close(&cooking->cache);
    rmi_map_free(&cooking->sources.allocator, &cooking->made);
    rmi_source_files_free(&cooking->sources);
    rmi_mutex_destroy(&cooking->sources.mutex);
}

bool rmi_cooking_is_cache_file(const rmi_cooking *cooking, const char *name)
{
    const char *inner =
        cooking->sources.folder[0] ? rmi_path_below(cooking->sources.folder, cooking->cache.folder) : NULL;
    return inner && *inner && rmi_path_below(inner, name);
}
