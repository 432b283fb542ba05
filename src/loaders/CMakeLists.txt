# The ready-made types, written against the public loader interface.
resmgr_sources(
)

# XML resources, moviepacks and the catalog. Only the parser needs Expat.
resmgr_sources(
    catalog_create.c
    catalog_folder.c
    catalog_install.c
    catalog_list.c
    catalog_needs.c
    catalog_package.c
    catalog_record.c
    catalog_uninstall.c
    manifest_load.c
    manifest_names.c
    manifest_read.c
    manifest_stream.c
    manifest_write.c
    moviepack.c
    xml_query.c
    xml_tree.c
)
resmgr_module_sources(XML ON xml_expat.c xml_parse.c OFF xml_parse_off.c)
