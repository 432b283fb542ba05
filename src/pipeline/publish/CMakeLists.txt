# Lays out a folder as a repository.
resmgr_module_sources(DOWNLOADS
    ON publish.c
       publish_commit.c
       publish_compare.c
       publish_files.c
       publish_plan.c
       publish_spelling.c
       site_history.c
    OFF publish_off.c)
