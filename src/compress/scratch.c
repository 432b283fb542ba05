/* The pool of buffers and decoders that a manager's archives share. */
#include "compress/scratch.h"

#include "common/attachment.h"

#define POOL_KEY "rm.archive-scratch"
#define SMALLEST_BUFFER ((size_t)64 << 10)
#define LARGEST_IDLE_BUFFER ((size_t)4 << 20)
#define MAX_IDLE 16

struct rmi_scratch_pool {
    rmi_attachment attachment; /* its mutex is held only to link and unlink */
    rmi_scratch *idle;
    size_t idle_count;
};

static void free_buffer(rmi_scratch *scratch, rmi_scratch_buffer *buffer)
{
    rmi_free(scratch->allocator, buffer->bytes, buffer->capacity);
    *buffer = (rmi_scratch_buffer){0};
}

static void free_scratch(rmi_scratch *scratch)
{
    if (scratch->deflate.state)
        scratch->deflate.destroy(scratch->deflate.state);
    if (scratch->zstd.state)
        scratch->zstd.destroy(scratch->zstd.state);
    free_buffer(scratch, &scratch->stored);
    free_buffer(scratch, &scratch->plain);
    RMI_DELETE(scratch->allocator, scratch);
}

static void free_idle(void *data)
{
    rmi_scratch_pool *pool = data;
    while (pool->idle) {
        rmi_scratch *scratch = pool->idle;
        pool->idle = scratch->next;
        free_scratch(scratch);
    }
}

rmi_scratch_pool *rmi_scratch_pool_of(rm_manager *rm)
{
    return rmi_attachment_of(rm, POOL_KEY, sizeof(rmi_scratch_pool), free_idle);
}

rmi_scratch *rmi_scratch_borrow(rmi_scratch_pool *pool)
{
    rmi_lock(&pool->attachment.mutex);
    rmi_scratch *scratch = pool->idle;
    if (scratch) {
        pool->idle = scratch->next;
        pool->idle_count--;
    }
    rmi_unlock(&pool->attachment.mutex);
    if (!scratch)
        scratch = RMI_NEW(&pool->attachment.allocator, rmi_scratch);
    if (scratch)
        scratch->allocator = &pool->attachment.allocator;
    return scratch;
}

void rmi_scratch_return(rmi_scratch_pool *pool, rmi_scratch *scratch)
{
    if (!scratch)
        return;
    if (scratch->stored.capacity > LARGEST_IDLE_BUFFER)
        free_buffer(scratch, &scratch->stored);
    rmi_lock(&pool->attachment.mutex);
    bool kept = pool->idle_count < MAX_IDLE;
    if (kept) {
        scratch->next = pool->idle;
        pool->idle = scratch;
        pool->idle_count++;
    }
    rmi_unlock(&pool->attachment.mutex);
    if (!kept)
        free_scratch(scratch);
}

uint8_t *rmi_scratch_reserve(rmi_scratch *scratch, rmi_scratch_buffer *buffer, size_t size)
{
    if (buffer->bytes && size <= buffer->capacity)
        return buffer->bytes;
    /* A buffer that the pool will keep grows by doubling. A larger one is freed on return, so it gets the exact size.
     */
    size_t capacity = size > LARGEST_IDLE_BUFFER ? size : SMALLEST_BUFFER;
    while (capacity < size)
        capacity *= 2;
    free_buffer(scratch, buffer);
    buffer->bytes = rmi_alloc(scratch->allocator, capacity);
    buffer->capacity = buffer->bytes ? capacity : 0;
    return buffer->bytes;
}
