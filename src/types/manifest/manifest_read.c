/* Builds an rm_manifest from its XML tree: the metadata, the references to files, and an index of their ids. It uses no
 * manager and no lock. */
#include "types/manifest/manifest.h"

#include <stdlib.h>
#include <string.h>

/* Each relative name expands to a full one, so a small file in a deep folder could take a great deal of memory. */
#define MOST_NAME_BYTES ((size_t)64 << 20)

typedef struct indexed_manifest {
    rm_manifest public_part;        /* first, so that every rm_manifest is one of these */
    const rm_manifest_file **by_id; /* the files that have an id, sorted by it */
    size_t id_count;
} indexed_manifest;

typedef struct manifest_reader {
    rmi_xml_tree *tree;
    indexed_manifest *manifest;
    const char *base; /* the name that relative ones start from */
    rmi_text name;    /* scratch */
    size_t name_bytes;
    const rm_xml *prefer; /* the last <Prefer>, and its type */
    const char *preferred_type;
} manifest_reader;

static bool is(const rm_xml *element, const char *name)
{
    return element && rmi_compare_folded(element->name, name) == 0;
}

/* Puts an element's position before the last error. */
static rm_result blame_element(const rm_xml *element, rm_result result)
{
    return result == RM_OK ? RM_OK : rm_xml_fail(element, result, "%s", rm_last_message());
}

/* Reads an attribute without the white space around it. *out stays as it is if there is no such attribute. */
static rm_result read_trimmed(manifest_reader *r, const rm_xml *element, const char *attribute, const char **out)
{
    const char *value = rm_xml_get(element, attribute, NULL);
    if (!value)
        return RM_OK;
    size_t length = rmi_xml_trim(&value, strlen(value));
    *out = value[length] == '\0' ? value : rmi_xml_copy(r->tree, value, length);
    return *out ? RM_OK : RM_ERR_NO_MEMORY;
}

/* Overwrites the fields that an element gives, and fills in the defaults. */
static rm_result read_metadata(manifest_reader *r, const rm_xml *element, rm_metadata *m)
{
    if (read_trimmed(r, element, "author", &m->author) || read_trimmed(r, element, "category", &m->category) ||
        read_trimmed(r, element, "name", &m->name) || read_trimmed(r, element, "version", &m->version) ||
        read_trimmed(r, element, "type", &m->type))
        return RM_ERR_NO_MEMORY;
    *m = rmi_metadata_or_default(m);
    return RM_OK;
}

static rm_result keep_manifest_text(manifest_reader *r, const char *chars, size_t length, const char **out)
{
    *out = rmi_xml_copy(r->tree, chars, length);
    return *out ? RM_OK : RM_ERR_NO_MEMORY;
}

/* ---- <Resource> ---- */

static rm_result check_format(const rm_xml *root)
{
    if (!rmi_is_manifest(root))
        return rm_xml_fail(root, RM_ERR_NO_LOADER, "this is not a manifest, whose root is a <Resource> with a name");
    double format = RMI_MANIFEST_FORMAT;
    rm_result result = rm_xml_number(root, "format-version", &format);
    if (result == RM_OK && format > RMI_MANIFEST_FORMAT)
        return rm_xml_fail(root, RM_ERR_UNSUPPORTED, "format version %s is newer than %d, which this library reads",
                           rm_xml_get(root, "format-version", ""), RMI_MANIFEST_FORMAT);
    return result;
}

/* Takes the category from the manifest's canonical name (its place), so that "maps\small/" is listed with
 * "maps/small". */
static rm_result normalize_category(manifest_reader *r, rm_manifest *m)
{
    const char *start = strchr(m->place, '/') + 1, *end = m->place + rmi_folder_length(m->place);
    return keep_manifest_text(r, start, end > start ? (size_t)(end - start) - 1 : 0, &m->metadata.category);
}

static rm_result read_manifest_header(manifest_reader *r, const char *file_name)
{
    rm_manifest *m = &r->manifest->public_part;
    rm_result result = read_metadata(r, m->root, &m->metadata);
    if (result == RM_OK && file_name && !*m->metadata.type) {
        const char *type;
        size_t length = rmi_type_in_file_name(file_name, &m->metadata, &type);
        result = keep_manifest_text(r, type, length, &m->metadata.type);
    }
    char place[RMI_NAME_SIZE];
    if (result == RM_OK)
        result = blame_element(m->root, rm_manifest_place(&m->metadata, place));
    if (result == RM_OK)
        result = keep_manifest_text(r, place, strlen(place), &m->place);
    return result == RM_OK ? normalize_category(r, m) : result;
}

