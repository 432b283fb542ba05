/* Cached listings of folders on disk. Finding a file in any letter case needs one for each folder on its way. */
#ifndef RMI_VFS_LISTING_H
#define RMI_VFS_LISTING_H

#include "base/map.h"
#include "base/os/atomic.h"
#include "base/os/file.h"
#include "base/os/thread.h"
#include "vfs/names.h"

/* It never changes once it is made. */
typedef struct rmi_listing {
    RMI_ATOMIC(size_t) references;
    rmi_names entries;       /* sorted by rmi_compare_folded; each tag is an rmi_file_kind */
    uint64_t stamp;          /* the folder's, before it was read */
    uint64_t stamp_seen_at;  /* when that stamp was first seen */
    uint64_t excusable_till; /* until then, reading the folder again would take too large a share of the time */
    bool settled;            /* any later change to the folder is sure to change its stamp */
} rmi_listing;

typedef struct rmi_listings {
    const rm_allocator *allocator;
    rmi_mutex lock; /* guards by_path */
    rmi_map by_path;
} rmi_listings;

void rmi_listings_init(rmi_listings *listings, const rm_allocator *allocator);
void rmi_listings_destroy(rmi_listings *listings);

/* The entries of the folder at path, whose status the caller has just taken; NULL, with the last error set, if it can't
 * be read. With `outdated` NULL they are up to date. Otherwise, a large folder that keeps changing may give an earlier
 * listing, and then *outdated is set. */
rmi_listing *rmi_listing_acquire(rmi_listings *listings, const char *path, const rmi_file_status *status,
                                 bool *outdated);
void rmi_listing_release(rmi_listings *listings, rmi_listing *listing);

/* File systems take their times from a clock that ticks slowly, and a second change within one tick may leave a stamp
 * as it was. Returns for how many microseconds that may still happen to this file: 0 once its tick has passed. */
uint32_t rmi_stamp_doubt_us(const rmi_file_status *status);

#endif
