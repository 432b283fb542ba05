/* PhysicsFS's conversions and caseless comparisons of text. They have nothing to do with files, so utf8proc does them.
 */
#include "shim.h"

#include <string.h>
#include <utf8proc.h>

#define INVALID '?'

typedef enum encoding { LATIN1, UTF8, UCS2, UTF16, UCS4 } encoding;

typedef struct reader {
    const char *at;
    encoding encoding;
    PHYSFS_uint32 folded[3]; /* what is left of the last character, for comparisons */
    int folded_count, folded_used;
} reader;

static PHYSFS_uint32 next_utf8(reader *text)
{
    utf8proc_int32_t code;
    utf8proc_ssize_t size = (utf8proc_ssize_t)strnlen(text->at, 4);
    utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)text->at, size, &code);
    text->at += length > 0 ? length : 1;
    return length > 0 ? (PHYSFS_uint32)code : size > 0 ? INVALID : 0;
}

static PHYSFS_uint32 next_utf16(reader *text)
{
    const PHYSFS_uint16 *unit = (const void *)text->at;
    bool is_pair = text->encoding == UTF16 && unit[0] >> 10 == 0x36 && unit[1] >> 10 == 0x37;
    text->at += is_pair ? 4 : 2;
    return is_pair ? 0x10000 + ((unit[0] & 0x3FFU) << 10 | (unit[1] & 0x3FFU)) : unit[0];
}

/* 0 at the end. */
static PHYSFS_uint32 next_character(reader *text)
{
    PHYSFS_uint32 code;
    if (text->encoding == LATIN1) {
        code = (unsigned char)*text->at++;
    } else if (text->encoding == UCS4) {
        memcpy(&code, text->at, sizeof code);
        text->at += sizeof code;
    } else {
        code = text->encoding == UTF8 ? next_utf8(text) : next_utf16(text);
    }
    return code <= 0x10FFFF && utf8proc_codepoint_valid((utf8proc_int32_t)code) ? code : INVALID;
}

/* Returns how many bytes it wrote. */
static size_t encode(PHYSFS_uint32 code, encoding to, uint8_t out[4])
{
    if (to == UTF8)
        return (size_t)utf8proc_encode_char((utf8proc_int32_t)code, out);
    if (to == UCS4) {
        memcpy(out, &code, sizeof code);
        return sizeof code;
    }
    PHYSFS_uint16 units[2] = {code > 0xFFFF ? INVALID : (PHYSFS_uint16)code};
    bool is_pair = to == UTF16 && code > 0xFFFF;
    if (is_pair) {
        units[0] = (PHYSFS_uint16)(0xD800 + ((code - 0x10000) >> 10));
        units[1] = (PHYSFS_uint16)(0xDC00 + (code & 0x3FF));
    }
    memcpy(out, units, sizeof units);
    return is_pair ? 4 : 2;
}

/* Writes the whole characters that fit in `room` bytes, and a terminator. */
static void convert(const void *source, encoding from, void *target, encoding to, PHYSFS_uint64 room)
{
    reader text = {source, from};
    uint8_t bytes[4], *out = target;
    size_t terminator = encode(0, to, bytes);
    if (room < terminator)
        return;
    room -= terminator;
    for (PHYSFS_uint32 code; (code = next_character(&text)) != 0;) {
        size_t size = encode(code, to, bytes);
        if (size > room)
            break;
        memcpy(out, bytes, size);
        out += size;
        room -= size;
    }
    memset(out, 0, terminator);
}

#define CONVERSION(name, from_type, from, to_type, to)                                                                 \
    void PHYSFS_##name(const from_type *source, to_type *target, PHYSFS_uint64 room)                                   \
    {                                                                                                                  \
        convert(source, from, target, to, room);                                                                       \
    }

CONVERSION(utf8FromLatin1, char, LATIN1, char, UTF8)
CONVERSION(utf8FromUcs2, PHYSFS_uint16, UCS2, char, UTF8)
CONVERSION(utf8FromUtf16, PHYSFS_uint16, UTF16, char, UTF8)
CONVERSION(utf8FromUcs4, PHYSFS_uint32, UCS4, char, UTF8)
CONVERSION(utf8ToUcs2, char, UTF8, PHYSFS_uint16, UCS2)
CONVERSION(utf8ToUtf16, char, UTF8, PHYSFS_uint16, UTF16)
CONVERSION(utf8ToUcs4, char, UTF8, PHYSFS_uint32, UCS4)

/* ---- Letter case ---- */

int PHYSFS_caseFold(const PHYSFS_uint32 from, PHYSFS_uint32 *to)
{
    utf8proc_ssize_t count = 0;
    if (from <= 0x10FFFF)
        count = utf8proc_decompose_char((utf8proc_int32_t)from, (utf8proc_int32_t *)to, 3, UTF8PROC_CASEFOLD, NULL);
    if (count >= 1 && count <= 3)
        return (int)count;
    to[0] = from;
    return 1;
}

static PHYSFS_uint32 next_folded(reader *text)
{
    if (text->folded_used == text->folded_count) {
        text->folded_count = PHYSFS_caseFold(next_character(text), text->folded);
        text->folded_used = 0;
    }
    return text->folded[text->folded_used++];
}

static int compare(const void *first, const void *second, encoding both)
{
    reader a = {first, both}, b = {second, both};
    for (;;) {
        PHYSFS_uint32 left = next_folded(&a), right = next_folded(&b);
        if (left != right || left == 0)
            return (left > right) - (left < right);
    }
}

int PHYSFS_utf8stricmp(const char *a, const char *b)
{
    return compare(a, b, UTF8);
}

int PHYSFS_utf16stricmp(const PHYSFS_uint16 *a, const PHYSFS_uint16 *b)
{
    return compare(a, b, UTF16);
}

int PHYSFS_ucs4stricmp(const PHYSFS_uint32 *a, const PHYSFS_uint32 *b)
{
    return compare(a, b, UCS4);
}
