# The public calls of rm_manager, the update sequence and inspection.
resmgr_sources(
    acquire.c
    bank_files.c
    banks.c
    groups.c
    cache.c
    json.c
    manager.c
    mounts.c
    reload.c
    resources.c
    trace.c
    types.c
    update.c
    virtual.c
)
