/* Delta-coding a copy of a pack's index (its "relative form"), and undoing that. patch_index.h says why. */
#include "pipeline/patch/patch_index.h"

#include "base/bytes.h"

#include <stdlib.h>
#include <string.h>

#define SAME_FORMAT UINT32_MAX /* in the relative form: cooked to the same format as the last cooked file */

uint64_t rmi_index_copy_size(const rmi_index_copy *index)
{
    return (uint64_t)index->entry_count * (RMI_PACK_ENTRY_BYTES + RMI_PACK_KEY_BYTES) +
           (uint64_t)index->chunk_count * RMI_PACK_CHUNK_BYTES + index->strings_size;
}

static uint8_t *entry_record_at(const rmi_index_copy *index, size_t number)
{
    return index->bytes + number * RMI_PACK_ENTRY_BYTES;
}

static uint8_t *chunk_record_at(const rmi_index_copy *index, size_t number)
{
    return entry_record_at(index, index->entry_count) + number * RMI_PACK_CHUNK_BYTES;
}

uint8_t *rmi_index_copy_keys(const rmi_index_copy *index)
{
    return chunk_record_at(index, index->chunk_count);
}

rm_result rmi_index_copy_of(rmi_patch_job *job, const rmi_archive *pack, rmi_patch_buffer *into, rmi_index_copy *index)
{
    const rmi_pack_index *stored = pack->index;
    *index = (rmi_index_copy){.bytes = rmi_patch_reserve(job, into, stored->size),
                              .entry_count = pack->entry_count,
                              .chunk_count = stored->chunk_count,
                              .strings_size = stored->strings_size};
    if (!index->bytes)
        return RM_ERR_NO_MEMORY;
    memcpy(index->bytes, stored->entries, stored->size);
    return RM_OK;
}

/* ---- Converting. Sums wrap around, so even a damaged index converts back exactly ---- */

/* Converts one field, and returns its absolute value. */
static uint32_t convert_number(uint8_t *field, uint32_t previous, bool to_relative)
{
    uint32_t value = rmi_get_le32(field);
    rmi_put_le32(field, to_relative ? value - previous : value + previous);
    return to_relative ? value : value + previous;
}

/* Turns `last` into SAME_FORMAT and the reverse, so the conversion is its own inverse. Returns the next entry's `last`:
 * this entry's format, unless it is not cooked. */
static uint32_t convert_format(uint8_t *field, uint32_t last, bool to_relative)
{
    uint32_t value = rmi_get_le32(field);
    uint32_t swapped = value == last ? SAME_FORMAT : value == SAME_FORMAT ? last : value;
    rmi_put_le32(field, swapped);
    uint32_t absolute = to_relative ? value : swapped;
    return absolute != 0 ? absolute : last;
}

static void convert_offsets(const rmi_index_copy *index, bool to_relative)
{
    uint32_t first_chunk = 0, name = 0, format = SAME_FORMAT;
    for (size_t i = 0; i < index->entry_count; i++) {
        uint8_t *entry = entry_record_at(index, i);
        first_chunk = convert_number(entry + RMI_PACK_ENTRY_FIRST_CHUNK, first_chunk, to_relative);
        name = convert_number(entry + RMI_PACK_ENTRY_NAME, name, to_relative);
        format = convert_format(entry + RMI_PACK_ENTRY_COOKED, format, to_relative);
    }
    uint64_t end = 0; /* of the chunk before */
    for (size_t i = 0; i < index->chunk_count; i++) {
        uint8_t *chunk = chunk_record_at(index, i);
        uint64_t offset = rmi_get_le64(chunk + RMI_PACK_CHUNK_OFFSET);
        rmi_put_le64(chunk + RMI_PACK_CHUNK_OFFSET, to_relative ? offset - end : offset + end);
        end = (to_relative ? offset : offset + end) + rmi_get_le32(chunk + RMI_PACK_CHUNK_STORED_SIZE);
    }
}

void rmi_index_copy_make_relative(const rmi_index_copy *index)
{
    convert_offsets(index, true);
}

void rmi_index_copy_make_absolute(const rmi_index_copy *index)
{
    convert_offsets(index, false);
}

/* ---- Keys ---- */

static int compare_index_keys(const void *left, const void *right)
{
    const uint8_t *a = left, *b = right;
    uint64_t a_id = rmi_get_le64(a + RMI_PACK_KEY_ID), b_id = rmi_get_le64(b + RMI_PACK_KEY_ID);
    if (a_id != b_id)
        return a_id < b_id ? -1 : 1;
    uint32_t a_entry = rmi_get_le32(a + RMI_PACK_KEY_ENTRY), b_entry = rmi_get_le32(b + RMI_PACK_KEY_ENTRY);
    return (a_entry > b_entry) - (a_entry < b_entry);
}

void rmi_index_copy_derive_keys(const rmi_index_copy *index)
{
    uint8_t *keys = rmi_index_copy_keys(index);
    const char *strings = (const char *)keys + (size_t)index->entry_count * RMI_PACK_KEY_BYTES;
    for (uint32_t i = 0; i < index->entry_count; i++) {
        size_t offset = rmi_at_most(rmi_get_le32(entry_record_at(index, i) + RMI_PACK_ENTRY_NAME), index->strings_size);
        const char *name = strings + offset;
        const char *end = memchr(name, '\0', rmi_at_most(index->strings_size - offset, RM_MAX_NAME + 1));
        uint8_t *key = keys + (size_t)i * RMI_PACK_KEY_BYTES;
        rmi_put_le64(key + RMI_PACK_KEY_ID, rmi_archive_hash_name(name, end ? (size_t)(end - name) : 0, 0));
        rmi_put_le32(key + RMI_PACK_KEY_ENTRY, i);
    }
    qsort(keys, index->entry_count, RMI_PACK_KEY_BYTES, compare_index_keys);
}
