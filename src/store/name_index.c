/* Changing the name index, under the lock, while the hit path reads it.
 *
 * Rehashing a large table in one go would take many milliseconds. So its successor is prepared out of sight, a little
 * with each addition, and is published when it is complete. */
#include "store/name_index.h"
#include "store/orphans.h"

#define FIRST_CAPACITY 128
#define GROWTH 4 /* outgrown tables are never freed, and at this rate add up to a third of the last */

/* What one addition does for the next table. At these rates it is complete before the smallest large table is full. */
#define CLEARED_AT_ONCE 1024
#define SLOTS_READ_AT_ONCE 512
#define COPIED_AT_ONCE 16

static size_t table_size(size_t capacity)
{
    return offsetof(rmi_name_index, entries) + capacity * sizeof(RMI_ATOMIC(uint32_t));
}

static uint64_t index_hash_of(rmi_resource *resource)
{
    return rmi_name_index_hash(rmi_atomic_load_relaxed(&resource->hash), rmi_resource_type_id(resource));
}

static uint32_t entry_at(rmi_name_index *table, uint32_t at)
{
    return rmi_atomic_load_relaxed(&table->entries[at & table->mask]);
}

static rmi_resource *resource_of(rmi_store *store, uint32_t entry)
{
    return rmi_resource_at(store, entry & RMI_ENTRY_INDEX);
}

static void insert(rmi_name_index *table, rmi_resource *resource)
{
    uint64_t index_hash = index_hash_of(resource);
    uint32_t at = (uint32_t)index_hash;
    while (entry_at(table, at))
        at++;
    rmi_atomic_store_release(&table->entries[at & table->mask], rmi_name_index_tag(index_hash) | resource->index);
}

static void erase(rmi_store *store, rmi_name_index *table, rmi_resource *resource)
{
    uint32_t gap = (uint32_t)index_hash_of(resource);
    while (resource_of(store, entry_at(table, gap)) != resource)
        gap++;
    RMI_ASSERT(entry_at(table, gap) != 0);
    /* Later entries of the run move back into the gap, unless that would put them before the start of their probe. */
    for (uint32_t at = gap + 1, entry; (entry = entry_at(table, at)) != 0; at++) {
        uint32_t start = (uint32_t)index_hash_of(resource_of(store, entry));
        if (((at - start) & table->mask) >= at - gap) {
            rmi_atomic_store_release(&table->entries[gap & table->mask], entry);
            gap = at;
        }
    }
    rmi_atomic_store_release(&table->entries[gap & table->mask], 0);
}

/* ---- Growing ---- */

static bool is_small(const rmi_name_index *table)
{
    return !table || table->mask < RMI_SMALL_INDEX;
}

/* Each further step of a probe is a mispredicted branch, so a table stays sparse while that takes little memory. */
static size_t most_entries(const rmi_name_index *table)
{
    if (!table)
        return 0;
    return is_small(table) ? table->mask / 4 : table->mask - table->mask / 4;
}

static bool begin_growing(rmi_store *store, rmi_name_index *table)
{
    uint32_t capacity = table ? (table->mask + 1) * GROWTH : FIRST_CAPACITY;
    rmi_name_index *next = rmi_alloc(&store->allocator, table_size(capacity));
    if (!next)
        return false;
    next->outgrown = table;
    next->mask = capacity - 1;
    store->names.next = next;
    return true;
}

static void clear_entries(rmi_store *store, uint32_t most)
{
    uint32_t left = store->names.next->mask + 1 - store->names.cleared, count = left < most ? left : most;
    memset((void *)&store->names.next->entries[store->names.cleared], 0, count * sizeof(RMI_ATOMIC(uint32_t)));
    store->names.cleared += count;
}

static void publish(rmi_store *store)
{
    rmi_atomic_store_release(&store->index, store->names.next);
    store->names.next = NULL;
    store->names.cleared = store->names.copied = 0;
}

static void grow_at_once(rmi_store *store, rmi_name_index *table)
{
    clear_entries(store, UINT32_MAX);
    for (uint32_t at = 0; table && at <= table->mask; at++) {
        if (entry_at(table, at))
            insert(store->names.next, resource_of(store, entry_at(table, at)));
    }
    publish(store);
}

/* It goes by the slots and not by the old table, since a removal moves that table's entries. */
static void grow_a_little(rmi_store *store)
{
    if (store->names.cleared <= store->names.next->mask) {
        clear_entries(store, CLEARED_AT_ONCE);
        return;
    }
    size_t budget = COPIED_AT_ONCE;
    for (int read = 0; read < SLOTS_READ_AT_ONCE && budget; read++) {
        if (store->names.copied == rmi_slots_end(&store->slots)) {
            publish(store);
            return;
        }
        rmi_resource *resource = rmi_resource_at(store, store->names.copied++);
        if (rmi_resource_exists(resource) && (rmi_record_of(resource)->flags & RMI_INDEXED) &&
            rmi_spend(store, &budget))
            insert(store->names.next, resource);
    }
}

/* Makes sure that one more entry fits. False without memory. */
static bool make_room(rmi_store *store)
{
    rmi_name_index *table = rmi_atomic_load_relaxed(&store->index);
    size_t most = most_entries(table);
    bool is_full = store->names.count >= most;
    if (!store->names.next) {
        bool is_due = is_small(table) ? is_full : store->names.count >= most - most / 6;
        if (!is_due || !begin_growing(store, table))
            return !is_full;
    }
    if (is_small(table)) {
        grow_at_once(store, table);
        return true;
    }
    /* The table is only ever full here if there was no memory to begin in time. */
    do
        grow_a_little(store);
    while (is_full && store->names.next);
    return true;
}

/* ---- Finding, adding and removing ---- */

rmi_resource *rmi_name_index_find(rmi_store *store, const rmi_key *key)
{
    rmi_probe probe;
    uint32_t index;
    for (bool more = rmi_probe_first(&probe, store, key->type, key->hash, &index); more;
         more = rmi_probe_next(&probe, &index)) {
        rmi_resource *resource = rmi_resource_at(store, index);
        if (rmi_resource_type_id(resource) != key->type || !rmi_resource_has_key(resource, key))
            continue;
        if (!rmi_is_being_destroyed(resource))
            return resource;
        rmi_name_index_remove(store, resource);
        break;
    }
    return NULL;
}

bool rmi_name_index_add(rmi_store *store, rmi_resource *resource)
{
    RMI_ASSERT(!(rmi_record_of(resource)->flags & RMI_INDEXED));
    if (!make_room(store))
        return false;
    insert(rmi_atomic_load_relaxed(&store->index), resource);
    if (resource->index < store->names.copied)
        insert(store->names.next, resource);
    rmi_record_of(resource)->flags |= RMI_INDEXED;
    store->names.count++;
    return true;
}

void rmi_name_index_remove(rmi_store *store, rmi_resource *resource)
{
    if (!(rmi_record_of(resource)->flags & RMI_INDEXED))
        return;
    rmi_record_of(resource)->flags &= (uint8_t)~RMI_INDEXED;
    store->names.count--;
    erase(store, rmi_atomic_load_relaxed(&store->index), resource);
    if (resource->index < store->names.copied)
        erase(store, store->names.next, resource);
}

void rmi_name_index_free(rmi_store *store)
{
    rmi_name_index *table = store->names.next ? store->names.next : rmi_atomic_load_relaxed(&store->index);
    for (rmi_name_index *outgrown; table; table = outgrown) {
        outgrown = table->outgrown;
        rmi_free(&store->allocator, table, table_size((size_t)table->mask + 1));
    }
}
