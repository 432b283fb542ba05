/* Buffers and decoders that archive reads borrow from a pool, so that a read seldom allocates or page-faults. */
#ifndef RMI_COMPRESS_SCRATCH_H
#define RMI_COMPRESS_SCRATCH_H

#include "base/alloc.h"

typedef struct rmi_scratch_pool rmi_scratch_pool;

typedef struct rmi_scratch_buffer {
    uint8_t *bytes;
    size_t capacity;
} rmi_scratch_buffer;

/* A codec fills this in on first use. It supplies `destroy`, so that the pool links no codec. */
typedef struct rmi_scratch_decoder {
    void *state;
    void (*destroy)(void *state);
} rmi_scratch_decoder;

typedef struct rmi_scratch {
    rm_allocator *allocator;
    rmi_scratch_buffer stored, plain; /* for compressed and for decompressed bytes */
    rmi_scratch_decoder deflate, zstd;
    struct rmi_scratch *next; /* while it is idle in the pool */
} rmi_scratch;

/* A manager's one pool, which outlives its sources. NULL without memory. */
rmi_scratch_pool *rmi_scratch_pool_of(rm_manager *rm);
/* The borrower has it to itself until it returns it. NULL without memory. */
rmi_scratch *rmi_scratch_borrow(rmi_scratch_pool *pool);
/* NULL is ignored. */
void rmi_scratch_return(rmi_scratch_pool *pool, rmi_scratch *scratch);
/* Makes one of the scratch's buffers at least `size` bytes long, and may lose its content. NULL without memory. */
uint8_t *rmi_scratch_reserve(rmi_scratch *scratch, rmi_scratch_buffer *buffer, size_t size);

#endif
