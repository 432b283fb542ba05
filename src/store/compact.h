/* Converting a resource between its compact form and its full one; record.h describes both. */
#ifndef RMI_STORE_COMPACT_H
#define RMI_STORE_COMPACT_H

#include "store/graph.h"

/* Its links, which are made now if it was compact. NULL without memory. */
rmi_resource_links *rmi_resource_expand(rmi_store *store, rmi_resource *resource);
/* Makes it compact if it can be, which frees its links and its version. */
void rmi_resource_compact(rmi_store *store, rmi_resource *resource);

/* Room on the stack to describe a dead compact resource's data as a version, so that freeing it needs no memory. */
typedef struct rmi_carrier {
    rmi_version version;
    rmi_data_block block;
} rmi_carrier;

/* Queues the data of a compact resource that is being destroyed, with its record, which has `size` bytes. */
void rmi_compact_defer_free(rmi_store *store, rmi_resource *resource, size_t size);
/* Takes one off that queue, and describes it in the carrier. NULL if there is none. */
rmi_version *rmi_compact_take_dead(rmi_store *store, rmi_carrier *carrier);

#endif
