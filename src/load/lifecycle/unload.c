/* Disposing of dead data and freeing it, on the threads that may. */
#include "load/lifecycle/lifecycle.h"

#define LARGE_BLOCK ((size_t)4 << 20) /* giving this much back to the system takes a few tenths of a millisecond */

static void free_payload(rmi_scheduler *scheduler, const rmi_product *product, rmi_payload *payload)
{
    if (payload->data && payload->unloader.unload)
        payload->unloader.unload(payload->data, payload->unloader.user);
    for (rmi_data_block *block = payload->blocks, *next; block; block = next) {
        next = block->next;
        rmi_free(product->allocator, block->memory, block->size);
        RMI_DELETE(&scheduler->store->allocator, block);
    }
    *payload = (rmi_payload){0};
}

void rmi_product_cancel_finalize(rmi_product *product, bool device_lost)
{
    rmi_finalize_state unfinished = product->unfinished;
    product->unfinished = (rmi_finalize_state){0};
    if (unfinished.cancel)
        unfinished.cancel(unfinished.state, device_lost, unfinished.user);
}

static void free_loaded(rmi_scheduler *scheduler, rmi_product *product)
{
    free_payload(scheduler, product, &product->loaded);
    rmi_file_data_free(scheduler, &product->kept);
    for (rmi_shared_bytes *shared; (shared = product->shared) != NULL;) {
        product->shared = shared->next;
        rmi_shared_bytes_release(shared);
    }
}

/* The block joins the dead embedded files, which are plain memory that any worker frees. */
static void free_on_a_worker(rmi_scheduler *scheduler, void *block, size_t size)
{
    rmi_store *store = scheduler->store;
    rmi_embedded *dead = RMI_NEW(&store->allocator, rmi_embedded);
    rmi_shared_bytes *memory = dead ? RMI_NEW(&store->allocator, rmi_shared_bytes) : NULL;
    if (!memory) {
        RMI_DELETE(&store->allocator, dead);
        rmi_free(&store->allocator, block, size);
        return;
    }
    rmi_atomic_store_relaxed(&memory->references, 1);
    memory->scheduler = scheduler;
    memory->allocator = &store->allocator;
    memory->data = (rmi_file_data){.buffer = block, .capacity = size};
    dead->memory = memory;
    rmi_scheduler_lock(scheduler);
    rmi_list_append(&store->dead_embedded, &dead->link);
    store->dying++;
    store->newly_dead++;
    rmi_scheduler_unlock(scheduler);
}

void rmi_product_free_uploaded(rmi_scheduler *scheduler, rmi_product *product)
{
    /* A type's own allocator gets its memory back at once, since the next load may need it. */
    bool defers = rmi_scheduler_has_workers(scheduler) &&
                  product->allocator->alloc == scheduler->store->allocator.alloc &&
                  product->allocator->user == scheduler->store->allocator.user;
    rmi_data_block *large = NULL;
    for (rmi_data_block **place = &product->loaded.blocks, *block; defers && (block = *place) != NULL;) {
        if (block->size < LARGE_BLOCK) {
            place = &block->next;
            continue;
        }
        *place = block->next;
        block->next = large;
        large = block;
    }
    free_loaded(scheduler, product); /* first, since the unload may read them */
    for (rmi_data_block *next; large; large = next) {
        next = large->next;
        free_on_a_worker(scheduler, large->memory, large->size);
        RMI_DELETE(&scheduler->store->allocator, large);
    }
}

void rmi_product_empty(rmi_scheduler *scheduler, rmi_product *product)
{
    free_payload(scheduler, product, &product->final);
    /* This is meant to free memory, so kept bytes don't go to the pool. */
    rmi_file_data kept = product->kept;
    product->kept.buffer = NULL;
    free_loaded(scheduler, product);
    rmi_free(&scheduler->store->allocator, kept.buffer, kept.capacity);
    rmi_file_data_free(scheduler, &product->leftover);
}

static void free_folded(rmi_folded_data folded)
{
    if (folded.data && folded.unloader->unload)
        folded.unloader->unload(folded.data, folded.unloader->user);
    if (folded.allocator)
        rmi_free(folded.allocator, folded.data, folded.block_size);
}

