/* Writes encoded jobs to the pack file, each distinct content once, and finally the index and the header. */
#include "pipeline/pack/pack_writer.h"

#include "base/bytes.h"
#include "base/hash.h"
#include "base/text.h"
#include "common/cook_job.h"

#include <stdlib.h>
#include <string.h>

/* ---- Appending ---- */

static rm_result append_bytes(rmi_pack_output *output, const void *data, size_t size)
{
    uint64_t offset = output->progress.pack_bytes;
    output->progress.pack_bytes += size;
    return rmi_output_write(&output->file, offset, data, size);
}

/* The gap is never written, and reads as zeros. */
static void align(rmi_pack_output *output)
{
    output->progress.pack_bytes += (RMI_PACK_ALIGN - output->progress.pack_bytes % RMI_PACK_ALIGN) % RMI_PACK_ALIGN;
}

static rm_result fail_too_large(void)
{
    return rm_fail(RM_ERR_LIMIT, "a table in the pack's index would exceed 4 GiB; split the files among several packs");
}

static rm_result add_string(rmi_pack_output *output, const char *string, uint32_t *offset)
{
    size_t size = strlen(string) + 1;
    if (output->strings.count > UINT32_MAX - size)
        return fail_too_large();
    if (!RMI_RESERVE(output->allocator, &output->strings, output->strings.count + size))
        return RM_ERR_NO_MEMORY;
    *offset = (uint32_t)output->strings.count;
    memcpy(output->strings.items + *offset, string, size);
    output->strings.count += size;
    return RM_OK;
}

static rm_result add_format(rmi_pack_output *output, const char *format, uint32_t *offset)
{
    bool known = strcmp(output->strings.items + output->last_format, format) == 0;
    rm_result result = known ? RM_OK : add_string(output, format, &output->last_format);
    *offset = output->last_format;
    return result;
}

static const rmi_pack_written *find_entry(const rmi_pack_output *output, const rmi_map *map, uint64_t key)
{
    uintptr_t number = (uintptr_t)rmi_map_get(map, key);
    return number ? &output->entries.items[number - 1] : NULL;
}

/* The entry is the last one. */
static bool remember_entry(rmi_pack_output *output, rmi_map *map, uint64_t key)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the map holds numbers, since the entries move. */
    return rmi_map_get(map, key) || rmi_map_put(output->allocator, map, key, (void *)(uintptr_t)output->entries.count);
}

static bool same_chunks(const rmi_pack_content *a, const rmi_pack_content *b)
{
    return rmi_same_hash(a->hash, b->hash) && a->size == b->size && a->head == b->head && a->uneven == b->uneven;
}

static rm_result begin_entry(rmi_pack_output *output, const rmi_pack_job *job, const rmi_encoded *file)
{
    char name[RM_MAX_NAME + 1];
    if (rmi_cook_resolve(job->file->name, file->name, name) != RM_OK)
        return rm_last_result();
    rmi_pack_written entry = {.content = {file->hash, file->size, rmi_encoded_head(file), file->uneven},
                              .source = job->file->name,
                              .id = rmi_archive_hash_name(name, strlen(name), 0)};
    if (job->size < job->file->size)
        entry.content = (rmi_pack_content){job->file_hash, job->file->size, RMI_PACK_CHUNK_SIZE, file->uneven};
    if (file->uneven)
        output->version = 2;
    const rmi_pack_written *namesake = find_entry(output, &output->by_id, entry.id);
    if (namesake && rmi_compare_folded(output->strings.items + namesake->name, name) == 0)
        return rm_fail(RM_ERR_AMBIGUOUS, "it gives \"%s\", and \"%s\" has given that already", name, namesake->source);

    const rmi_pack_written *twin = find_entry(output, &output->by_hash, entry.content.hash.low);
    output->sharing = twin && same_chunks(&twin->content, &entry.content);
    output->progress.shared_files += output->sharing;
    if (!output->sharing)
        align(output);
    entry.first_chunk =
        output->sharing ? twin->first_chunk : (uint32_t)(output->chunk_table.count / RMI_PACK_CHUNK_BYTES);
    if (add_string(output, name, &entry.name) != RM_OK ||
        (file->format && add_format(output, file->format, &entry.cooked) != RM_OK))
        return rm_last_result();
    bool added = RMI_PUSH(output->allocator, &output->entries, entry) &&
                 remember_entry(output, &output->by_id, entry.id) &&
                 remember_entry(output, &output->by_hash, entry.content.hash.low);
    return added ? RM_OK : RM_ERR_NO_MEMORY;
}

