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

static rm_result check_type_desc(rmi_store *store, const rm_type_desc *desc)
{
    if (!desc || !desc->name || !*desc->name)
        return rm_fail(RM_ERR_ARGUMENT, "a type needs a name");
    if (desc->base && !rmi_type_at(store, desc->base))
        return rm_fail(RM_ERR_ARGUMENT, "type \"%s\": its base, %u, is no type", desc->name, (unsigned)desc->base);
    if (!desc->allocator.alloc != !desc->allocator.free ||
        !desc->unique_allocator.alloc != !desc->unique_allocator.free)
        return rm_fail(RM_ERR_ARGUMENT, "type \"%s\": an allocator needs both alloc and free", desc->name);
    if (rmi_type_find(store, desc->name))
        return rm_fail(RM_ERR_EXISTS, "there is a type \"%s\" already", desc->name);
    if (store->type_count == RMI_MAX_TYPES)
        return rm_fail(RM_ERR_LIMIT, "type \"%s\": a manager has %d types at most", desc->name, RMI_MAX_TYPES);
    return RM_OK;
}

rm_type rmi_type_add(rmi_store *store, const rm_type_desc *desc)
{
    if (check_type_desc(store, desc) != RM_OK)
        return 0;
    rmi_type *type = RMI_NEW(&store->allocator, rmi_type);
    char *name = type ? rmi_copy_string(&store->allocator, desc->name) : NULL;
    if (!name) {
        RMI_DELETE(&store->allocator, type);
        return 0;
    }
    type->id = ++store->type_count;
    type->desc = *desc;
    type->desc.name = name;
    type->own_allocator = desc->allocator.alloc != NULL;
    type->own_unique_allocator = desc->unique_allocator.alloc || desc->allocator.alloc;
    if (!desc->allocator.alloc)
        type->desc.allocator = store->allocator;
    if (!desc->unique_allocator.alloc)
        type->desc.unique_allocator = type->desc.allocator;
    rmi_slot_pool_init(&type->pool);
    rmi_list_init(&type->finalized);
    rmi_atomic_store_release(&store->types[type->id], type);
    return type->id;
}

rm_type rmi_type_find(rmi_store *store, const char *name)
{
    for (rm_type id = 1; rmi_type_at(store, id); id++) {
        if (rmi_compare_folded(rmi_type_at(store, id)->desc.name, name) == 0)
            return id;
    }
    return 0;
}

rmi_type *rmi_type_check(rmi_store *store, rm_type type)
{
    rmi_type *found = rmi_type_at(store, type);
    if (!found && type == RM_ANY_TYPE)
        rm_fail(RM_ERR_ARGUMENT, "this call needs one type, not RM_ANY_TYPE");
    else if (!found)
        rm_fail(RM_ERR_ARGUMENT, "%u is not a registered type", (unsigned)type);
    return found;
}

bool rmi_type_is(rmi_store *store, rm_type type, rm_type base)
{
    while (type && type != base)
        type = rmi_type_at(store, type)->desc.base;
    return type != 0;
}

rm_id rmi_intern(rmi_store *store, const char *name)
{
    rmi_name parsed, known;
    if (rmi_name_parse(&parsed, name) != RM_OK)
        return 0;
    const char *text = rmi_map_get(&store->interned, parsed.id);
    if (text) {
        rmi_name_parse(&known, text);
        if (known.length == parsed.length && rmi_names_equal(known.chars, parsed.chars, parsed.length))
            return parsed.id;
        rm_fail(RM_ERR_EXISTS, "\"%s\" has the same id as \"%s\"; rename one", parsed.chars, known.chars);
        return 0;
    }
    char *copy = rmi_copy_string(&store->allocator, name);
    if (copy && rmi_map_put(&store->allocator, &store->interned, parsed.id, copy))
        return parsed.id;
    rmi_free_string(&store->allocator, copy);
    return 0;
}

const char *rmi_interned_name(rmi_store *store, rm_id id)
{
    const char *name = rmi_map_get(&store->interned, id);
    if (!name)
        rm_fail(RM_ERR_NOT_FOUND, "no name with the id %016llx was interned; call rm_intern first",
                (unsigned long long)id);
    return name;
}
