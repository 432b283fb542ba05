/* The contended path of the allocators' spin lock, and their statistics. */
#include "memory/ledger.h"

#include "base/os/thread.h"

#define SPINS 128
#define YIELDS 16
#define NAP_US 50

void rmi_ledger_wait_and_lock(rmi_ledger *ledger)
{
    /* A holder that is running finishes within the spins. One that was preempted needs this core, and if its
     * priority is lower, only a sleep gives it that. */
    for (unsigned round = 0; rmi_atomic_load_relaxed(&ledger->locked) || !rmi_ledger_try_lock(ledger); round++) {
        if (round >= SPINS + YIELDS)
            rmi_sleep_us(NAP_US);
        else if (round >= SPINS)
            rmi_thread_yield();
    }
}

rm_allocator_stats rmi_ledger_stats(const rmi_ledger *ledger)
{
    return (rm_allocator_stats){
        .blocks = (size_t)(ledger->allocations - ledger->frees),
        .used_bytes = ledger->used_bytes,
        .peak_bytes = ledger->peak_bytes,
        .allocations = ledger->allocations,
        .failures = ledger->failures,
    };
}
