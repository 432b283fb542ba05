# Listing, packaging and installing XML resources.
resmgr_sources(
    catalog_create.c
    catalog_install.c
    catalog_list.c
    catalog_needs.c
    catalog_package.c
    catalog_record.c
    catalog_uninstall.c
)
