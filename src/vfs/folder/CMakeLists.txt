# Folders as a kind of mount, and their watcher.
resmgr_sources(
    folder.c
    listing.c
    tree.c
    tree_find.c
    tree_walk.c
    watched.c
    watcher.c
)
