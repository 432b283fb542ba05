/* Cached listings of folders on disk. Finding a file in any letter case needs one for each folder on its path. Every
 * function may be called from any thread. */
#ifndef RMI_VFS_LISTING_H
#define RMI_VFS_LISTING_H

#include "base/list.h"
#include "base/os/atomic.h"
#include "base/os/file.h"
#include "vfs/folder/journal.h"
#include "vfs/names.h"

/* Only `cached` and `bookmark` change once it is made. */
typedef struct rmi_listing {
    RMI_ATOMIC(size_t) references;
    rmi_link cached;        /* guarded by the cache's lock */
    rmi_names entries;      /* sorted by rmi_compare_folded; each tag is an rmi_file_kind */
    uint64_t identity;      /* of the folder */
    uint64_t stamp;         /* the folder's, before it was read */
    uint64_t stamp_seen_at; /* when that stamp was first seen */
    bool settled;           /* any later change to the folder is sure to change its stamp */
    uint64_t read_at, cost_us;
    size_t rereading;      /* how many entries the recent listings of this folder have read in all */
    bool ignores_case;     /* the file system does; only tested for a busy folder */
    rmi_bookmark bookmark; /* only a busy folder has one */
    char path[];
} rmi_listing;

typedef struct rmi_listings {
    const rm_allocator *allocator;
    rmi_journal journal;
    rmi_mutex lock; /* guards what follows */
    rmi_map by_path;
    rmi_link queue; /* all of them, in the order in which they are checked for a deleted folder */
} rmi_listings;

/* A folder whose status the caller has just taken. */
typedef struct rmi_seen_folder {
    const char *path;
    const char *name; /* the part of the path below the root */
    const rmi_file_status *status;
} rmi_seen_folder;

/* The allocator and root outlive it. */
void rmi_listings_init(rmi_listings *listings, const rm_allocator *allocator, const char *root);
void rmi_listings_destroy(rmi_listings *listings);

/* The folder's entries as they are now; NULL, with the last error set, if it cannot be read. */
rmi_listing *rmi_listing_acquire(rmi_listings *listings, const rmi_seen_folder *folder);
/* The same, for finding one composed entry name, which is the file's own if `is_last`. The listing of a busy folder may
 * be an old one. Then `newer` is one more spelling to try on disk, or "". */
rmi_listing *rmi_listing_acquire_for(rmi_listings *listings, const rmi_seen_folder *folder, const char *entry,
                                     bool is_last, char newer[RM_MAX_NAME + 1]);
/* NULL is ignored. */
void rmi_listing_release(rmi_listings *listings, rmi_listing *listing);

/* File systems take their times from a clock that ticks slowly, and a second change within one tick may leave a stamp
 * as it was. Returns for how many microseconds that may still happen to this file: 0 once its tick has passed. */
uint32_t rmi_stamp_doubt_us(const rmi_file_status *status);

#endif
