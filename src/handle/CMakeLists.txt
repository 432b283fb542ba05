# Handles: slots, generations and reference counts.
resmgr_sources(
    handles.c
    slots.c
)
