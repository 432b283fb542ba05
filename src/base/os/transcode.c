/* The encodings that a file may declare, by name. There is one list for all platforms, so that a file which loads on
 * one loads on the others, and an untrusted file can't pick among the hundreds of converters that iconv has. */
#include "base/os/transcode.h"

#include "base/os/transcode_platform.h"
#include "base/os/transcode_units.h"

#include <stdio.h>
#include <stdlib.h>

#define KEY_SIZE 24

/* The encodings that need no table, and so no converter of the platform's, by Windows's numbers. */
enum { RMI_UTF16_LE = 1200, RMI_UTF16_BE = 1201, RMI_UTF32_LE = 12000, RMI_UTF32_BE = 12001, RMI_UTF8 = 65001 };
enum { RMI_LATIN1 = 28591 };

/* Where Windows extends an encoding, its name means the extension, as in browsers: such files are written on Windows.
 * (Strict Shift JIS would also turn each backslash into a yen sign.) */
static const struct {
    const char *keys; /* each between spaces */
    rmi_encoding encoding;
} named_encodings[] = {
    {" utf8 cp65001 ", {RMI_UTF8, "UTF-8"}},
    {" utf16le ucs2le ", {RMI_UTF16_LE, "UTF-16LE"}},
    {" utf16be ucs2be ", {RMI_UTF16_BE, "UTF-16BE"}},
    {" utf32le ucs4le ", {RMI_UTF32_LE, "UTF-32LE"}},
    {" utf32be ucs4be ", {RMI_UTF32_BE, "UTF-32BE"}},
    {" ascii usascii ", {20127, "ASCII"}},
    {" iso88591 latin1 ", {RMI_LATIN1, "ISO-8859-1"}},
    {" iso88592 latin2 ", {28592, "ISO-8859-2"}},
    {" iso88593 latin3 ", {28593, "ISO-8859-3"}},
    {" iso88594 latin4 ", {28594, "ISO-8859-4"}},
    {" iso88595 ", {28595, "ISO-8859-5"}},
    {" iso88596 ", {28596, "ISO-8859-6"}},
    {" iso88597 ", {28597, "ISO-8859-7"}},
    {" iso88598 ", {28598, "ISO-8859-8"}},
    {" iso88599 latin5 ", {28599, "ISO-8859-9"}},
    {" iso885911 tis620 ", {874, "CP874"}},
    {" iso885913 latin7 ", {28603, "ISO-8859-13"}},
    {" iso885915 latin9 ", {28605, "ISO-8859-15"}},
    {" koi8r ", {20866, "KOI8-R"}},
    {" koi8u ", {21866, "KOI8-U"}},
    {" macintosh macroman ", {10000, "MACINTOSH"}},
    {" maccyrillic xmaccyrillic ", {10007, "MACCYRILLIC"}},
    {" shiftjis sjis xsjis windows31j mskanji ", {932, "CP932"}},
    {" eucjp ", {20932, "EUC-JP"}},
    {" gbk gb2312 euccn ", {936, "CP936"}},
    {" gb18030 ", {54936, "GB18030"}},
    {" euckr uhc ksc56011987 ", {949, "CP949"}},
    {" big5 ", {950, "CP950"}},
};

/* Writes a name in lower case, without its punctuation, between two spaces. False if no encoding is named like that. */
static bool make_key(const char *name, char key[KEY_SIZE])
{
    size_t length = 0;
    key[length++] = ' ';
    for (; *name; name++) {
        char c = rmi_lower(*name);
        if (c == '-' || c == '_' || c == ' ')
            continue;
        if (length + 3 > KEY_SIZE || !((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9')))
            return false;
        key[length++] = c;
    }
    memcpy(key + length, " ", 2);
    return true;
}

/* The code pages of DOS and Windows, which are named by their number. */
static bool find_numbered(const char *key, rmi_encoding *encoding)
{
    static const char *const prefixes[] = {" cp", " windows", " ibm", " ms"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++) {
        if (!rmi_starts_with(key, prefixes[i]))
            continue;
        char *end;
        unsigned long page = strtoul(key + strlen(prefixes[i]), &end, 10);
        bool known = page == 437 || (page >= 720 && page <= 869) || page == 874 || page == 932 || page == 936 ||
                     page == 949 || page == 950 || (page >= 1250 && page <= 1258);
        if (!known || *end != ' ')
            return false;
        encoding->code_page = (unsigned)page;
        snprintf(encoding->iconv_name, sizeof encoding->iconv_name, "CP%u", encoding->code_page);
        return true;
    }
    return false;
}

static bool find_encoding(const char *name, rmi_encoding *encoding)
{
    char key[KEY_SIZE];
    if (!make_key(name, key))
        return false;
    for (size_t i = 0; i < sizeof named_encodings / sizeof *named_encodings; i++) {
        if (strstr(named_encodings[i].keys, key)) {
            *encoding = named_encodings[i].encoding;
            return true;
        }
    }
    return find_numbered(key, encoding);
}

static rm_result copy_utf8(rm_bytes input, rmi_text *out)
{
    const uint8_t *bytes = input.data;
    size_t valid = 0;
    for (size_t length; valid < input.size && (length = rmi_utf8_length(bytes + valid, input.size - valid)) > 0;)
        valid += length;
    if (valid > 0)
        rmi_text_append(out, input.data, valid);
    return valid == input.size ? RM_OK : RM_ERR_CORRUPT;
}

static rm_result transcode_from(const rmi_encoding *encoding, rm_bytes input, rmi_text *out)
{
    switch (encoding->code_page) {
    case RMI_UTF8:
        return copy_utf8(input, out);
    case RMI_LATIN1:
        return rmi_transcode_units(input, 1, false, out);
    case RMI_UTF16_LE:
    case RMI_UTF16_BE:
        return rmi_transcode_units(input, 2, encoding->code_page == RMI_UTF16_BE, out);
    case RMI_UTF32_LE:
    case RMI_UTF32_BE:
        return rmi_transcode_units(input, 4, encoding->code_page == RMI_UTF32_BE, out);
    default:
        return rmi_platform_transcode(encoding, input, out);
    }
}

rm_result rmi_transcode(const char *encoding, rm_bytes input, rmi_text *out)
{
    rmi_encoding found;
    if (!find_encoding(encoding, &found))
        return rm_fail(RM_ERR_UNSUPPORTED,
                       "the encoding \"%.40s\" is not supported; names look like UTF-16LE, CP1251, ISO-8859-2 or "
                       "Shift_JIS",
                       encoding);
    rm_result result = transcode_from(&found, input, out);
    if (result == RM_ERR_UNSUPPORTED)
        return rm_fail(result, "the encoding \"%.40s\" is not supported on this system; use UTF-8", encoding);
    if (result == RM_ERR_NO_MEMORY || (out->allocator && out->cut))
        return rm_fail(RM_ERR_NO_MEMORY, "out of memory while converting text from %.40s", encoding);
    return result == RM_OK ? RM_OK : rm_fail(result, "it is not valid %.40s", encoding);
}
