/* SHA-256 over Mbed TLS 2 or 3. Its software hash cannot fail, so its results are not passed on. */
#include "base/sha256.h"

#include <mbedtls/sha256.h>
#include <mbedtls/version.h>

#if MBEDTLS_VERSION_MAJOR < 3
#define mbedtls_sha256_starts mbedtls_sha256_starts_ret
#define mbedtls_sha256_update mbedtls_sha256_update_ret
#define mbedtls_sha256_finish mbedtls_sha256_finish_ret
#endif

_Static_assert(sizeof(mbedtls_sha256_context) <= sizeof(rmi_sha256), "rmi_sha256 must hold Mbed TLS's context");

static mbedtls_sha256_context *context_of(rmi_sha256 *hash)
{
    return (mbedtls_sha256_context *)hash;
}

rm_result rmi_sha256_start(rmi_sha256 *hash)
{
    mbedtls_sha256_init(context_of(hash));
    (void)mbedtls_sha256_starts(context_of(hash), 0);
    return RM_OK;
}

void rmi_sha256_add(rmi_sha256 *hash, const void *data, size_t size)
{
    (void)mbedtls_sha256_update(context_of(hash), data, size);
}

void rmi_sha256_finish(rmi_sha256 *hash, char hex[RMI_SHA256_HEX])
{
    static const char digits[] = "0123456789abcdef";
    unsigned char digest[32];
    (void)mbedtls_sha256_finish(context_of(hash), digest);
    for (size_t i = 0; i < sizeof digest; i++) {
        hex[2 * i] = digits[digest[i] >> 4];
        hex[2 * i + 1] = digits[digest[i] & 15];
    }
    hex[RMI_SHA256_HEX - 1] = '\0';
}
