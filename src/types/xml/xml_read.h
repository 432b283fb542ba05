/* Reads a file as XML: checks its size, decodes it and parses it. */
#ifndef RMI_XML_READ_H
#define RMI_XML_READ_H

#include <resmgr/load.h>

/* Fails with RM_ERR_LIMIT for a file beyond rm_limits.xml_bytes. name may be NULL. */
rm_result rmi_xml_check_size(const char *name, uint64_t size, uint64_t limit);
/* rm_load_bytes, unless the file is beyond that limit. The library's XML loaders are registered with `stream`, so that
 * such a file is not read first. */
rm_bytes rmi_load_xml_bytes(rm_load *load);

#endif
