/* Setting up a store, and taking it down. */
#ifndef RMI_STORE_LIFETIME_H
#define RMI_STORE_LIFETIME_H

#include "store/store.h"

/* The store starts zeroed, and has no resources left when it is freed. Neither call needs the lock. */
void rmi_store_init(rmi_store *store, const rm_allocator *allocator, const rm_config *config);
void rmi_store_free(rmi_store *store);

/* Destroys every resource, whatever holds it; none has a load. This is the last resort at shutdown, for cycles that
 * there was no memory to search for. */
void rmi_store_destroy_resources(rmi_store *store);

#endif
