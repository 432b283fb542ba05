/* Choosing a base for each changed part of the new pack, and writing the operation that rebuilds it. */
#include "pipeline/patch/patch_delta.h"

#include "base/assert.h"
#include "base/bytes.h"
#include "pipeline/patch/patch_codecs.h"
#include "pipeline/patch/patch_index.h"

#include <string.h>

/* How far a base reaches beyond the changed range, on each side. */
#define LEAST_MARGIN ((uint64_t)1 << 20)
#define MOST_MARGIN ((RMI_PATCH_LARGEST_BASE - RMI_PATCH_LARGEST_PIECE) / 2)

#define COUNT(array) (sizeof(array) / sizeof(array)[0])

typedef struct range {
    uint64_t offset;
    size_t size;
} range;

/* ---- Operations ---- */

/* Each is an unsigned LEB128: seven bits a byte, the lowest first. */
static rm_result write_numbers(rmi_patch_job *job, const uint64_t *numbers, size_t count)
{
    rm_result result = RM_OK;
    for (size_t i = 0; i < count && result == RM_OK; i++) {
        uint8_t bytes[10];
        size_t size = 0;
        uint64_t rest = numbers[i];
        for (; rest >= 0x80; rest >>= 7)
            bytes[size++] = (uint8_t)(rest | 0x80);
        bytes[size++] = (uint8_t)rest;
        result = rmi_patch_write(job, bytes, size);
    }
    return result;
}

/* The numbers, and then the frame with its size. */
static rm_result write_with_frame(rmi_patch_job *job, const uint64_t *numbers, size_t count, rm_bytes frame)
{
    rm_result result = write_numbers(job, numbers, count);
    if (result == RM_OK)
        result = write_numbers(job, &(uint64_t){frame.size}, 1);
    return result == RM_OK ? rmi_patch_write(job, frame.data, frame.size) : result;
}

rm_result rmi_patch_write_zeros(rmi_patch_job *job, size_t size)
{
    RMI_ASSERT(size <= RMI_PATCH_MOST_ZEROS);
    return write_numbers(job, (uint64_t[]){RMI_PATCH_ZEROS, size}, 2);
}

rm_result rmi_patch_write_copy(rmi_patch_job *job, uint64_t old_offset, uint64_t size)
{
    return write_numbers(job, (uint64_t[]){RMI_PATCH_COPY, old_offset, size}, 3);
}

static rm_result write_stored(rmi_patch_job *job, const rmi_archive *new_pack, range bytes, range base)
{
    RMI_ASSERT(bytes.size <= RMI_PATCH_LARGEST_PIECE && base.size <= RMI_PATCH_LARGEST_BASE);
    rm_bytes frame;
    rm_result result = rmi_patch_read_stored(job, new_pack, bytes.offset, bytes.size, &job->piece);
    if (result == RM_OK)
        result = rmi_patch_read_stored(job, job->old_pack, base.offset, base.size, &job->base);
    if (result == RM_OK)
        result = rmi_patch_make_delta(job, (rm_bytes){job->base.bytes, base.size},
                                      (rm_bytes){job->piece.bytes, bytes.size}, &frame);
    const uint64_t numbers[] = {RMI_PATCH_STORED, base.offset, base.size, bytes.size};
    return result == RM_OK ? write_with_frame(job, numbers, COUNT(numbers), frame) : result;
}

rm_result rmi_patch_write_bytes(rmi_patch_job *job, const rmi_archive *new_pack, uint64_t offset, uint64_t size)
{
    rm_result result = RM_OK;
    for (uint64_t done = 0; done < size && result == RM_OK; done += RMI_PATCH_LARGEST_PIECE)
        result = write_stored(job, new_pack, (range){offset + done, rmi_at_most(size - done, RMI_PATCH_LARGEST_PIECE)},
                              (range){0});
    return result;
}

/* ---- Changed chunks ---- */

const uint8_t *rmi_patch_first_chunk(const rmi_archive *pack, uint32_t entry)
{
    const rmi_pack_index *index = pack->index;
    const uint8_t *record = index->entries + (size_t)entry * RMI_PACK_ENTRY_BYTES;
    return index->chunks + (size_t)rmi_get_le32(record + RMI_PACK_ENTRY_FIRST_CHUNK) * RMI_PACK_CHUNK_BYTES;
}

/* The part of the old file in which a changed range of the new one is likely to have been. Data moves by what was
 * inserted or removed before it, and the difference in size is the best guess for that. */
static range base_around(range changed, uint64_t new_size, uint64_t old_size)
{
    uint64_t margin = LEAST_MARGIN + changed.size + (new_size > old_size ? new_size - old_size : old_size - new_size);
    margin = margin < MOST_MARGIN ? margin : MOST_MARGIN;
    uint64_t size = changed.size + 2 * margin, start = changed.offset > margin ? changed.offset - margin : 0;
    if (size >= old_size)
        return (range){0, (size_t)old_size};
    return (range){start < old_size - size ? start : old_size - size, (size_t)size};
}

/* Whether compressing the run's content, which is in job->piece, gives its stored bytes. It may not if the pack was
 * written with another version of a compressor. */
