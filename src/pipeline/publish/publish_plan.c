/* Deciding where in a site each file of a folder goes. */
#include "pipeline/publish/publish.h"

#include "sources/repository/site_index.h"

#include <stdlib.h>
#include <string.h>

void rmi_site_file_free(const rm_allocator *allocator, rmi_site_file *file)
{
    rmi_free_string(allocator, file->source);
    rmi_free_string(allocator, file->path);
    rm_manifest_free(file->manifest);
    *file = (rmi_site_file){0};
}

/* Takes over the manifest, even if it fails. */
static rm_result add_file(rmi_publication *publication, const char *source, const char *path,
                          const rm_manifest *manifest)
{
    const rm_allocator *allocator = &publication->allocator;
    rmi_site_file file = {rmi_copy_string(allocator, source), rmi_copy_string(allocator, path), manifest};
    if (file.source && file.path && RMI_PUSH(allocator, &publication->files, file))
        return RM_OK;
    rmi_site_file_free(allocator, &file);
    return RM_ERR_NO_MEMORY;
}

/* What a manifest refers to must be where it will look once it is in its place: beside it, for a relative name, and
 * under that very name for another manifest that is being moved. */
static rm_result add_references(rmi_publication *publication, const rm_manifest *here, const rm_manifest *placed)
{
    for (size_t i = 0; i < here->file_count && i < placed->file_count; i++) {
        const char *source = here->files[i].path;
        if (!source[0] || rm_mounts_of(publication->rm, source, NULL, 0) == 0)
            continue;
        rm_result result = add_file(publication, source, placed->files[i].path, NULL);
        if (result != RM_OK)
            return result;
        publication->files.items[publication->files.count - 1].referred = true;
    }
    return RM_OK;
}

/* Whether there is a <Resource> tag, in any letter case. NULs are passed over, for UTF-16. */
static bool mentions_resource(rm_bytes bytes)
{
    static const char tag[] = "<resource";
    const char *chars = bytes.data;
    size_t matched = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        if (!chars[i])
            continue;
        if (!tag[matched] && strchr(" \t\r\n/>", chars[i]))
            return true;
        matched = rmi_lower(chars[i]) == tag[matched] ? matched + 1 : chars[i] == tag[0];
    }
    return !tag[matched];
}

static rm_result add_xml(rmi_publication *publication, const char *name, rm_bytes bytes)
{
    rm_xml_desc desc = {.name = name, .allocator = publication->allocator};
    const rm_manifest *here = rm_manifest_parse(bytes, &desc);
    if (!here) {
        rm_result result = rm_last_result();
        if (result == RM_ERR_NO_MEMORY)
            return result;
        /* A game's other XML is none of our business, well-formed or not. */
        if (result != RM_ERR_NO_LOADER && mentions_resource(bytes)) {
            if (result != RM_ERR_UNSUPPORTED)
                return result;
            rm_log(publication->rm, RM_LOG_WARNING, "\"%s\" is published with no metadata: %s", name,
                   rm_last_message());
        }
        return add_file(publication, name, name, NULL);
    }
    desc.name = here->place;
    const rm_manifest *placed = rm_manifest_parse(bytes, &desc);
    rm_result result = placed ? add_references(publication, here, placed) : rm_last_result();
    rm_manifest_free(placed);
    if (result == RM_OK)
        return add_file(publication, name, here->place, here);
    rm_manifest_free(here);
    return result;
}

static rm_result read_xml(rmi_publication *publication, const char *name)
{
    char *data;
    size_t size;
    rm_result result = rmi_read_mounted(publication->rm, name, rm_get_limits(publication->rm).xml_bytes, &data, &size);
    if (result != RM_OK)
        return result;
    result = add_xml(publication, name, (rm_bytes){data, size});
    rmi_free(&publication->allocator, data, size + 1);
    return result;
}

static bool is_left_out(const rmi_publication *publication, const char *name)
{
    size_t excluded = strlen(publication->excluded);
    return rmi_compare_folded(name, RMI_INDEX_NAME) == 0 ||
           (excluded > 0 && strncmp(name, publication->excluded, excluded) == 0) ||
           (!publication->dot_files && (name[0] == '.' || strstr(name, "/.")));
}

static bool visit_entry(const rm_entry *entry, void *user)
{
    rmi_publication *publication = user;
    if (is_left_out(publication, entry->name))
        return true;
    bool xml = rmi_ends_with(entry->name, ".xml") && entry->size <= rm_get_limits(publication->rm).xml_bytes;
    publication->result =
        xml ? read_xml(publication, entry->name) : add_file(publication, entry->name, entry->name, NULL);
    return publication->result == RM_OK;
}

/* Of those with one path, a manifest comes first, and then the file that has that name in the folder. */
static int compare_files(const void *left, const void *right)
{
    const rmi_site_file *a = left, *b = right;
    int order = rmi_compare_folded(a->path, b->path);
    if (order == 0)
        order = (b->manifest != NULL) - (a->manifest != NULL);
    if (order == 0)
        order = a->referred - b->referred;
    return order ? order : strcmp(a->path, b->path);
}

rm_result rmi_publication_plan(rmi_publication *publication)
{
    rm_result result = rm_list(publication->rm, NULL, visit_entry, publication);
    if (publication->files.count > 1)
        qsort(publication->files.items, publication->files.count, sizeof *publication->files.items, compare_files);
    return result == RM_OK ? publication->result : result;
}
