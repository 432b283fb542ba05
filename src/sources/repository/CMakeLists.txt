# Repositories: the mount, its index, and the fetches that loads wait for.
add_subdirectory(signing)
add_subdirectory(cache)
add_subdirectory(download)
resmgr_module_sources(DOWNLOADS
    ON driver.c
       fetch.c
       fetch_run.c
       holds.c
       index_check.c
       index_table.c
       lifetime.c
       list.c
       mount.c
       open.c
       registry.c
       site_index.c
       survey.c
       upkeep.c
    OFF repository_off.c)
