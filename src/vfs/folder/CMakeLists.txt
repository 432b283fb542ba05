# The source for a folder on disk. Each file uses only those listed before it.
resmgr_sources(
    journal.c
    listing.c
    tree.c
    tree_find.c
    tree_walk.c
    watched_files.c
    watched_folders.c
    scan.c
    sweep.c
    reports.c
    watcher.c
    folder_write.c
    folder.c
)
