/* Reading, checking and writing the signature of an index. */
#include "sources/repository/signing/index_signature.h"

#include "common/lines.h"

#include <stdlib.h>
#include <string.h>

#define SERIAL "serial\t"
#define SIGNATURE "signature\t"
#define LONGEST_LINE 160

static void decode_hex(const char *hex, uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)strtoul((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
}

/* If the last line of the first *size bytes starts with the word, copies the rest of it and takes it off *size. */
static bool take_last_line(const char *text, size_t *size, const char *word, char value[LONGEST_LINE])
{
    size_t end = *size;
    if (end > 0 && text[end - 1] == '\n')
        end--;
    if (end > 0 && text[end - 1] == '\r')
        end--;
    size_t start = end, word_length = strlen(word);
    while (start > 0 && text[start - 1] != '\n' && end - start < LONGEST_LINE)
        start--;
    if (end - start < word_length || end - start == LONGEST_LINE || memcmp(text + start, word, word_length) != 0)
        return false;
    memcpy(value, text + start + word_length, end - start - word_length);
    value[end - start - word_length] = '\0';
    *size = start;
    return true;
}

bool rmi_index_signature_find(const char *text, size_t size, rmi_index_signature *signature)
{
    char hex[LONGEST_LINE], serial[LONGEST_LINE];
    const size_t digits = 2 * sizeof signature->bytes;
    if (!take_last_line(text, &size, SIGNATURE, hex) || rmi_hex_length(hex) != digits || hex[digits] != '\0')
        return false;
    signature->signed_size = size;
    signature->crlf = size >= 2 && text[size - 2] == '\r';
    if (!take_last_line(text, &size, SERIAL, serial) || !rmi_field_number(serial, &signature->serial))
        return false;
    signature->body_size = size;
    decode_hex(hex, signature->bytes, sizeof signature->bytes);
    return true;
}

rm_result rmi_index_signature_check(const rmi_index_signature *signature, const char *sha256, const rmi_public_key *key)
{
    uint8_t digest[RMI_DIGEST_BYTES];
    decode_hex(sha256, digest, sizeof digest);
    rm_result result = rmi_ecdsa_verify(key, digest, signature->bytes);
    if (result != RM_ERR_CORRUPT)
        return result;
    return rm_fail(result, "%s: %s", rm_last_message(),
                   signature->crlf ? "its line ends were changed to CRLF on the site"
                                   : "it was signed with another key, or has been changed since");
}

rm_result rmi_index_sign(rmi_text *index, uint64_t serial, const rmi_private_key *key)
{
    char sha256[RMI_SHA256_HEX];
    uint8_t digest[RMI_DIGEST_BYTES], signature[RMI_SIGNATURE_BYTES];
    rmi_text_printf(index, SERIAL "%llu\n", (unsigned long long)serial);
    if (rmi_text_result(index) != RM_OK || rmi_sha256_of(index->chars, index->length, sha256) != RM_OK)
        return rm_last_result();
    decode_hex(sha256, digest, sizeof digest);
    rm_result result = rmi_ecdsa_sign(key, digest, signature);
    if (result != RM_OK)
        return result;
    rmi_text_printf(index, SIGNATURE);
    for (size_t i = 0; i < sizeof signature; i++)
        rmi_text_printf(index, "%02x", signature[i]);
    rmi_text_printf(index, "\n");
    return rmi_text_result(index);
}
