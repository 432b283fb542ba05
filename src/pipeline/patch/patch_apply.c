/* rm_patch_apply: checks a patch against the old pack, runs its operations, and checks what they have written. A patch
 * may have been crafted, so each number in it is checked before it is used. */
#include "base/bytes.h"
#include "base/wrong_content.h"
#include "pipeline/patch/patch_codecs.h"
#include "pipeline/patch/patch_index.h"

#include <inttypes.h>
#include <string.h>

#define LARGEST_FRAME (RMI_PATCH_LARGEST_PIECE + RMI_PATCH_LARGEST_PIECE / 64) /* above Zstandard's worst case */
#define VERSION_PARTS(version) (unsigned)(version) / 10000, (unsigned)(version) / 100 % 100, (unsigned)(version) % 100

typedef struct applier {
    rmi_patch_job job;
    const char *path;
    rmi_file file;
    uint64_t next, end; /* of the operations, in the patch */
    uint8_t window[4096];
    uint64_t window_start, window_end;
    uint8_t header[RMI_PATCH_HEADER_BYTES], trailer[RMI_PATCH_TRAILER_BYTES];
    uint64_t new_size;
    bool used_other_compressor; /* a chunk was compressed by another version of its library than the patch names */
} applier;

/* ---- Reading the patch ---- */

static rm_result fail_damaged_patch(const applier *a)
{
    return rm_fail(RM_ERR_CORRUPT, "patch \"%s\" is damaged or cut short", a->path);
}

static rm_result read_patch(const applier *a, uint64_t offset, void *buffer, size_t size)
{
    rm_result result = rmi_file_read(a->file, offset, buffer, size);
    return result == RM_OK ? RM_OK : rm_fail(result, "patch \"%s\": %s", a->path, rm_last_message());
}

/* Reads an unsigned LEB128 that may be at most `most`. */
static rm_result take_number(applier *a, uint64_t most, uint64_t *number)
{
    *number = 0;
    for (unsigned shift = 0; shift < 64 && a->next < a->end; shift += 7) {
        if (a->next >= a->window_end) {
            size_t size = rmi_at_most(a->end - a->next, sizeof a->window);
            if (read_patch(a, a->next, a->window, size) != RM_OK)
                return rm_last_result();
            a->window_start = a->next;
            a->window_end = a->next + size;
        }
        uint8_t byte = a->window[a->next++ - a->window_start];
        *number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return *number <= most ? RM_OK : fail_damaged_patch(a);
    }
    return fail_damaged_patch(a);
}

/* Reads a frame into job.frame. */
static rm_result take_frame(applier *a, uint64_t most, rm_bytes *frame)
{
    uint64_t size;
    if (take_number(a, most < SIZE_MAX ? most : SIZE_MAX, &size) != RM_OK)
        return rm_last_result();
    if (size > a->end - a->next)
        return fail_damaged_patch(a);
    *frame = (rm_bytes){rmi_patch_reserve(&a->job, &a->job.frame, (size_t)size), (size_t)size};
    a->next += size;
    return frame->data ? read_patch(a, a->next - size, a->job.frame.bytes, frame->size) : RM_ERR_NO_MEMORY;
}

/* From the first base_size bytes of job.base, into job.piece. */
static rm_result undo_delta(applier *a, uint64_t base_size, rm_bytes frame, uint64_t size)
{
    rm_result result =
        rmi_patch_undo_delta(&a->job, (rm_bytes){a->job.base.bytes, (size_t)base_size}, frame, (size_t)size);
    return result == RM_ERR_CORRUPT ? fail_damaged_patch(a) : result;
}

/* ---- Checks before ---- */

