# Listing, creating, packaging and installing XML resources.
resmgr_sources(
    create.c
    install.c
    install_source.c
    list.c
    needs.c
    needs_finish.c
    outline.c
    package.c
    prefetch.c
    progress.c
    record.c
    uninstall.c
)
