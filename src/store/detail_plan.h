/* Sharing a pool's budget among the wishes, and choosing the moves that get there without exceeding it. */
#ifndef RMI_STORE_DETAIL_PLAN_H
#define RMI_STORE_DETAIL_PLAN_H

#include "store/detail.h"

/* Gives the pool's resources their targets, if anything has changed that those depend on. */
void rmi_pool_plan(rmi_store *store, rmi_pool *pool, size_t *budget);
/* Whether cached resources should be evicted from the pool, for its budget or to make room for the wishes. */
bool rmi_pool_needs_room(const rmi_pool *pool);

/* Chooses a move that fits the pool now, and reserves its room. The caller starts a reload of the resource that is
 * returned, or else calls rmi_move_forget. NULL if there is none. */
rmi_resource *rmi_move_begin(rmi_store *store, rmi_pool *pool, size_t *budget);
/* The level that a load with a draft is to make, of those given. */
uint32_t rmi_detail_choose(const rmi_resource_links *links, const rmi_pool *pool, const size_t *bytes, uint32_t count);
/* Gives back the room that was reserved for a move, when the loader is about to charge it. */
void rmi_move_unreserve(rmi_detail *detail);
/* Says that a resource's load is no move any more, if it was one, because something has changed that makes the data
 * shown useless to it. */
void rmi_move_forget(const rmi_resource_links *links);
/* Says that a load has shown new data. */
void rmi_detail_shown(rmi_store *store, const rmi_resource_links *links);
/* Says that a resource has no load any more. A move that has shown nothing has failed. */
void rmi_detail_load_ended(rmi_store *store, const rmi_resource_links *links);

#endif
