# How a load begins, waits, ends and starts over.
resmgr_sources(
    load.c
    cycle.c
    await.c
    reload.c
    finish.c
    drain.c
    removal.c
    request.c
    unload.c
)
