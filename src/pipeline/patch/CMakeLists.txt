# Patches between packs.
resmgr_module_sources(PACK
    ON patch_apply.c
       patch_codecs.c
       patch_create.c
       patch_delta.c
       patch_index.c
       patch_job.c
    OFF patch_off.c)
