# XML trees. Only the parser needs Expat.
resmgr_sources(xml_query.c xml_read.c xml_tree.c)
resmgr_module_sources(XML
    ON xml_expat.c
       xml_parse.c
    OFF xml_parse_off.c)
