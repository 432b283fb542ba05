/* The priority queue, as a treap: a binary search tree that random weights keep balanced. */
#include "base/heap.h"
#include "base/map.h"

enum { BEFORE, AFTER };

/* No node is heavier than its parent. A hash of the address serves as the random number. */
static uint64_t weight(const rmi_heap_node *node)
{
    return rmi_mix((uintptr_t)node);
}

static int side_for(const rmi_heap_node *node, const rmi_heap_node *other)
{
    bool before = node->rank != other->rank ? node->rank < other->rank : node->order < other->order;
    return before ? BEFORE : AFTER;
}

static int side_of_parent(const rmi_heap_node *node)
{
    return node->parent->children[AFTER] == node ? AFTER : BEFORE;
}

static rmi_heap_node *neighbour(rmi_heap_node *node, int side)
{
    if (node->children[side]) {
        node = node->children[side];
        while (node->children[!side])
            node = node->children[!side];
        return node;
    }
    while (node->parent && side_of_parent(node) == side)
        node = node->parent;
    return node->parent;
}

/* Hangs `other`, which may be NULL, where the node hangs now. */
static void replace(rmi_heap *heap, const rmi_heap_node *node, rmi_heap_node *other)
{
    if (node->parent)
        node->parent->children[side_of_parent(node)] = other;
    else
        heap->root = other;
    if (other)
        other->parent = node->parent;
}

static void rotate_above_parent(rmi_heap *heap, rmi_heap_node *node)
{
    rmi_heap_node *parent = node->parent;
    int side = side_of_parent(node);
    replace(heap, parent, node);
    parent->children[side] = node->children[!side];
    if (parent->children[side])
        parent->children[side]->parent = parent;
    node->children[!side] = parent;
    parent->parent = node;
}

void rmi_heap_insert(rmi_heap *heap, rmi_heap_node *node)
{
    node->parent = node->children[BEFORE] = node->children[AFTER] = NULL;
    if (!heap->root) {
        heap->first = heap->last = heap->root = node;
        return;
    }
    rmi_heap_node *parent = heap->root;
    if (side_for(node, heap->last) == AFTER) {
        parent = heap->last;
        heap->last = node;
    } else if (side_for(node, heap->first) == BEFORE) {
        parent = heap->first;
        heap->first = node;
    }
    while (parent->children[side_for(node, parent)])
        parent = parent->children[side_for(node, parent)];
    parent->children[side_for(node, parent)] = node;
    node->parent = parent;
    while (node->parent && weight(node) > weight(node->parent))
        rotate_above_parent(heap, node);
}

void rmi_heap_remove(rmi_heap *heap, rmi_heap_node *node)
{
    if (heap->first == heap->last) {
        *heap = (rmi_heap){0};
        return;
    }
    if (node == heap->first)
        heap->first = neighbour(node, AFTER);
    if (node == heap->last)
        heap->last = neighbour(node, BEFORE);
    rmi_heap_node **children = node->children;
    while (children[BEFORE] && children[AFTER])
        rotate_above_parent(heap, children[weight(children[AFTER]) > weight(children[BEFORE]) ? AFTER : BEFORE]);
    replace(heap, node, children[BEFORE] ? children[BEFORE] : children[AFTER]);
}

rmi_heap_node *rmi_heap_next(rmi_heap_node *node)
{
    return neighbour(node, AFTER);
}

rmi_heap_node *rmi_heap_search(const rmi_heap *heap, int64_t rank, uint64_t order)
{
    const rmi_heap_node wanted = {.rank = rank, .order = order};
    rmi_heap_node *found = NULL;
    for (rmi_heap_node *node = heap->root; node;) {
        bool is_too_early = side_for(node, &wanted) == BEFORE;
        found = is_too_early ? found : node;
        node = node->children[is_too_early ? AFTER : BEFORE];
    }
    return found;
}
