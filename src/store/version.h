/* The life of a version, from its last user to its freeing. graph.h describes the states. */
#ifndef RMI_STORE_VERSION_H
#define RMI_STORE_VERSION_H

#include "store/compact.h"

/* Updates the statistics after a draft's payloads or kept bytes have changed. */
void rmi_version_count(rmi_store *store, rmi_version *version);

/* Keeps a current version and its dependencies alive until rmi_version_release, even if it is replaced or evicted. */
void rmi_version_pin(rmi_store *store, rmi_version *version);
/* Takes away one user. */
void rmi_version_release(rmi_store *store, rmi_version *version);
/* Detaches a version from its resource, which stops being one of its users. NULL is ignored. */
void rmi_version_disown(rmi_store *store, rmi_version *version);
/* The same, but keeps it alive for retire_updates more updates. NULL is ignored. */
void rmi_version_retire(rmi_store *store, rmi_version *version);
/* Withdraws a dependency of a draft, and stops using the version that it settled on. The edge stays in the list. */
void rmi_edge_drop(rmi_store *store, rmi_edge *edge);
/* The same for the version alone. */
void rmi_edge_drop_version(rmi_store *store, rmi_edge *edge);

/* Releases the retired versions whose time has come, or with `all` every one. */
void rmi_versions_expire(rmi_store *store, bool all, size_t *budget);
/* Releases the dependencies of versions that have lost their last user. This is only needed when one release has set
 * off a longer chain than a slice. */
void rmi_versions_release_unused(rmi_store *store, size_t *budget);

/* A dead version for a lane to work on; NULL if there is none. The caller disposes of it if it was finalized, or else
 * frees its payloads and kept bytes. Then it hands it to rmi_version_requeue for the next lane, or to
 * rmi_version_finish. */
rmi_version *rmi_version_take_dead(rmi_store *store, uint32_t lane);
void rmi_version_requeue(rmi_store *store, rmi_version *version);
void rmi_version_finish(rmi_store *store, rmi_version *version);
/* The same for data from rmi_compact_take_dead. */
void rmi_compact_finish(rmi_store *store);

#endif
