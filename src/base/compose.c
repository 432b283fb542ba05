/* Unicode normalisation of names, through utf8proc. */
#include "base/compose.h"

#include <string.h>
#include <utf8proc.h>

#define MOST_CODE_POINTS (2 * RM_MAX_NAME) /* a name decomposes into at most three for every two bytes */

/* Whether the character at this byte is one that composing never changes. It is true for the everyday letters of
 * Latin, Cyrillic, Chinese, Japanese and Korean names, which so skip the slow conversion. */
static bool is_inert(const unsigned char *at)
{
    if (at[0] < 0xCC || at[0] == 0xD0 || at[0] == 0xD1) /* below U+0300, and U+0400 to U+047F */
        return true;
    if (at[0] == 0xE3) /* kana, except the two combining voicing marks */
        return at[1] == 0x81 || at[1] == 0x83 || (at[1] == 0x82 && at[2] != 0x99 && at[2] != 0x9A);
    return at[0] >= 0xE4 && at[0] <= 0xED && (at[0] != 0xEA || at[1] >= 0xB0); /* ideographs, and Hangul syllables */
}

static const char *convert_to_form(const char *name, utf8proc_option_t form, char buffer[RM_MAX_NAME + 1])
{
    utf8proc_int32_t points[MOST_CODE_POINTS + 1];
    utf8proc_option_t options = form | UTF8PROC_STABLE;
    utf8proc_ssize_t count =
        utf8proc_decompose((const utf8proc_uint8_t *)name, 0, points, MOST_CODE_POINTS, options | UTF8PROC_NULLTERM);
    if (count < 0 || count > MOST_CODE_POINTS)
        return name;
    utf8proc_ssize_t length = utf8proc_reencode(points, count, options); /* in place, with a NUL */
    const char *converted = (const char *)points;
    /* A few characters, such as the Kelvin sign, turn into ASCII. They stay as they are, so that an ASCII name never
     * has a second spelling to look for. */
    if (length < 0 || length > RM_MAX_NAME || strcmp(converted, name) == 0 || rmi_is_ascii(converted))
        return name;
    return memcpy(buffer, converted, (size_t)length + 1);
}

const char *rmi_composed(const char *name, char buffer[RM_MAX_NAME + 1])
{
    const unsigned char *at = (const unsigned char *)name;
    while (*at && is_inert(at))
        at++;
    return *at ? convert_to_form(name, UTF8PROC_COMPOSE, buffer) : name;
}

const char *rmi_decomposed(const char *name, char buffer[RM_MAX_NAME + 1])
{
    return rmi_is_ascii(name) ? name : convert_to_form(name, UTF8PROC_DECOMPOSE, buffer);
}
