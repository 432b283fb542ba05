/* The hit path: finding a resident resource and counting references, with no lock and no allocation.
 *
 * A hit waits for memory twice: for the name index, and then for the slot and its key, which it fetches together. The
 * fewer instructions it has, the more of that wait the CPU overlaps with the caller's work. So all of this is inline.
 *
 * Why it needs no lock:
 * - Chunks of slots and outgrown tables are never freed, so any index entry leads to a slot that can be read.
 * - The state word has the generation, the type and RMI_OPEN. It is read before the hash, and the compare-and-swap that
 *   takes the reference fails if it has changed. So the reference is to the resource whose hash was compared.
 * - A resource is destroyed only after a compare-and-swap has found no references and cleared RMI_OPEN. Of an eviction
 *   and a hit, exactly one wins.
 * - The key is not atomic, and is rewritten when the slot is reused. So it is read only with a reference. It was
 * written before RMI_OPEN was set, and the release of the reference comes before the eviction.
 *
 * The worst that a race can cause is a miss, and a miss is tried again under the lock. */
#ifndef RMI_STORE_HIT_H
#define RMI_STORE_HIT_H

#include "store/name_index.h"

/* A key or a record may lie across two cache lines. */
#define RMI_PREFETCH_WHOLE(object) (RMI_PREFETCH(object), RMI_PREFETCH((const char *)((object) + 1) - 1))

/* Pushes a resource on the store's stack, to be reviewed. Only the thread that has just set RMI_TOUCHED may. */
static inline void rmi_stack_push(rmi_store *store, rmi_resource *resource)
{
    RMI_PREFETCH_WHOLE(rmi_record_of(resource)); /* for the review */
    /* Nothing is ever popped singly, only the whole stack at once, so there is no ABA problem. */
    uint32_t top = rmi_atomic_load_relaxed(&store->stack);
    do
        resource->next_touched = top;
    while (!rmi_atomic_compare_swap(&store->stack, &top, resource->index + 1));
}

/* One try at changing the state from *state to `changed`, and asking for a review unless one is due already. */
static inline bool rmi_try_touch(rmi_store *store, rmi_resource *resource, uint64_t *state, uint64_t changed)
{
    if (!rmi_atomic_compare_swap(&resource->slot.state, state, changed | RMI_TOUCHED))
        return false;
    if (!(*state & RMI_TOUCHED))
        rmi_stack_push(store, resource);
    return true;
}

/* One try at raising the count from *state. A first reference asks for a review, which takes it out of the cache. */
static inline bool rmi_try_retain(rmi_store *store, rmi_resource *resource, uint64_t *state)
{
    if (RMI_LIKELY(*state & RMI_REFS))
        return rmi_atomic_compare_swap(&resource->slot.state, state, *state + 1);
    return rmi_try_touch(store, resource, state, *state + 1);
}

/* False if the handle has no reference to drop. Dropping the last one asks for a review. */
static inline bool rmi_hit_release(rmi_store *store, rm_handle handle)
{
    rmi_resource *resource = rmi_resource_at(store, rm_handle_index(handle));
    if (!resource)
        return false;
    uint64_t state = rmi_atomic_load_relaxed(&resource->slot.state);
    while (RMI_LIKELY(rmi_state_is(state, handle, RMI_REFS))) {
        if (RMI_LIKELY((state & RMI_REFS) > 1) ? rmi_atomic_compare_swap(&resource->slot.state, &state, state - 1)
                                               : rmi_try_touch(store, resource, &state, state - 1))
            return true;
    }
    return false;
}

/* Whether a state has this type and all the `needed` flags. Both are in its upper half, so one comparison does. */
static inline bool rmi_state_admits(uint64_t state, rm_type type, uint64_t needed)
{
    uint32_t mask = (uint32_t)((UINT64_MAX << RMI_TYPE_SHIFT | needed) >> 32);
    return (state >> 32 & mask) == ((uint64_t)type << (RMI_TYPE_SHIFT - 32) | needed >> 32);
}

