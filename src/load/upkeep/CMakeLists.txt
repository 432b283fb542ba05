# What changes and updates do to resident resources.
resmgr_sources(
    commit.c
    stale.c
    written.c
    scan.c
    changes.c
    choices.c
    evict.c
    moves.c
    starved.c
    device.c
)
