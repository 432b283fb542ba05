# Types, resources and their versions, the name index, the graph and the cache policy.
resmgr_sources(
    cache.c
    graph.c
    hit.c
    key.c
    plain.c
    preferences.c
    resource.c
    ring.c
    store.c
    trail.c
    version.c
)
