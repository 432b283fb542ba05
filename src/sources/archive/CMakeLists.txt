# What zips and packs share.
resmgr_sources(
    archive.c
    archive_folders.c
    archive_name.c
    archive_read_ahead.c
    archive_source.c
    archive_watch.c
)
