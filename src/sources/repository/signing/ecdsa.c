/* Signing and verifying through Mbed TLS's PSA interface. */
#include "sources/repository/signing/ecdsa.h"

#include "base/psa.h"

#include <mbedtls/platform_util.h>

#define SIGNING PSA_ALG_DETERMINISTIC_ECDSA(PSA_ALG_SHA_256)
#define VERIFYING PSA_ALG_ECDSA(PSA_ALG_SHA_256)

/* Locks PSA and imports the key. Whatever it returns, end_with_key must follow. */
static psa_status_t begin_with_key(const uint8_t *bytes, size_t size, bool is_private, mbedtls_svc_key_id_t *key)
{
    psa_key_attributes_t attributes = psa_key_attributes_init();
    psa_set_key_type(&attributes, is_private ? PSA_KEY_TYPE_ECC_KEY_PAIR(PSA_ECC_FAMILY_SECP_R1)
                                             : PSA_KEY_TYPE_ECC_PUBLIC_KEY(PSA_ECC_FAMILY_SECP_R1));
    psa_set_key_usage_flags(&attributes, is_private ? PSA_KEY_USAGE_SIGN_HASH : PSA_KEY_USAGE_VERIFY_HASH);
    psa_set_key_algorithm(&attributes, is_private ? SIGNING : VERIFYING);
    *key = MBEDTLS_SVC_KEY_ID_INIT;
    psa_status_t status = rmi_psa_lock();
    return status == PSA_SUCCESS ? psa_import_key(&attributes, bytes, size, key) : status;
}

static rm_result end_with_key(mbedtls_svc_key_id_t key, psa_status_t status)
{
    (void)psa_destroy_key(key);
    rmi_psa_unlock();
    switch (status) {
    case PSA_SUCCESS:
        return RM_OK;
    case PSA_ERROR_INVALID_SIGNATURE:
        return rm_fail(RM_ERR_CORRUPT, "its signature does not match public_key");
    case PSA_ERROR_INVALID_ARGUMENT:
        return rm_fail(RM_ERR_ARGUMENT, "the key is damaged: it is not valid for the curve P-256");
    case PSA_ERROR_INSUFFICIENT_MEMORY:
        return rm_fail(RM_ERR_NO_MEMORY, "no memory for Mbed TLS");
    default:
        return rm_fail(RM_ERR_UNSUPPORTED, "Mbed TLS cannot do ECDSA with P-256 (PSA error %d)", (int)status);
    }
}

static rm_result check_key(const uint8_t *bytes, size_t size, bool is_private)
{
    mbedtls_svc_key_id_t key;
    psa_status_t status = begin_with_key(bytes, size, is_private, &key);
    return end_with_key(key, status);
}

rm_result rmi_public_key_check(const rmi_public_key *key)
{
    return check_key(key->point, sizeof key->point, false);
}

rm_result rmi_private_key_check(const rmi_private_key *key)
{
    return check_key(key->number, sizeof key->number, true);
}

void rmi_wipe(void *secret, size_t size)
{
    mbedtls_platform_zeroize(secret, size);
}

rm_result rmi_ecdsa_sign(const rmi_private_key *key, const uint8_t digest[RMI_DIGEST_BYTES],
                         uint8_t signature[RMI_SIGNATURE_BYTES])
{
    mbedtls_svc_key_id_t id;
    size_t size;
    psa_status_t status = begin_with_key(key->number, sizeof key->number, true, &id);
    if (status == PSA_SUCCESS)
        status = psa_sign_hash(id, SIGNING, digest, RMI_DIGEST_BYTES, signature, RMI_SIGNATURE_BYTES, &size);
    return end_with_key(id, status);
}

rm_result rmi_ecdsa_verify(const rmi_public_key *key, const uint8_t digest[RMI_DIGEST_BYTES],
                           const uint8_t signature[RMI_SIGNATURE_BYTES])
{
    mbedtls_svc_key_id_t id;
    psa_status_t status = begin_with_key(key->point, sizeof key->point, false, &id);
    if (status == PSA_SUCCESS)
        status = psa_verify_hash(id, VERIFYING, digest, RMI_DIGEST_BYTES, signature, RMI_SIGNATURE_BYTES);
    return end_with_key(id, status);
}
