# Running one step of a load, outside the lock.
resmgr_sources(
    call.c
    charge.c
    choose.c
    file.c
    context.c
    depend.c
    payload.c
    from_file.c
    from_virtual.c
    from_container.c
    from_original.c
    read_ahead.c
    step.c
)
