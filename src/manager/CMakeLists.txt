# The public calls, and the update sequence.
resmgr_sources(
    acquire.c
    bank_files.c
    banks.c
    cache.c
    groups.c
    manager.c
    mounts.c
    reload.c
    resources.c
    types.c
    update.c
    virtual.c
)
add_subdirectory(inspect)
