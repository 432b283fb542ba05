/* The hit path: finding a resident resource and counting references, with no lock and no allocation.
 *
 * Count first, then compare. A probe filters on what the slot holds, raises the count if the slot is open, and only
 * then reads the name, which the reference now keeps alive. Slots and outgrown tables are never freed, so the worst
 * that a race can do is a miss, and a miss is tried again under the lock. */
#ifndef RMI_STORE_HIT_H
#define RMI_STORE_HIT_H

#include "store/resource.h"

#include <string.h>

#define RMI_ENTRY_INDEX ((UINT32_C(1) << RM_HANDLE_INDEX_BITS) - 1)

/* The name index: linear probing, and never more than three quarters full. An entry is a slot's index under a tag of
 * its hash, so that a probe seldom visits a wrong slot; 0 is empty. */
struct rmi_name_index {
    rmi_name_index *outgrown;
    uint32_t mask;
    RMI_ATOMIC(uint32_t) entries[];
};

/* A probe's place, which its low bits give, and its tag. */
static inline uint64_t rmi_name_index_hash(uint64_t hash, rm_type type)
{
    return hash + type * UINT64_C(0x9e3779b97f4a7c15);
}

static inline uint32_t rmi_name_index_tag(uint64_t index_hash)
{
    return ((uint32_t)(index_hash >> 32) | UINT32_C(1) << 31) & ~RMI_ENTRY_INDEX;
}

/* These four need the lock. Adding fails only without memory. */
rmi_resource *rmi_name_index_find(rmi_store *store, const rmi_key *key);
bool rmi_name_index_add(rmi_store *store, rmi_resource *resource);
void rmi_name_index_remove(rmi_store *store, rmi_resource *resource);
void rmi_name_index_free(rmi_store *store);

/* For the one thread that has just set RMI_TOUCHED. */
void rmi_stack_push(rmi_store *store, rmi_resource *resource, uint32_t index);

/* One try at raising the count from *state. A first reference stacks the resource, so that the cache learns of it. */
static inline bool rmi_try_retain(rmi_store *store, rmi_resource *resource, uint32_t index, uint64_t *state)
{
    if (*state & (RMI_REFS | RMI_TOUCHED))
        return rmi_atomic_compare_swap(&resource->slot.state, state, *state + 1);
    if (!rmi_atomic_compare_swap(&resource->slot.state, state, (*state + 1) | RMI_TOUCHED))
        return false;
    rmi_stack_push(store, resource, index);
    return true;
}

/* False if the handle has no reference to drop. The last one stacks the resource. */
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
        /* The state was read first and holds the magic, so the swap fails if the slot changes tenant meanwhile. */
        while ((state & needed) == needed && rmi_atomic_load_relaxed(&resource->hash) == hash &&
               rmi_atomic_load_relaxed(&resource->type) == type && (state & RMI_REFS) != RMI_REFS) {
            if (rmi_try_retain(store, resource, index, &state)) {
                *handle = rmi_handle_from(state, index);
                return resource;
            }
        }
    }
}

/* The type of a handle that is referenced or held; else 0. The state is read last, so that it vouches for the type. */
static inline rm_type rmi_hit_type(rmi_store *store, rm_handle handle)
{
    rmi_resource *resource = rmi_resource_at(store, rm_handle_index(handle));
    rm_type type = resource ? rmi_atomic_load_acquire(&resource->type) : 0;
    return resource && rmi_state_is(rmi_resource_state(resource), handle, RMI_WANTED) ? type : 0;
}

/* These two need the lock, or a reference. */
static inline bool rmi_resource_has_name(const rmi_resource *resource, const char *name, size_t length)
{
    /* A program mostly spells a name the same way each time. */
    const char *own = resource->record->name;
    return resource->name_length == length && (memcmp(own, name, length) == 0 || rmi_names_equal(own, name, length));
}

static inline bool rmi_resource_has_key(const rmi_resource *resource, const rmi_key *key)
{
    const char *variant = resource->record->name + resource->name_length + 1;
    return resource->variant_length == key->variant_length &&
           rmi_resource_has_name(resource, key->name.chars, key->name.length) &&
           (!key->variant_length || memcmp(variant, key->variant, key->variant_length) == 0);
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

/* The same for a text that nobody has checked, and no variant. It needs no parsing: only canonical names are indexed,
 * so a text that equals one is canonical itself, and any other misses. */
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
