/* Stands in for xml_parse.c in a build without Expat. */
#include "types/xml/xml_tree.h"

rm_result rmi_xml_available(void)
{
    return rm_fail(RM_ERR_UNSUPPORTED, "this build reads no XML: install Expat and configure with -DRESMGR_XML=ON");
}

rm_result rmi_xml_parse(rmi_xml_tree *tree, rm_bytes bytes, const rm_xml_desc *desc)
{
    (void)tree, (void)bytes, (void)desc;
    return rmi_xml_available();
}
