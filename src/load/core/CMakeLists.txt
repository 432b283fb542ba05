# Containers. None of them decides the outcome of a load.
resmgr_sources(
    trace.c
    registry.c
    buffers.c
    lock.c
    callback.c
    event.c
    claims.c
    queue.c
    batch.c
    fetch.c
    priority.c
)
