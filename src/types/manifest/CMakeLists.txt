# XML resources and moviepacks.
resmgr_sources(
    manifest_load.c
    manifest_names.c
    manifest_read.c
    manifest_stream.c
    manifest_write.c
    moviepack.c
)
