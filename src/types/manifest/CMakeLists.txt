# XML resources and moviepacks.
resmgr_sources(
    manifest_detect.c
    manifest_load.c
    manifest_names.c
    manifest_read.c
    manifest_stream.c
    manifest_write.c
    moviepack.c
)
