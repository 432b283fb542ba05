/* Converting a resource between its full, lean and compact forms, which record.h describes. */
#ifndef RMI_STORE_COMPACT_H
#define RMI_STORE_COMPACT_H

#include "store/graph.h"

/* Its links, which are made now if it had none. NULL without memory.
 *
 * A lean resource can't let go of its version, which has the list of its holders. So if it loses its data and this
 * fails, the version is marked as withdrawn instead, and is retired by the next call that succeeds. */
rmi_resource_links *rmi_resource_expand(rmi_store *store, rmi_resource *resource);
/* Gives it the smallest form in which an edge can hold it. False without memory. */
bool rmi_resource_expand_for_holder(rmi_store *store, rmi_resource *resource, const rmi_edge *edge);
/* Gives it the smallest form that it can have, which may free its links and its version. */
void rmi_resource_shrink(rmi_store *store, rmi_resource *resource);
/* Folds the product of a complete load if it can, before any other thread can read it. */
void rmi_version_fold(rmi_store *store, rmi_version *version);

/* What it takes to free the data of a folded version or a compact resource, without the lock. */
typedef struct rmi_folded_data {
    void *data;
    const rmi_unloader *unloader;
    const rm_allocator *allocator; /* NULL unless the data is a block from it */
    size_t block_size;
} rmi_folded_data;

rmi_folded_data rmi_folded_data_of(rmi_store *store, const rmi_version *version);
/* Ends a compact resource, and queues its data. That stays in the slot, so evicting needs no memory. */
void rmi_compact_defer_free(rmi_store *store, rmi_resource *resource);
/* Moves queued data out of one slot, if any has some, and gives that back. Doing so for each new resource keeps a long
 * queue from using up the slots. False without memory. */
bool rmi_compact_vacate_slot(rmi_store *store);
/* Takes data off the queue. False if there is none. */
bool rmi_compact_take_dead(rmi_store *store, rmi_folded_data *dead);

#endif
