/* A singly linked list whose links lie inside the memory that it lists, which may be poisoned. */
#ifndef RMI_MEMORY_CHAIN_H
#define RMI_MEMORY_CHAIN_H

#include "memory/poison.h"

#include <stddef.h>

typedef struct rmi_chain_link {
    struct rmi_chain_link *next;
} rmi_chain_link;

/* A list that is built at its end. Zeroed, it is empty. The last link's `next` means nothing until it is joined. */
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
/* By address, in place. */
rmi_chain_link *rmi_links_sort(rmi_chain_link *list);

#endif
