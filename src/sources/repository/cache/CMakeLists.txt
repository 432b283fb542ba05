# The download cache on disk.
resmgr_module_sources(DOWNLOADS
    ON disk_cache.c
       record.c
       trim.c)
