/* Atomic operations, named for their ordering. There are no standalone fences: ThreadSanitizer does not model them. */
#ifndef RMI_BASE_ATOMIC_H
#define RMI_BASE_ATOMIC_H

#include <stdatomic.h>
#include <stdint.h>

#define RMI_ATOMIC(type) _Atomic(type)

#define rmi_atomic_load_relaxed(cell) atomic_load_explicit(cell, memory_order_relaxed)
#define rmi_atomic_load_acquire(cell) atomic_load_explicit(cell, memory_order_acquire)
#define rmi_atomic_store_relaxed(cell, value) atomic_store_explicit(cell, value, memory_order_relaxed)
#define rmi_atomic_store_release(cell, value) atomic_store_explicit(cell, value, memory_order_release)

/* Each of these both acquires and releases, and the first five return the old value. */
#define rmi_atomic_exchange(cell, value) atomic_exchange_explicit(cell, value, memory_order_acq_rel)
#define rmi_atomic_fetch_add(cell, value) atomic_fetch_add_explicit(cell, value, memory_order_acq_rel)
#define rmi_atomic_fetch_sub(cell, value) atomic_fetch_sub_explicit(cell, value, memory_order_acq_rel)
#define rmi_atomic_fetch_or(cell, value) atomic_fetch_or_explicit(cell, value, memory_order_acq_rel)
#define rmi_atomic_fetch_and(cell, value) atomic_fetch_and_explicit(cell, value, memory_order_acq_rel)
/* May fail spuriously, so it belongs in a loop. On failure *expected is what the cell held. */
#define rmi_atomic_compare_swap(cell, expected, value)                                                                 \
    atomic_compare_exchange_weak_explicit(cell, expected, value, memory_order_acq_rel, memory_order_acquire)

#endif
