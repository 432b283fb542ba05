/* Telling a text file's encoding, and turning it into UTF-8. */
#ifndef RMI_LOADERS_ENCODING_H
#define RMI_LOADERS_ENCODING_H

#include <resmgr/basics.h>

typedef enum rmi_encoding {
    RMI_VALID_UTF8,
    RMI_DAMAGED_UTF8, /* its byte order mark says UTF-8, but not all of it is */
    RMI_WINDOWS_1252,
    RMI_UTF16_LE,
    RMI_UTF16_BE,
    RMI_UTF32_LE,
    RMI_UTF32_BE
} rmi_encoding;

typedef struct rmi_encoded_text {
    rmi_encoding encoding;
    rm_bytes body; /* after the byte order mark */
} rmi_encoded_text;

typedef struct rmi_transcoding {
    uint64_t length;   /* of the UTF-8 */
    size_t replaced;   /* how many bad sequences became U+FFFD */
    size_t first_line; /* where the first of them is, from 1 */
} rmi_transcoding;

rmi_encoded_text rmi_detect_encoding(rm_bytes file);
/* Writes valid UTF-8, with no NUL after it, as far as capacity goes. With a capacity of 0 it only measures. */
rmi_transcoding rmi_convert_guessed(rmi_encoded_text text, char *out, size_t capacity);
/* Whether a file that was taken for 8-bit text has the zeros of UTF-16 that has lost its mark. */
bool rmi_resembles_utf16(rmi_encoded_text text);
/* The code point of a byte. */
uint32_t rmi_from_windows_1252(uint8_t byte);

#endif
