/* Encodes one job of the pack writer: reads its bytes, cooks them, and picks a codec for each chunk. */
#include "pipeline/pack/pack_writer.h"

#include "base/hash.h"
#include "base/wrong_content.h"
#include "common/cook_job.h"

#include <resmgr/stream.h>

#include <lz4.h>
#include <lz4hc.h>
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

#define LARGEST_COOKED_INPUT ((uint64_t)256 << 20)
/* A cooked file's header gets a chunk of its own, so that all that follows decompresses straight into place. */
#define COOKED_HEAD 256
#define LZ4_LEVEL 9 /* the highest level at which LZ4 allocates nothing */
#define ZSTD_LEVEL 12
#define ZSTD_TRIAL_LEVEL 1

/* ---- Compressing ---- */

/* size less 1/divisor of it, rounded down. */
static size_t minus_fraction(size_t size, size_t divisor)
{
    return size - (size + divisor - 1) / divisor;
}

static rm_result prepare(rmi_pack_encoder *encoder)
{
    if (!encoder->trial)
        encoder->trial = rmi_alloc(&encoder->allocator, RMI_PACK_CHUNK_SIZE);
    if (!encoder->lz4)
        encoder->lz4 = rmi_alloc(&encoder->allocator, (size_t)LZ4_sizeofStateHC());
    if (!encoder->trial || !encoder->lz4)
        return RM_ERR_NO_MEMORY;
    /* Zstandard's stable API takes no allocator, and its header forbids the other one in a shared library. */
    if (!encoder->zstd)
        encoder->zstd = ZSTD_createCCtx();
    return encoder->zstd ? RM_OK : rm_fail(RM_ERR_NO_MEMORY, "no memory for Zstandard");
}

void rmi_pack_encoder_free(rmi_pack_encoder *encoder)
{
    rmi_free(&encoder->allocator, encoder->trial, RMI_PACK_CHUNK_SIZE);
    rmi_free(&encoder->allocator, encoder->lz4, (size_t)LZ4_sizeofStateHC());
    ZSTD_freeCCtx(encoder->zstd);
}

/* Both codecs first make a quick trial, which spares them a slow search through data that is compressed already.
 * They write to encoder->trial, and give 0 for what does not fit in `most` bytes. */
static size_t try_lz4(rmi_pack_encoder *encoder, rm_bytes plain, size_t most)
{
    char *out = (char *)encoder->trial;
    if (LZ4_compress_default(plain.data, out, (int)plain.size, (int)minus_fraction(plain.size, 64)) == 0)
        return 0;
    return (size_t)LZ4_compress_HC_extStateHC(encoder->lz4, plain.data, out, (int)plain.size, (int)most, LZ4_LEVEL);
}

static rm_result try_zstd(rmi_pack_encoder *encoder, rm_bytes plain, size_t most, size_t *size)
{
    *size = 0;
    size_t made =
        ZSTD_compressCCtx(encoder->zstd, encoder->trial, RMI_PACK_CHUNK_SIZE, plain.data, plain.size, ZSTD_TRIAL_LEVEL);
    if (!ZSTD_isError(made) && made > minus_fraction(plain.size, 32))
        return RM_OK;
    if (!ZSTD_isError(made))
        made =
            ZSTD_compressCCtx(encoder->zstd, encoder->trial, RMI_PACK_CHUNK_SIZE, plain.data, plain.size, ZSTD_LEVEL);
    if (ZSTD_getErrorCode(made) == ZSTD_error_memory_allocation)
        return rm_fail(RM_ERR_NO_MEMORY, "no memory for Zstandard");
    if (!ZSTD_isError(made) && made <= most)
        *size = made;
    return RM_OK;
}

static rm_result add_chunk(rmi_pack_encoder *encoder, rmi_pack_job *job, rm_bytes plain, rm_codec codec)
{
    if (!RMI_RESERVE(&encoder->job_allocator, &job->stored, job->stored.count + plain.size))
        return RM_ERR_NO_MEMORY;
    uint8_t *out = job->stored.items + job->stored.count;
    size_t size = plain.size, worthwhile = minus_fraction(plain.size, 16);
    uint32_t chosen = RMI_PACK_STORED;
    size_t made = codec == RM_CODEC_AUTO || codec == RM_CODEC_LZ4 ? try_lz4(encoder, plain, worthwhile) : 0;
    if (made > 0) {
        memcpy(out, encoder->trial, made);
        size = made;
        chosen = RMI_PACK_LZ4;
    }
    if (codec == RM_CODEC_AUTO || codec == RM_CODEC_ZSTD) {
        rm_result result =
            try_zstd(encoder, plain, codec == RM_CODEC_AUTO ? minus_fraction(size, 8) : worthwhile, &made);
        if (result != RM_OK)
            return result;
        if (made > 0) {
            memcpy(out, encoder->trial, made);
            size = made;
            chosen = RMI_PACK_ZSTD;
        }
    }
    if (chosen == RMI_PACK_STORED)
        memcpy(out, plain.data, size);
    job->stored.count += size;
    job->chunks.items[job->chunks.count++] = (rmi_pack_chunk){rmi_hash_bytes(out, size), (uint32_t)size, chosen};
    return RM_OK;
}

