/* Compresses a file chunk by chunk, each with the codec that pays, and decompresses it again. */
#include "pipeline/cook/chunks.h"

#include "base/map.h"

#include <lz4.h>
#include <lz4hc.h>
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

#define FIRST_BUFFER_SIZE ((size_t)2 << 20)
/* A cooked file's header gets a chunk of its own, so that all that follows decompresses straight into place. */
#define COOKED_HEAD 256
#define PROBED_SIZE 4096 /* what a load reads of a plain file to choose its loader */
#define LZ4_LEVEL 9      /* the highest level at which LZ4 allocates nothing */
#define ZSTD_LEVEL 12
#define ZSTD_TRIAL_LEVEL 1

/* ---- Compressing ---- */

/* size less 1/divisor of it, rounded down. */
static size_t minus_fraction(size_t size, size_t divisor)
{
    return size - (size + divisor - 1) / divisor;
}

static rm_result prepare_compressor(rmi_compressor *compressor)
{
    if (!compressor->trial)
        compressor->trial = rmi_alloc(&compressor->allocator, RMI_PACK_CHUNK_SIZE);
    if (!compressor->lz4)
        compressor->lz4 = rmi_alloc(&compressor->allocator, (size_t)LZ4_sizeofStateHC());
    if (!compressor->trial || !compressor->lz4)
        return RM_ERR_NO_MEMORY;
    /* Zstandard's stable API takes no allocator, and its header forbids the other one in a shared library. */
    if (!compressor->zstd)
        compressor->zstd = ZSTD_createCCtx();
    return compressor->zstd ? RM_OK : rm_fail(RM_ERR_NO_MEMORY, "no memory for Zstandard");
}

void rmi_compressor_free(rmi_compressor *compressor)
{
    rmi_free(&compressor->allocator, compressor->trial, RMI_PACK_CHUNK_SIZE);
    rmi_free(&compressor->allocator, compressor->lz4, (size_t)LZ4_sizeofStateHC());
    ZSTD_freeCCtx(compressor->zstd);
}

/* Both codecs first make a quick trial, which spares them a slow search through data that is compressed already.
 * They write to compressor->trial, and give 0 for what does not fit in `most` bytes. */
static size_t try_lz4(rmi_compressor *compressor, rm_bytes plain, size_t most)
{
    char *out = (char *)compressor->trial;
    if (LZ4_compress_default(plain.data, out, (int)plain.size, (int)minus_fraction(plain.size, 64)) == 0)
        return 0;
    return (size_t)LZ4_compress_HC_extStateHC(compressor->lz4, plain.data, out, (int)plain.size, (int)most, LZ4_LEVEL);
}

static rm_result try_zstd(rmi_compressor *compressor, rm_bytes plain, size_t most, size_t *size)
{
    *size = 0;
    size_t made = ZSTD_compressCCtx(compressor->zstd, compressor->trial, RMI_PACK_CHUNK_SIZE, plain.data, plain.size,
                                    ZSTD_TRIAL_LEVEL);
    if (!ZSTD_isError(made) && made > minus_fraction(plain.size, 32))
        return RM_OK;
    if (!ZSTD_isError(made))
        made = ZSTD_compressCCtx(compressor->zstd, compressor->trial, RMI_PACK_CHUNK_SIZE, plain.data, plain.size,
                                 ZSTD_LEVEL);
    if (ZSTD_getErrorCode(made) == ZSTD_error_memory_allocation)
        return rm_fail(RM_ERR_NO_MEMORY, "no memory for Zstandard");
    if (!ZSTD_isError(made) && made <= most)
        *size = made;
    return RM_OK;
}

static rm_result add_chunk(rmi_compressor *compressor, const rm_allocator *allocator, rmi_encoded *file, rm_bytes plain,
                           rm_codec codec)
{
    if (!RMI_RESERVE(allocator, &file->stored, file->stored.count + plain.size) ||
        !RMI_RESERVE(allocator, &file->chunks, file->chunks.count + 1))
        return RM_ERR_NO_MEMORY;
    uint8_t *out = file->stored.items + file->stored.count;
    size_t size = plain.size, worthwhile = minus_fraction(plain.size, 16);
    uint32_t chosen = RMI_PACK_STORED;
    size_t made = codec == RM_CODEC_AUTO || codec == RM_CODEC_LZ4 ? try_lz4(compressor, plain, worthwhile) : 0;
    if (made > 0) {
        memcpy(out, compressor->trial, made);
        size = made;
        chosen = RMI_PACK_LZ4;
    }
    if (codec == RM_CODEC_AUTO || codec == RM_CODEC_ZSTD) {
        rm_result result =
            try_zstd(compressor, plain, codec == RM_CODEC_AUTO ? minus_fraction(size, 8) : worthwhile, &made);
        if (result != RM_OK)
            return result;
        if (made > 0) {
            memcpy(out, compressor->trial, made);
            size = made;
            chosen = RMI_PACK_ZSTD;
        }
    }
    if (chosen == RMI_PACK_STORED)
        memcpy(out, plain.data, size);
    file->stored.count += size;
    file->chunks.items[file->chunks.count++] =
        (rmi_pack_chunk){rmi_hash_bytes(out, size), (uint32_t)plain.size, (uint32_t)size, chosen};
    return RM_OK;
}

