/* On POSIX systems libcurl finds the proxy and the certificates itself. */
#include "base/os/network.h"

bool rmi_system_proxy(const char *host, bool secure, bool loopback, char out[RMI_PROXY_SIZE])
{
    (void)host, (void)secure, (void)loopback;
    out[0] = '\0';
    return false;
}

bool rmi_roots_for_unchecked_tls(rmi_text *pem)
{
    (void)pem;
    return false;
}
