# Lays out a folder as a repository.
resmgr_module_sources(DOWNLOADS
    ON publish.c
       publish_plan.c
       publish_spelling.c
    OFF publish_off.c)
