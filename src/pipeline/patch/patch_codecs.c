/* The calls of LZ4 and Zstandard that patches make. */
#include "pipeline/patch/patch_codecs.h"

#include <lz4.h>
#include <lz4hc.h>
#include <zstd.h>
#include <zstd_errors.h>

/* These two are part of the patch format. They are the pack writer's levels, or no chunk would come out the same. */
#define CHUNK_LZ4_LEVEL 9
#define CHUNK_ZSTD_LEVEL 12

#define DELTA_LEVEL 9
#define LEAST_WINDOW_LOG 10
#define MOST_WINDOW_LOG 30

static rm_result fail_for_memory(void)
{
    return rm_fail(RM_ERR_NO_MEMORY, "no memory for Zstandard");
}

static ZSTD_CCtx *compressor_of(rmi_patch_job *job)
{
    if (!job->compressor)
        job->compressor = ZSTD_createCCtx();
    return job->compressor;
}

rm_result rmi_patch_make_delta(rmi_patch_job *job, rm_bytes base, rm_bytes data, rm_bytes *frame)
{
    size_t capacity = ZSTD_compressBound(data.size);
    if (!rmi_patch_reserve(job, &job->frame, capacity))
        return RM_ERR_NO_MEMORY;
    ZSTD_CCtx *zstd = compressor_of(job);
    if (!zstd)
        return fail_for_memory();
    /* The window has to reach back to the start of the base, and long-distance matching finds what lies far off. */
    int window_log = LEAST_WINDOW_LOG;
    while (window_log < MOST_WINDOW_LOG && (size_t)1 << window_log < base.size + data.size)
        window_log++;
    ZSTD_CCtx_reset(zstd, ZSTD_reset_session_and_parameters);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, DELTA_LEVEL);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_windowLog, window_log);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_enableLongDistanceMatching, base.size > 0);
    ZSTD_CCtx_refPrefix(zstd, base.data, base.size);
    size_t size = ZSTD_compress2(zstd, job->frame.bytes, capacity, data.data, data.size);
    if (ZSTD_isError(size)) /* with room for the worst case, nothing else can fail */
        return fail_for_memory();
    *frame = (rm_bytes){job->frame.bytes, size};
    return RM_OK;
}

rm_result rmi_patch_undo_delta(rmi_patch_job *job, rm_bytes base, rm_bytes frame, size_t size)
{
    if (!rmi_patch_reserve(job, &job->piece, size))
        return RM_ERR_NO_MEMORY;
    if (!job->decompressor)
        job->decompressor = ZSTD_createDCtx();
    if (!job->decompressor || ZSTD_isError(ZSTD_DCtx_refPrefix(job->decompressor, base.data, base.size)))
        return fail_for_memory();
    size_t made = ZSTD_decompressDCtx(job->decompressor, job->piece.bytes, size, frame.data, frame.size);
    return made == size ? RM_OK : RM_ERR_CORRUPT;
}

static rm_result encode_lz4(rmi_patch_job *job, rm_bytes content, rm_bytes *stored)
{
    if (!rmi_patch_reserve(job, &job->lz4_state, (size_t)LZ4_sizeofStateHC()))
        return RM_ERR_NO_MEMORY;
    int size = (int)content.size;
    stored->size = (size_t)LZ4_compress_HC_extStateHC(job->lz4_state.bytes, content.data, (char *)job->block.bytes,
                                                      size, size, CHUNK_LZ4_LEVEL);
    return RM_OK;
}

static rm_result encode_zstd(rmi_patch_job *job, rm_bytes content, rm_bytes *stored)
{
    ZSTD_CCtx *zstd = compressor_of(job);
    if (!zstd)
        return fail_for_memory();
    /* This call ignores the parameters that a delta has left in the context. */
    size_t size =
        ZSTD_compressCCtx(zstd, job->block.bytes, job->block.capacity, content.data, content.size, CHUNK_ZSTD_LEVEL);
    stored->size = ZSTD_isError(size) ? 0 : size;
    return ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation ? fail_for_memory() : RM_OK;
}

rm_result rmi_patch_encode_chunk(rmi_patch_job *job, uint32_t codec, rm_bytes content, rm_bytes *stored)
{
    if (codec == RMI_PACK_STORED) {
        *stored = content;
        return RM_OK;
    }
    *stored = (rm_bytes){rmi_patch_reserve(job, &job->block, ZSTD_compressBound(content.size)), 0};
    if (!stored->data)
        return RM_ERR_NO_MEMORY;
    return codec == RMI_PACK_LZ4 ? encode_lz4(job, content, stored) : encode_zstd(job, content, stored);
}

uint32_t rmi_patch_lz4_version(void)
{
    return (uint32_t)LZ4_versionNumber();
}

uint32_t rmi_patch_zstd_version(void)
{
    return ZSTD_versionNumber();
}
