/* Reads a pack's files chunk by chunk, and checks each chunk before it is decompressed or delivered. */
#include "sources/pack/pack_index.h"

#include "base/bytes.h"
#include "base/hash.h"
#include "compress/codec.h"

#include <inttypes.h>
#include <lz4.h>
#include <string.h>

#define LZ4_MAX_RATIO 255 /* each further byte of a match's length adds 255 */
#define LZ4_SLACK 128

typedef struct chunk {
    const uint8_t *record;
    uint64_t start; /* in the file */
    size_t size;
    uint64_t offset; /* in the pack */
    size_t stored_size;
    uint64_t checksum;
    uint32_t codec;
} chunk;

typedef struct pack_file {
    rmi_archive_file base;
    rmi_pack_cuts cuts;
    const uint8_t *chunks; /* the record of its first chunk */
    bool stored;           /* no chunk is compressed */
    bool viewed;           /* and all their checksums have been checked in the mapping */
    const uint8_t *cached; /* the record of the chunk that the scratch's plain buffer holds, or NULL */
    chunk latest;          /* in an uneven file: where the search for the next chunk starts */
} pack_file;

static chunk chunk_of(const pack_file *file, const uint8_t *record, uint64_t start)
{
    uint32_t codec = rmi_get_le32(record + RMI_PACK_CHUNK_CODEC);
    return (chunk){
        .record = record,
        .start = start,
        .size = rmi_pack_chunk_size(&file->cuts, record, start),
        .offset = rmi_get_le64(record + RMI_PACK_CHUNK_OFFSET),
        .stored_size = rmi_get_le32(record + RMI_PACK_CHUNK_STORED_SIZE),
        .checksum = rmi_get_le64(record + RMI_PACK_CHUNK_CHECKSUM),
        .codec = file->cuts.head == RMI_PACK_UNEVEN ? codec & 0xff : codec,
    };
}

/* The chunk that holds a byte of an open file. */
static chunk chunk_at(pack_file *file, uint64_t offset)
{
    const rmi_pack_cuts *cuts = &file->cuts;
    if (cuts->head != RMI_PACK_UNEVEN) {
        if (offset < cuts->head)
            return chunk_of(file, file->chunks, 0);
        uint64_t whole = (offset - cuts->head) / cuts->chunk_size;
        return chunk_of(file, file->chunks + (size_t)(1 + whole) * RMI_PACK_CHUNK_BYTES,
                        cuts->head + whole * cuts->chunk_size);
    }
    chunk *piece = &file->latest;
    if (!piece->record)
        *piece = chunk_of(file, file->chunks, 0);
    while (offset < piece->start) {
        const uint8_t *before = piece->record - RMI_PACK_CHUNK_BYTES;
        *piece = chunk_of(file, before, piece->start - rmi_pack_chunk_size(cuts, before, 0));
    }
    while (offset - piece->start >= piece->size)
        *piece = chunk_of(file, piece->record + RMI_PACK_CHUNK_BYTES, piece->start + piece->size);
    return *piece;
}

/* ---- Opening ---- */

static rm_result fail_in_index(void)
{
    return rm_fail(RM_ERR_CORRUPT, "its entry in the index is damaged");
}

static bool could_hold_its_size(const chunk *piece)
{
    if (piece->codec == RMI_PACK_STORED)
        return piece->stored_size == piece->size;
    uint64_t max_ratio = piece->codec == RMI_PACK_LZ4 ? LZ4_MAX_RATIO : rmi_zstd.max_ratio;
    return piece->stored_size < piece->size && piece->size <= piece->stored_size * max_ratio;
}

