# The containers that hold loads, and the lock. Each file calls only those before it.
resmgr_sources(
    trace.c
    registry.c
    buffers.c
    shared_bytes.c
    lock.c
    callback.c
    event.c
    claims.c
    batch.c
    room.c
    fetch.c
    state.c
    queue.c
    priority.c
)