/* ---- References ---- */

static bool is_preferred(const rm_xml *element)
{
    return is(element->parent, "Prefer") && is(element->parent->parent, "Moviepack");
}

static bool is_reference(const rm_xml *element)
{
    if (is(element, "File") || is(element, "ResourceRef"))
        return (is(element->parent, "Files") && !element->parent->parent->parent) || is_preferred(element);
    /* A <Graphic> without a name is one of the host's own tags. */
    return is(element, "Graphic") && *rm_xml_get(element, "name", "");
}

/* The next reference in the order of the document. */
static const rm_xml *next_reference(const rm_xml *element)
{
    do {
        const rm_xml *next = element->first_child;
        for (; !next && element; element = element->parent)
            next = element->next;
        element = next;
    } while (element && !is_reference(element));
    return element;
}

static rm_result name_file(manifest_reader *r, const rm_xml *element, char path[RMI_NAME_SIZE])
{
    const char *source = rm_xml_get(element, "src", "");
    if (!*source)
        return rm_fail(RM_ERR_CORRUPT, "it needs a src, such as src=\"./floor.png\"");
    return rmi_resolve_source(source, r->base, &r->name, path);
}

static rm_result name_resource(manifest_reader *r, const rm_manifest_file *file, char path[RMI_NAME_SIZE])
{
    rm_metadata metadata = {.type = file->type};
    rm_result result = read_metadata(r, file->element, &metadata);
    if (result == RM_OK)
        result = rm_manifest_place(&metadata, path);
    if (result == RM_OK)
        rmi_text_append(&r->name, path, strlen(path));
    return result;
}

/* Appends "(uri)", escaping what would end the URL or the brackets. A scheme other than http(s) is ignored. */
static void append_uri(rmi_text *name, const char *uri)
{
    if (rmi_compare_folded_n(uri, "http://", 7) != 0 && rmi_compare_folded_n(uri, "https://", 8) != 0)
        return;
    rmi_text_append(name, "(", 1);
    for (const char *c = uri; *c; c++) {
        if ((unsigned char)*c <= ' ' || strchr("();\x7f", *c))
            rmi_text_printf(name, "%%%02X", (unsigned)*c);
        else
            rmi_text_append(name, c, 1);
    }
    rmi_text_append(name, ")", 1);
}

static rm_result name_graphic(manifest_reader *r, const rm_xml *element, char path[RMI_NAME_SIZE])
{
    const rm_metadata *owner = &r->manifest->public_part.metadata;
    rm_metadata metadata = {.author = owner->author, .category = owner->category};
    const char *extension = "", *uri = "";
    if (read_metadata(r, element, &metadata) || read_trimmed(r, element, "extension", &extension) ||
        read_trimmed(r, element, "uri", &uri))
        return RM_ERR_NO_MEMORY;
    rm_result result = rmi_graphic_place(&metadata, extension, path);
    if (result == RM_OK) {
        rmi_text_append(&r->name, path, strlen(path));
        append_uri(&r->name, uri);
    }
    return result;
}

static rm_result read_names(manifest_reader *r, rm_manifest_file *file)
{
    char path[RMI_NAME_SIZE];
    r->name.length = 0;
    rm_result result = file->tag == RM_TAG_FILE           ? name_file(r, file->element, path)
                       : file->tag == RM_TAG_RESOURCE_REF ? name_resource(r, file, path)
                                                          : name_graphic(r, file->element, path);
    r->name_bytes += r->name.length;
    if (result == RM_OK && r->name_bytes > MOST_NAME_BYTES)
        result = rm_fail(RM_ERR_LIMIT, "the names in the manifest come to more than %zu MiB", MOST_NAME_BYTES >> 20);
    if (result != RM_OK)
        return blame_element(file->element, result);
    if (rmi_text_result(&r->name) != RM_OK ||
        keep_manifest_text(r, r->name.chars, r->name.length, &file->name) != RM_OK)
        return RM_ERR_NO_MEMORY;
    file->path = file->name;
    return strcmp(file->name, path) == 0 ? RM_OK : keep_manifest_text(r, path, strlen(path), &file->path);
}

