/* rm_patch_create: goes through the new pack from start to end, and finds for each chunk whether the old pack has it.
 */
#include "base/bytes.h"
#include "base/map.h"
#include "base/text.h"
#include "pipeline/patch/patch_codecs.h"
#include "pipeline/patch/patch_delta.h"

#include <string.h>

typedef struct differ {
    rmi_patch_job job;
    rmi_archive *new_pack;
    rmi_map old_chunks; /* checksum -> chunk record */
    rmi_map old_files;  /* the hash of a name without its folders -> entry record */
    rmi_patch_buffer chunk;

    /* The new pack up to `covered` has been written, but for its end, which is a copy or a run that may still grow. At
     * most one of those two is not empty. */
    uint64_t covered;
    uint64_t copy_offset, copy_size;
    rmi_changed_run run;
} differ;

/* ---- What the old pack has ---- */

static uint64_t hash_of_last_part(const char *name)
{
    name += rmi_folder_length(name);
    return rmi_archive_hash_name(name, strlen(name), 0);
}

static rm_result map_old_pack(differ *d)
{
    const rmi_archive *old = d->job.old_pack;
    const rmi_pack_index *index = old->index;
    for (size_t i = 0; i < index->chunk_count; i++) {
        const uint8_t *record = index->chunks + i * RMI_PACK_CHUNK_BYTES;
        if (!rmi_map_put(&d->job.allocator, &d->old_chunks, rmi_get_le64(record + RMI_PACK_CHUNK_CHECKSUM),
                         (void *)record))
            return RM_ERR_NO_MEMORY;
    }
    /* Only a file whose own name has gone from the new pack can have been moved. */
    for (uint32_t i = 0, unused; i < old->entry_count; i++) {
        rm_archive_entry entry;
        rmi_pack_describe(old, i, &entry);
        const uint8_t *record = index->entries + (size_t)i * RMI_PACK_ENTRY_BYTES;
        if (rmi_pack_find(d->new_pack, entry.name, &unused) == RM_ERR_NOT_FOUND &&
            !rmi_map_put(&d->job.allocator, &d->old_files, hash_of_last_part(entry.name), (void *)record))
            return RM_ERR_NO_MEMORY;
    }
    return RM_OK;
}

static uint32_t earlier_version_of(const differ *d, const char *name)
{
    uint32_t number;
    if (rmi_pack_find(d->job.old_pack, name, &number) == RM_OK)
        return number;
    const rmi_pack_index *index = d->job.old_pack->index;
    const uint8_t *moved = rmi_map_get(&d->old_files, hash_of_last_part(name));
    return moved ? (uint32_t)((moved - index->entries) / RMI_PACK_ENTRY_BYTES) : RMI_NO_ENTRY;
}

/* Whether the old pack has, at this offset, the size bytes that are in d->chunk. */
static rm_result old_pack_has(differ *d, uint64_t offset, size_t size, bool *has)
{
    const rmi_archive *old = d->job.old_pack;
    *has = offset <= old->size && size <= old->size - offset;
    rm_result result = *has ? rmi_patch_read_stored(&d->job, old, offset, size, &d->job.block) : RM_OK;
    *has = *has && result == RM_OK && memcmp(d->job.block.bytes, d->chunk.bytes, size) == 0;
    return result;
}

/* ---- Covering the new pack ---- */

static rm_result write_unfinished(differ *d)
{
    rm_result result = RM_OK;
    if (d->copy_size > 0)
        result = rmi_patch_write_copy(&d->job, d->copy_offset, d->copy_size);
    else if (d->run.count > 0)
        result = rmi_patch_write_run(&d->job, d->new_pack, &d->run);
    d->copy_size = d->run.count = 0;
    return result;
}

/* Adds the bytes in d->chunk to the unfinished copy, if the old pack goes on with them. */
static rm_result try_longer_copy(differ *d, size_t size, bool *copied)
{
    *copied = false;
    rm_result result = d->copy_size > 0 ? old_pack_has(d, d->copy_offset + d->copy_size, size, copied) : RM_OK;
    if (*copied)
        d->copy_size += size;
    return result;
}

static rm_result try_new_copy(differ *d, uint64_t checksum, size_t size, bool *copied)
{
    const uint8_t *old = rmi_map_get(&d->old_chunks, checksum);
    uint64_t offset = old ? rmi_get_le64(old + RMI_PACK_CHUNK_OFFSET) : 0;
    rm_result result = old ? old_pack_has(d, offset, size, copied) : RM_OK;
    if (*copied) {
        result = write_unfinished(d);
        d->copy_offset = offset;
        d->copy_size = size;
    }
    return result;
}

