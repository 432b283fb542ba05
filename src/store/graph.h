/* Who holds whom. Every hold of the library is an edge, and no walk over them recurses. */
#ifndef RMI_STORE_GRAPH_H
#define RMI_STORE_GRAPH_H

#include "store/version.h"

/* The first three are those of rm_depend_kind. */
typedef enum rmi_edge_kind {
    RMI_EDGE_HARD,
    RMI_EDGE_OPTIONAL,
    RMI_EDGE_SOFT,
    RMI_EDGE_STAND_IN,
    RMI_EDGE_GROUP
} rmi_edge_kind;

struct rmi_edge {
    rmi_link link;        /* among its target's holders */
    rmi_resource *target; /* NULL once it holds nothing */
    union {
        rmi_version *from;       /* a dependency */
        rmi_resource *shown_for; /* a stand-in */
        void *group;             /* the banks' */
    };
    rmi_edge *next;       /* among its version's edges */
    rmi_version *version; /* the target's version that `from` was built on, and uses; NULL if there was none */
    uint8_t kind;
    bool settled;  /* version is final */
    bool awaited;  /* a parked load waits for the target */
    bool used;     /* the loader has asked for its data */
    bool declared; /* by the loader, since it last started over */
    bool tried;    /* its holder's reload has allowed for the target's, so the commit won't retry it if it failed */
    bool skipped;  /* optional, but it closed a cycle, so it counts as soft */
};

/* Whether its holder waits for the target, and reloads after it. */
static inline bool rmi_edge_binds(const rmi_edge *edge)
{
    return edge->kind <= RMI_EDGE_OPTIONAL && !edge->skipped && edge->target;
}

/* The resource that an edge starts from; NULL for a group's, or that of a version which is only retired or pinned. */
static inline rmi_resource *rmi_edge_holder(const rmi_edge *edge)
{
    if (edge->kind == RMI_EDGE_GROUP)
        return NULL;
    return edge->kind == RMI_EDGE_STAND_IN ? edge->shown_for : edge->from->owner;
}

/* Makes an edge, whose memory is the caller's, hold a target. False without memory. */
bool rmi_edge_hold(rmi_store *store, rmi_edge *edge, rmi_resource *target);
/* Lets go of its target, if it has one. */
void rmi_edge_let_go(rmi_store *store, rmi_edge *edge);
/* Takes back a dependency of a draft, with the version that it settled on. The edge stays in the list, idle. */
void rmi_edge_drop(rmi_store *store, rmi_edge *edge);
/* Adds a dependency to a version. NULL without memory. */
rmi_edge *rmi_edge_add(rmi_store *store, rmi_version *from, rmi_resource *target, rmi_edge_kind kind);
/* Records the version that a dependency settled on, which may be NULL. Only the first call counts. */
void rmi_edge_settle(rmi_edge *edge, rmi_version *version);

/* Asks for a resource to be reviewed. */
void rmi_touch(rmi_store *store, rmi_resource *resource);
/* Queues for review all that the hit path has stacked. */
void rmi_gather_touched(rmi_store *store);
/* Reviews touched resources: counts them, caches the unwanted and frees unwanted failures. It stops at an unwanted one
 * that has a load, and returns it for the scheduler to cancel; NULL when all are done. */
rmi_resource *rmi_review_touched(rmi_store *store);
/* Whether a resource counts as referenced, in the statistics. */
void rmi_set_counted(rmi_store *store, rmi_resource *resource, bool counted);

/* Caches the rings that the suspects have left adrift. */
void rmi_orphans_find(rmi_store *store);
/* The same for an update. One suspect can cost as many steps as the graph is deep, and many together no more than it
 * is large. So after a long search some updates go without, while the suspects gather. */
void rmi_orphans_find_when_due(rmi_store *store);
/* Says that a resource, and so all of its ring, is not adrift any more. */
void rmi_orphans_revive(rmi_store *store, rmi_resource *resource);
/* The members of an adrift ring form a circle, through their links' `suspect`. */
rmi_resource *rmi_orphans_next(const rmi_resource *member);
/* The members of the adrift resource's ring, chained through `newer` and in no line; NULL, and all moored, if the ring
 * turns out to be held after all. */
rmi_resource *rmi_orphans_take(rmi_store *store, rmi_resource *resource);
void rmi_orphans_free(rmi_store *store);

#endif
