/* The hit path: finding a resident resource and counting references, with no lock and no allocation.
 *
 * A probe first compares the hash and the type, which are in the slot. It then takes a reference, and only then
 * compares the name, which that reference keeps alive. Slots and outgrown tables are never freed, so the worst that a
 * race can cause is a miss, and a miss is tried again under the lock. */
#ifndef RMI_STORE_HIT_H
#define RMI_STORE_HIT_H

#include "store/name_index.h"

/* Pushes a resource on the store's stack, to be reviewed. Only the thread that has just set RMI_TOUCHED may. */
void rmi_stack_push(rmi_store *store, rmi_resource *resource, uint32_t index);

/* One try at raising the count from *state. A first reference asks for a review, which takes it out of the cache. */
static inline bool rmi_try_retain(rmi_store *store, rmi_resource *resource, uint32_t index, uint64_t *state)
{
    if (*state & (RMI_REFS | RMI_TOUCHED))
        return rmi_atomic_compare_swap(&resource->slot.state, state, *state + 1);
    if (!rmi_atomic_compare_swap(&resource->slot.state, state, (*state + 1) | RMI_TOUCHED))
        return false;
    rmi_stack_push(store, resource, index);
    return true;
}

/* False if the handle has no reference to drop. Dropping the last one asks for a review. */
static inline bool rmi_hit_release(rmi_store *store, rm_handle handle)
{
    rmi_resource *resource = rmi_resource_at(store, rm_handle_index(handle));
    if (!resource)
        return false;
    uint64_t state = rmi_atomic_load_relaxed(&resource->slot.state);
    while (rmi_state_is(state, handle, RMI_REFS)) {
        if ((state & (RMI_REFS | RMI_TOUCHED)) != 1) {
            if (rmi_atomic_compare_swap(&resource->slot.state, &state, state - 1))
                return true;
        } else if (rmi_atomic_compare_swap(&resource->slot.state, &state, (state - 1) | RMI_TOUCHED)) {
            rmi_stack_push(store, resource, rm_handle_index(handle));
            return true;
        }
    }
    return false;
}

/* Takes a reference to the first resource with this hash and type whose state has all the `needed` flags, and stores
 * its handle. NULL on a miss. */
static inline rmi_resource *rmi_hit_hash(rmi_store *store, rm_type type, uint64_t hash, uint64_t needed,
                                         rm_handle *handle)
{
    rmi_name_index *table = rmi_atomic_load_acquire(&store->index);
    if (!table)
        return NULL;
    uint64_t index_hash = rmi_name_index_hash(hash, type);
    uint32_t tag = rmi_name_index_tag(index_hash);
    for (uint32_t at = (uint32_t)index_hash;; at++) {
        uint32_t entry = rmi_atomic_load_acquire(&table->entries[at & table->mask]);
        if (!entry)
            return NULL;
        uint32_t index = entry ^ tag;
        if (index > RMI_ENTRY_INDEX)
            continue;
        rmi_resource *resource = rmi_resource_at(store, index);
        uint64_t state = rmi_resource_state(resource);
        /* The state was read first and has the generation, so the swap fails if the slot is reused meanwhile. */
        while ((state & needed) == needed && rmi_atomic_load_relaxed(&resource->hash) == hash &&
               rmi_atomic_load_relaxed(&resource->type) == type && (state & RMI_REFS) != RMI_REFS) {
            if (rmi_try_retain(store, resource, index, &state)) {
                *handle = rmi_handle_from(state, index);
                return resource;
            }
        }
    }
}

/* The type of a handle that is referenced or held; else 0. The state is read last, in case the slot is reused. */
static inline rm_type rmi_hit_type(rmi_store *store, rm_handle handle)
{
    rmi_resource *resource = rmi_resource_at(store, rm_handle_index(handle));
    rm_type type = resource ? rmi_atomic_load_acquire(&resource->type) : 0;
    return resource && rmi_state_is(rmi_resource_state(resource), handle, RMI_WANTED) ? type : 0;
}

/* Takes a reference to the ready resource with this key. Null on a miss. */
static inline rm_handle rmi_hit_key(rmi_store *store, const rmi_key *key)
{
    rm_handle handle = rm_null_handle();
    rmi_resource *resource = rmi_hit_hash(store, key->type, key->hash, RMI_OPEN, &handle);
    if (!resource || rmi_resource_has_key(resource, key))
        return handle;
    rmi_hit_release(store, handle);
    return rm_null_handle();
}

/* The same for a name that has not been parsed, with no variant. Only canonical names are indexed, so a text that
 * equals one is canonical itself, and any other text misses. */
static inline rm_handle rmi_hit_text(rmi_store *store, rm_type type, const char *text)
{
    size_t length = strlen(text);
    rm_handle handle = rm_null_handle();
    rmi_resource *resource = rmi_hit_hash(store, type, rmi_name_id(text, length), RMI_OPEN, &handle);
    if (!resource || (resource->variant_length == 0 && rmi_resource_has_name(resource, text, length)))
        return handle;
    rmi_hit_release(store, handle);
    return rm_null_handle();
}

#endif
