/* Buffers and decompressors that archive reads borrow, so that a read seldom allocates or touches fresh memory. */
#ifndef RMI_SOURCES_SCRATCH_H
#define RMI_SOURCES_SCRATCH_H

#include "base/alloc.h"

typedef struct rmi_scratch_pool rmi_scratch_pool;

typedef struct rmi_scratch_buffer {
    uint8_t *bytes;
    size_t capacity;
} rmi_scratch_buffer;

/* Made by its first user, who also says how to free it, so that the pool links no codec. */
typedef struct rmi_scratch_decoder {
    void *state;
    void (*destroy)(void *state);
} rmi_scratch_decoder;

typedef struct rmi_scratch {
    rm_allocator *allocator;
    rmi_scratch_buffer stored, plain;
    rmi_scratch_decoder deflate, zstd;
    struct rmi_scratch *next;
} rmi_scratch;

/* The one pool of a manager, which outlives its sources. NULL without memory. */
rmi_scratch_pool *rmi_scratch_pool_of(rm_manager *rm);
/* For one thread at a time, until it is returned. NULL without memory. */
rmi_scratch *rmi_scratch_borrow(rmi_scratch_pool *pool);
/* NULL is ignored. */
void rmi_scratch_return(rmi_scratch_pool *pool, rmi_scratch *scratch);
/* At least size bytes of one of the scratch's buffers, whose old content may be lost. NULL without memory. */
uint8_t *rmi_scratch_reserve(rmi_scratch *scratch, rmi_scratch_buffer *buffer, size_t size);

#endif
