/* Creating and destroying resources, and setting their status and what they show. */
#ifndef RMI_STORE_RESOURCE_H
#define RMI_STORE_RESOURCE_H

#include "store/graph.h"

/* The resource that a handle stands for, if it is referenced or held. Fails with RM_ERR_STALE. */
rmi_resource *rmi_resource_check(rmi_store *store, rm_handle handle);

/* A pending resource with links and no reference. It is indexed unless it is unique or has no name. flags is 0,
 * RMI_UNIQUE, RMI_ADOPTED or RMI_EMBEDDED. The caller must give it a reference or a hold, touch it, or destroy it. */
rmi_resource *rmi_resource_create(rmi_store *store, const rmi_key *key, uint8_t flags);
/* Frees a resource that has no reference and no load, and releases its data. */
void rmi_resource_destroy(rmi_store *store, rmi_resource *resource);
/* Makes sure that nobody can acquire an unwanted resource again. Its review then frees it or, if it is ready, leaves it
 * for the main thread to evict. False if it is wanted; only after that may a load be started on it. */
bool rmi_resource_hide(rmi_store *store, rmi_resource *resource);

/* Sets the status of a resource that is not compact, and what rm_get returns. For RM_OK, set links->current first. */
void rmi_resource_set_status(rmi_store *store, rmi_resource *resource, rm_result status);
/* Works out again what rm_get returns for a resource that isn't ready, after its placeholder or stand-in has changed.
 */
void rmi_resource_show(rmi_store *store, rmi_resource *resource);
/* Shows a stand-in until the resource is ready, unless it has one already. False without memory. */
bool rmi_resource_set_stand_in(rmi_store *store, rmi_resource *resource, rmi_resource *stand_in);
/* Takes one reference to a resource in any state. Fails with RM_ERR_LIMIT. */
rm_result rmi_resource_retain(rmi_store *store, rmi_resource *resource);

/* Sets the thread's last error to the status and message of a resource that isn't ready, and returns that status. */
rm_result rmi_resource_fail_as(rmi_store *store, rmi_resource *resource);
/* Appends the message of its last failure, if it has one. */
void rmi_resource_explain(rmi_store *store, rmi_resource *resource, rmi_text *text);
/* If a missing file is the cause of its failure, writes that name, whose hint the message lacks; else "". */
void rmi_resource_copy_missing_name(const rmi_resource *resource, char out[RM_MAX_NAME + 1]);

#endif
