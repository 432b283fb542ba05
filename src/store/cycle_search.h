/* Finding reference cycles that nothing outside holds, so that they can be evicted. */
#ifndef RMI_STORE_CYCLE_SEARCH_H
#define RMI_STORE_CYCLE_SEARCH_H

#include "store/orphans.h"

void rmi_cycle_search_init(rmi_store *store);
void rmi_cycle_search_free(rmi_store *store);

/* Each asks for a search from something that has lost a user but is still held, since a cycle may be all that holds it.
 */
void rmi_suspect(rmi_store *store, rmi_resource *resource);
void rmi_suspect_version(rmi_store *store, rmi_version *version);

/* Must be called before a resource's references, holders, pins or load change, or it is destroyed. It ends a search
 * that has relied on the resource, and revives the resource's cycle unless that is being destroyed. */
void rmi_disturb(rmi_store *store, rmi_resource *resource);

/* Adds the latest suspects to those that the quick search works on. It never takes them by itself, so that its work
 * comes to an end even while other threads go on releasing. */
void rmi_admit_suspects(rmi_store *store);
/* Searches from the suspects. It spends nothing if there are none, or if there is no memory to search with. */
void rmi_search_for_cycles(rmi_store *store, rmi_search_kind kind, size_t *budget);

#endif
