/* Taking and releasing the library's holds on resources, and queueing resources for review. */
#ifndef RMI_STORE_HOLDS_H
#define RMI_STORE_HOLDS_H

#include "store/graph.h"

/* Makes an edge, whose memory is the caller's, hold a target. A group's has its kind already. False without memory. */
bool rmi_edge_hold(rmi_store *store, rmi_edge *edge, rmi_resource *target);
/* Releases its target, if it has one. */
void rmi_edge_let_go(rmi_store *store, rmi_edge *edge);
/* The same, but the caller sees to what becomes of the target. Returns the target's state word afterwards. */
uint64_t rmi_edge_unlink(rmi_store *store, rmi_edge *edge);
/* Adds a dependency to a draft. NULL without memory. */
rmi_edge *rmi_edge_add(rmi_store *store, rmi_version *from, rmi_resource *target, rmi_edge_kind kind);
/* Records the version that a dependency settled on, which may be NULL. Only the first call counts. */
void rmi_edge_settle(rmi_edge *edge, rmi_version *version);

/* Queues a resource for review, because it may have lost its last reference or hold. */
void rmi_touch(rmi_store *store, rmi_resource *resource);
/* Adds a list of resources that have RMI_TOUCHED to the end of that queue. */
void rmi_touch_list(rmi_store *store, rmi_slot_list list);

/* Whether it is referenced or held, once the holds of destroyed groups are released, which this does first. */
bool rmi_still_wanted(rmi_store *store, rmi_resource *resource);

#endif
