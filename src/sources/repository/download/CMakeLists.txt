# One file's way from a server into the cache.
resmgr_module_sources(DOWNLOADS
    ON body.c
       download.c
       line_ends.c
       places.c
       servers.c)
