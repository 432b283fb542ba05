# The public calls of rm_manager, the update sequence and inspection.
resmgr_sources(
)
