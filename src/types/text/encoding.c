/* The encodings that text files come in. */
#include "types/text/encoding.h"

#include "base/bytes.h"
#include "base/utf8.h"

#define INVALID UINT32_MAX
#define REPLACEMENT 0xfffd
#define LAST_CODE_POINT 0x10ffff

static bool is_scalar(uint32_t code)
{
    return code <= LAST_CODE_POINT && (code < 0xd800 || code > 0xdfff);
}

/* The five bytes that it leaves undefined stand for themselves, as they do on Windows and in browsers. */
uint32_t rmi_from_windows_1252(uint8_t byte)
{
    static const uint16_t from_0x80[32] = {0x20ac, 0x0081, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021,
                                           0x02c6, 0x2030, 0x0160, 0x2039, 0x0152, 0x008d, 0x017d, 0x008f,
                                           0x0090, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022, 0x2013, 0x2014,
                                           0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0x009d, 0x017e, 0x0178};
    return byte >= 0x80 && byte < 0xa0 ? from_0x80[byte - 0x80] : byte;
}

/* Each of these takes one byte at least. */

static uint32_t next_utf8(rmi_cursor *cursor)
{
    size_t length = rmi_utf8_length(cursor->at, cursor->left);
    uint32_t code = rmi_next_byte(cursor);
    if (length <= 1)
        return length == 1 ? code : INVALID;
    code &= 0x7fu >> length;
    while (--length > 0)
        code = code << 6 | (rmi_next_byte(cursor) & 0x3f);
    return code;
}

static uint32_t next_utf16(rmi_cursor *cursor, uint32_t (*next_unit)(rmi_cursor *cursor))
{
    uint32_t first = next_unit(cursor);
    if (cursor->overrun)
        return INVALID;
    if (is_scalar(first))
        return first;
    rmi_cursor ahead = *cursor;
    uint32_t second = next_unit(&ahead);
    if (first >= 0xdc00 || ahead.overrun || (second & 0xfc00) != 0xdc00)
        return INVALID;
    *cursor = ahead;
    return 0x10000 + ((first & 0x3ff) << 10 | (second & 0x3ff));
}

static uint32_t next_code(rmi_cursor *cursor, rmi_encoding encoding)
{
    switch (encoding) {
    case RMI_WINDOWS_1252:
        return rmi_from_windows_1252((uint8_t)rmi_next_byte(cursor));
    case RMI_UTF16_LE:
        return next_utf16(cursor, rmi_next_le16);
    case RMI_UTF16_BE:
        return next_utf16(cursor, rmi_next_be16);
    case RMI_UTF32_LE:
    case RMI_UTF32_BE: {
        uint32_t code = encoding == RMI_UTF32_LE ? rmi_next_le32(cursor) : rmi_next_be32(cursor);
        return is_scalar(code) ? code : INVALID;
    }
    default:
        return next_utf8(cursor);
    }
}

rmi_encoded_text rmi_detect_encoding(rm_bytes file)
{
    /* UTF-32 comes first, since one of its marks starts with one of UTF-16's. */
    static const struct {
        const char *mark;
        size_t size, unit;
        rmi_encoding encoding;
    } marks[] = {{"\xff\xfe\0\0", 4, 4, RMI_UTF32_LE},
                 {"\0\0\xfe\xff", 4, 4, RMI_UTF32_BE},
                 {"\xff\xfe", 2, 1, RMI_UTF16_LE},
                 {"\xfe\xff", 2, 1, RMI_UTF16_BE},
                 {"\xef\xbb\xbf", 3, 1, RMI_VALID_UTF8}};
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++) {
        size_t size = marks[i].size;
        if (file.size < size || file.size % marks[i].unit != 0 || memcmp(file.data, marks[i].mark, size) != 0)
            continue;
        rm_bytes body = {(const char *)file.data + size, file.size - size};
        bool damaged = marks[i].encoding == RMI_VALID_UTF8 && !rmi_is_utf8(body.data, body.size);
        return (rmi_encoded_text){damaged ? RMI_DAMAGED_UTF8 : marks[i].encoding, body};
    }
    return (rmi_encoded_text){rmi_is_utf8(file.data, file.size) ? RMI_VALID_UTF8 : RMI_WINDOWS_1252, file};
}

rmi_transcoding rmi_convert_guessed(rmi_encoded_text text, char *out, size_t capacity)
{
    if (text.encoding == RMI_VALID_UTF8) {
        if (capacity > 0)
            memcpy(out, text.body.data, text.body.size < capacity ? text.body.size : capacity);
        return (rmi_transcoding){.length = text.body.size};
    }
    rmi_transcoding done = {.first_line = 1};
    for (rmi_cursor cursor = rmi_cursor_at(text.body, 0); cursor.left > 0;) {
        uint32_t code = next_code(&cursor, text.encoding);
        done.first_line += code == '\n' && done.replaced == 0;
        done.replaced += code == INVALID;
        char bytes[4];
        size_t size = rmi_encode_utf8(code == INVALID ? REPLACEMENT : code, bytes);
        for (size_t i = 0; i < size; i++, done.length++)
            if (done.length < capacity)
                out[done.length] = bytes[i];
    }
    return done;
}

bool rmi_resembles_utf16(rmi_encoded_text text)
{
    if ((text.encoding != RMI_VALID_UTF8 && text.encoding != RMI_WINDOWS_1252) || text.body.size % 2 != 0)
        return false;
    const uint8_t *bytes = text.body.data;
    size_t units = text.body.size / 2 < 256 ? text.body.size / 2 : 256, zeros[2] = {0, 0};
    for (size_t i = 0; i < units * 2; i++)
        zeros[i % 2] += bytes[i] == 0;
    return units > 1 && (zeros[0] == 0 || zeros[1] == 0) && zeros[0] + zeros[1] > units / 2;
}
