/* Converts Latin-1, UTF-16 and UTF-32 to UTF-8, which takes no table. */
#ifndef RMI_BASE_TRANSCODE_UNITS_H
#define RMI_BASE_TRANSCODE_UNITS_H

#include "base/text.h"
#include "base/utf8.h"

static inline uint32_t rmi_read_code_unit(const uint8_t *bytes, size_t size, bool big_endian)
{
    uint32_t unit = 0;
    for (size_t i = 0; i < size; i++)
        unit = unit << 8 | bytes[big_endian ? i : size - 1 - i];
    return unit;
}

/* unit is 1, 2 or 4 bytes. Returns what rmi_transcode does, but sets no message. */
static inline rm_result rmi_transcode_units(rm_bytes input, size_t unit, bool big_endian, rmi_text *out)
{
    const uint8_t *bytes = input.data;
    for (size_t at = 0; input.size - at >= unit; at += unit) {
        uint32_t code = rmi_read_code_unit(bytes + at, unit, big_endian);
        if (unit == 2 && (code & 0xfc00) == 0xd800 && input.size - at >= 4) {
            uint32_t low = rmi_read_code_unit(bytes + at + 2, 2, big_endian);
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

#endif
