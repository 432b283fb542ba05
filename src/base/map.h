/* A hash map from 64-bit keys to pointers. Zeroed, it is empty. It mixes the keys itself. */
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

void *rmi_map_get(const rmi_map *map, uint64_t key);
/* value is not NULL. False, with the last error set, without memory; replacing a key's value never fails. */
bool rmi_map_put(const rm_allocator *allocator, rmi_map *map, uint64_t key, void *value);
/* Returns the value that the key had, or NULL. */
void *rmi_map_remove(rmi_map *map, uint64_t key);
void rmi_map_free(const rm_allocator *allocator, rmi_map *map);

#endif
