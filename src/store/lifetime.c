/* The store itself, its types and its interned names. */
#include "store/graph.h"
#include "store/hit.h"

#define DEFAULT_KEEP_MS 10000
#define DEFAULT_RETIRE_UPDATES 2
#define MAX_RETIRE_UPDATES 30000 /* a slot has 16 bits for the update of its release */

void rmi_store_init(rmi_store *store, const rm_allocator *allocator, const rm_config *config)
{
    store->allocator = *allocator;
    store->budget = config->budget;
    store->keep_ms = config->keep_ms ? config->keep_ms : DEFAULT_KEEP_MS;
    store->retire_updates = config->retire_updates ? config->retire_updates : DEFAULT_RETIRE_UPDATES;
    if (store->retire_updates > MAX_RETIRE_UPDATES)
        store->retire_updates = MAX_RETIRE_UPDATES;
    rmi_mutex_init(&store->mutex);
    rmi_slots_init(&store->slots, allocator);
    rmi_list_init(&store->suspects);
    rmi_list_init(&store->suspect_versions);
    rmi_list_init(&store->worklist);
    rmi_list_init(&store->trails);
    rmi_list_init(&store->retired);
    for (uint32_t lane = 0; lane < RMI_LANES; lane++)
        rmi_list_init(&store->dead[lane]);
}

void rmi_store_free(rmi_store *store)
{
    for (rm_type id = 1; id <= store->type_count; id++) {
        rmi_type *type = rmi_type_at(store, id);
        rmi_free_string(&store->allocator, (char *)type->desc.name);
        RMI_DELETE(&store->allocator, type);
    }
    for (size_t i = 0; i < store->interned.capacity; i++)
        rmi_free_string(&store->allocator, store->interned.entries[i].value);
    rmi_map_free(&store->allocator, &store->interned);
    rmi_map_free(&store->allocator, &store->watches);
    rmi_orphans_free(store);
    rmi_name_index_free(store);
    rmi_slots_free(&store->slots);
    rmi_mutex_destroy(&store->mutex);
}

rm_result rmi_store_set_keep(rmi_store *store, rm_type type, uint32_t keep_ms)
{
    if (type == RM_ANY_TYPE)
        store->keep_ms = keep_ms ? keep_ms : DEFAULT_KEEP_MS;
    else if (rmi_type_check(store, type))
        rmi_type_at(store, type)->desc.keep_ms = keep_ms;
    else
        return RM_ERR_ARGUMENT;
    return RM_OK;
}
