/* Turns a text or XML file into UTF-8, from the encoding that it declares. Nothing is guessed. */
#ifndef RMI_TEXT_DECODE_H
#define RMI_TEXT_DECODE_H

#include <resmgr/basics.h>

/* If a file starts with a byte order mark, drops that and returns the encoding which it declares. Else NULL. */
const char *rmi_take_byte_order_mark(rm_bytes *file);

/* Fails with RM_ERR_CORRUPT unless text is UTF-8. The message gives the first bad line, and ends with the cure. */
rm_result rmi_require_utf8(rm_bytes text, const char *cure);

/* Decoding takes two steps, so that the caller can allocate exactly what is needed in between. */

/* Stores the length that the UTF-8 will have. Fails with RM_ERR_UNSUPPORTED for an unknown encoding. */
rm_result rmi_measure_decoded(rm_bytes text, const char *encoding, size_t *length);
/* Writes length bytes and a NUL. Fails with RM_ERR_CORRUPT and the first bad line if text isn't in that encoding. */
rm_result rmi_decode(rm_bytes text, const char *encoding, char *out, size_t length);

#endif
