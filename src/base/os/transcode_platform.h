/* What each platform provides for rmi_transcode. */
#ifndef RMI_BASE_TRANSCODE_PLATFORM_H
#define RMI_BASE_TRANSCODE_PLATFORM_H

#include "base/text.h"

/* One encoding, as each platform names it. */
typedef struct rmi_encoding {
    unsigned code_page;
    char iconv_name[16];
} rmi_encoding;

/* Returns what rmi_transcode does, but sets no message. */
rm_result rmi_platform_transcode(const rmi_encoding *encoding, rm_bytes input, rmi_text *out);

#endif
