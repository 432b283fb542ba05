# What updates and changes do to resident resources.
resmgr_sources(
    commit.c
    stale.c
    evict.c
    device.c
)
