# Repositories: their index, downloads and cache.
resmgr_module_sources(DOWNLOADS
    ON cache_record.c
       cache_sweep.c
       download.c
       download_body.c
       download_cache.c
       repository_driver.c
       repository_fetch.c
       repository_index.c
       repository_list.c
       repository_mount.c
       repository_open.c
       site_index.c
    OFF repository_off.c)
