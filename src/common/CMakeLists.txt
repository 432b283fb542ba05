# What types, sources, the pipeline and the tool share, written against the public API.
resmgr_sources(
    attachment.c
    builtin.c
    cook_job.c
    lines.c
    mounted.c
    mounted_hash.c
    private_manager.c
    switch.c
)
