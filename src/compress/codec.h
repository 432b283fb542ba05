/* The interface of a decompressor, and the ones that there are. */
#ifndef RMI_COMPRESS_CODEC_H
#define RMI_COMPRESS_CODEC_H

#include "compress/scratch.h"

/* The input that a decoder has yet to read, and the room that it has yet to fill. */
typedef struct rmi_flow {
    const uint8_t *in;
    size_t in_size;
    uint8_t *out;
    size_t out_size;
    bool last_input; /* no input follows this piece */
} rmi_flow;

static inline void rmi_flow_advance(rmi_flow *flow, size_t used, size_t made)
{
    flow->in += used;
    flow->in_size -= used;
    flow->out += made;
    flow->out_size -= made;
}

/* What a decoder is made for. */
typedef struct rmi_decoder_desc {
    rm_allocator *allocator; /* outlives the decoder */
    uint64_t size;           /* no more output than this will be asked for */
    bool whole;              /* the caller holds all of the output at once, so the decoder may take as much again */
} rmi_decoder_desc;

/* Failures set the last error: RM_ERR_CORRUPT, RM_ERR_NO_MEMORY, RM_ERR_LIMIT or RM_ERR_UNSUPPORTED. */
typedef struct rmi_codec {
    /* How many bytes of output one byte of input can stand for. A declared size beyond that is a lie. */
    uint64_t max_ratio;
    void *(*create)(const rmi_decoder_desc *desc); /* NULL without memory */
    /* Decodes as far as the flow allows; both its sizes fit in 32 bits. Once the data has ended, it makes no progress.
     * After a failure, the decoder can only be destroyed. */
    rm_result (*step)(void *decoder, rmi_flow *flow);
    void *(*clone)(void *decoder); /* optional, for seeking; NULL without memory */
    void (*destroy)(void *decoder);
    /* Optional: a faster way for data that is all in memory. It gives exactly `size` bytes, or fails. */
    rm_result (*decode_whole)(rmi_scratch *scratch, rm_bytes stored, void *out, size_t size);
} rmi_codec;

extern const rmi_codec rmi_plain_deflate, rmi_deflate64;           /* our own, in every build */
extern const rmi_codec rmi_deflate, rmi_bzip2, rmi_lzma, rmi_zstd; /* each only with its module */

#endif