/* A file's chunks must be contiguous, so that a crafted pack can't make it huge by repeating the same bytes. */
static rm_result check_chunks(pack_file *file)
{
    static const char *const codec_names[] = {"store", "lz4", "zstd"};
    const rmi_pack_index *index = file->base.archive->index;
    uint64_t first = 0, end = 0;
    uint32_t codec = RMI_PACK_STORED;
    const uint8_t *record = file->chunks;
    for (uint64_t start = 0; start < file->cuts.size; record += RMI_PACK_CHUNK_BYTES) {
        if (record == index->keys) /* which follow the last record */
            return fail_in_index();
        chunk piece = chunk_of(file, record, start);
        if (piece.size == 0 || piece.size > index->chunk_size || piece.size > file->cuts.size - start)
            return fail_in_index();
        if (start == 0)
            first = end = piece.offset;
        if (piece.codec > RMI_PACK_ZSTD)
            return rm_fail(RM_ERR_UNSUPPORTED, "it has the unknown codec %" PRIu32, piece.codec);
        if (piece.offset != end || end > index->data_end || piece.stored_size > index->data_end - end ||
            !could_hold_its_size(&piece))
            return fail_in_index();
        start += piece.size;
        end += piece.stored_size;
        codec = piece.codec > codec ? piece.codec : codec;
    }
    file->stored = codec == RMI_PACK_STORED;
    file->base.entry.codec = codec_names[codec];
    file->base.entry.stored_size = end - first;
    return RM_OK;
}

static rm_result open_entry(rmi_archive_file *base)
{
    pack_file *file = (pack_file *)base;
    const rmi_pack_index *index = base->archive->index;
    const uint8_t *record = index->entries + (size_t)base->number * RMI_PACK_ENTRY_BYTES;
    uint32_t first = rmi_get_le32(record + RMI_PACK_ENTRY_FIRST_CHUNK);
    file->cuts = (rmi_pack_cuts){base->entry.size, rmi_get_le32(record + RMI_PACK_ENTRY_HEAD), index->chunk_size};
    bool cooked = rmi_get_le32(record + RMI_PACK_ENTRY_COOKED) != 0;
    if ((file->cuts.head == RMI_PACK_UNEVEN && index->version < 2) || file->cuts.head > index->chunk_size ||
        cooked != (base->entry.cooked != NULL) || first > index->chunk_count)
        return fail_in_index();
    file->chunks = index->chunks + (size_t)first * RMI_PACK_CHUNK_BYTES;
    return check_chunks(file);
}

/* Opening reads nothing and leaves nothing to close, and it makes sure that the chunks can be walked. */
static rmi_archive_extent locate_in_pack(const rmi_archive_file *described, uint64_t offset, uint64_t size)
{
    pack_file file = {.base = *described};
    if (open_entry(&file.base) != RM_OK)
        return (rmi_archive_extent){0};
    chunk first = chunk_at(&file, offset), last = chunk_at(&file, offset + size - 1);
    return (rmi_archive_extent){first.offset, last.offset + last.stored_size};
}

/* ---- Reading ---- */

static rm_result check_sum(const chunk *piece, const uint8_t *stored)
{
    if (rmi_hash_bytes(stored, piece->stored_size) == piece->checksum)
        return RM_OK;
    return rm_fail(RM_ERR_CORRUPT, "it is damaged: the checksum of its chunk at byte %" PRIu64 " does not match",
                   piece->start);
}

