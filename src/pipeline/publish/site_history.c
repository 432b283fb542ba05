/* Reads, writes and sorts a site's history. */
#include "pipeline/publish/site_history.h"

#include "common/lines.h"

#include <stdlib.h>
#include <string.h>

#define MAGIC "resmgr-published"

enum { SHA256, TIME, PATH, FIELD_COUNT };

rm_result rmi_history_parse(const rm_allocator *allocator, char *text, size_t size, rmi_site_versions *versions)
{
    rmi_lines lines;
    rm_result result = rmi_lines_begin(&lines, text, size, MAGIC);
    if (result != RM_OK)
        return result == RM_ERR_NOT_FOUND ? rm_fail(RM_ERR_CORRUPT, "%s", rm_last_message()) : result;
    while (lines.next != lines.end) {
        char *fields[FIELD_COUNT];
        rmi_site_version version = {0};
        if (rmi_lines_take(&lines, fields, FIELD_COUNT) != FIELD_COUNT || !rmi_field_sha256(fields[SHA256]) ||
            !rmi_field_number(fields[TIME], &version.time) || !rmi_field_name(fields[PATH]))
            return rm_fail(RM_ERR_CORRUPT, "line %zu is damaged", lines.number);
        version.path = fields[PATH];
        version.sha256 = fields[SHA256];
        if (!RMI_PUSH(allocator, versions, version))
            return RM_ERR_NO_MEMORY;
    }
    return RM_OK;
}

void rmi_history_write(rmi_text *text, const rmi_site_version *version)
{
    if (text->length == 0)
        rmi_text_printf(text, MAGIC " 1\n");
    rmi_text_printf(text, "%s\t%llu", version->sha256, (unsigned long long)version->time);
    rmi_lines_put(text, version->path);
    rmi_text_append(text, "\n", 1);
}

static int newest_first(const rmi_site_version *a, const rmi_site_version *b)
{
    if (a->indexed != b->indexed)
        return a->indexed ? -1 : 1;
    return (a->time < b->time) - (a->time > b->time);
}

static int compare_identities(const rmi_site_version *a, const rmi_site_version *b)
{
    int order = rmi_compare_folded(a->path, b->path);
    return order ? order : strcmp(a->sha256, b->sha256);
}

static int by_identity_then_age(const void *a, const void *b)
{
    int order = compare_identities(a, b);
    return order ? order : newest_first(a, b);
}

static int by_path_then_age(const void *left, const void *right)
{
    const rmi_site_version *a = left, *b = right;
    int order = rmi_compare_folded(a->path, b->path);
    if (order == 0)
        order = newest_first(a, b);
    return order ? order : strcmp(a->sha256, b->sha256);
}

void rmi_history_sort(rmi_site_versions *versions)
{
    rmi_site_version *items = versions->items;
    if (versions->count < 2)
        return;
    qsort(items, versions->count, sizeof *items, by_identity_then_age);
    size_t kept = 1;
    for (size_t i = 1; i < versions->count; i++) {
        if (compare_identities(&items[kept - 1], &items[i]) != 0)
            items[kept++] = items[i];
    }
    versions->count = kept;
    qsort(items, kept, sizeof *items, by_path_then_age);
}
