# Reading packs.
resmgr_sources(pack_mount.c)
resmgr_module_sources(PACK
    ON pack_file.c
       pack_index.c
    OFF pack_off.c)
