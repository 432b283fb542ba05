/* Building and sorting linked lists without allocating. */
#include "memory/chain.h"

#include <limits.h>
#include <stdint.h>

#define RUN_COUNT (sizeof(size_t) * CHAR_BIT)

void rmi_chain_append(rmi_chain *chain, rmi_chain_link *link)
{
    if (chain->last)
        rmi_link_set_next(chain->last, link);
    else
        chain->first = link;
    chain->last = link;
    chain->count++;
}

rmi_chain_link *rmi_chain_join(rmi_chain chain, rmi_chain_link *rest)
{
    if (!chain.last)
        return rest;
    rmi_link_set_next(chain.last, rest);
    return chain.first;
}

static rmi_chain_link *merge(rmi_chain_link *a, rmi_chain_link *b)
{
    rmi_chain merged = {0};
    while (a && b) {
        rmi_chain_link **lower = (uintptr_t)a < (uintptr_t)b ? &a : &b;
        rmi_chain_append(&merged, *lower);
        *lower = rmi_link_next(*lower);
    }
    return rmi_chain_join(merged, a ? a : b);
}

rmi_chain_link *rmi_chain_sort(rmi_chain_link *list)
{
    rmi_chain_link *runs[RUN_COUNT] = {0}; /* runs[i] is sorted, and has 2^i links or none */
    while (list) {
        rmi_chain_link *run = list;
        list = rmi_link_next(run);
        rmi_link_set_next(run, NULL);
        size_t i = 0;
        for (; runs[i]; i++) {
            run = merge(runs[i], run);
            runs[i] = NULL;
        }
        runs[i] = run;
    }
    for (size_t i = 0; i < RUN_COUNT; i++)
        list = merge(runs[i], list);
    return list;
}
