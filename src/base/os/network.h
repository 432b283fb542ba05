/* What downloads need of the system's network settings, beyond what libcurl reads itself. */
#ifndef RMI_BASE_NETWORK_H
#define RMI_BASE_NETWORK_H

#include "base/text.h"

#define RMI_PROXY_SIZE 512

/* Writes the proxy for a host, in libcurl's form. False if there is none, or if the environment names one. Only
 * Windows' manual setting is read, and no script is run. */
bool rmi_system_proxy(const char *host, bool secure, bool loopback, char out[RMI_PROXY_SIZE]);

/* True where the system's TLS checks no certificate, as under Wine and Proton. It then appends the system's root
 * certificates as PEM, for libcurl to check against. */
bool rmi_roots_for_unchecked_tls(rmi_text *pem);

#endif
