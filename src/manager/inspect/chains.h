/* Searching the graph breadth first, up to the holders or down to the held, and writing the chains that it finds. The
 * lock is held from the beginning of a search to its end. */
#ifndef RMI_MANAGER_CHAINS_H
#define RMI_MANAGER_CHAINS_H

#include "manager/manager.h"

typedef struct rmi_visit {
    rmi_resource *resource;
    const rmi_edge *edge; /* between it and its parent; NULL for a start */
    uint32_t parent;      /* among the visits */
    uint32_t depth;
    uint32_t stem; /* the last of its ancestors that a shortened chain shows, so that none is walked in full */
} rmi_visit;

typedef struct rmi_search {
    rm_manager *rm;
    bool upward;
    RMI_ARRAY(rmi_visit) visits; /* in the order found */
    size_t expanded;
    uint64_t first_mark; /* a resource's mark is this plus its place among the visits */
    bool starved;        /* some were left out for want of memory */
} rmi_search;

rmi_search rmi_search_begin(rm_manager *rm, bool upward);
/* Adds a resource to start from, unless it has been found. */
void rmi_search_start_at(rmi_search *search, rmi_resource *resource);
/* Finds all that can be reached from the starts so far. */
void rmi_search_spread(rmi_search *search);
/* NULL if it has not been found. The resource has links. */
const rmi_visit *rmi_search_find(const rmi_search *search, const rmi_resource *resource);
void rmi_search_end(rmi_search *search);

/* The resource that a visit's chain starts from. */
rmi_resource *rmi_search_start_of(const rmi_search *search, const rmi_visit *visit);
/* Appends ` -> level "a" -> image "b"`: all between a visit and its start, the holders first. */
void rmi_write_chain(const rmi_search *search, const rmi_visit *visit, rmi_text *text);
/* Appends one link of a chain. edge leads to the resource, and may be NULL. */
void rmi_write_link(rm_manager *rm, const rmi_edge *edge, rmi_resource *resource, rmi_text *text);
/* Append the root of a chain: the caller's references, or an edge that starts from no resource. */
void rmi_write_caller(rm_manager *rm, rmi_resource *resource, rmi_text *text);
void rmi_write_root(const rmi_edge *edge, rmi_text *text);

#endif
