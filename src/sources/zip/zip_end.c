/* Finds a zip's central directory from the records at its end. */
#include "sources/zip/zip_end.h"

#include "base/bytes.h"
#include "sources/zip/zip_record.h"

#include <string.h>

#define END_SIGNATURE 0x06054B50u
#define END_SIZE 22
#define LOCATOR_SIGNATURE 0x07064B50u
#define LOCATOR_SIZE 20
#define END64_SIGNATURE 0x06064B50u
#define END64_SIZE 56

#define FIRST_WINDOW ((size_t)1 << 10) /* most archives have no comment */
#define WINDOW ((size_t)64 << 10)
#define MAX_TRAILING ((uint64_t)16 << 20) /* a comment and any other bytes after the archive, together */
#define MAX_CANDIDATES 4096

/* What an end record declares. */
typedef struct end_record {
    uint64_t position; /* of the record, which follows the directory */
    uint64_t count, size, offset;
    bool split;
    bool last; /* nothing follows it and its comment */
} end_record;

typedef struct search {
    const rmi_archive *archive;
    rm_result failure; /* of a read. Nothing is read after one fails, so that its message stays the last */
} search;

/* Whether a record with this signature is there. An offset outside the archive is no error, only a wrong candidate. */
static bool read_record(search *s, uint64_t offset, uint32_t signature, uint8_t *out, size_t size)
{
    if (s->failure != RM_OK || offset > s->archive->size || size > s->archive->size - offset)
        return false;
    s->failure = rmi_archive_read(s->archive, offset, out, size);
    return s->failure == RM_OK && rmi_get_le32(out) == signature;
}

static bool has_signature(search *s, uint64_t offset, uint32_t signature)
{
    uint8_t bytes[4];
    return read_record(s, offset, signature, bytes, sizeof bytes);
}

static void upgrade_to_zip64(search *s, end_record *end)
{
    uint8_t locator[LOCATOR_SIZE], record[END64_SIZE];
    if (end->position < LOCATOR_SIZE + END64_SIZE ||
        !read_record(s, end->position - LOCATOR_SIZE, LOCATOR_SIGNATURE, locator, sizeof locator))
        return;
    /* Bytes before the archive make the locator's offset wrong, so the usual place comes first. */
    uint64_t position = end->position - LOCATOR_SIZE - END64_SIZE;
    if (!read_record(s, position, END64_SIGNATURE, record, sizeof record)) {
        position = rmi_get_le64(locator + 8);
        if (!read_record(s, position, END64_SIGNATURE, record, sizeof record))
            return;
    }
    end->position = position;
    end->split = rmi_get_le32(record + 16) != 0;
    end->count = rmi_get_le64(record + 32);
    end->size = rmi_get_le64(record + 40);
    end->offset = rmi_get_le64(record + 48);
}

static end_record parse_end(search *s, const uint8_t *record, uint64_t position)
{
    end_record end = {
        .position = position,
        .split = rmi_get_le16(record + 4) != 0,
        .count = rmi_get_le16(record + 10),
        .size = rmi_get_le32(record + 12),
        .offset = rmi_get_le32(record + 16),
        .last = position + END_SIZE + rmi_get_le16(record + 20) == s->archive->size,
    };
    upgrade_to_zip64(s, &end);
    return end;
}

/* The signature also turns up in comments and in data, so a record counts only if it leads to a directory. */
static bool leads_to_directory(search *s, const end_record *end, rmi_zip_directory *out)
{
    if (end->size > end->position)
        return false;
    uint64_t start = end->position - end->size;
    *out = (rmi_zip_directory){.offset = start, .size = end->size, .count = end->count, .shift = start - end->offset};
    if (end->size == 0)
        return end->count == 0 && (end->offset == start || (end->offset == 0 && end->last));
    if (has_signature(s, start, RMI_ZIP_CENTRAL_SIGNATURE))
        return true;
    out->offset = end->offset; /* something lies between the directory and its end record */
    out->shift = 0;
    return end->offset < start && has_signature(s, end->offset, RMI_ZIP_CENTRAL_SIGNATURE);
}

/* A truncated zip may hold the end record of another zip that is stored inside it. That must not pass for its own. */
static bool is_nested(search *s, const end_record *end, const rmi_zip_directory *directory)
{
    return directory->shift != 0 && !end->last && has_signature(s, 0, RMI_ZIP_LOCAL_SIGNATURE);
}

/* RM_ERR_NOT_FOUND, with no message, to go on searching. */
static rm_result try_candidate(search *s, const uint8_t *record, uint64_t position, rmi_zip_directory *out)
{
    end_record end = parse_end(s, record, position);
    bool found = leads_to_directory(s, &end, out) && !is_nested(s, &end, out);
    if (s->failure != RM_OK)
        return s->failure;
    if (end.split && (found || end.last))
        return rm_fail(RM_ERR_UNSUPPORTED, "it is one part of a split archive; join the parts first");
    return found ? RM_OK : RM_ERR_NOT_FOUND;
}

/* Mods are often other kinds of archive that were just renamed to .zip. */
static rm_result fail_as_no_zip(const rmi_archive *archive)
{
    static const struct {
        const char *start, *remark;
    } others[] = {
        {"7z\xBC\xAF", "a 7z archive; unpack it, and zip its files"},
        {"Rar!", "a RAR archive; unpack it, and zip its files"},
        {"\x1F\x8B", "a gzip file; unpack it, and zip its files"},
    };
    if (archive->size == 0)
        return rm_fail(RM_ERR_CORRUPT, "it is not a zip archive: the file is empty");
    char head[32] = "";
    rm_result result = rmi_archive_read(archive, 0, head, rmi_at_most(archive->size, sizeof head));
    for (size_t i = 0; result == RM_OK && i < sizeof others / sizeof *others; i++) {
        if (memcmp(head, others[i].start, strlen(others[i].start)) == 0)
            return rm_fail(RM_ERR_CORRUPT, "it is not a zip archive, but %s", others[i].remark);
    }
    return result == RM_OK ? rm_fail(RM_ERR_CORRUPT, "it is not a zip archive") : result;
}

static rm_result fail_as_not_found(search *s)
{
    if (has_signature(s, 0, RMI_ZIP_LOCAL_SIGNATURE))
        return rm_fail(RM_ERR_CORRUPT, "it is cut short or damaged: it has no central directory");
    return s->failure == RM_OK ? fail_as_no_zip(s->archive) : s->failure;
}

rm_result rmi_zip_find_directory(const rmi_archive *archive, rmi_scratch *scratch, rmi_zip_search *progress,
                                 rmi_zip_directory *out)
{
    search s = {archive};
    uint64_t stop = archive->size - progress->searched;
    if (stop < END_SIZE || progress->searched >= MAX_TRAILING)
        return fail_as_not_found(&s);
    size_t size = rmi_at_most(stop, progress->searched ? WINDOW : FIRST_WINDOW);
    const uint8_t *window;
    rm_result result = rmi_archive_fetch(archive, scratch, stop - size, size, &window);
    if (result != RM_OK)
        return result;
    for (size_t at = size - END_SIZE + 1; at-- > 0;) {
        if (rmi_get_le32(window + at) != END_SIGNATURE || ++progress->candidates > MAX_CANDIDATES)
            continue;
        result = try_candidate(&s, window + at, stop - size + at, out);
        if (result != RM_ERR_NOT_FOUND)
            return result;
    }
    progress->searched += size - END_SIZE + 1; /* windows overlap, since a record may straddle two */
    return RM_PENDING;
}