/* Takes a reference to the resource in a slot, if it is open and has this hash and type, and gives its handle; else
 * null. The caller must compare the key that is stored in *key. If `key` is NULL, only an interned name will do. */
static inline rm_handle rmi_hit_slot(rmi_store *store, uint32_t index, rm_type type, uint64_t hash,
                                     const rmi_stored_key **key)
{
    rmi_chunk *chunk = rmi_chunk_with(store, index);
    rmi_resource *resource = &chunk->slots[index % RMI_CHUNK_SLOTS];
    uint64_t state = rmi_resource_state(resource);
    if (key) {
        *key = &chunk->keys[index % RMI_CHUNK_SLOTS];
        RMI_PREFETCH_WHOLE(*key);
    }
    while (RMI_LIKELY(rmi_state_admits(state, type, key ? RMI_OPEN : RMI_OPEN | RMI_INTERNED) &&
                      rmi_atomic_load_relaxed(&resource->hash) == hash && (uint32_t)state != UINT32_MAX)) {
        if (RMI_LIKELY(rmi_try_retain(store, resource, &state)))
            return rmi_handle_from(state, index);
    }
    return rm_null_handle();
}

/* Like rmi_hit_slot, for each slot that the name index has for a hash. */
static inline rm_handle rmi_hit_any(rmi_store *store, rm_type type, uint64_t hash, const rmi_stored_key **key)
{
    rm_handle handle = rm_null_handle();
    rmi_probe probe;
    uint32_t index;
    for (bool more = rmi_probe_first(&probe, store, type, hash, &index); more && !handle.bits;
         more = rmi_probe_next(&probe, &index))
        handle = rmi_hit_slot(store, index, type, hash, key);
    return handle;
}

/* The same for the first of them, which is nearly always the one. With no loop, a hit fits the CPU's registers. */
static inline rm_handle rmi_hit_first(rmi_store *store, rm_type type, uint64_t hash, const rmi_stored_key **key)
{
    rmi_probe probe;
    uint32_t index;
    return rmi_probe_first(&probe, store, type, hash, &index) ? rmi_hit_slot(store, index, type, hash, key)
                                                              : rm_null_handle();
}

/* The type of a handle that is referenced or held; else 0. */
static inline rm_type rmi_hit_type(rmi_store *store, rm_handle handle)
{
    rmi_resource *resource = rmi_resource_at(store, rm_handle_index(handle));
    uint64_t state = resource ? rmi_resource_state(resource) : 0;
    return rmi_state_is(state, handle, RMI_WANTED) ? rmi_state_type(state) : 0;
}

/* Takes a reference to the ready resource with this key. Null on a miss. */
static inline rm_handle rmi_hit_key(rmi_store *store, const rmi_key *key)
{
    const rmi_stored_key *stored = NULL;
    rm_handle handle = rmi_hit_any(store, key->type, key->hash, &stored);
    if (!handle.bits || rmi_key_text_is(rmi_stored_key_text(stored), key))
        return handle;
    rmi_hit_release(store, handle);
    return rm_null_handle();
}

/* The same for a name that has not been parsed, with no variant. Only canonical names are indexed, so a text that
 * equals one is canonical itself, and any other text misses. */
static inline rm_handle rmi_hit_text(rmi_store *store, rm_type type, const char *name)
{
    size_t length = strlen(name);
    const rmi_stored_key *stored = NULL;
    rm_handle handle = rmi_hit_first(store, type, rmi_name_id(name, length), &stored);
    if (!handle.bits)
        return handle;
    rmi_key_text text = rmi_stored_key_text(stored);
    if (RMI_LIKELY(text.variant_length == 0 && rmi_key_text_has_name(text, name, length)))
        return handle;
    rmi_hit_release(store, handle);
    return rm_null_handle();
}

#endif
