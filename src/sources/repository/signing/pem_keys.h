/* Reading P-256 keys from the text of PEM files, as openssl writes them. Both calls fail with RM_ERR_ARGUMENT, and a
 * message that says what the text is instead and never quotes it. */
#ifndef RMI_SOURCES_PEM_KEYS_H
#define RMI_SOURCES_PEM_KEYS_H

#include "sources/repository/signing/ecdsa.h"

/* From a "PUBLIC KEY" block. */
rm_result rmi_public_key_parse(const char *pem, rmi_public_key *key);
/* From a "PRIVATE KEY" (PKCS #8) or an "EC PRIVATE KEY" (SEC 1) block. The caller wipes the key after use. */
rm_result rmi_private_key_parse(const char *pem, rmi_private_key *key);

#endif
