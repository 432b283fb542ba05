# Inspection, leak reports, snapshots and traces.
resmgr_sources(
    chains.c
    inspect.c
    leaks.c
    snapshot.c
    trace.c
    track.c
    why.c
)
