/* Deflate: through libdeflate for whole files, since it is faster, and through zlib for streams, which it can't do. */
#include "compress/codec.h"

#include <libdeflate.h>

#define ZLIB_CONST
#include <zlib.h>

static void *zlib_alloc(void *allocator, uInt count, uInt size)
{
    return rmi_library_alloc(allocator, (size_t)count * size);
}

static void *create_deflate(const rmi_decoder_desc *desc)
{
    z_stream *z = RMI_NEW(desc->allocator, z_stream);
    if (!z)
        return NULL;
    *z = (z_stream){.zalloc = zlib_alloc, .zfree = rmi_library_free, .opaque = desc->allocator};
    if (inflateInit2(z, -MAX_WBITS) == Z_OK)
        return z;
    RMI_DELETE(desc->allocator, z);
    rm_fail(RM_ERR_NO_MEMORY, "no memory for a deflate decoder");
    return NULL;
}

static void *clone_deflate(void *decoder)
{
    z_stream *original = decoder, *z = RMI_NEW(original->opaque, z_stream);
    if (!z || inflateCopy(z, original) == Z_OK)
        return z;
    RMI_DELETE(original->opaque, z);
    return NULL;
}

static void destroy_deflate(void *decoder)
{
    z_stream *z = decoder;
    inflateEnd(z);
    RMI_DELETE(z->opaque, z);
}

static rm_result step_deflate(void *decoder, rmi_flow *flow)
{
    z_stream *z = decoder;
    z->next_in = flow->in;
    z->avail_in = (uInt)flow->in_size;
    z->next_out = flow->out;
    z->avail_out = (uInt)flow->out_size;
    int code = inflate(z, Z_NO_FLUSH);
    rmi_flow_advance(flow, flow->in_size - z->avail_in, flow->out_size - z->avail_out);
    if (code == Z_MEM_ERROR)
        return RM_ERR_NO_MEMORY;
    if (code != Z_OK && code != Z_STREAM_END && code != Z_BUF_ERROR)
        return rm_fail(RM_ERR_CORRUPT, "its deflated data is damaged (%s)", z->msg ? z->msg : "unknown");
    return RM_OK;
}

static void free_whole_decoder(void *decoder)
{
    libdeflate_free_decompressor(decoder);
}

static rm_result decode_whole_deflate(rmi_scratch *scratch, rm_bytes stored, void *out, size_t size)
{
    if (!scratch->deflate.state)
        scratch->deflate = (rmi_scratch_decoder){libdeflate_alloc_decompressor(), free_whole_decoder};
    if (!scratch->deflate.state)
        return rm_fail(RM_ERR_NO_MEMORY, "no memory for a deflate decoder");
    if (libdeflate_deflate_decompress(scratch->deflate.state, stored.data, stored.size, out, size, NULL) !=
        LIBDEFLATE_SUCCESS)
        return rm_fail(RM_ERR_CORRUPT, "its deflated data is damaged, or does not give the %zu bytes declared", size);
    return RM_OK;
}

const rmi_codec rmi_deflate = {
    .max_ratio = 1032, /* two bits can stand for 258 bytes */
    .create = create_deflate,
    .step = step_deflate,
    .clone = clone_deflate,
    .destroy = destroy_deflate,
    .decode_whole = decode_whole_deflate,
};
