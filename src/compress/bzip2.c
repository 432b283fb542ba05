/* bzip2, through libbz2. A decoder takes up to 3.7 MB, whatever its input says. */
#include "compress/codec.h"

#include <bzlib.h>

typedef struct bzip2_decoder {
    bz_stream stream;
    bool ended; /* libbz2 takes a call after the end for a mistake */
} bzip2_decoder;

static void *bzip2_alloc(void *allocator, int count, int size)
{
    return rmi_library_alloc(allocator, (size_t)count * (size_t)size);
}

static void *create_bzip2(const rmi_decoder_desc *desc)
{
    bzip2_decoder *decoder = RMI_NEW(desc->allocator, bzip2_decoder);
    if (!decoder)
        return NULL;
    decoder->stream = (bz_stream){.bzalloc = bzip2_alloc, .bzfree = rmi_library_free, .opaque = desc->allocator};
    if (BZ2_bzDecompressInit(&decoder->stream, 0, 0) == BZ_OK)
        return decoder;
    RMI_DELETE(desc->allocator, decoder);
    rm_fail(RM_ERR_NO_MEMORY, "no memory for a bzip2 decoder");
    return NULL;
}

static void destroy_bzip2(void *state)
{
    bzip2_decoder *decoder = state;
    BZ2_bzDecompressEnd(&decoder->stream);
    RMI_DELETE(decoder->stream.opaque, decoder);
}

static rm_result step_bzip2(void *state, rmi_flow *flow)
{
    bzip2_decoder *decoder = state;
    if (decoder->ended)
        return RM_OK;
    bz_stream *stream = &decoder->stream;
    stream->next_in = (char *)flow->in; /* it is only read */
    stream->avail_in = (unsigned)flow->in_size;
    stream->next_out = (char *)flow->out;
    stream->avail_out = (unsigned)flow->out_size;
    int code = BZ2_bzDecompress(stream);
    rmi_flow_advance(flow, flow->in_size - stream->avail_in, flow->out_size - stream->avail_out);
    decoder->ended = code == BZ_STREAM_END;
    if (code == BZ_MEM_ERROR)
        return rm_fail(RM_ERR_NO_MEMORY, "no memory for a bzip2 block");
    return code == BZ_OK || decoder->ended ? RM_OK : rm_fail(RM_ERR_CORRUPT, "its bzip2 data is damaged");
}

const rmi_codec rmi_bzip2 = {
    .max_ratio = 2400000, /* a block has more than 20 bytes, and stands for at most 46 MB */
    .create = create_bzip2,
    .step = step_bzip2,
    .destroy = destroy_bzip2,
};
