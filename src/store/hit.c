/* The part of the hit path that is not inline. */
#include "store/hit.h"

void rmi_stack_push(rmi_store *store, rmi_resource *resource, uint32_t index)
{
    /* Nothing is ever popped singly, only the whole stack at once, so there is no ABA problem. */
    uint32_t top = rmi_atomic_load_relaxed(&store->stack);
    do
        resource->next_touched = top;
    while (!rmi_atomic_compare_swap(&store->stack, &top, index + 1));
}
