# Inspection, leak reports, snapshots and traces.
resmgr_sources(
    chains.c
    inspect.c
    leaks.c
    sites.c
    snapshot.c
    trace.c
)
