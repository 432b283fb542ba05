/* A priority queue whose nodes live inside its items, so that it never allocates. Zeroed, it is empty.
 *
 * Each call takes logarithmic time, and constant time for items that come and go in order. That holds for every single
 * call and not just on average over many, so a long queue never causes a pause. */
#ifndef RMI_BASE_HEAP_H
#define RMI_BASE_HEAP_H

#include <stdint.h>

/* The least rank comes first, and among equals the least order. Neither may change while the node is in a heap. */
typedef struct rmi_heap_node {
    struct rmi_heap_node *parent;
    struct rmi_heap_node *children[2]; /* before it, and after it */
    int64_t rank;
    uint64_t order;
} rmi_heap_node;

typedef struct rmi_heap {
    rmi_heap_node *first, *last, *root;
} rmi_heap;

void rmi_heap_insert(rmi_heap *heap, rmi_heap_node *node);
/* The node must be in this heap. */
void rmi_heap_remove(rmi_heap *heap, rmi_heap_node *node);
/* The node that comes after this one, or NULL. */
rmi_heap_node *rmi_heap_next(rmi_heap_node *node);
/* The first node that doesn't come before that rank and order, or NULL. */
rmi_heap_node *rmi_heap_search(const rmi_heap *heap, int64_t rank, uint64_t order);

#endif