static rm_result read_sha256(manifest_reader *r, rm_manifest_file *file)
{
    const char *given = "";
    if (read_trimmed(r, file->element, "sha256", &given) != RM_OK)
        return RM_ERR_NO_MEMORY;
    if (!*given)
        return RM_OK;
    size_t length = RMI_SHA256_HEX - 1;
    if (strlen(given) != length || strspn(given, "0123456789abcdefABCDEF") != length)
        return rm_xml_fail(file->element, RM_ERR_CORRUPT, "sha256=\"%s\" is not 64 hex digits", given);
    size_t path_length = strlen(file->path);
    if (path_length == 0 || strncmp(file->name, file->path, path_length) != 0)
        return rm_xml_fail(file->element, RM_ERR_CORRUPT,
                           "a virtual resource can't have a sha256: the player chooses its file");
    char *lower = rmi_xml_copy(r->tree, given, length);
    if (!lower)
        return RM_ERR_NO_MEMORY;
    for (size_t i = 0; i < length; i++)
        lower[i] = rmi_lower(lower[i]);
    file->sha256 = lower;
    return RM_OK;
}

static rm_result read_options(manifest_reader *r, rm_manifest_file *file)
{
    const rm_xml *element = file->element;
    const char *mode = "";
    if (read_trimmed(r, element, "load", &mode) || read_trimmed(r, element, "mimetype", &file->mimetype))
        return RM_ERR_NO_MEMORY;
    if (strchr(file->mimetype, ';'))
        return rm_xml_fail(element, RM_ERR_CORRUPT, "mimetype=\"%s\" may not have parameters", file->mimetype);
    if (rmi_compare_folded(mode, "lazy") == 0 || is_preferred(element))
        file->mode = RM_FILE_LAZY;
    else if (rmi_compare_folded(mode, "stream") == 0)
        file->mode = RM_FILE_STREAM;
    else if (*mode && rmi_compare_folded(mode, "eager") != 0)
        return rm_xml_fail(element, RM_ERR_CORRUPT, "load=\"%s\" must be eager, lazy or stream", mode);
    return rm_xml_bool(element, "optional", &file->optional);
}

static rm_result inherit_type(manifest_reader *r, const rm_xml *prefer, const char **type)
{
    if (r->prefer != prefer) {
        r->prefer = prefer;
        r->preferred_type = "";
        if (read_trimmed(r, prefer, "type", &r->preferred_type) != RM_OK)
            return RM_ERR_NO_MEMORY;
    }
    *type = r->preferred_type;
    return RM_OK;
}

static rm_result read_reference(manifest_reader *r, const rm_xml *element, rm_manifest_file *file)
{
    *file = (rm_manifest_file){.id = "", .type = "", .mimetype = "", .sha256 = "", .element = element};
    file->tag = is(element, "File") ? RM_TAG_FILE : is(element, "Graphic") ? RM_TAG_GRAPHIC : RM_TAG_RESOURCE_REF;
    ((rmi_xml_node *)element)->file = file;
    if ((is_preferred(element) && inherit_type(r, element->parent, &file->type)) ||
        read_trimmed(r, element, "type", &file->type) || read_trimmed(r, element, "id", &file->id))
        return RM_ERR_NO_MEMORY;
    if (file->tag == RM_TAG_GRAPHIC) {
        file->type = "image";
        file->optional = true;
    }
    rm_result result = read_names(r, file);
    if (result == RM_OK)
        result = read_options(r, file);
    return result == RM_OK ? read_sha256(r, file) : result;
}

static rm_result read_references(manifest_reader *r)
{
    rm_manifest *m = &r->manifest->public_part;
    size_t count = 0;
    for (const rm_xml *element = m->root; (element = next_reference(element)) != NULL;)
        count++;
    rm_manifest_file *files = rmi_xml_alloc(r->tree, count, sizeof *files);
    if (!files)
        return RM_ERR_NO_MEMORY;
    m->files = files;
    rm_result result = RM_OK;
    for (const rm_xml *element = m->root; result == RM_OK && (element = next_reference(element)) != NULL;)
        result = read_reference(r, element, &files[m->file_count++]);
    return result;
}

