/* Converts text in a named encoding to UTF-8, through the platform's converter. */
#ifndef RMI_BASE_TRANSCODE_H
#define RMI_BASE_TRANSCODE_H

#include "base/text.h"

/* Appends input to out as valid UTF-8, of at most three bytes for each byte of input. It neither looks for a byte order
 * mark nor drops one. encoding is a name such as "CP932", "windows-1251" or "UTF-16LE", in any letter case and with any
 * punctuation; it may come from an untrusted file. An empty input only checks the name.
 * Fails: RM_ERR_UNSUPPORTED for an unknown name; RM_ERR_CORRUPT for bytes that the encoding doesn't allow, and out then
 * has at least the lines before them; RM_ERR_NO_MEMORY. A fixed out that is too small only gets out->cut set. */
rm_result rmi_transcode(const char *encoding, rm_bytes input, rmi_text *out);

#endif