static rm_result read_patch_header(applier *a, uint64_t size)
{
    uint8_t head[RMI_WRONG_CONTENT_HEAD] = {0};
    rm_bytes start = {head, rmi_at_most(size, sizeof head)};
    if (read_patch(a, 0, head, start.size) != RM_OK)
        return rm_last_result();
    if (memcmp(head, RMI_PATCH_MAGIC, RMI_PATCH_MAGIC_SIZE) != 0) {
        const char *instead =
            memcmp(head, RMI_PACK_MAGIC, RMI_PACK_MAGIC_SIZE) == 0 ? "a pack" : rmi_wrong_content(a->path, start);
        return rm_fail(RM_ERR_CORRUPT, "\"%s\" is not a patch%s%s", a->path, instead ? "; it is " : "",
                       instead ? instead : "");
    }
    memcpy(a->header, head, sizeof a->header);
    uint32_t version = rmi_get_le32(head + RMI_PATCH_HEADER_VERSION);
    if (version > RMI_PATCH_VERSION)
        return rm_fail(RM_ERR_UNSUPPORTED,
                       "patch \"%s\" has format version %" PRIu32 ", and this library reads up to version %d", a->path,
                       version, RMI_PATCH_VERSION);
    if (size < RMI_PATCH_HEADER_BYTES + RMI_PATCH_TRAILER_BYTES)
        return fail_damaged_patch(a);
    a->new_size = rmi_get_le64(head + RMI_PATCH_HEADER_NEW_SIZE);
    a->next = RMI_PATCH_HEADER_BYTES;
    a->end = size - RMI_PATCH_TRAILER_BYTES;
    return read_patch(a, a->end, a->trailer, sizeof a->trailer);
}

static rm_result check_checksum(applier *a)
{
    uint8_t *block = rmi_patch_reserve(&a->job, &a->job.block, RMI_PATCH_BLOCK);
    if (!block)
        return RM_ERR_NO_MEMORY;
    rmi_hasher hasher;
    rmi_hasher_start(&hasher);
    for (uint64_t done = 0, end = a->end + RMI_PATCH_TRAILER_CHECKSUM; done < end; done += RMI_PATCH_BLOCK) {
        size_t size = rmi_at_most(end - done, RMI_PATCH_BLOCK);
        if (read_patch(a, done, block, size) != RM_OK || rmi_patch_report(&a->job, 0, a->new_size) != RM_OK)
            return rm_last_result();
        rmi_hasher_add(&hasher, block, size);
    }
    return rmi_hasher_finish64(&hasher) == rmi_get_le64(a->trailer + RMI_PATCH_TRAILER_CHECKSUM)
               ? RM_OK
               : fail_damaged_patch(a);
}

static rm_result check_packs(applier *a)
{
    const rmi_archive *old = a->job.old_pack;
    uint64_t id,
        most = a->job.desc.max_pack_bytes ? a->job.desc.max_pack_bytes : 2 * (old->size + a->end) + ((uint64_t)4 << 30);
    if (rmi_patch_pack_id(&a->job, old, &id) != RM_OK)
        return rm_last_result();
    if (id != rmi_get_le64(a->header + RMI_PATCH_HEADER_OLD_ID) ||
        old->size != rmi_get_le64(a->header + RMI_PATCH_HEADER_OLD_SIZE)) {
        if (id == rmi_get_le64(a->header + RMI_PATCH_HEADER_NEW_ID) && old->size == a->new_size)
            return rm_fail(RM_ERR_EXISTS, "pack \"%s\" is already the one that patch \"%s\" makes", old->label,
                           a->path);
        return rm_fail(RM_ERR_ARGUMENT,
                       "patch \"%s\" was made from another pack than \"%s\"; it needs that exact version", a->path,
                       old->label);
    }
    if (a->new_size > most)
        return rm_fail(RM_ERR_LIMIT,
                       "patch \"%s\" makes a pack of %" PRIu64 " bytes, more than the limit of %" PRIu64
                       "; raise max_pack_bytes",
                       a->path, a->new_size, most);
    return RM_OK;
}

/* ---- Operations ---- */

/* The patch has passed its checksum, so the fault lies with a compressor or with the old pack. */
static rm_result fail_wrong_result(const applier *a)
{
    if (!a->used_other_compressor)
        return rm_fail(RM_ERR_CORRUPT,
                       "patch \"%s\" does not give the pack that it promises; \"%s\" is probably damaged", a->path,
                       a->job.old_pack->label);
    return rm_fail(RM_ERR_UNSUPPORTED,
                   "patch \"%s\" was made with LZ4 %u.%u.%u and Zstandard %u.%u.%u, and this program's %u.%u.%u and "
                   "%u.%u.%u compress differently; use a portable patch (--portable), or the whole new pack",
                   a->path, VERSION_PARTS(rmi_get_le32(a->header + RMI_PATCH_HEADER_LZ4_VERSION)),
                   VERSION_PARTS(rmi_get_le32(a->header + RMI_PATCH_HEADER_ZSTD_VERSION)),
                   VERSION_PARTS(rmi_patch_lz4_version()), VERSION_PARTS(rmi_patch_zstd_version()));
}

