/* Finding the cached resources that keep another type, or a pool, over its budget.
 *
 * A texture that only a cached material holds is not cached itself, and can only go after the material has. */
#ifndef RMI_STORE_CACHED_HOLDERS_H
#define RMI_STORE_CACHED_HOLDERS_H

#include "store/graph.h"

/* The least recently used cached resource, of another type, whose eviction would help to free resources of `type`. It
 * looks only at those older than `rival`, which may be NULL. Returns NULL if there is none, or if the budget is spent
 * first. Later calls don't look at the same ones again for a while. */
rmi_resource *rmi_cached_holder_of(rmi_store *store, rmi_type *type, const rmi_resource *rival, size_t *budget);

/* The same for a pool. The resource may take from the pool itself, or hold others that do. */
rmi_resource *rmi_cached_user_of(rmi_store *store, rmi_pool *pool, size_t *budget);

#endif
