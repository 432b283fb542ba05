/* Zstandard, through libzstd. Its memory comes from malloc: the calls that take an allocator are experimental, and
 * zstd.h forbids them with a shared library. */
#include "compress/codec.h"

#include <zstd.h>
#include <zstd_errors.h>

static void *create_zstd(const rmi_decoder_desc *desc)
{
    (void)desc;
    ZSTD_DCtx *decoder = ZSTD_createDCtx();
    if (!decoder)
        rm_fail(RM_ERR_NO_MEMORY, "no memory for a Zstandard decoder");
    return decoder;
}

static void destroy_zstd(void *decoder)
{
    ZSTD_freeDCtx(decoder);
}

static rm_result result_of_zstd(size_t code)
{
    switch (ZSTD_getErrorCode(code)) {
    case ZSTD_error_no_error:
        return RM_OK;
    case ZSTD_error_memory_allocation:
        return rm_fail(RM_ERR_NO_MEMORY, "no memory for Zstandard's window");
    case ZSTD_error_frameParameter_windowTooLarge:
        return rm_fail(RM_ERR_LIMIT, "its Zstandard window is larger than 128 MiB; compress it with a smaller one");
    default:
        return rm_fail(RM_ERR_CORRUPT, "its Zstandard data is damaged (%s)", ZSTD_getErrorName(code));
    }
}

static rm_result step_zstd(void *decoder, rmi_flow *flow)
{
    ZSTD_inBuffer in = {flow->in, flow->in_size, 0};
    ZSTD_outBuffer out = {flow->out, flow->out_size, 0};
    size_t code = ZSTD_decompressStream(decoder, &out, &in);
    rmi_flow_advance(flow, in.pos, out.pos);
    return result_of_zstd(code);
}

static rm_result decode_whole_zstd(rmi_scratch *scratch, rm_bytes stored, void *out, size_t size)
{
    if (!scratch->zstd.state)
        scratch->zstd = (rmi_scratch_decoder){create_zstd(NULL), destroy_zstd};
    if (!scratch->zstd.state)
        return RM_ERR_NO_MEMORY;
    size_t made = ZSTD_decompressDCtx(scratch->zstd.state, out, size, stored.data, stored.size);
    if (!ZSTD_isError(made) && made != size)
        return rm_fail(RM_ERR_CORRUPT, "its Zstandard data is damaged: it gives %zu bytes, not %zu", made, size);
    return result_of_zstd(made);
}

const rmi_codec rmi_zstd = {
    .max_ratio = 32768, /* a block of 4 bytes can stand for 128 KiB */
    .create = create_zstd,
    .step = step_zstd,
    .destroy = destroy_zstd,
    .decode_whole = decode_whole_zstd,
};
