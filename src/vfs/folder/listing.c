/* Cached listings of folders on disk. A listing is good for as long as its folder's stamp stays the same.
 *
 * A folder is busy if it has been listed over and over. Its old listing then stays in use, together with some other way
 * to find what has been added. */
#include "vfs/folder/listing.h"

#include "base/compose.h"
#include "base/hash.h"
#include "base/text.h"

#include <string.h>

#define FINE_TICK_MS 20     /* longer than the clock tick of any kernel, and of exFAT */
#define COARSE_TICK_MS 2000 /* FAT's; HFS+ and ext3 have half of it */
#define CLOCK_SKEW_MS 1000  /* a file server's clock may be behind ours */

#define OPENING_COST 32      /* of a folder, counted in entries read */
#define BUSY_ENTRIES 1024    /* a folder is busy once its recent listings have read this many */
#define LEAST_AGE_US 1000000 /* a busy folder is listed again after this time, */
#define AGE_PER_COST 500     /* or after this many times what listing it took, if that is longer */
#define LARGE_FOLDER 256     /* entries */
#define CHECKS_PER_LISTING 2 /* so that deleted folders are dropped faster than new ones come */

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
    rmi_free(listings->allocator, listing, sizeof *listing + strlen(listing->path) + 1);
}

static bool is_recent(const rmi_listing *listing)
{
    uint64_t age_us = rmi_now_us() - listing->read_at;
    return age_us < LEAST_AGE_US || age_us < listing->cost_us * AGE_PER_COST;
}

static bool has_entry_on_disk(const char *folder, const char *entry)
{
    char path[RMI_PATH_SIZE];
    rmi_file_status status;
    return rmi_join_path(path, folder, entry) == RM_OK && rmi_path_status(path, false, &status) == RM_OK;
}

/* ---- Reading a folder ---- */

typedef struct reading {
    const rm_allocator *allocator;
    rmi_names *entries;
    bool out_of_memory;
} reading;

static bool add_listed_entry(const char *name, rmi_file_kind kind, void *context)
{
    reading *into = context;
    into->out_of_memory = !rmi_names_add(into->allocator, into->entries, name, 0, (uint32_t)kind);
    return !into->out_of_memory;
}

