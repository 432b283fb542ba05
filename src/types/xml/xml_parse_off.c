/* Stands in for the parser in a build without Expat. */
#include "types/xml/xml_parse.h"

rm_result rmi_xml_available(void)
{
    return rm_fail(RM_ERR_UNSUPPORTED, "this build reads no XML: install Expat and configure with -DRESMGR_XML=ON");
}

rm_result rmi_xml_declared_encoding(rm_bytes bytes, const rm_allocator *allocator, char name[RMI_ENCODING_NAME_SIZE])
{
    (void)bytes, (void)allocator;
    *name = '\0';
    return rmi_xml_available();
}

rm_result rmi_xml_parse(rmi_xml_tree *tree, rm_bytes bytes, const rm_xml_desc *desc, uint64_t max_elements)
{
    (void)tree, (void)bytes, (void)desc, (void)max_elements;
    return rmi_xml_available();
}
