/* Starting Mbed TLS's PSA interface, and the lock around it. */
#ifndef RMI_BASE_PSA_H
#define RMI_BASE_PSA_H

#include <psa/crypto.h>

/* Locks PSA, and starts it the first time. Whatever it returns, rmi_psa_unlock must follow. */
psa_status_t rmi_psa_lock(void);
void rmi_psa_unlock(void);

#endif
