# The ready-made types, written against the public loader interface.
resmgr_sources(
)
