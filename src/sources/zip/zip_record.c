/* Parses one record of a zip's central directory: its kind, its sizes and its name. */
#include "sources/zip/zip_record.h"

#include "base/bytes.h"
#include "base/os/transcode.h"
#include "base/utf8.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <string.h>

#define FIELD_ZIP64 0x0001
#define FIELD_UNIX_TIME 0x5455
#define FIELD_UNICODE_PATH 0x7075
#define FLAG_ENCRYPTED 0x0001
#define HOST_UNIX 3
#define HOST_DARWIN 19
#define UNIX_KIND_MASK 0170000u
#define UNIX_FOLDER 0040000u
#define UNIX_LINK 0120000u
#define DOS_FOLDER 0x10u

static const uint16_t cp437_upper_half[128] = {
    0x00C7, 0x00FC, 0x00E9, 0x00E2, 0x00E4, 0x00E0, 0x00E5, 0x00E7, 0x00EA, 0x00EB, 0x00E8, 0x00EF, 0x00EE,
    0x00EC, 0x00C4, 0x00C5, 0x00C9, 0x00E6, 0x00C6, 0x00F4, 0x00F6, 0x00F2, 0x00FB, 0x00F9, 0x00FF, 0x00D6,
    0x00DC, 0x00A2, 0x00A3, 0x00A5, 0x20A7, 0x0192, 0x00E1, 0x00ED, 0x00F3, 0x00FA, 0x00F1, 0x00D1, 0x00AA,
    0x00BA, 0x00BF, 0x2310, 0x00AC, 0x00BD, 0x00BC, 0x00A1, 0x00AB, 0x00BB, 0x2591, 0x2592, 0x2593, 0x2502,
    0x2524, 0x2561, 0x2562, 0x2556, 0x2555, 0x2563, 0x2551, 0x2557, 0x255D, 0x255C, 0x255B, 0x2510, 0x2514,
    0x2534, 0x252C, 0x251C, 0x2500, 0x253C, 0x255E, 0x255F, 0x255A, 0x2554, 0x2569, 0x2566, 0x2560, 0x2550,
    0x256C, 0x2567, 0x2568, 0x2564, 0x2565, 0x2559, 0x2558, 0x2552, 0x2553, 0x256B, 0x256A, 0x2518, 0x250C,
    0x2588, 0x2584, 0x258C, 0x2590, 0x2580, 0x03B1, 0x00DF, 0x0393, 0x03C0, 0x03A3, 0x03C3, 0x00B5, 0x03C4,
    0x03A6, 0x0398, 0x03A9, 0x03B4, 0x221E, 0x03C6, 0x03B5, 0x2229, 0x2261, 0x00B1, 0x2265, 0x2264, 0x2320,
    0x2321, 0x00F7, 0x2248, 0x00B0, 0x2219, 0x00B7, 0x221A, 0x207F, 0x00B2, 0x25A0, 0x00A0,
};

typedef struct span {
    const uint8_t *bytes;
    size_t size;
} span;

/* Returns an empty span if there is no such field. Padding that is no valid field, as zipalign writes, ends the search.
 */
static span find_field(span extra, uint16_t id)
{
    for (size_t at = 0; at + 4 <= extra.size;) {
        span field = {extra.bytes + at + 4, rmi_get_le16(extra.bytes + at + 2)};
        if (field.size > extra.size - at - 4)
            break;
        if (rmi_get_le16(extra.bytes + at) == id)
            return field;
        at += 4 + field.size;
    }
    return (span){0};
}

/* The Zip64 field holds only those numbers that did not fit in the record, in this order. */
static void widen_to_zip64(rmi_zip_entry *entry, span extra)
{
    span field = find_field(extra, FIELD_ZIP64);
    uint64_t *numbers[] = {&entry->size, &entry->stored_size, &entry->header};
    for (size_t i = 0, at = 0; i < 3 && at + 8 <= field.size; i++) {
        if (*numbers[i] == UINT32_MAX) {
            *numbers[i] = rmi_get_le64(field.bytes + at);
            at += 8;
        }
    }
}

/* The Unicode path field has the CRC of the name that it translates. If that differs, a tool that ignores the field
 * has renamed the entry, and the field is stale. */
static span prefer_unicode_path(span name, span extra)
{
    span field = find_field(extra, FIELD_UNICODE_PATH);
    if (field.size <= 5 || field.bytes[0] != 1 ||
        rmi_get_le32(field.bytes + 1) != libdeflate_crc32(0, name.bytes, name.size))
        return name;
    span unicode = {field.bytes + 5, field.size - 5};
    return rmi_is_utf8(unicode.bytes, unicode.size) ? unicode : name;
}

/* Unix tools add the exact time. The DOS time names no zone, and is taken as UTC, so that it is the same everywhere. */
static uint32_t modified_of(const uint8_t *record, span extra)
{
    span field = find_field(extra, FIELD_UNIX_TIME);
    if (field.size >= 5 && (field.bytes[0] & 1))
        return rmi_get_le32(field.bytes + 1);
    static const uint16_t days_before[12] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
    uint32_t time = rmi_get_le16(record + 12), date = rmi_get_le16(record + 14);
    uint32_t year = 1980 + (date >> 9), month = date >> 5 & 15, day = date & 31;
    if (month < 1 || month > 12 || day < 1 || year >= 2100) /* before 2100, every fourth year is a leap year */
        return 0;
    uint32_t leap_days = (year + (month > 2) - 1969) / 4;
    uint32_t days = (year - 1970) * 365 + leap_days + days_before[month - 1] + day - 1;
    return ((days * 24 + (time >> 11)) * 60 + (time >> 5 & 63)) * 60 + (time & 31) * 2;
}

