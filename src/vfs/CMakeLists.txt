# Mounts, the folder and memory sources, streams and the watcher.
resmgr_sources(
)