/* Asks the file system for one of the entries with a letter in the other case. */
static bool ignores_case(const rmi_listing *listing)
{
    for (size_t i = 0; i < listing->entries.list.count; i++) {
        const rmi_named *entry = &listing->entries.list.items[i];
        size_t first, letter = strcspn(entry->spelling, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
        char other[RM_MAX_NAME + 1];
        if (!entry->spelling[letter] || strlen(entry->spelling) >= sizeof other)
            continue;
        memcpy(other, entry->spelling, strlen(entry->spelling) + 1);
        other[letter] ^= 'a' - 'A';
        return rmi_names_matches(&listing->entries, entry->name, &first) == 1 &&
               has_entry_on_disk(listing->path, other);
    }
    return false;
}

/* `earlier` is the folder's last listing, or NULL. */
static rmi_listing *read_folder(rmi_listings *listings, const rmi_seen_folder *folder, const rmi_listing *earlier)
{
    size_t path_size = strlen(folder->path) + 1;
    rmi_listing *listing = rmi_alloc_zeroed(listings->allocator, 1, sizeof *listing + path_size);
    if (!listing)
        return NULL;
    rmi_atomic_store_relaxed(&listing->references, 1);
    memcpy(listing->path, folder->path, path_size);
    listing->identity = folder->status->identity;
    listing->stamp = folder->status->stamp;
    if (earlier && is_recent(earlier))
        listing->rereading = earlier->rereading + earlier->entries.list.count + OPENING_COST;
    bool busy = earlier && listing->rereading >= BUSY_ENTRIES;
    if (busy) {
        listing->rereading = BUSY_ENTRIES;
        listing->bookmark =
            rmi_journal_start(&listings->journal, folder->name, listing->stamp, earlier->entries.list.count);
    }
    listing->read_at = rmi_now_us();
    listing->stamp_seen_at = earlier && earlier->stamp == listing->stamp ? earlier->stamp_seen_at : listing->read_at;
    listing->settled = listing->read_at - listing->stamp_seen_at >= rmi_stamp_doubt_us(folder->status);

    reading into = {.allocator = listings->allocator, .entries = &listing->entries};
    if (rmi_list_folder(folder->path, add_listed_entry, &into) != RM_OK || into.out_of_memory ||
        !rmi_names_sort(listings->allocator, &listing->entries, rmi_compare_folded)) {
        rmi_listing_release(listings, listing);
        return NULL;
    }
    listing->cost_us = rmi_now_us() - listing->read_at;
    listing->ignores_case = busy && !listing->bookmark.generation && ignores_case(listing);
    return listing;
}

/* ---- The cache. It holds one reference to each listing. ---- */

static uint64_t key_of_listing(const char *path)
{
    return rmi_hash_bytes(path, strlen(path));
}

static rmi_listing *recall(rmi_listings *listings, const char *path)
{
    uint64_t key = key_of_listing(path);
    rmi_lock(&listings->lock);
    rmi_listing *listing = rmi_map_get(&listings->by_path, key);
    if (listing)
        rmi_atomic_fetch_add(&listing->references, 1);
    rmi_unlock(&listings->lock);
    return listing;
}

/* Checks whether the folder at the front of the queue still exists, and drops its listing if not. */
static void drop_next_if_deleted(rmi_listings *listings)
{
    rmi_lock(&listings->lock);
    rmi_listing *listing =
        rmi_list_empty(&listings->queue) ? NULL : RMI_ITEM(listings->queue.next, rmi_listing, cached);
    if (listing) {
        rmi_atomic_fetch_add(&listing->references, 1);
        rmi_list_append(&listings->queue, &listing->cached);
    }
    rmi_unlock(&listings->lock);

    rmi_file_status status;
    if (listing && (rmi_path_status(listing->path, true, &status) != RM_OK || status.kind != RMI_FILE_FOLDER)) {
        rmi_lock(&listings->lock);
        if (listing->cached.next) { /* else another thread has replaced it meanwhile */
            rmi_list_remove(&listing->cached);
            rmi_map_remove(&listings->by_path, key_of_listing(listing->path));
            rmi_atomic_fetch_sub(&listing->references, 1);
        }
        rmi_unlock(&listings->lock);
    }
    rmi_listing_release(listings, listing);
}

/* Without memory, the listing is only not cached. */
static void remember_listing(rmi_listings *listings, rmi_listing *listing)
{
    uint64_t key = key_of_listing(listing->path);
    rmi_lock(&listings->lock);
    rmi_listing *replaced = rmi_map_get(&listings->by_path, key);
    if (replaced)
        rmi_list_remove(&replaced->cached);
    if (rmi_map_put(listings->allocator, &listings->by_path, key, listing)) {
        rmi_atomic_fetch_add(&listing->references, 1);
        rmi_list_append(&listings->queue, &listing->cached);
    }
    rmi_unlock(&listings->lock);
    rmi_listing_release(listings, replaced);
}

/* Takes over the reference to `old`, which may be NULL. */
static rmi_listing *replace_listing(rmi_listings *listings, const rmi_seen_folder *folder, rmi_listing *old)
{
    for (int i = 0; !old && i < CHECKS_PER_LISTING; i++)
        drop_next_if_deleted(listings);
    rmi_listing *fresh = read_folder(listings, folder, old);
    rmi_listing_release(listings, old);
    if (fresh)
        remember_listing(listings, fresh);
    return fresh;
}

static bool is_current(const rmi_listing *listing, const rmi_seen_folder *folder)
{
    return listing && listing->settled && listing->stamp == folder->status->stamp;
}

rmi_listing *rmi_listing_acquire(rmi_listings *listings, const rmi_seen_folder *folder)
{
    rmi_listing *cached = recall(listings, folder->path);
    return is_current(cached, folder) ? cached : replace_listing(listings, folder, cached);
}

/* Whether an old listing, with the spelling in `newer`, is enough to find an entry. */
static bool will_do(rmi_listings *listings, rmi_listing *old, const rmi_seen_folder *folder, const char *entry,
                    bool is_last, char newer[RM_MAX_NAME + 1])
{
    if (old->rereading < BUSY_ENTRIES || old->identity != folder->status->identity || !is_recent(old))
        return false;
    if (rmi_journal_ask(&listings->journal, &old->bookmark, folder->name, folder->status->stamp, entry, newer))
        return true;
    /* With no journal, only the spelling that was asked for can be tried. On a case-sensitive file system, that can
     * show that a file is there, but not that it isn't. */
    bool enough = old->ignores_case
                      ? rmi_is_ascii(entry)
                      : is_last && old->entries.list.count >= LARGE_FOLDER &&
                            rmi_journal_is_unavailable(&listings->journal) && has_entry_on_disk(folder->path, entry);
    size_t first;
    if (enough && !(old->ignores_case && rmi_names_matches(&old->entries, entry, &first) > 0))
        memcpy(newer, entry, strlen(entry) + 1);
    return enough;
}

rmi_listing *rmi_listing_acquire_for(rmi_listings *listings, const rmi_seen_folder *folder, const char *entry,
                                     bool is_last, char newer[RM_MAX_NAME + 1])
{
    newer[0] = '\0';
    rmi_listing *cached = recall(listings, folder->path);
    if (is_current(cached, folder) || (cached && will_do(listings, cached, folder, entry, is_last, newer)))
        return cached;
    return replace_listing(listings, folder, cached);
}

void rmi_listings_init(rmi_listings *listings, const rm_allocator *allocator, const char *root)
{
    *listings = (rmi_listings){.allocator = allocator};
    rmi_journal_init(&listings->journal, allocator, root);
    rmi_mutex_init(&listings->lock);
    rmi_list_init(&listings->queue);
}

void rmi_listings_destroy(rmi_listings *listings)
{
    for (rmi_link *link; (link = rmi_list_pop(&listings->queue)) != NULL;)
        rmi_listing_release(listings, RMI_ITEM(link, rmi_listing, cached));
    rmi_map_free(listings->allocator, &listings->by_path);
    rmi_mutex_destroy(&listings->lock);
    rmi_journal_destroy(&listings->journal);
}
