# Types, resources and their versions, the name index, the graph and the cache policy.
resmgr_sources(
    cache.c
    graph.c
    hit.c
    key.c
    compact.c
    preferences.c
    resource.c
    orphans.c
    store.c
    trail.c
    version.c
)
