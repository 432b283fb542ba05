/* What both allocators share: a spin lock, and the counters behind their statistics. */
#ifndef RMI_MEMORY_LEDGER_H
#define RMI_MEMORY_LEDGER_H

#include <resmgr/allocators.h>

#include "base/os/atomic.h"

/* Zeroed, it is unlocked and empty. */
typedef struct rmi_ledger {
    /* Not a mutex, whose unlock is a second atomic exchange and would double the cost of an allocation. It guards the
     * counts and the allocator's lists, and is never held across a call to the parent. */
    RMI_ATOMIC(uint32_t) locked;
    size_t used_bytes, peak_bytes;
    uint64_t allocations, frees, failures;
} rmi_ledger;

void rmi_ledger_wait_and_lock(rmi_ledger *ledger);

static inline bool rmi_ledger_try_lock(rmi_ledger *ledger)
{
    return rmi_atomic_exchange(&ledger->locked, 1) == 0;
}

static inline void rmi_ledger_lock(rmi_ledger *ledger)
{
    if (!rmi_ledger_try_lock(ledger))
        rmi_ledger_wait_and_lock(ledger);
}

static inline void rmi_ledger_unlock(rmi_ledger *ledger)
{
    rmi_atomic_store_release(&ledger->locked, 0);
}

/* The rest need the lock. */

static inline void rmi_ledger_add(rmi_ledger *ledger, size_t size)
{
    ledger->allocations++;
    ledger->used_bytes += size;
    if (ledger->used_bytes > ledger->peak_bytes)
        ledger->peak_bytes = ledger->used_bytes;
}

static inline void rmi_ledger_remove(rmi_ledger *ledger, size_t size)
{
    ledger->frees++;
    ledger->used_bytes -= size;
}

/* The caller fills in the figures of reserved and free memory. */
rm_allocator_stats rmi_ledger_stats(const rmi_ledger *ledger);

#endif
