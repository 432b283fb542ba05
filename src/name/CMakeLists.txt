# Canonical names and params, ids, interning and globs.
resmgr_sources(
)
