/* Writes and parses the records of the cook cache. */
#include "pipeline/cook/records.h"

#include <string.h>

#define CHUNK_RECORD_SIZE 20

static void write_hash(rm_writer *writer, rmi_hash128 hash)
{
    rm_write_u64(writer, hash.low);
    rm_write_u64(writer, hash.high);
}

static rmi_hash128 read_hash(rm_reader *reader)
{
    rmi_hash128 hash;
    hash.low = rm_read_u64(reader);
    hash.high = rm_read_u64(reader);
    return hash;
}

/* ---- Recipes ---- */

rm_result rmi_recipe_add(const rm_allocator *allocator, rmi_recipe *recipe, rmi_input_kind kind, const char *name,
                         rmi_hash128 hash)
{
    rmi_cook_input input = {kind, rmi_copy_string(allocator, name), hash};
    if (input.name && RMI_PUSH(allocator, &recipe->inputs, input))
        return RM_OK;
    rmi_free_string(allocator, input.name);
    return RM_ERR_NO_MEMORY;
}

void rmi_recipe_free(const rm_allocator *allocator, rmi_recipe *recipe)
{
    for (size_t i = 0; i < recipe->inputs.count; i++)
        rmi_free_string(allocator, recipe->inputs.items[i].name);
    RMI_ARRAY_FREE(allocator, &recipe->inputs);
    *recipe = (rmi_recipe){0};
}

void rmi_recipe_write(rm_writer *writer, const rmi_recipe *recipe)
{
    write_hash(writer, recipe->content);
    write_hash(writer, recipe->cooker);
    write_hash(writer, recipe->settings);
    rm_write_bool(writer, recipe->used_name);
    rm_write_count(writer, recipe->inputs.count);
    for (size_t i = 0; i < recipe->inputs.count; i++) {
        const rmi_cook_input *input = &recipe->inputs.items[i];
        rm_write_u8(writer, (uint8_t)input->kind);
        rm_write_string(writer, input->name);
        write_hash(writer, input->hash);
    }
}

bool rmi_recipe_read(const rm_allocator *allocator, rm_bytes record, rmi_recipe *recipe)
{
    rm_reader reader = rm_reader_over(record);
    recipe->content = read_hash(&reader);
    recipe->cooker = read_hash(&reader);
    recipe->settings = read_hash(&reader);
    recipe->used_name = rm_read_bool(&reader);
    bool sound = true;
    for (size_t left = rm_read_count(&reader, sizeof(rmi_hash128)); sound && left > 0; left--) {
        uint8_t kind = rm_read_u8(&reader);
        const char *name = rm_read_string(&reader);
        rmi_hash128 hash = read_hash(&reader);
        sound = reader.result == RM_OK && kind <= RMI_INPUT_PROGRAM &&
                rmi_recipe_add(allocator, recipe, (rmi_input_kind)kind, name, hash) == RM_OK;
    }
    if (sound && reader.result == RM_OK && rm_reader_left(&reader) == 0)
        return true;
    rmi_recipe_free(allocator, recipe);
    return false;
}

/* ---- Results ---- */

void rmi_cook_result_free(const rm_allocator *allocator, rmi_cook_result *result)
{
    for (size_t i = 0; i < result->outputs.count; i++)
        rmi_encoded_free(allocator, &result->outputs.items[i]);
    RMI_ARRAY_FREE(allocator, &result->outputs);
    *result = (rmi_cook_result){0};
}

void rmi_cook_result_write(rm_writer *writer, const rmi_cook_result *result)
{
    rm_write_u64(writer, result->encoding);
    rm_write_bool(writer, result->as_is);
    rm_write_count(writer, result->outputs.count);
    for (size_t i = 0; i < result->outputs.count; i++) {
        const rmi_encoded *output = &result->outputs.items[i];
        rm_write_string(writer, output->name ? output->name : "");
        rm_write_string(writer, output->format ? output->format : "");
        rm_write_u64(writer, output->size);
        write_hash(writer, output->hash);
        rm_write_bool(writer, output->uneven);
        rm_write_count(writer, output->chunks.count);
        for (size_t number = 0; number < output->chunks.count; number++) {
            const rmi_pack_chunk *chunk = &output->chunks.items[number];
            rm_write_u64(writer, chunk->checksum);
            rm_write_u32(writer, chunk->size);
            rm_write_u32(writer, chunk->stored_size);
            rm_write_u32(writer, chunk->codec);
        }
    }
}