static rm_result append_to_pack(applier *a, const void *data, uint64_t size)
{
    if (size > a->new_size - a->job.written)
        return fail_wrong_result(a);
    rm_result result = rmi_patch_write(&a->job, data, (size_t)size);
    return result == RM_OK ? rmi_patch_report(&a->job, a->job.written, a->new_size) : result;
}

static rm_result apply_zeros(applier *a)
{
    static const uint8_t zeros[RMI_PATCH_MOST_ZEROS] = {0};
    uint64_t size;
    return take_number(a, sizeof zeros, &size) == RM_OK ? append_to_pack(a, zeros, size) : rm_last_result();
}

static rm_result apply_copy(applier *a)
{
    const rmi_archive *old = a->job.old_pack;
    uint64_t offset, size;
    if (take_number(a, old->size, &offset) != RM_OK || take_number(a, old->size - offset, &size) != RM_OK)
        return rm_last_result();
    for (uint64_t done = 0; done < size; done += RMI_PATCH_BLOCK) {
        size_t count = rmi_at_most(size - done, RMI_PATCH_BLOCK);
        if (rmi_patch_read_stored(&a->job, old, offset + done, count, &a->job.block) != RM_OK ||
            append_to_pack(a, a->job.block.bytes, count) != RM_OK)
            return rm_last_result();
    }
    return RM_OK;
}

static rm_result apply_stored(applier *a)
{
    const rmi_archive *old = a->job.old_pack;
    uint64_t base_offset, base_size, size;
    rm_bytes frame = {0};
    if (take_number(a, old->size, &base_offset) != RM_OK ||
        take_number(a, rmi_at_most(old->size - base_offset, RMI_PATCH_LARGEST_BASE), &base_size) != RM_OK ||
        take_number(a, RMI_PATCH_LARGEST_PIECE, &size) != RM_OK || take_frame(a, LARGEST_FRAME, &frame) != RM_OK ||
        rmi_patch_read_stored(&a->job, old, base_offset, (size_t)base_size, &a->job.base) != RM_OK ||
        undo_delta(a, base_size, frame, size) != RM_OK)
        return rm_last_result();
    return append_to_pack(a, a->job.piece.bytes, size);
}

static rm_result append_chunk(applier *a, uint32_t codec, rm_bytes content)
{
    if (codec == RMI_PACK_LZ4)
        a->used_other_compressor |= rmi_get_le32(a->header + RMI_PATCH_HEADER_LZ4_VERSION) != rmi_patch_lz4_version();
    if (codec == RMI_PACK_ZSTD)
        a->used_other_compressor |= rmi_get_le32(a->header + RMI_PATCH_HEADER_ZSTD_VERSION) != rmi_patch_zstd_version();
    rm_bytes stored;
    rm_result result = rmi_patch_encode_chunk(&a->job, codec, content, &stored);
    return result == RM_OK ? append_to_pack(a, stored.data, stored.size) : result;
}

static rm_result apply_content(applier *a)
{
    rmi_archive *old = a->job.old_pack;
    uint64_t entry, base_offset, base_size, count, size = 0;
    uint64_t sizes[RMI_PATCH_MOST_CHUNKS], codecs[RMI_PATCH_MOST_CHUNKS];
    if (take_number(a, UINT32_MAX, &entry) != RM_OK || take_number(a, UINT64_MAX, &base_offset) != RM_OK ||
        take_number(a, RMI_PATCH_LARGEST_BASE, &base_size) != RM_OK ||
        take_number(a, RMI_PATCH_MOST_CHUNKS, &count) != RM_OK)
        return rm_last_result();
    for (size_t i = 0; i < count; size += sizes[i++]) {
        if (take_number(a, rmi_at_most(RMI_PATCH_LARGEST_PIECE - size, RMI_PACK_LARGEST_CHUNK), &sizes[i]) != RM_OK ||
            take_number(a, RMI_PACK_ZSTD, &codecs[i]) != RM_OK)
            return rm_last_result();
    }
    if (entry >= old->entry_count)
        return fail_damaged_patch(a);
    rm_archive_entry described;
    rm_bytes frame = {0};
    if (take_frame(a, LARGEST_FRAME, &frame) != RM_OK ||
        rmi_patch_read_content(&a->job, old, (uint32_t)entry, base_offset, (size_t)base_size, &a->job.base,
                               &described) != RM_OK ||
        undo_delta(a, base_size, frame, size) != RM_OK)
        return rm_last_result();
    rm_result result = RM_OK;
    const uint8_t *content = a->job.piece.bytes;
    for (size_t i = 0; i < count && result == RM_OK; content += sizes[i++])
        result = append_chunk(a, (uint32_t)codecs[i], (rm_bytes){content, (size_t)sizes[i]});
    return result;
}

