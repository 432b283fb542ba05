/* Reading and writing the download cache's records. */
#include "sources/repository/cache/record.h"

#include "common/lines.h"

#include <string.h>

#define MAGIC "resmgr-cache"
#define COPY_FIELD(out, field) rmi_copy_printable(out, sizeof(out), field, strlen(field))

enum { KIND, SHA256, SIZE, NAME, SITE, CHECKED, ETAG, MODIFIED, URL, END, FIELD_COUNT };

static bool parse_fields(char **fields, rmi_download_record *record)
{
    return strcmp(fields[KIND], "file") == 0 && strcmp(fields[END], "end") == 0 && rmi_field_sha256(fields[SHA256]) &&
           COPY_FIELD(record->sha256, fields[SHA256]) && rmi_field_number(fields[SIZE], &record->size) &&
           (!fields[NAME][0] || rmi_field_name(fields[NAME])) && COPY_FIELD(record->name, fields[NAME]) &&
           COPY_FIELD(record->site, fields[SITE]) && rmi_field_number(fields[CHECKED], &record->checked_ms) &&
           COPY_FIELD(record->validators.etag, fields[ETAG]) &&
           COPY_FIELD(record->validators.modified, fields[MODIFIED]) && COPY_FIELD(record->url, fields[URL]);
}

rm_result rmi_download_record_parse(char *text, size_t size, rmi_download_record *record)
{
    rmi_lines lines;
    rm_result result = rmi_lines_begin(&lines, text, size, MAGIC);
    if (result == RM_ERR_UNSUPPORTED)
        return result;
    char *fields[FIELD_COUNT];
    if (result != RM_OK || rmi_lines_take(&lines, fields, FIELD_COUNT) != FIELD_COUNT || !parse_fields(fields, record))
        return rm_fail(RM_ERR_CORRUPT, "its record is damaged");
    return RM_OK;
}

void rmi_download_record_write(const rmi_download_record *record, rmi_text *out)
{
    rmi_text_printf(out, MAGIC " 1\nfile\t%s\t%llu", record->sha256, (unsigned long long)record->size);
    rmi_lines_put(out, record->name);
    rmi_lines_put(out, record->site);
    rmi_text_printf(out, "\t%llu", (unsigned long long)record->checked_ms);
    rmi_lines_put(out, record->validators.etag);
    rmi_lines_put(out, record->validators.modified);
    rmi_lines_put(out, record->url);
    rmi_text_printf(out, "\tend\n");
}
