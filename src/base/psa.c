/* Starting Mbed TLS's PSA interface, and the lock around it. */
#include "base/psa.h"

#include "base/os/atomic.h"
#include "base/os/thread.h"

/* PSA keeps its state and keys for the whole process, and is thread-safe only in some builds of Mbed TLS 3.6 and later.
 * So the lock around it has to be global too. It is held for one signature at most, when an index has changed. */
static RMI_ATOMIC(int) psa_in_use;

psa_status_t rmi_psa_lock(void)
{
    while (rmi_atomic_exchange(&psa_in_use, 1) != 0)
        rmi_sleep_us(100);
    return psa_crypto_init(); /* does nothing after the first time */
}

void rmi_psa_unlock(void)
{
    rmi_atomic_store_release(&psa_in_use, 0);
}
