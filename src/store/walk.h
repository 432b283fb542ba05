/* A breadth-first walk over the graph, which meets each resource once and remembers how it got there.
 *
 *     rmi_walk walk;
 *     rmi_walk_begin(&walk, store, RMI_WALK_DOWN, SIZE_MAX);
 *     rmi_walk_add(&walk, level);
 *     rmi_walk_spread(&walk);   // walk.visits now has all that the level holds
 *     rmi_walk_end(&walk);
 *
 * The lock is held from beginning to end. A walk leaves a hint in each resource, so once another has begun, it can
 * neither go on nor find a resource; its visits can still be read. */
#ifndef RMI_STORE_WALK_H
#define RMI_STORE_WALK_H

#include "store/graph.h"

#define RMI_VISITS_ON_STACK 128 /* a walk that meets no more than these allocates nothing */
#define RMI_STEM_LENGTH 12

typedef enum rmi_walk_direction {
    RMI_WALK_UP,     /* to the resources that hold it */
    RMI_WALK_DOWN,   /* to all that it holds */
    RMI_WALK_AWAITED /* to the hard and optional dependencies of its rmi_awaited_version */
} rmi_walk_direction;

typedef struct rmi_visit {
    rmi_resource *resource;
    const rmi_edge *edge; /* between it and its parent; NULL for a start */
    uint32_t parent;      /* an index into the visits */
    uint32_t depth;
    bool is_picked; /* for the caller to use */
    uint32_t
        stem; /* its deepest ancestor, or itself, within RMI_STEM_LENGTH of the start: a shortcut up a long chain */
} rmi_visit;

/* Not to be copied. */
typedef struct rmi_walk {
    rmi_store *store;
    rmi_walk_direction direction;
    rmi_visit *visits; /* in the order met */
    size_t count, capacity;
    size_t followed; /* the visits before this have had their edges followed */
    size_t budget;   /* a unit for each start and each edge */
    bool cut_short;  /* it ran out of budget or memory, so some resources are missing */
    rmi_visit on_stack[RMI_VISITS_ON_STACK];
} rmi_walk;

void rmi_walk_begin(rmi_walk *walk, rmi_store *store, rmi_walk_direction direction, size_t budget);
void rmi_walk_end(rmi_walk *walk);

/* Adds a resource to start from, unless it has been met. A compact one has no room for a hint, so add it only once. */
void rmi_walk_add(rmi_walk *walk, rmi_resource *resource);
/* Meets the neighbours of one visit. */
void rmi_walk_follow(rmi_walk *walk, size_t visit);
/* Meets all that can be reached from the starts so far. */
void rmi_walk_spread(rmi_walk *walk);
/* The visit of a resource that is not compact, or NULL if it has not been met. Valid until the walk goes on. */
const rmi_visit *rmi_walk_find(const rmi_walk *walk, const rmi_resource *resource);

#endif
