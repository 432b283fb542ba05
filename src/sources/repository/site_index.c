/* Reading, searching and writing a repository's index. */
#include "sources/repository/site_index.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "resmgr-index"
#define BY_HASH_LINE "by-hash"

enum { KIND, SHA256, SIZE, PATH, TYPE, AUTHOR, CATEGORY, NAME, VERSION, FIELD_COUNT };

static bool parse_file(char **fields, size_t count, bool manifest, rm_repository_file *file)
{
    uint64_t size;
    if (count <= (manifest ? VERSION : PATH) || !rmi_field_sha256(fields[SHA256]) ||
        !rmi_field_number(fields[SIZE], &size) || !rmi_field_name(fields[PATH]))
        return false;
    *file = rmi_plain_file(fields[PATH], size, fields[SHA256]);
    file->indexed = true;
    if (manifest) {
        file->manifest = true;
        file->metadata.type = fields[TYPE];
        file->metadata.author = fields[AUTHOR];
        file->metadata.category = fields[CATEGORY];
        file->metadata.name = fields[NAME];
        file->metadata.version = fields[VERSION];
    }
    return true;
}

rm_result rmi_site_index_begin(char *text, size_t size, rmi_site_index *index, rmi_lines *lines)
{
    *index = (rmi_site_index){.text = text, .size = size};
    return rmi_lines_begin(lines, text, size, MAGIC);
}

/* The last line counts the files, so an index that was cut short, or lost a line, never passes for a whole one. */
static rm_result check_end(char **fields, size_t count, const rmi_site_index *index)
{
    uint64_t stated;
    if (count < 2 || !rmi_field_number(fields[1], &stated) || stated != index->files.count)
        return rm_fail(RM_ERR_CORRUPT, "its last line does not count its %zu files", index->files.count);
    return RM_OK;
}

rm_result rmi_site_index_parse_line(const rm_allocator *allocator, rmi_site_index *index, rmi_lines *lines)
{
    char *fields[FIELD_COUNT];
    size_t count = rmi_lines_take(lines, fields, FIELD_COUNT);
    if (count > 0) {
        if (strcmp(fields[KIND], "end") == 0)
            return check_end(fields, count, index);
        index->by_hash |= strcmp(fields[KIND], BY_HASH_LINE) == 0;
        bool manifest = strcmp(fields[KIND], "manifest") == 0;
        if (!manifest && strcmp(fields[KIND], "file") != 0)
            return RM_PENDING;
        rm_repository_file file;
        if (parse_file(fields, count, manifest, &file))
            return RMI_PUSH(allocator, &index->files, file) ? RM_PENDING : RM_ERR_NO_MEMORY;
    }
    return rm_fail(RM_ERR_CORRUPT, "it is damaged or cut short at line %zu", lines->number);
}

rm_result rmi_site_index_parse(const rm_allocator *allocator, char *text, size_t size, rmi_site_index *index)
{
    rmi_lines lines;
    rm_result result = rmi_site_index_begin(text, size, index, &lines);
    if (result == RM_OK) {
        while ((result = rmi_site_index_parse_line(allocator, index, &lines)) == RM_PENDING)
            continue;
    }
    if (result == RM_OK)
        rmi_site_index_sort(index->files.items, index->files.count);
    else
        rmi_site_index_free(allocator, index);
    return result;
}

void rmi_site_index_free(const rm_allocator *allocator, rmi_site_index *index)
{
    RMI_ARRAY_FREE(allocator, &index->files);
    rmi_free(allocator, index->text, index->size + 1);
    index->text = NULL;
}

rm_result rmi_site_index_find(const rmi_site_index *index, const char *name, const rm_repository_file **file)
{
    const rm_repository_file *files = index->files.items;
    size_t low = 0, high = index->files.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (rmi_compare_folded(files[middle].path, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == index->files.count || rmi_compare_folded(files[low].path, name) != 0)
        return RM_ERR_NOT_FOUND;
    if (low + 1 < index->files.count && rmi_compare_folded(files[low + 1].path, name) == 0)
        return rm_fail(RM_ERR_AMBIGUOUS, "the index lists both \"%s\" and \"%s\"", files[low].path,
                       files[low + 1].path);
    *file = &files[low];
    return RM_OK;
}

/* IIS serves no file without an extension, and some CDNs cache none. */
void rmi_by_hash_path(const char *sha256, char out[RMI_BY_HASH_PATH_SIZE])
{
    (void)snprintf(out, RMI_BY_HASH_PATH_SIZE, RMI_BY_HASH_FOLDER "/%.2s/%.64s.bin", sha256, sha256);
}

static int compare_files(const void *left, const void *right)
{
    const rm_repository_file *a = left, *b = right;
    int order = rmi_compare_folded(a->path, b->path);
    return order ? order : strcmp(a->path, b->path);
}

void rmi_site_index_sort(rm_repository_file *files, size_t count)
{
    if (count > 1)
        qsort(files, count, sizeof *files, compare_files);
}

void rmi_site_index_write(const rm_repository_file *files, size_t count, rmi_text *out)
{
    rmi_text_printf(out, MAGIC " 1\n");
    for (size_t i = 0; i < count; i++) {
        const rm_repository_file *file = &files[i];
        rmi_text_printf(out, "%s\t%s\t%llu", file->manifest ? "manifest" : "file", file->sha256,
                        (unsigned long long)file->size);
        rmi_lines_put(out, file->path);
        if (file->manifest) {
            rmi_lines_put(out, file->metadata.type);
            rmi_lines_put(out, file->metadata.author);
            rmi_lines_put(out, file->metadata.category);
            rmi_lines_put(out, file->metadata.name);
            rmi_lines_put(out, file->metadata.version);
        }
        rmi_text_append(out, "\n", 1);
    }
    rmi_text_printf(out, BY_HASH_LINE "\nend\t%zu\n", count);
}
