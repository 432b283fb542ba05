/* Turns text in a declared encoding into UTF-8, or finds the line where that fails. */
#include "types/text/decode.h"

#include "base/os/transcode.h"
#include "base/utf8.h"

const char *rmi_take_byte_order_mark(rm_bytes *file)
{
    /* UTF-32 comes first, since one of its marks starts with one of UTF-16's. */
    static const struct {
        const char *mark;
        size_t size;
        const char *encoding;
    } marks[] = {{"\xff\xfe\0\0", 4, "UTF-32LE"},
                 {"\0\0\xfe\xff", 4, "UTF-32BE"},
                 {"\xff\xfe", 2, "UTF-16LE"},
                 {"\xfe\xff", 2, "UTF-16BE"},
                 {"\xef\xbb\xbf", 3, "UTF-8"}};
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++) {
        size_t size = marks[i].size;
        if (file->size >= size && memcmp(file->data, marks[i].mark, size) == 0) {
            *file = (rm_bytes){(const char *)file->data + size, file->size - size};
            return marks[i].encoding;
        }
    }
    return NULL;
}

/* The line, from 1, on which some UTF-8 ends. A line ends with LF, CR LF or CR. */
static size_t last_line(const char *chars, size_t length)
{
    size_t line = 1;
    for (size_t i = 0; i < length; i++)
        line += chars[i] == '\r' || (chars[i] == '\n' && (i == 0 || chars[i - 1] != '\r'));
    return line;
}

rm_result rmi_require_utf8(rm_bytes text, const char *cure)
{
    const uint8_t *bytes = text.data;
    if (rmi_is_utf8(bytes, text.size))
        return RM_OK;
    size_t at = 0;
    for (size_t length; (length = rmi_utf8_length(bytes + at, text.size - at)) > 0;)
        at += length;
    return rm_fail(RM_ERR_CORRUPT, "line %zu is not UTF-8 (it has the byte 0x%02X); %s", last_line(text.data, at),
                   bytes[at], cure);
}

rm_result rmi_measure_decoded(rm_bytes text, const char *encoding, size_t *length)
{
    if (text.size > (SIZE_MAX - 1) / 3)
        return rm_fail(RM_ERR_LIMIT, "the text is too large to convert on this machine");
    rmi_text nowhere = rmi_text_fixed(NULL, 0);
    rm_result result = rmi_transcode(encoding, text, &nowhere);
    *length = nowhere.length;
    /* rmi_decode reports bad bytes, since it has the text before them to count lines in. */
    return result == RM_ERR_CORRUPT ? RM_OK : result;
}

rm_result rmi_decode(rm_bytes text, const char *encoding, char *out, size_t length)
{
    rmi_text utf8 = rmi_text_fixed(out, length + 1);
    rm_result result = rmi_transcode(encoding, text, &utf8);
    if (utf8.length != length && (result == RM_OK || result == RM_ERR_CORRUPT)) /* a mapped file can be rewritten */
        return rm_fail(RM_ERR_IO, "the file changed while it was being read");
    if (result != RM_ERR_CORRUPT)
        return result;
    return rm_fail(result, "line %zu is not valid %.40s, which is the declared encoding; save the file as UTF-8",
                   last_line(out, length), encoding);
}
