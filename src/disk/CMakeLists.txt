# Writing to disk safely: confined paths, staged writes and locks.
resmgr_sources(
    content.c
    lock.c
    paths.c
    portable.c
    staging.c
)
