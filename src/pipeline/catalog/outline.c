/* Copies a manifest's place and references out of its tree. */
#include "pipeline/catalog/outline.h"

#include "base/assert.h"
#include "types/manifest/manifest.h"

#include <string.h>

static bool was_written_relative(const rm_manifest_file *file)
{
    const char *source = file->tag == RM_TAG_FILE ? rm_xml_get(file->element, "src", "") : "";
    for (const char *c = strchr(source, '('); c && !rmi_is_relative(source); c = strchr(c + 1, '('))
        source = c + 1; /* the default of a virtual */
    return rmi_is_relative(source);
}

static rmi_expected expected_of(const rm_manifest_file *file)
{
    if (!rmi_ends_with(file->path, ".xml") || rmi_compare_folded(file->type, "text") == 0 ||
        rmi_compare_folded(file->type, "blob") == 0)
        return RMI_ANY_DATA;
    return file->tag == RM_TAG_RESOURCE_REF ? RMI_A_MANIFEST : RMI_MAYBE_MANIFEST;
}

/* A virtual's name starts with "virtual/", and any other with its path. */
static bool has_urls(const rm_manifest_file *file)
{
    size_t length = strlen(file->path);
    return strncmp(file->name, file->path, length) == 0 && file->name[length] != '\0';
}

static const char *append_string(rmi_text *strings, const char *string)
{
    const char *copy = strings->chars ? strings->chars + strings->length : NULL;
    rmi_text_append(strings, string, strlen(string) + 1);
    return copy;
}

/* Returns how many references there are. With no outline it only measures their strings. */
static size_t copy_references(const rm_manifest *manifest, rmi_outline *outline, rmi_text *strings)
{
    size_t count = 0;
    for (size_t i = 0; i < manifest->file_count; i++) {
        const rm_manifest_file *file = &manifest->files[i];
        if (!*file->path)
            continue;
        rmi_reference reference = {
            .expected = expected_of(file), .optional = file->optional, .relative = was_written_relative(file)};
        reference.path = append_string(strings, file->path);
        reference.source = has_urls(file) ? append_string(strings, file->name) : reference.path;
        reference.sha256 = *file->sha256 ? append_string(strings, file->sha256) : NULL;
        if (outline)
            outline->references[count] = reference;
        count++;
    }
    return count;
}

rmi_outline *rmi_outline_of(const rm_allocator *allocator, const rm_manifest *manifest)
{
    rmi_text strings = rmi_text_fixed(NULL, 0);
    size_t count = copy_references(manifest, NULL, &strings);
    append_string(&strings, manifest->place);

    size_t head = sizeof(rmi_outline) + count * sizeof(rmi_reference), capacity = strings.length + 1;
    rmi_outline *outline = rmi_alloc(allocator, head + capacity);
    if (!outline)
        return NULL;
    strings = rmi_text_fixed((char *)outline + head, capacity);
    outline->bytes = head + capacity;
    outline->count = copy_references(manifest, outline, &strings);
    outline->place = append_string(&strings, manifest->place);
    RMI_ASSERT(!strings.cut);
    return outline;
}

void rmi_outline_free(const rm_allocator *allocator, rmi_outline *outline)
{
    if (outline)
        rmi_free(allocator, outline, outline->bytes);
}
