/* Keeps plain copies of the outputs that are read in parts, and tells whether a copy is up to date. */
#include "pipeline/cook/streamed.h"

#include "pipeline/cook/watch.h"

/* A file can change again within the tick of its time, which is 2 s on FAT, and keep its stamp. */
#define FRESH_SECONDS 3

typedef struct known_copy {
    rmi_output_origin origin;
    rmi_hash128 key;
    uint64_t stamp, size;
    char *format;
} known_copy;

/* ---- Origins ---- */

static bool is_fresh(int64_t modified)
{
    int64_t age = rmi_wall_ms() / 1000 - modified;
    return age > -FRESH_SECONDS && age < FRESH_SECONDS;
}

/* False if the stamp is unknown, or could miss a change. */
static bool stamp_input(const rmi_cooking *cooking, rmi_input_kind kind, const char *name, uint64_t *stamp)
{
    rmi_file_status status;
    rm_result result = rmi_input_status(&cooking->sources, kind, name, &status);
    *stamp = result == RM_OK ? status.stamp | 1 : 0;
    return result == RM_OK ? !is_fresh(status.modified_ns / 1000000000) : result == RM_ERR_NOT_FOUND;
}

rmi_output_origin rmi_origin_start(const rmi_cooking *cooking, const char *name, uint64_t stamp, int64_t modified)
{
    return (rmi_output_origin){
        .id = rm_hash_name(name), .stamp = stamp, .reliable = cooking->cache.folder[0] && !is_fresh(modified)};
}

void rmi_origin_add(const rmi_cooking *cooking, rmi_output_origin *origin, rmi_input_kind kind, const char *name)
{
    const rm_allocator *allocator = &cooking->sources.allocator;
    rmi_stamped_input input = {.kind = kind};
    if (origin->reliable && stamp_input(cooking, kind, name, &input.stamp))
        input.name = rmi_copy_string(allocator, name);
    origin->reliable = input.name && RMI_PUSH(allocator, &origin->inputs, input);
    if (!origin->reliable)
        rmi_free_string(allocator, input.name);
}

static bool inputs_are_unchanged(const rmi_cooking *cooking, const rmi_output_origin *origin)
{
    for (size_t i = 0; i < origin->inputs.count; i++) {
        const rmi_stamped_input *input = &origin->inputs.items[i];
        uint64_t stamp;
        if (!stamp_input(cooking, input->kind, input->name, &stamp) || stamp != input->stamp)
            return false;
    }
    return true;
}

static void free_origin(const rm_allocator *allocator, rmi_output_origin *origin)
{
    for (size_t i = 0; i < origin->inputs.count; i++)
        rmi_free_string(allocator, origin->inputs.items[i].name);
    RMI_ARRAY_FREE(allocator, &origin->inputs);
}

void rmi_cooked_output_free(const rm_allocator *allocator, rmi_cooked_output *output)
{
    if (output->has_copy)
        rmi_file_close(output->copy);
    free_origin(allocator, &output->origin);
    rmi_encoded_free(allocator, &output->encoded);
    *output = (rmi_cooked_output){0};
}

/* ---- Copies ---- */

static void free_copy(const rm_allocator *allocator, known_copy *copy)
{
    if (!copy)
        return;
    free_origin(allocator, &copy->origin);
    rmi_free_string(allocator, copy->format);
    RMI_DELETE(allocator, copy);
}

void rmi_streamed_add(rmi_streamed_outputs *streamed, rmi_cooked_output *output)
{
    const rm_allocator *allocator = &streamed->cooking->sources.allocator;
    rmi_encoded *encoded = &output->encoded;
    rm_bytes bytes = {encoded->stored.items, encoded->stored.count};
    uint64_t stamp;
    if (!output->origin.reliable || !rmi_cook_cache_ensure(&streamed->cooking->cache, encoded->hash, bytes, &stamp))
        return;
    known_copy *copy = RMI_NEW(allocator, known_copy);
    if (!copy)
        return;
    *copy = (known_copy){output->origin, encoded->hash, stamp, encoded->size, encoded->format};
    output->origin = (rmi_output_origin){0};
    encoded->format = NULL;
    rmi_lock(&streamed->mutex);
    free_copy(allocator, rmi_map_remove(&streamed->by_id, copy->origin.id));
    if (!rmi_map_put(allocator, &streamed->by_id, copy->origin.id, copy))
        free_copy(allocator, copy);
    rmi_unlock(&streamed->mutex);
}

bool rmi_streamed_open(rmi_streamed_outputs *streamed, rmi_cooked_output *output)
{
    const rmi_cooking *cooking = streamed->cooking;
    const rm_allocator *allocator = &cooking->sources.allocator;
    rmi_lock(&streamed->mutex);
    const known_copy *copy = rmi_map_get(&streamed->by_id, output->origin.id);
    bool current = copy && copy->origin.stamp == output->origin.stamp && inputs_are_unchanged(cooking, &copy->origin);
    char *format = current && copy->format ? rmi_copy_string(allocator, copy->format) : NULL;
    output->has_copy = current && (format || !copy->format) &&
                       rmi_cook_cache_open_entry(&cooking->cache, copy->key, copy->stamp, &output->copy);
    if (output->has_copy)
        output->encoded = (rmi_encoded){.format = format, .size = copy->size};
    else
        rmi_free_string(allocator, format);
    rmi_unlock(&streamed->mutex);
    return output->has_copy;
}

void rmi_streamed_free(rmi_streamed_outputs *streamed, const rm_allocator *allocator)
{
    for (size_t i = 0; i < streamed->by_id.capacity; i++)
        free_copy(allocator, streamed->by_id.entries[i].value);
    rmi_map_free(allocator, &streamed->by_id);
    rmi_mutex_destroy(&streamed->mutex);
}
