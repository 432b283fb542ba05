/* Reads a file as XML: checks its size, decodes it and parses it. */
#include "types/xml/xml_read.h"

#include "base/wrong_content.h"
#include "types/text/decode.h"
#include "types/xml/xml_parse.h"

#include <resmgr/stream.h>

#include <string.h>

#define DEFAULT_XML_BYTES ((uint64_t)64 << 20)
#define DEFAULT_XML_DEPTH 256
/* "<a/>" takes 20 times its size in a tree, so a limit on bytes alone would let a file take gigabytes. Real files
 * have more than 16 bytes an element. */
#define BYTES_PER_ELEMENT 16
#define LEAST_ELEMENT_LIMIT 65536

/* Puts the file's name, if there is one, before the last error. */
static rm_result fail_in_file(const char *name, rm_result result)
{
    return name ? rm_fail(result, "%s: %s", name, rm_last_message()) : result;
}

/* ---- Limits ---- */

rm_result rmi_xml_check_size(const char *name, uint64_t size, uint64_t limit)
{
    if (size <= limit)
        return RM_OK;
    rm_fail(RM_ERR_LIMIT, "%llu bytes of XML are more than the limit of %llu (rm_limits.xml_bytes)",
            (unsigned long long)size, (unsigned long long)limit);
    return fail_in_file(name, RM_ERR_LIMIT);
}

/* Counts start tags without parsing, so that a file with too many is refused before its tree takes any memory. */
static bool has_more_tags(rm_bytes utf8, uint64_t limit)
{
    const char *chars = utf8.data;
    uint64_t count = 0;
    if (utf8.size / strlen("<a>") <= limit)
        return false;
    for (size_t i = 1; i < utf8.size && count <= limit; i++)
        count += chars[i - 1] == '<' && chars[i] != '/' && chars[i] != '!' && chars[i] != '?';
    return count > limit;
}

static rm_result parse_utf8(rmi_xml_tree *tree, rm_bytes utf8, const rm_xml_desc *desc)
{
    uint64_t max_elements = desc->limits.xml_bytes / BYTES_PER_ELEMENT;
    if (max_elements < LEAST_ELEMENT_LIMIT)
        max_elements = LEAST_ELEMENT_LIMIT;
    if (has_more_tags(utf8, max_elements))
        return fail_in_file(desc->name, rmi_xml_fail_for_elements(max_elements));
    return rmi_xml_parse(tree, utf8, desc, max_elements);
}

/* ---- Encodings ---- */

static bool is_any_of(const char *name, const char *list)
{
    const char *item;
    for (size_t length; rmi_next_item(&list, ";", &item, &length);)
        if (strlen(name) == length && rmi_compare_folded_n(name, item, length) == 0)
            return true;
    return false;
}

/* The encoding of a file with no byte order mark, or NULL for UTF-8. It may point into `declared`. */
static rm_result find_xml_encoding(rm_bytes bytes, const rm_xml_desc *desc, char declared[RMI_ENCODING_NAME_SIZE],
                                   const char **encoding)
{
    /* Appendix F of the XML standard: a declaration in UTF-16 is known by how its "<" is stored. */
    const char *start = bytes.data;
    if (bytes.size >= 2 && (memcmp(start, "<\0", 2) == 0 || memcmp(start, "\0<", 2) == 0)) {
        *encoding = start[0] ? "UTF-16LE" : "UTF-16BE";
        return RM_OK;
    }
    rm_result result = rmi_xml_declared_encoding(bytes, &desc->allocator, declared);
    /* .NET's StringWriter declares UTF-16 in a file that is then saved as UTF-8. It can't be what it says. */
    bool is_utf8 = !*declared || is_any_of(declared, "UTF-8;UTF8;US-ASCII;ASCII;UTF-16;UTF16");
    *encoding = is_utf8 ? NULL : declared;
    return result;
}

static rm_result decode_and_parse(rmi_xml_tree *tree, rm_bytes bytes, const rm_xml_desc *desc, const char *encoding)
{
    /* As in browsers, Latin-1 means Windows-1252, which has quotes and the euro sign where Latin-1 has control
     * characters. It leaves five of them undefined, and a file with one of those is real Latin-1. */
    if (is_any_of(encoding, "ISO-8859-1;ISO8859-1;ISO_8859-1;latin1;latin-1")) {
        bool has_control = false;
        for (const char *c = "\x81\x8D\x8F\x90\x9D"; *c; c++)
            has_control = has_control || memchr(bytes.data, *c, bytes.size);
        encoding = has_control ? "ISO-8859-1" : "CP1252";
    }
    size_t length;
    rm_result result = rmi_measure_decoded(bytes, encoding, &length);
    if (result != RM_OK)
        return rmi_xml_fail_at(tree, 1, 1, result, rm_last_message());
    char *utf8 = rmi_alloc(&desc->allocator, length + 1);
    if (!utf8)
        return RM_ERR_NO_MEMORY;
    result = rmi_decode(bytes, encoding, utf8, length);
    result = result == RM_OK ? parse_utf8(tree, (rm_bytes){utf8, length}, desc) : fail_in_file(desc->name, result);
    rmi_free(&desc->allocator, utf8, length + 1);
    return result;
}

