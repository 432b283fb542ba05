# Writing to disk safely: paths that stay inside a folder, staged writes and locks.
resmgr_sources(
    content.c
    lock.c
    paths.c
    portable.c
    staging.c
)
