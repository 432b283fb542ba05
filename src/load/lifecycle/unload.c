/* Disposing of what loads have made, and freeing it. */
#include "load/lifecycle/lifecycle.h"

void rmi_payload_free(rmi_loads *loads, const rmi_version *version, rmi_payload *payload)
{
    if (payload->data && payload->unloader.unload)
        payload->unloader.unload(payload->data, payload->unloader.user);
    for (rmi_data_block *block = payload->blocks, *next; block; block = next) {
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
    rmi_file_data_free(loads, &version->kept);
    rmi_file_data_free(loads, &version->leftover);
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
