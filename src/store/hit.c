/* The part of the hit path that is not inline. */
#include "store/hit.h"

void rmi_stack_push(rmi_store *store, rmi_resource *resource, uint32_t index)
{
    /* The stack is only ever emptied whole, so a recycled top does no harm. */
    uint32_t top = rmi_atomic_load_relaxed(&store->stack);
    do
        resource->next_touched = top;
    while (!rmi_atomic_compare_swap(&store->stack, &top, index + 1));
}
