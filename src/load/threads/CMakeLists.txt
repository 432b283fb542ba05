# The loops that threads run.
resmgr_sources(
    io.c
    wait.c
    workers.c
)
