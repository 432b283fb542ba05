/* A running count of some resources and of all that they wait for, each once. Keeping it up to date takes time in
 * proportion to what has changed, where a walk would take time in proportion to the total. */
#ifndef RMI_BANK_TALLY_H
#define RMI_BANK_TALLY_H

#include "store/graph.h"
#include "store/observer.h"

#define RMI_WHOLE_SHARE 65536 /* a settled resource, in the units of `shares` */

typedef struct rmi_counts {
    uint64_t total, ready, failed;
    uint64_t downloaded, download_size;
    uint64_t shares; /* what the downloads of pending resources add to the progress bar */
} rmi_counts;

typedef struct rmi_tally {
    rmi_counts counts;
    rmi_link entries;
    rmi_link changes;
} rmi_tally;

/* Adds one resource to some counts. */
void rmi_counts_add_resource(rmi_counts *counts, rmi_resource *resource);

/* The tally starts zeroed. */
void rmi_tally_init(rmi_tally *tally);
/* Adding is false without memory. Remove only what has been added, and while it is still held. */
bool rmi_tally_add(rmi_store *store, rmi_tally *tally, rmi_resource *resource);
void rmi_tally_remove(rmi_tally *tally, const rmi_resource *resource);
/* Works off `changes`; once that is empty, the counts are right. False without memory, and may then be tried again. */
bool rmi_tally_update(rmi_store *store, rmi_tally *tally, size_t *budget);
/* Frees entries; it is done once `entries` is empty. */
void rmi_tally_free(rmi_store *store, rmi_tally *tally, size_t *budget);

#endif
