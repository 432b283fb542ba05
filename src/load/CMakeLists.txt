# The loader registry, the scheduler, the life of one load, and reloads.
resmgr_sources(
)