static rm_result apply_index(applier *a)
{
    uint64_t entry_count, chunk_count, strings_size, derive_keys;
    rm_bytes frame = {0};
    rmi_index_copy old;
    if (take_number(a, UINT32_MAX, &entry_count) != RM_OK || take_number(a, UINT32_MAX, &chunk_count) != RM_OK ||
        take_number(a, UINT32_MAX, &strings_size) != RM_OK || take_number(a, 1, &derive_keys) != RM_OK ||
        take_frame(a, UINT64_MAX, &frame) != RM_OK ||
        rmi_index_copy_of(&a->job, a->job.old_pack, &a->job.base, &old) != RM_OK)
        return rm_last_result();
    rmi_index_copy index = {NULL, (uint32_t)entry_count, (uint32_t)chunk_count, (uint32_t)strings_size};
    uint64_t size = rmi_index_copy_size(&index), old_size = rmi_index_copy_size(&old);
    if (size > rmi_patch_largest_index(old_size, frame.size) || size != (size_t)size)
        return fail_damaged_patch(a);
    rmi_index_copy_make_relative(&old);
    if (undo_delta(a, old_size, frame, size) != RM_OK)
        return rm_last_result();
    index.bytes = a->job.piece.bytes;
    rmi_index_copy_make_absolute(&index);
    if (derive_keys)
        rmi_index_copy_derive_keys(&index);
    return append_to_pack(a, index.bytes, size);
}

static rm_result apply_operations(applier *a)
{
    static rm_result (*const operations[])(applier *) = {[RMI_PATCH_ZEROS] = apply_zeros,
                                                         [RMI_PATCH_COPY] = apply_copy,
                                                         [RMI_PATCH_STORED] = apply_stored,
                                                         [RMI_PATCH_CONTENT] = apply_content,
                                                         [RMI_PATCH_INDEX] = apply_index};
    while (a->next < a->end) {
        uint64_t kind;
        rm_result result = take_number(a, RMI_PATCH_INDEX, &kind);
        if (result == RM_OK)
            result = kind != 0 ? operations[kind](a) : fail_damaged_patch(a);
        if (result == RM_OK)
            result = rmi_patch_report(&a->job, a->job.written, a->new_size);
        if (result != RM_OK)
            return result;
    }
    rmi_hash128 hash = rmi_hasher_finish(&a->job.hasher);
    bool right = a->job.written == a->new_size &&
                 hash.low == rmi_get_le64(a->trailer + RMI_PATCH_TRAILER_NEW_HASH_LOW) &&
                 hash.high == rmi_get_le64(a->trailer + RMI_PATCH_TRAILER_NEW_HASH_HIGH);
    return right ? RM_OK : fail_wrong_result(a);
}

rm_result rm_patch_apply(const char *old_pack, const char *patch, const char *out, const rm_patch_desc *desc)
{
    if (!old_pack || !*old_pack || !patch || !*patch || !out || !*out)
        return rm_fail(RM_ERR_ARGUMENT, "rm_patch_apply needs the paths of the old pack, the patch and the new pack");
    applier a = {.path = patch};
    rmi_file_status status;
    bool opened =
        rmi_patch_job_begin(&a.job, old_pack, desc) == RM_OK && rmi_file_open(patch, &a.file, &status) == RM_OK;
    bool done = opened && rmi_patch_protect(patch, out) == RM_OK && read_patch_header(&a, status.size) == RM_OK &&
                check_checksum(&a) == RM_OK && check_packs(&a) == RM_OK &&
                rmi_patch_open_output(&a.job, out) == RM_OK && apply_operations(&a) == RM_OK;
    if (opened)
        rmi_file_close(a.file);
    return rmi_patch_job_end(&a.job, done ? RM_OK : rm_last_result());
}