/* Covers what belongs to no chunk: the header, padding, and anything after the index. */
static rm_result cover_gap(differ *d, uint64_t end)
{
    static const uint8_t zeros[RMI_PATCH_MOST_ZEROS] = {0};
    uint64_t start = d->covered, size = end > start ? end - start : 0;
    bool small = size <= sizeof zeros, copied = false;
    if (size == 0)
        return RM_OK;
    d->covered = end;
    rm_result result = small ? rmi_patch_read_stored(&d->job, d->new_pack, start, (size_t)size, &d->chunk) : RM_OK;
    if (result == RM_OK && small)
        result = try_longer_copy(d, (size_t)size, &copied);
    if (result == RM_OK && !copied)
        result = write_unfinished(d);
    if (result != RM_OK || copied)
        return result;
    return small && memcmp(d->chunk.bytes, zeros, (size_t)size) == 0
               ? rmi_patch_write_zeros(&d->job, (size_t)size)
               : rmi_patch_write_bytes(&d->job, d->new_pack, start, size);
}

/* A chunk of a file of the new pack. */
typedef struct diffed_chunk {
    uint32_t entry;
    const char *name;
    const uint8_t *record;
    uint64_t start; /* this and size are of its content */
    size_t size;
} diffed_chunk;

static rm_result add_to_run(differ *d, const diffed_chunk *changed, size_t stored_size)
{
    rmi_changed_run *run = &d->run;
    bool fits = run->count > 0 && run->count < RMI_PATCH_MOST_CHUNKS && run->entry == changed->entry &&
                run->size + changed->size <= RMI_PATCH_LARGEST_PIECE;
    if (!fits) {
        rm_result result = write_unfinished(d);
        if (result != RM_OK)
            return result;
        *run = (rmi_changed_run){.entry = changed->entry,
                                 .old_entry = earlier_version_of(d, changed->name),
                                 .chunks = changed->record,
                                 .start = changed->start,
                                 .stored_offset = d->covered};
    }
    run->sizes[run->count++] = (uint32_t)changed->size;
    run->size += changed->size;
    run->stored_size += stored_size;
    return RM_OK;
}

static rm_result cover_chunk(differ *d, const diffed_chunk *next)
{
    uint64_t offset = rmi_get_le64(next->record + RMI_PACK_CHUNK_OFFSET);
    uint64_t checksum = rmi_get_le64(next->record + RMI_PACK_CHUNK_CHECKSUM);
    size_t size = rmi_get_le32(next->record + RMI_PACK_CHUNK_STORED_SIZE);
    if (offset < d->covered) /* an earlier file with equal content has it too */
        return RM_OK;
    rm_result result = cover_gap(d, offset);
    if (result == RM_OK)
        result = rmi_patch_read_stored(&d->job, d->new_pack, offset, size, &d->chunk);
    if (result == RM_OK && rmi_hash_bytes(d->chunk.bytes, size) != checksum)
        result = rm_fail(RM_ERR_CORRUPT, "pack \"%s\": \"%s\" is damaged", d->new_pack->label, next->name);
    bool copied = false;
    if (result == RM_OK)
        result = try_longer_copy(d, size, &copied);
    if (result == RM_OK && !copied)
        result = try_new_copy(d, checksum, size, &copied);
    if (result == RM_OK && !copied)
        result = add_to_run(d, next, size);
    d->covered = offset + size;
    return result == RM_OK ? rmi_patch_report(&d->job, d->covered, d->new_pack->size) : result;
}

static rm_result cover_file(differ *d, uint32_t number)
{
    const rmi_pack_index *index = d->new_pack->index;
    rm_archive_entry entry;
    rm_result result = rmi_patch_read_content(&d->job, d->new_pack, number, 0, 0, &d->chunk, &entry);
    if (result != RM_OK)
        return result;
    uint32_t head = rmi_get_le32(index->entries + (size_t)number * RMI_PACK_ENTRY_BYTES + RMI_PACK_ENTRY_HEAD);
    rmi_pack_cuts cuts = {.size = entry.size, .head = head, .chunk_size = index->chunk_size};
    const uint8_t *record = rmi_patch_first_chunk(d->new_pack, number);
    for (uint64_t start = 0; start < entry.size && result == RM_OK; record += RMI_PACK_CHUNK_BYTES) {
        diffed_chunk next = {.entry = number,
                             .name = entry.name,
                             .record = record,
                             .start = start,
                             .size = rmi_pack_chunk_size(&cuts, record, start)};
        result = cover_chunk(d, &next);
        start += next.size;
    }
    return result;
}

