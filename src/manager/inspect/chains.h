/* Writing the chains of holders that a walk has found, for rm_why and the report of leaks. */
#ifndef RMI_MANAGER_CHAINS_H
#define RMI_MANAGER_CHAINS_H

#include "manager/manager.h"
#include "store/walk.h"

/* The resource that the walk started from to reach a visit. */
rmi_resource *rmi_chain_start(const rmi_walk *walk, const rmi_visit *visit);
/* Appends ` -> level "a" -> image "b"`: the resources from a visit to its start, with the holders first. A long chain
 * loses its middle. */
void rmi_write_chain(const rmi_walk *walk, const rmi_visit *visit, rmi_text *text);
/* Appends one link of a chain. edge leads to the resource, and may be NULL. */
void rmi_write_link(rmi_store *store, const rmi_edge *edge, rmi_resource *resource, rmi_text *text);
/* Each appends the root of a chain: the host's references, or an edge that starts from no resource. */
void rmi_write_caller(rm_manager *rm, rmi_resource *resource, rmi_text *text);
void rmi_write_root(rmi_store *store, const rmi_edge *edge, rmi_text *text);

#endif
