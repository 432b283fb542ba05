/* Starting the scheduler and its workers, and taking everything down. */
#include "load/threads/threads.h"
#include "store/lifetime.h"

#include <string.h>

#define MAX_WORKERS 1024
#define FEW_NAMES 128

static void run_worker(void *argument)
{
    rmi_scheduler *scheduler = argument;
    rmi_is_worker = true;
    rmi_scheduler_lock(scheduler);
    while (!rmi_atomic_load_relaxed(&scheduler->stopping)) {
        if (rmi_scheduler_work(scheduler, RMI_ANY_LANE))
            continue;
        scheduler->wakes.idle_workers++;
        rmi_scheduler_sleep(scheduler, &scheduler->wakes.work, RMI_NO_DEADLINE);
        scheduler->wakes.idle_workers--;
    }
    rmi_scheduler_unlock(scheduler);
}

static rm_limits with_defaults(rm_limits limits)
{
    const size_t mebibyte = (size_t)1 << 20;
    uint64_t square_side = limits.image_side ? limits.image_side : 16384;
    size_t in_flight = limits.bytes_in_flight ? limits.bytes_in_flight : 256 * mebibyte;
    return (rm_limits){
        .file_bytes = limits.file_bytes ? limits.file_bytes : (uint64_t)2048 * mebibyte,
        .xml_bytes = limits.xml_bytes ? limits.xml_bytes : (uint64_t)64 * mebibyte,
        .xml_depth = limits.xml_depth ? limits.xml_depth : 256,
        .image_side = limits.image_side ? limits.image_side : UINT32_MAX,
        .image_pixels = limits.image_pixels ? limits.image_pixels : square_side * square_side,
        .archive_entries = limits.archive_entries ? limits.archive_entries : 4000000,
        .open_files = limits.open_files ? limits.open_files : 32,
        .bytes_in_flight = in_flight,
        .bytes_awaiting_finalize = limits.bytes_awaiting_finalize ? limits.bytes_awaiting_finalize : in_flight,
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

static rm_result start_workers(rmi_scheduler *scheduler)
{
    uint32_t count = scheduler->config.workers;
    if (count > MAX_WORKERS)
        return rm_fail(RM_ERR_LIMIT, "%u workers are more than %d", (unsigned)count, MAX_WORKERS);
    if (count && !rmi_has_threads())
        return rm_fail(RM_ERR_UNSUPPORTED, "this build has no threads; set workers to 0 or RM_WORKERS_AUTO");
    scheduler->workers.threads =
        count ? rmi_alloc_zeroed(&scheduler->store->allocator, count, sizeof(rmi_thread)) : NULL;
    if (count && !scheduler->workers.threads)
        return RM_ERR_NO_MEMORY;
    for (; scheduler->workers.started < count; scheduler->workers.started++) {
        rm_result result = rmi_thread_start(&scheduler->workers.threads[scheduler->workers.started], "resmgr worker",
                                            run_worker, scheduler);
        if (result != RM_OK)
            return result;
    }
    return RM_OK;
}

static void init_lists(rmi_scheduler *scheduler)
{
    for (uint32_t lane = 0; lane < RMI_QUEUES; lane++)
        rmi_list_init(&scheduler->queues.deferred[lane]);
    rmi_list_init(&scheduler->queues.starved);
    rmi_list_init(&scheduler->queues.unblocked);
    rmi_list_init(&scheduler->queues.held);
    rmi_list_init(&scheduler->room.loads);
    rmi_list_init(&scheduler->dirty_priorities);
    rmi_list_init(&scheduler->batches.gathered);
    rmi_list_init(&scheduler->batches.finished);
    rmi_list_init(&scheduler->events);
    rmi_list_init(&scheduler->io.fetchers);
    rmi_list_init(&scheduler->changes.openings);
    rmi_list_init(&scheduler->callbacks);
}

/* Tells watched folders which names still matter. It is called without the lock. */
static bool is_name_read(const char *name, void *user)
{
    rmi_scheduler *scheduler = user;
    rm_id id = rmi_name_id(name, strlen(name));
    rmi_scheduler_lock(scheduler);
    bool is_read = rmi_is_read(scheduler, name, id);
    rmi_scheduler_unlock(scheduler);
    return is_read;
}

rm_result rmi_scheduler_start(rmi_scheduler *scheduler, rm_manager *manager, rmi_store *store, rmi_vfs *vfs,
                              const rmi_log *log, const rm_config *config)
{
    scheduler->manager = manager;
    scheduler->store = store;
    scheduler->vfs = vfs;
    scheduler->log = log;
    scheduler->config = *config;
    scheduler->config.workers = count_workers(config->workers);
    scheduler->config.limits = with_defaults(config->limits);
    scheduler->io.serve = rmi_serve_io;
    scheduler->queues.count = 1;
    scheduler->wakes.warnings = scheduler->io.cancels = rmi_text_growing(&store->allocator);
    rmi_atomic_store_relaxed(&scheduler->queues.threads[RMI_MAIN_LANE], rmi_thread_id());
    rmi_mutex_init(&scheduler->buffers.mutex);
    rmi_mutex_init(&scheduler->tracer.mutex);
    rmi_condition_init(&scheduler->wakes.work);
    rmi_condition_init(&scheduler->wakes.progress);
    rmi_condition_init(&scheduler->io.wake);
    scheduler->changes.few_names = FEW_NAMES;
    init_lists(scheduler);
    rmi_vfs_set_interest(vfs, is_name_read, scheduler);
    rmi_listen_to_files(scheduler);
    return start_workers(scheduler);
}

void rmi_scheduler_stop(rmi_scheduler *scheduler)
{
    rmi_scheduler_lock(scheduler);
    rmi_atomic_store_relaxed(&scheduler->stopping, true);
    rmi_condition_broadcast(&scheduler->wakes.work);
    rmi_condition_broadcast(&scheduler->io.wake);
    bool has_io_thread = scheduler->io.has_thread;
    rmi_scheduler_unlock(scheduler);
    for (uint32_t i = 0; i < scheduler->workers.started; i++)
        rmi_thread_join(&scheduler->workers.threads[i]);
    if (has_io_thread)
        rmi_thread_join(&scheduler->io.thread);
}

void rmi_scheduler_free_unwanted(rmi_scheduler *scheduler)
{
    scheduler->config.on_event = NULL;
    rmi_versions_expire(scheduler->store, true, &(size_t){SIZE_MAX});
    do {
        while (scheduler->store->dying) {
            rmi_scheduler_drain(scheduler);
            for (uint32_t lane = 0; lane < RMI_LANES; lane++)
                rmi_scheduler_free_step(scheduler, lane);
        }
        rmi_scheduler_collect(scheduler);
    } while (scheduler->store->dying);
}

/* Ends every load and drops every reference, and says whether there were any. */
static bool let_go_of_everything(rmi_store *store)
{
    bool found = false;
    rmi_resource *resource;
    for (uint32_t cursor = 0; (resource = rmi_resource_next(store, &cursor)) != NULL;) {
        found |= (rmi_atomic_fetch_and(&resource->slot.state, ~RMI_REFS) & RMI_REFS) || rmi_resource_load(resource);
        if (rmi_resource_load(resource))
            rmi_load_destroy(rmi_resource_load(resource));
        rmi_touch(store, resource);
    }
    return found;
}

void rmi_scheduler_free(rmi_scheduler *scheduler)
{
    const rm_allocator *allocator = &scheduler->store->allocator;
    rmi_scheduler_lock(scheduler);
    rmi_changes_discard(scheduler);
    /* An unload may acquire or adopt more, so this can take several rounds. */
    for (bool first = true; first || scheduler->store->resource_count; first = false) {
        if (!let_go_of_everything(scheduler->store) && !first)
            rmi_store_destroy_resources(scheduler->store);
        rmi_scheduler_free_unwanted(scheduler);
    }
    rmi_scheduler_unlock(scheduler);

    rmi_trace_free(allocator, rmi_tracer_swap(&scheduler->tracer, NULL));
    rmi_events_free(scheduler);
    rmi_loaders_free(scheduler);
    rmi_buffers_free(scheduler);
    for (int layer = 0; layer < RMI_LAYERS; layer++)
        rmi_choices_free(allocator, &scheduler->choices[layer]);
    rmi_big_map_free(allocator, &scheduler->io.fetching);
    rmi_text_free(&scheduler->io.cancels);
    rmi_free(allocator, scheduler->workers.threads, scheduler->config.workers * sizeof(rmi_thread));
    rmi_mutex_destroy(&scheduler->buffers.mutex);
    rmi_mutex_destroy(&scheduler->tracer.mutex);
    rmi_condition_destroy(&scheduler->wakes.work);
    rmi_condition_destroy(&scheduler->wakes.progress);
    rmi_condition_destroy(&scheduler->io.wake);
}
