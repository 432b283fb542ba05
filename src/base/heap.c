/* The pairing heap. */
#include "base/heap.h"

#include <stdbool.h>
#include <stddef.h>

/* Joins two trees, either of which may be NULL. The result's own sibling links are left for the caller to set. */
static rmi_heap_node *meld(rmi_heap_node *a, rmi_heap_node *b)
{
    if (!a || !b)
        return a ? a : b;
    bool a_first = a->rank != b->rank ? a->rank < b->rank : a->order <= b->order;
    rmi_heap_node *parent = a_first ? a : b;
    rmi_heap_node *child = a_first ? b : a;
    child->previous = parent;
    child->next = parent->child;
    if (child->next)
        child->next->previous = child;
    parent->child = child;
    return parent;
}

/* Joins siblings in pairs from the left, then the pairs from the right, which is what keeps removal logarithmic. */
static rmi_heap_node *meld_siblings(rmi_heap_node *first)
{
    rmi_heap_node *pairs = NULL;
    while (first) {
        rmi_heap_node *second = first->next;
        rmi_heap_node *rest = second ? second->next : NULL;
        rmi_heap_node *pair = meld(first, second);
        pair->next = pairs;
        pairs = pair;
        first = rest;
    }
    rmi_heap_node *root = NULL;
    while (pairs) {
        rmi_heap_node *rest = pairs->next;
        root = meld(root, pairs);
        pairs = rest;
    }
    return root;
}

void rmi_heap_insert(rmi_heap *heap, rmi_heap_node *node)
{
    node->child = node->next = node->previous = NULL;
    heap->first = meld(heap->first, node);
}

void rmi_heap_remove(rmi_heap *heap, rmi_heap_node *node)
{
    rmi_heap_node *children = meld_siblings(node->child);
    if (node == heap->first) {
        heap->first = children;
        return;
    }
    if (node->previous->child == node)
        node->previous->child = node->next;
    else
        node->previous->next = node->next;
    if (node->next)
        node->next->previous = node->previous;
    heap->first = meld(heap->first, children);
}
