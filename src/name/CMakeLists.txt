# Canonical names and params, ids, interning and globs.
resmgr_sources(
    canonical.c
    glob.c
    name.c
    nearest.c
    params.c
)
