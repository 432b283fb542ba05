/* Converts text to UTF-8 with MultiByteToWideChar. That has no UTF-16 or UTF-32 as input, so those are read here. */
#include "base/os/win32/win32.h"

#include "base/os/transcode_platform.h"
#include "base/utf8.h"

#define PIECE_SIZE 1024
#define LONGEST_CHARACTER 4 /* bytes, in GB18030 */

static uint32_t read_unit(const uint8_t *bytes, size_t size, bool big_endian)
{
    uint32_t unit = 0;
    for (size_t i = 0; i < size; i++)
        unit = unit << 8 | bytes[big_endian ? i : size - 1 - i];
    return unit;
}

static rm_result from_unicode(rm_bytes input, size_t unit, bool big_endian, rmi_text *out)
{
    const uint8_t *bytes = input.data;
    for (size_t at = 0; input.size - at >= unit; at += unit) {
        uint32_t code = read_unit(bytes + at, unit, big_endian);
        if (unit == 2 && (code & 0xfc00) == 0xd800 && input.size - at >= 4) {
            uint32_t low = read_unit(bytes + at + 2, 2, big_endian);
            if ((low & 0xfc00) == 0xdc00) {
                code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
                at += 2;
            }
        }
        if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
            return RM_ERR_CORRUPT;
        char encoded[4];
        rmi_text_append(out, encoded, rmi_encode_utf8(code, encoded));
    }
    return input.size % unit == 0 ? RM_OK : RM_ERR_CORRUPT;
}

static bool convert_piece(unsigned code_page, const char *piece, size_t size, rmi_text *out)
{
    wchar_t wide[PIECE_SIZE];
    int count = MultiByteToWideChar(code_page, MB_ERR_INVALID_CHARS, piece, (int)size, wide, PIECE_SIZE);
    return count > 0 && from_unicode((rm_bytes){wide, (size_t)count * sizeof *wide}, 2, false, out) == RM_OK;
}

/* A line at a time, since Windows doesn't say where the bad bytes are. */
static rm_result from_code_page(unsigned code_page, const char *input, size_t left, rmi_text *out)
{
    while (left > 0) {
        size_t size = left < PIECE_SIZE ? left : PIECE_SIZE;
        const char *line_end = memchr(input, '\n', size);
        if (line_end)
            size = (size_t)(line_end - input) + 1;
        /* A piece of a long line may end inside a character, and is then tried a byte shorter. */
        size_t shortest = !line_end && size < left ? size - (LONGEST_CHARACTER - 1) : size;
        while (!convert_piece(code_page, input, size, out)) {
            if (size-- == shortest)
                return RM_ERR_CORRUPT;
        }
        input += size;
        left -= size;
    }
    return RM_OK;
}

rm_result rmi_platform_transcode(const rmi_encoding *encoding, rm_bytes input, rmi_text *out)
{
    unsigned page = encoding->code_page;
    if (page == RMI_UTF16_LE || page == RMI_UTF16_BE)
        return from_unicode(input, 2, page == RMI_UTF16_BE, out);
    if (page == RMI_UTF32_LE || page == RMI_UTF32_BE)
        return from_unicode(input, 4, page == RMI_UTF32_BE, out);
    return IsValidCodePage(page) ? from_code_page(page, input.data, input.size, out) : RM_ERR_UNSUPPORTED;
}
