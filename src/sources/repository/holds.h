/* Holds keep a trim from removing a cached file that is open, or that a load is about to open. The repository's lock
 * guards all of this. */
#ifndef RMI_SOURCES_HOLDS_H
#define RMI_SOURCES_HOLDS_H

#include "base/list.h"

#include <stdint.h>

#define RMI_HOLD_BUCKETS 256

/* It lives inside its owner. Zeroed, it holds nothing. */
typedef struct rmi_hold {
    rmi_link link;
    uint64_t id; /* from rmi_disk_cache_name_id */
    bool spared; /* a trim would have removed the file */
} rmi_hold;

/* A hash table with chaining, so that taking a hold never allocates. */
typedef struct rmi_holds {
    rmi_link buckets[RMI_HOLD_BUCKETS];
    size_t spared;     /* how many holds are */
    bool spared_ended; /* one of those has ended, so the cache needs another trim */
} rmi_holds;

void rmi_holds_init(rmi_holds *holds);
void rmi_hold_begin(rmi_holds *holds, rmi_hold *hold, uint64_t id);
/* Does nothing to a hold that has not begun. */
void rmi_hold_end(rmi_holds *holds, rmi_hold *hold);
/* Whether a file is held. If so, the hold is marked as spared. */
bool rmi_holds_spare(rmi_holds *holds, uint64_t id);

#endif
