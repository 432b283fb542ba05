# Listing, packaging and installing XML resources.
resmgr_sources(
    create.c
    install.c
    list.c
    needs.c
    package.c
    record.c
    uninstall.c
)
