# Mounts, the folder and memory sources, streams and the watcher.
resmgr_sources(
    folder.c
    hints.c
    list.c
    listing.c
    lookup.c
    memory.c
    names.c
    poll.c
    stream.c
    table.c
    tree.c
    tree_find.c
    tree_walk.c
    watched.c
    watcher.c
)