static rm_result compress(rmi_pack_encoder *encoder, rmi_pack_job *job, rm_bytes bytes, const char *cooked)
{
    rmi_pack_cuts cuts = {bytes.size, cooked ? COOKED_HEAD : RMI_PACK_CHUNK_SIZE, RMI_PACK_CHUNK_SIZE};
    size_t count = (size_t)rmi_pack_chunk_count(&cuts);
    rm_codec codec = encoder->desc->codec == RM_CODEC_AUTO && cooked ? RM_CODEC_LZ4 : encoder->desc->codec;
    job->content.head = cuts.head;
    job->content.cooked = cooked;
    /* A cooked file can be huge and shrink a lot, so its buffer grows with what is stored. */
    size_t expected = codec == RM_CODEC_STORE ? bytes.size : rmi_at_most(bytes.size, RMI_PACK_JOB_SIZE);
    if (!RMI_RESERVE(&encoder->job_allocator, &job->chunks, count) ||
        !RMI_RESERVE(&encoder->job_allocator, &job->stored, expected))
        return RM_ERR_NO_MEMORY;
    rm_result result = codec == RM_CODEC_STORE ? RM_OK : prepare(encoder);
    for (size_t number = 0; result == RM_OK && number < count; number++) {
        size_t start = (size_t)rmi_pack_chunk_start(&cuts, number);
        size_t end = (size_t)rmi_pack_chunk_start(&cuts, number + 1);
        result = add_chunk(encoder, job, (rm_bytes){(const uint8_t *)bytes.data + start, end - start}, codec);
    }
    return result;
}

/* ---- A file that is one job ---- */

static void set_hash(rmi_pack_content *content, rmi_hash128 hash, uint64_t size)
{
    content->hash_low = hash.low;
    content->hash_high = hash.high;
    content->size = size;
}

bool rmi_pack_offers_to_cooker(const rm_pack_desc *desc, const rmi_pack_input *file)
{
    return desc->cooker && file->size <= LARGEST_COOKED_INPUT;
}

static rm_result encode_whole(rmi_pack_encoder *encoder, rmi_pack_job *job, rm_bytes bytes)
{
    const rm_pack_desc *desc = encoder->desc;
    rm_cook cook = {
        .allocator = encoder->job_allocator, .name = job->file->name, .bytes = bytes, .trusted = desc->trusted};
    rm_result result =
        rmi_pack_offers_to_cooker(desc, job->file) ? rmi_cook_run(&cook, desc->cooker, desc->cooker_user) : RM_OK;
    const rmi_cook_output *output = result == RM_OK && cook.outputs.count > 0 ? cook.outputs.items : NULL;
    /* Wrong content is reported as that, which says more than the cooker can. */
    if (result != RM_OK && job->wrong_content && result != RM_ERR_NO_MEMORY) {
        job->surely_wrong = true;
        result = RM_OK;
    }
    if (output && (output->name || cook.outputs.count > 1))
        result = rm_fail(RM_ERR_UNSUPPORTED, "a cooker can't emit other files yet");
    if (output)
        bytes = output->bytes;
    set_hash(&job->content, rmi_hash128_bytes(bytes.data, bytes.size), bytes.size);
    if (result == RM_OK && output && output->format &&
        !(job->format = rmi_copy_string(&encoder->job_allocator, output->format)))
        result = RM_ERR_NO_MEMORY;
    if (result == RM_OK)
        result = compress(encoder, job, bytes, job->format);
    rmi_cook_free(&cook);
    return result;
}

/* ---- Reading ---- */

rm_result rmi_pack_fail_changed(void)
{
    return rm_fail(RM_ERR_IO, "it changed while it was being packed");
}

static rm_result read_at(rm_stream *stream, uint64_t offset, uint8_t *buffer, size_t size)
{
    size_t got;
    rm_result result = rm_stream_seek(stream, offset);
    return result == RM_OK ? rm_stream_read(stream, buffer, size, &got) : result;
}

/* The whole file's hash is needed before its first chunk is written, to know whether an equal file is stored already.
 */
static rm_result hash_split_file(rmi_pack_job *job, rm_stream *stream, uint8_t *buffer)
{
    rmi_hasher state;
    rmi_hasher_start(&state);
    for (uint64_t offset = 0; offset < job->file->size; offset += RMI_PACK_JOB_SIZE) {
        size_t size = rmi_at_most(job->file->size - offset, RMI_PACK_JOB_SIZE);
        rm_result result = read_at(stream, offset, buffer, size);
        if (result != RM_OK)
            return result;
        rmi_hasher_add(&state, buffer, size);
        job->expected_chain = rmi_pack_chain(job->expected_chain, rmi_hash_bytes(buffer, size));
    }
    set_hash(&job->content, rmi_hasher_finish(&state), job->file->size);
    return RM_OK;
}

static rm_result encode_from(rmi_pack_encoder *encoder, rmi_pack_job *job, rm_stream *stream, uint8_t *buffer)
{
    if (rm_stream_size(stream) != job->file->size)
        return rmi_pack_fail_changed();
    bool whole = job->size == job->file->size;
    rm_result result = !whole && job->offset == 0 ? hash_split_file(job, stream, buffer) : RM_OK;
    if (result == RM_OK)
        result = read_at(stream, job->offset, buffer, job->size);
    if (result != RM_OK)
        return result;
    rm_bytes bytes = {buffer, job->size};
    if (job->offset == 0) {
        job->wrong_content = rmi_wrong_content(job->file->name, bytes);
        job->surely_wrong = rmi_is_lfs_pointer(bytes);
    }
    if (whole)
        return encode_whole(encoder, job, bytes);
    job->checksum = rmi_hash_bytes(buffer, job->size);
    return compress(encoder, job, bytes, NULL);
}

rm_result rmi_pack_encode(rmi_pack_encoder *encoder, rmi_pack_job *job)
{
    rm_stream *stream = rm_stream_open(encoder->rm, job->file->name);
    if (!stream)
        return rm_last_result();
    uint8_t *buffer = rmi_alloc(&encoder->job_allocator, job->size);
    rm_result result = buffer ? encode_from(encoder, job, stream, buffer) : RM_ERR_NO_MEMORY;
    rmi_free(&encoder->job_allocator, buffer, job->size);
    rm_stream_close(stream);
    return result;
}
