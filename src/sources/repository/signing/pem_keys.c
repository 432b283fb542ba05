/* Finding a key's block in PEM text, and the key in that block's DER. */
#include "sources/repository/signing/pem_keys.h"

#include <mbedtls/asn1.h>
#include <mbedtls/base64.h>

#include <string.h>

#define LARGEST_DER 256 /* a P-256 key has at most 150 bytes; a larger one is of another kind */
#define SEQUENCE (MBEDTLS_ASN1_CONSTRUCTED | MBEDTLS_ASN1_SEQUENCE)
#define SEC1_CURVE (MBEDTLS_ASN1_CONTEXT_SPECIFIC | MBEDTLS_ASN1_CONSTRUCTED)

/* Object identifiers in DER: prime256v1, and id-ecPublicKey followed by that. */
#define CURVE_P256 "\x06\x08\x2A\x86\x48\xCE\x3D\x03\x01\x07"
#define ALGORITHM_P256 "\x06\x07\x2A\x86\x48\xCE\x3D\x02\x01" CURVE_P256

#define MAKE_PRIVATE "openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out private.pem"
#define MAKE_PUBLIC "openssl pkey -in private.pem -pubout -out public.pem"

/* A range of DER that is being read. */
typedef struct der {
    unsigned char *next, *end;
} der;

/* Decodes the block that starts at `begin`. If it is too large or is not Base64, the result is empty. */
static der decode_block(const char *begin, unsigned char bytes[LARGEST_DER])
{
    unsigned char base64[LARGEST_DER / 3 * 4];
    size_t length = 0, size = 0;
    const char *c = strstr(begin, "KEY-----") + strlen("KEY-----");
    for (; *c && *c != '-' && length < sizeof base64; c++)
        if (!strchr(" \t\r\n", *c)) /* a key that is pasted into source code may be indented */
            base64[length++] = (unsigned char)*c;
    if (*c != '-' || mbedtls_base64_decode(bytes, LARGEST_DER, &size, base64, length) != 0)
        size = 0;
    rmi_wipe(base64, sizeof base64);
    return (der){bytes, bytes + size};
}

/* Takes the next element, and returns its contents. Those are empty if it has another tag, or is damaged. */
static der take(der *from, int tag)
{
    size_t size;
    if (mbedtls_asn1_get_tag(&from->next, from->end, &size, tag) != 0)
        size = 0;
    from->next += size;
    return (der){from->next - size, from->next};
}

static size_t size_of(der contents)
{
    return (size_t)(contents.end - contents.next);
}

#define EQUALS(contents, literal)                                                                                      \
    (size_of(contents) == sizeof(literal) - 1 && memcmp((contents).next, literal, sizeof(literal) - 1) == 0)

static rm_result fail_other_kind(void)
{
    return rm_fail(RM_ERR_ARGUMENT,
                   "the key is damaged, or is not for ECDSA with the curve P-256; make one with: " MAKE_PRIVATE);
}

static rm_result fail_not_pem(const char *pem)
{
    return strstr(pem, "-----BEGIN ") ? fail_other_kind()
                                      : rm_fail(RM_ERR_ARGUMENT, "the key must be the text of a PEM file, from "
                                                                 "\"-----BEGIN\" on, and not a path or binary DER");
}

rm_result rmi_public_key_parse(const char *pem, rmi_public_key *key)
{
    if (strstr(pem, "PRIVATE KEY-----"))
        return rm_fail(RM_ERR_ARGUMENT,
                       "this is a private key, which must never be shipped; get its public key with: " MAKE_PUBLIC);
    const char *begin = strstr(pem, "-----BEGIN PUBLIC KEY-----");
    if (!begin)
        return fail_not_pem(pem);
    unsigned char bytes[LARGEST_DER];
    der file = decode_block(begin, bytes);
    der info = take(&file, SEQUENCE);
    der algorithm = take(&info, SEQUENCE);
    der bits = take(&info, MBEDTLS_ASN1_BIT_STRING); /* its first byte counts the unused bits */
    if (!EQUALS(algorithm, ALGORITHM_P256))
        return fail_other_kind();
    if (size_of(bits) != 1 + sizeof key->point)
        return rm_fail(RM_ERR_ARGUMENT, "the key's point is compressed or damaged; write it again with: " MAKE_PUBLIC
                                        " -ec_conv_form uncompressed");
    memcpy(key->point, bits.next + 1, sizeof key->point);
    return rmi_public_key_check(key);
}

/* PKCS #8 names the curve and wraps a SEC 1 key. A SEC 1 key by itself names the curve after its number. */
static bool read_private_key(der file, bool pkcs8, rmi_private_key *key)
{
    bool is_p256 = false;
    if (pkcs8) {
        der info = take(&file, SEQUENCE);
        (void)take(&info, MBEDTLS_ASN1_INTEGER);
        der algorithm = take(&info, SEQUENCE);
        is_p256 = EQUALS(algorithm, ALGORITHM_P256);
        file = take(&info, MBEDTLS_ASN1_OCTET_STRING);
    }
    der sec1 = take(&file, SEQUENCE);
    (void)take(&sec1, MBEDTLS_ASN1_INTEGER);
    der number = take(&sec1, MBEDTLS_ASN1_OCTET_STRING);
    der curve = take(&sec1, SEC1_CURVE);
    if (!(is_p256 || EQUALS(curve, CURVE_P256)) || size_of(number) != sizeof key->number)
        return false;
    memcpy(key->number, number.next, sizeof key->number);
    return true;
}

rm_result rmi_private_key_parse(const char *pem, rmi_private_key *key)
{
    if (strstr(pem, "-----BEGIN ENCRYPTED") || strstr(pem, "Proc-Type: 4,ENCRYPTED"))
        return rm_fail(RM_ERR_ARGUMENT,
                       "the key has a passphrase; decrypt it with: openssl pkey -in KEY -out PLAIN_KEY");
    const char *pkcs8 = strstr(pem, "-----BEGIN PRIVATE KEY-----");
    const char *begin = pkcs8 ? pkcs8 : strstr(pem, "-----BEGIN EC PRIVATE KEY-----");
    if (!begin)
        return strstr(pem, "PUBLIC KEY-----")
                   ? rm_fail(RM_ERR_ARGUMENT, "this is a public key; signing needs the private one")
                   : fail_not_pem(pem);
    unsigned char bytes[LARGEST_DER];
    bool found = read_private_key(decode_block(begin, bytes), pkcs8 != NULL, key);
    rmi_wipe(bytes, sizeof bytes);
    return found ? rmi_private_key_check(key) : fail_other_kind();
}