static bool is_the_source(const rmi_cook_result *result, uint64_t size, uint64_t stored_size)
{
    return result->as_is && stored_size == size;
}

rm_bytes rmi_cached_bytes(const rmi_cook_result *result, const rmi_encoded *output)
{
    bool omitted = is_the_source(result, output->size, output->stored.count);
    return (rm_bytes){output->stored.items, omitted ? 0 : output->stored.count};
}

static bool read_optional_string(const rm_allocator *allocator, rm_reader *reader, char **copy)
{
    const char *string = rm_read_string(reader);
    if (reader->result != RM_OK || strlen(string) > RM_MAX_NAME)
        return false;
    *copy = *string ? rmi_copy_string(allocator, string) : NULL;
    return *copy || !*string;
}

static bool read_output_table(const rm_allocator *allocator, rm_reader *reader, rmi_encoded *output)
{
    if (!read_optional_string(allocator, reader, &output->name) ||
        !read_optional_string(allocator, reader, &output->format))
        return false;
    output->size = rm_read_u64(reader);
    output->hash = read_hash(reader);
    output->uneven = rm_read_bool(reader);
    size_t count = rm_read_count(reader, CHUNK_RECORD_SIZE);
    if (output->size > SIZE_MAX / 2 || !RMI_RESERVE(allocator, &output->chunks, count))
        return false;
    uint64_t start = 0;
    for (size_t number = 0; number < count; number++) {
        rmi_pack_chunk *chunk = &output->chunks.items[output->chunks.count++];
        chunk->checksum = rm_read_u64(reader);
        chunk->size = rm_read_u32(reader);
        chunk->stored_size = rm_read_u32(reader);
        chunk->codec = rm_read_u32(reader);
        uint32_t size = chunk->size;
        size_t most = rmi_at_most(output->size - start,
                                  start == 0 && !output->uneven ? rmi_encoded_head(output) : RMI_PACK_CHUNK_SIZE);
        if (size == 0 || size > most || (size < most && !output->uneven))
            return false;
        start += size;
        bool fits = chunk->codec == RMI_PACK_STORED ? chunk->stored_size == size
                                                    : chunk->stored_size > 0 && chunk->stored_size < size;
        if (!fits || chunk->codec > RMI_PACK_ZSTD)
            return false;
    }
    return reader->result == RM_OK && start == output->size;
}

static bool read_output_bytes(const rm_allocator *allocator, rm_reader *reader, rm_bytes source,
                              const rmi_cook_result *result, rmi_encoded *output)
{
    size_t size = 0;
    for (size_t i = 0; i < output->chunks.count; i++)
        size += output->chunks.items[i].stored_size;
    rm_bytes bytes = is_the_source(result, output->size, size) ? source : rm_read_bytes(reader, size);
    if (reader->result != RM_OK || bytes.size != size || !RMI_RESERVE(allocator, &output->stored, size))
        return false;
    if (size > 0)
        memcpy(output->stored.items, bytes.data, size);
    output->stored.count = size;
    return true;
}

bool rmi_cook_result_read(const rm_allocator *allocator, rm_bytes record, rm_bytes source, rmi_cook_result *result)
{
    rm_reader reader = rm_reader_over(record);
    result->encoding = rm_read_u64(&reader);
    result->as_is = rm_read_bool(&reader);
    size_t count = rm_read_count(&reader, sizeof(rmi_hash128));
    bool sound = count > 0 && (count == 1 || !result->as_is);
    for (size_t i = 0; sound && i < count; i++) {
        sound = RMI_PUSH(allocator, &result->outputs, (rmi_encoded){0}) &&
                read_output_table(allocator, &reader, &result->outputs.items[i]);
    }
    for (size_t i = 0; sound && i < count; i++)
        sound = read_output_bytes(allocator, &reader, source, result, &result->outputs.items[i]);
    if (sound && rm_reader_left(&reader) == 0)
        return true;
    rmi_cook_result_free(allocator, result);
    return false;
}