/* `room` is the size of `out`. What lies after the chunk's content may be overwritten. */
static rm_result read_chunk(pack_file *file, const chunk *piece, uint8_t *out, size_t room)
{
    const rmi_archive *archive = file->base.archive;
    if (piece->codec == RMI_PACK_STORED) {
        rm_result result = rmi_archive_read(archive, piece->offset, out, piece->size);
        return result == RM_OK ? check_sum(piece, out) : result;
    }
    rmi_scratch *scratch = rmi_archive_scratch(&file->base);
    if (!scratch)
        return RM_ERR_NO_MEMORY;
    const uint8_t *stored;
    rm_result result = rmi_archive_fetch(archive, scratch, piece->offset, piece->stored_size, &stored);
    if (result == RM_OK)
        result = check_sum(piece, stored);
    if (result != RM_OK)
        return result;
    if (piece->codec == RMI_PACK_ZSTD)
        return rmi_zstd.decode_whole(scratch, (rm_bytes){stored, piece->stored_size}, out, piece->size);
    /* LZ4 copies a match slowly if it ends near the end of the room, and an image's last match is often very long. */
    int capacity = (int)rmi_at_most(room, piece->size + LZ4_SLACK);
    if (LZ4_decompress_safe((const char *)stored, (char *)out, (int)piece->stored_size, capacity) != (int)piece->size)
        return rm_fail(RM_ERR_CORRUPT, "its LZ4 data at byte %" PRIu64 " is damaged", piece->start);
    return RM_OK;
}

/* To read part of a chunk, decompress all of it, and keep that for the next read. */
static rm_result read_part(pack_file *file, const chunk *piece, size_t skip, uint8_t *out, size_t size)
{
    rmi_scratch *scratch = rmi_archive_scratch(&file->base);
    if (!scratch)
        return RM_ERR_NO_MEMORY;
    if (file->cached != piece->record) {
        uint8_t *plain = rmi_scratch_reserve(scratch, &scratch->plain, piece->size);
        rm_result result = plain ? read_chunk(file, piece, plain, piece->size) : RM_ERR_NO_MEMORY;
        file->cached = result == RM_OK ? piece->record : NULL;
        if (result != RM_OK)
            return result;
    }
    memcpy(out, scratch->plain.bytes + skip, size);
    return RM_OK;
}

static rm_result read_entry(rmi_archive_file *base, uint64_t offset, void *buffer, size_t size)
{
    pack_file *file = (pack_file *)base;
    uint8_t *out = buffer;
    rm_result result = RM_OK;
    while (result == RM_OK && size > 0) {
        chunk piece = chunk_at(file, offset);
        size_t skip = (size_t)(offset - piece.start);
        size_t taken = rmi_at_most(size, piece.size - skip);
        result = taken == piece.size ? read_chunk(file, &piece, out, size) : read_part(file, &piece, skip, out, taken);
        offset += taken;
        out += taken;
        size -= taken;
    }
    if (!file->cached)
        rmi_archive_return_scratch(base);
    return result;
}

static rm_result view_entry(rmi_archive_file *base, const void **data)
{
    pack_file *file = (pack_file *)base;
    if (!file->stored)
        return RM_OK;
    for (uint64_t start = 0; !file->viewed && start < file->cuts.size;) {
        chunk piece = chunk_at(file, start);
        start += piece.size;
        rm_result result = check_sum(&piece, base->archive->bytes + piece.offset);
        if (result != RM_OK)
            return result;
    }
    file->viewed = true;
    *data = base->archive->bytes + chunk_at(file, 0).offset;
    return RM_OK;
}

static void add_to_sum(rm_bytes piece, void *state)
{
    rmi_hasher_add(state, piece.data, piece.size);
}

static rm_result verify_entry(rmi_archive_file *base)
{
    rmi_hasher state;
    rmi_hasher_start(&state);
    rm_result result = rmi_archive_read_through(base, add_to_sum, &state);
    if (result == RM_OK && rmi_hasher_finish(&state).low != base->entry.checksum)
        return rm_fail(RM_ERR_CORRUPT, "it is damaged: its chunks don't add up to its checksum");
    return result;
}

const rmi_archive_format rmi_pack_format = {
    .name = "pack",
    .load_step = rmi_pack_load_step,
    .unload = rmi_pack_unload,
    .find = rmi_pack_find,
    .describe = rmi_pack_describe,
    .has_good_name = rmi_pack_has_good_name,
    .locate = locate_in_pack,
    .file_size = sizeof(pack_file),
    .open = open_entry,
    .read = read_entry,
    .view = view_entry,
    .verify = verify_entry,
};
