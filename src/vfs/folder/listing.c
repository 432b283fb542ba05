/* Cached listings of folders on disk, each good for as long as its folder's stamp stays. */
#include "vfs/folder/listing.h"

#include "base/hash.h"
#include "name/name.h"

#include <string.h>

#define FINE_TICK_MS 20     /* above that of any kernel, and exFAT's */
#define COARSE_TICK_MS 2000 /* FAT's; HFS+ and ext3 have half of it */
#define CLOCK_SKEW_MS 1000  /* a file server's clock may be behind ours */
#define LARGE_FOLDER 256    /* entries; a smaller one is simply read again */
#define EXCUSE_FACTOR 20    /* a large one that keeps changing takes one part in this many of the time */

typedef struct reading {
    const rm_allocator *allocator;
    rmi_names *entries;
    bool out_of_memory;
} reading;

uint32_t rmi_stamp_doubt_us(const rmi_file_status *status)
{
    int64_t tick_ms = status->modified_ns % 1000000000 == 0 ? COARSE_TICK_MS : FINE_TICK_MS;
    int64_t age_ms = rmi_wall_ms() - status->modified_ns / 1000000;
    return age_ms > tick_ms + CLOCK_SKEW_MS ? 0 : (uint32_t)tick_ms * 1000;
}

void rmi_listing_release(rmi_listings *listings, rmi_listing *listing)
{
    if (!listing || rmi_atomic_fetch_sub(&listing->references, 1) != 1)
        return;
    rmi_names_free(listings->allocator, &listing->entries);
    RMI_DELETE(listings->allocator, listing);
}

static bool add_entry(const char *name, rmi_file_kind kind, void *context)
{
    reading *into = context;
    into->out_of_memory = !rmi_names_add(into->allocator, into->entries, name, 0, (uint32_t)kind);
    return !into->out_of_memory;
}

/* earlier may be NULL. */
static rmi_listing *read_folder(rmi_listings *listings, const char *path, const rmi_file_status *status,
                                const rmi_listing *earlier)
{
    rmi_listing *listing = RMI_NEW(listings->allocator, rmi_listing);
    if (!listing)
        return NULL;
    uint64_t start = rmi_now_us();
    rmi_atomic_store_relaxed(&listing->references, 1);
    listing->stamp = status->stamp;
    listing->stamp_seen_at = earlier && earlier->stamp == status->stamp ? earlier->stamp_seen_at : start;
    listing->settled = start - listing->stamp_seen_at >= rmi_stamp_doubt_us(status);

    reading into = {.allocator = listings->allocator, .entries = &listing->entries};
    if (rmi_list_folder(path, add_entry, &into) != RM_OK || into.out_of_memory ||
        !rmi_names_sort(listings->allocator, &listing->entries, rmi_compare_folded)) {
        rmi_listing_release(listings, listing);
        return NULL;
    }
    if (listing->entries.list.count >= LARGE_FOLDER)
        listing->excusable_till = start + (rmi_now_us() - start) * EXCUSE_FACTOR;
    return listing;
}

static rmi_listing *recall(rmi_listings *listings, uint64_t key)
{
    rmi_lock(&listings->lock);
    rmi_listing *listing = rmi_map_get(&listings->by_path, key);
    if (listing)
        rmi_atomic_fetch_add(&listing->references, 1);
    rmi_unlock(&listings->lock);
    return listing;
}

/* Without memory the listing is merely not cached. */
static void remember(rmi_listings *listings, uint64_t key, rmi_listing *listing)
{
    rmi_lock(&listings->lock);
    rmi_listing *replaced = rmi_map_get(&listings->by_path, key);
    if (rmi_map_put(listings->allocator, &listings->by_path, key, listing))
        rmi_atomic_fetch_add(&listing->references, 1);
    rmi_unlock(&listings->lock);
    rmi_listing_release(listings, replaced);
}

rmi_listing *rmi_listing_acquire(rmi_listings *listings, const char *path, const rmi_file_status *status,
                                 bool *outdated)
{
    uint64_t key = rmi_hash_bytes(path, strlen(path));
    rmi_listing *cached = recall(listings, key);
    if (cached && cached->settled && cached->stamp == status->stamp)
        return cached;
    if (cached && outdated && rmi_now_us() < cached->excusable_till) {
        *outdated = true;
        return cached;
    }
    rmi_listing *fresh = read_folder(listings, path, status, cached);
    rmi_listing_release(listings, cached);
    if (fresh)
        remember(listings, key, fresh);
    return fresh;
}

void rmi_listings_init(rmi_listings *listings, const rm_allocator *allocator)
{
    *listings = (rmi_listings){.allocator = allocator};
    rmi_mutex_init(&listings->lock);
}

void rmi_listings_destroy(rmi_listings *listings)
{
    for (size_t i = 0; i < listings->by_path.capacity; i++)
        rmi_listing_release(listings, listings->by_path.entries[i].value);
    rmi_map_free(listings->allocator, &listings->by_path);
    rmi_mutex_destroy(&listings->lock);
}
