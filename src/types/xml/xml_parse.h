/* The XML parser. These functions are all that a build without Expat replaces. */
#ifndef RMI_XML_PARSE_H
#define RMI_XML_PARSE_H

#include "types/xml/xml_tree.h"

#define RMI_ENCODING_NAME_SIZE 64

/* Fails with RM_ERR_UNSUPPORTED in a build without Expat. */
rm_result rmi_xml_available(void);
/* Writes the encoding that a file's XML declaration names, or "" if it names none. */
rm_result rmi_xml_declared_encoding(rm_bytes bytes, const rm_allocator *allocator, char name[RMI_ENCODING_NAME_SIZE]);
/* Fills an empty tree from UTF-8, whatever the declaration says. It may have at most max_elements. desc has its
 * defaults filled in, and its allocator is used only until this returns. */
rm_result rmi_xml_parse(rmi_xml_tree *tree, rm_bytes bytes, const rm_xml_desc *desc, uint64_t max_elements);

#endif
