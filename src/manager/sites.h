/* Which lines of the host took and released each resource's references. Every function needs the lock.
 *
 * A release doesn't say which acquire it answers, so they are not paired. Each resource has a count of both, by line,
 * since it last had no reference. A leak then lists the lines among which the fault must lie. */
#ifndef RMI_MANAGER_SITES_H
#define RMI_MANAGER_SITES_H

#include "store/record.h"

#include <resmgr/inspect.h>

typedef struct rmi_sites {
    rmi_big_map by_slot; /* a slot's index -> the sites of its resource, or of one that had the slot before */
    rmi_link list;       /* the same, in the order in which to prune them */
    rmi_map files;       /* the hash of a file's name -> a copy, since the host may unload the code that it came from */
} rmi_sites;

/* sites starts zeroed. */
void rmi_sites_init(rmi_sites *sites);
void rmi_sites_free(const rm_allocator *allocator, rmi_sites *sites);

/* Adds a call that has just taken or released a reference. Without memory it adds nothing. */
void rmi_sites_count(rmi_store *store, rmi_sites *sites, rm_handle handle, rm_call_site call);
/* Looks at `count` resources, each in its turn, and forgets those whose last reference went in an untracked call. */
void rmi_sites_prune(rmi_store *store, rmi_sites *sites, size_t count);

/* Returns how many sites a referenced resource has, and stores them. They are valid while the lock is held, and their
 * files' names for as long as the manager lives. */
size_t rmi_sites_of(const rmi_sites *sites, rmi_resource *resource, const rm_call_site **list);
/* Appends `; taken at a.c:1 3 times, b.c:2; released at c.c:3`, or nothing if none is known. */
void rmi_sites_describe(const rmi_sites *sites, rmi_resource *resource, rmi_text *text);

#endif
