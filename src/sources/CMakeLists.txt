# Zip, pack and repository, written against the public source interface.
resmgr_sources(
)
