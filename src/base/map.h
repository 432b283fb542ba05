/* A hash map from 64-bit keys to pointers. Zeroed, it is empty. It hashes the keys itself. */
#ifndef RMI_BASE_MAP_H
#define RMI_BASE_MAP_H

#include "base/alloc.h"

typedef struct rmi_map_entry {
    uint64_t key;
    void *value; /* NULL: the entry is unused */
} rmi_map_entry;

typedef struct rmi_map {
    rmi_map_entry *entries; /* may be walked, up to capacity */
    size_t count, capacity;
} rmi_map;

/* Spreads every bit of a number over all 64, one to one: the finalizer of SplitMix64. */
static inline uint64_t rmi_mix(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94D049BB133111EB);
    return bits ^ (bits >> 31);
}

void *rmi_map_get(const rmi_map *map, uint64_t key);
/* value is not NULL. Without memory, it sets the last error and returns false. Replacing a value never fails. */
bool rmi_map_put(const rm_allocator *allocator, rmi_map *map, uint64_t key, void *value);
/* Returns the value that the key had, or NULL. */
void *rmi_map_remove(rmi_map *map, uint64_t key);
void rmi_map_free(const rm_allocator *allocator, rmi_map *map);

#endif