/* A byte order mark outranks the caller's encoding, which may be NULL, and that outranks the declaration: an editor
 * that saves in another encoding leaves the declaration as it was. */
static rm_result fill_tree(rmi_xml_tree *tree, rm_bytes bytes, const rm_xml_desc *desc, const char *given_encoding)
{
    char declared[RMI_ENCODING_NAME_SIZE];
    const char *mark = rmi_take_byte_order_mark(&bytes), *encoding = mark ? mark : given_encoding;
    rm_result result = encoding ? RM_OK : find_xml_encoding(bytes, desc, declared, &encoding);
    if (result != RM_OK)
        return result;
    if (encoding && strcmp(encoding, "UTF-8") != 0)
        return decode_and_parse(tree, bytes, desc, encoding);
    result = rmi_require_utf8(bytes, mark ? "save the file as UTF-8"
                                          : "save the file as UTF-8, or declare its encoding, as in "
                                            "<?xml version=\"1.0\" encoding=\"windows-1252\"?>");
    return result == RM_OK ? parse_utf8(tree, bytes, desc) : fail_in_file(desc->name, result);
}

/* ---- The public calls ---- */

/* The tree's memory comes from tree_allocator, and the parser's from desc. */
static const rm_xml *read_tree(const rm_allocator *tree_allocator, rm_bytes bytes, const rm_xml_desc *desc,
                               const char *encoding)
{
    if (rmi_xml_available() != RM_OK || rmi_xml_check_size(desc->name, bytes.size, desc->limits.xml_bytes) != RM_OK)
        return NULL;
    rmi_xml_tree *tree = rmi_xml_tree_create(tree_allocator, desc->name, bytes.size);
    if (!tree)
        return NULL;
    if (fill_tree(tree, bytes, desc, encoding) == RM_OK)
        return &tree->root.element;
    rm_xml_free(&tree->root.element);
    return NULL;
}

const rm_xml *rm_xml_parse(rm_bytes bytes, const rm_xml_desc *desc)
{
    if (!bytes.data && bytes.size > 0) {
        rm_fail(RM_ERR_ARGUMENT, "rm_xml_parse: the bytes are NULL");
        return NULL;
    }
    rm_xml_desc full = desc ? *desc : (rm_xml_desc){0};
    full.allocator = rmi_allocator_or_default(&full.allocator);
    if (full.limits.xml_bytes == 0)
        full.limits.xml_bytes = DEFAULT_XML_BYTES;
    if (full.limits.xml_depth == 0)
        full.limits.xml_depth = DEFAULT_XML_DEPTH;
    const rm_xml *root = read_tree(&full.allocator, bytes, &full, NULL);
    /* Inside a load there is no name, and the manager does this. */
    if (!root && full.name && rm_last_result() == RM_ERR_CORRUPT)
        rmi_blame_content(RM_ERR_CORRUPT, full.name, bytes);
    return root;
}

static void *alloc_in_load(size_t size, size_t align, void *load)
{
    (void)align;
    return rm_load_alloc(load, size);
}

/* The load frees its allocations together with its data. */
static void free_nothing(void *block, size_t size, void *load)
{
    (void)block, (void)size, (void)load;
}

rm_bytes rmi_load_xml_bytes(rm_load *load)
{
    rm_stream *file = rm_load_stream(load);
    uint64_t limit = rm_get_limits(rm_load_manager(load)).xml_bytes;
    if (!file || rmi_xml_check_size(NULL, rm_stream_size(file), limit) != RM_OK)
        return (rm_bytes){0};
    return rm_load_bytes(load);
}

const rm_xml *rm_load_xml(rm_load *load)
{
    if (!load) {
        rm_fail(RM_ERR_ARGUMENT, "rm_load_xml: load is NULL");
        return NULL;
    }
    rm_bytes bytes = rmi_load_xml_bytes(load);
    if (!bytes.data)
        return NULL;
    rm_manager *rm = rm_load_manager(load);
    rm_xml_desc desc = {.allocator = rm_get_allocator(rm), .limits = rm_get_limits(rm)};
    rm_allocator in_load = {.alloc = alloc_in_load, .free = free_nothing, .user = load};
    return read_tree(&in_load, bytes, &desc, rm_load_param(load, "rm.encoding"));
}