/* ---- Ids ---- */

static int compare_ids(const void *a, const void *b)
{
    return rmi_compare_folded((*(const rm_manifest_file *const *)a)->id, (*(const rm_manifest_file *const *)b)->id);
}

static rm_result index_ids(manifest_reader *r)
{
    indexed_manifest *m = r->manifest;
    m->by_id = rmi_xml_alloc(r->tree, m->public_part.file_count, sizeof(const rm_manifest_file *));
    if (!m->by_id)
        return RM_ERR_NO_MEMORY;
    for (size_t i = 0; i < m->public_part.file_count; i++)
        if (*m->public_part.files[i].id)
            m->by_id[m->id_count++] = &m->public_part.files[i];
    qsort(m->by_id, m->id_count, sizeof(const rm_manifest_file *), compare_ids);
    for (size_t i = 1; i < m->id_count; i++) {
        const rm_manifest_file *a = m->by_id[i - 1], *b = m->by_id[i];
        if (compare_ids(&a, &b) == 0)
            return rm_xml_fail((a < b ? b : a)->element, RM_ERR_AMBIGUOUS, "the id \"%s\" is taken by line %lu", b->id,
                               (unsigned long)(a < b ? a : b)->element->line);
    }
    return RM_OK;
}

const rm_manifest_file *rm_manifest_find(const rm_manifest *manifest, const char *id)
{
    if (!manifest || !id) {
        rm_fail(RM_ERR_ARGUMENT, "the manifest or the id is NULL");
        return NULL;
    }
    const indexed_manifest *m = (const indexed_manifest *)manifest;
    const rm_manifest_file *wanted = &(rm_manifest_file){.id = id};
    const rm_manifest_file *const *found =
        bsearch(&wanted, m->by_id, m->id_count, sizeof(const rm_manifest_file *), compare_ids);
    if (!found)
        rm_fail(RM_ERR_NOT_FOUND, "\"%s\" has no file with the id \"%s\"", manifest->place, id);
    return found ? *found : NULL;
}

const rm_manifest_file *rm_manifest_file_of(const rm_xml *element)
{
    return element ? ((const rmi_xml_node *)element)->file : NULL;
}

/* ---- A whole manifest ---- */

const rm_manifest *rmi_manifest_read(const rm_xml *root, const char *file_name, bool in_place,
                                     const rm_allocator *scratch)
{
    if (check_format(root) != RM_OK)
        return NULL;
    manifest_reader r = {.tree = rmi_xml_tree_of(root), .name = rmi_text_growing(scratch)};
    r.manifest = rmi_xml_alloc(r.tree, 1, sizeof *r.manifest);
    if (!r.manifest)
        return NULL;
    *r.manifest = (indexed_manifest){.public_part.root = root};
    rm_result result = read_manifest_header(&r, file_name);
    r.base = file_name && !in_place ? file_name : r.manifest->public_part.place;
    if (result == RM_OK)
        result = read_references(&r);
    if (result == RM_OK)
        result = index_ids(&r);
    rmi_text_free(&r.name);
    return result == RM_OK ? &r.manifest->public_part : NULL;
}

const rm_manifest *rmi_manifest_parse(rm_bytes bytes, const rm_xml_desc *desc, const char *file_name, bool in_place)
{
    const rm_xml *root = rm_xml_parse(bytes, desc);
    const rm_manifest *m =
        root ? rmi_manifest_read(root, file_name, in_place, &rmi_xml_tree_of(root)->allocator) : NULL;
    if (!m)
        rm_xml_free(root);
    return m;
}

const rm_manifest *rm_manifest_parse(rm_bytes bytes, const rm_xml_desc *desc)
{
    /* A name that no mount could have, such as a Windows path, is used only for messages and for the type. */
    char canonical[RMI_NAME_SIZE];
    const char *name = desc ? desc->name : NULL;
    return rmi_manifest_parse(bytes, desc, name, name && rm_normalize_name(name, canonical) != RM_OK);
}

void rm_manifest_free(const rm_manifest *manifest)
{
    if (manifest)
        rm_xml_free(manifest->root);
}
