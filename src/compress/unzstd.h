/* Zstandard decompression for both formats, through a scratch's decoder and the manager's allocator. */
#ifndef RMI_SOURCES_UNZSTD_H
#define RMI_SOURCES_UNZSTD_H

#include "compress/scratch.h"

#define RMI_ZSTD_MOST_GROWTH 32768 /* a block of 4 bytes can stand for 128 KiB */

/* What a decoder has yet to read, and the room that it has yet to fill. */
typedef struct rmi_flow {
    const uint8_t *in;
    size_t in_size;
    uint8_t *out;
    size_t out_size;
} rmi_flow;

/* Gives exactly size bytes, or fails. */
rm_result rmi_unzstd(rmi_scratch *scratch, rm_bytes stored, void *out, size_t size);

/* Piece by piece: a start, then steps that advance the flow. */
rm_result rmi_unzstd_start(rmi_scratch *scratch);
rm_result rmi_unzstd_step(rmi_scratch *scratch, rmi_flow *flow);
/* Frees the decoder, since its window may have grown too large to keep. */
void rmi_unzstd_end(rmi_scratch *scratch);

#endif
