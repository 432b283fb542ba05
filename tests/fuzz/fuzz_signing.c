/* PEM keys, and the two lines that end a signed index. No input but the one that was signed may pass for signed. */
#include "fuzz.h"

#include "sources/repository/signing/index_signature.h"
#include "sources/repository/signing/pem_keys.h"

#include <mbedtls/base64.h>

#include <stdlib.h>
#include <string.h>

/* The private key 1, whose public key is the curve's generator. */
#define ZEROS "\0\0\0\0\0\0\0\0"
#define NUMBER ZEROS ZEROS ZEROS "\0\0\0\0\0\0\0\x01"
#define POINT                                                                                                          \
    "\x04\x6B\x17\xD1\xF2\xE1\x2C\x42\x47\xF8\xBC\xE6\xE5\x63\xA4\x40\xF2\x77\x03\x7D\x81\x2D\xEB\x33\xA0\xF4\xA1\x39" \
    "\x45\xD8\x98\xC2\x96\x4F\xE3\x42\xE2\xFE\x1A\x7F\x9B\x8E\xE7\xEB\x4A\x7C\x0F\x9E\x16\x2B\xCE\x33\x57\x6B\x31\x5E" \
    "\xCE\xCB\xB6\x40\x68\x37\xBF\x51\xF5"
#define CURVE "\x06\x08\x2A\x86\x48\xCE\x3D\x03\x01\x07"
#define ALGORITHM "\x30\x13\x06\x07\x2A\x86\x48\xCE\x3D\x02\x01" CURVE
#define ADD_SEED(literal) fuzz_add_seed(literal, sizeof(literal) - 1)

static rmi_public_key public_key;
static char signed_index[512];

static void parse_keys(const char *pem)
{
    rmi_public_key public;
    rmi_private_key private;
    rm_result results[] = {rmi_public_key_parse(pem, &public), rmi_private_key_parse(pem, &private)};
    FUZZ_CHECK(results[0] != RM_OK || results[1] != RM_OK);
}

/* The input is also tried as DER, since changes to Base64 would seldom keep its structure. */
static void parse_as_der(const uint8_t *data, size_t size)
{
    const char *labels[] = {"PUBLIC KEY", "PRIVATE KEY", "EC PRIVATE KEY"};
    char base64[512], pem[1024];
    size_t length;
    if (size == 0 || mbedtls_base64_encode((unsigned char *)base64, sizeof base64, &length, data, size) != 0)
        return;
    for (size_t i = 0; i < 3; i++) {
        (void)snprintf(pem, sizeof pem, "-----BEGIN %s-----\n%s\n-----END %s-----\n", labels[i], base64, labels[i]);
        parse_keys(pem);
    }
}

static bool passes_for_signed(const char *text, size_t size, rmi_index_signature *signature)
{
    char sha256[RMI_SHA256_HEX];
    if (!rmi_index_signature_find(text, size, signature))
        return false;
    FUZZ_CHECK(signature->body_size < signature->signed_size && signature->signed_size < size);
    FUZZ_CHECK(rmi_sha256_of(text, signature->signed_size, sha256) == RM_OK);
    return rmi_index_signature_check(signature, sha256, &public_key) == RM_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    FUZZ_CHECK(text);
    parse_keys(text);
    free(text);
    parse_as_der(data, size);
    rmi_index_signature signature;
    if (passes_for_signed((const char *)data, size, &signature))
        FUZZ_CHECK(signature.serial == 7 && memcmp(data, signed_index, signature.signed_size) == 0);
    return 0;
}

void fuzz_make_seeds(void)
{
    rmi_private_key private_key;
    rmi_index_signature signature;
    memcpy(private_key.number, NUMBER, sizeof private_key.number);
    memcpy(public_key.point, POINT, sizeof public_key.point);
    rmi_text index = rmi_text_fixed(signed_index, sizeof signed_index);
    rmi_text_printf(&index, "resmgr-index 1\nend\t0\n");
    FUZZ_CHECK(rmi_index_sign(&index, 7, &private_key) == RM_OK);
    FUZZ_CHECK(passes_for_signed(signed_index, index.length, &signature));
    fuzz_add_seed_text(signed_index);
    ADD_SEED("\x30\x59" ALGORITHM "\x03\x42\x00" POINT);
    ADD_SEED("\x30\x31\x02\x01\x01\x04\x20" NUMBER "\xA0\x0A" CURVE);
    ADD_SEED("\x30\x41\x02\x01\x00" ALGORITHM "\x04\x27\x30\x25\x02\x01\x01\x04\x20" NUMBER);
    ADD_SEED(
        "-----BEGIN PUBLIC KEY-----\r\nMFkw\r\n-----END PUBLIC KEY-----\n-----BEGIN EC PRIVATE KEY-----\nMA==\n-----");
}
