/* Reads, changes and writes the install record. */
#include "pipeline/catalog/record.h"

#include "common/lines.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "resmgr-brought"
#define VERSION 2
#define HASH_DIGITS 16
#define LARGEST_RECORD ((uint64_t)1 << 30)

/* ---- In memory ---- */

static void free_file(rmi_install_record *record, rmi_brought_file *file)
{
    if (!file)
        return;
    rmi_free_string(&record->allocator, file->name);
    rmi_free_string(&record->allocator, file->owner);
    RMI_DELETE(&record->allocator, file);
}

void rmi_install_record_free(rmi_install_record *record)
{
    for (size_t i = 0; i < record->files.capacity; i++)
        free_file(record, record->files.entries[i].value);
    rmi_map_free(&record->allocator, &record->files);
}

rmi_brought_file *rmi_install_record_find(const rmi_install_record *record, const char *name)
{
    return rmi_map_get(&record->files, rm_hash_name(name));
}

static rmi_brought_file *add_brought_file(rmi_install_record *record, const char *name)
{
    rmi_brought_file *file = RMI_NEW(&record->allocator, rmi_brought_file);
    if (file)
        file->name = rmi_copy_string(&record->allocator, name);
    if (!file || !file->name || !rmi_map_put(&record->allocator, &record->files, rm_hash_name(name), file)) {
        free_file(record, file);
        return NULL;
    }
    record->changed = true;
    return file;
}

rm_result rmi_install_record_put(rmi_install_record *record, const char *name, const uint64_t *hash, const char *owner)
{
    rmi_brought_file *file = rmi_install_record_find(record, name);
    if (!file && !(file = add_brought_file(record, name)))
        return RM_ERR_NO_MEMORY;
    if (hash && (!file->has_hash || file->hash != *hash)) {
        file->hash = *hash;
        file->has_hash = record->changed = true;
    }
    if (owner && (!file->owner || strcmp(file->owner, owner) != 0)) {
        char *copy = rmi_copy_string(&record->allocator, owner);
        if (!copy)
            return RM_ERR_NO_MEMORY;
        rmi_free_string(&record->allocator, file->owner);
        file->owner = copy;
        record->changed = true;
    }
    return RM_OK;
}

void rmi_install_record_remove(rmi_install_record *record, const char *name)
{
    rmi_brought_file *file = rmi_map_remove(&record->files, rm_hash_name(name));
    record->changed |= file != NULL;
    free_file(record, file);
}

/* ---- Reading. A damaged line is skipped, so at worst a file outlives what needed it. ---- */

/* Version 1 has a name on each line, with no escapes. */
static rm_result parse_names(rmi_install_record *record, char *line)
{
    rm_result result = RM_OK;
    for (char *end; result == RM_OK && (end = strpbrk(line, "\r\n")) != NULL; line = end + 1) {
        *end = '\0';
        if (rmi_field_name(line))
            result = rmi_install_record_put(record, line, NULL, NULL);
    }
    return result;
}

static rm_result parse_file(rmi_install_record *record, const char *hex, const char *name, const char *owner)
{
    bool has_hash = rmi_hex_length(hex) == HASH_DIGITS && hex[HASH_DIGITS] == '\0';
    if ((!has_hash && strcmp(hex, "-") != 0) || !rmi_field_name(name))
        return RM_OK;
    uint64_t hash = has_hash ? rmi_hex_prefix(hex) : 0;
    return rmi_install_record_put(record, name, has_hash ? &hash : NULL, rmi_field_name(owner) ? owner : NULL);
}

rm_result rmi_install_record_parse(rmi_install_record *record, char *text, size_t size)
{
    rmi_lines lines;
    rm_result result = rmi_lines_begin_up_to(&lines, text, size, MAGIC, VERSION);
    if (result != RM_OK)
        return result == RM_ERR_NOT_FOUND ? rm_fail(RM_ERR_CORRUPT, "%s", rm_last_message()) : result;
    if (lines.version == 1)
        return parse_names(record, lines.next);
    /* At the end of the text, and at a NUL, taking a line makes no progress. */
    for (const char *previous = NULL; result == RM_OK && lines.next != previous;) {
        previous = lines.next;
        char *fields[4];
        size_t count = rmi_lines_take(&lines, fields, 4);
        if (count >= 3 && strcmp(fields[0], "file") == 0)
            result = parse_file(record, fields[1], fields[2], count > 3 ? fields[3] : "");
    }
    return result;
}

rm_result rmi_install_record_read(rmi_install_record *record, rmi_folder *folder)
{
    char path[RMI_PATH_SIZE], *text;
    size_t size;
    bool exists;
    rm_result result = rmi_folder_locate(folder, RMI_RECORD_NAME, path, &exists);
    if (result != RM_OK || !exists)
        return result;
    result = rmi_read_whole_file(&record->allocator, path, LARGEST_RECORD, &text, &size);
    if (result != RM_OK)
        return result;
    result = rmi_install_record_parse(record, text, size);
    rmi_free(&record->allocator, text, size + 1);
    record->changed = false;
    if (result == RM_ERR_CORRUPT)
        return rm_fail(result, "\"%s\" is damaged: %s; delete it, and what is installed stays", path,
                       rm_last_message());
    return result == RM_OK ? RM_OK : rm_fail(result, "\"%s\": %s", path, rm_last_message());
}

/* ---- Writing ---- */

static int compare_brought_files(const void *a, const void *b)
{
    return strcmp((*(const rmi_brought_file *const *)a)->name, (*(const rmi_brought_file *const *)b)->name);
}

static void write_brought_file(const rmi_brought_file *file, rmi_text *text)
{
    if (file->has_hash)
        rmi_text_printf(text, "file\t%016" PRIx64, file->hash);
    else
        rmi_text_printf(text, "file\t-");
    rmi_lines_put(text, file->name);
    if (file->owner)
        rmi_lines_put(text, file->owner);
    rmi_text_append(text, "\n", 1);
}

rm_result rmi_install_record_write(const rmi_install_record *record, rmi_text *text)
{
    size_t count = 0, size = (record->files.count + 1) * sizeof(const rmi_brought_file *);
    const rmi_brought_file **sorted = rmi_alloc(&record->allocator, size);
    if (!sorted)
        return RM_ERR_NO_MEMORY;
    for (size_t i = 0; i < record->files.capacity; i++)
        if (record->files.entries[i].value)
            sorted[count++] = record->files.entries[i].value;
    qsort(sorted, count, sizeof(const rmi_brought_file *), compare_brought_files);

    rmi_text_printf(text, MAGIC " %d\n", VERSION);
    for (size_t i = 0; i < count; i++)
        write_brought_file(sorted[i], text);
    rmi_free(&record->allocator, sorted, size);
    return rmi_text_result(text);
}

rm_result rmi_install_record_stage(const rmi_install_record *record, rmi_staging *staging)
{
    if (!record->changed)
        return RM_OK;
    rmi_text text = rmi_text_growing(&record->allocator);
    rm_result result = rmi_install_record_write(record, &text);
    rm_bytes bytes = {text.chars, text.length};
    if (result == RM_OK)
        result = rmi_staging_add_own(staging, RMI_RECORD_NAME, rmi_content_of_bytes(&bytes));
    rmi_text_free(&text);
    return result;
}
