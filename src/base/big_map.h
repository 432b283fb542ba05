/* A hash map for tables that grow with what is resident. Zeroed, it is empty.
 *
 * An rmi_map rehashes all of its entries when it grows, which is a visible pause once there are 100,000. This one is
 * made of small rmi_maps and splits one at a time (extendible hashing), so no call moves more than a few hundred
 * entries. */
#ifndef RMI_BASE_BIG_MAP_H
#define RMI_BASE_BIG_MAP_H

#include "base/map.h"

typedef struct rmi_map_segment rmi_map_segment;

typedef struct rmi_big_map {
    rmi_map_segment **directory; /* indexed by the top `bits` of a key's hash; neighbours may share a segment */
    unsigned bits;
    size_t count;
} rmi_big_map;

/* These work as those of map.h do. */
void *rmi_big_map_get(const rmi_big_map *map, uint64_t key);
bool rmi_big_map_put(const rm_allocator *allocator, rmi_big_map *map, uint64_t key, void *value);
void *rmi_big_map_remove(rmi_big_map *map, uint64_t key);
void rmi_big_map_free(const rm_allocator *allocator, rmi_big_map *map);

/* Gives each value in turn, and then NULL. Start with *cursor at 0, and don't change the map meanwhile. */
void *rmi_big_map_next(const rmi_big_map *map, size_t *cursor);

#endif
