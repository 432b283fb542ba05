# The platform, errors, the log and containers.
resmgr_sources(
    alloc.c
    array.c
    error.c
    file.c
    file_posix.c
    log.c
    map.c
    sha256.c
    sha256_off.c
    text.c
    thread_posix.c
    version.c
)