static rm_result append_chunks(rmi_pack_output *output, const rmi_encoded *file)
{
    size_t added = file->chunks.count * RMI_PACK_CHUNK_BYTES;
    if (output->chunk_table.count > UINT32_MAX - added)
        return fail_too_large();
    if (!RMI_RESERVE(output->allocator, &output->chunk_table, output->chunk_table.count + added))
        return RM_ERR_NO_MEMORY;
    uint64_t offset = output->progress.pack_bytes;
    for (size_t i = 0; i < file->chunks.count; i++) {
        const rmi_pack_chunk *chunk = &file->chunks.items[i];
        uint8_t *record = output->chunk_table.items + output->chunk_table.count;
        rmi_put_le64(record + RMI_PACK_CHUNK_OFFSET, offset);
        rmi_put_le64(record + RMI_PACK_CHUNK_CHECKSUM, chunk->checksum);
        rmi_put_le32(record + RMI_PACK_CHUNK_STORED_SIZE, chunk->stored_size);
        rmi_put_le32(record + RMI_PACK_CHUNK_CODEC, chunk->codec | (file->uneven ? chunk->size << 8 : 0));
        output->chunk_table.count += RMI_PACK_CHUNK_BYTES;
        offset += chunk->stored_size;
    }
    return append_bytes(output, file->stored.items, file->stored.count);
}

rm_result rmi_pack_output_append(rmi_pack_output *output, const rmi_pack_job *job)
{
    if (job->offset == 0) {
        output->expected_chain = job->expected_chain;
        output->chain = 0;
        output->reusing = true;
    }
    for (size_t i = 0; i < job->result.outputs.count; i++) {
        const rmi_encoded *file = &job->result.outputs.items[i];
        if (job->offset > 0 && file->uneven != output->entries.items[output->entries.count - 1].content.uneven)
            return rmi_pack_fail_changed();
        if ((job->offset == 0 && begin_entry(output, job, file) != RM_OK) ||
            (!output->sharing && append_chunks(output, file) != RM_OK))
            return rm_last_result();
    }
    output->reusing &= job->report.reused;
    output->chain = rmi_pack_chain(output->chain, job->checksum);
    output->progress.bytes += job->size;
    if (job->offset + job->size < job->file->size)
        return RM_OK;
    output->progress.files++;
    output->progress.cooked_files += !job->result.as_is;
    output->progress.reused_files += output->reusing;
    return job->offset > 0 && output->chain != output->expected_chain ? rmi_pack_fail_changed() : RM_OK;
}

/* ---- The index ---- */

static int compare_keys(const void *left, const void *right)
{
    const uint8_t *a = left, *b = right;
    uint64_t first = rmi_get_le64(a + RMI_PACK_KEY_ID), second = rmi_get_le64(b + RMI_PACK_KEY_ID);
    if (first == second) {
        first = rmi_get_le32(a + RMI_PACK_KEY_ENTRY);
        second = rmi_get_le32(b + RMI_PACK_KEY_ENTRY);
    }
    return (first > second) - (first < second);
}

static void fill_index(const rmi_pack_output *output, uint8_t *index)
{
    size_t count = output->entries.count;
    uint8_t *chunks = index + count * RMI_PACK_ENTRY_BYTES;
    uint8_t *keys = chunks + output->chunk_table.count;
    for (size_t i = 0; i < count; i++) {
        const rmi_pack_written *entry = &output->entries.items[i];
        uint8_t *record = index + i * RMI_PACK_ENTRY_BYTES, *key = keys + i * RMI_PACK_KEY_BYTES;
        rmi_put_le64(record + RMI_PACK_ENTRY_SIZE, entry->content.size);
        rmi_put_le64(record + RMI_PACK_ENTRY_CHECKSUM, entry->content.hash.low);
        rmi_put_le32(record + RMI_PACK_ENTRY_FIRST_CHUNK, entry->first_chunk);
        rmi_put_le32(record + RMI_PACK_ENTRY_HEAD, entry->content.uneven ? RMI_PACK_UNEVEN : entry->content.head);
        rmi_put_le32(record + RMI_PACK_ENTRY_NAME, entry->name);
        rmi_put_le32(record + RMI_PACK_ENTRY_COOKED, entry->cooked);
        rmi_put_le64(key + RMI_PACK_KEY_ID, entry->id);
        rmi_put_le32(key + RMI_PACK_KEY_ENTRY, (uint32_t)i);
    }
    qsort(keys, count, RMI_PACK_KEY_BYTES, compare_keys);
    if (output->chunk_table.count > 0)
        memcpy(chunks, output->chunk_table.items, output->chunk_table.count);
    memcpy(keys + count * RMI_PACK_KEY_BYTES, output->strings.items, output->strings.count);
}

