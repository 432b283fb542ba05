/* The pool of buffers for files and scratch memory. */
#include "base/os/inlining.h"
#include "load/core/core.h"

#define LEAST_POOLED ((size_t)32 * 1024) /* allocators reuse smaller blocks well enough themselves */
#define MOST_POOLED ((size_t)32 * 1024 * 1024)
#define IDLE_UPDATES_BEFORE_FREEING 60 /* a game that streams has many idle frames between two loads */

static rmi_buffer remove_pooled(rmi_buffers *pool, size_t at)
{
    rmi_buffer buffer = pool->kept[at];
    pool->kept[at] = pool->kept[--pool->count];
    pool->bytes -= buffer.capacity;
    return buffer;
}

/* The smallest pooled buffer of at least that size; pool->count if there is none. */
static size_t smallest_pooled(const rmi_buffers *pool, size_t size)
{
    size_t best = pool->count;
    for (size_t at = 0; at < pool->count; at++) {
        if (pool->kept[at].capacity >= size &&
            (best == pool->count || pool->kept[at].capacity < pool->kept[best].capacity))
            best = at;
    }
    return best;
}

rmi_buffer rmi_buffer_take(rmi_scheduler *scheduler, size_t size, bool exact)
{
    rmi_buffers *pool = &scheduler->buffers;
    rmi_buffer buffer = {NULL, size ? size : 1};
    if (size >= LEAST_POOLED && !exact) {
        rmi_lock(&pool->mutex);
        pool->idle_updates = 0;
        size_t at = smallest_pooled(pool, size);
        if (at < pool->count)
            buffer = remove_pooled(pool, at);
        rmi_unlock(&pool->mutex);
    }
    if (!buffer.memory)
        buffer.memory = rmi_alloc(&scheduler->store->allocator, buffer.capacity);
    return buffer;
}

static RMI_OUT_OF_LINE void give_back_buffer(rmi_scheduler *scheduler, rmi_buffer buffer)
{
    rmi_buffers *pool = &scheduler->buffers;
    if (buffer.capacity >= LEAST_POOLED && buffer.capacity <= MOST_POOLED) {
        rmi_lock(&pool->mutex);
        /* A full pool trades its smallest for a larger one, which serves more loads. */
        rmi_buffer spare = {0};
        if (pool->count == RMI_POOLED_BUFFERS && pool->kept[smallest_pooled(pool, 0)].capacity < buffer.capacity)
            spare = remove_pooled(pool, smallest_pooled(pool, 0));
        if (pool->count < RMI_POOLED_BUFFERS && pool->bytes + buffer.capacity <= MOST_POOLED) {
            pool->kept[pool->count++] = buffer;
            pool->bytes += buffer.capacity;
            buffer.memory = NULL;
        }
        rmi_unlock(&pool->mutex);
        rmi_free(&scheduler->store->allocator, spare.memory, spare.capacity);
    }
    rmi_free(&scheduler->store->allocator, buffer.memory, buffer.capacity);
}

/* Frees one pooled buffer, and says whether there was one. */
static bool free_one(rmi_scheduler *scheduler)
{
    rmi_buffers *pool = &scheduler->buffers;
    rmi_lock(&pool->mutex);
    rmi_buffer buffer = pool->count ? remove_pooled(pool, 0) : (rmi_buffer){0};
    rmi_unlock(&pool->mutex);
    rmi_free(&scheduler->store->allocator, buffer.memory, buffer.capacity);
    return buffer.memory != NULL;
}

void rmi_buffers_idle(rmi_scheduler *scheduler)
{
    rmi_buffers *pool = &scheduler->buffers;
    rmi_lock(&pool->mutex);
    bool unwanted = pool->count && ++pool->idle_updates > IDLE_UPDATES_BEFORE_FREEING;
    rmi_unlock(&pool->mutex);
    if (unwanted)
        free_one(scheduler);
}

void rmi_buffers_free(rmi_scheduler *scheduler)
{
    while (free_one(scheduler))
        continue;
}

void rmi_file_data_free(rmi_scheduler *scheduler, rmi_file_data *contents)
{
    if (contents->buffer)
        give_back_buffer(scheduler, (rmi_buffer){contents->buffer, contents->capacity});
    if (contents->stream)
        rm_stream_close(contents->stream);
    *contents = (rmi_file_data){0};
}
