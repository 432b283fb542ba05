/* The name index: a hash table from keys to slots, which the hit path reads without the lock.
 *
 * It uses linear probing, and is never more than three quarters full. An entry is a slot's index, with some bits of the
 * hash above it as a tag, so that a probe seldom visits a wrong slot. 0 is an empty entry. */
#ifndef RMI_STORE_NAME_INDEX_H
#define RMI_STORE_NAME_INDEX_H

#include "base/os/inlining.h"
#include "name/block.h"
#include "store/record.h"

#define RMI_ENTRY_INDEX ((UINT32_C(1) << RM_HANDLE_INDEX_BITS) - 1)
#define RMI_SMALL_INDEX 8192 /* up to this many entries, a table is sparse, and is rehashed at once */

struct rmi_name_index {
    rmi_name_index *outgrown; /* the table before it, which a slow reader may still be probing */
    uint32_t mask;
    RMI_ATOMIC(uint32_t) entries[];
};

/* Its low bits say where a probe starts, and its high bits give the tag. */
static inline uint64_t rmi_name_index_hash(uint64_t hash, rm_type type)
{
    return hash + type * UINT64_C(0x9e3779b97f4a7c15);
}

static inline uint32_t rmi_name_index_tag(uint64_t index_hash)
{
    return ((uint32_t)(index_hash >> 32) | UINT32_C(1) << 31) & ~RMI_ENTRY_INDEX;
}

/* A search for the slots whose entries have a hash's tag. It needs no lock, but may then miss one that is being moved.
 */
typedef struct rmi_probe {
    rmi_name_index *table;
    uint32_t at, tag;
} rmi_probe;

/* The next entry less the tag: a slot's index if the tag is the same. */
static inline uint32_t rmi_probe_peek(const rmi_probe *probe)
{
    return rmi_atomic_load_acquire(&probe->table->entries[probe->at & probe->table->mask]) ^ probe->tag;
}

/* These two are false if there is no further slot. */
static inline bool rmi_probe_next(rmi_probe *probe, uint32_t *index)
{
    do {
        *index = rmi_probe_peek(probe);
        probe->at++;
    } while (!RMI_LIKELY(*index <= RMI_ENTRY_INDEX) && *index != probe->tag);
    return *index <= RMI_ENTRY_INDEX;
}

static inline bool rmi_probe_first(rmi_probe *probe, rmi_store *store, rm_type type, uint64_t hash, uint32_t *index)
{
    uint64_t index_hash = rmi_name_index_hash(hash, type);
    *probe = (rmi_probe){rmi_atomic_load_acquire(&store->index), (uint32_t)index_hash, rmi_name_index_tag(index_hash)};
    if (!probe->table)
        return false;
    /* In a large table, a quarter of all entries are not in their first place. Stepping over that place with no branch
     * saves most mispredictions, each of which would throw away what the CPU has done while it waited for the entry. */
    if (probe->table->mask >= RMI_SMALL_INDEX)
        probe->at += rmi_probe_peek(probe) > RMI_ENTRY_INDEX;
    return rmi_probe_next(probe, index);
}

static inline bool rmi_key_text_has_name(rmi_key_text text, const char *name, size_t length)
{
    /* A program mostly spells a name in the same letter case each time, which is quicker to test. */
    return text.name_length == length &&
           (rmi_same_bytes(text.name, name, length) || rmi_names_equal(text.name, name, length));
}

static inline bool rmi_key_text_is(rmi_key_text text, const rmi_key *key)
{
    return text.variant_length == key->variant_length &&
           rmi_key_text_has_name(text, key->name.chars, key->name.length) &&
           (!key->variant_length || memcmp(text.variant, key->variant, key->variant_length) == 0);
}

/* Needs the lock, or a reference. */
static inline bool rmi_resource_has_key(const rmi_resource *resource, const rmi_key *key)
{
    return rmi_key_text_is(rmi_resource_key(resource), key);
}

/* The resource with a key, in any state; NULL if there is none. */
rmi_resource *rmi_name_index_find(rmi_store *store, const rmi_key *key);
/* False without memory. */
bool rmi_name_index_add(rmi_store *store, rmi_resource *resource);
/* Does nothing to a resource that is not indexed. */
void rmi_name_index_remove(rmi_store *store, rmi_resource *resource);
void rmi_name_index_free(rmi_store *store);

#endif
