# Handle managers: slots, magic and reference counts.
resmgr_sources(
    handles.c
    slots.c
)
