/* Which lines of the host took and released each resource's references. Every function needs the lock. */
#ifndef RMI_MANAGER_SITES_H
#define RMI_MANAGER_SITES_H

#include "store/resource.h"

#include <resmgr/inspect.h>

/* Zeroed, it is empty. */
typedef struct rmi_sites {
    rmi_map tallies; /* a slot's index -> the sites of its tenant, or of an earlier one */
    rmi_map files;   /* the hash of a file's name -> a copy, since the host may unload the code that it came from */
} rmi_sites;

/* The sites of a resource that the caller has references to, valid while the lock is held; their files' names live as
 * long as the manager. Returns how many. */
size_t rmi_sites_of(const rmi_sites *sites, rmi_resource *resource, const rm_call_site **list);
/* Appends `; taken at a.c:1 3 times, b.c:2; released at c.c:3`, or nothing if none is known. */
void rmi_sites_describe(const rmi_sites *sites, rmi_resource *resource, rmi_text *text);
/* Forgets the resources whose last reference went in a call that wasn't tracked. */
void rmi_sites_prune(rm_manager *rm);
void rmi_sites_free(const rm_allocator *allocator, rmi_sites *sites);

#endif
