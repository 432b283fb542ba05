/* Orphaned cycles: resources that hold each other, as soft dependencies may, and that nothing else holds.
 *
 * cycle_search.h finds them. Their members are then cached like any unreferenced resource, but are evicted all
 * together. A cycle may have any number of members, so whatever concerns them all is a phase, which takes them a slice
 * at a time:
 *
 *     FORMING -> CACHING -> CACHED -> ASKING -> CLOSING -> DESTROYING
 *                   ^                   |
 *                   +------ veto -------+     Before DESTROYING, any change to a member leads to REVIVING. */
#ifndef RMI_STORE_ORPHANS_H
#define RMI_STORE_ORPHANS_H

#include "store/lru.h"

typedef enum rmi_cycle_phase {
    RMI_CYCLE_FORMING,    /* the search is adding the members */
    RMI_CYCLE_CACHING,    /* they are being put on LRU lists */
    RMI_CYCLE_CACHED,     /* all are on LRU lists */
    RMI_CYCLE_ASKING,     /* it is to be evicted, and they are being shown to the eviction hook */
    RMI_CYCLE_CLOSING,    /* they are being closed to the hit path */
    RMI_CYCLE_DESTROYING, /* they are being destroyed, and those that remain can't be found by name or handle */
    RMI_CYCLE_REVIVING,   /* it may be in use again, so they are being turned back into ordinary held resources */
} rmi_cycle_phase;

/* It is freed when its last member leaves. */
struct rmi_cycle {
    rmi_link link; /* in the store's cycles.unfinished, while it is CACHING or REVIVING */
    rmi_cycle_phase phase;
    rmi_link waiting, done; /* the members that the phase has yet to deal with, and the rest */
    size_t members;
    size_t overdue;         /* the members that are in RMI_LRU_OVERDUE */
    rmi_last_use last_use;  /* the latest of any member */
    rmi_lru_kind list;      /* that CACHING puts them on */
    rm_evict_reason reason; /* why it is being evicted; 0 if the hook is not to be asked */
};

/* The orphaned cycle that a resource is a member of; NULL if there is none, or it is being revived. */
static inline rmi_cycle *rmi_cycle_of(const rmi_resource *resource)
{
    rmi_cycle *cycle = rmi_links_if_any(resource) ? rmi_links_of(resource)->cycle : NULL;
    return cycle && cycle->phase != RMI_CYCLE_REVIVING ? cycle : NULL;
}

static inline bool rmi_is_being_destroyed(const rmi_resource *resource)
{
    return rmi_cycle_of(resource) && rmi_cycle_of(resource)->phase == RMI_CYCLE_DESTROYING;
}

/* Makes a cycle with one member. NULL without memory. */
rmi_cycle *rmi_cycle_create(rmi_store *store, rmi_resource *first);
void rmi_cycle_add(rmi_store *store, rmi_cycle *cycle, rmi_resource *member);
/* Ends FORMING. */
void rmi_cycle_cache(rmi_store *store, rmi_cycle *cycle);
/* Keeps all members after a veto, as if they had just been released. */
void rmi_cycle_spare(rmi_store *store, rmi_cycle *cycle);
/* Says that a cycle may be in use again. It may be freed by the time this returns. */
void rmi_cycle_revive(rmi_store *store, rmi_cycle *cycle);
/* Takes a resource with links out of its cycle, if it is in one. The other members are revived, unless the cycle is
 * being destroyed. */
void rmi_cycle_leave(rmi_store *store, rmi_resource *resource);

/* Starts a phase, with all members waiting. */
void rmi_cycle_set_phase(rmi_store *store, rmi_cycle *cycle, rmi_cycle_phase phase);
/* Counts a member as dealt with in this phase. */
void rmi_cycle_pass(rmi_cycle *cycle, const rmi_resource *member);
/* The next member that the phase has to deal with, which then counts as dealt with. NULL after the last. */
rmi_resource *rmi_cycle_next(rmi_cycle *cycle);

/* Goes on with the cycles that are CACHING or REVIVING. */
void rmi_cycles_continue(rmi_store *store, size_t *budget);

#endif
