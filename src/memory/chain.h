/* A singly linked list whose links are stored inside the free blocks that it lists. Those may be poisoned for
 * AddressSanitizer, which is why this is not base/list.h. */
#ifndef RMI_MEMORY_CHAIN_H
#define RMI_MEMORY_CHAIN_H

#include "memory/poison.h"

#include <stddef.h>

typedef struct rmi_chain_link {
    struct rmi_chain_link *next;
} rmi_chain_link;

/* A list that is built by appending. Zeroed, it is empty. The last link's `next` is unset until rmi_chain_join. */
typedef struct rmi_chain {
    rmi_chain_link *first, *last;
    size_t count;
} rmi_chain;

RMI_TOUCHES_POISON static inline rmi_chain_link *rmi_link_next(const rmi_chain_link *link)
{
    return link->next;
}

RMI_TOUCHES_POISON static inline void rmi_link_set_next(rmi_chain_link *link, rmi_chain_link *next)
{
    link->next = next;
}

void rmi_chain_append(rmi_chain *chain, rmi_chain_link *link);
/* The chain followed by `rest`, which may be NULL, as one list. */
rmi_chain_link *rmi_chain_join(rmi_chain chain, rmi_chain_link *rest);
/* Sorts a list by address, in place, and returns its new head. */
rmi_chain_link *rmi_chain_sort(rmi_chain_link *list);

#endif
