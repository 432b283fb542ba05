/* Starting the scheduler and its workers, and taking everything down. */
#include "load/threads/threads.h"
#include "store/cache.h"

#define MAX_WORKERS 1024

static void work(void *argument)
{
    rmi_loads *loads = argument;
    rmi_is_worker = true;
    rmi_loads_lock(loads);
    while (!rmi_atomic_load_relaxed(&loads->stopping)) {
        /* Freeing goes first: it is quick, and makes room for the loads. */
        if (rmi_loads_free_step(loads, RMI_ANY_LANE))
            continue;
        rm_load *load = rmi_next_load(loads, RMI_ANY_LANE);
        if (load) {
            loads->new_work -= loads->new_work > 0;
            rmi_load_run(load, false);
            continue;
        }
        loads->idle_workers++;
        rmi_loads_sleep(loads, &loads->work, RMI_NO_DEADLINE);
        loads->idle_workers--;
    }
    rmi_loads_unlock(loads);
}

static rm_limits with_defaults(rm_limits limits)
{
    const size_t mebibyte = (size_t)1 << 20;
    uint64_t square_side = limits.image_side ? limits.image_side : 16384;
    return (rm_limits){
        .file_bytes = limits.file_bytes ? limits.file_bytes : (uint64_t)2048 * mebibyte,
        .xml_bytes = limits.xml_bytes ? limits.xml_bytes : (uint64_t)64 * mebibyte,
        .xml_depth = limits.xml_depth ? limits.xml_depth : 256,
        .image_side = limits.image_side ? limits.image_side : UINT32_MAX,
        .image_pixels = limits.image_pixels ? limits.image_pixels : square_side * square_side,
        .archive_entries = limits.archive_entries ? limits.archive_entries : 4000000,
        .open_files = limits.open_files ? limits.open_files : 32,
        .bytes_in_flight = limits.bytes_in_flight ? limits.bytes_in_flight : 256 * mebibyte,
    };
}

static uint32_t count_workers(uint32_t asked)
{
    if (asked != RM_WORKERS_AUTO)
        return asked;
    if (!rmi_has_threads())
        return 0;
    return rmi_core_count() > 1 ? rmi_core_count() - 1 : 1;
}

static rm_result start_workers(rmi_loads *loads)
{
    uint32_t count = loads->config.workers;
    if (count > MAX_WORKERS)
        return rm_fail(RM_ERR_LIMIT, "%u workers are more than %d", (unsigned)count, MAX_WORKERS);
    if (count && !rmi_has_threads())
        return rm_fail(RM_ERR_UNSUPPORTED, "this build has no threads; set workers to 0 or RM_WORKERS_AUTO");
    loads->workers = count ? rmi_alloc_zeroed(&loads->store->allocator, count, sizeof(rmi_thread)) : NULL;
    if (count && !loads->workers)
        return RM_ERR_NO_MEMORY;
    for (; loads->started_workers < count; loads->started_workers++) {
        rm_result result = rmi_thread_start(&loads->workers[loads->started_workers], "resmgr worker", work, loads);
        if (result != RM_OK)
            return result;
    }
    return RM_OK;
}

rm_result rmi_loads_start(rmi_loads *loads, rm_manager *manager, rmi_store *store, rmi_vfs *vfs, const rmi_log *log,
                          const rm_config *config)
{
    loads->manager = manager;
    loads->store = store;
    loads->vfs = vfs;
    loads->log = log;
    loads->config = *config;
    loads->config.workers = count_workers(config->workers);
    loads->config.limits = with_defaults(config->limits);
    loads->serve_io = rmi_serve_io;
    loads->queue_count = 1;
    loads->notices = loads->cancels = rmi_text_growing(&store->allocator);
    rmi_atomic_store_relaxed(&loads->lane_threads[RMI_MAIN_LANE], rmi_thread_id());
    rmi_mutex_init(&loads->buffers.mutex);
    rmi_mutex_init(&loads->tracer.mutex);
    rmi_condition_init(&loads->work);
    rmi_condition_init(&loads->progress);
    rmi_condition_init(&loads->io);
    for (uint32_t lane = 0; lane < RMI_QUEUES; lane++)
        rmi_list_init(&loads->deferred[lane]);
    rmi_list_init(&loads->starved);
    rmi_list_init(&loads->unblocked);
    rmi_list_init(&loads->doubted);
    rmi_list_init(&loads->gathered);
    rmi_list_init(&loads->finished_batches);
    rmi_list_init(&loads->events);
    return start_workers(loads);
}

