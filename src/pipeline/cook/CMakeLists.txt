# Cooking: rules, the cache of results, and the mount that cooks on demand.
resmgr_module_sources(PACK
    ON cache.c
       chunks.c
       command.c
       command_line.c
       cooked_files.c
       cooked_mount.c
       cookers.c
       cooking.c
       name_table.c
       records.c
       rules.c
       rules_check.c
       source_files.c
       streamed.c
       watch.c
    OFF cook_off.c)
