# Repositories: the mount, its index, and the fetches that loads wait for.
add_subdirectory(cache)
add_subdirectory(download)
resmgr_module_sources(DOWNLOADS
    ON driver.c
       fetch_run.c
       index_check.c
       list.c
       mount.c
       open.c
       site_index.c
    OFF repository_off.c)
