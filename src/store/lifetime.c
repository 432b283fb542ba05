/* Setting up a store, and taking it down. */
#include "store/lifetime.h"
#include "store/cache.h"
#include "store/cycle_search.h"
#include "store/detail.h"
#include "store/inputs.h"
#include "store/intern.h"
#include "store/name_index.h"
#include "store/resource.h"

#define DEFAULT_RETIRE_UPDATES 2
#define MAX_RETIRE_UPDATES 30000 /* a slot has 16 bits for the update of its release */

void rmi_store_init(rmi_store *store, const rm_allocator *allocator, const rm_config *config)
{
    store->allocator = *allocator;
    store->small = RMI_SLICE;
    store->cache.budget = config->budget;
    rmi_cache_set_default_keep(store, config->keep_ms);
    store->retire_updates = config->retire_updates ? config->retire_updates : DEFAULT_RETIRE_UPDATES;
    if (store->retire_updates > MAX_RETIRE_UPDATES)
        store->retire_updates = MAX_RETIRE_UPDATES;
    rmi_mutex_init(&store->mutex);
    rmi_slots_init(&store->slots, allocator, sizeof(rmi_stored_key) + sizeof(rmi_record));
    rmi_cycle_search_init(store);
    rmi_list_init(&store->review.abandoned);
    rmi_list_init(&store->cycles.unfinished);
    rmi_list_init(&store->cache.holders);
    rmi_readers_init(&store->readers, &store->allocator);
    rmi_list_init(&store->inputs.unused);
    rmi_list_init(&store->dead_embedded);
    rmi_list_init(&store->retired);
    rmi_list_init(&store->unused);
    for (uint32_t lane = 0; lane < RMI_LANES; lane++)
        rmi_list_init(&store->dead[lane]);
}

void rmi_store_destroy_resources(rmi_store *store)
{
    /* With the flag set, none is queued for review when its holders go. */
    rmi_resource *resource;
    for (uint32_t cursor = 0; (resource = rmi_resource_next(store, &cursor)) != NULL;)
        rmi_atomic_fetch_or(&resource->slot.state, RMI_TOUCHED);
    rmi_atomic_store_relaxed(&store->stack, 0);
    store->review.queue = store->review.sorted = (rmi_slot_list){0};
    store->review.unsorted = 0;
    for (uint32_t cursor = 0; (resource = rmi_resource_next(store, &cursor)) != NULL;)
        rmi_resource_destroy(store, resource);
}

void rmi_store_free(rmi_store *store)
{
    RMI_ASSERT(store->resource_count == 0 && store->dying == 0 && store->stats.bytes == 0);
    RMI_ASSERT(rmi_list_empty(&store->review.abandoned) && rmi_list_empty(&store->cycles.unfinished));
    for (rm_type id = 1; id <= store->type_count; id++) {
        rmi_type *type = rmi_type_at(store, id);
        rmi_free_string(&store->allocator, (char *)type->desc.name);
        RMI_DELETE(&store->allocator, type);
    }
    rmi_pools_free(store);
    rmi_wish_cache_free(store);
    rmi_interned_names_free(store);
    while (rmi_inputs_free_some(store))
        continue;
    rmi_readers_free(&store->readers);
    rmi_cycle_search_free(store);
    rmi_name_index_free(store);
    rmi_slots_free(&store->slots);
    rmi_mutex_destroy(&store->mutex);
}
