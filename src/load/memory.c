/* Buffers for files, and freeing what loads have made. */
#include "load/load.h"

#define LEAST_POOLED ((size_t)32 * 1024) /* allocators reuse smaller blocks well enough themselves */
#define MOST_POOLED ((size_t)32 * 1024 * 1024)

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

rmi_buffer rmi_buffer_take(rmi_loads *loads, size_t size, bool exact)
{
    rmi_buffers *pool = &loads->buffers;
    rmi_buffer buffer = {NULL, size ? size : 1};
    if (size >= LEAST_POOLED && !exact) {
        rmi_lock(&pool->mutex);
        size_t at = smallest_pooled(pool, size);
        if (at < pool->count)
            buffer = remove_pooled(pool, at);
        rmi_unlock(&pool->mutex);
    }
    if (!buffer.memory)
        buffer.memory = rmi_alloc(&loads->store->allocator, buffer.capacity);
    return buffer;
}

static void give_back_buffer(rmi_loads *loads, rmi_buffer buffer)
{
    rmi_buffers *pool = &loads->buffers;
    if (buffer.memory && buffer.capacity >= LEAST_POOLED && buffer.capacity <= MOST_POOLED) {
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
        rmi_free(&loads->store->allocator, spare.memory, spare.capacity);
    }
    rmi_free(&loads->store->allocator, buffer.memory, buffer.capacity);
}

bool rmi_buffers_shed(rmi_loads *loads)
{
    rmi_buffers *pool = &loads->buffers;
    rmi_lock(&pool->mutex);
    rmi_buffer buffer = pool->count ? remove_pooled(pool, 0) : (rmi_buffer){0};
    rmi_unlock(&pool->mutex);
    rmi_free(&loads->store->allocator, buffer.memory, buffer.capacity);
    return buffer.memory != NULL;
}

void rmi_buffers_drain(rmi_loads *loads)
{
    while (rmi_buffers_shed(loads))
        continue;
}

void rmi_contents_free(rmi_loads *loads, rmi_contents *contents)
{
    give_back_buffer(loads, (rmi_buffer){contents->buffer, contents->capacity});
    rm_stream_close(contents->stream);
    *contents = (rmi_contents){0};
}

void rmi_payload_free(rmi_loads *loads, const rmi_version *version, rmi_payload *payload)
{
    if (payload->data && payload->unloader.unload)
        payload->unloader.unload(payload->data, payload->unloader.user);
    for (rmi_block *block = payload->blocks, *next; block; block = next) {
        next = block->next;
        rmi_free(rmi_type_allocator(version->type, version->unique), block->memory, block->size);
        if (!version->on_stack)
            RMI_DELETE(&loads->store->allocator, block);
    }
    *payload = (rmi_payload){0};
}

void rmi_version_empty(rmi_loads *loads, rmi_version *version)
{
    rmi_payload_free(loads, version, &version->final);
    rmi_payload_free(loads, version, &version->loaded);
    /* Kept bytes were evicted to free memory, so they don't go to the pool. */
    rmi_free(&loads->store->allocator, version->kept.buffer, version->kept.capacity);
    version->kept.buffer = NULL;
    rmi_contents_free(loads, &version->kept);
    rmi_contents_free(loads, &version->leftover);
}

void rmi_version_dispose(rmi_loads *loads, rmi_version *version)
{
    const rm_type_desc *desc = &version->type->desc;
    if (desc->dispose) {
        bool lost = version->lost;
        rmi_loads_unlock(loads);
        const rm_manager *outer = rmi_enter_callback(loads);
        desc->dispose(rmi_version_data(version), lost, desc->user);
        rmi_in_callback = outer;
        rmi_loads_lock(loads);
    }
    /* Only now: while it is in this list, no other thread will free it. */
    rmi_list_remove(&version->finalized);
}

/* A wait for a load that has no memory sleeps until what is dying is freed, or is its own to free. */
static void wake_starved(rmi_loads *loads)
{
    if (!rmi_list_empty(&loads->starved))
        rmi_wake_waiters(loads);
}

bool rmi_loads_free_step(rmi_loads *loads, uint32_t lane)
{
    rmi_carrier carrier;
    rmi_version *version = rmi_version_take_dead(loads->store, lane, &carrier);
    if (!version)
        return false;
    if (version->finalized.next) {
        rmi_version_dispose(loads, version);
        wake_starved(loads);
    }
    /* The rest is for the main thread if its loader says so, and else for a worker if there are any. */
    uint32_t due = version->loaded.unloader.main_thread ? RMI_MAIN_LANE : RMI_ANY_LANE;
    if (due != lane && (due == RMI_MAIN_LANE || rmi_loads_offloaded(loads))) {
        rmi_version_requeue(loads->store, version);
        return true;
    }
    loads->store->newly_dead -= loads->config.workers && lane == RMI_ANY_LANE && loads->store->newly_dead;
    rmi_loads_unlock(loads);
    const rm_manager *outer = rmi_enter_callback(loads);
    rmi_version_empty(loads, version);
    rmi_in_callback = outer;
    rmi_loads_lock(loads);
    rmi_version_finish(loads->store, version);
    wake_starved(loads);
    return true;
}
