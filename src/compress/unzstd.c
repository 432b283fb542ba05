/* Zstandard decompression over libzstd. */
#include "compress/unzstd.h"

#define ZSTD_STATIC_LINKING_ONLY /* for custom allocators, which the shared library exports too */
#include <zstd.h>
#include <zstd_errors.h>

static void free_decoder(void *state)
{
    ZSTD_freeDCtx(state);
}

static ZSTD_DCtx *decoder_of(rmi_scratch *scratch)
{
    if (!scratch->zstd.state) {
        ZSTD_customMem memory = {rmi_library_alloc, rmi_library_free, scratch->allocator};
        scratch->zstd = (rmi_scratch_decoder){ZSTD_createDCtx_advanced(memory), free_decoder};
    }
    return scratch->zstd.state;
}

static rm_result result_of(size_t code)
{
    switch (ZSTD_getErrorCode(code)) {
    case ZSTD_error_no_error:
        return RM_OK;
    case ZSTD_error_memory_allocation:
        return rm_fail(RM_ERR_NO_MEMORY, "no memory for Zstandard's window");
    case ZSTD_error_frameParameter_windowTooLarge:
        return rm_fail(RM_ERR_LIMIT, "its Zstandard window is larger than 128 MiB");
    default:
        return rm_fail(RM_ERR_CORRUPT, "its Zstandard data is damaged (%s)", ZSTD_getErrorName(code));
    }
}

rm_result rmi_unzstd(rmi_scratch *scratch, rm_bytes stored, void *out, size_t size)
{
    ZSTD_DCtx *decoder = decoder_of(scratch);
    if (!decoder)
        return RM_ERR_NO_MEMORY;
    size_t made = ZSTD_decompressDCtx(decoder, out, size, stored.data, stored.size);
    if (!ZSTD_isError(made) && made != size)
        return rm_fail(RM_ERR_CORRUPT, "its Zstandard data is damaged: it gives %zu bytes, not %zu", made, size);
    return result_of(made);
}

rm_result rmi_unzstd_start(rmi_scratch *scratch)
{
    ZSTD_DCtx *decoder = decoder_of(scratch);
    return decoder ? result_of(ZSTD_DCtx_reset(decoder, ZSTD_reset_session_only)) : RM_ERR_NO_MEMORY;
}

rm_result rmi_unzstd_step(rmi_scratch *scratch, rmi_flow *flow)
{
    ZSTD_inBuffer in = {flow->in, flow->in_size, 0};
    ZSTD_outBuffer out = {flow->out, flow->out_size, 0};
    size_t code = ZSTD_decompressStream(scratch->zstd.state, &out, &in);
    *flow = (rmi_flow){flow->in + in.pos, in.size - in.pos, flow->out + out.pos, out.size - out.pos};
    return result_of(code);
}

void rmi_unzstd_end(rmi_scratch *scratch)
{
    ZSTD_freeDCtx(scratch->zstd.state);
    scratch->zstd.state = NULL;
}