uint64_t rmi_encoding_of(rm_codec codec)
{
    return rmi_mix(rmi_mix(rmi_mix(codec) + (uint64_t)LZ4_versionNumber()) + ZSTD_versionNumber());
}

uint32_t rmi_encoded_head(const rmi_encoded *file)
{
    return file->format ? COOKED_HEAD : RMI_PACK_CHUNK_SIZE;
}

static size_t size_of_chunk(const rmi_encoded *file, const rmi_file_part *part, size_t start)
{
    size_t size = rmi_at_most(file->size - start, RMI_PACK_CHUNK_SIZE);
    if (!file->uneven)
        return start == 0 ? rmi_at_most(size, rmi_encoded_head(file)) : size;
    uint64_t offset = part->offset + start;
    if (!file->format && offset < PROBED_SIZE)
        size = rmi_at_most(PROBED_SIZE - offset, size);
    return rmi_at_most(rmi_next_level_cut(&part->levels, offset) - offset, size);
}

rm_result rmi_encode_chunks(rmi_compressor *compressor, const rm_allocator *allocator, rm_codec codec,
                            const rmi_file_part *part, const void *content, rmi_encoded *file)
{
    rmi_file_part where =
        part ? *part : (rmi_file_part){0, rmi_find_level_cuts((rm_bytes){content, (size_t)file->size}, file->size)};
    file->uneven = where.levels.count > 0;
    if (codec == RM_CODEC_AUTO && file->format)
        codec = RM_CODEC_LZ4;
    file->chunks.count = file->stored.count = 0;
    /* A cooked file can be huge and shrink a lot, so its buffer grows with what is stored. */
    size_t expected =
        codec == RM_CODEC_STORE || file->size < FIRST_BUFFER_SIZE ? (size_t)file->size : FIRST_BUFFER_SIZE;
    if (!RMI_RESERVE(allocator, &file->stored, expected))
        return RM_ERR_NO_MEMORY;
    rm_result result = codec == RM_CODEC_STORE ? RM_OK : prepare_compressor(compressor);
    for (size_t start = 0; result == RM_OK && start < file->size;) {
        rm_bytes plain = {(const uint8_t *)content + start, size_of_chunk(file, &where, start)};
        result = add_chunk(compressor, allocator, file, plain, codec);
        start += plain.size;
    }
    return result;
}

/* ---- Decompressing ---- */

static bool decode_chunk(const rmi_pack_chunk *chunk, const uint8_t *stored, void *out, size_t size)
{
    if (chunk->codec == RMI_PACK_LZ4)
        return LZ4_decompress_safe((const char *)stored, out, (int)chunk->stored_size, (int)size) == (int)size;
    if (chunk->codec == RMI_PACK_ZSTD)
        return ZSTD_decompress(out, size, stored, chunk->stored_size) == size;
    memcpy(out, stored, size);
    return true;
}

rm_result rmi_decode_chunks(const rmi_encoded *file, void *out)
{
    size_t offset = 0, start = 0;
    for (size_t number = 0; number < file->chunks.count; number++) {
        const rmi_pack_chunk *chunk = &file->chunks.items[number];
        if (!decode_chunk(chunk, file->stored.items + offset, (uint8_t *)out + start, chunk->size))
            return rm_fail(RM_ERR_CORRUPT, "a cooked result can't be decompressed");
        offset += chunk->stored_size;
        start += chunk->size;
    }
    return RM_OK;
}

void rmi_encoded_free(const rm_allocator *allocator, rmi_encoded *file)
{
    rmi_free_string(allocator, file->name);
    rmi_free_string(allocator, file->format);
    RMI_ARRAY_FREE(allocator, &file->chunks);
    RMI_ARRAY_FREE(allocator, &file->stored);
    *file = (rmi_encoded){0};
}
