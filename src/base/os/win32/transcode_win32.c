/* Converts text to UTF-8 with MultiByteToWideChar. */
#include "base/os/win32/win32.h"

#include "base/os/transcode_platform.h"
#include "base/os/transcode_units.h"

#include <string.h>

#define PIECE_SIZE 1024
#define LONGEST_CHARACTER 4 /* bytes, in GB18030 */

static bool convert_piece(unsigned code_page, const char *piece, size_t size, rmi_text *out)
{
    wchar_t wide[PIECE_SIZE];
    int count = MultiByteToWideChar(code_page, MB_ERR_INVALID_CHARS, piece, (int)size, wide, PIECE_SIZE);
    return count > 0 && rmi_transcode_units((rm_bytes){wide, (size_t)count * sizeof *wide}, 2, false, out) == RM_OK;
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
    return IsValidCodePage(page) ? from_code_page(page, input.data, input.size, out) : RM_ERR_UNSUPPORTED;
}
