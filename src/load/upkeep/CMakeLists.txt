# What updates and changes do to resident resources.
resmgr_sources(
    commit.c
    device.c
    evict.c
    stale.c
    starved.c
)
