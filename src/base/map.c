/* A linear-probed hash map from 64-bit keys to pointers. Removal shifts entries back, so there are no tombstones. */
#include "base/map.h"

#define FIRST_CAPACITY 8

static size_t home_of(const rmi_map *map, uint64_t key)
{
    return (size_t)rmi_mix(key) & (map->capacity - 1);
}

/* The key's entry, or the unused one where it belongs. A map with any capacity always has an unused entry. */
static rmi_map_entry *probe_map(const rmi_map *map, uint64_t key)
{
    size_t index = home_of(map, key);
    while (map->entries[index].value && map->entries[index].key != key)
        index = (index + 1) & (map->capacity - 1);
    return &map->entries[index];
}

static bool grow_map(const rm_allocator *allocator, rmi_map *map)
{
    rmi_map grown = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : FIRST_CAPACITY};
    grown.entries = rmi_alloc_zeroed(allocator, grown.capacity, sizeof *grown.entries);
    if (!grown.entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->entries[i].value)
            *probe_map(&grown, map->entries[i].key) = map->entries[i];
    }
    rmi_map_free(allocator, map);
    *map = grown;
    return true;
}

void *rmi_map_get(const rmi_map *map, uint64_t key)
{
    return map->count ? probe_map(map, key)->value : NULL;
}

bool rmi_map_put(const rm_allocator *allocator, rmi_map *map, uint64_t key, void *value)
{
    if (!rmi_map_get(map, key)) {
        if (map->count >= map->capacity / 4 * 3 && !grow_map(allocator, map))
            return false;
        map->count++;
    }
    *probe_map(map, key) = (rmi_map_entry){key, value};
    return true;
}

void *rmi_map_remove(rmi_map *map, uint64_t key)
{
    if (!map->count)
        return NULL;
    size_t gap = (size_t)(probe_map(map, key) - map->entries);
    void *value = map->entries[gap].value;
    if (!value)
        return NULL;

    size_t mask = map->capacity - 1;
    for (size_t i = (gap + 1) & mask; map->entries[i].value; i = (i + 1) & mask) {
        size_t from_home = (i - home_of(map, map->entries[i].key)) & mask;
        if (from_home >= ((i - gap) & mask)) {
            map->entries[gap] = map->entries[i];
            gap = i;
        }
    }
    map->entries[gap] = (rmi_map_entry){0};
    map->count--;
    return value;
}

void rmi_map_free(const rm_allocator *allocator, rmi_map *map)
{
    rmi_free(allocator, map->entries, map->capacity * sizeof *map->entries);
    *map = (rmi_map){0};
}