static rm_result write_operations(differ *d)
{
    const rmi_pack_index *index = d->new_pack->index;
    rm_result result = map_old_pack(d);
    for (uint32_t i = 0; i < d->new_pack->entry_count && result == RM_OK; i++)
        result = cover_file(d, i);
    if (result == RM_OK)
        result = cover_gap(d, index->data_end);
    if (result == RM_OK)
        result = write_unfinished(d);
    if (result == RM_OK)
        result = rmi_patch_write_index(&d->job, d->new_pack);
    d->covered = index->data_end + index->size;
    return result == RM_OK ? cover_gap(d, d->new_pack->size) : result;
}

/* ---- The patch ---- */

static rm_result write_patch_header(differ *d)
{
    uint8_t header[RMI_PATCH_HEADER_BYTES] = RMI_PATCH_MAGIC;
    uint64_t old_id, new_id;
    if (rmi_patch_pack_id(&d->job, d->job.old_pack, &old_id) != RM_OK ||
        rmi_patch_pack_id(&d->job, d->new_pack, &new_id) != RM_OK)
        return rm_last_result();
    rmi_put_le32(header + RMI_PATCH_HEADER_VERSION, RMI_PATCH_VERSION);
    rmi_put_le32(header + RMI_PATCH_HEADER_LZ4_VERSION, rmi_patch_lz4_version());
    rmi_put_le32(header + RMI_PATCH_HEADER_ZSTD_VERSION, rmi_patch_zstd_version());
    rmi_put_le64(header + RMI_PATCH_HEADER_OLD_SIZE, d->job.old_pack->size);
    rmi_put_le64(header + RMI_PATCH_HEADER_OLD_ID, old_id);
    rmi_put_le64(header + RMI_PATCH_HEADER_NEW_SIZE, d->new_pack->size);
    rmi_put_le64(header + RMI_PATCH_HEADER_NEW_ID, new_id);
    return rmi_patch_write(&d->job, header, sizeof header);
}

static rm_result write_trailer(differ *d)
{
    rmi_hasher hasher;
    rmi_hasher_start(&hasher);
    for (uint64_t done = 0; done < d->new_pack->size; done += RMI_PATCH_BLOCK) {
        size_t size = rmi_at_most(d->new_pack->size - done, RMI_PATCH_BLOCK);
        if (rmi_patch_read_stored(&d->job, d->new_pack, done, size, &d->chunk) != RM_OK ||
            rmi_patch_report(&d->job, d->new_pack->size, d->new_pack->size) != RM_OK)
            return rm_last_result();
        rmi_hasher_add(&hasher, d->chunk.bytes, size);
    }
    uint8_t trailer[RMI_PATCH_TRAILER_BYTES];
    rmi_hash128 hash = rmi_hasher_finish(&hasher);
    rmi_put_le64(trailer + RMI_PATCH_TRAILER_NEW_HASH_LOW, hash.low);
    rmi_put_le64(trailer + RMI_PATCH_TRAILER_NEW_HASH_HIGH, hash.high);
    rm_result result = rmi_patch_write(&d->job, trailer, RMI_PATCH_TRAILER_CHECKSUM);
    rmi_put_le64(trailer + RMI_PATCH_TRAILER_CHECKSUM, rmi_hasher_finish64(&d->job.hasher));
    return result == RM_OK ? rmi_patch_write(&d->job, trailer + RMI_PATCH_TRAILER_CHECKSUM, sizeof(uint64_t)) : result;
}

rm_result rm_patch_create(const char *old_pack, const char *new_pack, const char *patch, const rm_patch_desc *desc)
{
    if (!old_pack || !*old_pack || !new_pack || !*new_pack || !patch || !*patch)
        return rm_fail(RM_ERR_ARGUMENT, "rm_patch_create needs the paths of the old pack, the new pack and the patch");
    differ d = {0};
    bool done = rmi_patch_job_begin(&d.job, old_pack, desc) == RM_OK &&
                rmi_patch_open_pack(&d.job, new_pack, &d.new_pack) == RM_OK &&
                rmi_patch_protect(old_pack, patch) == RM_OK && rmi_patch_protect(new_pack, patch) == RM_OK &&
                rmi_patch_open_output(&d.job, patch) == RM_OK && write_patch_header(&d) == RM_OK &&
                write_operations(&d) == RM_OK && write_trailer(&d) == RM_OK;
    rmi_map_free(&d.job.allocator, &d.old_chunks);
    rmi_map_free(&d.job.allocator, &d.old_files);
    rmi_free(&d.job.allocator, d.chunk.bytes, d.chunk.capacity);
    if (d.new_pack)
        rmi_archive_release(d.new_pack);
    return rmi_patch_job_end(&d.job, done ? RM_OK : rm_last_result());
}
