# Decompression that zips and packs share.
resmgr_sources(scratch.c)
resmgr_module_sources(PACK
    ON unzstd.c
    OFF unzstd_off.c)
