/* XML as a read-only tree.
 *
 *     for (const rm_xml *wall = rm_xml_child(root, "Wall"); wall; wall = rm_xml_next(wall, "Wall")) {
 *         double height = 1;
 *         if (rm_xml_number(wall, "height", &height) != RM_OK)
 *             return rm_last_result();
 *         add_wall(rm_xml_get(wall, "material", "stone"), height);
 *     }
 *
 * A file is UTF-8, unless a byte order mark, a load's param "rm.encoding" or the XML declaration says otherwise, in
 * that order. The tree is UTF-8, with "\n" for every line end. A DOCTYPE is accepted and never fetched, and entity
 * expansion is bounded. Looking up a name ignores ASCII letter case.
 */
#ifndef RESMGR_XML_H
#define RESMGR_XML_H

#include <resmgr/manager.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rm_xml_attribute {
    const char *name, *value;
} rm_xml_attribute;

/* An element. Only the library makes one. */
typedef struct rm_xml {
    const char *name;
    const char *text; /* its own text, joined, with white space trimmed from the ends; never NULL */
    const rm_xml_attribute *attributes;
    size_t attribute_count;
    const struct rm_xml *parent, *first_child, *next; /* NULL where there is none */
    uint32_t line, column;                            /* of its '<', counted from 1 */
} rm_xml;

typedef struct rm_xml_desc {
    const char *name; /* the file's, for messages and for a manifest's relative names; may be NULL */
    rm_allocator allocator;
    /* Only xml_bytes and xml_depth apply. A file may have one element for every 16 of xml_bytes, or 65,536 if that is
     * more. */
    rm_limits limits;
} rm_xml_desc;

/* Parses a file with no manager, and returns its root for the caller to give to rm_xml_free. Nothing refers to bytes
 * afterwards.
 * Fails: RM_ERR_CORRUPT, RM_ERR_LIMIT, or RM_ERR_UNSUPPORTED for an unknown encoding or in a build without XML. The
 * message gives the file, line and column.
 * Thread: any. */
RM_API const rm_xml *rm_xml_parse(rm_bytes bytes, const rm_xml_desc *desc);

/* Frees the tree of a root that rm_xml_parse returned. NULL is ignored.
 * Fails: never.
 * Thread: any. */
RM_API void rm_xml_free(const rm_xml *root);

/* Parses the file of a load, whatever its root is, into a tree that lives as long as the loader's data. For a
 * <Resource>, see rm_load_manifest.
 * Fails: like rm_xml_parse or rm_load_bytes: return rm_last_result().
 * Thread: the callback's, until it returns. */
RM_API const rm_xml *rm_load_xml(rm_load *load);

/* An attribute's value, which lives as long as the tree; or fallback if there is none or element is NULL.
 * Fails: never.
 * Thread: any. */
RM_API const char *rm_xml_get(const rm_xml *element, const char *attribute, const char *fallback);

/* Reads an attribute as a decimal number such as "-.5" or "2e3", whatever the locale; or as true, yes or 1, and false,
 * no or 0. *value stays as it is if there is no such attribute, or element is NULL.
 * Fails: RM_ERR_CORRUPT for any other text, with the line and column.
 * Thread: any. */
RM_API rm_result rm_xml_number(const rm_xml *element, const char *attribute, double *value);
RM_API rm_result rm_xml_bool(const rm_xml *element, const char *attribute, bool *value);

/* An element's first child with a name, or the first such sibling that follows it. A NULL name matches any. The result
 * is NULL if there is none, or element is NULL.
 * Fails: never.
 * Thread: any. */
RM_API const rm_xml *rm_xml_child(const rm_xml *element, const char *name);
RM_API const rm_xml *rm_xml_next(const rm_xml *element, const char *name);

/* rm_fail with the file, line, column and name of an element before the message: how a loader refuses one.
 * Fails: never.
 * Thread: any. */
RM_API rm_result rm_xml_fail(const rm_xml *element, rm_result result, const char *format, ...) RM_PRINTF(3, 4);

#ifdef __cplusplus
}
#endif
#endif
