/* The memory of an XML tree, and the parser that fills it. */
#ifndef RMI_LOADERS_XML_TREE_H
#define RMI_LOADERS_XML_TREE_H

#include <resmgr/manifest.h>

#include "base/text.h"

typedef struct rmi_xml_node {
    rm_xml element;               /* first, so that every rm_xml is one of these */
    const rm_manifest_file *file; /* what it declares in a manifest, or NULL */
} rmi_xml_node;

/* A tree and all that is derived from it come from chunks, which are freed together. */
typedef struct rmi_xml_tree {
    rmi_xml_node root; /* first, so that the root leads to its tree */
    const char *name;  /* for messages; NULL in a load, whose messages get the name from the manager */
    rm_allocator allocator;
    struct rmi_xml_chunk *chunks;
    size_t chunk_size;
} rmi_xml_tree;

/* Aligned for pointers. Both set the last error when they return NULL. */
void *rmi_xml_alloc(rmi_xml_tree *tree, size_t count, size_t size);
char *rmi_xml_copy(rmi_xml_tree *tree, const char *chars, size_t length);

rmi_xml_tree *rmi_xml_tree_of(const rm_xml *element);
/* rm_fail, for a position in a tree's file. */
rm_result rmi_xml_fail_at(const rmi_xml_tree *tree, uint32_t line, uint32_t column, rm_result result,
                          const char *cause);
/* Moves *chars past leading XML blanks, and returns the length without those at either end. */
size_t rmi_xml_trim(const char **chars, size_t length);

/* Fails with RM_ERR_LIMIT for a file beyond rm_limits.xml_bytes. name may be NULL. */
rm_result rmi_xml_check_size(const char *name, uint64_t size, uint64_t limit);
/* rm_load_bytes, unless the file is beyond the limit on XML. The library's XML loaders are registered with `stream`,
 * so that such a file is not read first. */
rm_bytes rmi_load_xml_bytes(rm_load *load);

/* These two are all that a build without Expat replaces. */
rm_result rmi_xml_available(void);
/* Fills an empty tree. desc has its defaults filled in, and its allocator serves only until this returns. */
rm_result rmi_xml_parse(rmi_xml_tree *tree, rm_bytes bytes, const rm_xml_desc *desc);

#endif
