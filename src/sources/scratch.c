/* The pool of buffers and decompressors that a manager's archives share. */
#include "sources/scratch.h"

#include "base/thread.h"

#include <resmgr/manager.h>

#define POOL_KEY "rm.archive-scratch"
#define SMALLEST_BUFFER ((size_t)64 << 10)
#define LARGEST_IDLE_BUFFER ((size_t)4 << 20)
#define MOST_IDLE 16

struct rmi_scratch_pool {
    rm_allocator allocator;
    rmi_mutex mutex; /* guards the two fields below, and is held only to link and unlink */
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

static void free_pool(void *data)
{
    rmi_scratch_pool *pool = data;
    while (pool->idle) {
        rmi_scratch *scratch = pool->idle;
        pool->idle = scratch->next;
        free_scratch(scratch);
    }
    rmi_mutex_destroy(&pool->mutex);
    rm_allocator allocator = pool->allocator;
    RMI_DELETE(&allocator, pool);
}

rmi_scratch_pool *rmi_scratch_pool_of(rm_manager *rm)
{
    rmi_scratch_pool *pool = rm_find_attachment(rm, POOL_KEY);
    if (pool)
        return pool;
    rm_allocator allocator = rm_get_allocator(rm);
    pool = RMI_NEW(&allocator, rmi_scratch_pool);
    if (!pool)
        return NULL;
    pool->allocator = allocator;
    rmi_mutex_init(&pool->mutex);
    rm_result result = rm_attach(rm, POOL_KEY, pool, free_pool);
    if (result == RM_OK)
        return pool;
    free_pool(pool);
    return result == RM_ERR_EXISTS ? rm_find_attachment(rm, POOL_KEY) : NULL; /* another thread was quicker */
}

rmi_scratch *rmi_scratch_borrow(rmi_scratch_pool *pool)
{
    rmi_lock(&pool->mutex);
    rmi_scratch *scratch = pool->idle;
    if (scratch) {
        pool->idle = scratch->next;
        pool->idle_count--;
    }
    rmi_unlock(&pool->mutex);
    if (!scratch)
        scratch = RMI_NEW(&pool->allocator, rmi_scratch);
    if (scratch)
        scratch->allocator = &pool->allocator;
    return scratch;
}

void rmi_scratch_return(rmi_scratch_pool *pool, rmi_scratch *scratch)
{
    if (!scratch)
        return;
    if (scratch->stored.capacity > LARGEST_IDLE_BUFFER)
        free_buffer(scratch, &scratch->stored);
    rmi_lock(&pool->mutex);
    bool kept = pool->idle_count < MOST_IDLE;
    if (kept) {
        scratch->next = pool->idle;
        pool->idle = scratch;
        pool->idle_count++;
    }
    rmi_unlock(&pool->mutex);
    if (!kept)
        free_scratch(scratch);
}

uint8_t *rmi_scratch_reserve(rmi_scratch *scratch, rmi_scratch_buffer *buffer, size_t size)
{
    if (buffer->bytes && size <= buffer->capacity)
        return buffer->bytes;
    /* One that will be kept grows by doubling, so that it soon stops growing. */
    size_t capacity = size > LARGEST_IDLE_BUFFER ? size : SMALLEST_BUFFER;
    while (capacity < size)
        capacity *= 2;
    free_buffer(scratch, buffer);
    buffer->bytes = rmi_alloc(scratch->allocator, capacity);
    buffer->capacity = buffer->bytes ? capacity : 0;
    return buffer->bytes;
}