void rmi_version_dispose(rmi_scheduler *scheduler, rmi_version *version)
{
    const rm_type_desc *desc = &rmi_type_at(scheduler->store, version->type)->desc;
    rmi_product *product = rmi_product_of(version);
    bool is_unfinished = product && product->unfinished.cancel;
    if (desc->dispose || is_unfinished) {
        bool lost = version->lost;
        void *data = rmi_version_data(version);
        rmi_callback callback;
        rmi_callback_begin(scheduler, &callback, RMI_LOAD_CALLBACK);
        if (is_unfinished)
            rmi_product_cancel_finalize(product, lost);
        else
            desc->dispose(data, lost, desc->user);
        rmi_callback_end(scheduler, &callback);
    }
    /* It leaves the list only now, since that keeps other threads from freeing it during the dispose. */
    rmi_list_remove(version->finalized);
}

/* A thread that waits for a starved load sleeps until dead data has been freed, or has come to its own lane. */
static void wake_starved(rmi_scheduler *scheduler)
{
    if (!rmi_list_empty(&scheduler->queues.starved))
        rmi_wake_waiters(scheduler);
}

static bool free_embedded(rmi_scheduler *scheduler)
{
    rmi_link *link = rmi_list_pop(&scheduler->store->dead_embedded);
    if (!link)
        return false;
    rmi_callback callback;
    rmi_callback_begin(scheduler, &callback, RMI_LOAD_CALLBACK);
    rmi_embedded_free(scheduler, RMI_ITEM(link, rmi_embedded, link));
    rmi_callback_end(scheduler, &callback);
    scheduler->store->dying--;
    scheduler->store->frees++;
    wake_starved(scheduler);
    return true;
}

/* No worker need be woken for what this thread takes. A job system still gets one rm_config.wake for each job. */
static void spare_a_wake_up(rmi_scheduler *scheduler)
{
    if (scheduler->config.workers && scheduler->store->newly_dead)
        scheduler->store->newly_dead--;
}

static bool free_compact(rmi_scheduler *scheduler)
{
    rmi_folded_data dead;
    if (!rmi_compact_take_dead(scheduler->store, &dead))
        return false;
    spare_a_wake_up(scheduler);
    rmi_callback callback;
    rmi_callback_begin(scheduler, &callback, RMI_LOAD_CALLBACK);
    free_folded(dead);
    rmi_callback_end(scheduler, &callback);
    rmi_compact_finish(scheduler->store);
    wake_starved(scheduler);
    return true;
}

static void free_version(rmi_scheduler *scheduler, rmi_version *version)
{
    rmi_product *product = rmi_product_of(version);
    rmi_folded_data folded = product ? (rmi_folded_data){0} : rmi_folded_data_of(scheduler->store, version);
    rmi_callback callback;
    rmi_callback_begin(scheduler, &callback, RMI_LOAD_CALLBACK);
    if (product)
        rmi_product_empty(scheduler, product);
    else
        free_folded(folded);
    rmi_callback_end(scheduler, &callback);
    rmi_version_finish(scheduler->store, version);
    wake_starved(scheduler);
}

bool rmi_scheduler_free_step(rmi_scheduler *scheduler, uint32_t lane)
{
    rmi_version *version = rmi_version_take_dead(scheduler->store, lane);
    if (!version)
        return lane == RMI_ANY_LANE && (free_compact(scheduler) || free_embedded(scheduler));
    if (rmi_version_is_finalized(version)) {
        rmi_version_dispose(scheduler, version);
        wake_starved(scheduler);
    }
    /* The unload is the main thread's if the loader says so, and otherwise a worker's if there are any. */
    uint32_t due = rmi_unloads_on_main_thread(scheduler->store, version) ? RMI_MAIN_LANE : RMI_ANY_LANE;
    if (due != lane && (due == RMI_MAIN_LANE || rmi_scheduler_has_workers(scheduler))) {
        rmi_version_requeue(scheduler->store, version);
        return true;
    }
    if (lane == RMI_ANY_LANE)
        spare_a_wake_up(scheduler);
    free_version(scheduler, version);
    return true;
}
