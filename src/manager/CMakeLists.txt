# The public calls of rm_manager, the update sequence and inspection.
resmgr_sources(
    acquire.c
    cache.c
    manager.c
    mounts.c
    reload.c
    resources.c
    types.c
    update.c
    virtual.c
)
