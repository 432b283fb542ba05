/* The record of which files in the user's folder were installed only for the sake of others: a name on each line. */
#include "disk/paths.h"

#include "types/manifest/manifest.h"

#include <stdlib.h>
#include <string.h>

#define HEADING "resmgr-brought "
#define FORMAT 1

bool rmi_brought_has(const rmi_brought *record, const char *name)
{
    return rmi_map_get(&record->names, rm_hash_name(name)) != NULL;
}

rm_result rmi_brought_add(rmi_brought *record, const char *name)
{
    rm_id id = rm_hash_name(name);
    if (id == 0 || rmi_map_get(&record->names, id))
        return RM_OK;
    char *copy = rmi_copy_string(&record->allocator, name);
    if (!copy || !rmi_map_put(&record->allocator, &record->names, id, copy)) {
        rmi_free_string(&record->allocator, copy);
        return RM_ERR_NO_MEMORY;
    }
    record->changed = true;
    return RM_OK;
}

void rmi_brought_remove(rmi_brought *record, const char *name)
{
    char *removed = rmi_map_remove(&record->names, rm_hash_name(name));
    record->changed = record->changed || removed;
    rmi_free_string(&record->allocator, removed);
}

/* A line that is no name is passed over: the worst that comes of it is that a file outlives what needed it. */
static rm_result read_lines(rmi_brought *record, char *text, const char *path)
{
    long format = strncmp(text, HEADING, strlen(HEADING)) == 0 ? strtol(text + strlen(HEADING), NULL, 10) : 0;
    if (format > FORMAT)
        return rm_fail(RM_ERR_UNSUPPORTED, "\"%s\" has format version %ld, newer than %d, which this library reads",
                       path, format, FORMAT);
    if (format < 1)
        return rm_fail(RM_ERR_CORRUPT, "\"%s\" is damaged; delete it, and what is installed stays", path);
    rm_result result = RM_OK;
    for (char *end = strpbrk(text, "\r\n"); end && result == RM_OK;) {
        char *line = end + 1;
        end = strpbrk(line, "\r\n");
        if (end) {
            *end = '\0';
            result = rmi_brought_add(record, line);
        }
    }
    return result;
}

rm_result rmi_brought_read(rmi_brought *record, rm_manager *rm, const char *folder)
{
    *record = (rmi_brought){.allocator = rm_get_allocator(rm)};
    char path[RMI_PATH_SIZE], *text;
    size_t size;
    bool exists;
    rm_result result = rmi_folder_locate(folder, RMI_RECORD_NAME, path, &exists);
    if (result != RM_OK || !exists)
        return result;
    result = rmi_read_whole_file(&record->allocator, path, rm_get_limits(rm).file_bytes, &text, &size);
    if (result != RM_OK)
        return result;
    result = read_lines(record, text, path);
    rmi_free(&record->allocator, text, size + 1);
    record->changed = false;
    return result;
}

rm_result rmi_brought_stage(const rmi_brought *record, rmi_staging *staging)
{
    if (!record->changed)
        return RM_OK;
    rmi_text text = rmi_text_growing(&record->allocator);
    rmi_text_printf(&text, HEADING "%d\n", FORMAT);
    for (size_t i = 0; i < record->names.capacity; i++)
        if (record->names.entries[i].value)
            rmi_text_printf(&text, "%s\n", (const char *)record->names.entries[i].value);
    rm_result result = rmi_text_result(&text);
    if (result == RM_OK)
        result = rmi_staging_add_own(staging, RMI_RECORD_NAME, (rmi_content){.bytes = {text.chars, text.length}});
    rmi_text_free(&text);
    return result;
}

void rmi_brought_free(rmi_brought *record)
{
    for (size_t i = 0; i < record->names.capacity; i++)
        rmi_free_string(&record->allocator, record->names.entries[i].value);
    rmi_map_free(&record->allocator, &record->names);
}