static size_t decode_cp437(span name, char *out)
{
    size_t length = 0;
    for (size_t i = 0; i < name.size; i++) {
        uint8_t byte = name.bytes[i];
        length += rmi_encode_utf8(byte < 0x80 ? byte : cp437_upper_half[byte - 0x80], out + length);
    }
    return length;
}

/* The UTF-8 flag is ignored: macOS and Linux tools leave it out, and other text is hardly ever valid UTF-8. A name that
 * is invalid in the given encoding is written as CP437, for the message. */
static rm_result decode_name(span name, const char *encoding, rmi_zip_entry *entry, char out[RMI_ZIP_NAME_SIZE])
{
    rm_result result = RM_OK;
    size_t length = name.size;
    entry->transcoded = !rmi_is_utf8(name.bytes, name.size);
    if (!entry->transcoded) {
        memcpy(out, name.bytes, name.size);
    } else if (!encoding) {
        length = decode_cp437(name, out);
    } else {
        rmi_text text = rmi_text_fixed(out, RMI_ZIP_NAME_SIZE);
        result = rmi_transcode(encoding, (rm_bytes){name.bytes, name.size}, &text);
        length = result == RM_OK && !text.cut ? text.length : decode_cp437(name, out);
    }
    out[length] = '\0';
    entry->name_length = (uint16_t)length;
    return result;
}

static uint32_t unix_kind_of(const uint8_t *record)
{
    bool has_mode = record[5] == HOST_UNIX || record[5] == HOST_DARWIN;
    return has_mode ? rmi_get_le16(record + 40) & UNIX_KIND_MASK : 0;
}

static bool is_folder(const uint8_t *record, const rmi_zip_entry *entry, const char *name, size_t length)
{
    if (entry->size != 0)
        return false;
    return (length > 0 && (name[length - 1] == '/' || name[length - 1] == '\\')) || (record[38] & DOS_FOLDER) ||
           unix_kind_of(record) == UNIX_FOLDER;
}

size_t rmi_zip_record_size(const uint8_t *record)
{
    return (size_t)RMI_ZIP_CENTRAL_SIZE + rmi_get_le16(record + 28) + rmi_get_le16(record + 30) +
           rmi_get_le16(record + 32);
}

rmi_zip_kind rmi_zip_parse_record(rm_bytes bytes, const char *encoding, rmi_zip_entry *entry,
                                  char name[RMI_ZIP_NAME_SIZE])
{
    const uint8_t *record = bytes.data;
    size_t rest = bytes.size - RMI_ZIP_CENTRAL_SIZE;
    span raw = {record + RMI_ZIP_CENTRAL_SIZE, rmi_at_most(rmi_get_le16(record + 28), rest)};
    span extra = {raw.bytes + raw.size, rmi_at_most(rmi_get_le16(record + 30), rest - raw.size)};
    *entry = (rmi_zip_entry){
        .encrypted = (rmi_get_le16(record + 8) & FLAG_ENCRYPTED) != 0,
        .modified = modified_of(record, extra),
        .method = rmi_get_le16(record + 10),
        .crc = rmi_get_le32(record + 16),
        .stored_size = rmi_get_le32(record + 20),
        .size = rmi_get_le32(record + 24),
        .header = rmi_get_le32(record + 42),
    };
    widen_to_zip64(entry, extra);

    raw = prefer_unicode_path(raw, extra);
    rm_result decoded =
        decode_name((span){raw.bytes, rmi_at_most(raw.size, RMI_ZIP_MAX_STORED_NAME)}, encoding, entry, name);
    if (is_folder(record, entry, name, entry->name_length))
        return decoded == RM_OK ? RMI_ZIP_FOLDER : RMI_ZIP_SKIPPED;
    if (raw.size > RMI_ZIP_MAX_STORED_NAME)
        rm_fail(RM_ERR_LIMIT, "its name is longer than %d bytes", RM_MAX_NAME);
    else if (decoded != RM_OK)
        rm_fail(decoded, "the name \"%s\": %s (rm_mount_desc.encoding)", name, rm_last_message());
    else if (unix_kind_of(record) != UNIX_LINK)
        return RMI_ZIP_FILE;
    else if (rmi_zip_normalize_name(entry, name))
        rm_fail(RM_ERR_UNSUPPORTED, "\"%s\" is a symbolic link", name);
    return RMI_ZIP_SKIPPED;
}

bool rmi_zip_normalize_name(rmi_zip_entry *entry, char *name)
{
    if (strlen(name) != entry->name_length) {
        rm_fail(RM_ERR_NAME, "its name has a NUL in it");
        return false;
    }
    if (rm_normalize_name(name, name) != RM_OK)
        return false;
    entry->name_length = (uint16_t)strlen(name);
    return true;
}

rm_result rmi_zip_check_crc(const rmi_zip_entry *entry, uint32_t crc)
{
    if (crc == entry->crc)
        return RM_OK;
    return rm_fail(RM_ERR_CORRUPT, "it is damaged: its CRC-32 is %08" PRIx32 ", and should be %08" PRIx32, crc,
                   entry->crc);
}
