/* ECDSA with the curve P-256 and SHA-256, from Mbed TLS. Any thread may call these. */
#ifndef RMI_SOURCES_ECDSA_H
#define RMI_SOURCES_ECDSA_H

#include <resmgr/basics.h>

#define RMI_DIGEST_BYTES 32
#define RMI_SIGNATURE_BYTES 64 /* r and s, big-endian */

typedef struct rmi_public_key {
    uint8_t point[65]; /* 4, x and y */
} rmi_public_key;

typedef struct rmi_private_key {
    uint8_t number[32];
} rmi_private_key;

/* RM_ERR_ARGUMENT unless the key is valid for the curve. */
rm_result rmi_public_key_check(const rmi_public_key *key);
rm_result rmi_private_key_check(const rmi_private_key *key);
/* Overwrites a secret in a way that the compiler cannot leave out. */
void rmi_wipe(void *secret, size_t size);

/* Deterministic (RFC 6979): the same key and digest give the same signature. */
rm_result rmi_ecdsa_sign(const rmi_private_key *key, const uint8_t digest[RMI_DIGEST_BYTES],
                         uint8_t signature[RMI_SIGNATURE_BYTES]);
/* RM_ERR_CORRUPT if the signature is wrong. */
rm_result rmi_ecdsa_verify(const rmi_public_key *key, const uint8_t digest[RMI_DIGEST_BYTES],
                           const uint8_t signature[RMI_SIGNATURE_BYTES]);

#endif
