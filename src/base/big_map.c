/* Extendible hashing over small maps. */
#include "base/big_map.h"

#define SEGMENT_ENTRIES 384 /* as many as an rmi_map with a capacity of 512 takes */
/* The directory stops doubling here, and segments grow instead. Keys that were chosen to collide can then make it no
 * larger than 256 KiB, while it still serves about ten million ordinary ones. */
#define MOST_BITS 15

struct rmi_map_segment {
    rmi_map map;
    unsigned bits; /* how many top bits its keys' hashes have in common */
};

/* An rmi_map goes by the low bits of the same hash. */
static size_t place_of(uint64_t key, unsigned bits)
{
    return bits ? (size_t)(rmi_mix(key) >> (64 - bits)) : 0;
}

static rmi_map_segment *segment_of(const rmi_big_map *map, uint64_t key)
{
    return map->directory[place_of(key, map->bits)];
}

/* How many places of the directory lead to a segment. */
static size_t span_of(const rmi_big_map *map, const rmi_map_segment *segment)
{
    return (size_t)1 << (map->bits - segment->bits);
}

static size_t directory_size(unsigned bits)
{
    return sizeof(rmi_map_segment *) << bits;
}

static bool start_big_map(const rm_allocator *allocator, rmi_big_map *map)
{
    rmi_map_segment *segment = RMI_NEW(allocator, rmi_map_segment);
    map->directory = segment ? rmi_alloc(allocator, directory_size(0)) : NULL;
    if (map->directory)
        map->directory[0] = segment;
    else
        RMI_DELETE(allocator, segment);
    return map->directory != NULL;
}

static bool double_directory(const rm_allocator *allocator, rmi_big_map *map)
{
    rmi_map_segment **doubled = rmi_alloc(allocator, directory_size(map->bits + 1));
    if (!doubled)
        return false;
    for (size_t place = 0; place < (size_t)2 << map->bits; place++)
        doubled[place] = map->directory[place / 2];
    rmi_free(allocator, (void *)map->directory, directory_size(map->bits));
    map->directory = doubled;
    map->bits++;
    return true;
}

/* Moves the upper half of a key's segment to a new one. Without memory, every entry stays where it was. */
static bool split(const rm_allocator *allocator, rmi_big_map *map, uint64_t key)
{
    rmi_map_segment *lower = segment_of(map, key);
    if (lower->bits == map->bits && !double_directory(allocator, map))
        return false;
    rmi_map_segment *upper = RMI_NEW(allocator, rmi_map_segment);
    if (!upper)
        return false;
    for (size_t i = 0; i < lower->map.capacity; i++) {
        rmi_map_entry entry = lower->map.entries[i];
        bool moves = entry.value && place_of(entry.key, lower->bits + 1) % 2 == 1;
        if (moves && !rmi_map_put(allocator, &upper->map, entry.key, entry.value)) {
            rmi_map_free(allocator, &upper->map);
            RMI_DELETE(allocator, upper);
            return false;
        }
    }
    for (size_t i = 0; i < upper->map.capacity; i++) {
        if (upper->map.entries[i].value)
            rmi_map_remove(&lower->map, upper->map.entries[i].key);
    }
    size_t span = span_of(map, lower), first = place_of(key, lower->bits) * span;
    for (size_t place = first + span / 2; place < first + span; place++)
        map->directory[place] = upper;
    upper->bits = ++lower->bits;
    return true;
}

void *rmi_big_map_get(const rmi_big_map *map, uint64_t key)
{
    return map->count ? rmi_map_get(&segment_of(map, key)->map, key) : NULL;
}

bool rmi_big_map_put(const rm_allocator *allocator, rmi_big_map *map, uint64_t key, void *value)
{
    if (!map->directory && !start_big_map(allocator, map))
        return false;
    const rmi_map_segment *segment = segment_of(map, key);
    bool is_new = !rmi_map_get(&segment->map, key);
    bool is_full = segment->map.count >= SEGMENT_ENTRIES && segment->bits < MOST_BITS;
    if ((is_new && is_full && !split(allocator, map, key)) ||
        !rmi_map_put(allocator, &segment_of(map, key)->map, key, value))
        return false;
    map->count += is_new;
    return true;
}

void *rmi_big_map_remove(rmi_big_map *map, uint64_t key)
{
    void *value = map->count ? rmi_map_remove(&segment_of(map, key)->map, key) : NULL;
    map->count -= value != NULL;
    return value;
}

void rmi_big_map_free(const rm_allocator *allocator, rmi_big_map *map)
{
    for (size_t place = 0; map->directory && place < (size_t)1 << map->bits;) {
        rmi_map_segment *segment = map->directory[place];
        place += span_of(map, segment);
        rmi_map_free(allocator, &segment->map);
        RMI_DELETE(allocator, segment);
    }
    rmi_free(allocator, (void *)map->directory, directory_size(map->bits));
    *map = (rmi_big_map){0};
}

/* A cursor is a place in the directory in its low bits, and an index into that segment's entries above them. */
void *rmi_big_map_next(const rmi_big_map *map, size_t *cursor)
{
    size_t places = (size_t)1 << map->bits;
    size_t place = *cursor % places, at = *cursor / places;
    for (; map->count && place < places; place += span_of(map, map->directory[place]), at = 0) {
        const rmi_map *segment = &map->directory[place]->map;
        for (; at < segment->capacity; at++) {
            if (segment->entries[at].value) {
                *cursor = (at + 1) * places + place;
                return segment->entries[at].value;
            }
        }
    }
    return NULL;
}
