# Types, resources and their versions, the name index, the graph and the cache policy.
resmgr_sources(
)
