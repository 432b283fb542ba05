/* Changing the name index, under the lock, while the hit path reads it. */
#include "store/hit.h"

#define FIRST_CAPACITY 128
#define SMALL_CAPACITY 8192
#define GROWTH 4 /* outgrown tables are kept for late readers, and at this rate add up to a third of the last */

static size_t table_size(size_t capacity)
{
    return offsetof(rmi_name_index, entries) + capacity * sizeof(RMI_ATOMIC(uint32_t));
}

static uint64_t index_hash_of(rmi_resource *resource)
{
    return rmi_name_index_hash(rmi_atomic_load_relaxed(&resource->hash), rmi_atomic_load_relaxed(&resource->type));
}

static rmi_resource *resource_of(rmi_store *store, uint32_t entry)
{
    return rmi_resource_at(store, entry & RMI_ENTRY_INDEX);
}

static void insert(rmi_name_index *table, uint64_t index_hash, uint32_t index)
{
    uint32_t at = (uint32_t)index_hash;
    while (rmi_atomic_load_relaxed(&table->entries[at & table->mask]))
        at++;
    rmi_atomic_store_release(&table->entries[at & table->mask], rmi_name_index_tag(index_hash) | index);
}

static rmi_name_index *grow(rmi_store *store, rmi_name_index *old)
{
    uint32_t old_capacity = old ? old->mask + 1 : 0;
    uint32_t capacity = old ? old_capacity * GROWTH : FIRST_CAPACITY;
    rmi_name_index *table = rmi_alloc_zeroed(&store->allocator, 1, table_size(capacity));
    if (!table)
        return NULL;
    table->outgrown = old;
    table->mask = capacity - 1;
    for (uint32_t at = 0; at < old_capacity; at++) {
        uint32_t entry = rmi_atomic_load_relaxed(&old->entries[at]);
        if (entry)
            insert(table, index_hash_of(resource_of(store, entry)), entry & RMI_ENTRY_INDEX);
    }
    rmi_atomic_store_release(&store->index, table);
    return table;
}

rmi_resource *rmi_name_index_find(rmi_store *store, const rmi_key *key)
{
    rmi_name_index *table = rmi_atomic_load_relaxed(&store->index);
    uint64_t index_hash = rmi_name_index_hash(key->hash, key->type);
    for (uint32_t at = (uint32_t)index_hash; table; at++) {
        uint32_t entry = rmi_atomic_load_relaxed(&table->entries[at & table->mask]);
        if (!entry)
            break;
        rmi_resource *resource = resource_of(store, entry);
        if ((entry & ~RMI_ENTRY_INDEX) == rmi_name_index_tag(index_hash) &&
            rmi_atomic_load_relaxed(&resource->type) == key->type && rmi_resource_has_key(resource, key))
            return resource;
    }
    return NULL;
}

/* Each further step of a probe is a mispredicted branch, so a table stays sparse while that takes little memory. */
static size_t most_entries(const rmi_name_index *table)
{
    return table->mask < SMALL_CAPACITY ? table->mask / 4 : table->mask - table->mask / 4;
}

bool rmi_name_index_add(rmi_store *store, rmi_resource *resource)
{
    rmi_name_index *table = rmi_atomic_load_relaxed(&store->index);
    if (!table || store->indexed_count >= most_entries(table))
        table = grow(store, table);
    if (!table)
        return false;
    insert(table, index_hash_of(resource), resource->record->index);
    resource->record->flags |= RMI_INDEXED;
    store->indexed_count++;
    return true;
}

void rmi_name_index_remove(rmi_store *store, rmi_resource *resource)
{
    if (!(resource->record->flags & RMI_INDEXED))
        return;
    resource->record->flags &= (uint8_t)~RMI_INDEXED;
    store->indexed_count--;

    rmi_name_index *table = rmi_atomic_load_relaxed(&store->index);
    uint32_t gap = (uint32_t)index_hash_of(resource);
    while (resource_of(store, rmi_atomic_load_relaxed(&table->entries[gap & table->mask])) != resource)
        gap++;
    /* Later entries of the run move back into the gap, unless that would put them before their own place. */
    for (uint32_t at = gap + 1, entry; (entry = rmi_atomic_load_relaxed(&table->entries[at & table->mask])) != 0;
         at++) {
        uint32_t place = (uint32_t)index_hash_of(resource_of(store, entry));
        if (((at - place) & table->mask) >= at - gap) {
            rmi_atomic_store_release(&table->entries[gap & table->mask], entry);
            gap = at;
        }
    }
    rmi_atomic_store_release(&table->entries[gap & table->mask], 0);
}

void rmi_name_index_free(rmi_store *store)
{
    for (rmi_name_index *table = rmi_atomic_load_relaxed(&store->index), *outgrown; table; table = outgrown) {
        outgrown = table->outgrown;
        rmi_free(&store->allocator, table, table_size((size_t)table->mask + 1));
    }
}
