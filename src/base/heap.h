/* A pairing heap whose nodes live inside its items, so that it never allocates. Zeroed, it is empty. */
#ifndef RMI_BASE_HEAP_H
#define RMI_BASE_HEAP_H

#include <stdint.h>

/* The least rank comes first, and among equals the least order. Neither may change while the node is in a heap. */
typedef struct rmi_heap_node {
    struct rmi_heap_node *child, *next;
    struct rmi_heap_node *previous; /* the sibling before it, or for a first child its parent */
    int64_t rank;
    uint64_t order;
} rmi_heap_node;

typedef struct rmi_heap {
    rmi_heap_node *first;
} rmi_heap;

void rmi_heap_insert(rmi_heap *heap, rmi_heap_node *node);
/* The node must be in this heap. */
void rmi_heap_remove(rmi_heap *heap, rmi_heap_node *node);

#endif
