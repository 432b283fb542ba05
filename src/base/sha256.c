/* SHA-256 over Mbed TLS 2, 3 or 4. Once started, its software hash cannot fail, so its results are not passed on. */
#include "base/sha256.h"

#include "base/psa.h"

#ifdef TF_PSA_CRYPTO_VERSION_MAJOR /* Mbed TLS 4, which hashes only through PSA */

typedef psa_hash_operation_t sha256_context;

static rm_result start_context(sha256_context *context)
{
    *context = psa_hash_operation_init();
    psa_status_t status = rmi_psa_lock();
    rmi_psa_unlock(); /* a hash uses no key, so it needs PSA only to have started */
    if (status == PSA_SUCCESS)
        status = psa_hash_setup(context, PSA_ALG_SHA_256);
    return status == PSA_SUCCESS
               ? RM_OK
               : rm_fail(RM_ERR_UNSUPPORTED, "Mbed TLS cannot do SHA-256 (PSA error %d)", (int)status);
}

#define update_context psa_hash_update
#define finish_context(context, digest) psa_hash_finish(context, digest, sizeof(digest), &(size_t){0})

#else

#include <mbedtls/sha256.h>
#include <mbedtls/version.h>

#if MBEDTLS_VERSION_MAJOR < 3
#define mbedtls_sha256_starts mbedtls_sha256_starts_ret
#define mbedtls_sha256_update mbedtls_sha256_update_ret
#define mbedtls_sha256_finish mbedtls_sha256_finish_ret
#endif

typedef mbedtls_sha256_context sha256_context;

static rm_result start_context(sha256_context *context)
{
    mbedtls_sha256_init(context);
    (void)mbedtls_sha256_starts(context, 0);
    return RM_OK;
}

#define update_context mbedtls_sha256_update
#define finish_context mbedtls_sha256_finish

#endif

_Static_assert(sizeof(sha256_context) <= sizeof(rmi_sha256), "rmi_sha256 must hold Mbed TLS's context");

rm_result rmi_sha256_start(rmi_sha256 *hash)
{
    return start_context((sha256_context *)hash);
}

void rmi_sha256_add(rmi_sha256 *hash, const void *data, size_t size)
{
    (void)update_context((sha256_context *)hash, data, size);
}

void rmi_sha256_finish(rmi_sha256 *hash, char hex[RMI_SHA256_HEX])
{
    static const char digits[] = "0123456789abcdef";
    unsigned char digest[32] = {0};
    (void)finish_context((sha256_context *)hash, digest);
    for (size_t i = 0; i < sizeof digest; i++) {
        hex[2 * i] = digits[digest[i] >> 4];
        hex[2 * i + 1] = digits[digest[i] & 15];
    }
    hex[RMI_SHA256_HEX - 1] = '\0';
}
