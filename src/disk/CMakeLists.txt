# Writing to disk safely: confined paths, staged writes and locks.
resmgr_sources(
    lock.c
    paths.c
    staging.c
)
