# The public calls of rm_manager, the update sequence and inspection.
resmgr_sources(
    acquire.c
    bank_files.c
    banks.c
    groups.c
    cache.c
    chains.c
    inspect.c
    json.c
    leaks.c
    manager.c
    mounts.c
    reload.c
    resources.c
    sites.c
    snapshot.c
    trace.c
    types.c
    update.c
    virtual.c
)
# A host may define RM_TRACK_REFERENCES for its whole build, and its macros must not rename the library's functions.
target_compile_definitions(resmgr PRIVATE RMI_BUILDING_LIBRARY)
