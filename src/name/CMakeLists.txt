# Canonical names and params, ids, globs and edit distance.
resmgr_sources(
    canonical.c
    glob.c
    name.c
    params.c
)
