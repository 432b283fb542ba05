/* The two lines that end a signed index: its serial number, and a signature of every byte before the last line.
 * docs/formats/repository-index.md has the format. */
#ifndef RMI_SOURCES_INDEX_SIGNATURE_H
#define RMI_SOURCES_INDEX_SIGNATURE_H

#include "base/sha256.h"
#include "base/text.h"
#include "sources/repository/signing/ecdsa.h"

typedef struct rmi_index_signature {
    size_t body_size;   /* of the text before the two lines */
    size_t signed_size; /* of the text before the last line */
    uint64_t serial;    /* a later index has a larger one */
    uint8_t bytes[RMI_SIGNATURE_BYTES];
    bool crlf; /* its line ends have been converted, so it cannot be right */
} rmi_index_signature;

/* False if the text does not end in the two lines. It only reads the end of the text. */
bool rmi_index_signature_find(const char *text, size_t size, rmi_index_signature *signature);
/* sha256 is the hash of the text's first signed_size bytes. RM_ERR_CORRUPT if the signature is not the key's. */
rm_result rmi_index_signature_check(const rmi_index_signature *signature, const char *sha256,
                                    const rmi_public_key *key);
/* Appends the two lines to a complete index. */
rm_result rmi_index_sign(rmi_text *index, uint64_t serial, const rmi_private_key *key);

#endif
