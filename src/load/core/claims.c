/* Claims: how a load tells the threads that wait for it that its state has changed. threads/wait.c uses them. */
#include "load/core/core.h"

void rmi_claim_leave_heap(rmi_claim *claim)
{
    if (claim->heap)
        rmi_heap_remove(claim->heap, &claim->node);
    claim->heap = NULL;
}

void rmi_claim_drop(rmi_claim *claim)
{
    rmi_claim_leave_heap(claim);
    claim->waiter->roots -= claim->root;
    rmi_list_remove(&claim->of_load);
    rmi_list_remove(&claim->of_waiter);
    if (claim != &claim->waiter->first)
        RMI_DELETE(&claim->load->scheduler->store->allocator, claim);
}

void rmi_claims_notify(rm_load *load)
{
    RMI_EACH (link, &load->claims) {
        rmi_claim *claim = RMI_ITEM(link, rmi_claim, of_load);
        rmi_claim_leave_heap(claim);
        rmi_list_append(&claim->waiter->changed, &claim->of_waiter);
    }
    if (!rmi_list_empty(&load->claims))
        rmi_wake_waiters(load->scheduler);
}

void rmi_claims_end(rm_load *load)
{
    for (rmi_link *link; (link = rmi_list_pop(&load->claims)) != NULL;) {
        rmi_claim *claim = RMI_ITEM(link, rmi_claim, of_load);
        if (claim->root && claim->waiter->roots == 1)
            rmi_wake_waiters(load->scheduler);
        rmi_claim_drop(claim);
    }
}

void rmi_claim_add(rmi_waiter *waiter, rm_load *load, bool root)
{
    rmi_claim *claim = NULL;
    RMI_EACH (link, &load->claims) {
        if (RMI_ITEM(link, rmi_claim, of_load)->waiter == waiter)
            claim = RMI_ITEM(link, rmi_claim, of_load);
    }
    if (!claim) {
        claim = waiter->first.waiter ? RMI_NEW(&waiter->scheduler->store->allocator, rmi_claim) : &waiter->first;
        waiter->greedy |= !claim;
        if (!claim)
            return;
        claim->waiter = waiter;
        claim->load = load;
        rmi_list_append(&load->claims, &claim->of_load);
        rmi_list_append(&waiter->changed, &claim->of_waiter);
    }
    waiter->roots += root && !claim->root;
    claim->root |= root;
}