void rmi_loads_stop(rmi_loads *loads)
{
    rmi_loads_lock(loads);
    rmi_atomic_store_relaxed(&loads->stopping, true);
    rmi_condition_broadcast(&loads->work);
    rmi_condition_broadcast(&loads->io);
    bool has_io_thread = loads->has_io_thread;
    rmi_loads_unlock(loads);
    for (uint32_t i = 0; i < loads->started_workers; i++)
        rmi_thread_join(&loads->workers[i]);
    if (has_io_thread)
        rmi_thread_join(&loads->io_thread);
}

void rmi_loads_free_unwanted(rmi_loads *loads)
{
    loads->config.on_event = NULL;
    rmi_versions_expire(loads->store, true);
    do {
        while (loads->store->dying) {
            for (uint32_t lane = 0; lane < RMI_LANES; lane++)
                rmi_loads_free_step(loads, lane);
        }
        rmi_loads_collect(loads);
    } while (loads->store->dying);
}

/* Ends every load and drops every reference, and says whether there were any. */
static bool let_go_of_everything(rmi_store *store)
{
    bool found = false;
    rmi_gather_touched(store);
    rmi_resource *resource;
    for (uint32_t cursor = 0; (resource = rmi_resource_next(store, &cursor)) != NULL;) {
        found |= (rmi_atomic_fetch_and(&resource->slot.state, ~RMI_REFS) & RMI_REFS) || rmi_resource_load(resource);
        if (rmi_resource_load(resource))
            rmi_load_destroy(rmi_resource_load(resource));
        rmi_touch(store, resource);
    }
    return found;
}

/* For the rings that there was no memory to search for. STACKED keeps each from being touched as the others go. */
static void destroy_the_rest(rmi_store *store)
{
    rmi_resource *resource;
    for (uint32_t cursor = 0; (resource = rmi_resource_next(store, &cursor)) != NULL;)
        rmi_atomic_fetch_or(&resource->slot.state, RMI_TOUCHED);
    store->touched = (rmi_slot_list){0};
    for (uint32_t cursor = 0; (resource = rmi_resource_next(store, &cursor)) != NULL;)
        rmi_resource_destroy(store, resource);
}

void rmi_loads_free(rmi_loads *loads)
{
    const rm_allocator *allocator = &loads->store->allocator;
    rmi_loads_lock(loads);
    /* An unload may acquire or adopt, so one round need not be the last. */
    for (bool first = true; first || loads->store->resource_count; first = false) {
        if (!let_go_of_everything(loads->store) && !first)
            destroy_the_rest(loads->store);
        rmi_loads_free_unwanted(loads);
    }
    rmi_loads_unlock(loads);

    rmi_trace_free(allocator, rmi_tracer_swap(&loads->tracer, NULL));
    rmi_events_free(loads);
    rmi_loaders_free(loads);
    rmi_buffers_drain(loads);
    for (int layer = 0; layer < RMI_LAYERS; layer++)
        rmi_choices_free(allocator, &loads->choices[layer]);
    rmi_map_free(allocator, &loads->fetching);
    rmi_text_free(&loads->cancels);
    rmi_free(allocator, loads->workers, loads->config.workers * sizeof(rmi_thread));
    rmi_mutex_destroy(&loads->buffers.mutex);
    rmi_mutex_destroy(&loads->tracer.mutex);
    rmi_condition_destroy(&loads->work);
    rmi_condition_destroy(&loads->progress);
    rmi_condition_destroy(&loads->io);
}