static rm_result check_reproducible(rmi_patch_job *job, const rmi_changed_run *run, bool *reproducible)
{
    const uint8_t *content = job->piece.bytes;
    *reproducible = true;
    for (size_t i = 0; i < run->count && *reproducible; content += run->sizes[i++]) {
        const uint8_t *record = run->chunks + i * RMI_PACK_CHUNK_BYTES;
        rm_bytes stored;
        rm_result result =
            rmi_patch_encode_chunk(job, record[RMI_PACK_CHUNK_CODEC], (rm_bytes){content, run->sizes[i]}, &stored);
        if (result != RM_OK)
            return result;
        *reproducible = stored.size == rmi_get_le32(record + RMI_PACK_CHUNK_STORED_SIZE) &&
                        rmi_hash_bytes(stored.data, stored.size) == rmi_get_le64(record + RMI_PACK_CHUNK_CHECKSUM);
    }
    return RM_OK;
}

static rm_result write_content(rmi_patch_job *job, const rmi_changed_run *run, range base, rm_bytes frame)
{
    const uint64_t numbers[] = {RMI_PATCH_CONTENT, run->old_entry, base.offset, base.size, run->count};
    rm_result result = write_numbers(job, numbers, COUNT(numbers));
    for (size_t i = 0; i < run->count && result == RM_OK; i++) {
        uint32_t codec = run->chunks[i * RMI_PACK_CHUNK_BYTES + RMI_PACK_CHUNK_CODEC];
        result = write_numbers(job, (uint64_t[]){run->sizes[i], codec}, 2);
    }
    return result == RM_OK ? write_with_frame(job, NULL, 0, frame) : result;
}

/* Writes the run as a delta between contents, unless that cannot work or saves too little to be worth compressing the
 * chunks again on the player's machine. */
static rm_result try_content(rmi_patch_job *job, rmi_archive *new_pack, const rmi_changed_run *run, range base,
                             bool *written)
{
    rm_archive_entry entry;
    rm_bytes frame;
    rm_result result = rmi_patch_read_content(job, new_pack, run->entry, run->start, run->size, &job->piece, &entry);
    if (result == RM_OK)
        result = rmi_patch_read_content(job, job->old_pack, run->old_entry, base.offset, base.size, &job->base, &entry);
    if (result == RM_OK)
        result = rmi_patch_make_delta(job, (rm_bytes){job->base.bytes, base.size},
                                      (rm_bytes){job->piece.bytes, run->size}, &frame);
    if (result == RM_OK && frame.size < run->stored_size - run->stored_size / 8)
        result = check_reproducible(job, run, written);
    return result == RM_OK && *written ? write_content(job, run, base, frame) : result;
}

rm_result rmi_patch_write_run(rmi_patch_job *job, rmi_archive *new_pack, const rmi_changed_run *run)
{
    range stored = {run->stored_offset, run->stored_size};
    if (run->old_entry == RMI_NO_ENTRY)
        return write_stored(job, new_pack, stored, (range){0});
    rm_archive_entry file, old;
    rm_result result = rmi_patch_read_content(job, new_pack, run->entry, 0, 0, &job->piece, &file);
    if (result == RM_OK)
        result = rmi_patch_read_content(job, job->old_pack, run->old_entry, 0, 0, &job->base, &old);
    bool written = false;
    if (result == RM_OK && !job->desc.portable)
        result =
            try_content(job, new_pack, run, base_around((range){run->start, run->size}, file.size, old.size), &written);
    if (result != RM_OK || written)
        return result;

    uint64_t file_offset = rmi_get_le64(rmi_patch_first_chunk(new_pack, run->entry) + RMI_PACK_CHUNK_OFFSET);
    range base = base_around((range){stored.offset - file_offset, stored.size}, file.stored_size, old.stored_size);
    if (base.size > 0)
        base.offset += rmi_get_le64(rmi_patch_first_chunk(job->old_pack, run->old_entry) + RMI_PACK_CHUNK_OFFSET);
    return write_stored(job, new_pack, stored, base);
}

/* ---- The index ---- */

rm_result rmi_patch_write_index(rmi_patch_job *job, const rmi_archive *new_pack)
{
    const rmi_pack_index *stored = new_pack->index;
    rmi_index_copy old, index;
    if (rmi_index_copy_of(job, job->old_pack, &job->base, &old) != RM_OK ||
        rmi_index_copy_of(job, new_pack, &job->piece, &index) != RM_OK)
        return RM_ERR_NO_MEMORY;
    uint8_t *keys = rmi_index_copy_keys(&index);
    size_t keys_size = (size_t)index.entry_count * RMI_PACK_KEY_BYTES, old_size = (size_t)rmi_index_copy_size(&old);
    rmi_index_copy_derive_keys(&index);
    bool derived = memcmp(keys, stored->keys, keys_size) == 0;
    if (derived)
        memset(keys, 0, keys_size);
    else
        memcpy(keys, stored->keys, keys_size);
    rmi_index_copy_make_relative(&old);
    rmi_index_copy_make_relative(&index);

    rm_bytes frame;
    rm_result result =
        rmi_patch_make_delta(job, (rm_bytes){old.bytes, old_size}, (rm_bytes){index.bytes, stored->size}, &frame);
    if (result != RM_OK)
        return result;
    if (stored->size > rmi_patch_largest_index(old_size, frame.size))
        return rmi_patch_write_bytes(job, new_pack, stored->data_end, stored->size);
    const uint64_t numbers[] = {RMI_PATCH_INDEX, index.entry_count, index.chunk_count, index.strings_size, derived};
    return write_with_frame(job, numbers, COUNT(numbers), frame);
}
