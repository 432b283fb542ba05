# The download cache on disk.
resmgr_module_sources(DOWNLOADS
    ON cached_file.c
       disk_cache.c
       entries.c
       part_file.c
       record.c
       serial.c
       trim.c)
