/* LZMA as zips store it, through liblzma: a header (APPNOTE.TXT 5.8.8), then raw data with or without an end marker. */
#include "compress/codec.h"

#include <inttypes.h>
#include <lzma.h>
#include <string.h>

/* The header has the writer's version (2 bytes), the size of the properties (2), and the properties. */
#define PROPERTIES_AT 4
#define PROPERTIES_SIZE 5
#define MAX_STREAM_DICTIONARY ((uint32_t)64 << 20)

typedef struct lzma_decoder {
    rmi_decoder_desc desc;
    lzma_allocator allocator;
    lzma_stream stream; /* started once the header is complete */
    uint8_t header[PROPERTIES_AT + PROPERTIES_SIZE];
    size_t header_size;
} lzma_decoder;

static void *LZMA_API_CALL alloc_for_lzma(void *allocator, size_t count, size_t size)
{
    return rmi_library_alloc(allocator, count * size); /* liblzma documents that count is always 1 */
}

static void LZMA_API_CALL free_for_lzma(void *allocator, void *block)
{
    rmi_library_free(allocator, block);
}

static void *create_lzma(const rmi_decoder_desc *desc)
{
    lzma_decoder *decoder = RMI_NEW(desc->allocator, lzma_decoder);
    if (!decoder)
        return NULL;
    decoder->desc = *desc;
    decoder->allocator = (lzma_allocator){alloc_for_lzma, free_for_lzma, desc->allocator};
    decoder->stream.allocator = &decoder->allocator;
    return decoder;
}

static void destroy_lzma(void *state)
{
    lzma_decoder *decoder = state;
    lzma_end(&decoder->stream);
    RMI_DELETE(decoder->desc.allocator, decoder);
}

static rm_result result_of_lzma(lzma_ret code)
{
    switch (code) {
    case LZMA_OK:
    case LZMA_STREAM_END:
    case LZMA_BUF_ERROR: /* no progress, which the caller sees for itself */
        return RM_OK;
    case LZMA_MEM_ERROR:
        return rm_fail(RM_ERR_NO_MEMORY, "no memory for LZMA's dictionary");
    case LZMA_OPTIONS_ERROR:
        return rm_fail(RM_ERR_CORRUPT, "its LZMA header is damaged, or has lc + lp above 4");
    default:
        return rm_fail(RM_ERR_CORRUPT, "its LZMA data is damaged");
    }
}

/* The header may ask for up to 4 GiB, but no match reaches back past the start of the output. */
static rm_result fit_dictionary(const rmi_decoder_desc *desc, lzma_options_lzma *options)
{
    if (options->dict_size > desc->size)
        options->dict_size = (uint32_t)desc->size;
    if (desc->whole || options->dict_size <= MAX_STREAM_DICTIONARY)
        return RM_OK;
    return rm_fail(RM_ERR_LIMIT,
                   "its LZMA dictionary has %" PRIu32 " bytes, and a stream may use 64 MiB; zip it with a smaller one",
                   options->dict_size);
}

static rm_result start_lzma(lzma_decoder *decoder)
{
    if (decoder->header[2] != PROPERTIES_SIZE || decoder->header[3] != 0)
        return rm_fail(RM_ERR_CORRUPT, "its LZMA header is damaged");
    lzma_filter filters[] = {{.id = LZMA_FILTER_LZMA1}, {.id = LZMA_VLI_UNKNOWN}};
    rm_result result = result_of_lzma(
        lzma_properties_decode(filters, &decoder->allocator, decoder->header + PROPERTIES_AT, PROPERTIES_SIZE));
    if (result == RM_OK)
        result = fit_dictionary(&decoder->desc, filters[0].options);
    if (result == RM_OK)
        result = result_of_lzma(lzma_raw_decoder(&decoder->stream, filters));
    rmi_library_free(decoder->desc.allocator, filters[0].options);
    return result;
}

static rm_result read_lzma_header(lzma_decoder *decoder, rmi_flow *flow)
{
    size_t missing = sizeof decoder->header - decoder->header_size;
    size_t size = flow->in_size < missing ? flow->in_size : missing;
    memcpy(decoder->header + decoder->header_size, flow->in, size);
    decoder->header_size += size;
    rmi_flow_advance(flow, size, 0);
    return size == missing ? start_lzma(decoder) : RM_OK;
}

static rm_result step_lzma(void *state, rmi_flow *flow)
{
    lzma_decoder *decoder = state;
    if (decoder->header_size < sizeof decoder->header)
        return read_lzma_header(decoder, flow);
    lzma_stream *stream = &decoder->stream;
    stream->next_in = flow->in;
    stream->avail_in = flow->in_size;
    stream->next_out = flow->out;
    stream->avail_out = flow->out_size;
    lzma_ret code = lzma_code(stream, LZMA_RUN);
    rmi_flow_advance(flow, flow->in_size - stream->avail_in, flow->out_size - stream->avail_out);
    /* Without an end marker, liblzma may read on past the last byte, and find no valid symbol there. */
    return stream->total_out == decoder->desc.size ? RM_OK : result_of_lzma(code);
}

const rmi_codec rmi_lzma = {
    .max_ratio = 8192, /* the cheapest match of 273 bytes takes 0.3 bits */
    .create = create_lzma,
    .step = step_lzma,
    .destroy = destroy_lzma,
};
