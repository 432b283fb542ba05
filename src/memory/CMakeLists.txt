# The free-list and buddy allocators.
resmgr_sources(
)