static rm_result write_header(rmi_pack_output *output, uint64_t index_offset, uint64_t index_checksum)
{
    uint8_t header[RMI_PACK_HEADER_BYTES] = RMI_PACK_MAGIC;
    rmi_put_le32(header + RMI_PACK_HEADER_VERSION, output->version);
    rmi_put_le32(header + RMI_PACK_HEADER_CHUNK_SIZE, RMI_PACK_CHUNK_SIZE);
    rmi_put_le64(header + RMI_PACK_HEADER_INDEX_OFFSET, index_offset);
    rmi_put_le32(header + RMI_PACK_HEADER_ENTRY_COUNT, (uint32_t)output->entries.count);
    rmi_put_le32(header + RMI_PACK_HEADER_CHUNK_COUNT, (uint32_t)(output->chunk_table.count / RMI_PACK_CHUNK_BYTES));
    rmi_put_le32(header + RMI_PACK_HEADER_STRINGS_SIZE, (uint32_t)output->strings.count);
    rmi_put_le64(header + RMI_PACK_HEADER_INDEX_CHECKSUM, index_checksum);
    rmi_put_le64(header + RMI_PACK_HEADER_CHECKSUM, rmi_hash_bytes(header, RMI_PACK_HEADER_CHECKSUM));
    return rmi_output_write(&output->file, 0, header, sizeof header);
}

static rm_result write_index(rmi_pack_output *output)
{
    size_t size = output->entries.count * (RMI_PACK_ENTRY_BYTES + RMI_PACK_KEY_BYTES) + output->chunk_table.count +
                  output->strings.count;
    uint8_t *index = rmi_alloc(output->allocator, size);
    if (!index)
        return RM_ERR_NO_MEMORY;
    fill_index(output, index);
    align(output);
    rm_result result = write_header(output, output->progress.pack_bytes, rmi_hash_bytes(index, size));
    if (result == RM_OK)
        result = append_bytes(output, index, size);
    rmi_free(output->allocator, index, size);
    return result;
}

/* ---- Opening and closing ---- */

rm_result rmi_pack_output_open(rmi_pack_output *output, const rm_allocator *allocator, const char *path,
                               const rmi_pack_inputs *inputs)
{
    memset(output, 0, sizeof *output);
    output->allocator = allocator;
    output->version = 1;
    output->progress = (rm_pack_progress){.total_files = inputs->files.count,
                                          .total_bytes = inputs->total_size,
                                          .left_out_files = inputs->left_out,
                                          .pack_bytes = RMI_PACK_HEADER_BYTES};
    rm_result result = rmi_output_open_target(&output->file, path);
    if (result != RM_OK)
        return result;
    /* The empty string comes first, so that an offset of 0 can mean none. */
    result = RMI_RESERVE(allocator, &output->entries, inputs->files.count)
                 ? add_string(output, "", &output->last_format)
                 : RM_ERR_NO_MEMORY;
    return result == RM_OK ? RM_OK : rmi_pack_output_close(output, result);
}

rm_result rmi_pack_output_close(rmi_pack_output *output, rm_result result)
{
    if (result == RM_OK)
        result = write_index(output);
    result = rmi_output_finish(&output->file, result);
    RMI_ARRAY_FREE(output->allocator, &output->entries);
    RMI_ARRAY_FREE(output->allocator, &output->chunk_table);
    RMI_ARRAY_FREE(output->allocator, &output->strings);
    rmi_map_free(output->allocator, &output->by_hash);
    rmi_map_free(output->allocator, &output->by_id);
    return result;
}
