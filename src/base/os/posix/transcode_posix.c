/* Converts text to UTF-8 with iconv. */
#include "base/os/posix/posix.h"

#include "base/os/transcode_platform.h"

#if defined(__ANDROID__)

/* Android has no iconv before API level 28, and from then on only one for the encodings of Unicode. */
rm_result rmi_platform_transcode(const rmi_encoding *encoding, rm_bytes input, rmi_text *out)
{
    (void)encoding, (void)input, (void)out;
    return RM_ERR_UNSUPPORTED;
}

#else

#include <errno.h>
#include <iconv.h>

/* Converts all of the input, or with NULL flushes the converter. False at bytes that the encoding doesn't allow. */
static bool run_iconv(iconv_t converter, char **input, size_t *left, rmi_text *out)
{
    for (;;) {
        char buffer[4096], *end = buffer;
        size_t room = sizeof buffer;
        size_t replaced = iconv(converter, input, left, &end, &room);
        bool buffer_full = replaced == (size_t)-1 && errno == E2BIG;
        rmi_text_append(out, buffer, sizeof buffer - room);
        if (!buffer_full)
            return replaced == 0; /* Apple's may put '?' for such bytes, and count them */
    }
}

rm_result rmi_platform_transcode(const rmi_encoding *encoding, rm_bytes input, rmi_text *out)
{
    iconv_t converter = iconv_open("UTF-8", encoding->iconv_name);
    if ((intptr_t)converter == -1)
        return errno == ENOMEM ? RM_ERR_NO_MEMORY : RM_ERR_UNSUPPORTED;
    char *at = (char *)input.data;
    bool valid = input.size == 0 || run_iconv(converter, &at, &input.size, out);
    /* Hebrew and Vietnamese hold a letter back, in case an accent follows. */
    valid = run_iconv(converter, NULL, NULL, out) && valid;
    iconv_close(converter);
    return valid ? RM_OK : RM_ERR_CORRUPT;
}

#endif
