/* The memory of an XML tree. */
#ifndef RMI_XML_TREE_H
#define RMI_XML_TREE_H

#include <resmgr/manifest.h>

#include "base/text.h"

typedef struct rmi_xml_node {
    rm_xml element;               /* first, so that every rm_xml is one of these */
    const rm_manifest_file *file; /* what it declares in a manifest, or NULL */
} rmi_xml_node;

/* A tree is an arena: it, and all that is derived from it, come from chunks that are freed together. */
typedef struct rmi_xml_tree {
    rmi_xml_node root; /* first, so that the root leads to its tree */
    const char *name;  /* for messages; NULL in a load, whose messages get the name from the manager */
    rm_allocator allocator;
    struct rmi_xml_chunk *chunks;
    size_t chunk_size;
} rmi_xml_tree;

/* An empty tree for a file of that size, for the caller to give to rm_xml_free. name may be NULL. */
rmi_xml_tree *rmi_xml_tree_create(const rm_allocator *allocator, const char *name, size_t file_size);
/* Aligned for pointers. Both set the last error when they return NULL. */
void *rmi_xml_alloc(rmi_xml_tree *tree, size_t count, size_t size);
char *rmi_xml_copy(rmi_xml_tree *tree, const char *chars, size_t length);

rmi_xml_tree *rmi_xml_tree_of(const rm_xml *element);
/* rm_fail, for a position in a tree's file. */
rm_result rmi_xml_fail_at(const rmi_xml_tree *tree, uint32_t line, uint32_t column, rm_result result,
                          const char *cause);
/* Fails with RM_ERR_LIMIT for a file with more elements than this. */
rm_result rmi_xml_fail_for_elements(uint64_t limit);
/* Moves *chars past leading XML white space, and returns the length without that at either end. */
size_t rmi_xml_trim(const char **chars, size_t length);

#endif
