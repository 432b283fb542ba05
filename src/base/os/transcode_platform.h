/* What each platform provides for rmi_transcode. */
#ifndef RMI_BASE_TRANSCODE_PLATFORM_H
#define RMI_BASE_TRANSCODE_PLATFORM_H

#include "base/text.h"

/* One encoding, as each platform names it. */
typedef struct rmi_encoding {
    unsigned code_page;
    char iconv_name[16];
} rmi_encoding;

/* Both return what rmi_transcode does, but set no message. The first is for a platform to call: it reads Latin-1,
 * UTF-16 or UTF-32, whose units have 1, 2 or 4 bytes. */
rm_result rmi_transcode_units(rm_bytes input, size_t unit, bool big_endian, rmi_text *out);
rm_result rmi_platform_transcode(const rmi_encoding *encoding, rm_bytes input, rmi_text *out);

#endif
