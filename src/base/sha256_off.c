/* Stands in for SHA-256 in a build without Mbed TLS. */
#include "base/sha256.h"

rm_result rmi_sha256_start(rmi_sha256 *hash)
{
    (void)hash;
    return rm_fail(RM_ERR_UNSUPPORTED, "this build has no SHA-256; configure it with -DRESMGR_SHA256=ON");
}

void rmi_sha256_add(rmi_sha256 *hash, const void *data, size_t size)
{
    (void)hash;
    (void)data;
    (void)size;
}

void rmi_sha256_finish(rmi_sha256 *hash, char hex[RMI_SHA256_HEX])
{
    (void)hash;
    hex[0] = '\0';
}
